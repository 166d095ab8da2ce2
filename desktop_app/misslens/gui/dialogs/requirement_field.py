"""The field in which a requirement is typed, with the names of the figures that this result has."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QStringListModel, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QCompleter, QLineEdit

from misslens.analysis.gate.completion import completions
from misslens.gui.state.jobs import Lane
from misslens.gui.state.kept_result import KeptResult
from misslens.gui.state.workspace import Workspace
from misslens.reports.writers.gate import completing_reader
from misslens.reports.writers.json.figure_lookup import FigureReader
from misslens.settings.requirement import LONGEST_REQUIREMENT

_ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_NAMES_IN_SIGHT = 10


class RequirementField(QLineEdit):
    """Completes a name one step at a time. Enter takes the marked name or, if none is marked, the requirement."""

    def __init__(self, workspace: Workspace, on_enter: Callable[[], None]) -> None:
        super().__init__()
        self.setAccessibleName("Requirement")
        self.setPlaceholderText("such as recall >= 90%")
        self.setMaxLength(LONGEST_REQUIREMENT + 1)
        self._workspace = workspace
        self._on_enter = on_enter
        self._reader: FigureReader | None = None
        self._names = KeptResult[list[str]](workspace.jobs, Lane.FIGURE_NAMES, "", self._offer_names)
        self._model = QStringListModel(self)
        self.names = QCompleter(self._model, self)
        self.names.setWidget(self)
        self.names.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.names.setMaxVisibleItems(_NAMES_IN_SIGHT)
        self.names.activated.connect(self._take_name)
        self.textEdited.connect(self._offer_names)

    def forget(self) -> None:
        """Ends any search for names, and lets go of the data."""
        self._names.clear()
        self._reader = None
        self._hide_names()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if not self.text():
            self._offer_names()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = self.names.popup()
        is_listing = popup is not None and popup.isVisible()
        if event.key() in _ENTER_KEYS:
            if popup is not None and is_listing and popup.currentIndex().isValid():
                # The completer takes the key that the field ignores.
                event.ignore()
                return
            self._hide_names()
            self._on_enter()
        elif event.key() == Qt.Key.Key_Down and not is_listing:
            self._offer_names()
        elif is_listing and event.key() == Qt.Key.Key_Escape:
            self._hide_names()
        else:
            super().keyPressEvent(event)

    def _take_name(self, name: str) -> None:
        self.setText(name)
        if name.endswith("."):
            # The list closes after this call.
            QTimer.singleShot(0, self, self._offer_names)

    def _offer_names(self) -> None:
        if not self.hasFocus():
            return
        evaluation = self._workspace.evaluation
        if self._reader is None or self._reader.evaluation is not evaluation:
            self._reader = completing_reader(self._workspace.analysis, evaluation)
        typed = self.text().lstrip()
        steps = tuple(typed.split(".")[:-1])
        names = self._names.get((evaluation, steps), partial(completions, steps, self._reader.keys_under))
        fitting = [name for name in names or () if name.lower().startswith(typed.lower()) and name != typed]
        self._model.setStringList(fitting)
        if fitting:
            self.names.complete()
        else:
            self._hide_names()

    def _hide_names(self) -> None:
        popup = self.names.popup()
        if popup is not None:
            popup.hide()
