"""Short digests of cells, which agree however an export spells a number, a time or a text.

Projects store them, so a spelling that is read here must go on being read in the same way.
"""

import re
import zlib
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import numpy as np
from dateutil import parser

from misslens.core.text import looks_like_date
from misslens.core.times import EPOCH

_MISSING = {"", "na", "nan", "nat", "null", "none", "n/a", "#n/a", "-", ".", "\\n"}
_TRUTH_VALUES = {"true": "1", "yes": "1", "false": "0", "no": "0"}
_NUMBER = re.compile(r"[-+($€£¥\s]*(?P<digits>[.,]?[0-9][0-9.,'\s]*)(?:e[-+]?[0-9]+)?[$€£¥%)\s]*")
_NOT_A_DIGIT = re.compile(r"[^0-9]")
_WORD = re.compile(r"\w+")
_NAMED_MONTH_DATE = re.compile(
    r"(\w{3,9},? )?(\d\d?[- ]?[a-z]{3,9}[- ,]*\d{2,4}|[a-z]{3,9}\.? \d\d?,? \d{4})([ ,:T].*)?", re.IGNORECASE
)
_FLOAT32_DIGITS = 7
_LONGEST_TIME = 64
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_SPREADSHEET_DAYS = (20_000, 80_000)
_EPOCH_SECONDS = (3e8, 4e9)
_UNITS_PER_SECOND = (1, 1e3, 1e6, 1e9)
_SECONDS_PER_DAY = 86_400


def cell_digest(cell: str, *, is_time: bool = False) -> str:
    """Empty for a missing cell. With `is_time`, a number may be a count of seconds or days."""
    text = cell.strip().casefold()
    if text in _MISSING:
        return ""
    text = _TRUTH_VALUES.get(text, text)
    moment = _counted_time(text) if is_time else None
    if moment is not None:
        return time_digest(moment)
    number = _NUMBER.fullmatch(text)
    is_plain_number = number is not None and text.count(".") < 2
    moment = None if is_plain_number else _written_time(cell.strip())
    if moment is not None:
        return time_digest(moment)
    if number is not None:
        return _digest(_significant_digits(text, number["digits"]))
    return _digest(" ".join(_WORD.findall(text)) or text)


def time_digest(*readings: datetime) -> str:
    """A digest of the minute for each reading, on the clock and in UTC; then the seconds, which an export may drop."""
    moments = list(readings)
    moments += [moment.astimezone(UTC) for moment in readings if moment.utcoffset()]
    minutes = " ".join(dict.fromkeys(_digest(_minute_text(moment)) for moment in moments))
    seconds = readings[0].second
    return f"{minutes}:{_digest(f'{seconds} s')}" if seconds else minutes


def digests_agree(first: str, second: str) -> bool:
    if first == second:
        return True
    first_minutes, _, first_seconds = first.partition(":")
    second_minutes, _, second_seconds = second.partition(":")
    if first_seconds and second_seconds and first_seconds != second_seconds:
        return False
    return not set(first_minutes.split()).isdisjoint(second_minutes.split())


def _digest(text: str) -> str:
    """16 bits: enough to notice another value, and too few to recover a name, a text or an account number."""
    return f"{zlib.crc32(text.encode(errors='replace')) & 0xFFFF:04x}"


def _significant_digits(text: str, written_digits: str) -> str:
    """The same for 1234.5, 1.234,50 and $1,234.50, and for 0.72 and 72%."""
    digits = _NOT_A_DIGIT.sub("", written_digits).strip("0")
    if len(digits) > _FLOAT32_DIGITS and "." in text:
        with suppress(ValueError):
            value = float(text)
            if abs(value) < 10**_FLOAT32_DIGITS:
                mantissa = np.format_float_scientific(np.float32(value)).partition("e")[0]
                return _NOT_A_DIGIT.sub("", mantissa).strip("0")
    return digits


def _minute_text(moment: datetime) -> str:
    """The day and the month are in order of size, since one cell cannot tell which is written first."""
    smaller, larger = sorted((moment.day, moment.month))
    return f"{moment.year % 100} {smaller} {larger} {moment.hour} {moment.minute}"


def _written_time(text: str) -> datetime | None:
    if len(text) > _LONGEST_TIME or not (looks_like_date(text) or _NAMED_MONTH_DATE.fullmatch(text)):
        return None
    with suppress(ValueError, OverflowError):
        return _checked(datetime.fromisoformat(text))
    with suppress(ValueError, OverflowError):
        return _checked(parser.parse(text, default=datetime(2000, 1, 1), tzinfos=_stated_offset))
    return None


def _stated_offset(_zone_name: str | None, offset: int | None) -> int:
    return offset or 0


def _checked(moment: datetime) -> datetime:
    """Raises if the time has no equivalent in UTC, as at the ends of the calendar."""
    if moment.utcoffset():
        moment.astimezone(UTC)
    return moment


def _counted_time(text: str) -> datetime | None:
    try:
        count = float(text)
    except ValueError:
        return None
    if len(text) == len("YYYYMMDD") and text.isdigit():
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    if _SPREADSHEET_DAYS[0] < count < _SPREADSHEET_DAYS[1]:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(count * _SECONDS_PER_DAY))
    for units in _UNITS_PER_SECOND:
        if _EPOCH_SECONDS[0] < count / units < _EPOCH_SECONDS[1]:
            return EPOCH + timedelta(seconds=count // units)
    return None
