"""The Breakdown page and its views."""
