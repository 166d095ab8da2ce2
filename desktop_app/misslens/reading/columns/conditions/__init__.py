"""Conditions laid against a table's columns."""
