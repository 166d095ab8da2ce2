"""A column's numbers in the engine, where it reads them as the file reader would."""

import numpy as np
from ibis.expr import types as ir

from misslens.reading.columns.numbers import read_numbers
from misslens.reading.engine.table_part import TEXT
from misslens.reading.warehouse.conditions.columns import ONLY_COLUMN, EngineColumn
from misslens.reading.warehouse.engine_numbers import exact_number, numbers_in, precision_of


def numbers_of(column: EngineColumn) -> ir.FloatingValue | None:
    """Doubles, with NULL for a missing number. None if some cell is neither a plain number nor missing."""
    kind = column.value.type()
    if not (kind.is_numeric() or kind.is_boolean() or kind.is_string()):
        return None
    if column.local_type == TEXT and not _first_cells_are_plain(column):
        return None
    numbers, words = numbers_in(column.value, column.asked.settings.missing)
    if words is not None and column.asked.has_row(words.notnull() & ~column.is_word_for_missing):
        return None
    return numbers


def in_precision(column: EngineColumn, number: float) -> ir.FloatingValue:
    """A column of 32 bits is compared in 32 bits, or its 0.1 would be above 0.1."""
    with np.errstate(over="ignore"):
        return exact_number(precision_of(column.value).type(number))


def _first_cells_are_plain(column: EngineColumn) -> bool:
    """To the file reader, 12.500 may be twelve thousand five hundred."""
    settings = column.asked.settings
    if settings.decimal == "comma":
        return False
    table = column.first_cells.table
    try:
        numbers = read_numbers(table, ONLY_COLUMN, settings.decimal, settings.missing)
        cells = zip(table.column_sample(ONLY_COLUMN), numbers, strict=True)
        return all(np.isnan(number) or float(cell) == number for cell, number in cells)
    except ValueError:
        return False
