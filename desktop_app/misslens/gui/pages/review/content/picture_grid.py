"""A queue as thumbnails, for reviewing many pictures at once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

from PySide6.QtCore import QEvent, QPoint, QRect, Qt, QTimer
from PySide6.QtGui import (
    QHelpEvent,
    QImage,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QShowEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QFrame, QRubberBand, QToolTip

from misslens.evaluation.data.case_ref import CaseRefs
from misslens.gui.pages.review.content.grid_layout import GridLayout, merged
from misslens.gui.pages.review.content.picture_loader import PictureLoader, draw_picture
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.controls import scaled_font, tooltip_text
from misslens.gui.widgets.shapes import draw_box, draw_tick
from misslens.gui.widgets.table.painting import paint_placeholder
from misslens.gui.widgets.table.selection import RowSelection
from misslens.gui.widgets.table.view import TableView
from misslens.gui.widgets.theme import colour, tint
from misslens.review.content.cells import picture_cells
from misslens.review.content.pictures import NoPicture

_Key = Qt.Key
_Modifier = Qt.KeyboardModifier
_ZOOM_KEYS: dict[int, int] = {_Key.Key_Plus: 1, _Key.Key_Equal: 1, _Key.Key_Minus: -1}
_CAPTION_SCALE = 0.88
_SCROLL_INTERVAL_MS = 120
# All in pixels.
_PICTURE_SIDES = (48, 72, 112, 176)
_PADDING = 6
_MARK_SIDE = 18


@dataclass
class _Drag:
    """A press of the mouse, which becomes a rubber band if it moves."""

    start: QPoint
    top_row: int
    """The row at the top of the view when it began."""
    kept: list[range]
    """What stays selected whatever the band covers."""
    end: QPoint


class PictureGrid(QAbstractScrollArea):
    """Paints only the tiles in view. The cursor and the selection are the table's, so either view can be worked in."""

    def __init__(self, workspace: Workspace, table_view: TableView) -> None:
        super().__init__()
        self._workspace = workspace
        self._table = table_view
        self._selection = cast(RowSelection, table_view.selectionModel())
        self._cases = CaseRefs.of([])
        self._caption: Callable[[int], str] = str
        self._cells: dict[int, str] = {}
        """The picture that each case in view names, by its place."""
        self._zoom = 1
        self._drag: _Drag | None = None
        self._band = QRubberBand(QRubberBand.Shape.Rectangle, self.viewport())
        self._scroll_timer = QTimer(self, interval=_SCROLL_INTERVAL_MS)
        self._scroll_timer.timeout.connect(self._scroll_after_band)
        self._loader = PictureLoader(workspace, Lane.THUMBNAILS, self)
        self._loader.loaded.connect(self.viewport().update)
        self.setAccessibleName("Queue as pictures")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFont(scaled_font(self.font(), _CAPTION_SCALE))
        table_view.moved.connect(self._follow_cursor)
        workspace.changed.connect(self.viewport().update)

    def show_cases(self, cases: CaseRefs, caption: Callable[[int], str]) -> None:
        """The cases are the table's rows, in its order. `caption` gives a few words for a place."""
        self._caption = caption
        if cases is not self._cases:
            self._cases = cases
            self._cells = {}
            self._follow_cursor()
        self.viewport().update()

    @property
    def grid(self) -> GridLayout:
        side = _PICTURE_SIDES[self._zoom]
        width = self.viewport().width()
        columns = max(1, width // (side + 2 * _PADDING))
        return GridLayout(
            tile_count=len(self._cases),
            columns=columns,
            tile_width=max(1, width // columns),
            tile_height=side + 2 * _PADDING + self.fontMetrics().height(),
            top_row=self.verticalScrollBar().value(),
            view_height=self.viewport().height(),
        )

    def picture_at(self, place: int) -> QImage | NoPicture | None:
        """None until it is in view and loaded."""
        cell = self._cells.get(place)
        return None if cell is None else self._loader.picture(cell, self._pixels_to_load)

    @property
    def _pixels_to_load(self) -> int:
        return round(_PICTURE_SIDES[self._zoom] * self.devicePixelRatioF())

    # What is in view

    def _follow_cursor(self) -> None:
        grid = self.grid
        scroll_bar = self.verticalScrollBar()
        scroll_bar.setRange(0, max(0, grid.row_count - grid.whole_rows_in_view))
        scroll_bar.setPageStep(grid.whole_rows_in_view)
        if self._table.place >= 0 and self._drag is None:
            row = self._table.place // grid.columns
            scroll_bar.setValue(min(row, max(grid.top_row, row - grid.whole_rows_in_view + 1)))
        self._load_what_is_in_view()

    def _load_what_is_in_view(self) -> None:
        loaded = self._workspace.loaded
        if loaded is None or not self.isVisible():
            return
        places = self.grid.places_in_view
        if list(places) != list(self._cells):
            cells = picture_cells(loaded, self._cases.select(slice(places.start, places.stop)))
            self._cells = dict(zip(places, cells, strict=True))
        self._loader.want(list(self._cells.values()), self._pixels_to_load)
        self.viewport().update()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self._load_what_is_in_view()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._follow_cursor()

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_cursor()

    def _change_zoom(self, step: int) -> None:
        self._zoom = max(0, min(self._zoom + step, len(_PICTURE_SIDES) - 1))
        self._follow_cursor()

    # Painting

    def paintEvent(self, event: QPaintEvent) -> None:
        grid = self.grid
        selected = self._selection.ranges()
        with QPainter(self.viewport()) as painter:
            painter.setFont(self.font())
            if not grid.tile_count:
                paint_placeholder(painter, self.viewport().rect(), self._table.placeholder)
            for place in grid.places_in_view:
                is_selected = any(place in places for places in selected)
                self._paint_tile(painter, grid.tile(place), place, is_selected=is_selected)

    def _paint_tile(self, painter: QPainter, tile: QRect, place: int, *, is_selected: bool) -> None:
        if is_selected:
            outline_width = 2 if place == self._table.place else 1
            box = tile.adjusted(1, 1, -1, -1)
            draw_box(painter, box, tint("accent", 0.2), colour("accent"), outline_width=outline_width)
        side = _PICTURE_SIDES[self._zoom]
        area = QRect(tile.left() + (tile.width() - side) // 2, tile.top() + _PADDING, side, side)
        picture = self.picture_at(place)
        painter.setPen(colour("ink" if is_selected else "muted"))
        if isinstance(picture, QImage):
            draw_picture(painter, area, picture)
        else:
            draw_box(painter, area, tint("muted", 0.12), radius=3)
        if isinstance(picture, NoPicture):
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, picture.headline)

        foot = QRect(tile.left() + _PADDING // 2, area.bottom() + 3, tile.width() - _PADDING, tile.height())
        caption = " ".join(self._caption(place).split())
        caption = self.fontMetrics().elidedText(caption, Qt.TextElideMode.ElideRight, foot.width())
        painter.drawText(foot, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop, caption)
        if self.is_reviewed(place):
            mark = QRect(area.right() - _MARK_SIDE + 4, area.top() - 3, _MARK_SIDE, _MARK_SIDE)
            draw_box(painter, mark, colour("accent"), colour("base"), radius=_MARK_SIDE / 2)
            draw_tick(painter, mark.toRectF().center(), colour("base"))

    def is_reviewed(self, place: int) -> bool:
        review_index = self._workspace.analysis.review_index
        return review_index is not None and bool(review_index.standing(self._cases[place]))

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent) or event.type() != QEvent.Type.ToolTip:
            return super().viewportEvent(event)
        place = self.grid.place_at(event.pos())
        lines = []
        if place is not None:
            picture = self.picture_at(place)
            reason = picture.reason if isinstance(picture, NoPicture) else ""
            lines = [self._cells.get(place, ""), reason, self._caption(place)]
        QToolTip.showText(event.globalPos(), tooltip_text("\n".join(filter(None, lines))), self)
        return True

    # The mouse and the keys

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        point = event.position().toPoint()
        with_shift = bool(event.modifiers() & _Modifier.ShiftModifier)
        with_control = bool(event.modifiers() & _Modifier.ControlModifier)
        kept = self._selection.ranges() if with_shift or with_control else []
        self._drag = _Drag(start=point, top_row=self.grid.top_row, kept=kept, end=point)
        place = self.grid.place_at(point)
        if place is not None:
            self._table.go_to(place, extend=with_shift, add=with_control)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        drag = self._drag
        if drag is None:
            return
        drag.end = event.position().toPoint()
        if self._band.isVisible() or (drag.end - drag.start).manhattanLength() >= QApplication.startDragDistance():
            self._stretch_band(drag)
            if not self._scroll_timer.isActive():
                self._scroll_timer.start()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._drag = None
        self._band.hide()
        self._scroll_timer.stop()

    def _stretch_band(self, drag: _Drag) -> None:
        grid = self.grid
        view = self.viewport().rect()
        start = drag.start - QPoint(0, (grid.top_row - drag.top_row) * grid.tile_height)
        # Tiles beyond the view are selected only once they have been scrolled into it.
        end = QPoint(drag.end.x(), max(view.top(), min(drag.end.y(), view.bottom())))
        band = QRect.span(start, end)
        self._band.setGeometry(band.intersected(view.adjusted(-1, -1, 1, 1)))
        self._band.show()
        covered = grid.places_under(band)
        ranges = merged([*drag.kept, *covered])
        if covered and ranges != self._selection.ranges():
            self._selection.set_ranges(ranges, covered[-1][-1], max(0, self._selection.column))
            self._table.moved.emit()

    def _scroll_after_band(self) -> None:
        drag = self._drag
        if drag is None or 0 <= drag.end.y() < self.viewport().height():
            return
        scroll_bar = self.verticalScrollBar()
        scroll_bar.setValue(scroll_bar.value() + (-1 if drag.end.y() < 0 else 1))
        self._stretch_band(drag)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not event.modifiers() & _Modifier.ControlModifier:
            super().wheelEvent(event)
        elif event.angleDelta().y():
            self._change_zoom(1 if event.angleDelta().y() > 0 else -1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        place = self._place_for_key(event.key())
        if place is not None:
            self._table.go_to(place, extend=bool(event.modifiers() & _Modifier.ShiftModifier))
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self._table.select_all()
        elif event.matches(QKeySequence.StandardKey.Copy):
            self._table.copy()
        elif event.key() in _ZOOM_KEYS:
            self._change_zoom(_ZOOM_KEYS[event.key()])
        else:
            event.ignore()

    def _place_for_key(self, key: int) -> int | None:
        grid = self.grid
        place = self._table.place
        page = grid.columns * grid.whole_rows_in_view
        is_in_last_row = place // grid.columns == grid.row_count - 1
        places: dict[int, int] = {
            _Key.Key_Left: place - 1,
            _Key.Key_Right: place + 1,
            _Key.Key_Up: place if place < grid.columns else place - grid.columns,
            _Key.Key_Down: place if is_in_last_row else place + grid.columns,
            _Key.Key_PageUp: place - page,
            _Key.Key_PageDown: place + page,
            _Key.Key_Home: 0,
            _Key.Key_End: grid.tile_count - 1,
        }
        return places.get(key)
