"""The texts around a plot: its legend, and the read-out that follows the mouse."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPoint, QPointF, QRect, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPalette, QPen, QResizeEvent
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from misslens.gui.widgets.controls import scaled_font
from misslens.gui.widgets.plot_series import STROKES, is_crossed, shade
from misslens.gui.widgets.theme import colour, tint
from misslens.reports.content.charts.chart import SHADE_OPACITIES, Series, SeriesStyle

_GLYPHS: dict[str, str] = {
    SeriesStyle.DOT: "•",
    SeriesStyle.POINT: "●",
    SeriesStyle.DIAMOND: "◆",
    SeriesStyle.SQUARE: "■",
    SeriesStyle.CROSS: "✕",
    SeriesStyle.AREA: "■",
    SeriesStyle.SPANS: "■",
    SeriesStyle.WHISKERS: "|",
}
_FONT_SCALE = 0.9
# All in pixels.
_LEFT_MARGIN = 8
_BOTTOM_MARGIN = 3
_SAMPLE_WIDTH = 15
_GAP_AFTER_SAMPLE = 3
_GAPS_AFTER_NAME = (12, 6)
_GAP_BELOW_POINTER = 18
_GAP_ABOVE_POINTER = 10


class _LegendEntry(NamedTuple):
    """What the legend shows of a series."""

    name: str
    colour: str
    style: str


class Legend(QWidget):
    """A sample and the name of each named series, on as few lines as they need."""

    def __init__(self) -> None:
        super().__init__()
        self._entries: list[_LegendEntry] = []
        self._corners: list[QPoint] = []
        self.setFont(scaled_font(self.font(), _FONT_SCALE))
        self._line_height = self.fontMetrics().height() + 2
        self._lay_out()

    def show_series(self, all_series: Sequence[Series]) -> None:
        entries = [_LegendEntry(series.name, series.colour, series.style) for series in all_series if series.name]
        if entries != self._entries:
            self._entries = entries
            self.setAccessibleName(f"Legend: {', '.join(entry.name for entry in entries)}")
            self._lay_out()
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def _lay_out(self) -> None:
        """The entries close up if that saves a line."""
        layouts = (self._corners_with(gap) for gap in _GAPS_AFTER_NAME)
        self._corners = min(layouts, key=_last_top)
        self.setFixedHeight(_last_top(self._corners) + self._line_height + _BOTTOM_MARGIN)

    def _corners_with(self, gap: int) -> list[QPoint]:
        corners = []
        left = _LEFT_MARGIN
        top = 0
        for entry in self._entries:
            width = _SAMPLE_WIDTH + _GAP_AFTER_SAMPLE + self.fontMetrics().horizontalAdvance(entry.name)
            if left > _LEFT_MARGIN and left + width > self.width():
                left = _LEFT_MARGIN
                top += self._line_height
            corners.append(QPoint(left, top))
            left += width + gap
        return corners

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for entry, corner in zip(self._entries, self._corners, strict=True):
                sample_area = QRect(corner, QSize(_SAMPLE_WIDTH, self._line_height))
                self._paint_sample(painter, entry, sample_area)
                name_area = sample_area.translated(_SAMPLE_WIDTH + _GAP_AFTER_SAMPLE, 0)
                name_area.setRight(self.width())
                painter.setPen(colour("muted"))
                painter.drawText(name_area, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, entry.name)

    def _paint_sample(self, painter: QPainter, entry: _LegendEntry, area: QRect) -> None:
        if entry.style in SHADE_OPACITIES:
            inset = area.height() // 4
            painter.setPen(tint(entry.colour, 0.4))
            painter.setBrush(shade(entry.style, entry.colour))
            painter.drawRect(area.adjusted(1, inset, -2, -inset))
            return
        if entry.style in _GLYPHS:
            is_pale = entry.style == SeriesStyle.SPANS
            painter.setPen(tint(entry.colour, 0.4) if is_pale else colour(entry.colour))
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter, _GLYPHS[entry.style])
            if is_crossed(entry.style, entry.colour):
                painter.setPen(colour(entry.colour))
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, _GLYPHS[SeriesStyle.CROSS])
            return
        stroke = STROKES[entry.style]
        middle = area.center().y() + 1
        painter.setPen(QPen(colour(entry.colour), stroke.width, stroke.dashes, Qt.PenCapStyle.FlatCap))
        painter.drawLine(area.left(), middle, area.right(), middle)


def _last_top(corners: Sequence[QPoint]) -> int:
    return corners[-1].y() if corners else 0


class ReadOut(QLabel):
    """A small box of plain text that floats over a plot, beside the mouse pointer."""

    def __init__(self, plot: QWidget) -> None:
        super().__init__()
        self._plot = plot
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setForegroundRole(QPalette.ColorRole.WindowText)
        self.setFont(scaled_font(self.font(), _FONT_SCALE))
        self.setParent(plot)
        self.setAutoFillBackground(True)
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.setMargin(3)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def show_near(self, pointer: QPointF, text: str) -> None:
        """Shows the text below the pointer, or above it where the plot ends."""
        self.setText(text)
        self.adjustSize()
        centred_left = int(pointer.x()) - self.width() // 2
        left = max(0, min(centred_left, self._plot.width() - self.width()))
        top = int(pointer.y()) + _GAP_BELOW_POINTER
        if top + self.height() >= self._plot.height():
            top = int(pointer.y()) - _GAP_ABOVE_POINTER - self.height()
        self.move(left, top)
        self.show()
