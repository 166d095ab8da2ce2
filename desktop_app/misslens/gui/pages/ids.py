"""The pages of the window."""

from enum import StrEnum


class PageId(StrEnum):
    """A page of the window, in the order of the tabs. Its value is its tab's title."""

    THRESHOLD = "Threshold"
    REVIEW = "Review"
    BREAKDOWN = "Breakdown"
    FIX = "Fix"
    COMPARE = "Compare"
    LABELS = "Labels"
    INCIDENTS = "Incidents"
    QUERIES = "Queries"
