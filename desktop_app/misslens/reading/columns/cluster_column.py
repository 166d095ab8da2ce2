"""The column that says which rows are related. It can have millions of values, none of which is ever shown."""

from collections.abc import Sequence

import numpy as np

from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.core.text import MISSING_MARKS
from misslens.evaluation.data.grouping import EMPTY_CODE, Grouping
from misslens.reading.columns.cells import is_missing_sql
from misslens.reading.engine.table import Table

_NUMBER_TYPES = ("INTEGER", "BIGINT", "UINTEGER", "UBIGINT", "DOUBLE")


def read_clusters(table: Table, column: int, missing: Sequence[str]) -> Grouping:
    """The values are left blank. A word for no value, such as R's NA, names no cluster."""
    return table.cached(("clusters", column, tuple(missing)), lambda: _number_values(table, column, missing))


def _number_values(table: Table, column: int, missing: Sequence[str]) -> Grouping:
    """In the order of their texts, so that a seed holds out the same clusters whatever the order of the rows."""
    held = table.hold([column])
    # Numbers are much quicker to match than their texts.
    cell = f"c{column}" if table.types[column] in _NUMBER_TYPES else table.text_sql(column)
    distinct = f"SELECT DISTINCT {cell} AS c{column} FROM {held}"
    names = f"SELECT c{column} AS cell, {table.trimmed_sql(column)} AS name FROM ({distinct})"
    has_no_value = is_missing_sql("name", [*MISSING_MARKS, *missing])
    code = f"CASE WHEN {has_no_value} THEN {EMPTY_CODE} ELSE dense_rank() OVER (ORDER BY name) END"
    coded = f"SELECT cell, CAST({code} AS INTEGER) AS code FROM ({names})"
    rows, ranks = table.database.arrays(f"SELECT {held}.rowid, code FROM {held} JOIN ({coded}) ON {cell} = cell")
    if not ranks.any():
        raise InputError(
            f"Column {quoted(table.names[column])} of {table.name} is empty, so it names no cluster.",
            "Name another with --cluster, or leave that out.",
        )
    codes = np.full(table.database.scalar(f"SELECT count(*) FROM {held}"), EMPTY_CODE, np.int32)
    codes[rows] = ranks
    return Grouping(table.names[column], codes, ("",) * (int(codes.max()) + 1))
