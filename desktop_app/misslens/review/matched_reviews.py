"""A review with its case, and how it is spelled today."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from misslens.evaluation.data.case_ref import CaseRef
from misslens.project.journal import Journal
from misslens.project.records import Review
from misslens.review.identity.keys import CaseKeys


class MatchedReview(NamedTuple):
    """A review, and the case that it is on in today's data."""

    review: Review
    case: CaseRef | None
    """None when its key names no single case."""

    def with_todays_causes(self, journal: Journal) -> "MatchedReview":
        causes = journal.current_causes(self.review)
        declined = journal.current_declined(self.review)
        if causes == self.review.causes and declined == self.review.declined:
            return self
        return MatchedReview(replace(self.review, causes=causes, declined=declined), self.case)


def with_todays_keys(reviews: Sequence[MatchedReview], keys: CaseKeys) -> list[MatchedReview]:
    """An id from another column, written to a sheet, would be read back as another case's."""
    renamed_cases = [case for review, case in reviews if case is not None and not keys.is_current(review.key)]
    new_keys = dict(zip(renamed_cases, keys.for_filing(renamed_cases), strict=True))
    rekeyed = []
    for matched in reviews:
        review, case = matched
        if case is not None and case in new_keys:
            rekeyed.append(MatchedReview(replace(review, key=new_keys[case]), case))
        else:
            rekeyed.append(matched)
    return rekeyed
