"""The dialog that holds one form of settings."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLayout, QPushButton, QWidget

from misslens.analysis.plan import with_options
from misslens.core.errors import InputError
from misslens.gui.dialogs.fields import as_question
from misslens.gui.dialogs.form import Form
from misslens.gui.dialogs.unfit_settings import unfit_settings
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.controls import column, label, ok_and_cancel
from misslens.gui.widgets.question import QuestionBox
from misslens.settings.spec import SettingSpec

_FORM_WIDTH_IN_CHARACTERS = 76


class SettingsDialog(QDialog):
    """A dialog for a few settings. It stays open until they have taken effect."""

    def __init__(
        self, parent: QWidget, workspace: Workspace, title: str, intro: str, specs: Sequence[SettingSpec]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.workspace = workspace
        self.settings = workspace.changes.latest
        self._is_open = True

        self.form = Form(specs)
        self.form.near = workspace.loaded.path if workspace.loaded else None
        self.form.setMinimumWidth(self.fontMetrics().averageCharWidth() * _FORM_WIDTH_IN_CHARACTERS)
        self.form.edited.connect(self._edit)

        self.problem = QuestionBox()
        self.problem.answered.connect(self._answer)

        buttons, self.ok = ok_and_cancel("Apply", self.apply, self.reject)
        for button in buttons.findChildren(QPushButton):
            # Taking the focus enters what was typed. That can add a row, and move the button before the click ends.
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        layout = column(label(intro, "muted", wrap=True), self.form, self.problem, buttons, margin=16, spacing=12)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        self._redraw()

    def apply(self) -> None:
        self.form.commit()
        if self.form.has_pending_text:
            return
        self.ok.setEnabled(False)
        self.workspace.put(self.settings, self._replied)

    def done(self, result: int) -> None:
        self._is_open = False
        is_applying = not self.ok.isEnabled()
        if is_applying:
            self.workspace.changes.cancel()
        super().done(result)

    def _redraw(self) -> None:
        loaded = self.workspace.loaded
        columns = loaded.columns if loaded else ()
        self.form.unfit = unfit_settings(loaded.source, loaded.table, loaded) if loaded else ()
        self.form.show_settings(self.settings, columns)

    def _edit(self, given: Mapping[str, Any]) -> None:
        try:
            self.settings = with_options(self.settings, given)
        except InputError as error:
            self.form.keep_typed(given)
            self.problem.ask(error.cause)
        else:
            if not self.form.has_pending_text:
                self.problem.hide()
        self._redraw()

    def _answer(self, given: Mapping[str, Any]) -> None:
        self._edit(given)
        self.apply()

    def _replied(self, error: InputError | None) -> None:
        if not self._is_open:
            return
        self.ok.setEnabled(True)
        if error is None:
            self.accept()
            return
        question = as_question(error)
        self.problem.ask(question.text, question.choices)
