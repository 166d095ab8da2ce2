"""Paints a table's visible cells in one pass.

Qt's own painting asks the model about each cell several times, which in Python takes too long for a frame of a drag.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen

from misslens.gui.widgets.fonts import with_zeros
from misslens.gui.widgets.theme import colour, tint
from misslens.reports.content.table_spec import Cell, Column, ColumnKind, Gauge, LinkedCount, MutedText

PADDING = 8
"""Pixels on either side of a cell's content."""

_MOST_OVERHANG = 5
"""A text may reach this many pixels into the padding, rather than lose three letters to an ellipsis."""
_WITH_EXPONENT = re.compile(r"(-?[0-9.]+)([eE][-+]?[0-9]+)")
_MAX_CHARACTERS = 200
_MAX_REMEMBERED_WIDTHS = 20_000
_UNCLIPPED_LINE = Qt.TextFlag.TextSingleLine.value | Qt.TextFlag.TextDontClip.value
_ONE_CENTRED_LINE = Qt.AlignmentFlag.AlignVCenter.value | _UNCLIPPED_LINE
_ALIGN_LEFT = Qt.AlignmentFlag.AlignLeft.value | _ONE_CENTRED_LINE
_ALIGN_RIGHT = Qt.AlignmentFlag.AlignRight.value | _ONE_CENTRED_LINE
_BAR_HEIGHT = 8
_DOT_SIZE = 9
_PLACEHOLDER_MARGIN = 20
_VALUE_COLUMN = 1
"""A bare table has a name, its value in bold, and then muted details."""


class CellText:
    """Measures and paints the text of cells in one font with tabular figures, remembering the widths."""

    def __init__(self, font_metrics: QFontMetrics) -> None:
        self._font_metrics = font_metrics
        self._widths: dict[str, int] = {}

    def width(self, text: str) -> int:
        """The width of a cell that shows this text uncut."""
        text = with_zeros(text[:_MAX_CHARACTERS])
        if text not in self._widths:
            if len(self._widths) > _MAX_REMEMBERED_WIDTHS:
                self._widths.clear()
            self._widths[text] = self._font_metrics.horizontalAdvance(text) + 2 * PADDING + 1
        return self._widths[text]

    def elided(self, text: str, width: int) -> str:
        """A number keeps its exponent, without which 6.7e-05 would pass for a large one."""
        number = _WITH_EXPONENT.fullmatch(text)
        start, exponent = number.groups() if number else (text, "")
        room = width - self._font_metrics.horizontalAdvance(exponent)
        return self._font_metrics.elidedText(start, Qt.TextElideMode.ElideRight, room) + exponent

    def paint(self, painter: QPainter, text: str, kind: str, left: int, top: int, width: int, height: int) -> None:
        text = text[:_MAX_CHARACTERS]
        inner_width = width - 2 * PADDING
        if self.width(text) > width + _MOST_OVERHANG:
            text = self.elided(text, inner_width)
        alignment = _ALIGN_RIGHT if kind == ColumnKind.NUMBER else _ALIGN_LEFT
        painter.drawText(left + PADDING, top, inner_width, height, alignment, text)


class VisibleColumn(NamedTuple):
    """A column that is on screen, and the pixels that it takes in the viewport."""

    number: int
    column: Column
    left: int
    width: int


class VisibleRows(NamedTuple):
    """The cells of the rows that are on screen, and the pixels that they take in the viewport."""

    first_place: int
    top: int
    row_height: int
    cells: Sequence[Sequence[Cell]]


def paint_row_backgrounds(
    painter: QPainter, area: QRect, rows: VisibleRows, selected: Sequence[range], *, bare: bool, focused: bool
) -> None:
    painter.fillRect(area, colour("base"))
    if bare and rows.cells and _is_heading(rows.cells[0]):
        painter.fillRect(0, rows.top + rows.row_height - 1, area.width(), 1, colour("line"))
    if bare and not focused:
        return
    highlight = tint("accent", 0.17 if focused else 0.1)
    for offset in range(len(rows.cells)):
        place = rows.first_place + offset
        top = rows.top + offset * rows.row_height
        if any(place in places for places in selected):
            painter.fillRect(0, top, area.width(), rows.row_height, highlight)


def _is_heading(cells: Sequence[Cell]) -> bool:
    """A bare table has no header, but may begin with a row of muted names."""
    return any(cells) and all(isinstance(cell, MutedText) for cell in cells if cell)


def paint_cells(
    painter: QPainter, rows: VisibleRows, columns: Sequence[VisibleColumn], cell_text: CellText, *, bare: bool
) -> None:
    """In a bare table, a cell runs on over an empty one to its left."""
    height = rows.row_height
    previous: VisibleColumn | None = None
    for visible in columns:
        ink = _text_colour(visible, bare=bare)
        painter.setPen(ink)
        if bare:
            _set_bold(painter, visible.number == _VALUE_COLUMN)
        for offset, cells in enumerate(rows.cells):
            cell = cells[visible.number]
            if not cell:
                continue
            top = rows.top + offset * height
            left = visible.left
            width = visible.width
            if bare and previous is not None and not cells[previous.number]:
                left = previous.left
                width += previous.width
            if isinstance(cell, Gauge):
                _paint_gauge(painter, QRect(left, top, width, height), cell)
            elif isinstance(cell, MutedText | LinkedCount):
                painter.setPen(colour("muted" if isinstance(cell, MutedText) else "accent"))
                cell_text.paint(painter, cell, visible.column.kind, left, top, width, height)
                painter.setPen(ink)
            else:
                cell_text.paint(painter, cell, visible.column.kind, left, top, width, height)
        previous = visible


def paint_placeholder(painter: QPainter, area: QRect, text: str) -> None:
    painter.setPen(colour("muted"))
    inner_area = area.adjusted(_PLACEHOLDER_MARGIN, 0, -_PLACEHOLDER_MARGIN, 0)
    painter.drawText(inner_area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text)


def paint_focus_outline(painter: QPainter, area: QRect) -> None:
    painter.setPen(colour("accent"))
    painter.drawRect(area.adjusted(0, 0, -1, -1))


def _set_bold(painter: QPainter, bold: bool) -> None:
    font = painter.font()
    if font.bold() != bold:
        font.setBold(bold)
        painter.setFont(font)


def _text_colour(visible: VisibleColumn, *, bare: bool) -> QColor:
    if visible.column.opens:
        return colour("accent")
    if bare and visible.number > _VALUE_COLUMN:
        return colour("muted")
    return colour("ink")


def _paint_gauge(painter: QPainter, area: QRect, gauge: Gauge) -> None:
    left = area.x() + PADDING
    width = area.width() - 2 * PADDING
    middle = area.center().y() + 1
    ink = colour(gauge.colour)
    if gauge.interval is None:
        painter.fillRect(QRectF(left, middle - _BAR_HEIGHT / 2, width * gauge.value, _BAR_HEIGHT), ink)
        return
    painter.fillRect(left, middle, width, 1, colour("line"))
    if gauge.reference is not None:
        painter.fillRect(round(left + width * gauge.reference), area.y(), 1, area.height(), colour("muted"))
    low, high = gauge.interval
    painter.fillRect(QRectF(left + width * low, middle - 1, width * (high - low), 3), ink)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(ink, _DOT_SIZE, c=Qt.PenCapStyle.RoundCap))
    painter.drawPoint(QPointF(left + width * gauge.value, middle + 0.5))
    painter.restore()
