"""Finds the cases that meet the conditions of causes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from misslens.core.arrays import Mask
from misslens.core.errors import InputError
from misslens.core.progress import report_progress
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.evaluation.labels.cause_rules import CauseMatches, Criterion, counted_cases, match_criteria
from misslens.evaluation.splits.split import Split
from misslens.reading.loading import LoadedData


class CauseMatcher:
    """Keeps the matches of every criterion that it was asked for, so that undoing a change visits no row."""

    def __init__(self, loaded: LoadedData) -> None:
        self._loaded = loaded
        self._matches = CauseMatches()

    @property
    def criteria(self) -> list[Criterion]:
        return self._matches.criteria

    def matches_for(self, criteria: Iterable[Criterion]) -> CauseMatches:
        """Instant unless a criterion is new. Ask for a new one in a job before it is needed."""
        # Read once, because a job may replace it meanwhile.
        matches = self._matches
        wanted = list(dict.fromkeys([*matches.criteria, *criteria]))
        if len(wanted) > len(matches.criteria):
            matches = self._match(wanted)
            self._matches = matches
        return matches

    @visits_rows
    def under_policy(self, loaded: LoadedData) -> "CauseMatcher":
        """For the same cases under other policies. It has every criterion, since an undo may bring any back."""
        matcher = CauseMatcher(loaded)
        analysis = loaded.threshold_analysis
        if analysis.split.incidents_counted(analysis.unit) is None:
            matcher._matches = matcher._with_current(self._matches.under_policy(analysis.split))
        else:
            # Another row may now stand for a quiet window.
            matcher.matches_for(self.criteria)
        return matcher

    @visits_rows
    def check(self, criteria: Sequence[Criterion]) -> None:
        """For conditions that were just typed: raises the first mistake in them, and else matches them."""
        for criterion in criteria:
            self._loaded.whole_rows_meeting(criterion.condition)
        self.matches_for(criteria)

    @visits_rows
    def _match(self, criteria: list[Criterion]) -> CauseMatches:
        return self._with_current(self._match_in(self._loaded.threshold_analysis.split, criteria))

    def _match_in(self, split: Split, criteria: list[Criterion]) -> CauseMatches:
        unit = self._loaded.threshold_analysis.unit
        faults: dict[Criterion, str] = {}
        meetings = self._meetings(counted_cases(split, unit), criteria, faults)
        return match_criteria(split, unit, meetings, faults)

    def _with_current(self, matches: CauseMatches) -> CauseMatches:
        analysis = self._loaded.threshold_analysis
        current = analysis.prepared.current.validation
        if current is analysis.split:
            return matches
        if current.incidents_counted(analysis.unit) is None:
            return replace(matches, current=matches.under_policy(current))
        # Under each policy, another row may stand for a quiet window.
        return replace(matches, current=self._match_in(current, matches.criteria))

    def _meetings(
        self, cases: CaseRefs, criteria: list[Criterion], faults: dict[Criterion, str]
    ) -> Iterator[tuple[Criterion, Mask]]:
        """One mask at a time, to spare memory. A condition that does not fit the data goes into `faults`."""
        for done, criterion in enumerate(criteria):
            report_progress(done / len(criteria))
            try:
                meets = self._meeting(cases, criterion.condition)
            except InputError as error:
                faults[criterion] = error.cause
            else:
                yield criterion, meets

    def _meeting(self, cases: CaseRefs, condition: str) -> Mask:
        """A value that has left the data is a fault only if no case meets the condition without it."""
        meets = self._loaded.cases_meeting(cases, condition, checked=False)
        return meets if meets.any() else self._loaded.cases_meeting(cases, condition)
