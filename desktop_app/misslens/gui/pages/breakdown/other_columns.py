"""The telling columns that the Breakdown page is not showing, and what each of them would show."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from misslens.analysis.explaining.first_breakdowns import break_down_by
from misslens.core.text import shortened_in_middle
from misslens.evaluation.metrics.spec import MetricSpec
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.slices.breakdown import Breakdown
from misslens.gui.state.jobs import Jobs, Lane
from misslens.gui.state.kept_result import KeptResult
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.cards import divider
from misslens.gui.widgets.controls import ElidedLabel, clear_layout, column, elided_label, label, menu_text, row
from misslens.reading.loading import LoadedData
from misslens.reports.content.groups.slice_findings import weakest_slice

_MAX_NAME_LENGTH = 26
_MOST_ROWS_FOR_FINDINGS = 2_000_000
"""Each finding keeps a ranking of all the cases in memory."""


class OtherColumns(QWidget):
    """A link to each column. Under a short table each has a line, which names its weakest slice."""

    def __init__(self, jobs: Jobs, pick: Callable[[str], None], on_found: Callable[[], None]) -> None:
        super().__init__()
        self.findings: dict[str, ElidedLabel] = {}
        self._pick = pick
        self._breakdowns: KeptResult[dict[str, Breakdown]] = KeptResult(jobs, Lane.OTHER_COLUMNS, "", on_found)
        self._suggestions: Sequence[str] = ()
        self._laid_out_for: object = None
        self._links = row(spacing=16)
        self._lines = QGridLayout()
        self._lines.setHorizontalSpacing(24)
        self._lines.setColumnStretch(1, 1)
        heading = label("Other columns, most telling first", "muted")
        self.setLayout(column(divider(), row(heading, self._links, None, spacing=16), self._lines))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.hide()

    def offer(self, loaded: LoadedData, suggestions: Sequence[str], shown: str | None, *, has_room: bool) -> None:
        self._suggestions = suggestions
        names = [name for name in suggestions if name != shown]
        has_findings = (
            has_room and len(loaded.dataset.label) <= _MOST_ROWS_FOR_FINDINGS and not loaded.dataset.hides_cases
        )
        if (names, has_findings) == self._laid_out_for:
            return
        self._laid_out_for = (names, has_findings)
        clear_layout(self._links)
        clear_layout(self._lines)
        self.findings = {name: elided_label() for name in names} if has_findings else {}
        for line, name in enumerate(names):
            text = menu_text(shortened_in_middle(name, _MAX_NAME_LENGTH))
            name_link = link(text, partial(self._pick, name), f"Break down by {name}")
            if has_findings:
                self._lines.addWidget(name_link, line, 0, Qt.AlignmentFlag.AlignLeft)
                self._lines.addWidget(self.findings[name], line, 1)
            else:
                self._links.addWidget(name_link)
        self.setVisible(bool(names))

    def draw_findings(
        self, loaded: LoadedData, evaluation: ScoredEvaluation, spec: MetricSpec, columns_seen: int
    ) -> None:
        if not self.findings:
            return
        names = tuple(self._suggestions)
        key = (evaluation.prepared, evaluation.settings.unit, names)
        breakdowns = self._breakdowns.get(key, lambda: {name: break_down_by(loaded, name) for name in names})
        for name, finding in self.findings.items():
            if breakdowns is None:
                finding.clear()
            else:
                groups = evaluation.group_results(breakdowns[name])
                finding.setText(weakest_slice(evaluation, groups, spec, columns_seen))
