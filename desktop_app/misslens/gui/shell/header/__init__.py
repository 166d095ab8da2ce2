"""The rows above the pages: what is open, the row filters and the threshold."""
