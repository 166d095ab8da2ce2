"""A table that keeps what follows it close under its last row."""

from PySide6.QtCore import Qt

from misslens.gui.widgets.table.view import TableView
from misslens.reports.content.table_spec import TableSpec

ALL_SPARE_ROOM = 1000
"""The share in a layout that lets a `ShortTable` grow before any spacer does."""

_ROWS_OF_ANY_SCREEN = 200
_ROWS_FOR_PLACEHOLDER = 8


class ShortTable(TableView):
    """It is never taller than its rows. With `always_shows`, it has a fixed height, of at most that many."""

    def __init__(self, name: str, always_shows: int = 0) -> None:
        super().__init__(name)
        self._always_shows = always_shows
        # The range is wrong for a moment in each resize. Following that would toggle an outer scroll bar without end.
        self.horizontalScrollBar().rangeChanged.connect(self._fit_height, Qt.ConnectionType.QueuedConnection)

    def show_at_most(self, row_count: int) -> None:
        """Changes `always_shows`. It is called before any rows are shown."""
        self._always_shows = row_count

    def show_table(self, table_spec: TableSpec | None) -> None:
        super().show_table(table_spec)
        self._fit_height()

    def _fit_height(self) -> None:
        row_count = min(self.table_spec.size, _ROWS_OF_ANY_SCREEN) or _ROWS_FOR_PLACEHOLDER
        if self._always_shows:
            self.setFixedHeight(self._height_of(min(row_count, self._always_shows)))
        else:
            self.setMaximumHeight(self._height_of(row_count))

    def _height_of(self, row_count: int) -> int:
        scroll_bar = self.horizontalScrollBar()
        scroll_bar_height = scroll_bar.sizeHint().height() if scroll_bar.maximum() else 0
        return self.horizontalHeader().sizeHint().height() + row_count * self.row_height + scroll_bar_height
