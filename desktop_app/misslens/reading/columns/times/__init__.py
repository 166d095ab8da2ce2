"""Columns of times, however they are written."""
