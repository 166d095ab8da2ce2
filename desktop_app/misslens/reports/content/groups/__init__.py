"""Breakdowns: a row for each slice, period, query or incident."""
