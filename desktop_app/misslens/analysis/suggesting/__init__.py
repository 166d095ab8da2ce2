"""Suggesting rules: which columns they may read, and the search from start to end."""
