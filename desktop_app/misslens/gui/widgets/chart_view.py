"""A chart with its title and legend, and what the mouse and keys do to it."""

from dataclasses import replace
from enum import Enum, auto

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPalette, QWheelEvent
from PySide6.QtWidgets import QRubberBand, QSizePolicy, QWidget

from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.chart_labels import Legend, ReadOut
from misslens.gui.widgets.chart_save_button import SaveButton
from misslens.gui.widgets.controls import box, column, elided_label, popup_menu, row
from misslens.gui.widgets.plot import Plot
from misslens.reports.content.charts.chart import AxisKind, Chart, Probe, Span

_GRAB_PIXELS = 12
_TITLE_BAR_IN_LINES = 2
_KEY_ZOOM = 1.5
_WHEEL_ZOOM = 0.8
_ANGLE_PER_WHEEL_NOTCH = 120


class _Gesture(Enum):
    """What dragging the mouse does."""

    MOVE_THRESHOLD = auto()
    PICK_RANGE = auto()
    PAN = auto()


_CURSORS = {
    _Gesture.MOVE_THRESHOLD: Qt.CursorShape.PointingHandCursor,
    _Gesture.PICK_RANGE: Qt.CursorShape.IBeamCursor,
    _Gesture.PAN: Qt.CursorShape.ArrowCursor,
}


class ChartView(QWidget):
    """A chart for a card. Dragging moves the threshold, picks a range, or pans once zoomed. The wheel zooms."""

    dragged = Signal(float)
    """The threshold was dragged to this cutoff."""
    stepped = Signal(bool)
    """An arrow key was pressed: True for right or up."""
    range_picked = Signal(float, float)
    looked = Signal()
    """The view was zoomed or panned."""
    save_wanted = Signal(object)
    copy_wanted = Signal(object)
    """Both carry the `Chart`, as far as it is in view."""

    def __init__(self, *tools: QWidget, picks_range: bool = False) -> None:
        """The tools go at the right of the title."""
        super().__init__()
        self._picks_range = picks_range
        self._gesture: _Gesture | None = None
        self._drag_start = QPointF()
        self.plot = Plot()
        self._legend = Legend()
        self._title = elided_label(bold=True)
        self.reset_link = link("Reset zoom", self._reset_zoom)
        self.reset_link.hide()
        self._read_out = ReadOut(self.plot)
        self._range_band = QRubberBand(QRubberBand.Shape.Rectangle, self.plot)
        self.save_button = SaveButton(self._show_menu_under_button)
        title_bar = box(row((self._title, 1), self.reset_link, *tools, self.save_button))
        title_bar.setContentsMargins(8, 2, 2, 0)
        title_bar.setFixedHeight(_TITLE_BAR_IN_LINES * self.fontMetrics().height())
        self.setLayout(column(title_bar, (self.plot, 1), self._legend, spacing=0))
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)
        self.setMinimumSize(220, 150)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.plot.installEventFilter(self)
        self.plot.viewport().installEventFilter(self)

    def show_chart(self, chart: Chart) -> None:
        self.plot.draw(chart)
        self.reset_link.setVisible(self.plot.zoomed)
        if chart.title != self._title.text():
            self._title.setText(chart.title)
            self.plot.setAccessibleName(f"Plot: {chart.title}")
        self._legend.show_series(chart.series)

    @property
    def visible_x(self) -> Span:
        (low, high), _y_span = self.plot.view.viewRange()
        return low, high

    def set_view(self, x: Span | None, y: Span | None) -> None:
        """Shows these stretches of the axes. None is the whole of an axis."""
        self.plot.set_view(x, y)
        self.reset_link.setVisible(self.plot.zoomed)
        self.looked.emit()

    def _reset_zoom(self) -> None:
        self.set_view(None, None)

    def _move_view(self, chart: Chart, x: Span, y: Span) -> None:
        """A chart over time or over numbered things keeps its whole height."""
        self.set_view(x, y if chart.x.kind == AxisKind.NUMBER else None)

    def _zoom(self, chart: Chart, factor: float, pixel: QPointF) -> None:
        if chart.boxes:
            return
        centre = self.plot.position_at(pixel)
        x_span, y_span = self.plot.view.viewRange()
        self._move_view(chart, _scale_span(x_span, centre.x(), factor), _scale_span(y_span, centre.y(), factor))

    def _pan(self, chart: Chart, pixel: QPointF) -> None:
        shift = self.plot.position_at(self._drag_start) - self.plot.position_at(pixel)
        self._drag_start = pixel
        if self.plot.zoomed:
            x_span, y_span = self.plot.view.viewRange()
            self._move_view(chart, _shift_span(x_span, shift.x()), _shift_span(y_span, shift.y()))

    def _nearest_point(self, probe: Probe, pixel: QPointF) -> int | None:
        """The index of the probe's point that is nearest on screen."""
        pixel_width, pixel_height = self.plot.view.viewPixelSize()
        if not len(probe.x) or not pixel_width or not pixel_height:
            return None
        position = self.plot.position_at(pixel)
        pixels_across = (probe.x - position.x()) / pixel_width
        pixels_up = 0 if probe.y is None else (probe.y - position.y()) / pixel_height
        distances = np.hypot(pixels_across, pixels_up)
        if np.isnan(distances).all():
            return None
        return int(np.nanargmin(distances))

    def _is_near_threshold(self, chart: Chart, pixel: QPointF) -> bool:
        """The threshold is a line, or else the single point of the last series."""
        if chart.threshold_at is not None:
            axis_name, position = chart.threshold_at
            gap = self.plot.pixel(position, position) - pixel
            distance = gap.x() if axis_name == "x" else gap.y()
            return abs(distance) <= _GRAB_PIXELS
        marker = chart.series[-1]
        if len(marker.x) != 1 or not np.isfinite([marker.x, marker.y]).all():
            return False
        gap = self.plot.pixel(marker.x[0], marker.y[0]) - pixel
        return gap.manhattanLength() <= 2 * _GRAB_PIXELS

    def _gesture_at(self, chart: Chart, pixel: QPointF) -> _Gesture:
        if self._picks_range:
            return _Gesture.PICK_RANGE
        probe_has_cutoffs = chart.probe is not None and chart.probe.cutoffs is not None
        if chart.cutoff_at is None and not probe_has_cutoffs:
            return _Gesture.PAN
        drags_from_anywhere = not self.plot.zoomed and chart.x.kind != AxisKind.TIME
        if drags_from_anywhere or self._is_near_threshold(chart, pixel):
            return _Gesture.MOVE_THRESHOLD
        return _Gesture.PAN

    def _drag(self, chart: Chart, pixel: QPointF) -> None:
        if self._gesture is _Gesture.PICK_RANGE:
            left, right = sorted((int(self._drag_start.x()), int(pixel.x())))
            self._range_band.setGeometry(left, 0, right - left, self.plot.height())
            self._range_band.show()
        elif self._gesture is _Gesture.PAN:
            self._pan(chart, pixel)
        else:
            cutoff = self._cutoff_at(chart, pixel)
            if cutoff is not None:
                self.dragged.emit(cutoff)

    def _cutoff_at(self, chart: Chart, pixel: QPointF) -> float | None:
        if chart.cutoff_at and chart.threshold_at:
            axis_name, _threshold_position = chart.threshold_at
            position = self.plot.position_at(pixel)
            return chart.cutoff_at(position.y() if axis_name == "y" else position.x())
        if chart.probe is None or chart.probe.cutoffs is None:
            return None
        index = self._nearest_point(chart.probe, pixel)
        return None if index is None else float(chart.probe.cutoffs[index])

    def _finish_drag(self, pixel: QPointF) -> None:
        was_picking_range = self._gesture is _Gesture.PICK_RANGE
        self._gesture = None
        self._range_band.hide()
        if was_picking_range and abs(pixel.x() - self._drag_start.x()) > _GRAB_PIXELS:
            start = self.plot.position_at(self._drag_start).x()
            end = self.plot.position_at(pixel).x()
            self.range_picked.emit(min(start, end), max(start, end))

    def _hover(self, chart: Chart, pixel: QPointF) -> None:
        self.plot.viewport().setCursor(_CURSORS[self._gesture_at(chart, pixel)])
        probe = chart.probe
        index = None if probe is None else self._nearest_point(probe, pixel)
        if probe is None or index is None:
            self._read_out.hide()
        else:
            self._read_out.show_near(pixel, probe.text(index))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        chart = self.plot.chart
        if chart is None:
            return False
        if isinstance(event, QMouseEvent):
            self._handle_mouse(chart, event)
            return True
        if isinstance(event, QWheelEvent):
            notches = event.angleDelta().y() / _ANGLE_PER_WHEEL_NOTCH
            self._zoom(chart, _WHEEL_ZOOM**notches, event.position())
            return True
        if isinstance(event, QContextMenuEvent):
            self._show_menu(event.globalPos())
            return True
        if isinstance(event, QKeyEvent):
            return event.type() == QEvent.Type.KeyPress and self._handle_key(chart, event.key())
        self._follow_pointer_and_focus(event.type())
        return False

    def _handle_mouse(self, chart: Chart, event: QMouseEvent) -> None:
        event_type = event.type()
        pixel = event.position()
        is_left_button = event.button() == Qt.MouseButton.LeftButton
        if event_type in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick) and is_left_button:
            self._gesture = self._gesture_at(chart, pixel)
            self._drag_start = pixel
            self._read_out.hide()
            self._drag(chart, pixel)
        elif event_type == QEvent.Type.MouseMove and self._gesture is not None:
            self._drag(chart, pixel)
        elif event_type == QEvent.Type.MouseMove:
            self._hover(chart, pixel)
        elif event_type == QEvent.Type.MouseButtonRelease and is_left_button:
            self._finish_drag(pixel)

    def _handle_key(self, chart: Chart, key: int) -> bool:
        """Returns whether the key means anything here."""
        centre = QPointF(self.plot.rect().center())
        if key in (Qt.Key.Key_Right, Qt.Key.Key_Up):
            self.stepped.emit(True)
        elif key in (Qt.Key.Key_Left, Qt.Key.Key_Down):
            self.stepped.emit(False)
        elif key in (Qt.Key.Key_Plus, Qt.Key.Key_Equal):
            self._zoom(chart, 1 / _KEY_ZOOM, centre)
        elif key == Qt.Key.Key_Minus:
            self._zoom(chart, _KEY_ZOOM, centre)
        elif key == Qt.Key.Key_0:
            self._reset_zoom()
        else:
            return False
        return True

    def _follow_pointer_and_focus(self, event_type: QEvent.Type) -> None:
        if event_type == QEvent.Type.Leave:
            self._read_out.hide()
        elif event_type == QEvent.Type.FocusIn:
            self._title.setForegroundRole(QPalette.ColorRole.Link)
        elif event_type == QEvent.Type.FocusOut:
            self._title.setForegroundRole(QPalette.ColorRole.WindowText)

    def _show_menu_under_button(self) -> None:
        self._show_menu(self.save_button.mapToGlobal(self.save_button.rect().bottomLeft()))

    def _show_menu(self, position: QPoint) -> None:
        chart = self.plot.chart
        if chart is None:
            return
        if self.plot.zoomed:
            x_span, y_span = map(tuple, self.plot.view.viewRange())
            chart = replace(chart, x=replace(chart.x, span=x_span), y=replace(chart.y, span=y_span))
        self._read_out.hide()
        menu = popup_menu(self)
        menu.addAction("Save as PNG, SVG or PDF…", lambda: self.save_wanted.emit(chart))
        menu.addAction("Copy image", lambda: self.copy_wanted.emit(chart))
        if self.plot.zoomed:
            menu.addAction("Reset zoom", self._reset_zoom)
        menu.popup(position)


def _scale_span(span: Span, centre: float, factor: float) -> Span:
    low, high = span
    return centre + (low - centre) * factor, centre + (high - centre) * factor


def _shift_span(span: Span, shift: float) -> Span:
    low, high = span
    return low + shift, high + shift
