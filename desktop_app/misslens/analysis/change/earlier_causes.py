"""The causes of an earlier run's errors."""

import threading
from collections.abc import Sequence
from contextlib import suppress

from misslens.core.errors import InputError
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.evaluation.labels.case_facts import gather_case_facts
from misslens.evaluation.labels.cause_rules import CauseRule
from misslens.evaluation.labels.causes import CaseCauses, ExplainedCases
from misslens.project.journal import Journal
from misslens.reading.loading import LoadedData
from misslens.review.cause_matching import CauseMatcher
from misslens.review.index import ReviewIndex

_REFRESHING = threading.Lock()
"""A job that counts and one that changes the settings may both hold the same index."""


class CausesByCondition:
    """Tags the errors of a file that is no run of the project, and so has no reviews."""

    def __init__(self, loaded: LoadedData) -> None:
        self._loaded = loaded
        self._matcher = CauseMatcher(loaded)
        self._causes: CaseCauses | None = None

    def known(self, rules: Sequence[CauseRule]) -> CaseCauses | None:
        causes = self._causes
        return causes if causes is not None and causes.rules == tuple(rules) else None

    @visits_rows
    def find(self, rules: Sequence[CauseRule]) -> CaseCauses:
        known = self.known(rules)
        if known is not None:
            return known
        split = self._loaded.validation
        unit = self._loaded.settings.unit
        no_cases = CaseRefs.of([])
        unreviewed = ExplainedCases(no_cases, gather_case_facts(split, unit, no_cases), explanations=())
        matches = self._matcher.matches_for(rule.criterion for rule in rules)
        causes = CaseCauses(split, unit, unreviewed, rules, matches)
        self._causes = causes
        return causes


class CausesByReview:
    """Gives the errors of a project's run the causes that they have when that run is open."""

    def __init__(self, review_index: ReviewIndex, todays_journal: Journal) -> None:
        """The index has a copy of the project to itself, since jobs bring it up to date."""
        self._review_index = review_index
        self._todays_journal = todays_journal
        self._changes_seen: int | None = None
        self._causes: CaseCauses | None = None

    def known(self, rules: Sequence[CauseRule]) -> CaseCauses | None:
        """Anything written since may have renamed a cause."""
        return self._causes if self._changes_seen == len(self._todays_journal.changes) else None

    @visits_rows
    def find(self, rules: Sequence[CauseRule]) -> CaseCauses:
        with _REFRESHING:
            known = self.known(rules)
            if known is not None:
                return known
            change_count = len(self._todays_journal.changes)
            # If the project cannot be read just now, the present run says so.
            with suppress(InputError):
                self._review_index.refresh()
            self._causes = self._review_index.reviewed.case_causes
            self._changes_seen = change_count
            return self._causes
