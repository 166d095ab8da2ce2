"""How the case under review differs from the caught and from the negatives."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from misslens.analysis.explaining.case_differences import CaseDifferences, CaseProfiles, profile_cases
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.controls import column, elided_label
from misslens.gui.widgets.table.view import TableView
from misslens.reports.content.errors.difference_table import (
    difference_sentence,
    difference_table,
    no_difference_sentence,
)


class Differences(QWidget):
    """A few rows, the most telling first. It has no height while there is nothing to compare."""

    changed = Signal()
    """The rows have changed by themselves: the groups were summed up, or the threshold has moved."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._case: CaseRef | None = None
        self._found: CaseDifferences | None = None
        self._profiles: CaseProfiles | None = None
        self._profiled: object = None
        """The `_basis` of the profiles, or of the job that is making them."""
        self._is_threshold_moving = False
        self.table = TableView("How this case differs", bare=True)
        # The review keys belong to the queue.
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.table.tips = self._tip
        self.table.hide()
        self.no_difference = elided_label(tone="muted")
        self.no_difference.hide()
        self.setLayout(column(self.table, self.no_difference))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        workspace.opened.connect(self._forget)
        workspace.changed.connect(self._drop_if_stale)
        workspace.settled.connect(self._on_settled)

    @property
    def shown_columns(self) -> list[str]:
        """The columns whose own values are shown, and need not be shown again."""
        traits = [difference.trait for difference in self._found.differences] if self._found else []
        return [trait.title for trait in traits if trait.title == trait.column]

    def show_case(self, case: CaseRef) -> None:
        self._case = case
        self._drop_if_stale()
        self._draw()
        self._profile()

    def clear(self) -> None:
        self._case = None
        self._draw()

    def showEvent(self, event: QShowEvent) -> None:
        self._profile()

    def _basis(self) -> object:
        evaluation = self._workspace.evaluation
        return (evaluation.sweep, evaluation.threshold) if isinstance(evaluation, ScoredEvaluation) else None

    def _drop_if_stale(self) -> None:
        if self._profiled is not None and self._profiled != self._basis():
            self._workspace.jobs.drop(Lane.CASE_PROFILES)
            self._profiled = None
            self._is_threshold_moving = True
            self._show_profiles(None)

    def _forget(self) -> None:
        self._case = None
        self._profiled = None
        self._show_profiles(None)

    def _on_settled(self) -> None:
        self._is_threshold_moving = False
        self._profile()

    def _profile(self) -> None:
        loaded = self._workspace.loaded
        evaluation = self._workspace.evaluation
        if self._profiled is not None or self._is_threshold_moving or self._case is None or not self.isVisible():
            return
        if loaded is not None and isinstance(evaluation, ScoredEvaluation):
            self._profiled = self._basis()
            work = partial(profile_cases, loaded, evaluation)
            self._workspace.jobs.start(Lane.CASE_PROFILES, "", work, self._show_profiles, failed=lambda _: None)

    def _show_profiles(self, profiles: CaseProfiles | None) -> None:
        self._profiles = profiles
        self._draw()
        self.changed.emit()

    def _draw(self) -> None:
        found = None
        if self._profiles is not None and self._case is not None:
            found = self._profiles.differences_of(self._case)
        self._found = found if found and found.differences else None
        self.table.show_table(difference_table(self._found) if self._found else None)
        self.table.setVisible(self._found is not None)
        self.no_difference.setText("" if found is None else no_difference_sentence(found))
        self.no_difference.setVisible(bool(self.no_difference.text()))

    def _tip(self, index: int) -> str:
        if self._found is None:
            return ""
        if index == 0:
            return "Values that are rare among the cases that the detector got right, and so may explain this error."
        return difference_sentence(self._found, self._found.differences[index - 1])
