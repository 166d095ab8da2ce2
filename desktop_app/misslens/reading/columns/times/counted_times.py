"""Times written as a count: seconds or their fractions since 1970, or a spreadsheet's days since 1900."""

import re
from collections.abc import Sequence

import numpy as np

from misslens.core.arrays import Floats, Mask
from misslens.core.errors import InputError, Question
from misslens.core.text import looks_like_date, looks_like_number
from misslens.core.times import DAY, NO_TIME
from misslens.reading.columns.cells import DescribeFirst
from misslens.reading.columns.numbers import read_exact_numbers
from misslens.reading.columns.times.raw_times import RawTimes
from misslens.reading.engine.table import Table
from misslens.settings.settings import Settings

_SPREADSHEET = "spreadsheet"
MICROSECONDS_PER_UNIT = {"seconds": 1e6, "milliseconds": 1e3, "microseconds": 1, "nanoseconds": 1e-3}
_UNITS = (*MICROSECONDS_PER_UNIT, _SPREADSHEET)
_SPREADSHEET_DAY_OF_1970 = 25569

_LIKELY_MICROSECONDS = (1e14, 1e16)
"""From 1973 to 2286. No two units give the same count within this range, so the size of a count tells its unit."""
_LIKELY_SPREADSHEET_DAYS = (3e4, 6e4)
"""From 1982 to 2064."""
_START_OF_YEAR_1 = -62135596800e6
_LAST_DAY_OF_YEAR_9999 = 253402214400e6

_DATE_WITHOUT_SEPARATORS = re.compile(r"(19|20)\d\d[01]\d[0-3]\d(\d{4}|\d{6})?")


def look_like_counts(cells: Sequence[str], settings: Settings) -> bool:
    """Whether the cells are all numbers. 20240531 is a date and not a count, unless a unit is stated."""
    if not settings.time_unit and all(_DATE_WITHOUT_SEPARATORS.fullmatch(cell) for cell in cells):
        return False
    return all(looks_like_number(cell) and not looks_like_date(cell) for cell in cells)


def read_counted_times(table: Table, column: int, settings: Settings, describe_first: DescribeFirst) -> RawTimes:
    counts = read_exact_numbers(table, column, settings, "a time").astype(float)
    has_time = ~np.isnan(counts)
    unit = settings.time_unit
    if unit is None:
        unit = infer_unit(counts, has_time, describe_first)

    microseconds = _to_microseconds(counts, unit)
    out_of_range = (microseconds < _START_OF_YEAR_1) | (microseconds > _LAST_DAY_OF_YEAR_9999)
    if out_of_range.any():
        raise InputError(f"{describe_first(out_of_range)}, which is no date in {unit}.", "Correct --time-unit.")

    whole_microseconds = np.where(has_time, np.nan_to_num(microseconds).astype(np.int64), NO_TIME)
    return RawTimes.all_alike(whole_microseconds, are_instants=unit != _SPREADSHEET)


def infer_unit(counts: Floats, has_time: Mask, describe_first: DescribeFirst) -> str:
    """Finds the unit in which every count is a likely date, or asks for it."""
    for unit in _UNITS:
        if _is_likely_date(counts, unit)[has_time].all():
            return unit
    raise Question(
        f"{describe_first(has_time)}. In what unit are these times?",
        "Give --time-unit seconds, milliseconds, microseconds, nanoseconds or spreadsheet.",
        [(unit.capitalize(), {"time_unit": unit}) for unit in _UNITS],
    )


def _is_likely_date(counts: Floats, unit: str) -> Mask:
    if unit == _SPREADSHEET:
        earliest, latest = _LIKELY_SPREADSHEET_DAYS
        return (counts >= earliest) & (counts < latest)
    earliest, latest = _LIKELY_MICROSECONDS
    unit_length = MICROSECONDS_PER_UNIT[unit]
    return (counts >= earliest / unit_length) & (counts < latest / unit_length)


def _to_microseconds(counts: Floats, unit: str) -> Floats:
    with np.errstate(over="ignore"):
        if unit == _SPREADSHEET:
            # A spreadsheet's fraction of a day is good only to the millisecond.
            milliseconds_per_day = DAY / 1000
            return np.round((counts - _SPREADSHEET_DAY_OF_1970) * milliseconds_per_day) * 1000
        return np.round(counts * MICROSECONDS_PER_UNIT[unit])
