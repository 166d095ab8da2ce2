"""A table spec as a Qt model, which is what screen readers read."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt

from misslens.reports.content.table_spec import Cell, Column, ColumnKind, Gauge, TableSpec

AnyIndex = QModelIndex | QPersistentModelIndex
EMPTY_TABLE = TableSpec(columns=(), size=0, row=lambda _: ())

_ROOT = QModelIndex()
_TEXT_ROLES = (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole)


class SortOrder(NamedTuple):
    """The column that a table is sorted by, and in which direction."""

    column: int
    descending: bool


class TableModel(QAbstractTableModel):
    """Holds no rows: each is fetched from the table spec when it is asked for. Qt's row numbers are places."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.table_spec = EMPTY_TABLE

    def replace_cells(self, table_spec: TableSpec) -> None:
        """Takes a table with the same columns and size as the present one."""
        self.table_spec = table_spec
        if table_spec.size and table_spec.columns:
            first_cell = self.createIndex(0, 0)
            last_cell = self.createIndex(table_spec.size - 1, len(table_spec.columns) - 1)
            self.dataChanged.emit(first_cell, last_cell)

    def replace_table(self, table_spec: TableSpec) -> None:
        """Takes a table of any shape. Qt forgets the selection."""
        self.beginResetModel()
        self.table_spec = table_spec
        self.endResetModel()

    def cells_at(self, place: int) -> Sequence[Cell]:
        return self.table_spec.row(self.table_spec.index(place))

    def rowCount(self, parent: AnyIndex = _ROOT) -> int:
        return 0 if parent.isValid() else self.table_spec.size

    def columnCount(self, parent: AnyIndex = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.table_spec.columns)

    def data(self, index: AnyIndex, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role not in _TEXT_ROLES or not index.isValid():
            return None
        cell = self.cells_at(index.row())[index.column()]
        if isinstance(cell, Gauge):
            return _describe_gauge(cell)
        return cell

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> str | None:
        if role not in _TEXT_ROLES:
            return None
        if orientation == Qt.Orientation.Vertical:
            return str(section + 1)
        if not 0 <= section < len(self.table_spec.columns):
            return None
        return column_title(self.table_spec.columns, section)


def column_title(columns: Sequence[Column], number: int) -> str:
    """What menus and screen readers call a column, even one whose heading is blank."""
    column = columns[number]
    if column.name or column.title:
        return column.name or column.title
    if column.kind == ColumnKind.GAUGE and number > 0:
        return f"{columns[number - 1].name} bar"
    return f"Column {number + 1}"


def sort_table(table_spec: TableSpec, sort_order: SortOrder | None) -> TableSpec:
    """The table in this order. A column without a sort key leaves it as it is."""
    if sort_order is None:
        return table_spec
    sort_key = table_spec.columns[sort_order.column].key
    if sort_key is None:
        return table_spec
    values = np.asarray(sort_key(), float)
    if sort_order.descending:
        values = -values
    return replace(table_spec, order=np.argsort(values, kind="stable"))


def find_place(table_spec: TableSpec, index: int | None) -> int:
    """Where the row with this index is shown, or -1 if the table has no such row."""
    if index is None or index >= table_spec.size:
        return -1
    if table_spec.order is None:
        return index
    return int(np.argmax(table_spec.order == index))


def _describe_gauge(gauge: Gauge) -> str:
    phrases = [f"{gauge.value:.0%} of the scale"]
    if gauge.interval is not None:
        low, high = gauge.interval
        phrases.append(f"from {low:.0%} to {high:.0%}")
    if gauge.reference is not None:
        phrases.append(f"against {gauge.reference:.0%}")
    return ", ".join(phrases)
