"""How Qt's own controls look: flat and rounded, in the theme's colours.

It is a style and not a style sheet, because a sheet makes every repaint slower.
"""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPalette
from PySide6.QtWidgets import QProxyStyle, QStyle, QStyleOption, QStyleOptionButton, QStyleOptionComplex, QWidget

from misslens.gui.widgets.shapes import draw_box, draw_chevron, draw_tick
from misslens.gui.widgets.theme import colour, tint

PRIMARY = "primary"
"""The property that marks a screen's main button."""

_State = QStyle.StateFlag
_Feature = QStyleOptionButton.ButtonFeature
_CENTRED_TEXT = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextHideMnemonic

# In pixels.
_CONTROL_PADDING = 11
_BUTTON_PADDING = 22
_TEXT_INSET = 4
_CHEVRON_ROOM = 12
_TAB_UNDERLINE = 2
_SCROLL_BAR_INSET = 4

Drawer = Callable[[Any, QPainter, QWidget | None], None]


class Style(QProxyStyle):
    """Fusion, with the controls that show most drawn anew."""

    def __init__(self) -> None:
        super().__init__("Fusion")

    def drawPrimitive(
        self, element: QStyle.PrimitiveElement, option: QStyleOption, painter: QPainter, widget: QWidget | None = None
    ) -> None:
        draw = _PRIMITIVES.get(element)
        if draw is None:
            super().drawPrimitive(element, option, painter, widget)
        else:
            draw(option, painter, widget)

    def drawControl(
        self, element: QStyle.ControlElement, option: QStyleOption, painter: QPainter, widget: QWidget | None = None
    ) -> None:
        draw = _CONTROLS.get(element)
        if draw is None:
            super().drawControl(element, option, painter, widget)
        else:
            draw(option, painter, widget)

    def drawComplexControl(
        self,
        control: QStyle.ComplexControl,
        option: QStyleOptionComplex,
        painter: QPainter,
        widget: QWidget | None = None,
    ) -> None:
        if control == QStyle.ComplexControl.CC_ComboBox:
            _draw_combo_box(option, painter)
        elif control == QStyle.ComplexControl.CC_ScrollBar and widget is not None:
            handle = self.subControlRect(control, option, QStyle.SubControl.SC_ScrollBarSlider, widget)
            _draw_scroll_bar(option, painter, widget, handle)
        else:
            super().drawComplexControl(control, option, painter, widget)

    def subElementRect(self, element: QStyle.SubElement, option: Any, widget: Any = None) -> QRect:
        area = super().subElementRect(element, option, widget)
        if element == QStyle.SubElement.SE_LineEditContents and option.lineWidth > 0:
            area.adjust(_TEXT_INSET, 0, -_TEXT_INSET, 0)
        return area

    def sizeFromContents(self, kind: QStyle.ContentsType, option: Any, size: QSize, widget: Any = None) -> QSize:
        if kind == QStyle.ContentsType.CT_PushButton:
            return QSize(size.width() + _BUTTON_PADDING, _control_height(option))
        usual = super().sizeFromContents(kind, option, size, widget)
        if kind in (QStyle.ContentsType.CT_LineEdit, QStyle.ContentsType.CT_ComboBox):
            return QSize(usual.width() + 2 * _TEXT_INSET, _control_height(option))
        if kind == QStyle.ContentsType.CT_TabBarTab:
            return QSize(usual.width(), _control_height(option) + 2 * _TAB_UNDERLINE)
        return usual


def _control_height(option: Any) -> int:
    return int(option.fontMetrics.height()) + _CONTROL_PADDING


def _shows_focus(option: Any) -> bool:
    """A button that was clicked has the focus too, but only the keyboard needs to see it."""
    return bool(option.state & _State.State_HasFocus and option.state & _State.State_KeyboardFocusChange)


def _ink(option: Any, name: str = "ink") -> QColor:
    return colour(name) if option.state & _State.State_Enabled else tint("muted", 0.6)


def _draw_button_face(option: Any, painter: QPainter, _widget: QWidget | None = None) -> None:
    is_on = bool(option.state & _State.State_On)
    if option.state & _State.State_Sunken:
        fill = tint("accent", 0.22)
    elif is_on:
        fill = tint("accent", 0.13)
    elif option.state & _State.State_MouseOver and option.state & _State.State_Enabled:
        fill = tint("muted", 0.09)
    else:
        fill = colour("button")
    if _shows_focus(option):
        draw_box(painter, option.rect, fill, colour("accent"), outline_width=2)
    else:
        draw_box(painter, option.rect, fill, colour("accent" if is_on else "edge"))


def _draw_button(option: Any, painter: QPainter, widget: QWidget | None) -> None:
    is_primary = option.features & _Feature.DefaultButton or (widget is not None and widget.property(PRIMARY))
    if is_primary and option.state & _State.State_Enabled:
        is_active = option.state & (_State.State_Sunken | _State.State_MouseOver)
        fill = colour("accent").darker(112 if is_active else 100)
        draw_box(painter, option.rect, fill, colour("ink") if _shows_focus(option) else None, outline_width=2)
        ink = colour("base")
    else:
        _draw_button_face(option, painter)
        ink = _ink(option)
    text_area = QRect(option.rect)
    if option.features & _Feature.HasMenu:
        text_area.adjust(0, 0, -_CHEVRON_ROOM, 0)
        draw_chevron(painter, _chevron_centre(option.rect), ink)
    painter.setPen(ink)
    painter.drawText(text_area, _CENTRED_TEXT, option.text)


def _chevron_centre(area: QRect) -> QPointF:
    return QPointF(area.right() - _CHEVRON_ROOM, QRectF(area).center().y())


def _draw_combo_box(option: Any, painter: QPainter) -> None:
    if option.frame or _shows_focus(option) or option.state & _State.State_MouseOver:
        _draw_button_face(option, painter)
    draw_chevron(painter, _chevron_centre(option.rect), _ink(option, "muted"))


def _draw_combo_box_text(option: Any, painter: QPainter, _widget: QWidget | None) -> None:
    if option.editable:
        return
    area = option.rect.adjusted(2 * _TEXT_INSET, 0, -2 * _CHEVRON_ROOM + _TEXT_INSET, 0)
    text = option.fontMetrics.elidedText(option.currentText, Qt.TextElideMode.ElideMiddle, area.width())
    painter.setPen(_ink(option, "ink" if option.frame else "muted"))
    painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)


def _draw_field(option: Any, painter: QPainter, _widget: QWidget | None) -> None:
    has_frame = getattr(option, "lineWidth", 0) > 0
    if not has_frame:
        return
    fill = colour("base" if option.state & _State.State_Enabled else "window")
    if option.state & _State.State_HasFocus:
        draw_box(painter, option.rect, fill, colour("accent"), outline_width=1.5)
    else:
        draw_box(painter, option.rect, fill, colour("edge"))


def _draw_check_box(option: Any, painter: QPainter, _widget: QWidget | None) -> None:
    if option.state & _State.State_On:
        draw_box(painter, option.rect, _ink(option, "accent"), radius=3)
        draw_tick(painter, QRectF(option.rect).center(), colour("base"))
    else:
        draw_box(painter, option.rect, colour("base"), _ink(option, "muted"), radius=3)


def _draw_radio_button(option: Any, painter: QPainter, _widget: QWidget | None) -> None:
    radius = option.rect.height() / 2
    if option.state & _State.State_On:
        draw_box(painter, option.rect, colour("base"), _ink(option, "accent"), radius=radius, outline_width=4)
    else:
        draw_box(painter, option.rect, colour("base"), _ink(option, "muted"), radius=radius)


def _draw_focus_frame(option: Any, painter: QPainter, _widget: QWidget | None) -> None:
    if option.state & _State.State_KeyboardFocusChange:
        draw_box(painter, option.rect, None, colour("accent"), radius=3)


def _draw_frame(option: Any, painter: QPainter, _widget: QWidget | None) -> None:
    draw_box(painter, option.rect, None, colour("edge"), radius=2)


def _draw_tab(option: Any, painter: QPainter, _widget: QWidget | None) -> None:
    is_selected = option.state & _State.State_Selected
    if is_selected:
        underline = QRect(option.rect)
        underline.setTop(underline.bottom() + 1 - _TAB_UNDERLINE)
        painter.fillRect(underline, colour("accent"))
    if _shows_focus(option):
        draw_box(painter, option.rect.adjusted(1, 2, -1, -2 * _TAB_UNDERLINE), None, colour("accent"))
    font = painter.font()
    font.setBold(bool(is_selected))
    painter.save()
    painter.setFont(font)
    painter.setPen(_ink(option, "ink" if is_selected or option.state & _State.State_MouseOver else "muted"))
    painter.drawText(option.rect, _CENTRED_TEXT, option.text)
    painter.restore()


def _draw_line_under_tabs(option: Any, painter: QPainter, _widget: QWidget | None) -> None:
    painter.fillRect(option.rect.left(), option.rect.top() + 1, option.rect.width(), 1, colour("line"))


def _draw_scroll_bar(option: Any, painter: QPainter, widget: QWidget, handle: QRect) -> None:
    painter.fillRect(option.rect, _ground_of(widget))
    if option.minimum == option.maximum:
        return
    is_active = option.state & (_State.State_MouseOver | _State.State_Sunken)
    if option.orientation == Qt.Orientation.Horizontal:
        pill = handle.adjusted(0, _SCROLL_BAR_INSET, 0, -_SCROLL_BAR_INSET)
    else:
        pill = handle.adjusted(_SCROLL_BAR_INSET, 0, -_SCROLL_BAR_INSET, 0)
    draw_box(painter, pill, tint("muted", 0.75 if is_active else 0.4), radius=3)


def _ground_of(widget: QWidget) -> QColor:
    """The colour behind a widget. A card gives its role to all that it holds."""
    parent = widget.parentWidget()
    while parent is not None:
        if parent.backgroundRole() == QPalette.ColorRole.Base:
            return colour("base")
        parent = parent.parentWidget()
    return colour("window")


def _draw_nothing(_option: Any, _painter: QPainter, _widget: QWidget | None) -> None:
    pass


_Primitive = QStyle.PrimitiveElement
_PRIMITIVES: dict[QStyle.PrimitiveElement, Drawer] = {
    _Primitive.PE_PanelButtonCommand: _draw_button_face,
    _Primitive.PE_PanelLineEdit: _draw_field,
    _Primitive.PE_IndicatorCheckBox: _draw_check_box,
    _Primitive.PE_IndicatorItemViewItemCheck: _draw_check_box,
    _Primitive.PE_IndicatorRadioButton: _draw_radio_button,
    _Primitive.PE_FrameFocusRect: _draw_focus_frame,
    _Primitive.PE_Frame: _draw_frame,
    _Primitive.PE_FrameTabWidget: _draw_line_under_tabs,
    _Primitive.PE_FrameTabBarBase: _draw_line_under_tabs,
    _Primitive.PE_FrameStatusBarItem: _draw_nothing,
    _Primitive.PE_PanelScrollAreaCorner: _draw_nothing,
}
_CONTROLS: dict[QStyle.ControlElement, Drawer] = {
    QStyle.ControlElement.CE_PushButton: _draw_button,
    QStyle.ControlElement.CE_ComboBoxLabel: _draw_combo_box_text,
    QStyle.ControlElement.CE_TabBarTab: _draw_tab,
    QStyle.ControlElement.CE_Splitter: _draw_nothing,
}
