"""A report whose words and sections can still change, while its figures are worked out only once."""

import copy
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from misslens.reports.content.report_data import ReportData
from misslens.reports.writers.gate import with_gate


class ReportDraft:
    """The export step's pages and its files both come from one of these, so they cannot disagree."""

    def __init__(self, report: ReportData) -> None:
        self._report = report
        self._is_complete = False

    def version(self, wording: Mapping[str, Any], *, with_cases: bool) -> ReportData:
        """The whole report under these settings, none of which may change a figure. The first call visits the rows."""
        if not self._is_complete:
            evaluation = self._report.analysis.completed(self._report.evaluation)
            self._report = with_gate(replace(self._report, evaluation=evaluation))
            self._is_complete = True
        earlier = self._report
        settings = earlier.evaluation.settings.changed(**wording)
        # Unlike `replace`, a copy keeps the cached properties: the hashes, the other runs, the cases and the charts.
        version = copy.copy(earlier)
        vars(version).update(
            analysis=replace(earlier.analysis, settings=settings),
            evaluation=replace(earlier.evaluation, settings=settings),
            with_cases=with_cases and earlier.analysis.loaded is not None,
        )
        self._report = version
        return version
