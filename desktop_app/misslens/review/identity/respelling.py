"""What a spreadsheet makes of text that it takes for a number or a date: 1.1 of 1.10, 7 of 007, 2-Jan of 1-2."""

import re
from typing import NamedTuple

_DIGITS_KEPT = 15
_GENERAL_WIDTH = 11
"""The general format rounds a fraction to this many characters, and a CSV file is saved as it is shown."""
_EARLIEST_CURRENT_YEAR = 20
"""A date typed without a year gets the current one, whose last two digits are no less than this."""

_TYPED_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
_SAVED_NUMBER = re.compile(r"-?(?P<whole>0|[1-9]\d*)([.,](?P<fraction>\d*[1-9]))?", re.ASCII)
_SAVED_SCIENTIFIC = re.compile(r"-?[1-9]([.,](?P<fraction>\d+))?[eE](?P<exponent>[-+]\d{2,3})", re.ASCII)

_MONTH_NAMES = (
    "jan|january",
    "feb|february",
    "mar|march|mär|mrz",
    "apr|april",
    "may|mai",
    "jun|june",
    "jul|july",
    "aug|august",
    "sep|sept|september",
    "oct|october|okt",
    "nov|november",
    "dec|december|dez",
)
_MONTH = f"(?:{'|'.join(_MONTH_NAMES)})"
_NUMERIC_DATE = r"\d{1,4}[-/.]\d{1,4}(?:[-/.]\d{1,4})?"
_NAMED_DATE = rf"\d{{1,4}}[-/. ]*{_MONTH}(?:[-/. ]*\d{{1,4}})?|{_MONTH}[-/. ]*\d{{1,4}}(?:[-/, ]+\d{{2,4}})?"
_CLOCK = r"(\d{1,2}):(\d{1,2})(?::(\d{1,2})(?:\.\d+)?)? ?([ap]m)?"
DATE_PATTERN = f"(?:({_NUMERIC_DATE}|{_NAMED_DATE})(?:[ t]|$))?(?:{_CLOCK})?"
"""Matches, in lower case, a date, a time of day or both. DuckDB can run it too."""
_DATE = re.compile(DATE_PATTERN, re.ASCII)
_SAVED_DATE = re.compile(
    rf"\d{{4}}[-/]\d\d[-/]\d\d|\d\d?/\d\d?/(\d\d){{1,2}}|\d\d[-.]\d\d[-.](\d\d){{1,2}}|.*{_MONTH}.*|\d\d?:\d\d"
)


class NumberRange(NamedTuple):
    """The numbers from `low` to `high`, both included."""

    low: float
    high: float


class _Moment(NamedTuple):
    """A date and a time of day, with None for what the text leaves out."""

    year: int | None
    """Its last two digits."""
    month: int | None
    day: int | None
    minute_of_day: int
    second: int | None


def may_become(typed: str, saved: str) -> bool:
    """Whether a spreadsheet that is given the first text may save it as the second."""
    if typed.split() == saved.split():
        return True
    if typed.lower() in ("true", "false"):
        return typed.lower() == saved.lower()
    numbers = numbers_saved_as(saved)
    if numbers is not None and _TYPED_NUMBER.fullmatch(typed):
        return numbers.low <= float(typed.replace(",", ".")) <= numbers.high
    return is_saved_date(saved) and any(_is_same_moment(typed, saved, day_first) for day_first in (False, True))


def numbers_saved_as(text: str) -> NumberRange | None:
    """The numbers that a spreadsheet may save as this text. None if it writes no number so, as with 007 and 1.10."""
    if scientific := _SAVED_SCIENTIFIC.fullmatch(text):
        last_place = int(scientific["exponent"]) - len(scientific["fraction"] or "")
        return _range_around(text, last_place)
    plain = _SAVED_NUMBER.fullmatch(text)
    if plain is None:
        return None
    whole = plain["whole"]
    fraction = plain["fraction"] or ""
    if len((whole + fraction).strip("0")) > _DIGITS_KEPT:
        return None
    if len(whole) > _DIGITS_KEPT:
        return _range_around(text, len(whole) - _DIGITS_KEPT)
    if fraction and len(text) >= _GENERAL_WIDTH:
        return _range_around(text, -len(fraction))
    return _range_around(text, last_place=None)


def _range_around(text: str, last_place: int | None) -> NumberRange:
    """The margin is a whole unit of the last place, because Excel cuts the digits past the 15th without rounding."""
    value = float(text.replace(",", "."))
    margin = 0.0 if last_place is None else float(f"1e{last_place}")
    return NumberRange(value - margin, value + margin)


def is_saved_date(text: str) -> bool:
    """Whether the text is a date or a time as a spreadsheet writes them, which 1-2 is not."""
    return bool(_DATE.fullmatch(text.lower()) and _SAVED_DATE.match(text.lower()))


def date_groups(text: str) -> set[tuple[int | None, int]]:
    """The month and the minute of each reading of a date. A date shares one with whatever it may become."""
    readings = [_read_moment(text, day_first) for day_first in (False, True)]
    return {(moment.month, moment.minute_of_day) for moment in readings if moment is not None}


def _is_same_moment(typed_text: str, saved_text: str, day_first: bool) -> bool:
    typed = _read_moment(typed_text, day_first)
    saved = _read_moment(saved_text, day_first)
    if typed is None or saved is None:
        return False
    if (typed.month, typed.minute_of_day) != (saved.month, saved.minute_of_day):
        return False
    if saved.second not in (None, typed.second or 0):
        return False
    if saved.year is None:
        # Jan-20 is how both the 20th of January and January 2020 are written.
        return saved.day == (typed.year if typed.day is None else typed.day)
    if typed.year is None:
        return typed.day == saved.day and saved.year >= _EARLIEST_CURRENT_YEAR
    return typed.year == saved.year and (typed.day or 1) == (saved.day or 1)


def _read_moment(text: str, day_first: bool) -> _Moment | None:
    match = _DATE.fullmatch(text.lower())
    if not text or match is None:
        return None
    date, hour, minute, second, half_of_day = match.groups()
    hours = int(hour or 0)
    if half_of_day:
        hours = hours % 12 + (12 if half_of_day == "pm" else 0)
    year, month, day = _read_date(date, day_first) if date else (None, None, None)
    if date and not (month and month <= 12 and (day is None or 1 <= day <= 31)):
        return None
    return _Moment(
        year=None if year is None else year % 100,
        month=month,
        day=day,
        minute_of_day=hours * 60 + int(minute or 0),
        second=int(second) if second else None,
    )


def _read_date(text: str, day_first: bool) -> tuple[int | None, int, int | None]:
    """The year, month and day."""
    numbers = [int(digits) for digits in re.findall(r"\d+", text)]
    named_months = [month for month, names in enumerate(_MONTH_NAMES, 1) if re.search(names, text)]
    starts_with_year = numbers[0] > 31
    if named_months:
        other_number = numbers[1] if len(numbers) > 1 else None
        if starts_with_year:
            return numbers[0], named_months[0], other_number
        return other_number, named_months[0], numbers[0]

    first, second = numbers[:2]
    third = numbers[2] if len(numbers) > 2 else None
    if starts_with_year:
        return first, second, third
    if third is None and second > 31:
        return second, first, None
    if first > 12 or (day_first and second <= 12):
        return third, second, first
    return third, first, second
