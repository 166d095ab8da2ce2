"""A database's tables, to narrow by typing and to choose from."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QListWidget, QWidget

from misslens.core.addresses import DatabaseTable
from misslens.gui.widgets.controls import column, with_accessible_name

_LINES_SHOWN = 12


class TableList(QWidget):
    """The first that fits what is typed is chosen, so a few letters and Enter open it."""

    def __init__(self, on_chosen: Callable[[], None], on_opened: Callable[[], None]) -> None:
        super().__init__()
        self._tables: Sequence[DatabaseTable] = ()
        self._shown: list[DatabaseTable] = []
        self.search = with_accessible_name(QLineEdit(placeholderText="Find by name"), "Find a table")
        self.search.textEdited.connect(self._narrow)
        self.names = with_accessible_name(QListWidget(), "Tables")
        self.names.setFixedHeight(self.fontMetrics().height() * _LINES_SHOWN)
        self.names.currentRowChanged.connect(lambda _row: on_chosen())
        self.names.doubleClicked.connect(lambda _index: on_opened())
        self.setLayout(column(self.search, self.names, spacing=4))

    @property
    def current(self) -> DatabaseTable | None:
        place = self.names.currentRow()
        return self._shown[place] if 0 <= place < len(self._shown) else None

    def offer(self, tables: Sequence[DatabaseTable]) -> None:
        self._tables = tables
        self.search.clear()
        self.search.setFocus()
        self._narrow("")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.search.hasFocus() and event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.names.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _narrow(self, typed: str) -> None:
        self.names.clear()
        self._shown = [table for table in self._tables if typed.casefold() in table.short_name.casefold()]
        self.names.addItems([table.short_name for table in self._shown])
        self.names.setCurrentRow(0)
