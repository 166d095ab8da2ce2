"""Conditions as Ibis expressions, with the meaning that they have on a file."""
