"""One module for each page. A page answers one question."""

PAGE_TITLES = ("Threshold", "Review", "Slices", "Time", "Incidents", "Queries", "Labels")
