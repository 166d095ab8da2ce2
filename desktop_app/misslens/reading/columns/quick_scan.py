"""The fast path: the roles of a large, regular file, converted in one pass and with as little text kept as can be."""

from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Array, Floats, Ints
from misslens.evaluation.data.grouping import EMPTY_CODE, Grouping
from misslens.reading.columns.conversion import Conversion
from misslens.reading.columns.number_column import NumberColumn
from misslens.reading.columns.numbers import cast_succeeded, numbers_cache_key, quick_cast_sql, without_missing_codes
from misslens.reading.columns.quick_categories import quick_category_conversion, quick_label_conversion
from misslens.reading.columns.times.time_column import quick_time_conversion
from misslens.reading.engine.table import Table
from misslens.settings.settings import Settings


class RoleColumns(NamedTuple):
    """The columns that some settings read, by what is made of them. One column can be of several kinds."""

    labels: list[int]
    numbers: list[int]
    times: list[int]
    categories: list[int]
    texts: list[int]
    """Those whose readers need the text itself."""


def quick_scan(table: Table, columns: RoleColumns, settings: Settings) -> None:
    """Leaves the converted columns in the table's cache, and holds the others.

    A column with any oddity is held too. Its usual reader then deals with it as in a small file.
    """
    labels = {column: quick_label_conversion(table, column, settings) for column in columns.labels}
    numbers = {column: _number_conversion(table, column, settings) for column in columns.numbers}
    times = {column: quick_time_conversion(table, column, settings.missing) for column in columns.times}
    categories = {column: quick_category_conversion(table, column, settings) for column in columns.categories}
    planned = [*labels.items(), *numbers.items(), *times.items(), *categories.items()]
    conversions = [conversion for _, conversion in planned if conversion is not None]
    held = {*columns.texts, *(column for column, conversion in planned if conversion is None)}

    # It takes a label and a number to tell that a line is a row.
    if any(labels.values()) and any(numbers.values()) and not table.holds(_unread_columns(table, conversions)):
        _scan(table, conversions, sorted(held))
    table.hold(held | _unread_columns(table, conversions))


def _unread_columns(table: Table, conversions: list[Conversion]) -> set[int]:
    return {conversion.column for conversion in conversions if conversion.cache_key not in table.cache}


def _scan(table: Table, conversions: list[Conversion], held: list[int]) -> None:
    """The first two conversions are those of the label and of a number. Any other that is cached is left out."""
    label, number, *others = conversions
    conversions = [label, number, *(other for other in others if other.cache_key not in table.cache)]

    def failed_columns(arrays: list[Array]) -> list[int]:
        pairs = zip(conversions, arrays, strict=True)
        return [conversion.column for conversion, values in pairs if not conversion.succeeded(values)]

    def are_rows(arrays: list[Array]) -> bool:
        if failed_columns(arrays):
            return False
        label_codes, numbers, *_ = arrays
        return not (table.separator and _may_have_blank_lines(label, label_codes, numbers))

    expressions = [conversion.sql for conversion in conversions]
    scanned = {conversion.column for conversion in conversions}
    arrays = table.passes.scan_and_hold(expressions, scanned, held, are_rows)
    if not are_rows(arrays):
        # Holding leaves out the lines that are no rows. If there were none, the other columns are good.
        held_table = table.hold([*held, *failed_columns(arrays)] or [label.column])
        if table.database.scalar(f"SELECT count(*) FROM {held_table}") != len(arrays[0]):
            return
    for conversion, values in zip(conversions, arrays, strict=True):
        if conversion.succeeded(values) and conversion.cache_key not in table.cache:
            table.cache.put(conversion.cache_key, conversion.to_cached(values))


def _number_conversion(table: Table, column: int, settings: Settings) -> Conversion | None:
    """None if the column needs more than a cast."""
    cast = quick_cast_sql(table, column, settings.decimal, settings.missing)
    if cast is None:
        return None

    def to_cached(values: Floats) -> NumberColumn:
        return without_missing_codes(NumberColumn(values), settings.missing)

    cache_key = numbers_cache_key(column, settings.decimal, settings.missing)
    return Conversion(column, cast, cast_succeeded, cache_key, to_cached)


def _may_have_blank_lines(label: Conversion, label_codes: Ints, numbers: Floats) -> bool:
    """A row with neither a label nor a number may be a line of bare separators, which the scan does not leave out."""
    without_number: Grouping = label.to_cached(label_codes[np.isnan(numbers)])
    return bool((without_number.codes == EMPTY_CODE).any())
