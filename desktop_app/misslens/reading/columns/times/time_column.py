"""Columns of times. One way of reading serves a whole column, and where two fit, the analyst is asked.

A column is first read as `RawTimes`: from its own type, as counts (`counted_times`), as ISO 8601, or as dates in any
other layout (`written_times`). `time_zones` then turns those into instants and wall-clock times.
"""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np

from misslens.core.arrays import Ints, Mask
from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.core.text import is_missing_number, label_key
from misslens.core.times import NO_TIME
from misslens.evaluation.data.dataset import Times
from misslens.reading.columns.cells import DescribeFirst, describe_first_cell, filled_sample, is_missing_time_sql
from misslens.reading.columns.conversion import Conversion
from misslens.reading.columns.times.counted_times import look_like_counts, read_counted_times
from misslens.reading.columns.times.raw_times import RawTimes, unreadable_time_error
from misslens.reading.columns.times.time_zones import SourceZone, apply_time_zones
from misslens.reading.columns.times.written_times import read_written_times
from misslens.reading.engine.database import Database, sql_literal
from misslens.reading.engine.table import Table
from misslens.reading.engine.table_part import TEXT, TablePart
from misslens.settings.settings import Settings
from misslens.settings.spec import option_name

_SAMPLE_CELLS = 1000
_ISO_TIME = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?"
_ISO_OFFSET = r"(Z|[+-](0\d|1[0-4])(:?[0-5]\d)?)"
_SQL_TIME = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")
"""As databases and pandas write a time."""
_DAY_OR_MONTH_FIRST = re.compile(r"\d\d?[-/. ]\d\d?[-/. ]\d{2,4}\b")
_ROUNDED_BY_SPREADSHEET = re.compile(r"\d[.,]\d{1,5}E\+\d\d")
_NOT_ISO = NO_TIME + 1
"""Marks a cell that is neither missing nor an ISO time."""


def read_times(table: Table, column: int, settings: Settings, zone: str | None, zone_option: str = "timezone") -> Times:
    """Reads a column of times, whose days and weeks will be those of `settings.timezone`.

    `zone` is where the times without an offset were written, and `zone_option` is the setting that names it.
    """
    describe_first = partial(describe_first_cell, table, column)

    def read() -> Times:
        raw_times = _read_raw_times(table, column, settings, describe_first)
        return apply_time_zones(raw_times, SourceZone(zone, zone_option), settings, describe_first)

    choices = (settings.day_first, settings.month_first, settings.time_unit, settings.repeated_hour, settings.decimal)
    return table.cached(("times", column, zone, settings.timezone, choices, settings.missing), read)


def quick_time_conversion(table: Table, column: int, missing: Sequence[str]) -> Conversion | None:
    """None unless the column has a type for times, or its first rows are plainly ISO 8601."""
    if _has_time_type(table, column):
        return _typed_conversion(table, column, missing)
    missing_keys = {label_key(word) for word in missing}
    sample = [cell for cell in filled_sample(table, column) if label_key(cell) not in missing_keys]
    if not sample:
        return None
    pattern = re.compile(_iso_pattern(with_offsets=_ends_with_iso_offset(sample[0])))
    if not all(map(pattern.fullmatch, sample)):
        return None
    return _iso_conversion(table, column, missing, first_cell=sample[0])


def read_boundary(database: Database, setting: str, settings: Settings, times: Times) -> int | None:
    """Reads the time that the analyst typed for a setting, on the clock of the column of `times` that it bounds."""
    text = getattr(settings, setting)
    if text is None:
        return None
    description = f"The time boundary {option_name(setting)} is {quoted(text)}"

    def describe_first(_rows: Mask) -> str:
        return description

    raw_times = _read_raw_times(_single_cell_table(database, text), 0, settings, describe_first)
    if raw_times.microseconds[0] == NO_TIME:
        raise unreadable_time_error(description)
    if raw_times.is_instant[0] and times.zone is None:
        raise InputError(f"{description}, with an offset, but the file's times have none.", "Give --timezone.")
    boundary = apply_time_zones(raw_times, SourceZone(settings.timezone, "timezone"), settings, describe_first)
    return int(boundary.instant[0])


def describe_inferred_format(table: Table, column: int, settings: Settings) -> str | None:
    """Says by example how a column was read, if its order of day and month or its unit was inferred from the file."""
    sample = table.column_sample(column)
    missing_keys = {label_key(word) for word in settings.missing}
    filled_rows = (
        row for row, cell in enumerate(sample) if not is_missing_number(cell) and label_key(cell) not in missing_keys
    )
    row = next(filled_rows, None)
    if row is None or _has_time_type(table, column):
        return None
    cell = sample[row].strip()
    if not _format_is_inferred(cell, settings):
        return None
    times = read_times(table, column, settings, settings.timezone)
    wall_time = np.datetime64(int(times.wall[row]), "us").item()
    shown = f"{wall_time:%d %B %Y, %H:%M} {times.zone or ''}".strip()
    return f"In column {quoted(table.names[column])}, {quoted(cell)} was read as {shown}, and the other times likewise."


def _format_is_inferred(cell: str, settings: Settings) -> bool:
    order_is_stated = settings.day_first or settings.month_first
    if _DAY_OR_MONTH_FIRST.match(cell) and not order_is_stated:
        return True
    return settings.time_unit is None and look_like_counts([cell], settings)


def _single_cell_table(database: Database, text: str) -> Table:
    table_part = TablePart(names=("",), types=(TEXT,), sql=f"(SELECT {sql_literal(text)} AS c0)")
    return Table(database, "", [table_part])


def _has_time_type(table: Table, column: int) -> bool:
    return table.types[column].startswith(("TIMESTAMP", "DATE"))


def _read_raw_times(table: Table, column: int, settings: Settings, describe_first: DescribeFirst) -> RawTimes:
    """Chooses the reader that suits the column."""
    quick = quick_time_conversion(table, column, settings.missing)
    if quick is not None:
        raw_times = _convert(table, quick)
        if raw_times is not None:
            return raw_times

    sample = _first_filled_cells(table, column, settings.missing)
    if sample and all(_ROUNDED_BY_SPREADSHEET.fullmatch(cell) for cell in sample):
        raise InputError(
            f"Column {quoted(table.names[column])} of {table.name} holds times such as {quoted(sample[0])}, which a "
            "spreadsheet has rounded. Export them again with all their digits."
        )
    if sample and look_like_counts(sample, settings):
        return read_counted_times(table, column, settings, describe_first)

    if quick is None:
        # The times may begin below the table's first rows.
        raw_times = _convert(table, _iso_conversion(table, column, settings.missing, sample[0] if sample else ""))
        if raw_times is not None:
            return raw_times
    return read_written_times(table, column, sample, settings, describe_first)


def _convert(table: Table, conversion: Conversion) -> RawTimes | None:
    """None if some cell needs another reader."""

    def read() -> RawTimes | None:
        (microseconds,) = table.select([conversion.sql], [conversion.column])
        return conversion.to_cached(microseconds) if conversion.succeeded(microseconds) else None

    # Only the quick scan puts raw times into the cache.
    return table.cached(conversion.cache_key, read) if conversion.cache_key in table.cache else read()


def _first_filled_cells(table: Table, column: int, missing: Sequence[str]) -> list[str]:
    """The first cells that are not missing, however far down they begin."""
    text = table.trimmed_sql(column)
    is_missing = is_missing_time_sql(table, column, missing)
    sql = f"SELECT {text} FROM {table.hold([column])} WHERE NOT {is_missing} LIMIT {_SAMPLE_CELLS}"
    return [cell for (cell,) in table.database.rows(sql)]


def _typed_conversion(table: Table, column: int, missing: Sequence[str]) -> Conversion:
    sql_type = table.types[column]
    is_zoned = "ZONE" in sql_type or sql_type.startswith("TIMESTAMPTZ")
    epoch = f"epoch_us(c{column})"
    if sql_type.endswith("_NS"):
        # epoch_us does not take zoned nanoseconds, and a cast would round 23:59:59.999999999 into the next day.
        epoch = f"epoch_ns(CAST(c{column} AS TIMESTAMP_NS)) // 1000"
    epoch = _unless_missing_sql(table, column, f"TRY({epoch})", missing)
    return _conversion(column, f"coalesce({epoch}, {NO_TIME})", missing, are_instants=is_zoned)


def _unless_missing_sql(table: Table, column: int, time_sql: str, missing: Sequence[str]) -> str:
    """SQL that is NULL for a word for no value, which may itself be a time, such as 1900-01-01 00:00:00."""
    if not missing:
        return time_sql
    return f"CASE WHEN NOT {is_missing_time_sql(table, column, missing)} THEN {time_sql} END"


def _ends_with_iso_offset(cell: str) -> bool:
    if len(cell) <= len("2024-05-31T14:03:22"):
        return False
    return cell.endswith("Z") or cell[-len("+02:00")] in "+-"


def _iso_pattern(*, with_offsets: bool) -> str:
    return _ISO_TIME + _ISO_OFFSET if with_offsets else _ISO_TIME


def _iso_conversion(table: Table, column: int, missing: Sequence[str], first_cell: str) -> Conversion:
    """The quick reading, by DuckDB's cast. It fails unless every filled cell is plainly ISO 8601.

    The cast is trusted with nothing else, because it drops "PM" and takes 05/06/24 for the year 5.
    """
    with_offsets = _ends_with_iso_offset(first_cell)
    text = table.text_sql(column)
    time = f"TRY_CAST({text} AS {'TIMESTAMPTZ' if with_offsets else 'TIMESTAMP'})"
    is_iso = f"regexp_full_match({text}, {sql_literal(_iso_pattern(with_offsets=with_offsets))})"
    if _SQL_TIME.fullmatch(first_cell):
        # To write the time out again and compare is much quicker than the pattern, and proves as much.
        is_written_alike = f"strlen({text}) = {len(first_cell)} AND CAST({time} AS VARCHAR) = {text}"
        is_iso = f"CASE WHEN {is_written_alike} THEN true ELSE {is_iso} END"
    iso_time = _unless_missing_sql(table, column, f"CASE WHEN {is_iso} THEN epoch_us({time}) END", missing)
    marker = f"CASE WHEN {is_missing_time_sql(table, column, missing)} THEN {NO_TIME} ELSE {_NOT_ISO} END"
    return _conversion(column, f"coalesce({iso_time}, {marker})", missing, are_instants=with_offsets)


def _conversion(column: int, sql: str, missing: Sequence[str], *, are_instants: bool) -> Conversion:
    cache_key = ("raw times", column, tuple(missing))
    return Conversion(column, sql, _all_were_read, cache_key, partial(RawTimes.all_alike, are_instants=are_instants))


def _all_were_read(microseconds: Ints) -> bool:
    return not (microseconds == _NOT_ISO).any()
