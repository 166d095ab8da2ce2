"""Draws one axis of a chart with pyqtgraph."""

import html
import math
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPen

from misslens.core.text import shortened_in_middle
from misslens.gui.widgets.controls import scaled_font
from misslens.gui.widgets.theme import colour
from misslens.reports.content.charts.chart import Axis, AxisKind

_PIXELS_PER_TICK = {"bottom": 90, "left": 50}
_EXTRA_ROOM_FOR_WHOLE_NUMBERS = 1.2
_MIN_TICKS = 2.0
_ROUND_MULTIPLES = (1, 2, 2.5, 5, 10, 20)
_MIN_SHARE_OF_IDEAL_STEP = 0.8
_MAX_LABEL_CHARACTERS = 48
_LINES_WITH_LABEL = 2.3
_PADDING = 4
_TICK_TEXT_GAP = 5
_FONT_SCALE = 0.88


class PlotAxis(pg.DateAxisItem):  # type: ignore[misc]
    """Leaves dates to pyqtgraph. Other ticks go at round numbers, and read as the chart says."""

    def __init__(self, side: str) -> None:
        super().__init__(side, utcOffset=0)
        self._axis = Axis("", span=(0, 1))
        self.enableAutoSIPrefix(False)
        self.setStyle(
            tickLength=0, tickAlpha=0, tickTextOffset=_TICK_TEXT_GAP, maxTickLevel=0, hideOverlappingLabels=False
        )

    def use_theme(self, font: QFont) -> None:
        """The ticks and the label are small and muted, and the axis has no line."""
        small_font = scaled_font(font, _FONT_SCALE)
        self.setPen(pg.mkPen(None))
        self.setTextPen(colour("muted"))
        self.setTickFont(small_font)
        self.label.setFont(small_font)

    def show_axis(self, axis: Axis) -> None:
        """Draws the axis again only if it would look different."""
        previous = self._axis
        self._axis = axis
        if axis.label != previous.label:
            self._show_label(axis.label)
        elif _has_same_ticks(axis, previous):
            return
        self.picture = None
        self.update()

    def _show_label(self, text: str) -> None:
        self.setLabel(html.escape(shortened_in_middle(text, _MAX_LABEL_CHARACTERS)))
        if self.orientation == "bottom":
            lines = _LINES_WITH_LABEL if text else 1
            self.setHeight(QFontMetrics(self.font()).height() * lines + _PADDING)

    def linkToView(self, view: Any) -> None:
        # The date axis would limit the view to the years that Python knows.
        pg.AxisItem.linkToView(self, view)

    def tickValues(self, low: float, high: float, size: float) -> Any:
        """Returns pyqtgraph's levels of ticks, each a step with its positions."""
        if self._axis.kind == AxisKind.TIME:
            return super().tickValues(low, high, size)
        if self._axis.ticks is not None:
            return [(1.0, [position for position, _text in self._axis.ticks])]
        is_whole = self._axis.kind == AxisKind.WHOLE
        # The grid asks too, and must get the same ticks.
        length = self.height() if self.orientation == "left" else self.width()
        tick_count = length / _PIXELS_PER_TICK[self.orientation]
        if self._axis.round_places is not None:
            return [(1.0, self._axis.round_places((low, high), tick_count))]
        if is_whole:
            tick_count /= _EXTRA_ROOM_FOR_WHOLE_NUMBERS
        ideal_step = (high - low) / max(_MIN_TICKS, tick_count)
        if not 0 < ideal_step < math.inf:
            return []
        step = _round_step(ideal_step)
        if is_whole:
            step = math.ceil(step)
        multiples = range(math.ceil(low / step), math.floor(high / step) + 1)
        return [(step, [step * multiple for multiple in multiples])]

    def tickStrings(self, values: Any, scale: float, spacing: float) -> Any:
        if self._axis.kind == AxisKind.TIME:
            return super().tickStrings(values, scale, spacing)
        if self._axis.ticks is not None:
            text_by_position = dict(self._axis.ticks)
            return [text_by_position.get(value) for value in values]
        return [self._axis.text(value) for value in values]


def _has_same_ticks(axis: Axis, other: Axis) -> bool:
    return axis.ticks == other.ticks and axis.kind == other.kind and axis.text == other.text


def _round_step(ideal_step: float) -> float:
    power_of_ten = 10.0 ** math.floor(math.log10(ideal_step))
    steps = [power_of_ten * multiple for multiple in _ROUND_MULTIPLES]
    return next(step for step in steps if step >= _MIN_SHARE_OF_IDEAL_STEP * ideal_step)


class Grid(pg.GraphicsObject):  # type: ignore[misc]
    """A faint line across the plot at each tick of the vertical axis. pyqtgraph's own grid is slow to repaint."""

    def __init__(self, axis: PlotAxis) -> None:
        super().__init__()
        self._axis = axis

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewRangeChanged(self) -> None:
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: Any) -> None:
        area = self.boundingRect()
        painter.setPen(QPen(colour("line"), 0))
        low, high = self._axis.range
        for _step, heights in self._axis.tickValues(low, high, self._axis.height()):
            painter.drawLines([QLineF(area.left(), height, area.right(), height) for height in heights])
