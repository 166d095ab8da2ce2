"""The sections of a report, under the names that the settings know them by."""

from collections.abc import Collection
from enum import StrEnum


class SectionName(StrEnum):
    """The sections, in the report's order. Projects and scripts hold the values, so those never change."""

    SUMMARY = "summary"
    REQUIREMENTS = "requirements"
    QUERIES = "queries"
    INCIDENTS = "incidents"
    MISSES = "misses"
    CLASSES = "classes"
    PROPOSAL = "proposal"
    COMPARISONS = "comparisons"
    BREAKDOWNS = "breakdowns"
    LABELS = "labels"
    THRESHOLDS = "thresholds"
    PAPER = "paper"
    NOTES = "notes"

    @property
    def heading(self) -> str:
        return _HEADINGS.get(self, self.capitalize())

    def is_wanted(self, without_section: Collection[str], with_section: Collection[str]) -> bool:
        if self in without_section:
            return False
        return self not in ON_REQUEST or self in with_section


_HEADINGS = {
    SectionName.MISSES: "What it gets wrong",
    SectionName.PROPOSAL: "The proposal",
    SectionName.THRESHOLDS: "Thresholds and metrics",
    SectionName.PAPER: "Figures for a paper",
    SectionName.NOTES: "Definitions, limits and provenance",
}

OPTIONAL_SECTIONS = tuple(name for name in SectionName if name not in (SectionName.SUMMARY, SectionName.NOTES))
ON_REQUEST = (SectionName.PAPER,)
"""A report has these only when they are asked for."""
