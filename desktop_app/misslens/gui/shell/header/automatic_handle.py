"""The slider's second handle, which sets the automatic threshold."""

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QSlider, QToolTip

from misslens.core.errors import InputError
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.shell.header.threshold_controls import LOWERING_KEYS, RAISING_KEYS, ThresholdSlider, stop_at, value_at
from misslens.gui.state.history import Drag
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.controls import tooltip_text
from misslens.gui.widgets.theme import colour, tint
from misslens.reports.content.policy.words import threshold_phrase
from misslens.settings.threshold_value import FLAG_NOTHING, Threshold

_TIP_RISE_IN_LINES = 3
# In pixels.
_WIDTH = 16
_REACH = 7
_HALO = 3


class AutomaticHandle(QSlider):
    """A diamond on the threshold's slider, with the same stops. It never goes to the lenient side of the threshold.

    It moves at once, and the evaluation follows in jobs. A job is left to end during a drag, so that figures keep up.
    """

    def __init__(self, slider: ThresholdSlider, workspace: Workspace) -> None:
        super().__init__(Qt.Orientation.Horizontal, slider)
        self.setAccessibleName("Automatic threshold slider")
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self._slider = slider
        self._workspace = workspace
        self._gesture: Drag | str = "automatic step"
        self._wanted: Threshold | None = None
        """Where the handle was last put, until that is in force or refused."""
        self._sent: Threshold | None = None
        """What is being evaluated."""
        self.valueChanged.connect(self._move_to_value)
        slider.resized.connect(self._place)
        workspace.opened.connect(self._forget)
        self.hide()

    def show_threshold_of(self, evaluation: ScoredEvaluation) -> None:
        """Moves the handle without sending a signal, or hides it if there is no automatic threshold."""
        threshold = self._threshold()
        self.setVisible(threshold is not None)
        if threshold is None:
            self._slider.show_automatic_from(None)
            return
        self.blockSignals(True)
        self.setRange(0, self._slider.maximum())
        self.setPageStep(self._slider.pageStep())
        self.setValue(value_at(evaluation.sweep.bare.cutoff(threshold), evaluation))
        self.blockSignals(False)
        self._slider.show_automatic_from(self.value())
        self._place()
        description = _describe(threshold, evaluation)
        self.setAccessibleDescription(description)
        self.setToolTip(tooltip_text(description))

    def _threshold(self) -> Threshold | None:
        return self._workspace.changes.latest.auto_threshold if self._wanted is None else self._wanted

    def _place(self) -> None:
        centre = round(self._slider.centre_of(self.value()))
        self.setGeometry(centre - _WIDTH // 2, 0, _WIDTH, self._slider.height())

    def _move_to_value(self, value: int) -> None:
        evaluation = self._workspace.evaluation
        if isinstance(evaluation, ScoredEvaluation):
            self._move_to(stop_at(value, evaluation), evaluation)

    def _step(self, higher: bool) -> None:
        evaluation = self._workspace.evaluation
        threshold = self._threshold()
        if not isinstance(evaluation, ScoredEvaluation) or threshold is None:
            return
        own_scores = evaluation.sweep.bare
        next_cutoff = own_scores.stricter if higher != own_scores.direction.lower else own_scores.looser
        self._move_to(next_cutoff(own_scores.cutoff(threshold)), evaluation)

    def _move_to(self, cutoff: float, evaluation: ScoredEvaluation) -> None:
        direction = evaluation.sweep.direction
        if direction.is_strictest(cutoff) or evaluation.threshold is FLAG_NOTHING:
            self._wanted = FLAG_NOTHING
        elif cutoff <= evaluation.cutoff:
            self._wanted = evaluation.threshold
        else:
            self._wanted = evaluation.shortest(evaluation.sweep.bare.threshold(cutoff))
        self.show_threshold_of(evaluation)
        if self._sent is None or not isinstance(self._gesture, Drag):
            self._send()

    def _send(self) -> None:
        if self._wanted is not None and self._wanted != self._sent:
            self._sent = self._wanted
            self._workspace.change({"auto_threshold": self._wanted}, self._follow_up, self._gesture)

    def _follow_up(self, error: InputError | None) -> None:
        if error is None and self._wanted not in (None, self._sent):
            self._send()
            return
        self._forget()
        self._workspace.report_error(error)

    def _forget(self) -> None:
        self._wanted = None
        self._sent = None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (*RAISING_KEYS, *LOWERING_KEYS):
            self._step(event.key() in RAISING_KEYS)
            self._show_tip()
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._step(event.angleDelta().y() > 0)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """It takes hold where it is, so that a click alone changes nothing."""
        self._gesture = Drag()
        self.setSliderDown(True)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.setValue(self._slider.value_under(self._slider.mapFromGlobal(event.globalPosition()).x()))
            self._show_tip()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._send()
        self._gesture = "automatic step"
        self.setSliderDown(False)

    def _show_tip(self) -> None:
        """On one line above the slider, since the figures that the handle changes are under it."""
        above = QPoint(0, -_TIP_RISE_IN_LINES * self.fontMetrics().height())
        QToolTip.showText(self.mapToGlobal(above), f"<p style='white-space:pre'>{self.toolTip()}</p>", self)

    def paintEvent(self, event: QPaintEvent) -> None:
        centre = QPointF(self.width() / 2, self.height() / 2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.hasFocus():
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(tint("accent", 0.35))
                painter.drawRoundedRect(self.rect(), _HALO, _HALO)
            painter.setPen(QPen(colour("base"), 1))
            painter.setBrush(colour("ink") if self.isEnabled() else tint("muted", 0.6))
            corners = [(-_REACH, 0), (0, -_REACH - 2), (_REACH, 0), (0, _REACH + 2)]
            painter.drawPolygon([centre + QPointF(*corner) for corner in corners])


def _describe(threshold: Threshold, evaluation: ScoredEvaluation) -> str:
    if threshold is FLAG_NOTHING:
        return "Every alert is reviewed"
    return f"Act without review when {threshold_phrase(evaluation.policy.detector, threshold)}"
