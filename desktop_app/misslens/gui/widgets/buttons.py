"""Buttons with a look of their own: links, chips, buttons that name their key, and a switch among views."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy, QStyle, QStyleOptionButton, QWidget

from misslens.gui.widgets.controls import button, clear_layout, menu_text, row, scaled_font, tooltip_text
from misslens.gui.widgets.shapes import draw_box
from misslens.gui.widgets.style import PRIMARY
from misslens.gui.widgets.theme import colour, tint

_TEXT_FLAGS = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextHideMnemonic | Qt.TextFlag.TextSingleLine
_CENTRED_TEXT = _TEXT_FLAGS | Qt.AlignmentFlag.AlignHCenter
_KEY_SCALE = 0.82
# In pixels.
_PILL_PADDING = QSize(18, 7)
_KEY_GAP = 6
_KEY_BUTTON_PADDING = 7


def primary_button(text: str, action: Callable[[], Any], hint: str = "") -> QPushButton:
    """The one filled button of a screen."""
    widget = button(text, action, hint)
    widget.setProperty(PRIMARY, True)
    return widget


class _DrawnButton(QPushButton):
    """A button that draws itself. As in any button's text, an ampersand must be doubled: see `menu_text`."""

    def __init__(self, text: str, action: Callable[[], Any], hint: str = "") -> None:
        super().__init__(text)
        self.setToolTip(tooltip_text(hint))
        self.setAutoDefault(False)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.clicked.connect(lambda: action())

    def text_size(self) -> QSize:
        return self.fontMetrics().size(Qt.TextFlag.TextShowMnemonic | Qt.TextFlag.TextSingleLine, self.text())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def set_ink(self, painter: QPainter, name: str) -> None:
        painter.setPen(colour(name) if self.isEnabled() else tint("muted", 0.6))


class Link(_DrawnButton):
    """A button that is drawn as a link."""

    def sizeHint(self) -> QSize:
        return self.text_size() + QSize(2, 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        font = self.font()
        font.setUnderline(self.isEnabled() and (self.hasFocus() or self.underMouse()))
        with QPainter(self) as painter:
            painter.setFont(font)
            self.set_ink(painter, "accent")
            painter.drawText(self.rect(), _TEXT_FLAGS, self.text())


def link(text: str, action: Callable[[], Any], hint: str = "") -> Link:
    return Link(text, action, hint)


class Chip(_DrawnButton):
    """A small tinted button for something that is in force, such as a filter or a cause."""

    def __init__(self, text: str, colour_name: str, action: Callable[[], Any], hint: str = "") -> None:
        super().__init__(text, action, hint)
        self.colour_name = colour_name

    def sizeHint(self) -> QSize:
        return self.text_size() + _PILL_PADDING

    def paint_ground(self, painter: QPainter) -> None:
        fill = tint(self.colour_name, 0.3 if self.underMouse() else 0.18)
        draw_box(painter, self.rect(), fill, colour("accent") if self.hasFocus() else None, outline_width=2)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint_ground(painter)
            self.set_ink(painter, "ink")
            painter.drawText(self.rect(), _CENTRED_TEXT, self.text())


def key_cap_size(widget: QWidget, key: str) -> QSize:
    metrics = QFontMetrics(scaled_font(widget.font(), _KEY_SCALE))
    side = metrics.height() + 3
    return QSize(max(side, metrics.horizontalAdvance(key) + 8), side)


def draw_key_cap(painter: QPainter, area: QRect, key: str) -> None:
    """Draws the key that does something, in an area of `key_cap_size`."""
    painter.save()
    draw_box(painter, area, colour("base"), colour("edge"), radius=3)
    painter.setFont(scaled_font(painter.font(), _KEY_SCALE))
    painter.setPen(colour("muted"))
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, key)
    painter.restore()


class KeyButton(_DrawnButton):
    """A checkable button that shows the key which does the same. It takes no focus, so that the key keeps working."""

    def __init__(self, key: str, text: str, action: Callable[[], Any], hint: str = "") -> None:
        super().__init__(text, action, hint)
        self.key = key
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def sizeHint(self) -> QSize:
        width = key_cap_size(self, self.key).width() + _KEY_GAP + self.text_size().width()
        return QSize(width + 2 * _KEY_BUTTON_PADDING + 2, super().sizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionButton()
        self.initStyleOption(option)
        cap_size = key_cap_size(self, self.key)
        cap = QRect(_KEY_BUTTON_PADDING, (self.height() - cap_size.height()) // 2, cap_size.width(), cap_size.height())
        text_area = self.rect().adjusted(cap.right() + _KEY_GAP, 0, -2, 0)
        with QPainter(self) as painter:
            self.style().drawPrimitive(QStyle.PrimitiveElement.PE_PanelButtonCommand, option, painter, self)
            draw_key_cap(painter, cap, self.key)
            self.set_ink(painter, "ink")
            painter.drawText(text_area, _TEXT_FLAGS, self.text())


class QuietButton(_DrawnButton):
    """A button of muted text, which has a ground only while it is checked."""

    def sizeHint(self) -> QSize:
        return self.text_size() + _PILL_PADDING

    def paintEvent(self, event: QPaintEvent) -> None:
        fill = tint("accent", 0.15) if self.isChecked() else None
        with QPainter(self) as painter:
            draw_box(painter, self.rect(), fill, colour("accent") if self.hasFocus() else None)
            self.set_ink(painter, "ink" if self.isChecked() or self.underMouse() else "muted")
            painter.drawText(self.rect(), _CENTRED_TEXT, self.text())


class Segments(QWidget):
    """A switch among a few views, all in sight. Like `Picker`, it reports a choice only when the user made it."""

    def __init__(self, name: str, action: Callable[[Any], Any]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.key: Any = None
        """The key of the choice that is shown, or None when there are no choices."""
        self.buttons: dict[Any, QPushButton] = {}
        self._action = action
        self._choices: dict[Any, str] = {}
        self._row = row(spacing=2)
        self.setLayout(self._row)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def offer(self, choices: Mapping[Any, str], key: Any) -> None:
        """Lists the choices' texts. Marks the one with `key` if it is among them, and else the first."""
        if list(choices.items()) != list(self._choices.items()):
            self._replace_choices(choices)
        self.key = key if key in choices else next(iter(choices), None)
        for choice, segment in self.buttons.items():
            segment.setChecked(choice == self.key)

    def _replace_choices(self, choices: Mapping[Any, str]) -> None:
        self._choices = dict(choices)
        clear_layout(self._row)
        self.buttons = {key: QuietButton(menu_text(text), partial(self._pick, key)) for key, text in choices.items()}
        for segment in self.buttons.values():
            segment.setCheckable(True)
            self._row.addWidget(segment)
            segment.show()

    def _pick(self, key: Any) -> None:
        self.offer(self._choices, key)
        self._action(key)
