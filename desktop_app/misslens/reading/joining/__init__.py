"""Pairing the rows of two files, as when the labels come in a file of their own."""
