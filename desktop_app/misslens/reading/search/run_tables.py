"""What runs and judgements share: telling what a column of numbers is, and giving columns their names."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from misslens.core.text import looks_like_number, name_key
from misslens.reading.engine.table import Table
from misslens.reading.engine.table_part import TablePart
from misslens.reading.search import run_columns
from misslens.reading.search.run_columns import column_named


class NumberOrder(NamedTuple):
    """How a column's numbers go within each query, from one line to the next."""

    are_whole: bool
    rises: int
    falls: int
    are_places: bool
    """Whether every query has each of 1, 2, 3 … or 0, 1, 2 … once, in any order."""
    highest: float

    @property
    def are_ranks(self) -> bool:
        """Some tools count scores down to 1, so places that only fall are scores."""
        return self.are_whole and self.rises > 0 and (self.falls == 0 or self.are_places)


def holds_numbers(table: Table, column: int) -> bool:
    """Most will do: a stray word is reported later, by its row."""
    cells = table.column_sample(column)
    return 2 * sum(map(looks_like_number, cells)) >= len(cells)


def number_sql(table: Table, column: int) -> str:
    return f"nullif(TRY_CAST(replace({table.trimmed_sql(column)}, ',', '.') AS DOUBLE), 'nan'::DOUBLE)"


def order_of(table: Table, column: int) -> NumberOrder:
    query = column_named(table.names, run_columns.QUERY_NAMES) or 0
    values = f"SELECT rowid AS place, c{query} AS query, {number_sql(table, column)} AS value"
    steps = "SELECT *, value - lag(value) OVER (PARTITION BY query ORDER BY place) AS step"
    by_query = (
        "SELECT bool_and(value = floor(value)) AS are_whole, count(*) FILTER (step > 0) AS rises, "
        "count(*) FILTER (step < 0) AS falls, max(value) AS highest, min(value) IN (0, 1) "
        "AND count(DISTINCT value) = count(*) AND max(value) - min(value) + 1 = count(*) AS are_places "
        f"FROM ({steps} FROM ({values} FROM {table.hold([query, column])})) GROUP BY query"
    )
    are_whole, rises, falls, are_places, highest = table.database.rows(
        f"SELECT bool_and(are_whole), sum(rises), sum(falls), bool_and(are_places), max(highest) FROM ({by_query})"
    )[0]
    return NumberOrder(bool(are_whole), rises, falls, are_places=bool(are_whole and are_places), highest=highest or 0)


def columns_renamed(table: Table, value_names: Mapping[int, str]) -> dict[str, int]:
    """Every column by its new name. One that had such a name, like the query's text, gives it up."""
    new_names: dict[int | None, str] = {
        column_named(table.names, run_columns.QUERY_NAMES): "query",
        column_named(table.names, run_columns.DOCUMENT_NAMES): "document",
    }
    new_names.update(value_names.items())
    columns = {}
    for column, name in enumerate(table.names):
        own_name = f"{name} (as written)" if name_key(name) in new_names.values() else name
        columns[new_names.get(column, own_name)] = column
    return columns


def with_columns(table: Table, columns: Mapping[str, int], notes: Sequence[str] = ()) -> Table:
    types = [table.types[column] for column in columns.values()]
    sql = f"SELECT {select_list(columns)} FROM {table.hold(table.all_columns)}"
    return stored_table(table, tuple(columns), types, sql, notes)


def select_list(columns: Mapping[str, int]) -> str:
    return ", ".join(f"c{column} AS c{place}" for place, column in enumerate(columns.values()))


def stored_table(table: Table, names: Sequence[str], types: Sequence[str], sql: str, notes: Sequence[str]) -> Table:
    """The result of a query over a table, as a table of the same file."""
    lease = table.database.lease()
    table.database.run(f"CREATE TABLE {lease.name} AS {sql}")
    part = TablePart(
        names=tuple(names),
        types=tuple(types),
        sql=lease.name,
        separator=table.separator,
        encoding=table.encoding,
        sheets=table.sheets,
        leases=(lease,),
    )
    return Table(table.database, table.name, [part], (*table.notes, *notes), table.signatures)
