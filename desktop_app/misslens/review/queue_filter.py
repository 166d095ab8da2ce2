"""Narrows a queue to one group, cause or part of the policy, or to the cases that match filters and a search."""

from collections.abc import Iterable, Sequence

import numpy as np

from misslens.core.arrays import Mask
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.evaluation.data.grouping import EMPTY_CODE, Grouping
from misslens.evaluation.evaluation import DataEvaluation
from misslens.evaluation.policies.deciding import Decider
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.reading.loading import LoadedData
from misslens.review.case_rows import first_rows
from misslens.review.matched_reviews import MatchedReview
from misslens.review.search import CELL_SEPARATOR, check_is_no_misspelt_condition, is_condition, rows_with_text


class QueueFilter:
    """Some cases, of which each `keep_` method drops those that fail its test."""

    @visits_rows
    def __init__(self, loaded: LoadedData, cases: CaseRefs) -> None:
        self._loaded = loaded
        self._cases = cases
        self._rows = first_rows(loaded, cases)
        self._kept = np.ones(len(cases), bool)

    def kept_cases(self) -> CaseRefs:
        return self._cases.select(self._kept)

    def keep_group(self, grouping: Grouping, code: int) -> None:
        codes = np.where(self._rows >= 0, grouping.codes[self._rows], EMPTY_CODE)
        if grouping.incident_codes is not None:
            codes[self._cases.is_incident] = grouping.incident_codes[self._cases.incident_numbers]
        self._kept &= codes == code

    def keep_cause(self, cause: str, evaluation: DataEvaluation, point: OperatingPoint) -> None:
        """By review, or by rule on the errors at `point`. An empty cause keeps the cases that nothing explains."""
        if evaluation.reviewed is None:
            self._kept &= not cause
        else:
            case_causes = evaluation.reviewed.case_causes.under_current(point.split)
            self._kept &= case_causes.have_cause(self._cases, cause, point.cutoff)

    def keep_decided_by(self, decider: Decider, evaluation: DataEvaluation) -> None:
        trace = evaluation.threshold_analysis.trace
        if trace is None:
            self._kept[:] = False
        else:
            self._kept &= trace.passage(self._cases).decided_by(decider, evaluation.cutoff)

    def keep_matches(self, filters: Sequence[str], search: str, reviews: Iterable[MatchedReview]) -> None:
        """A search that reads as a condition is one. Any other is text to look for."""
        if filters:
            self._kept &= self._loaded.cases_meeting(self._cases, *filters)
        if is_condition(search, self._loaded.columns):
            self._kept &= self._loaded.cases_meeting(self._cases, search)
        elif search:
            in_rows = rows_with_text(self._loaded, search)
            holds_text = self._source_contains(search, in_rows) | self._review_contains(search, reviews)
            self._kept &= holds_text
            if not in_rows.any() and not holds_text.any():
                check_is_no_misspelt_condition(search, self._loaded.columns)

    def _by_case(self, row_matches: Mask) -> Mask:
        """An incident matches if its first row does."""
        matches: Mask = (self._rows >= 0) & row_matches[self._rows]
        return matches

    def _source_contains(self, text: str, in_rows: Mask) -> Mask:
        """Looks in every cell of each case's row, and in an incident's name and log entry."""
        matches = self._by_case(in_rows)
        spans = self._loaded.spans
        if spans is None:
            return matches
        log = spans.dataset.log
        log_columns = [] if log is None else list(log.columns.values())
        incident_places = np.flatnonzero(self._cases.is_incident)
        for place, number in zip(incident_places, self._cases.incident_numbers.tolist(), strict=True):
            incident_texts = [spans.name(number), *(column[number] for column in log_columns)]
            matches[place] |= text.lower() in CELL_SEPARATOR.join(incident_texts).lower()
        return matches

    def _review_contains(self, text: str, reviews: Iterable[MatchedReview]) -> Mask:
        matching_cases = []
        for review, case in reviews:
            review_text = f"{review.verdict}\n{review.cause}\n{review.note}"
            if case is not None and text.lower() in review_text.lower():
                matching_cases.append(case)
        return self._cases.is_among(CaseRefs.of(matching_cases))
