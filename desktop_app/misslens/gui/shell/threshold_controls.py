"""The slider and the text field that set the threshold."""

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QSlider, QStyle

from misslens.evaluation.evaluation import ScoredEvaluation
from misslens.gui.widgets.controls import Entry
from misslens.gui.widgets.shapes import draw_box
from misslens.gui.widgets.theme import colour, tint

_RAISING_KEYS = (Qt.Key.Key_Right, Qt.Key.Key_Up)
_LOWERING_KEYS = (Qt.Key.Key_Left, Qt.Key.Key_Down)
_PAGE_STEPS = 20
# In pixels.
_HANDLE_SIZE = 16
_HALO = 3
_TRACK_HEIGHT = 4
_FIELD_PADDING = 22
_MAX_FIELD_WIDTH = 200


class ThresholdSlider(QSlider):
    """A slider whose stops are spread by rank, so that any scale of scores is usable.

    The flagged side of its track is coloured. The arrow keys and the wheel step between all distinct scores, and not
    only the stops.
    """

    stepped = Signal(bool)
    """Carries True for a step to a higher score."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName("Threshold slider")
        self._flags_low_scores = False

    def cutoff_in(self, evaluation: ScoredEvaluation) -> float:
        """The cutoff at the handle."""
        stops = evaluation.threshold_analysis.curve.stops
        return float(stops[_mirrored_if_lower(self.value(), evaluation)])

    def show_cutoff_of(self, evaluation: ScoredEvaluation) -> None:
        """Moves the handle without sending a signal."""
        stops = evaluation.threshold_analysis.curve.stops
        stop = int(np.searchsorted(stops, stops.dtype.type(evaluation.cutoff)))
        self._flags_low_scores = evaluation.sweep.direction.lower
        self.blockSignals(True)
        self.setRange(0, len(stops) - 1)
        self.setPageStep(max(1, len(stops) // _PAGE_STEPS))
        self.setValue(_mirrored_if_lower(stop, evaluation))
        self.blockSignals(False)
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _RAISING_KEYS:
            self.stepped.emit(True)
        elif event.key() in _LOWERING_KEYS:
            self.stepped.emit(False)
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.stepped.emit(event.angleDelta().y() > 0)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not event.buttons() & Qt.MouseButton.LeftButton:
            return
        travelled = int(event.position().x()) - _HALO - _HANDLE_SIZE // 2
        self.setValue(QStyle.sliderValueFromPosition(0, self.maximum(), travelled, self._travel))

    @property
    def _travel(self) -> int:
        return self.width() - _HANDLE_SIZE - 2 * _HALO

    def sizeHint(self) -> QSize:
        return QSize(super().sizeHint().width(), _HANDLE_SIZE + 2 * _HALO)

    def paintEvent(self, event: QPaintEvent) -> None:
        travelled = QStyle.sliderPositionFromValue(0, self.maximum(), self.value(), self._travel)
        handle = QRectF(_HALO + travelled, (self.height() - _HANDLE_SIZE) / 2, _HANDLE_SIZE, _HANDLE_SIZE)
        track = QRectF(_HALO, (self.height() - _TRACK_HEIGHT) / 2, self.width() - 2 * _HALO, _TRACK_HEIGHT)
        flagged = QRectF(track)
        if self._flags_low_scores:
            flagged.setRight(handle.center().x())
        else:
            flagged.setLeft(handle.center().x())
        ink = colour("accent") if self.isEnabled() else tint("muted", 0.6)
        with QPainter(self) as painter:
            draw_box(painter, track, tint("muted", 0.25), radius=_TRACK_HEIGHT / 2)
            draw_box(painter, flagged, ink, radius=_TRACK_HEIGHT / 2)
            if self.hasFocus():
                halo = handle.adjusted(-_HALO, -_HALO, _HALO, _HALO)
                draw_box(painter, halo, tint("accent", 0.25), radius=halo.width() / 2)
            draw_box(painter, handle, colour("base"), ink, radius=_HANDLE_SIZE / 2, outline_width=2)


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
