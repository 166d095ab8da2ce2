"""One cell of the confusion matrix: a count that can be typed over, and a name that opens its cases."""

from collections.abc import Callable

from PySide6.QtCore import QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QFocusEvent, QFont, QFontMetrics, QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from misslens.gui.widgets.controls import Entry, scaled_font
from misslens.gui.widgets.fonts import with_tabular_figures
from misslens.gui.widgets.shapes import draw_box
from misslens.gui.widgets.theme import colour, tint
from misslens.reports.content.words.wording import CELL_TITLES

_COUNT_SCALE = 1.75
_NAME_SCALE = 0.93
# In pixels.
_PADDING = 5
_TEXT_INSET = 5
_CORNER_RADIUS = 7


class CountEntry(Entry):
    """A count that looks like plain text until it is pointed at. The first key replaces it."""

    cancelled = Signal()

    def __init__(self, name: str, action: Callable[[str], object]) -> None:
        super().__init__(name, action)
        self.setFrame(False)
        self.setTextMargins(_TEXT_INSET - 2, 0, 0, 0)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setToolTip("Type another count")

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() == Qt.FocusReason.MouseFocusReason:
            # The click that gave the focus is handled next, and would undo the selection.
            QTimer.singleShot(0, self, self.selectAll)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.cancelled.emit()
        super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.hasFocus() or self.underMouse():
            with QPainter(self) as painter:
                draw_box(
                    painter, self.rect(), colour("base"), colour("accent" if self.hasFocus() else "edge"), radius=4
                )
        super().paintEvent(event)


class Tile(QAbstractButton):
    """Shows a cell's count, its name, and perhaps an aside. A click anywhere but on the count opens its cases."""

    def __init__(self, cell: str, entry: CountEntry) -> None:
        super().__init__()
        self.cell = cell
        self.aside = ""
        self.entry = entry
        self._name = f"{CELL_TITLES[cell].lower()} · {cell.upper()}"
        self._has_aside_line = False
        self._is_typed = False
        self._opens_cases: bool | None = None
        self._shrinkage = 1.0
        self._full_count_font = with_tabular_figures(scaled_font(self.font(), _COUNT_SCALE, bold=True))
        self._full_count_metrics = QFontMetrics(self._full_count_font)
        entry.setParent(self)
        entry.setFont(self._full_count_font)
        entry.textChanged.connect(self._fit_count)
        self.setFont(scaled_font(self.font(), _NAME_SCALE))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    @property
    def count(self) -> str:
        return self.entry.text()

    def set_opens_cases(self, opens_cases: bool) -> None:
        if opens_cases == self._opens_cases:
            return
        self._opens_cases = opens_cases
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if opens_cases else Qt.FocusPolicy.NoFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor if opens_cases else Qt.CursorShape.ArrowCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover, opens_cases)
        self.setToolTip("Open these cases" if opens_cases else "")

    def show_count(self, count: str, aside: str | None, *, is_typed: bool) -> None:
        """With an aside, even an empty one, the tile has a line for it. A typed count has a dashed outline."""
        self.entry.show_text(count)
        has_aside_line = aside is not None
        if has_aside_line != self._has_aside_line:
            self._has_aside_line = has_aside_line
            self.updateGeometry()
        if (aside or "") != self.aside or is_typed != self._is_typed:
            self.aside = aside or ""
            self._is_typed = is_typed
            self.update()
        self.setAccessibleName(f"{CELL_TITLES[self.cell]}: {count}. {self.aside}")

    def sizeHint(self) -> QSize:
        text_lines = 2 if self._has_aside_line else 1
        return QSize(100, self._count_area().height() + text_lines * self.fontMetrics().height() + 2 * _PADDING)

    def _count_area(self) -> QRect:
        height = self._full_count_metrics.height() + 2
        return QRect(_PADDING, _PADDING - 1, self.width() - 2 * _PADDING, height)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.entry.setGeometry(self._count_area())
        self._fit_count()

    def _fit_count(self) -> None:
        """Makes the font smaller if the count would not fit."""
        needed_width = self._full_count_metrics.horizontalAdvance(self.count) + 1
        room = max(1, self.entry.width() - 2 * _TEXT_INSET)
        shrinkage = max(0.4, min(1, room / needed_width))
        if shrinkage != self._shrinkage:
            self._shrinkage = shrinkage
            self.entry.setFont(scaled_font(self._full_count_font, shrinkage, bold=True))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._count_area().contains(event.rect()):
            # Only the count has changed, as in a drag.
            with QPainter(self) as painter:
                painter.fillRect(event.rect(), self._fill)
            return
        line_height = self.fontMetrics().height()
        left = _PADDING + _TEXT_INSET
        name_area = QRect(left, self._count_area().bottom() + 1, self.width() - left - 2, line_height)
        aside_area = name_area.translated(0, line_height)
        aside = self.fontMetrics().elidedText(self.aside, Qt.TextElideMode.ElideRight, aside_area.width())
        with QPainter(self) as painter:
            self._paint_ground(painter)
            painter.setPen(colour("ink"))
            painter.drawText(aside_area, Qt.AlignmentFlag.AlignLeft, aside)
            painter.setFont(self._name_font())
            painter.drawText(name_area, Qt.AlignmentFlag.AlignLeft, self._name)

    def _name_font(self) -> QFont:
        is_pointed_at = self.testAttribute(Qt.WidgetAttribute.WA_Hover) and self.underMouse()
        font = self.font()
        font.setUnderline(self.hasFocus() or is_pointed_at)
        return font

    @property
    def _fill(self) -> QColor:
        return tint(self.cell, 0.3 if self.isDown() else 0.18)

    def _paint_ground(self, painter: QPainter) -> None:
        outline = colour("accent") if self.hasFocus() else None
        draw_box(painter, self.rect(), self._fill, outline, radius=_CORNER_RADIUS, outline_width=2)
        if self._is_typed and outline is None:
            draw_box(painter, self.rect(), None, colour("ink"), radius=_CORNER_RADIUS, dashed=True)
