"""The pictures of one case, side by side."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from misslens.core.text import shortened
from misslens.gui.pages.review.content.heights import tallest_pane
from misslens.gui.pages.review.content.picture_loader import PictureLoader, draw_picture
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.shapes import draw_box
from misslens.gui.widgets.theme import colour, tint
from misslens.review.content.cells import ContentCell

_LONGEST_REASON = 300
# All in pixels.
_LONGEST_SIDE = 1280
_SMALL_PICTURE = 64
_HEIGHT_FOR_SMALL_PICTURES = 180
_GAP = 8


class PicturePane(QWidget):
    """Shows each picture above its path, or says in its place why it cannot."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._cells: Sequence[ContentCell] = ()
        self._has_seen_photo = False
        """Once it has, the pane stays tall, so that it does not jump while the next picture loads."""
        self._loader = PictureLoader(workspace, Lane.PICTURES, self)
        self._loader.loaded.connect(self._show_loaded)
        self.setAccessibleName("The case's picture")
        self.setFixedHeight(_HEIGHT_FOR_SMALL_PICTURES)

    def show_cells(self, cells: Sequence[ContentCell]) -> None:
        self._cells = cells
        self._loader.want([cell.text for cell in cells], _LONGEST_SIDE)
        self._show_loaded()

    def _show_loaded(self) -> None:
        descriptions = []
        for cell in self._cells:
            picture = self._loader.picture(cell.text, _LONGEST_SIDE)
            if isinstance(picture, QImage):
                descriptions.append(cell.text)
                self._has_seen_photo |= picture.height() > _SMALL_PICTURE
            elif picture is not None:
                descriptions.append(picture.reason)
        self.setAccessibleDescription("\n".join(descriptions))
        self._fit()
        self.update()

    def _fit(self) -> None:
        if self._has_seen_photo:
            self.setFixedHeight(tallest_pane(self))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._cells:
            return
        width = (self.width() + _GAP) // len(self._cells)
        with QPainter(self) as painter:
            for number, cell in enumerate(self._cells):
                self._paint_cell(painter, QRect(number * width, 0, width - _GAP, self.height()), cell)

    def _paint_cell(self, painter: QPainter, area: QRect, cell: ContentCell) -> None:
        draw_box(painter, area, tint("muted", 0.07))
        inner = area.adjusted(_GAP, _GAP, -_GAP, -_GAP // 2)
        metrics = self.fontMetrics()
        caption = cell.text if len(self._cells) == 1 else f"{cell.name}: {cell.text}"
        caption = " ".join(shortened(caption, _LONGEST_REASON).split())
        painter.setPen(colour("muted"))
        at_foot = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom
        painter.drawText(inner, at_foot, metrics.elidedText(caption, Qt.TextElideMode.ElideMiddle, inner.width()))

        picture_area = inner.adjusted(0, 0, 0, -metrics.height() - _GAP // 2)
        picture = self._loader.picture(cell.text, _LONGEST_SIDE)
        if isinstance(picture, QImage):
            draw_picture(painter, picture_area, picture)
        elif picture is not None:
            painter.setPen(colour("ink"))
            wrapped = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(picture_area, wrapped, shortened(picture.reason, _LONGEST_REASON))
