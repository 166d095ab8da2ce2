"""The column that says which rows are related. It can have millions of values, none of which is ever shown."""

from collections.abc import Sequence

import numpy as np

from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.core.text import MISSING_MARKS
from misslens.evaluation.data.grouping import EMPTY_CODE, Grouping
from misslens.reading.columns.cells import is_missing_sql
from misslens.reading.engine.table import Table


def read_clusters(table: Table, column: int, missing: Sequence[str]) -> Grouping:
    """The values are left blank. A word for no value, such as R's NA, names no cluster."""
    return table.cached(("clusters", column, tuple(missing)), lambda: _number_values(table, column, missing))


def _number_values(table: Table, column: int, missing: Sequence[str]) -> Grouping:
    """In the order of their texts, so that a seed holds out the same clusters whatever the order of the rows."""
    cells = f"SELECT rowid AS place, {table.trimmed_sql(column)} AS name FROM {table.hold([column])}"
    has_no_value = is_missing_sql("name", [*MISSING_MARKS, *missing])
    code = f"CASE WHEN {has_no_value} THEN {EMPTY_CODE} ELSE dense_rank() OVER (ORDER BY name) END"
    rows, ranks = table.database.arrays(f"SELECT place, CAST({code} AS INTEGER) AS code FROM ({cells})")
    if not ranks.any():
        raise InputError(
            f"Column {quoted(table.names[column])} of {table.name} is empty, so it names no cluster.",
            "Name another with --cluster, or leave that out.",
        )
    codes = np.empty(len(rows), np.int32)
    codes[rows] = ranks
    return Grouping(table.names[column], codes, ("",) * (int(codes.max()) + 1))
