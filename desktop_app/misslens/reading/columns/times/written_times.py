"""Times written as a date and a time of day, in any common layout: which field is which, and whether they are valid."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Ints, Mask
from misslens.core.errors import InputError, Question
from misslens.core.progress import report_progress
from misslens.core.times import NO_TIME
from misslens.reading.columns.cells import DescribeFirst
from misslens.reading.columns.times.raw_times import RawTimes, unreadable_time_error
from misslens.reading.columns.times.time_fields import NO_AM_OR_PM, PM, TimeFields, normalise_text, split_into_fields
from misslens.reading.engine.table import Table
from misslens.settings.settings import Settings

_MONTHS_IN_YEAR = 12
_LONGEST_MONTH = 31
_EARLIEST_YEAR = 1000
_CENTURY_PIVOT = 69
"""As in POSIX, a year of two digits lies between 1969 and 2068."""
_LARGEST_OFFSET_MINUTES = 18 * 60
_THREE_DASHED_PAIRS = re.compile(r"\d\d-\d\d-\d\d\b")
_ORDER_CHOICES = (
    ("Day first: 31/12/2024", {"day_first": True}),
    ("Month first: 12/31/2024", {"month_first": True}),
)


class _Dates(NamedTuple):
    """A column's calendar dates, which may not all exist."""

    year: Ints
    month: Ints
    day: Ints


def read_written_times(
    table: Table, column: int, sample: Sequence[str], settings: Settings, describe_first: DescribeFirst
) -> RawTimes:
    """`sample` holds the column's first filled cells."""
    text = normalise_text(table, column, sample)
    fields = split_into_fields(table, column, text, settings.missing)

    order_is_stated = settings.day_first or settings.month_first
    if not order_is_stated and _year_could_be_first_or_last(text.sample, fields):
        raise Question(
            f"{describe_first(~fields.is_missing)}, where the year could come first or last.",
            "Give --day-first or --month-first or, if the year comes first, write it in four digits.",
            _ORDER_CHOICES,
        )
    dates = _arrange_dates(fields, settings, describe_first)
    report_progress()

    month_start = _month_start(dates)
    is_valid = _is_valid_date(dates, month_start)
    report_progress()
    is_valid &= _is_valid_time_of_day(fields)
    unreadable = ~is_valid & ~fields.is_missing
    if unreadable.any():
        raise unreadable_time_error(describe_first(unreadable))
    report_progress()

    microseconds = _to_microseconds(month_start + dates.day - 1, fields)
    return RawTimes(np.where(fields.is_missing, NO_TIME, microseconds), is_instant=fields.has_offset)


def _year_could_be_first_or_last(sample: Sequence[str], fields: TimeFields) -> bool:
    """24-05-31 is a day of 2024 or of 2031."""
    if not all(_THREE_DASHED_PAIRS.match(cell) for cell in sample):
        return False
    could_end_in_month_and_day = (fields.date_2 <= _MONTHS_IN_YEAR) & (fields.date_3 <= _LONGEST_MONTH)
    return bool(could_end_in_month_and_day.all())


def _arrange_dates(fields: TimeFields, settings: Settings, describe_first: DescribeFirst) -> _Dates:
    """Sorts the three fields of each date into year, month and day."""
    starts_with_month = _starts_with_month(fields, settings, describe_first)
    year = np.where(fields.starts_with_year, fields.date_1, _with_century(fields.date_3))
    month = np.abs(np.where(starts_with_month, fields.date_1, fields.date_2))
    day_beside_month = np.where(starts_with_month, fields.date_2, fields.date_1)
    day = np.where(fields.starts_with_year, fields.date_3, day_beside_month)
    return _Dates(year, month, day)


def _with_century(years: Ints) -> Ints:
    centuries = np.where(years < 100, 1900, 0)
    centuries[years < _CENTURY_PIVOT] = 2000
    return years + centuries


def _starts_with_month(fields: TimeFields, settings: Settings, describe_first: DescribeFirst) -> Mask:
    """A month's name settles its own date. All dates such as 05/06/2024 share one order."""
    starts_with_month_name = fields.date_1 < 0
    needs_order = ~fields.is_missing & ~fields.starts_with_year & (fields.date_1 > 0) & (fields.date_2 > 0)
    if settings.day_first or settings.month_first:
        month_comes_first = settings.month_first
    else:
        month_comes_first = _infer_month_first(fields, needs_order, describe_first)
    if month_comes_first:
        return starts_with_month_name | needs_order
    return starts_with_month_name


def _infer_month_first(fields: TimeFields, needs_order: Mask, describe_first: DescribeFirst) -> bool:
    """A field above 12 must be the day. Asks if there is none and the order matters."""
    surely_day_first = needs_order & (fields.date_1 > _MONTHS_IN_YEAR)
    surely_month_first = needs_order & (fields.date_2 > _MONTHS_IN_YEAR)
    if surely_day_first.any() and surely_month_first.any():
        raise InputError(
            f"{describe_first(surely_day_first)}, day first, but {describe_first(surely_month_first)}, month first. "
            "Use one order."
        )
    if surely_month_first.any():
        return True
    if surely_day_first.any():
        return False

    order_matters = needs_order & (fields.date_1 != fields.date_2)
    if order_matters.any():
        raise Question(
            f"{describe_first(order_matters)}, which reads both day first and month first.",
            "Give --day-first or --month-first.",
            _ORDER_CHOICES,
        )
    return False


def _month_start(dates: _Dates, *, months_later: int = 0) -> Ints:
    """The first day of each date's month, in days since 1970."""
    months_since_1970 = (dates.year - 1970) * _MONTHS_IN_YEAR + dates.month - 1 + months_later
    return months_since_1970.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)


def _is_valid_date(dates: _Dates, month_start: Ints) -> Mask:
    days_in_month = _month_start(dates, months_later=1) - month_start
    is_valid = dates.year >= _EARLIEST_YEAR
    is_valid &= (dates.month >= 1) & (dates.month <= _MONTHS_IN_YEAR)
    is_valid &= (dates.day >= 1) & (dates.day <= days_in_month)
    return is_valid


def _is_valid_time_of_day(fields: TimeFields) -> Mask:
    last_hour = np.where(fields.am_or_pm == NO_AM_OR_PM, 23, 12)
    is_valid = fields.hour <= last_hour
    is_valid &= fields.minute < 60
    is_valid &= fields.second <= 60  # A leap second is written :60.
    is_valid &= np.abs(fields.offset_minutes) <= _LARGEST_OFFSET_MINUTES
    return is_valid


def _hour_of_day(fields: TimeFields) -> Ints:
    """The hour on a 24-hour clock. 12 AM is midnight and 12 PM is noon."""
    hours = np.where(fields.am_or_pm == NO_AM_OR_PM, fields.hour, fields.hour % 12)
    hours[fields.am_or_pm == PM] += 12
    return hours


def _to_microseconds(days_since_1970: Ints, fields: TimeFields) -> Ints:
    minutes = (days_since_1970 * 24 + _hour_of_day(fields)) * 60 + fields.minute - fields.offset_minutes
    return (minutes * 60 + fields.second) * 1_000_000 + fields.microsecond
