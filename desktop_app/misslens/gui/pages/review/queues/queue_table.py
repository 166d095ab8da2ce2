"""The queue as a list, which fits its columns to its width."""

from PySide6.QtCore import QPoint
from PySide6.QtGui import QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QMenu, QWidget

from misslens.evaluation.labels.reviewed_cases import ReviewedCases
from misslens.gui.pages.review.queues.queue import Queue
from misslens.gui.pages.review.queues.queue_columns import Presence, QueueColumn
from misslens.gui.widgets.table.arrangement import Arrangement
from misslens.gui.widgets.table.view import TableView
from misslens.project.store import Project
from misslens.reports.content.table_spec import Growth
from misslens.review.selection import QueueOrder

_VIEW_KEY = "queue columns"
# All in pixels.
_LEAST_TEXT_WIDTH = 70
_ROOM_FOR_TEXT = 230
_ROOM_FOR_SCROLL_BAR = 14
_SLACK = 3


class QueueTable(TableView):
    """Shows as many of the telling columns as fit. What the reviewer arranges is kept in the project."""

    def __init__(self, project: Project | None) -> None:
        self._queue: Queue | None = None
        self._reviewed: ReviewedCases | None = None
        super().__init__("Queue")
        self.least_text_width = _LEAST_TEXT_WIDTH
        if project is not None:
            self._header.arrangement = Arrangement.from_stored(project.view.get(_VIEW_KEY))
        self._header.rearranged.connect(self._store_arrangement)

    def _store_arrangement(self) -> None:
        if self._queue is not None:
            self._queue.review_index.project.view[_VIEW_KEY] = self._header.arrangement.stored()

    def show_queue(self, queue: Queue | None) -> None:
        """Draws the rows again only if the queue or its reviews have changed, and so not during a drag."""
        reviewed = None if queue is None else queue.review_index.reviewed
        if queue is not None and queue is self._queue and reviewed is self._reviewed:
            return
        self._queue = queue
        self._reviewed = reviewed
        self.show_table(None if queue is None else queue.table_spec)
        self.sort_order = None if queue is None else _sort_mark(queue)
        self._header.setVisible(self.table_spec.size > 0)
        self._choose_default_columns()

    def _choose_default_columns(self) -> None:
        queue = self._queue
        if queue is None:
            return
        shown = {column for column in queue.columns if column.presence is Presence.ALWAYS}
        shown |= {column for column in queue.filled_columns if column.presence is Presence.ONCE_FILLED}
        room = self.width() - _ROOM_FOR_SCROLL_BAR - sum(map(self._room_for, shown))
        for column in queue.columns:
            if column.presence is Presence.IF_ROOM and self._room_for(column) <= room:
                room -= self._room_for(column)
                shown.add(column)
        hidden = {number for number, column in enumerate(queue.columns) if column not in shown}
        if self._header.hide_by_default(hidden):
            self._lay_out()

    def _room_for(self, queue_column: QueueColumn) -> int:
        column = queue_column.column
        if column.growth == Growth.ALL:
            return _ROOM_FOR_TEXT
        return max(self._cell_text.width(column.name), self._cell_text.width(column.widest_text)) + _SLACK

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._choose_default_columns()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self._choose_default_columns()

    def choose_columns(self, below: QWidget) -> None:
        menu = _TickingMenu(below)
        self._header.add_column_actions(menu, current_column=-1)
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(below.mapToGlobal(QPoint(0, below.height())))


class _TickingMenu(QMenu):
    """Stays open while ticks are set, since columns are chosen several at a time."""

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        action = self.actionAt(event.position().toPoint())
        if action is not None and action.isCheckable():
            action.trigger()
        else:
            super().mouseReleaseEvent(event)


def _sort_mark(queue: Queue) -> tuple[int, bool] | None:
    """The column that the queue is ordered by, and whether its values descend."""
    selection = queue.selection
    if queue.blind:
        return None
    for number, column in enumerate(queue.columns):
        if selection.column is not None:
            if column.source_name == selection.column:
                return number, selection.descending
        elif column.order == selection.order == QueueOrder.COSTLIEST:
            return number, not selection.descending
        elif column.order == selection.order:
            return number, selection.descending
    return None
