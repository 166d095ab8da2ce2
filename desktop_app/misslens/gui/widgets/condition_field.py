"""A field for a condition, which completes names and values, counts the rows that meet it, and points at a mistake."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import (
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QRect,
    QSize,
    QStringListModel,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QFocusEvent, QHideEvent, QKeyEvent, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QCompleter, QStyledItemDelegate, QStyleOptionViewItem
from shiboken6 import isValid

from misslens.analysis.choices.condition_help import Checked, Completions, ConditionScope, completions, scope_of
from misslens.core.errors import InputError
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.condition_field_marks import MistakeBubble, draw_wavy_line, x_of_character
from misslens.gui.widgets.controls import Entry, tooltip_text
from misslens.gui.widgets.theme import colour
from misslens.review.search import is_condition
from misslens.settings.conditions import ConditionError

_SYNTAX = (
    "Compare a column with = != < <= > >=, ~ (contains) or has (a whole word or tag).\n"
    "Join with and, or, not and brackets. Also length(text), hour(time) and weekday(time).\n"
    "Ctrl+Space lists the columns or values."
)
_TYPING_PAUSE_MS = 300
_COMPLETIONS_SHOWN = 8
# In pixels.
_COUNT_PADDING = 8
_LIST_PADDING = 36
_ROW_PADDING = 6


class _RoomyRows(QStyledItemDelegate):
    """Rows of completions that are high enough to click."""

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return super().sizeHint(option, index) + QSize(0, _ROW_PADDING)


class ConditionField(Entry):
    """Checks its text in the background after a pause in typing. `action` gets the text on Enter or on leaving."""

    checked = Signal()
    """`count_text` and `mistake` now describe the text."""

    def __init__(
        self,
        workspace: Workspace,
        name: str = "Condition",
        action: Callable[[str], Any] = lambda _: None,
        *,
        allows_words: bool = False,
    ) -> None:
        """A search allows plain words. It then counts nothing itself, since its queue knows best: see `show_count`."""
        super().__init__(name, action)
        self.count_text = ""
        self.mistake: InputError | None = None
        self._workspace = workspace
        self._allows_words = allows_words
        self._own_scope: ConditionScope | None = None
        self._own_mistake: InputError | None = None
        self._completion_start = 0
        self._bubble = MistakeBubble(self)
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self.check)
        self._offered = QStringListModel(self)
        self._completer = QCompleter(self._offered, self)
        self._completer.setWidget(self)
        self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self._completer.setMaxVisibleItems(_COMPLETIONS_SHOWN)
        self._completer.activated.connect(self._complete)
        self.completion_list.installEventFilter(self._bubble)
        self.completion_list.setItemDelegate(_RoomyRows(self))
        self.textChanged.connect(self._on_text_changed)
        self.textEdited.connect(self._on_typed)
        self._show_state("", None)

    @property
    def completion_list(self) -> QAbstractItemView:
        popup = self._completer.popup()
        assert popup is not None
        return popup

    @property
    def offered(self) -> list[str]:
        """The completions on show."""
        return self._offered.stringList() if self.completion_list.isVisible() else []

    def use_scope(self, scope: ConditionScope | None) -> None:
        """Checks against other data than the workspace's."""
        self._own_scope = scope
        self._pause.start()

    def invite(self, words: str, example: str) -> None:
        """Sets what shows while the field is empty. The example is of this data's columns, or empty."""
        self.setPlaceholderText(f"{words}, such as {example}" if example else words)

    def show_count(self, text: str) -> None:
        """Shows a few words at the right end, such as "61 of 184"."""
        self._show_state(text, self._own_mistake)

    def show_mistake(self, error: InputError | None) -> None:
        """Points at a mistake that someone else found in this text. None leaves only what the field itself found."""
        self._show_state("" if error else self.count_text, error or self._own_mistake)

    def check(self) -> None:
        self._pause.stop()
        text = self.text()
        scope = self._scope()
        if scope is None or not text.strip() or not self.isVisible():
            return

        def work() -> Checked:
            if self._allows_words and not is_condition(text, scope.reader().names):
                return Checked("")
            return scope.check(text)

        def show(checked: Checked) -> None:
            if not isValid(self) or text != self.text():
                return
            self._own_mistake = checked.mistake
            if not self._allows_words:
                self._show_state(*checked)
            elif checked.mistake is not None:
                self._show_state(self.count_text, checked.mistake)
            self.checked.emit()

        self._workspace.jobs.start(Lane.CONDITION_CHECK, "", work, show, lambda error: show(Checked("", error)))

    def _scope(self) -> ConditionScope | None:
        loaded = self._workspace.loaded
        return self._own_scope or (None if loaded is None else scope_of(loaded))

    def _on_text_changed(self) -> None:
        self._own_mistake = None
        self._show_state("", None)
        self._pause.start()

    def _show_state(self, count_text: str, mistake: InputError | None) -> None:
        self.count_text = count_text
        self.mistake = mistake
        corner_text = self._corner_text
        room = self.fontMetrics().horizontalAdvance(corner_text) + _COUNT_PADDING if corner_text else 0
        self.setTextMargins(0, 0, room, 0)
        self.setToolTip(tooltip_text(self._help_text if mistake is None else mistake.cause))
        self.setAccessibleDescription(self.problem or count_text)
        self._update_bubble()
        self.update()

    @property
    def _help_text(self) -> str:
        """The condition comes first, since the field may be too narrow for it."""
        return f"{self.text()}\n\n{_SYNTAX}".strip()

    @property
    def problem(self) -> str:
        """The mistake in a few words, or nothing."""
        if self.mistake is None:
            return ""
        return self.mistake.problem if isinstance(self.mistake, ConditionError) else self.mistake.cause

    @property
    def _corner_text(self) -> str:
        return self.count_text or ("!" if self.mistake else "")

    def _update_bubble(self) -> None:
        self._bubble.say(self.problem if self.hasFocus() else "", is_covered=self.completion_list.isVisible())

    # Completing

    def _on_typed(self) -> None:
        if self.text().strip():
            self._offer_completions()
        else:
            self.completion_list.hide()

    def _offer_completions(self) -> None:
        scope = self._scope()
        if scope is None:
            return
        typed = self._before_cursor

        def show(found: Completions) -> None:
            if isValid(self) and self.hasFocus() and typed == self._before_cursor:
                self._show_completions(found)

        def find() -> Completions:
            return completions(scope.reader(), typed)

        self._workspace.jobs.start(Lane.CONDITION_COMPLETIONS, "", find, show, failed=lambda _: None)

    @property
    def _before_cursor(self) -> str:
        """Qt counts positions in UTF-16, in which an emoji takes two."""
        return self.text().encode("utf-16-le")[: 2 * self.cursorPosition()].decode("utf-16-le", "ignore")

    def _show_completions(self, found: Completions) -> None:
        self._completion_start = found.start
        self._offered.setStringList(found.texts)
        if not found.texts:
            self.completion_list.hide()
            return
        left = max(0, x_of_character(self, found.start) - _COUNT_PADDING)
        width = max(map(self.fontMetrics().horizontalAdvance, found.texts)) + _LIST_PADDING
        self._completer.complete(QRect(QPoint(left, 0), QPoint(left + width, self.height())))
        self.completion_list.setCurrentIndex(self._offered.index(-1))

    def _complete(self, text: str) -> None:
        self.completion_list.hide()
        start = len(self.text()[: self._completion_start].encode("utf-16-le")) // 2
        self.setSelection(start, self.cursorPosition() - start)
        self.insert(text)
        if not text.endswith("("):
            self._stop_completing()

    def _stop_completing(self) -> None:
        self._workspace.jobs.drop(Lane.CONDITION_COMPLETIONS)
        self.completion_list.hide()

    def event(self, event: QEvent) -> bool:
        # The list's keys come here first, and Qt takes Tab before `keyPressEvent` could.
        if isinstance(event, QKeyEvent) and self._takes_key(event):
            event.accept()
            return True
        return super().event(event)

    def _takes_key(self, event: QKeyEvent) -> bool:
        """Tab takes the first completion. Enter takes one only if it was chosen, and else goes on as usual."""
        key = event.key()
        if event.type() == QEvent.Type.ShortcutOverride:
            return key == Qt.Key.Key_Escape and bool(self.offered)
        if event.type() != QEvent.Type.KeyPress:
            return False
        if key == Qt.Key.Key_Space and event.modifiers() == Qt.KeyboardModifier.ControlModifier:
            self._offer_completions()
            return True
        offered = self.offered
        chosen = self.completion_list.currentIndex().row()
        is_enter = key in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if offered and (key == Qt.Key.Key_Tab or (is_enter and chosen >= 0)):
            self._complete(offered[max(chosen, 0)])
            return True
        if is_enter or key == Qt.Key.Key_Escape:
            self._stop_completing()
        if is_enter and self._pause.isActive():
            self.check()
        return key == Qt.Key.Key_Escape and bool(offered)

    # Drawing

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            if self.completion_list.isVisible() and self.mistake is not None:
                # What is still being completed is no mistake yet.
                return
            painter.setPen(colour("warning" if self.mistake else "muted"))
            right_end = self.rect().adjusted(0, 0, -_COUNT_PADDING - self._clear_button_width, 0)
            painter.drawText(right_end, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, self._corner_text)
            if self.mistake is not None:
                start, end = self._mistaken_characters()
                last_x = right_end.right() - self.textMargins().right()
                draw_wavy_line(painter, self, x_of_character(self, start), min(x_of_character(self, end), last_x))

    @property
    def _clear_button_width(self) -> int:
        return self.height() - _COUNT_PADDING if self.isClearButtonEnabled() and self.text() else 0

    def _mistaken_characters(self) -> tuple[int, int]:
        if isinstance(self.mistake, ConditionError):
            place = self.mistake.place
            # Whoever found the mistake may have had the text without its outer spaces.
            offset = self.text().find(place.text)
            if offset >= 0:
                return offset + place.start, offset + place.end
        return 0, len(self.text())

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self._update_bubble()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._update_bubble()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._update_bubble()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._pause.start()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._pause.stop()
        self.completion_list.hide()
        self._bubble.say("")
