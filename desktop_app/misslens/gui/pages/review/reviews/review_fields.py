"""The fields in which a cause, a note and the right class are typed."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPoint, QRect, QStringListModel, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QCompleter

from misslens.gui.widgets.buttons import draw_key_cap, key_cap_size
from misslens.gui.widgets.controls import Entry

_KEY_CAP_LEFT = 7
_LEAST_WIDTH = 80
_PASSING_FOCUS_LOSSES = (Qt.FocusReason.ActiveWindowFocusReason, Qt.FocusReason.PopupFocusReason)


class KeyField(Entry):
    """A field that shows the key which leads to it."""

    cancelled = Signal()

    def __init__(self, key: str, name: str, action: Callable[[str], object]) -> None:
        super().__init__(name, action)
        self._key = key
        self._cap_size = key_cap_size(self, key)
        self.setPlaceholderText(name)
        self.setTextMargins(self._cap_size.width() + _KEY_CAP_LEFT // 2, 0, 0, 0)
        self.setMinimumWidth(_LEAST_WIDTH)

    @property
    def is_being_typed(self) -> bool:
        return self.isModified()

    def start_typing(self) -> None:
        self.setFocus()
        self.end(False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.cancelled.emit()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        corner = QPoint(_KEY_CAP_LEFT, (self.height() - self._cap_size.height()) // 2)
        with QPainter(self) as painter:
            draw_key_cap(painter, QRect(corner, self._cap_size), self._key)


class NameField(KeyField):
    """Takes one name and is then empty again. It completes the names that are known."""

    def __init__(self, key: str, name: str, action: Callable[[str], object]) -> None:
        super().__init__(key, name, action)
        self.known_names: Sequence[str] = ()
        self._completions = QStringListModel(self)
        completer = QCompleter(
            self._completions,
            self,
            caseSensitivity=Qt.CaseSensitivity.CaseInsensitive,
            completionMode=QCompleter.CompletionMode.InlineCompletion,
        )
        self.setCompleter(completer)

    @property
    def is_being_typed(self) -> bool:
        # Completing a name makes Qt forget that the text was edited.
        return bool(self.text())

    def offer(self, names: Sequence[str]) -> None:
        if names != self.known_names:
            self.known_names = names
            # Of two names that begin alike, the shorter could not be typed if the longer were offered first.
            self._completions.setStringList(sorted(names, key=len))

    @property
    def typed_name(self) -> str:
        """In the spelling that is known, if it is known."""
        typed = " ".join(self.text().split())
        if typed in self.known_names:
            return typed
        return next((name for name in self.known_names if name.casefold() == typed.casefold()), typed)

    def commit(self) -> None:
        name = self.typed_name
        self.clear()
        if name:
            self._action(name)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        # A look at another window must not turn half a name into a cause.
        self.blockSignals(event.reason() in _PASSING_FOCUS_LOSSES)
        super().focusOutEvent(event)
        self.blockSignals(False)


class ClassField(NameField):
    """Asks for a case's right class. Only Enter answers, and leaving the field takes the question back."""

    def commit(self) -> None:
        """Does nothing."""

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in _PASSING_FOCUS_LOSSES:
            self.cancelled.emit()
