"""Splitting written times, such as 22/Apr/2020 2:03 PM, into their fields. `written_times` interprets the fields."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from misslens.core.arrays import Ints, Mask
from misslens.reading.columns.cells import is_missing_time_sql
from misslens.reading.engine.database import sql_literal
from misslens.reading.engine.table import Table

NO_AM_OR_PM = 0
AM = 1
PM = 2

_MONTH_NAMES = (
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
)
_NARROW_SPACE = "\u202f"

_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?"
_DATE_SEPARATOR = r"(?:st|nd|rd|th)?[-/., ]+"
_DATE = r"([a-z]{3,9}|\d{1,4})" + _DATE_SEPARATOR + r"([a-z]{3,9}|\d\d?)" + _DATE_SEPARATOR + r"(\d{1,4})"
_BEFORE_TIME = r"(?:[t ,:@]+| at )"
_TIME_OF_DAY = r"(\d\d?)[:.](\d\d)(?:[:.](\d\d)(?:[.,](\d+))?)? *([ap]m)?"
_ZONE = r" *(z|utc|gmt)? *(?:([+-])(\d\d?):?(\d\d)?)?"
_WRITTEN_TIME = f"^{_WEEKDAY}{_DATE}(?:{_BEFORE_TIME}{_TIME_OF_DAY}{_ZONE})?$"
_GROUP_NAMES = [
    "date_1",
    "date_2",
    "date_3",
    "hour",
    "minute",
    "second",
    "fraction",
    "am_or_pm",
    "utc",
    "offset_sign",
    "offset_hours",
    "offset_minutes",
]
"""The capturing groups of _WRITTEN_TIME, in order. The SQL has them in a struct named `captured`."""


class _Rewrite(NamedTuple):
    """Turns a rarer layout into one that _WRITTEN_TIME matches."""

    pattern: str
    replacement: str


_REWRITES = (
    # 20200422t140322
    _Rewrite(r"^(\d{4})(\d\d)(\d\d)t?(\d\d)(\d\d)(\d\d)", r"\1-\2-\3 \4:\5:\6"),
    # 202004221403
    _Rewrite(r"^(\d{4})(\d\d)(\d\d)t?(\d\d)(\d\d)$", r"\1-\2-\3 \4:\5"),
    # 20200422
    _Rewrite(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3"),
    # 2020-04
    _Rewrite(r"^(\d{4})-(\d\d)$", r"\1-\2-01"),
    # 2020年4月22日
    _Rewrite(r"^(\d{4})年(\d\d?)月(\d\d?)日", r"\1-\2-\3"),
    # 22apr2020
    _Rewrite(r"^(\d\d)([a-z]{3})(\d{4})", r"\1-\2-\3"),
    # wed apr 22 14:03:22 utc 2020
    _Rewrite(r"^[a-z]{3} ([a-z]{3} +\d\d?) ([\d:]{8}(?: utc| gmt| [+-]\d{4})?) (\d{4})$", r"\1 \3 \2"),
    # 2:00 p.m.
    _Rewrite(r"([ap])\. ?m\.$", r"\1m"),
    # 2 pm
    _Rewrite(r" (\d\d?) ?([ap]m)$", r" \1:00 \2"),
    # +02:00[europe/berlin]
    _Rewrite(r"([+-]\d\d:\d\d)\[[a-z_/]+\]$", r"\1"),
)


class TimeFields(NamedTuple):
    """The fields of a column's written times, one array each. A field that a cell lacks is 0."""

    date_1: Ints
    """The date's first field: a year, a month or a day. A month given by name is negative, so April is -4."""
    date_2: Ints
    """The date's second field: a month or a day. A month given by name is negative."""
    date_3: Ints
    """The date's third field: a year or a day."""
    hour: Ints
    minute: Ints
    second: Ints
    microsecond: Ints
    am_or_pm: Ints
    """AM, PM or NO_AM_OR_PM."""
    offset_minutes: Ints
    has_offset: Mask
    starts_with_year: Mask
    """True where the first field has four digits."""
    is_missing: Mask


class NormalisedText(NamedTuple):
    """A column's text in lower case, with its rarer layouts rewritten."""

    sql: str
    sample: list[str]


def normalise_text(table: Table, column: int, sample: Sequence[str]) -> NormalisedText:
    """Each rewrite costs a pass over the column, so only those that change the sample are applied."""
    sql = f"replace(lower({table.trimmed_sql(column)}), '{_NARROW_SPACE}', ' ')"
    cells = [cell.lower().replace(_NARROW_SPACE, " ") for cell in sample]
    for rewrite in _REWRITES:
        pattern = re.compile(rewrite.pattern)
        rewritten = [pattern.sub(rewrite.replacement, cell) if pattern.search(cell) else cell for cell in cells]
        if rewritten != cells:
            cells = rewritten
            sql = f"regexp_replace({sql}, {sql_literal(rewrite.pattern)}, {sql_literal(rewrite.replacement)})"
    return NormalisedText(sql, cells)


def split_into_fields(table: Table, column: int, text: NormalisedText, missing: Sequence[str]) -> TimeFields:
    """A cell that is no time at all has 0 in every field."""
    is_missing = is_missing_time_sql(table, column, missing)
    # A word for no value may itself be a date, which must not settle the order of day and month.
    filled_text = f"CASE WHEN {is_missing} THEN '' ELSE {text.sql} END" if missing else text.sql
    captured = f"regexp_extract({filled_text}, {sql_literal(_WRITTEN_TIME)}, {_GROUP_NAMES})"
    matches = f"SELECT {captured} AS captured, {is_missing} AS missing FROM {table.hold([column])}"

    sql_by_field = _sql_by_field()
    selected = ", ".join(f'{sql_by_field[field]} AS "{field}"' for field in TimeFields._fields)
    return TimeFields(*table.database.arrays(f"SELECT {selected} FROM ({matches})"))


def _sql_by_field() -> dict[str, str]:
    offset_size = f"{_number_sql('offset_hours')} * 60 + {_number_sql('offset_minutes')}"
    offset_sign = "CASE captured.offset_sign WHEN '-' THEN -1 ELSE 1 END"
    return {
        "date_1": _number_or_month_sql("date_1"),
        "date_2": _number_or_month_sql("date_2"),
        "date_3": _number_sql("date_3"),
        "hour": _number_sql("hour"),
        "minute": _number_sql("minute"),
        "second": _number_sql("second"),
        "microsecond": "CAST(rpad(left(captured.fraction, 6), 6, '0') AS INTEGER)",
        "am_or_pm": f"CASE captured.am_or_pm WHEN 'am' THEN {AM} WHEN 'pm' THEN {PM} ELSE {NO_AM_OR_PM} END",
        "offset_minutes": f"({offset_size}) * {offset_sign}",
        "has_offset": "captured.utc <> '' OR captured.offset_sign <> ''",
        "starts_with_year": r"regexp_full_match(captured.date_1, '\d{4}')",
        "is_missing": "missing",
    }


def _number_sql(group: str) -> str:
    return f"coalesce(TRY_CAST(captured.{group} AS INTEGER), 0)"


def _number_or_month_sql(group: str) -> str:
    branches = " ".join(f"WHEN '{spelling}' THEN {-month}" for spelling, month in _months_by_spelling().items())
    return f"coalesce(TRY_CAST(captured.{group} AS INTEGER), CASE captured.{group} {branches} ELSE 0 END)"


def _months_by_spelling() -> dict[str, int]:
    """September may be written sep, sept or in full, and the other months likewise."""
    months = {}
    for month, name in enumerate(_MONTH_NAMES, start=1):
        for spelling in (name[:3], name[:4], name):
            months[spelling] = month
    return months
