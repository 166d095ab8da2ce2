"""The cases that a review goes to, and what their reviews say so far."""

from typing import NamedTuple

from misslens.core.formatting import format_count
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.data.dataset import UNKNOWN
from misslens.gui.pages.review.reviews.verdicts import ReviewFields
from misslens.review.index import ReviewIndex

LONGEST_SAID = 28
"""Of a cause or a class, in the line that says what was saved."""


class Targets(NamedTuple):
    """The cases that a review goes to, and what to call them."""

    cases: list[CaseRef]
    name: str

    @classmethod
    def counted(cls, cases: list[CaseRef]) -> "Targets":
        return cls(cases, format_count(len(cases), "case"))


def is_labelled(review_index: ReviewIndex, case: CaseRef) -> bool:
    return review_index.label(case) != UNKNOWN


def fields_of(review_index: ReviewIndex, case: CaseRef) -> ReviewFields:
    """The case's causes, and what else its newest review in force says."""
    reviews = review_index.standing(case)
    if not reviews:
        return ReviewFields()
    latest = reviews[-1]
    return ReviewFields(latest.verdict, review_index.causes_of(case), latest.note, review_index.right_label(case))
