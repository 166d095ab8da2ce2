"""The half of the table view that shows a table spec. `TableView` adds what the mouse and the keys do."""

from collections.abc import Sequence

from PySide6.QtCore import QItemSelection, QPoint, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPalette, QResizeEvent
from PySide6.QtWidgets import QFrame, QTableView

from misslens.gui.widgets.fonts import with_tabular_figures
from misslens.gui.widgets.table import painting
from misslens.gui.widgets.table.header import TableHeader
from misslens.gui.widgets.table.model import EMPTY_TABLE, SortOrder, TableModel, find_place, sort_table
from misslens.gui.widgets.table.painting import PADDING, CellText, VisibleColumn, VisibleRows
from misslens.gui.widgets.table.selection import RowSelection, first_cell_of
from misslens.gui.widgets.table.widths import LEAST_TEXT_WIDTH, ColumnWidths
from misslens.reports.content.table_spec import Cell, TableSpec

# All in pixels.
_ROW_PADDING = 10
_BARE_ROW_PADDING = 7
_HEADER_PADDING = 2
_SIDEWAYS_STEP = 30


class TableDisplay(QTableView):
    """Fetches, measures and paints only the rows on screen.

    A *place* counts rows in the order shown. An *index* counts them as the table spec does.
    """

    def __init__(self, name: str, *, bare: bool = False) -> None:
        """A bare table has no header or scrolling."""
        super().__init__()
        self.placeholder = ""
        """The text to show when there are no rows."""
        self.setFont(with_tabular_figures(self.font()))
        self.row_height = self.fontMetrics().height() + (_BARE_ROW_PADDING if bare else _ROW_PADDING)
        self.least_text_width = LEAST_TEXT_WIDTH
        """Columns of text are cut down to this many pixels before the table scrolls sideways."""
        self._bare = bare
        self._outlines_current_cell = False
        self._is_resetting = False
        self._columns_giving_way: list[int] = []
        self._unsorted_table = EMPTY_TABLE
        self._cell_text = CellText(self.fontMetrics())
        self._widths = ColumnWidths((), self._cell_text, has_header=not bare)
        self._visible_rows = VisibleRows(first_place=0, top=0, row_height=self.row_height, cells=[])
        self._model = TableModel(self)
        self._selection = RowSelection(self._model)
        self._header = TableHeader(self, self._cell_text, self.row_height + _HEADER_PADDING)
        self.setHorizontalHeader(self._header)
        self.setModel(self._model)
        self.setSelectionModel(self._selection)
        self.setAccessibleName(name)
        self._configure()
        self._header.rearranged.connect(self._lay_out)

    def _configure(self) -> None:
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setShowGrid(False)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        # A redraw may move the current row, and the view must not jump after it.
        self.setAutoScroll(False)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerItem)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalScrollBar().setSingleStep(_SIDEWAYS_STEP)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.row_height)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        if self._bare:
            self._header.hide()
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    @property
    def table_spec(self) -> TableSpec:
        """The table as it is shown, with its sorting."""
        return self._model.table_spec

    @property
    def place(self) -> int:
        """The current row's place, or -1."""
        return self._selection.place

    @property
    def index(self) -> int | None:
        """The current row's index."""
        place = self.place
        return self.table_spec.index(place) if place >= 0 else None

    @property
    def sort_order(self) -> tuple[int, bool] | None:
        """The column that the header marks as sorted, and whether it descends."""
        return self._header.sort_order

    @sort_order.setter
    def sort_order(self, sort_order: tuple[int, bool] | None) -> None:
        self._header.sort_order = None if sort_order is None else SortOrder(*sort_order)
        self._header.viewport().update()

    @property
    def _current_column(self) -> int:
        """The current cell's column, or else the first one shown."""
        shown_columns = self._header.shown_columns
        column = self._selection.column
        if column in shown_columns or not shown_columns:
            return column
        return shown_columns[0]

    @property
    def _rows_per_page(self) -> int:
        return max(1, self.viewport().height() // self.row_height)

    def tighten_rows(self) -> None:
        """For a table that must fit a card whole. It is called before any rows are shown."""
        self.row_height = self.fontMetrics().height() + _BARE_ROW_PADDING
        self.verticalHeader().setDefaultSectionSize(self.row_height)

    def show_table(self, table_spec: TableSpec | None) -> None:
        """Shows a new table. The current row stays current wherever the new order puts it."""
        table_spec = table_spec or EMPTY_TABLE
        old_table = self._unsorted_table
        current_index = self.index
        same_columns = _column_names(table_spec) == _column_names(old_table)
        same_shape = table_spec.size == old_table.size and len(table_spec.columns) == len(old_table.columns)
        if not same_columns:
            self._widths = ColumnWidths(table_spec.columns, self._cell_text, has_header=not self._bare)
            self.sort_order = None
            if not same_shape:
                current_index = None
        self._unsorted_table = table_spec
        sorted_table = sort_table(table_spec, self._header.sort_order)
        if same_columns and same_shape:
            self._model.replace_cells(sorted_table)
        else:
            self._reset_model(sorted_table)
        self._keep_current(find_place(sorted_table, current_index))
        self._lay_out()

    def _reset_model(self, table_spec: TableSpec) -> None:
        """Keeps as much of the selection as the new table has rows for."""
        ranges = self._selection.ranges()
        place = self.place
        column = self._selection.column
        self._is_resetting = True
        try:
            self._model.replace_table(table_spec)
            self._header.show_columns(table_spec.columns)
            if self._bare:
                self.setFixedHeight(table_spec.size * self.row_height)
            self.doItemsLayout()
        finally:
            self._is_resetting = False
        if 0 <= place < table_spec.size:
            self._selection.set_ranges(ranges, place, min(column, len(table_spec.columns) - 1))

    def _keep_current(self, place: int) -> None:
        if place == self.place:
            return
        if place < 0:
            self._selection.select_nothing()
        else:
            self._selection.select_only(place, self._current_column)

    def _lay_out(self) -> None:
        """Fetches the rows on screen and fits the columns to them."""
        if self._is_resetting:
            return
        self._visible_rows = self._fetch_visible_rows()
        cells = self._visible_rows.cells
        room = self.viewport().width()
        if self._bare:
            widths = self._widths.fit_bare(cells, room)
        else:
            self._hide_columns_that_give_way(cells, room)
            widths = self._fit(cells, room, self._header.shown_columns)
        self._header.set_widths(widths)
        self.viewport().update()

    def _fit(self, cells: Sequence[Sequence[Cell]], room: int, numbers: Sequence[int]) -> dict[int, int]:
        return self._widths.fit(cells, room, numbers, self._header.user_widths(), self.least_text_width)

    def _hide_columns_that_give_way(self, cells: Sequence[Sequence[Cell]], room: int) -> None:
        """From the left, and as few as will do. The header's menu brings one back."""
        columns = self.table_spec.columns
        kept = list(range(len(columns)))
        hidden = []
        for number, column in enumerate(columns):
            if column.gives_way and sum(self._fit(cells, room, kept).values()) > room:
                kept.remove(number)
                hidden.append(number)
        if hidden != self._columns_giving_way:
            self._columns_giving_way = hidden
            self._header.hide_by_default(hidden)

    def _fetch_visible_rows(self) -> VisibleRows:
        first_place, hidden_pixels = divmod(self.verticalOffset(), self.row_height)
        last_place = first_place + (hidden_pixels + self.viewport().height()) // self.row_height
        places = range(first_place, min(last_place + 1, self.table_spec.size))
        cells = [self._model.cells_at(place) for place in places]
        return VisibleRows(first_place, top=-hidden_pixels, row_height=self.row_height, cells=cells)

    def _visible_columns(self) -> list[VisibleColumn]:
        columns = self.table_spec.columns
        room = self.viewport().width()
        left = -self.horizontalOffset()
        visible = []
        for number in self._header.shown_columns:
            width = self.columnWidth(number)
            if width and left + width > 0 and left < room:
                visible.append(VisibleColumn(number, columns[number], left, width))
            left += width
        if self._bare and visible:
            # The outer padding of a bare table hangs outside it.
            visible[0] = visible[0]._replace(left=visible[0].left - PADDING, width=visible[0].width + PADDING)
            visible[-1] = visible[-1]._replace(width=visible[-1].width + PADDING)
        return visible

    @property
    def shown_columns(self) -> list[int]:
        """The numbers of the columns that are not hidden, from left to right."""
        return self._header.shown_columns

    def cell_centre(self, place: int, column: int) -> QPoint:
        """The middle of a cell in the viewport. For place -1, the middle of a heading in the header's viewport."""
        x = self.columnViewportPosition(column) + self.columnWidth(column) // 2
        if place < 0:
            return QPoint(x, self._header.height() // 2)
        return QPoint(x, self.rowViewportPosition(place) + self.row_height // 2)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self._lay_out()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._lay_out()

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        # Qt tells screen readers of the first cell only, but lists every cell of the selection to find it.
        super().selectionChanged(first_cell_of(selected), first_cell_of(deselected))
        self.viewport().update()

    def width_for(self, text: str) -> int:
        """The width that a column needs to show this text uncut."""
        return self._widths.width_of_longest([text])

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._visible_rows.first_place * self.row_height - self._visible_rows.top != self.verticalOffset():
            # Qt moves the rows without a scroll event when it keeps the last one at the bottom.
            self._visible_rows = self._fetch_visible_rows()
        area = self.viewport().rect()
        rows = self._visible_rows
        focused = self.hasFocus()
        with QPainter(self.viewport()) as painter:
            painter.setFont(self.font())
            selected = self._selection.ranges()
            painting.paint_row_backgrounds(painter, area, rows, selected, bare=self._bare, focused=focused)
            painting.paint_cells(painter, rows, self._visible_columns(), self._cell_text, bare=self._bare)
            if not rows.cells:
                painting.paint_placeholder(painter, area, self.placeholder)
            if focused and self.place < 0 and rows.cells:
                painting.paint_focus_outline(painter, area)
            elif focused and self._outlines_current_cell:
                painting.paint_focus_outline(painter, self.visualRect(self.currentIndex()))


def _column_names(table_spec: TableSpec) -> list[str]:
    return [column.name for column in table_spec.columns]
