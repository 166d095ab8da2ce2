"""Fetching source rows by number."""

from collections.abc import Iterable, Sequence
from typing import Any

from misslens.reading.table import Table

_LONGEST_DIRECT = 2


def fetch(
    table: Table, rows: Sequence[int], expressions: Sequence[str], columns: Iterable[int]
) -> list[tuple[Any, ...]]:
    """The expressions' values in each of these rows, in the order asked for."""
    if not len(rows):
        return []
    select = f"SELECT rowid, {', '.join(expressions)} FROM {table.hold(columns)} WHERE "
    if len(rows) <= _LONGEST_DIRECT:
        sql = " UNION ALL ".join(f"{select} rowid = {int(row)}" for row in rows)
    else:
        # A plain IN list is compared with every row; a join on the list skips whole blocks.
        numbers = ",".join(map(str, rows))
        sql = f"{select} rowid IN (SELECT CAST(unnest(string_split('{numbers}', ',')) AS BIGINT))"
    found = {values[0]: values[1:] for values in table.database.rows(sql)}
    return [found[row] for row in rows]


def fetch_texts(table: Table, rows: Sequence[int]) -> list[tuple[str, ...]]:
    return fetch(table, rows, [f"coalesce({table.text(c)}, '')" for c in table.everything], table.everything)
