"""What a condition can ask of a column of times: the hour, the weekday, and how it lies to a date."""

import calendar
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints, blocks
from misslens.core.times import DAY, EPOCH, HOUR, NO_TIME

_WEEKDAY_OF_DAY_ZERO = 3
"""1970 began on a Thursday."""
_WEEKDAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_FEWEST_WEEKDAY_LETTERS = 2
_ISO_MONTH = re.compile(r"\d{4}-\d\d")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")


class TimeSpan(NamedTuple):
    """The times that a typed month, day or moment stands for: from `start` up to, and without, `end`."""

    start: int
    end: int
    has_offset: bool = False


def hours_of(wall: Ints) -> Floats:
    """From 0 to 23, and NaN for a missing time."""
    return _unless_missing(lambda times: times // HOUR % 24, wall)


def weekdays_of(wall: Ints) -> Floats:
    """From 0 for Monday to 6, and NaN for a missing time."""
    return _unless_missing(lambda times: (times // DAY + _WEEKDAY_OF_DAY_ZERO) % 7, wall)


def _unless_missing(part_of: Callable[[Ints], Ints], wall: Ints) -> Floats:
    floats = np.empty(len(wall), np.float32)
    for block in blocks(len(wall)):
        floats[block] = part_of(wall[block])
    floats[wall == NO_TIME] = np.nan
    return floats


def parse_weekday(text: str) -> int | None:
    """Takes Sat or Saturday. It takes no number, because people count from different days."""
    letters = text.strip().lower()
    if len(letters) < _FEWEST_WEEKDAY_LETTERS:
        return None
    return next((number for number, name in enumerate(_WEEKDAY_NAMES) if name.startswith(letters)), None)


def parse_time_span(text: str) -> TimeSpan | None:
    """Takes 2025-09, 2025-09-15 or 2025-09-15 14:30, perhaps with seconds and an offset."""
    text = text.strip()
    is_month = bool(_ISO_MONTH.fullmatch(text))
    if not is_month and not _ISO_DAY.match(text):
        return None
    try:
        time = datetime.fromisoformat(f"{text}-01" if is_month else text)
    except ValueError:
        return None
    start = (time.replace(tzinfo=time.tzinfo or UTC) - EPOCH) // timedelta(microseconds=1)
    if is_month:
        _, day_count = calendar.monthrange(time.year, time.month)
        return TimeSpan(start, start + day_count * DAY)
    if _ISO_DAY.fullmatch(text):
        return TimeSpan(start, start + DAY)
    return TimeSpan(start, start + 1, has_offset=time.tzinfo is not None)
