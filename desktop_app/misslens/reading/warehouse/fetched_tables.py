"""Rows that an engine has sent, as a table of the embedded database."""

from collections.abc import Sequence

import pyarrow as pa

from misslens.reading.engine.database import Database, Lease
from misslens.reading.engine.table import Table
from misslens.reading.engine.table_part import TablePart
from misslens.reading.formats.lists.list_columns import with_list_columns


class _FetchedTable(Table):
    """Its rows have no numbers by which the analyst could find them."""

    _REMEDY_FOR_NO_ROWS = "Check that it has been filled, and that you may see its rows."

    def describe_row(self, row: int) -> str:
        return f"A row of {self.name}"


def stored_table(database: Database, name: str, names: Sequence[str], stored: Lease) -> Table:
    types = tuple(column.sql_type for column in database.describe(stored.name))
    part = TablePart(names=tuple(names), types=types, sql=stored.name, leases=(stored,))
    return with_list_columns(_FetchedTable(database, name, [part]))


def store_in_fixed_order(database: Database, rows: pa.Table) -> Lease:
    """An engine sends rows in any order, and ties and random draws must come out the same each time.

    The order is that of the first column if it tells the rows apart as an id does. Otherwise they are shuffled by
    their content, so that the first rows, from which roles are guessed, are like the rest.
    """
    unordered = _stored(database, rows)
    columns = ", ".join(f"c{place}" for place in range(rows.num_columns))
    has_repeats = database.scalar(f"SELECT count(DISTINCT c0) < count(*) FROM {unordered.name}")
    begins_with_id = not has_repeats and not pa.types.is_floating(rows.schema.types[0])
    order = "c0" if begins_with_id else f"hash({columns}), {columns}"
    ordered = database.lease()
    database.run(f"CREATE TABLE {ordered.name} AS FROM {unordered.name} ORDER BY {order}")
    return ordered


def append_rows(database: Database, stored: Lease, cells: dict[int, pa.ChunkedArray]) -> None:
    """The cells are by column. Any other column gets NULL."""
    rows = pa.table({f"c{column}": values for column, values in cells.items()})
    database.run(f"INSERT INTO {stored.name} BY NAME FROM fetched", fetched=rows)


def _stored(database: Database, rows: pa.Table) -> Lease:
    lease = database.lease()
    numbered = rows.rename_columns([f"c{place}" for place in range(rows.num_columns)])
    database.run(f"CREATE TABLE {lease.name} AS FROM fetched", fetched=numbered)
    return lease
