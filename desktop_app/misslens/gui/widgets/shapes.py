"""The few shapes that controls and cards are drawn from."""

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

CONTROL_RADIUS = 6


def draw_box(
    painter: QPainter,
    area: QRect | QRectF,
    fill: QColor | None,
    outline: QColor | None = None,
    *,
    radius: float = CONTROL_RADIUS,
    outline_width: float = 1,
    dashed: bool = False,
) -> None:
    """A rounded box that stays inside the area."""
    inset = 0 if outline is None else outline_width / 2
    line_style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen if outline is None else QPen(outline, outline_width, line_style))
    painter.setBrush(Qt.BrushStyle.NoBrush if fill is None else fill)
    painter.drawRoundedRect(QRectF(area).adjusted(inset, inset, -inset, -inset), radius, radius)
    painter.restore()


def draw_chevron(painter: QPainter, centre: QPointF, ink: QColor) -> None:
    """The mark of a control that drops down a list."""
    _draw_stroke(painter, [centre + QPointF(-3.5, -1.5), centre + QPointF(0, 2), centre + QPointF(3.5, -1.5)], ink)


def draw_tick(painter: QPainter, centre: QPointF, ink: QColor) -> None:
    _draw_stroke(painter, [centre + QPointF(-3.5, 0), centre + QPointF(-1, 2.5), centre + QPointF(3.5, -2.5)], ink)


def _draw_stroke(painter: QPainter, points: list[QPointF], ink: QColor) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(ink, 1.5, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin))
    painter.drawPolyline(points)
    painter.restore()
