"""The table view that every table in the window uses, and what the mouse and the keys do to it."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QFocusEvent,
    QGuiApplication,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
)
from PySide6.QtWidgets import QMenu, QTableView, QToolTip

from misslens.gui.widgets.controls import menu_text, popup_menu, tooltip_text
from misslens.gui.widgets.table.clipboard import tab_separated
from misslens.gui.widgets.table.display import TableDisplay
from misslens.gui.widgets.table.model import SortOrder
from misslens.reports.content.table_spec import ExplainedText, LinkedCount

MAX_COPIED_ROWS = 2_000

_Key = Qt.Key
_Modifier = Qt.KeyboardModifier
_COLUMN_STEPS: dict[int, int] = {_Key.Key_Left: -1, _Key.Key_Right: 1}


class TableView(TableDisplay):
    """A table whose rows can be selected, sorted, opened and copied.

    Clicks and keys all lead to `go_to`. Qt's own handling would let the current row leave the selection, and would
    search every row for a typed letter.
    """

    moved = Signal()
    """The current row or the selection has changed, other than by a redraw."""
    row_activated = Signal(int)
    """The row with this index was double-clicked, or Enter was pressed on it."""
    cell_opened = Signal(int, str)
    """A count was clicked: its row's index, and the cell of the confusion matrix that it counts."""
    header_clicked = Signal(int)

    def __init__(self, name: str, *, bare: bool = False) -> None:
        """A bare table has no header or scrolling."""
        super().__init__(name, bare=bare)
        self.tips: Callable[[int], str] | None = None
        """Returns the tooltip for the row with this index."""
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        self.viewport().setMouseTracking(True)
        self._header.sectionClicked.connect(self.sort_by)
        self._selection.changed_from_outside.connect(self.moved)

    def go_to(self, place: int, *, extend: bool = False, add: bool = False, column: int | None = None) -> None:
        """Makes the nearest row current. `extend` does what Shift does to a click, and `add` what Ctrl does."""
        if not self.table_spec.size:
            return
        place = max(0, min(place, self.table_spec.size - 1))
        if column is None:
            column = self._current_column
        if extend:
            self._selection.extend_to(place, column)
        elif add:
            self._selection.toggle(place, column)
        else:
            self._selection.select_only(place, column)
        self.scroll_to_row(self.place)
        self.moved.emit()

    def scroll_to_row(self, place: int) -> None:
        """Unlike Qt's `scrollTo`, this never scrolls sideways."""
        scroll_bar = self.verticalScrollBar()
        row_top = self.rowViewportPosition(place)
        if row_top < 0:
            scroll_bar.setValue(place)
        elif row_top + self.row_height > self.viewport().height():
            scroll_bar.setValue(place - self._rows_per_page + 1)

    def _step_sideways(self, step: int) -> None:
        if self.place < 0:
            self.go_to(0)
        if self.place < 0:
            return
        column = self._header.neighbour(self._current_column, step)
        self._selection.set_ranges(self._selection.ranges(), self.place, column)
        self._outlines_current_cell = True
        self.scrollTo(self.currentIndex())
        self.viewport().update()

    def select_all(self) -> None:
        self._selection.set_ranges([range(self.table_spec.size)], self.place, self._current_column)
        self.moved.emit()

    @property
    def selection_size(self) -> int:
        return sum(map(len, self._selection.ranges()))

    @property
    def last_selected_place(self) -> int:
        """-1 when no row is selected."""
        return max((places[-1] for places in self._selection.ranges()), default=-1)

    def selected(self) -> Iterator[int]:
        """The indexes of the selected rows, in the order shown."""
        places = chain.from_iterable(self._selection.ranges())
        return map(self.table_spec.index, places)

    def sort_by(self, column: int) -> None:
        """Sorts by a column, or reverses the order if it is sorted by that one already."""
        if self.table_spec.columns[column].key:
            was_ascending = self.sort_order == SortOrder(column, descending=False)
            self.sort_order = SortOrder(column, descending=was_ascending)
            self.show_table(self._unsorted_table)
        self.header_clicked.emit(column)

    def copy(self, *, everything: bool = False) -> None:
        """Copies the selected rows, or else all, with the columns as they are shown."""
        table_spec = self.table_spec
        row_count = self.selection_size
        indexes = self.selected()
        if everything or not row_count:
            row_count = table_spec.size
            indexes = map(table_spec.index, range(row_count))
        text = tab_separated(table_spec, islice(indexes, MAX_COPIED_ROWS), self._header.shown_columns)
        QGuiApplication.clipboard().setText(text)
        if row_count > MAX_COPIED_ROWS:
            notice = f"Copied the first {MAX_COPIED_ROWS:,} rows. The CSV report and review sheets hold them all."
            QToolTip.showText(self.mapToGlobal(self.rect().center()), notice, self)

    def _column_at(self, point: QPoint) -> int:
        """The room to the right of the last column counts as that column."""
        column = self.columnAt(point.x())
        return column if column >= 0 else self._header.shown_columns[-1]

    def _queue_opened_by(self, place: int, column: int) -> str | None:
        cell = self._model.cells_at(place)[column]
        return cell.opens if isinstance(cell, LinkedCount) else self.table_spec.columns[column].opens

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        place = self.rowAt(point.y())
        if place < 0 or event.button() != Qt.MouseButton.LeftButton:
            return
        column = self._column_at(point)
        index = self.table_spec.index(place)
        matrix_cell = self._queue_opened_by(place, column)
        with_shift = bool(event.modifiers() & _Modifier.ShiftModifier)
        with_control = bool(event.modifiers() & _Modifier.ControlModifier)
        self._outlines_current_cell = False
        self.go_to(place, extend=with_shift, add=with_control, column=column)
        if matrix_cell and not with_shift and not with_control:
            self.cell_opened.emit(index, matrix_cell)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        is_over_row = self.rowAt(point.y()) >= 0
        is_over_link = is_over_row and self._queue_opened_by(self.rowAt(point.y()), self._column_at(point))
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if is_over_link else Qt.CursorShape.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """The press has done everything, and Qt must not select again."""

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        place = self.rowAt(event.position().toPoint().y())
        if place >= 0:
            self.row_activated.emit(self.table_spec.index(place))

    def focusInEvent(self, event: QFocusEvent) -> None:
        # Qt would make the first row current, and the pages act on the current row.
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        place = self._place_for_key(key)
        if place is not None:
            self.go_to(place, extend=bool(event.modifiers() & _Modifier.ShiftModifier))
        elif key in _COLUMN_STEPS:
            self._step_sideways(_COLUMN_STEPS[key])
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self.select_all()
        elif event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif key in (_Key.Key_Return, _Key.Key_Enter) and self.index is not None:
            self._activate(self.index)
        else:
            event.ignore()

    def _activate(self, index: int) -> None:
        """Enter follows a link that the arrow keys have outlined."""
        queue = self._queue_opened_by(self.place, self._current_column) if self._outlines_current_cell else None
        if queue:
            self.cell_opened.emit(index, queue)
        else:
            self.row_activated.emit(index)

    def _place_for_key(self, key: int) -> int | None:
        places: dict[int, int] = {
            _Key.Key_Up: self.place - 1,
            _Key.Key_Down: self.place + 1,
            _Key.Key_PageUp: self.place - self._rows_per_page,
            _Key.Key_PageDown: self.place + self._rows_per_page,
            _Key.Key_Home: 0,
            _Key.Key_End: self.table_spec.size - 1,
        }
        return places.get(key)

    def keyboardSearch(self, search: str) -> None:
        """Does nothing. An input method's text would otherwise start a search through every row."""

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = popup_menu(self)
        menu.addAction("Copy", self.copy)
        menu.addAction("Copy all", lambda: self.copy(everything=True))
        self._add_sort_menu(menu)
        if self.table_spec.columns and not self._bare:
            # The header takes no focus, so this is how the keyboard reaches its menu.
            self._header.add_column_actions(menu.addMenu("Columns"), self._current_column)
        menu.popup(event.globalPos())

    def _add_sort_menu(self, menu: QMenu) -> None:
        columns = self.table_spec.columns
        sortable = [number for number, column in enumerate(columns) if column.key and column.name]
        if not sortable:
            return
        sort_menu = menu.addMenu("Sort by")
        for number in sortable:
            sort_menu.addAction(menu_text(columns[number].name), partial(self.sort_by, number))

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), tooltip_text(self._tooltip_at(event.pos())), self)
            return True
        return super().viewportEvent(event)

    def _tooltip_at(self, point: QPoint) -> str:
        """The row's own tip, or else the whole of a text that does not fit its cell."""
        place = self.rowAt(point.y())
        if place < 0:
            return ""
        column = self._column_at(point)
        cell = self._model.cells_at(place)[column]
        if isinstance(cell, ExplainedText):
            return cell.tip
        if self.tips:
            return self.tips(self.table_spec.index(place))
        if isinstance(cell, str) and self._cell_text.width(cell) > self.columnWidth(column):
            return cell
        return ""
