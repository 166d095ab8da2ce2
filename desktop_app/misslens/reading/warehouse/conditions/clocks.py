"""A column's times, as the engine reads them: whole microseconds since 1970, on which all engines reckon alike."""

import re
from typing import NamedTuple

import ibis
import numpy as np
from ibis.expr import types as ir

from misslens.core.formatting import format_time, quoted
from misslens.core.text import PADDING
from misslens.core.times import DAY, HOUR, WEEK
from misslens.reading.columns.cells import filled_sample
from misslens.reading.columns.times.counted_times import MICROSECONDS_PER_UNIT, infer_unit, look_like_counts
from misslens.reading.columns.times.raw_times import RawTimes
from misslens.reading.columns.times.time_zones import SourceZone, apply_time_zones
from misslens.reading.engine.database import sql_literal
from misslens.reading.warehouse.conditions.columns import ONLY_COLUMN, EngineColumn
from misslens.reading.warehouse.conditions.numbers import numbers_of
from misslens.reading.warehouse.conditions.zones import ZoneOffsets
from misslens.reading.warehouse.engine_numbers import exact_number

_UTC = "UTC"
_YEAR = 365 * DAY
_EARLY_MONDAY = -3 * DAY - 400_000 * WEEK
"""Times are counted from here where a remainder is taken, since that of a negative number is negative."""
_EARLY_MARCH = -719_468
"""The day that began March in the year 0."""
_DATE = "[1-9][0-9]{3}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
_MINUTE = "[T ]([01][0-9]|2[0-3]):[0-5][0-9]"
_SECOND = ":[0-5][0-9]([.][0-9]{1,6})?"
_LOCAL_TIME = f"^{_DATE}({_MINUTE}({_SECOND})?)?$"
_INSTANT = f"^{_DATE}{_MINUTE}{_SECOND}(Z|[+-](0[0-9]|1[0-4])(:?[0-5][0-9])?)$"


class Clock(NamedTuple):
    """As `Times`, but in the engine, and with NULL where a row has no time."""

    instant: ir.IntegerValue
    wall: ir.IntegerValue
    zone: str | None

    @property
    def day_start(self) -> ir.IntegerValue:
        return _rounded_down(self.wall, DAY)

    @property
    def week_start(self) -> ir.IntegerValue:
        return _rounded_down(self.wall, WEEK)

    @property
    def month_start(self) -> ir.IntegerValue:
        """In days. The calendar repeats after 146,097 days, leap years after 1,461, and months after 153 from March."""
        day = self.day_start // DAY
        day_of_century = (4 * (day - _EARLY_MARCH) + 3) % 146_097 // 4
        day_of_year = (4 * day_of_century + 3) % 1461 // 4
        return day - (5 * day_of_year + 2) % 153 // 5

    @property
    def hour(self) -> ir.IntegerValue:
        return (self.wall - _EARLY_MONDAY) % DAY // HOUR

    @property
    def weekday(self) -> ir.IntegerValue:
        """From 0 for Monday."""
        return (self.wall - _EARLY_MONDAY) % WEEK // DAY


class _Stated(NamedTuple):
    """The times as the cells state them."""

    microseconds: ir.IntegerValue
    are_instants: bool


def clock_of(column: EngineColumn) -> Clock | None:
    """None unless the column holds dates, timestamps, Unix times or ISO 8601."""
    stated = _stated_times(column)
    if stated is None:
        return None
    settings = column.asked.settings
    times = stated.microseconds
    if settings.timezone in (None, _UTC):
        return Clock(times, times, _UTC if stated.are_instants else settings.timezone)
    offsets = ZoneOffsets.covering(_spans_of(column, times), settings)
    if stated.are_instants:
        return Clock(times, offsets.wall_of(times), settings.timezone)
    _check_local_times(column, times, offsets)
    return Clock(offsets.instant_of(times, takes_second=settings.repeated_hour == "second"), times, settings.timezone)


def _rounded_down(times: ir.IntegerValue, length: int) -> ir.IntegerValue:
    return times - (times - _EARLY_MONDAY) % length


def _spans_of(column: EngineColumn, times: ir.IntegerValue) -> list[tuple[int, int]]:
    """By year, so that a stray 9999-12-31 does not bring in eight thousand summers."""
    dated = column.asked.table.select(time=times).filter(ibis._.time.notnull())
    years = dated.group_by(year=_rounded_down(dated.time, _YEAR)).aggregate(low=dated.time.min(), high=dated.time.max())
    _, firsts, lasts = column.asked.fetch(years).columns
    return list(zip(firsts.to_pylist(), lasts.to_pylist(), strict=True))


def _check_local_times(column: EngineColumn, times: ir.IntegerValue, offsets: ZoneOffsets) -> None:
    """Shows the file reader a time of each hour that the clocks skipped or repeated, so that it objects."""
    if not offsets.changes:
        return
    asked = column.asked
    odd_hours = [change.odd_times for change in offsets.changes]
    earliest = [times.min(where=(times >= hour.start) & (times < hour.stop)) for hour in odd_hours]
    found = asked.fetch(asked.table.aggregate(**{f"time{number}": time for number, time in enumerate(earliest)}))
    odd_times = np.array([cells[0].as_py() for cells in found.columns if cells[0].is_valid], np.int64)

    def describe_first(rows: np.ndarray) -> str:
        time = format_time(int(odd_times[rows][0]))
        return f"{column.first_cells.table.describe_cell(ONLY_COLUMN, 0)}, holds {quoted(time)}"

    zone = SourceZone(asked.settings.timezone, "timezone")
    apply_time_zones(RawTimes.all_alike(odd_times, are_instants=False), zone, asked.settings, describe_first)


def _stated_times(column: EngineColumn) -> _Stated | None:
    kind = column.value.type()
    if kind.is_timestamp() or kind.is_date():
        return _typed_times(column)
    cells = filled_sample(column.first_cells.table, ONLY_COLUMN)
    cells = [cell for cell in cells if cell not in column.asked.settings.missing]
    if not cells:
        return None
    if look_like_counts(cells, column.asked.settings):
        return _counted_times(column, cells[0])
    return _iso_times(column, cells) if kind.is_string() else None


def _typed_times(column: EngineColumn) -> _Stated:
    times = column.dialect.microseconds(column.value)
    # A word for no value may itself be a time, such as 1900-01-01 00:00:00.
    for word in column.asked.settings.missing:
        literal = sql_literal(word.strip(PADDING))
        time = f"TRY_CAST({literal} AS {column.local_type})"
        sql = f"SELECT TRY(epoch_us({time})) WHERE CAST({time} AS VARCHAR) = {literal}"
        for (microseconds,) in column.asked.first_rows.database.rows(sql):
            times = times.nullif(microseconds)
    return _Stated(times, are_instants=column.holds_instants)


def _counted_times(column: EngineColumn, example: str) -> _Stated | None:
    counts = numbers_of(column)
    if counts is None:
        return None
    asked = column.asked
    unit = asked.settings.time_unit
    if unit is None:
        ends = asked.fetch(asked.table.aggregate(low=counts.min(), high=counts.max()))
        extremes = np.array([cells[0].as_py() for cells in ends.columns], float)
        description = f"{column.first_cells.table.describe_cell(ONLY_COLUMN, 0)}, holds {quoted(example)}"
        unit = infer_unit(extremes, ~np.isnan(extremes), lambda _rows: description)
    if unit not in MICROSECONDS_PER_UNIT:
        return None
    # The file reader refuses a count that is no date. It must not overflow before that.
    microseconds = (counts * exact_number(MICROSECONDS_PER_UNIT[unit])).clip(_EARLY_MONDAY, -2 * _EARLY_MONDAY)
    return _Stated(microseconds.round(), are_instants=True)


def _iso_times(column: EngineColumn, first_cells: list[str]) -> _Stated | None:
    are_instants = bool(re.match(_INSTANT, first_cells[0]))
    pattern = _INSTANT if are_instants else _LOCAL_TIME
    if not all(re.match(pattern, cell) for cell in first_cells):
        return None
    is_missing = column.is_word_for_missing
    if column.asked.has_row(~is_missing & ~column.trimmed.re_search(pattern)):
        return None
    text = is_missing.ifelse(ibis.null(), column.trimmed)
    times = column.dialect.time_in(text, has_offset=are_instants)
    return _Stated(column.dialect.microseconds(times), are_instants)
