"""Columns of numbers. A quick cast reads most of them, and `formatted_numbers` reads the rest."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from misslens.core.arrays import Floats
from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.core.text import DATABASE_NULL, MISSING_MARKS, label_key, looks_like_number
from misslens.evaluation.data.detection_limits import DetectionLimit
from misslens.reading.columns.cells import filled_sample, is_missing_sql
from misslens.reading.columns.formatted_numbers import NAN_SQL, NotANumber, read_formatted_numbers
from misslens.reading.columns.number_column import NumberColumn
from misslens.reading.engine.column_cache import Key
from misslens.reading.engine.table import Table
from misslens.reading.engine.table_part import SHEET, TEXT
from misslens.settings.settings import Settings

_CAST_FAILED = -1.2345678901234e308
"""Marks a cell that the quick cast cannot read. A cell that really holds this number is merely read more slowly."""
_NUMERIC_TYPES = re.compile(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|DOUBLE|BOOLEAN")
_BARE_DECIMAL_COMMA = re.compile(r"-?(0,\d+|\d+,(\d\d?|\d{4,}))")
"""0,125 and 12,5, whose comma cannot separate thousands."""
_ANY_DECIMAL_COMMA = re.compile(r"-?[\d.]+,(\d{1,2}|\d{4,})")
"""12,5 and 1.234,5."""
_POSSIBLY_DOTTED_THOUSANDS = re.compile(r"\s*-?([1-9]\d{0,2}\.\d{3}|\d{0,3})\s*")
"""12.500 and 950."""
_ROWS_SEARCHED_FOR_COMMAS = 100


def read_numbers(table: Table, column: int, decimal: str | None, missing: Sequence[str] = ()) -> Floats:
    """Reads a column of numbers, with NaN where a cell is missing. A 32-bit column stays 32-bit.

    `decimal` is "point" or "comma", or None to infer the decimal mark. `missing` has further words for no value.
    A cell such as <15 gives the nearest number beyond its limit.
    """
    return read_number_column(table, column, decimal, missing).values


def read_exact_numbers(table: Table, column: int, settings: Settings, noun: str) -> Floats:
    """As `read_numbers`, for numbers that are calculated with, so that a limit will not do. `noun` names one."""
    numbers = read_number_column(table, column, settings.decimal, settings.missing)
    row = numbers.first_row_with_limit
    if row is not None:
        raise InputError(
            f"{table.describe_cell(column, row)}, holds {quoted(table.cell(column, row))}, which is a limit and "
            f"not {noun}. Write a number in its place."
        )
    return numbers.values


def read_limits(table: Table, name: str | None, settings: Settings, words: Sequence[str]) -> tuple[DetectionLimit, ...]:
    """The limits in a column that has been read as scores, among these `words`. Decisions have none."""
    if name is None:
        return ()
    column = table.find_column(name)
    is_cached = numbers_cache_key(column, settings.decimal, settings.missing) in table.cache
    if not is_cached and not _may_have_limits(table, column):
        return ()
    missing = settings.missing if is_cached else (*settings.missing, *words)
    try:
        return read_number_column(table, column, settings.decimal, missing).limits
    except NotANumber:
        return ()


def _may_have_limits(table: Table, column: int) -> bool:
    """A column that was read without being held was read by the quick cast, which takes no limit."""
    if not table.holds([column]):
        return False
    has_sign = f"regexp_matches({table.text_sql(column)}, '[<>≤≥]')"
    return bool(table.database.rows(f"SELECT 1 FROM {table.hold([column])} WHERE {has_sign} LIMIT 1"))


def read_number_column(table: Table, column: int, decimal: str | None, missing: Sequence[str]) -> NumberColumn:
    def read() -> NumberColumn:
        cast = quick_cast_sql(table, column, decimal, missing)
        if cast is not None:
            values = table.select([cast], [column])[0]
            if cast_succeeded(values):
                return without_missing_codes(NumberColumn(values), missing)
        return without_missing_codes(read_formatted_numbers(table, column, decimal, missing), missing)

    return table.cached(numbers_cache_key(column, decimal, missing), read)


def numbers_cache_key(column: int, decimal: str | None, missing: Sequence[str]) -> Key:
    return ("numbers", column, decimal, tuple(missing))


def without_missing_codes(numbers: NumberColumn, missing: Sequence[str]) -> NumberColumn:
    """A word for no value may be a number, such as -999. It then stands for -999.0 too, in a column of any type."""
    values = numbers.values
    for word in missing:
        with suppress(ValueError), np.errstate(over="ignore"):
            code = values.dtype.type(label_key(word))
            values = np.where(values == code, values.dtype.type(np.nan), values)
    return replace(numbers, values=values)


def quick_cast_sql(table: Table, column: int, decimal: str | None, missing: Sequence[str]) -> str | None:
    """SQL that casts the column to numbers, or None if the first rows already show that a cast could misread it.

    Check what the SQL returns with `cast_succeeded`.
    """
    sql_type = table.types[column]
    if sql_type == "FLOAT":
        return f"coalesce(c{column}, 'nan'::FLOAT)"
    if _NUMERIC_TYPES.fullmatch(sql_type):
        return f"coalesce(CAST(c{column} AS DOUBLE), {NAN_SQL})"

    may_use_decimal_comma = sql_type == TEXT and table.origins[column] != SHEET and decimal != "point"
    if may_use_decimal_comma:
        if decimal == "comma" or _has_bare_decimal_commas(table, column):
            return _text_cast_sql(table, column, f"replace(c{column}, ',', '.')", missing, also_failing_on=".")
        if _points_may_separate_thousands(table, column):
            return None
    return _text_cast_sql(table, column, table.text_sql(column), missing)


def cast_succeeded(values: Floats) -> bool:
    """Whether the SQL of `quick_cast_sql` read every cell."""
    if values.dtype == np.float32:
        return True
    return not (values == _CAST_FAILED).any()


def _text_cast_sql(
    table: Table, column: int, digits_sql: str, missing: Sequence[str], *, also_failing_on: str = ""
) -> str:
    """SQL that gives a cell's number, NaN for a missing cell, and _CAST_FAILED for any other."""
    # DuckDB would read 1_2 as twelve.
    failing_marks = "_" + also_failing_on
    has_failing_mark = " OR ".join(f"contains({table.text_sql(column)}, '{mark}')" for mark in failing_marks)
    marks = MISSING_MARKS if _shows_numbers_other_than_one(table, column) else (DATABASE_NULL,)
    is_missing = is_missing_sql(table.trimmed_sql(column), [*marks, *missing])
    marker = f"CASE WHEN {is_missing} THEN {NAN_SQL} ELSE {_CAST_FAILED!r} END"
    number = f"coalesce(TRY_CAST({digits_sql} AS DOUBLE), {marker})"
    return f"CASE WHEN {has_failing_mark} THEN {marker} ELSE {number} END"


def _shows_numbers_other_than_one(table: Table, column: int) -> bool:
    """If the first rows do not, it takes the whole column to tell what a dash means."""
    return any(looks_like_number(cell) and label_key(cell) != "1" for cell in table.column_sample(column))


def _has_bare_decimal_commas(table: Table, column: int) -> bool:
    return any(_BARE_DECIMAL_COMMA.fullmatch(cell) for cell in table.column_sample(column))


def _points_may_separate_thousands(table: Table, column: int) -> bool:
    """Whether the column's 1.234 could be more than a thousand."""
    cells = []
    for cell in filter(looks_like_number, filled_sample(table, column)):
        if not _POSSIBLY_DOTTED_THOUSANDS.fullmatch(cell):
            return False
        cells.append(cell)

    # Whatever writes 950 without decimals does not write twelve and a half as 12.500.
    has_whole_number = any("." not in cell for cell in cells)
    has_trailing_zero = any("." in cell and cell.endswith("0") for cell in cells)
    if has_whole_number and has_trailing_zero:
        return True

    # Programs that write decimal commas separate their columns with semicolons.
    return table.origins[column] == ";" or _any_column_has_decimal_commas(table)


def _any_column_has_decimal_commas(table: Table) -> bool:
    for row in table.sample[:_ROWS_SEARCHED_FOR_COMMAS]:
        if any(_ANY_DECIMAL_COMMA.fullmatch(cell.strip()) for cell in row):
            return True
    return False
