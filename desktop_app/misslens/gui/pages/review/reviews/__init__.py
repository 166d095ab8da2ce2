"""Giving the selected cases a verdict, a cause or a note."""
