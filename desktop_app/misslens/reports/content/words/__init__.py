"""Figures, costs, intervals and names as text, for every other part of the content."""
