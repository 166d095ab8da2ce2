"""A card with a row of headline figures."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent, QPalette
from PySide6.QtWidgets import QSizePolicy, QWidget

from misslens.gui.widgets.cards import Card
from misslens.gui.widgets.controls import clear_layout, column, elided_label, row, tooltip_text
from misslens.gui.widgets.fonts import with_tabular_figures
from misslens.reports.content.headline_figures import HeadlineFigure

_VALUE_SCALE = 1.35


class _Tile(QWidget):
    """A figure over its caption. Its width does not follow its text, so a drag moves nothing."""

    opened = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._queue: str | None = None
        self.value = elided_label(bold=True, scale=_VALUE_SCALE)
        self.value.setFont(with_tabular_figures(self.value.font()))
        self.caption = elided_label(tone="muted")
        self.setLayout(column(self.value, self.caption, spacing=0))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_figure(self, figure: HeadlineFigure) -> None:
        self.value.setText(figure.value)
        self.caption.setText(figure.caption)
        self.setToolTip(tooltip_text(figure.explanation))
        if figure.opens != self._queue:
            self._queue = figure.opens
            self.value.setForegroundRole(QPalette.ColorRole.Link if figure.opens else QPalette.ColorRole.WindowText)
            self.setCursor(Qt.CursorShape.PointingHandCursor if figure.opens else Qt.CursorShape.ArrowCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._queue is not None and event.button() == Qt.MouseButton.LeftButton:
            self.opened.emit(self._queue)


class FigureStrip(Card):
    """The figures share its width, and the tools come after them."""

    opened = Signal(str)
    """A figure that leads to a queue was clicked."""

    def __init__(self, *tools: QWidget) -> None:
        super().__init__()
        self.tiles: list[_Tile] = []
        self._row = row(spacing=16)
        self.body.addLayout(row((self._row, 1), *tools))

    def show_figures(self, figures: Sequence[HeadlineFigure]) -> None:
        if len(figures) != len(self.tiles):
            clear_layout(self._row)
            self.tiles = [_Tile() for _ in figures]
            for tile, figure in zip(self.tiles, figures, strict=True):
                self._row.addWidget(tile, figure.room)
                tile.opened.connect(self.opened)
        for tile, figure in zip(self.tiles, figures, strict=True):
            tile.show_figure(figure)
