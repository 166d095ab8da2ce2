"""Draws a chart with pyqtgraph, redoing only the series that changed."""

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QLineF, QPointF, QRect, QRectF, QTimer
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsGridLayout, QGraphicsLineItem, QSizePolicy

from misslens.gui.widgets.controls import is_dragging
from misslens.gui.widgets.plot_axis import Grid, PlotAxis
from misslens.gui.widgets.plot_boxes import paint_boxes
from misslens.gui.widgets.plot_series import KEEP_AS_PIXELS, THRESHOLD_LAYER, DrawnSeries
from misslens.gui.widgets.theme import colour
from misslens.reports.content.charts.chart import Box, Chart, Span

_REACH = 10_000
"""In pixels: how far the threshold's line runs each way from the edge of the view, which cuts it off."""
_VERTICAL = QLineF(0, -_REACH, 0, _REACH)
_HORIZONTAL = QLineF(-_REACH, 0, _REACH, 0)
_GRID_LAYER = -1
_REFRAME_MS = 100
_SMALLEST_ZOOM = 1e-7
"""The narrowest view, as a share of the whole axis."""


class Plot(pg.GraphicsView):  # type: ignore[misc]
    """The axes, series and threshold line of a chart. `ChartView` adds the title, the legend and the gestures."""

    def __init__(self) -> None:
        # pyqtgraph's constructor already sends events, which read these.
        self._is_built = False
        self.chart: Chart | None = None
        self._drawn: list[DrawnSeries] = []
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.zoomed = False
        self.x_axis = PlotAxis("bottom")
        self.y_axis = PlotAxis("left")
        self.view = pg.ViewBox(enableMenu=False)
        self.view.disableAutoRange()
        self.setCentralItem(_framed(self.view, self.x_axis, self.y_axis))
        # Qt moves and paints this line unaided, which it cannot do for pyqtgraph's.
        self._threshold_line = QGraphicsLineItem()
        self._threshold_line.setFlag(QGraphicsLineItem.GraphicsItemFlag.ItemIgnoresTransformations)
        self._threshold_line.setZValue(THRESHOLD_LAYER)
        self.view.addItem(self._threshold_line, ignoreBounds=True)
        self._grid = Grid(self.y_axis)
        self._grid.setZValue(_GRID_LAYER)
        self.view.addItem(self._grid, ignoreBounds=True)
        self._reframing = QTimer(self, interval=_REFRAME_MS)
        self._reframing.timeout.connect(self._reframe_when_released)
        self.x_axis.setCacheMode(KEEP_AS_PIXELS)
        self.y_axis.setCacheMode(KEEP_AS_PIXELS)
        self._is_built = True
        self._apply_theme()

    def _apply_theme(self) -> None:
        self.setBackground(colour("base"))
        self._threshold_line.setPen(pg.mkPen(colour("ink"), width=2))
        for axis in (self.x_axis, self.y_axis):
            axis.use_theme(self.font())

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self._is_built:
            self._apply_theme()
            self._remove_series_from(0)
            if self.chart is not None:
                self.draw(self.chart)

    def draw(self, chart: Chart) -> None:
        previous = self.chart
        self.chart = chart
        self._draw_series(chart)
        self._draw_threshold(chart)
        self.x_axis.show_axis(chart.x)
        self.y_axis.show_axis(chart.y)
        self._grid.setVisible(chart.y.has_grid)
        if chart.boxes or not self.x_axis.isVisible():
            for axis in (self.x_axis, self.y_axis):
                # pyqtgraph gives up an axis's room in these, and not in setVisible.
                if chart.boxes:
                    axis.hide()
                else:
                    axis.show()
            self.viewport().update()
        # A zoom lasts as long as the chart has the same title and x axis.
        if previous is None or previous.title != chart.title or previous.x.span != chart.x.span:
            self.set_view(None, None)
        elif previous.y.span != chart.y.span:
            self._reframe_when_released()

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        if self.chart is not None and self.chart.boxes:
            paint_boxes(painter, self.font(), {box: self._area_of(box) for box in self.chart.boxes})

    def _area_of(self, box: Box) -> QRectF:
        (left, right), (bottom, top) = box.x, box.y
        return QRectF(self.view.mapViewToScene(QPointF(left, top)), self.view.mapViewToScene(QPointF(right, bottom)))

    def _draw_series(self, chart: Chart) -> None:
        for position, series in enumerate(chart.series):
            if position < len(self._drawn) and self._drawn[position].can_show(series):
                self._drawn[position].update(series, chart)
                continue
            self._remove_series_from(position)
            drawn = DrawnSeries(series, position)
            self._drawn.append(drawn)
            self.view.addItem(drawn.item, ignoreBounds=True)
            drawn.draw(series, chart)
        self._remove_series_from(len(chart.series))

    def _remove_series_from(self, position: int) -> None:
        while len(self._drawn) > position:
            self.view.removeItem(self._drawn.pop().item)

    def _draw_threshold(self, chart: Chart) -> None:
        line = self._threshold_line
        line.setVisible(chart.threshold_at is not None)
        if chart.threshold_at is None:
            return
        axis_name, position = chart.threshold_at
        (left, _right), (bottom, _top) = self.view.viewRange()
        line.setLine(_VERTICAL if axis_name == "x" else _HORIZONTAL)
        line.setPos(QPointF(position, bottom) if axis_name == "x" else QPointF(left, position))

    def _reframe_when_released(self) -> None:
        """The axes stand still while the threshold is dragged, here or on any other control."""
        if is_dragging():
            self._reframing.start()
            return
        self._reframing.stop()
        if not self.zoomed:
            self.set_view(None, None)

    def set_view(self, x: Span | None, y: Span | None) -> None:
        """Shows these stretches of the axes, kept inside the chart. None is the whole of an axis."""
        if self.chart is None:
            return
        x = _keep_inside(x, self.chart.x.span)
        y = _keep_inside(y, self.chart.y.span)
        self.zoomed = x != self.chart.x.span or y != self.chart.y.span
        self.view.setRange(xRange=x, yRange=y, padding=0)
        self._draw_threshold(self.chart)

    def position_at(self, pixel: QPointF) -> QPointF:
        """The point under a pixel, in the chart's own units."""
        position: QPointF = self.view.mapSceneToView(self.mapToScene(pixel.toPoint()))
        return position

    def pixel(self, x: float, y: float) -> QPointF:
        """The pixel of a point given in the chart's own units."""
        scene_point = self.view.mapViewToScene(QPointF(x, y))
        return QPointF(self.mapFromScene(scene_point))


def _framed(view: pg.ViewBox, x_axis: PlotAxis, y_axis: PlotAxis) -> pg.GraphicsWidget:
    """pyqtgraph's PlotItem would do this, but spends most of a plot's making on a form and menus that never show."""
    frame = pg.GraphicsWidget()
    grid = QGraphicsGridLayout(frame)
    grid.setContentsMargins(4, 8, 14, 0)
    grid.setSpacing(0)
    grid.addItem(y_axis, 0, 0)
    grid.addItem(view, 0, 1)
    grid.addItem(x_axis, 1, 1)
    for axis in (x_axis, y_axis):
        axis.linkToView(view)
    return frame


def _keep_inside(wanted: Span | None, whole: Span) -> Span:
    if wanted is None:
        return whole
    wanted_low, wanted_high = wanted
    whole_low, whole_high = whole
    wanted_size = wanted_high - wanted_low
    whole_size = whole_high - whole_low
    if wanted_size >= whole_size:
        return whole
    size = max(wanted_size, _SMALLEST_ZOOM * whole_size)
    low = min(max(wanted_low, whole_low), whole_high - size)
    return low, low + size
