"""Small controls and layouts. Whatever text they are given stays text."""

import html
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QFont, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QComboBox,
    QDialogButtonBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

WidgetT = TypeVar("WidgetT", bound=QWidget)

_TONE_ROLES = {"muted": QPalette.ColorRole.PlaceholderText, "warning": QPalette.ColorRole.BrightText}
_MAX_TOOLTIP_CHARACTERS = 2000
_MAX_CHOICE_CHARACTERS = 80
# All in pixels.
_MIN_LABEL_WIDTH = 40
_ENTRY_PADDING = 18
_FLAT_PICKER_PADDING = 34
_MAX_FLAT_TEXT_WIDTH = 240
_CHOICE_LIST_PADDING = 24
_MAX_CHOICE_LIST_WIDTH = 520


def tooltip_text(text: str) -> str:
    """Escapes text for a tooltip, which parses HTML."""
    if not text:
        return ""
    escaped = html.escape(text[:_MAX_TOOLTIP_CHARACTERS])
    with_line_breaks = escaped.replace("\n", "<br>")
    return f"<qt>{with_line_breaks}</qt>"


def menu_text(text: str, most: int = 60) -> str:
    """Shortens text to `most` characters and escapes it for a button, tab or menu, where & marks a key."""
    text = _on_one_line(text)
    if len(text) > most:
        text = text[: most - 1] + "…"
    return text.replace("&", "&&")


def _on_one_line(text: str) -> str:
    return " ".join(text.split())


def scaled_font(font: QFont, scale: float = 1, *, bold: bool = False) -> QFont:
    """A copy of the font at another size and weight."""
    scaled_font = QFont(font)
    scaled_font.setPointSizeF(font.pointSizeF() * scale)
    scaled_font.setBold(bold)
    return scaled_font


def with_accessible_name(widget: WidgetT, name: str) -> WidgetT:
    """Gives the widget a name for screen readers, and returns it."""
    widget.setAccessibleName(name)
    return widget


def label(text: str = "", tone: str = "", *, wrap: bool = False, scale: float = 1, bold: bool = False) -> QLabel:
    """A label of plain text. The tone is "muted", "warning" or empty."""
    widget = QLabel()
    set_up_label(widget, text, tone, wrap=wrap, scale=scale, bold=bold)
    return widget


def set_up_label(widget: QLabel, text: str, tone: str, *, wrap: bool, scale: float, bold: bool) -> None:
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setForegroundRole(_TONE_ROLES.get(tone, QPalette.ColorRole.WindowText))
    if scale != 1 or bold:
        widget.setFont(scaled_font(widget.font(), scale, bold=bold))
    if wrap:
        widget.setWordWrap(True)
        widget.setMinimumWidth(_MIN_LABEL_WIDTH)
        widget.setAlignment(Qt.AlignmentFlag.AlignTop)


class ElidedLabel(QLabel):
    """A label of one line that is cut when space is short, and then shows the whole text in its tooltip."""

    elide_mode = Qt.TextElideMode.ElideRight
    """A name or a path reads better with ElideMiddle."""

    def minimumSizeHint(self) -> QSize:
        width = min(_MIN_LABEL_WIDTH, self.sizeHint().width())
        return QSize(width, super().minimumSizeHint().height())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip:
            is_cut = self.sizeHint().width() > self.width()
            self.setToolTip(tooltip_text(self.text()) if is_cut else "")
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), self.elide_mode, area.width())
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment() | Qt.TextFlag.TextSingleLine, text)


def elided_label(text: str = "", tone: str = "", *, scale: float = 1, bold: bool = False) -> ElidedLabel:
    """Like `label`, but cut short where it does not fit."""
    widget = ElidedLabel()
    set_up_label(widget, text, tone, wrap=False, scale=scale, bold=bold)
    return widget


def button(text: str, action: Callable[[], Any], hint: str = "", *, checkable: bool = False) -> QPushButton:
    """A button that calls `action` without arguments. The hint is its tooltip."""
    widget = QPushButton(text)
    widget.setToolTip(tooltip_text(hint))
    widget.setAutoDefault(False)
    widget.setCheckable(checkable)
    widget.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    widget.clicked.connect(lambda: action())
    return widget


def popup_menu(parent: QWidget) -> QMenu:
    """An empty menu that is deleted once it closes."""
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return menu


class DialogButtons(NamedTuple):
    """The row of buttons at the foot of a dialog, and the one that accepts."""

    button_box: QWidget
    ok: QPushButton


def ok_and_cancel(ok_text: str, accept: Callable[[], Any], reject: Callable[[], Any]) -> DialogButtons:
    """The two buttons, in the system's order."""
    button_box = QDialogButtonBox()
    ok = button_box.addButton(ok_text, QDialogButtonBox.ButtonRole.AcceptRole)
    cancel = button_box.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole)
    cancel.setAutoDefault(False)
    button_box.accepted.connect(accept)
    button_box.rejected.connect(reject)
    return DialogButtons(button_box, ok)


class Entry(QLineEdit):
    """A text field that reports what was typed, on Enter or on leaving. A redraw never overwrites typing under way."""

    def __init__(self, name: str, action: Callable[[str], Any], characters: int | None = None) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._action = action
        if characters:
            self.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * characters) + _ENTRY_PADDING)
        self.editingFinished.connect(self.commit)

    def event(self, event: QEvent) -> bool:
        if _is_undo_or_redo_shortcut(event) and not self.isModified():
            # What was typed has taken effect, so it is the window's to undo.
            return False
        return super().event(event)

    def commit(self) -> None:
        """Reports the text, if it was edited since the last report."""
        if self.isModified():
            self.setModified(False)
            self._action(self.text().strip())

    def show_text(self, text: str) -> None:
        if not self.isModified() and text != self.text():
            self.setText(text)
            self.setCursorPosition(0)


def _is_undo_or_redo_shortcut(event: QEvent) -> bool:
    if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.ShortcutOverride:
        return False
    return event.matches(QKeySequence.StandardKey.Undo) or event.matches(QKeySequence.StandardKey.Redo)


def is_dragging() -> bool:
    """Whether the left button is held, on any control."""
    return bool(QApplication.mouseButtons() & Qt.MouseButton.LeftButton)


def commit_typing() -> None:
    """Commits the focused field. A shortcut takes no focus, so what it acts on may still be only typed."""
    focused = QApplication.focusWidget()
    if isinstance(focused, Entry):
        focused.commit()


class Picker(QComboBox):
    """A drop-down list that reports the key of a choice, and only when the user made it."""

    def __init__(self, name: str, action: Callable[[Any], Any], characters: int = 12, *, flat: bool = False) -> None:
        """A flat one, for the corner of a card, has no frame and is as wide as its choice."""
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(characters)
        self.setFrame(not flat)
        self.currentTextChanged.connect(self.updateGeometry)
        self._choices: dict[Any, str] = {}
        self.activated.connect(lambda _: action(self.key))

    def sizeHint(self) -> QSize:
        usual = super().sizeHint()
        if self.hasFrame():
            return usual
        text_width = self.fontMetrics().horizontalAdvance(self.currentText())
        return QSize(min(text_width, _MAX_FLAT_TEXT_WIDTH) + _FLAT_PICKER_PADDING, usual.height())

    def minimumSizeHint(self) -> QSize:
        return super().minimumSizeHint().boundedTo(self.sizeHint())

    @property
    def key(self) -> Any:
        """The key of the choice that is shown, or None when there are no choices."""
        position = self.currentIndex()
        if position < 0:
            return None
        return list(self._choices)[position]

    def offer(self, choices: Mapping[Any, str], key: Any) -> None:
        """Lists the choices' texts. Shows the one with `key` if it is among them, and else the first."""
        if list(choices.items()) != list(self._choices.items()):
            self._replace_choices(choices)
        position = list(choices).index(key) if key in choices else 0
        self.setCurrentIndex(position)

    def _replace_choices(self, choices: Mapping[Any, str]) -> None:
        self._choices = dict(choices)
        self.clear()
        self.addItems([_on_one_line(text)[:_MAX_CHOICE_CHARACTERS] for text in choices.values()])
        needed_width = self.view().sizeHintForColumn(0) + _CHOICE_LIST_PADDING
        self.view().setMinimumWidth(min(_MAX_CHOICE_LIST_WIDTH, needed_width))


LayoutItem = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""A widget or a layout; or one of those with its share of the spare room; or None for spare room itself."""


def row(*items: LayoutItem, margin: int = 0, spacing: int = 8) -> QBoxLayout:
    """Lays the items out from left to right."""
    return _fill_layout(QHBoxLayout(), items, margin=margin, spacing=spacing)


def column(*items: LayoutItem, margin: int = 0, spacing: int = 8) -> QBoxLayout:
    """Lays the items out from top to bottom."""
    return _fill_layout(QVBoxLayout(), items, margin=margin, spacing=spacing)


def _fill_layout(layout: QBoxLayout, items: tuple[LayoutItem, ...], *, margin: int, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, tuple):
            _add_to_layout(layout, *item)
        else:
            _add_to_layout(layout, item, stretch=0)
    return layout


def _add_to_layout(layout: QBoxLayout, content: QWidget | QLayout, stretch: int) -> None:
    if isinstance(content, QLayout):
        layout.addLayout(content, stretch)
    else:
        layout.addWidget(content, stretch)


def box(layout: QLayout) -> QWidget:
    """A widget that holds this layout."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(content: QWidget) -> QScrollArea:
    """A frameless area in which the content scrolls up and down."""
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    # Whatever lies behind shows through, be it a card or the page's ground.
    content.setAutoFillBackground(False)
    area.viewport().setAutoFillBackground(False)
    return area


def clear_layout(layout: QLayout) -> None:
    """Empties the layout and deletes its widgets."""
    while layout.count():
        item = layout.takeAt(0)
        widget = item.widget() if item else None
        if widget is not None:
            widget.hide()
            widget.deleteLater()
