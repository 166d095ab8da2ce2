"""Cells that hold lists. Their items become derived columns, such as `probability[1]` and `output.TOXIC`."""

import re
from collections import Counter
from collections.abc import Iterator

from misslens.reading.engine import limits
from misslens.reading.engine.derived_columns import DerivedColumn
from misslens.reading.engine.table import Table
from misslens.reading.formats.lists.number_lists import number_list_columns, spark_vector_columns
from misslens.reading.formats.lists.record_lists import record_list_columns

_RECORD_LIST_START = re.compile(r"\s*(\[\s*){1,2}\{")
_NUMBER_LIST_START = re.compile(r"\s*(([\w.]+\()?\[|\(\d+, ?\[|SparseVector\(|\{'type': [01], )")
_LEAST_SHARE_OF_LISTS = 0.5


def with_list_columns(table: Table) -> Table:
    """The table and, after its own columns, the items of the lists that its first rows show."""
    derived: list[DerivedColumn] = []
    for columns in _columns_by_list(table):
        new_columns = [column for column in columns if not table.has_column(column.name)]
        if len(derived) + len(new_columns) > limits.LIST_COLUMNS:
            break
        derived += new_columns
    return table.with_derived(derived) if derived else table


def same_list_columns(table: Table, name: str) -> set[str]:
    """If the column is an item of a list: the names of that list and of all its items."""
    if not table.has_column(name) or table.find_column(name) not in table.derived_columns:
        return set()
    item_name = table.names[table.find_column(name)]
    written_names = [table.names[column] for column in table.written_columns]
    list_names = [written for written in written_names if item_name.startswith((f"{written}[", f"{written}."))]
    list_name = max(list_names, key=len, default=item_name.rpartition("[")[0])
    return {
        other for other in table.names if other == list_name or other.startswith((f"{list_name}[", f"{list_name}."))
    }


def _columns_by_list(table: Table) -> Iterator[list[DerivedColumn]]:
    """Lists of numbers come first: they are the likelier to hold a score, should the limit leave some lists out."""
    name_counts = Counter(table.names)
    named_once = [column for column in table.written_columns if name_counts[table.names[column]] == 1]
    for column in named_once:
        vector_columns = spark_vector_columns(table, column)
        if vector_columns is not None:
            yield vector_columns
        elif _mostly_begins_with(table, column, _NUMBER_LIST_START) and not _is_vector_indices(table, column):
            yield number_list_columns(table, column)
    for column in named_once:
        if _mostly_begins_with(table, column, _RECORD_LIST_START):
            yield record_list_columns(table, column)


def _is_vector_indices(table: Table, column: int) -> bool:
    vector_name, _, field = table.names[column].rpartition(".")
    return field == "indices" and table.has_column(f"{vector_name}.values")


def _mostly_begins_with(table: Table, column: int, start: re.Pattern[str]) -> bool:
    """Empty lists, missing cells and words such as ERROR count neither way."""
    cells = table.column_sample(column)
    lists = sum(1 for cell in cells if start.match(cell))
    if not lists:
        return False
    telling_cells = sum(1 for cell in cells if re.search(r"[\d{]", cell))
    return lists >= _LEAST_SHARE_OF_LISTS * telling_cells
