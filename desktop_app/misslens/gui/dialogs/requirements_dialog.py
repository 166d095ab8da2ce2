"""The list of requirements. It leaves the window usable, so that the values can be watched during a drag."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QDialog, QWidget
from shiboken6 import isValid

from misslens.analysis.gate.cases import cases_behind, queue_behind
from misslens.analysis.gate.names import read_requirement
from misslens.analysis.gate.results import CheckedRequirement
from misslens.core.errors import InputError
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.dialogs.requirement_field import RequirementField
from misslens.gui.state.gate import GateWatch
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.controls import (
    box,
    button,
    clear_layout,
    column,
    elided_label,
    label,
    menu_text,
    row,
    scrolling,
)
from misslens.reports.content.requirements import note_text, regression_phrase, result_text, value_text
from misslens.reports.writers.json.requirements import check_at_once
from misslens.review.selection import QUEUE_TITLES, Selection

_INTRO = (
    "What this result must reach. Each later run is held to the same, and so is a build: "
    "the command (Edit → Copy the command) exits with status 3 if one is unmet."
)
_WIDTH_IN_DIGITS = 74
_HEIGHT_IN_LINES = 23
_MET_ROLE = QPalette.ColorRole.WindowText
_UNMET_ROLE = QPalette.ColorRole.BrightText


class RequirementLine(QWidget):
    """One requirement: whether it is met, its value, and the way to its cases."""

    def __init__(self, text: str, dialog: "RequirementsDialog") -> None:
        super().__init__()
        self.verdict = label(bold=True)
        self.verdict.setFixedWidth(self.verdict.fontMetrics().horizontalAdvance("⚠ unmet") + 8)
        self.requirement = elided_label(text)
        self.requirement.elide_mode = Qt.TextElideMode.ElideMiddle
        self.value = label(bold=True)
        self.note = label(tone="muted", wrap=True)
        self.note.setContentsMargins(self.verdict.width() + 8, 0, 0, 0)
        self.cases = link("Cases", partial(dialog.open_cases, text))
        size_policy = self.cases.sizePolicy()
        size_policy.setRetainSizeWhenHidden(True)
        self.cases.setSizePolicy(size_policy)
        self.edit = link("Edit", partial(dialog.edit, text))
        self.remove = link("Remove", partial(dialog.remove, text))
        first_line = row(self.verdict, (self.requirement, 1), self.value, self.cases, self.edit, self.remove)
        self.setLayout(column(first_line, self.note, spacing=2))

    def draw(self, checked: CheckedRequirement | None, workspace: Workspace) -> None:
        """A check that is under way leaves the note, so that the lines hold still."""
        if checked is None:
            self.verdict.clear()
            self.value.setText("…")
            self.cases.hide()
            self.note.setVisible(bool(self.note.text()))
            return
        self.verdict.setText(f"{'✓' if checked.met else '⚠'} {result_text(checked)}")
        self.verdict.setForegroundRole(_MET_ROLE if checked.met else _UNMET_ROLE)
        self.value.setText(value_text(checked))
        self.note.setText(note_text(checked, workspace.evaluation))
        self.note.setVisible(bool(self.note.text()))
        queue = None if checked.place is None else queue_behind(checked.place.keys, workspace.evaluation)
        self.cases.setVisible(queue is not None)
        self.cases.setToolTip("" if queue is None else QUEUE_TITLES[queue])


class RequirementsDialog(QDialog):
    """Adds, edits and removes requirements. Each change takes effect at once."""

    def __init__(self, parent: QWidget, workspace: Workspace, watch: GateWatch) -> None:
        super().__init__(parent)
        self.setWindowTitle(DialogId.REQUIREMENTS)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._workspace = workspace
        self._watch = watch
        self._being_edited: str | None = None
        self.lines: dict[str, RequirementLine] = {}
        self._list = column(spacing=10)
        self._regressions = column(spacing=4)
        self.field = RequirementField(workspace, self._add)
        self.add = button("Add", self._add)
        self.notice = label(tone="muted", wrap=True)
        self.ok = button("Close", self.accept)

        intro = label(_INTRO, "muted", wrap=True)
        adding = column(row((self.field, 1), self.add), self.notice, spacing=4)
        listed = scrolling(box(column(self._list, None)))
        foot = row(self._regressions, None, self.ok)
        self.setLayout(column(intro, adding, (listed, 1), foot, margin=16, spacing=10))
        metrics = self.fontMetrics()
        self.resize(metrics.horizontalAdvance("0") * _WIDTH_IN_DIGITS, metrics.height() * _HEIGHT_IN_LINES)

        self.field.textChanged.connect(self._show_value_of_typed)
        self.finished.connect(self.field.forget)
        watch.changed.connect(self._redraw)
        workspace.changed.connect(self._follow_value_of_typed)
        workspace.opened.connect(self.reject)
        self._redraw()
        self.field.setFocus()

    def edit(self, text: str) -> None:
        self.field.setText(text)
        self.field.setFocus()
        self._set_edited(text)

    def remove(self, text: str) -> None:
        self.field.setFocus()
        self._workspace.change({"require": [other for other in self._required if other != text]})

    def open_cases(self, text: str) -> None:
        checked = self._watch.checks.get(text)
        loaded = self._workspace.loaded
        evaluation = self._workspace.evaluation
        if checked is None or checked.place is None or loaded is None or not isinstance(evaluation, ScoredEvaluation):
            return
        queue = queue_behind(checked.place.keys, evaluation)
        if queue is not None:
            work = partial(cases_behind, checked.place.keys, queue, loaded, evaluation)
            self._workspace.jobs.start(Lane.FIGURE_CASES, "Finding the cases", work, self._review)

    def _review(self, selection: Selection) -> None:
        if isValid(self) and self.isVisible():
            self.accept()
            self._workspace.cases_wanted.emit(selection, None)

    @property
    def _required(self) -> tuple[str, ...]:
        return self._workspace.changes.latest.require

    def _set_edited(self, text: str | None) -> None:
        self._being_edited = text
        self.add.setText("Add" if text is None else "Change")

    def _add(self) -> None:
        text = self.field.text().strip()
        if not text:
            return
        if self._being_edited in self._required:
            wanted = [text if other == self._being_edited else other for other in self._required]
        else:
            wanted = [*self._required, text]
        try:
            read_requirement(text)
        except InputError as error:
            self._say(error.cause, is_error=True)
            return
        self.field.clear()
        self.field.forget()
        self._set_edited(None)
        self._workspace.change({"require": wanted})

    def _say(self, text: str, *, is_error: bool = False) -> None:
        self.notice.setText(text)
        self.notice.setForegroundRole(_UNMET_ROLE if is_error else QPalette.ColorRole.PlaceholderText)

    def _show_value_of_typed(self, text: str) -> None:
        """A limit is easier to choose beside the present value."""
        figure = text.strip().rstrip("<>=≤≥ ")
        checked = check_at_once(f"{figure}>=0", self._workspace.evaluation)
        self._say("" if checked is None or checked.value is None else f"It is now {value_text(checked)}.")

    def _follow_value_of_typed(self) -> None:
        shows_error = self.notice.foregroundRole() == _UNMET_ROLE
        if self.field.text() and not shows_error:
            self._show_value_of_typed(self.field.text())

    def _redraw(self) -> None:
        checks = self._watch.checks
        if list(checks) != list(self.lines):
            clear_layout(self._list)
            self.lines = {text: RequirementLine(text, self) for text in checks}
            for line in self.lines.values():
                self._list.addWidget(line)
        if self._being_edited not in checks:
            self._set_edited(None)
        for text, checked in checks.items():
            self.lines[text].draw(checked, self._workspace)
        clear_layout(self._regressions)
        for regression in self._watch.regressions:
            phrase = regression_phrase(regression, self._workspace.evaluation)
            text = menu_text(phrase, most=len(phrase))
            self._regressions.addWidget(link(text, partial(self._review, regression.selection)))
