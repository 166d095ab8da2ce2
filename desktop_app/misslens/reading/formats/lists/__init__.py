"""Cells that hold lists of numbers or of records."""
