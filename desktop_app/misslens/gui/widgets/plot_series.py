"""Draws one series of a chart with pyqtgraph."""

import math
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import renderSymbol
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPainter, QPainterPath, QPen, QPixmap, QTransform
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPathItem, QGraphicsPixmapItem

from misslens.core.arrays import Floats
from misslens.gui.widgets.theme import colour, tint
from misslens.reports.content.charts.chart import SHADE_OPACITIES, Chart, Series, SeriesStyle


class Stroke(NamedTuple):
    """The width in pixels and the dashes of a line."""

    width: int
    dashes: Qt.PenStyle


class Marker(NamedTuple):
    """pyqtgraph's letter for a mark, and its size in pixels."""

    symbol: str
    size: int


STROKES: dict[str, Stroke] = {
    SeriesStyle.LINE: Stroke(2, Qt.PenStyle.SolidLine),
    SeriesStyle.THIN: Stroke(1, Qt.PenStyle.SolidLine),
    SeriesStyle.WHISKERS: Stroke(1, Qt.PenStyle.SolidLine),
    SeriesStyle.DASHED: Stroke(2, Qt.PenStyle.DashLine),
    SeriesStyle.DOTTED: Stroke(1, Qt.PenStyle.DashLine),
}
_MARKERS: dict[str, Marker] = {
    SeriesStyle.DOT: Marker("o", 6),
    SeriesStyle.POINT: Marker("o", 13),
    SeriesStyle.DIAMOND: Marker("d", 13),
    SeriesStyle.SQUARE: Marker("s", 10),
    SeriesStyle.CROSS: Marker("x", 13),
}
_SLOW_TO_PAINT = {*STROKES, SeriesStyle.BAND}
KEEP_AS_PIXELS = QGraphicsItem.CacheMode.DeviceCoordinateCache

# Series are stacked in the chart's order, under the threshold's line. Marks lie over both, and shades under all.
_SHADE_LAYER = -100
THRESHOLD_LAYER = 100
_MARKER_LAYER = 200

_MOST_POINTS_SMOOTHED = 2000
"""A longer hairline is not antialiased, which would be slow."""
_NARROWEST_BAR_WITH_GAP = 4
_CROSS_REACH = 3.5
_CROSS_STROKE = 2
_FARTHEST_PIXEL = 100_000


class DrawnSeries:
    """A series and the graphics item that shows it. The item can go on to show any series of the same look."""

    def __init__(self, series: Series, position: int) -> None:
        self._series = series
        self.item = _create_item(series)
        self.item.setZValue(_layer_of(series.style) + position)

    def can_show(self, series: Series) -> bool:
        has_same_look = series.style == self._series.style and series.colour == self._series.colour
        return has_same_look and _is_single_mark(series) == _is_single_mark(self._series)

    def update(self, series: Series, chart: Chart) -> None:
        """Draws the series only if its points have changed."""
        if not _has_same_points(series, self._series):
            self.draw(series, chart)
        elif series.style in _SLOW_TO_PAINT and self.item.cacheMode() != KEEP_AS_PIXELS:
            # Once it is seen to hold still, it is worth keeping as pixels.
            # Setting the mode again would empty the cache.
            self.item.setCacheMode(KEEP_AS_PIXELS)

    def draw(self, series: Series, chart: Chart) -> None:
        self._series = series
        self.item.setCacheMode(QGraphicsItem.CacheMode.NoCache)
        if _is_single_mark(series):
            is_placed = math.isfinite(series.x[0]) and math.isfinite(series.y[0])
            self.item.setVisible(is_placed)
            if is_placed:
                self.item.setPos(series.x[0], series.y[0])
        elif series.style in _MARKERS:
            is_defined = np.isfinite(series.x) & np.isfinite(series.y)
            self.item.setData(x=series.x[is_defined], y=series.y[is_defined])
        elif series.style == SeriesStyle.WHISKERS:
            is_defined = np.repeat(np.isfinite(series.y[::2]), 2)
            self.item.setData(series.x[is_defined], series.y[is_defined], connect="pairs")
        elif series.style in STROKES:
            is_smooth = STROKES[series.style].width > 1 or len(series.x) <= _MOST_POINTS_SMOOTHED
            self.item.setData(series.x, series.y, connect="finite", antialias=is_smooth)
        elif series.style == SeriesStyle.BAND:
            self.item.setPath(_band_outline(series))
        else:
            self.item.set_bars(series, _chart_bounds(chart))


def _layer_of(style: SeriesStyle) -> int:
    if style in _MARKERS:
        return _MARKER_LAYER
    return _SHADE_LAYER if style in SHADE_OPACITIES else 0


def _band_outline(series: Series) -> QPainterPath:
    """A closed shape for each stretch between gaps."""
    x = series.x[::2]
    low = series.y[::2]
    high = series.y[1::2]
    defined = np.flatnonzero(np.isfinite(x + low + high))
    outline = QPainterPath()
    for stretch in np.split(defined, np.flatnonzero(np.diff(defined) > 1) + 1):
        back = stretch[::-1]
        outline.addPath(pg.arrayToQPath(np.append(x[stretch], x[back]), np.append(low[stretch], high[back])))
    return outline


class _Bars(pg.GraphicsObject):  # type: ignore[misc]
    """Rectangles on whole pixels. pyqtgraph's filled curves and bar graphs take several times as long to update."""

    def __init__(self, fill: QColor, cross: QColor | None = None) -> None:
        """With `cross`, each bar has a cross of that colour at its foot."""
        super().__init__()
        self._cross = cross
        self._fill = fill
        self._corners = np.empty((4, 0))
        """Each bar's start, end, base and top, in the chart's units."""
        self._has_gaps = False
        self._bounds = QRectF()

    def set_bars(self, series: Series, bounds: QRectF) -> None:
        starts = series.x[::2]
        ends = series.x[1::2]
        heights = series.y[::2]
        self._has_gaps = series.style == SeriesStyle.AREA
        if series.style in (SeriesStyle.SPANS, SeriesStyle.RANGE):
            corners = np.stack(
                [starts, ends, np.full(len(starts), bounds.top()), np.full(len(starts), bounds.bottom())]
            )
        else:
            corners = np.stack([starts, ends, np.zeros(len(starts)), heights])[:, (heights != 0) & (starts != ends)]
        self._corners = corners[:, np.isfinite(corners).all(axis=0)]
        self.prepareGeometryChange()
        self._bounds = bounds
        self.update()

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, *_: Any) -> None:
        """No bar is less than a pixel wide or high, so that a single case shows."""
        to_pixels = painter.transform()
        left, right = _sorted_pixels(self._corners[:2] * to_pixels.m11() + to_pixels.dx())
        top, bottom = _sorted_pixels(self._corners[2:] * to_pixels.m22() + to_pixels.dy())
        widths = right - left
        if self._has_gaps:
            widths -= widths >= _NARROWEST_BAR_WITH_GAP
        bars = np.column_stack([left, top, np.maximum(widths, 1), np.maximum(bottom - top, 1)])
        painter.resetTransform()
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(self._fill)
        painter.drawRects([QRectF(*bar) for bar in bars.tolist()])
        if self._cross is not None:
            painter.setPen(QPen(self._cross, _CROSS_STROKE))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.drawLines(_crosses(np.unique((left + right) // 2), self._foot(to_pixels)))

    def _foot(self, to_pixels: QTransform) -> float:
        return float(to_pixels.map(QPointF(0, self.viewRect().top())).y()) - 2 * _CROSS_REACH


def _crosses(middles: Floats, height: float) -> list[QLineF]:
    return [
        QLineF(middle - _CROSS_REACH, height - rise, middle + _CROSS_REACH, height + rise)
        for middle in middles.tolist()
        for rise in (-_CROSS_REACH, _CROSS_REACH)
    ]


def _sorted_pixels(pairs: Floats) -> Floats:
    pixels = np.rint(pairs).clip(-_FARTHEST_PIXEL, _FARTHEST_PIXEL)
    pixels.sort(axis=0)
    return pixels


def _create_item(series: Series) -> Any:
    ink = colour(series.colour)
    if series.style in _MARKERS:
        marker = _MARKERS[series.style]
        outline = pg.mkPen(None if series.style == SeriesStyle.DOT else colour("base"))
        if _is_single_mark(series):
            return _create_single_mark(marker, ink, outline)
        return pg.ScatterPlotItem(symbol=marker.symbol, size=marker.size, brush=ink, pen=outline)
    if series.style in STROKES:
        stroke = STROKES[series.style]
        pen = pg.mkPen(ink, width=stroke.width, style=stroke.dashes)
        return pg.PlotCurveItem(pen=pen, antialias=stroke.width > 1)
    if series.style == SeriesStyle.SPANS:
        return _Bars(tint(series.colour, 0.3), cross=ink if is_crossed(series.style, series.colour) else None)
    if series.style == SeriesStyle.RANGE:
        return _Bars(shade(series.style, series.colour))
    if series.style == SeriesStyle.BAND:
        band = QGraphicsPathItem()
        band.setPen(Qt.PenStyle.NoPen)
        band.setBrush(shade(series.style, series.colour))
        return band
    return _Bars(ink)


def shade(style: str, colour_name: str) -> QColor:
    see_through = QColor(colour(colour_name))
    see_through.setAlphaF(SHADE_OPACITIES[style])
    return see_through


def is_crossed(style: str, colour_name: str) -> bool:
    """The span of a missed incident has a cross, so that colour is not all that tells it from a caught one."""
    return style == SeriesStyle.SPANS and colour_name == "fn"


def _is_single_mark(series: Series) -> bool:
    return series.style in _MARKERS and len(series.x) == 1


def _create_single_mark(marker: Marker, ink: QColor, outline: QPen) -> QGraphicsPixmapItem:
    """Qt moves and paints it unaided. A scatter plot of one point would take a fifth of each frame of a drag."""
    pixel_ratio = max(screen.devicePixelRatio() for screen in QGuiApplication.screens())
    picture = QPixmap.fromImage(renderSymbol(marker.symbol, marker.size, outline, pg.mkBrush(ink), dpr=pixel_ratio))
    item = QGraphicsPixmapItem(picture)
    item.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIgnoresTransformations)
    size = picture.deviceIndependentSize()
    item.setOffset(-size.width() / 2, -size.height() / 2)
    return item


def _chart_bounds(chart: Chart) -> QRectF:
    left, right = chart.x.span
    low, high = chart.y.span
    return QRectF(left, low, right - left, high - low)


def _has_same_points(series: Series, other: Series) -> bool:
    if series is other:
        return True
    # As bytes, NaN equals NaN.
    return series.x.tobytes() == other.x.tobytes() and series.y.tobytes() == other.y.tobytes()
