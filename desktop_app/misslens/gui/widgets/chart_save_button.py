"""The small button in a chart's corner."""

from collections.abc import Callable

from PySide6.QtCore import QLineF, QPointF, QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent

from misslens.gui.widgets.buttons import QuietButton

_NAME = "Save or copy this plot"
_SIZE = QSize(18, 20)
_ARROW_INTO_TRAY = (
    QLineF(0, -5, 0, 2),
    QLineF(-3, -1, 0, 2),
    QLineF(3, -1, 0, 2),
    QLineF(-5, 3, -5, 5.5),
    QLineF(-5, 5.5, 5, 5.5),
    QLineF(5, 3, 5, 5.5),
)
"""In pixels from the centre."""


class SaveButton(QuietButton):
    """It shows the usual sign for saving, since words would crowd out the chart's title."""

    def __init__(self, action: Callable[[], object]) -> None:
        super().__init__("", action, _NAME)
        self.setAccessibleName(_NAME)

    def sizeHint(self) -> QSize:
        return _SIZE

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(QRectF(self.rect()).center() + QPointF(0.5, 0))
            self.set_ink(painter, "accent" if self.underMouse() else "muted")
            painter.drawLines(_ARROW_INTO_TRAY)
