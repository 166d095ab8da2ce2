"""Paints the boxes of a diagram."""

from collections.abc import Mapping

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from misslens.gui.widgets.controls import scaled_font
from misslens.gui.widgets.shapes import draw_box
from misslens.gui.widgets.theme import colour
from misslens.reports.content.charts.chart import Box

_LARGEST_FONT_SCALE = 0.95
_PADDING_PIXELS = 4


def paint_boxes(painter: QPainter, font: QFont, areas: Mapping[Box, QRectF]) -> None:
    """All in one size of text, the largest at which every box holds its own."""
    scale = min(_scale_to_fit(font, box.text, area) for box, area in areas.items())
    painter.setFont(scaled_font(font, scale))
    for box, area in areas.items():
        draw_box(painter, area.toRect(), colour("base"), colour("muted"))
        painter.setPen(colour("ink"))
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, box.text)


def _scale_to_fit(font: QFont, text: str, area: QRectF) -> float:
    needed = QFontMetricsF(font).size(0, text)
    by_width = area.width() / (needed.width() + 2 * _PADDING_PIXELS)
    by_height = area.height() / (needed.height() + _PADDING_PIXELS)
    return min(_LARGEST_FONT_SCALE, by_width, by_height)
