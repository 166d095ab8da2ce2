"""Comparing with other detectors."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QPushButton

from misslens.analysis.explaining.other_scores import other_score_columns
from misslens.core.formatting import format_amount, quoted
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.compare.source import Source
from misslens.gui.state.jobs import Lane
from misslens.gui.state.kept_result import KeptResult
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.controls import button, clear_layout, menu_text, row
from misslens.reports.content import comparisons
from misslens.reports.content.comparisons import Comparison
from misslens.reports.content.wording import detector_names
from misslens.review.selection import QueueKind, Selection

_MOST_COLUMNS_OFFERED = 3
_MAX_NAME_LENGTH = 24


class SecondDetector(Source):
    """Another detector's scores on the same cases."""

    invitation = "Set another detector's scores against these, on the same cases."
    dialog = DialogId.SECOND_DETECTOR
    setting_names = ("compare", "compare_file")

    def __init__(self, workspace: Workspace, on_columns_found: Callable[[], None]) -> None:
        super().__init__(workspace, "Second detector", "Choose a column or a file…")
        self._columns: KeptResult[list[str]] = KeptResult(workspace.jobs, Lane.OTHER_SCORES, "", on_columns_found)
        self._offered_columns: list[str] = []
        self._only_first = self._build_queue_link(QueueKind.ONLY_FIRST)
        self._only_second = self._build_queue_link(QueueKind.ONLY_SECOND)
        self.summary.follow_ups.addLayout(row(self._only_first, self._only_second, None, spacing=16))

    def _build_queue_link(self, queue: QueueKind) -> QPushButton:
        return link("", partial(self.workspace.cases_wanted.emit, Selection(queue), None), "Open these cases")

    def draw(self, evaluation: ScoredEvaluation) -> None:
        super().draw(evaluation)
        loaded = self.workspace.loaded
        if loaded is not None and not self.is_set(evaluation):
            self._offer_columns(self._columns.get(loaded.prepared, partial(other_score_columns, loaded)) or [])
        first_name, second_name = detector_names(evaluation)
        discordant = None if evaluation.comparison is None else evaluation.comparison.discordant
        self._only_first.setText(_caught_only_by(first_name, discordant.positives.only_first if discordant else None))
        self._only_second.setText(
            _caught_only_by(second_name, discordant.positives.only_second if discordant else None)
        )

    def _offer_columns(self, names: list[str]) -> None:
        if names == self._offered_columns:
            return
        self._offered_columns = names
        clear_layout(self.starts)
        for name in names[:_MOST_COLUMNS_OFFERED]:
            text = menu_text(f"Compare with {quoted(name, _MAX_NAME_LENGTH)}")
            self.starts.addWidget(button(text, partial(self.workspace.change, {"compare": name}), name))

    def describe(self, evaluation: ScoredEvaluation) -> str:
        _, second_name = detector_names(evaluation)
        return f"The scores of {quoted(second_name)}."

    def compare(self, evaluation: ScoredEvaluation) -> Comparison | None:
        return comparisons.with_second_detector(evaluation)


def _caught_only_by(name: str, count: float | None) -> str:
    """There is no count while the threshold is dragged."""
    text = f"Caught only by {quoted(name, _MAX_NAME_LENGTH)}"
    return menu_text(text if count is None else f"{text}: {format_amount(count)}")
