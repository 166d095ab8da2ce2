"""A column's numbers, as the engine reads them."""

import re
from contextlib import suppress

import ibis
import numpy as np
from ibis.expr import datatypes as dt
from ibis.expr import types as ir

from misslens.core.errors import InputError
from misslens.core.text import PADDING, label_key
from misslens.reading.columns.numbers import read_numbers
from misslens.reading.warehouse.conditions.columns import ONLY_COLUMN, EngineColumn
from misslens.reading.warehouse.conditions.dialects import number_literal

_PLAIN_NUMBER = "^[+-]?([0-9]{1,99}([.][0-9]{0,99})?|[.][0-9]{1,99})([eE][+-]?[0-9]{1,2})?$"
"""Every engine casts these alike, and none of them is out of range."""


def numbers_of(column: EngineColumn) -> ir.FloatingValue | None:
    """Doubles, with NULL for a missing number. None if some cell is neither a plain number nor missing."""
    numbers = _as_doubles(column)
    if numbers is None:
        return None
    # To PostgreSQL, Spark and DuckDB alike, NaN equals itself and is above every number.
    numbers = numbers.nullif(number_literal(np.nan))
    for word in column.asked.settings.missing:
        with suppress(ValueError):
            numbers = numbers.nullif(in_precision(column, float(label_key(word))))
    return numbers


def in_precision(column: EngineColumn, number: float) -> ir.FloatingValue:
    """A column of 32 bits is compared in 32 bits, or its 0.1 would be above 0.1."""
    with np.errstate(over="ignore"):
        return number_literal(float(np.float32(number)) if column.local_type == "FLOAT" else number)


def _as_doubles(column: EngineColumn) -> ir.FloatingValue | None:
    kind = column.value.type()
    if kind.is_boolean():
        return column.value.cast(dt.int32).cast(dt.float64)
    if kind.is_decimal():
        # Not every engine's own cast gives the nearest double.
        return column.text.cast(dt.float64)
    if kind.is_numeric():
        return column.value.cast(dt.float64)
    if not kind.is_string() or not _first_cells_are_plain(column):
        return None
    is_missing = column.is_word_for_missing()
    if column.asked.has_row(~is_missing & ~column.trimmed.re_search(_PLAIN_NUMBER)):
        return None
    return is_missing.ifelse(ibis.null(), column.trimmed).cast(dt.float64)


def _first_cells_are_plain(column: EngineColumn) -> bool:
    """To the file reader, 12.500 may be twelve thousand five hundred."""
    settings = column.asked.settings
    table = column.first_cells.table
    try:
        numbers = read_numbers(table, ONLY_COLUMN, settings.decimal, settings.missing)
    except InputError:
        return False
    cells = [cell.strip(PADDING) for cell in table.column_sample(ONLY_COLUMN)]
    return settings.decimal != "comma" and all(
        np.isnan(number) or (re.match(_PLAIN_NUMBER, cell) and float(cell) == number)
        for cell, number in zip(cells, numbers, strict=True)
    )
