"""The slider and the text field that set the threshold."""

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QSlider, QStyle

from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.widgets.controls import Entry
from misslens.gui.widgets.shapes import draw_box
from misslens.gui.widgets.theme import colour, tint

RAISING_KEYS = (Qt.Key.Key_Right, Qt.Key.Key_Up)
LOWERING_KEYS = (Qt.Key.Key_Left, Qt.Key.Key_Down)
_PAGE_STEPS = 20
_STRETCHES = "Grey: not flagged. Dashed: reviewed. Thick: acted on without review."
# In pixels.
_HANDLE_SIZE = 16
_HALO = 3
_TRACK_HEIGHT = 4
_AUTOMATIC_TRACK_HEIGHT = 8
_DASH_LENGTH = 6
_DASH_PERIOD = 10
_FIELD_PADDING = 22
_MAX_FIELD_WIDTH = 200


class ThresholdSlider(QSlider):
    """A slider whose stops are spread by rank, so that any scale of scores is usable.

    The flagged side of its track is coloured. The arrow keys and the wheel step between all distinct scores, and not
    only the stops.
    """

    stepped = Signal(bool)
    """Carries True for a step to a higher score."""
    resized = Signal()

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName("Threshold slider")
        self._flags_low_scores = False
        self._automatic_value: int | None = None

    def cutoff_in(self, evaluation: ScoredEvaluation) -> float:
        """The cutoff at the handle."""
        return stop_at(self.value(), evaluation)

    def show_cutoff_of(self, evaluation: ScoredEvaluation) -> None:
        """Moves the handle without sending a signal."""
        stops = evaluation.threshold_analysis.curve.stops
        self._flags_low_scores = evaluation.sweep.direction.lower
        self.blockSignals(True)
        self.setRange(0, len(stops) - 1)
        self.setPageStep(max(1, len(stops) // _PAGE_STEPS))
        self.setValue(value_at(evaluation.cutoff, evaluation))
        self.blockSignals(False)
        self.update()

    def show_automatic_from(self, value: int | None) -> None:
        """Divides the flagged side at a second handle's value. None leaves it whole."""
        self._automatic_value = value
        self.setToolTip("" if value is None else _STRETCHES)
        self.update()

    def centre_of(self, value: int) -> float:
        """Where a handle with this value stands, in pixels."""
        return _HALO + _HANDLE_SIZE / 2 + QStyle.sliderPositionFromValue(0, self.maximum(), value, self._travel)

    def value_under(self, x: float) -> int:
        return QStyle.sliderValueFromPosition(0, self.maximum(), int(x) - _HALO - _HANDLE_SIZE // 2, self._travel)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in RAISING_KEYS:
            self.stepped.emit(True)
        elif event.key() in LOWERING_KEYS:
            self.stepped.emit(False)
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.stepped.emit(event.angleDelta().y() > 0)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(event.button() == Qt.MouseButton.LeftButton)
        self.mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.setValue(self.value_under(event.position().x()))

    @property
    def _travel(self) -> int:
        return self.width() - _HANDLE_SIZE - 2 * _HALO

    def sizeHint(self) -> QSize:
        return QSize(super().sizeHint().width(), _HANDLE_SIZE + 2 * _HALO)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        centre = self.centre_of(self.value())
        handle = QRectF(centre - _HANDLE_SIZE / 2, (self.height() - _HANDLE_SIZE) / 2, _HANDLE_SIZE, _HANDLE_SIZE)
        ink = colour("accent") if self.isEnabled() else tint("muted", 0.6)
        with QPainter(self) as painter:
            self._paint_track(painter, centre, ink)
            if self.hasFocus():
                halo = handle.adjusted(-_HALO, -_HALO, _HALO, _HALO)
                draw_box(painter, halo, tint("accent", 0.25), radius=halo.width() / 2)
            draw_box(painter, handle, colour("base"), ink, radius=_HANDLE_SIZE / 2, outline_width=2)

    def _paint_track(self, painter: QPainter, threshold: float, ink: QColor) -> None:
        ends = (_HALO, self.width() - _HALO)
        strict_end, lenient_end = ends if self._flags_low_scores else ends[::-1]
        self._paint_stretch(painter, lenient_end, threshold, tint("muted", 0.25))
        if self._automatic_value is None:
            self._paint_stretch(painter, threshold, strict_end, ink)
            return
        stricter = min if self._flags_low_scores else max
        automatic = stricter(threshold, self.centre_of(self._automatic_value))
        left, right = sorted((round(threshold), round(automatic)))
        self._paint_dashes(painter, left, right, ink)
        self._paint_stretch(painter, automatic, strict_end, ink, _AUTOMATIC_TRACK_HEIGHT)

    def _paint_dashes(self, painter: QPainter, left: int, right: int, ink: QColor) -> None:
        """They keep their places while a handle moves."""
        dash = QRectF(0, (self.height() - _TRACK_HEIGHT) / 2, 0, _TRACK_HEIGHT)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(ink)
        for start in range(left - left % _DASH_PERIOD, right, _DASH_PERIOD):
            if start + _DASH_LENGTH > left:
                dash.setLeft(max(start, left))
                dash.setRight(min(start + _DASH_LENGTH, right))
                painter.drawRoundedRect(dash, _TRACK_HEIGHT / 2, _TRACK_HEIGHT / 2)

    def _paint_stretch(
        self, painter: QPainter, start: float, end: float, ink: QColor, height: int = _TRACK_HEIGHT
    ) -> None:
        stretch = QRectF(min(start, end), (self.height() - height) / 2, abs(end - start), height)
        draw_box(painter, stretch, ink, radius=_TRACK_HEIGHT / 2)


def stop_at(value: int, evaluation: ScoredEvaluation) -> float:
    """The cutoff at a value of the slider."""
    return float(evaluation.threshold_analysis.curve.stops[_mirrored_if_lower(value, evaluation)])


def value_at(cutoff: float, evaluation: ScoredEvaluation) -> int:
    """The slider's value at the first stop that is at least as strict as the cutoff."""
    stops = evaluation.threshold_analysis.curve.stops
    stop = int(np.searchsorted(stops, stops.dtype.type(cutoff)))
    return _mirrored_if_lower(min(stop, len(stops) - 1), evaluation)


def _mirrored_if_lower(position: int, evaluation: ScoredEvaluation) -> int:
    """Turns a slider's value into an index of the stops, or back. Scores as written always rise to the right."""
    if not evaluation.sweep.direction.lower:
        return position
    last_stop = len(evaluation.threshold_analysis.curve.stops) - 1
    return last_stop - position


class ThresholdField(Entry):
    """A field for the threshold, in which Up and Down step between distinct scores."""

    stepped = Signal(bool)
    """Carries True for a step to a higher score."""

    def make_room_for_text(self) -> None:
        """The field never narrows again, so that the slider beside it seldom changes its length."""
        needed_width = self.fontMetrics().horizontalAdvance(self.text()) + _FIELD_PADDING
        if needed_width > self.maximumWidth():
            self.setFixedWidth(min(needed_width, _MAX_FIELD_WIDTH))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Down, Qt.Key.Key_Up):
            self.commit()
            self.stepped.emit(event.key() == Qt.Key.Key_Up)
        else:
            super().keyPressEvent(event)
