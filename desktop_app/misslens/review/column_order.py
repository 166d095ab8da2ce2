"""Sorts rows by one source column: as times, as numbers, or as text without regard to case."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

import numpy as np

from misslens.core.arrays import Array, Ints
from misslens.core.errors import InputError
from misslens.evaluation.data.grouping import MOST_GROUPS, narrow_codes
from misslens.reading.columns.categories import estimate_distinct_values, looks_numeric, read_categories
from misslens.reading.columns.numbers import read_numbers
from misslens.reading.engine.database import sql_literal
from misslens.reading.engine.table import Table
from misslens.reading.loading import LoadedData
from misslens.review.source_rows import fetch_values, rows_condition

MAX_LISTED_ROWS = 300_000
"""The most rows that a query lists by number. For more than this, the whole table is sorted."""
ROWS_PER_SORT = 2_000_000
"""DuckDB takes over 100 bytes a row to sort text, so a whole table is sorted in ranges of about this many rows."""
_RANGE_SAMPLE_SIZE = 1000
"""About how many texts are sampled to choose the boundaries of those ranges."""


def order_of_texts(texts: Sequence[str]) -> Ints:
    """The indexes that sort these texts without regard to case."""
    order = sorted(range(len(texts)), key=lambda index: texts[index].lower())
    return np.array(order, np.int64)


def order_by_column(loaded: LoadedData, column: int, rows: Ints) -> Ints:
    """The indexes into `rows` that sort them by this column, in ascending order."""
    table = loaded.table
    dataset = loaded.dataset
    if dataset.times is not None and table.names[column] == loaded.settings.time:
        return _stable_order(dataset.times.instant[rows])
    if looks_numeric(table, column, loaded.settings.missing):
        # A column that only looked numeric is sorted as text.
        with suppress(InputError):
            return _stable_order(read_numbers(table, column, loaded.settings.decimal, loaded.settings.missing)[rows])
    if estimate_distinct_values(table, column) <= MOST_GROUPS:
        return _order_by_category(table, column, rows)
    return _stable_order(_rank_texts(table, column, rows, row_count=len(dataset))[rows])


def _stable_order(values: Array) -> Ints:
    return np.argsort(values, kind="stable")


def _order_by_category(table: Table, column: int, rows: Ints) -> Ints:
    """Sorts the few distinct values once, and then the rows by the ranks of their values."""
    categories = read_categories(table, column)
    rank_by_code = np.argsort(order_of_texts(categories.values))
    narrow_ranks = narrow_codes(rank_by_code, len(rank_by_code))
    return _stable_order(narrow_ranks[categories.codes[rows]])


def _rank_texts(table: Table, column: int, rows: Ints, *, row_count: int) -> Ints:
    """The rank of each source row's text. When `rows` are few, only they are ranked."""
    sort_key = f"lower({table.trimmed_sql(column)})"
    if len(rows) <= MAX_LISTED_ROWS:
        conditions = _listed_row_conditions(rows)
    else:
        boundaries = _choose_range_boundaries(table, column, sort_key, row_count)
        conditions = _range_conditions(sort_key, boundaries)

    select = f"SELECT CAST(rowid AS INTEGER) FROM {table.hold([column])}"
    ranks = np.zeros(row_count, np.int32)
    first_rank = 0
    for condition in conditions:
        (sorted_rows,) = table.database.arrays(f"{select} WHERE {condition} ORDER BY {sort_key}, rowid")
        next_rank = first_rank + len(sorted_rows)
        ranks[sorted_rows] = np.arange(first_rank, next_rank, dtype=np.int32)
        first_rank = next_rank
    return ranks


def _listed_row_conditions(rows: Ints) -> list[str]:
    """One SQL condition that selects these rows, or no condition if none of them is in the source."""
    source_rows = rows[rows >= 0].tolist()
    if not source_rows:
        return []
    return [rows_condition(source_rows)]


def _choose_range_boundaries(table: Table, column: int, sort_key: str, row_count: int) -> list[str]:
    """The lowest text of each range, chosen from a sample so that a range holds about `ROWS_PER_SORT` rows."""
    row_step = row_count // _RANGE_SAMPLE_SIZE + 1
    sampled_rows = fetch_values(table, range(0, row_count, row_step), [sort_key], [column])
    sample = sorted(text for (text,) in sampled_rows)
    samples_per_range = len(sample) * ROWS_PER_SORT // row_count + 1
    return ["", *sample[samples_per_range::samples_per_range]]


def _range_conditions(sort_key: str, boundaries: Sequence[str]) -> list[str]:
    """An SQL condition for each range, in order. The last range has no upper end."""
    literals = [sql_literal(boundary) for boundary in boundaries]
    conditions = [f"{sort_key} >= {low} AND {sort_key} < {high}" for low, high in pairwise(literals)]
    conditions.append(f"{sort_key} >= {literals[-1]}")
    return conditions
