"""The rows of one table that meet one comparison."""

import operator
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from misslens.core.arrays import Array, Mask
from misslens.core.errors import InputError
from misslens.core.formatting import quoted, quoted_list
from misslens.core.parsing import parse_number
from misslens.core.text import clean_text, is_missing_number, label_key, looks_like_date, looks_like_number, value_key
from misslens.core.times import NO_TIME
from misslens.evaluation.data.dataset import Times
from misslens.evaluation.data.grouping import MOST_UNBANDED
from misslens.reading.columns.categories import estimate_distinct_values, looks_numeric, read_categories
from misslens.reading.columns.cells import filled_sample
from misslens.reading.columns.conditions.text_features import read_lengths, rows_containing, rows_having
from misslens.reading.columns.conditions.time_features import (
    TimeSpan,
    hours_of,
    parse_time_span,
    parse_weekday,
    weekdays_of,
)
from misslens.reading.columns.numbers import read_number_column, read_numbers
from misslens.reading.columns.times.time_column import read_times
from misslens.reading.engine.database import sql_literal
from misslens.reading.engine.table import Table
from misslens.settings.conditions import Comparison, ConditionError
from misslens.settings.settings import Settings

MOST_VALUES_LISTED = 50_000
"""A column with more values is searched in the database, and only for the value as written."""
OPERATORS = {"=": operator.eq, ">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_EXAMPLES_SHOWN = 8
_HOURS_IN_A_DAY = 24


@dataclass(frozen=True, eq=False)
class ComparedTable:
    """A table, and the settings by which its numbers and times are read."""

    table: Table
    settings: Settings
    is_log: bool = False

    def rows_meeting(self, comparison: Comparison) -> Mask:
        """A missing number or time is neither equal to a value, nor above or below it. != is the opposite of =."""
        if comparison.sign == "!=":
            return ~self.rows_meeting(replace(comparison, sign="="))
        column = self.column_of(comparison)

        def compare() -> tuple[Array, int]:
            rows = self._compare(column, comparison)
            return np.packbits(rows), len(rows)

        # As bits, the many comparisons tried while typing do not push the columns out of the cache.
        key = ("comparison", column, comparison.function, comparison.sign, comparison.value, self._reading_choices)
        bits, row_count = self.table.cached(key, compare)
        return np.unpackbits(bits, count=row_count).view(bool)

    def column_of(self, comparison: Comparison) -> int:
        try:
            return self.table.find_column(comparison.column)
        except InputError as error:
            raise ConditionError(error.cause, comparison.column_place) from None

    def holds_times(self, column: int) -> bool:
        """Whether the column is the time, or its first cells are written as dates."""
        time = self.settings.time
        if time and self.table.has_column(time) and self.table.find_column(time) == column:
            return True
        cells = filled_sample(self.table, column)
        return bool(cells) and all(map(looks_like_date, cells))

    def read_function(self, column: int, function: str) -> Array:
        """Each row's length, hour or weekday, as a number."""
        if function == "length":
            return read_lengths(self.table, column)
        part_of = hours_of if function == "hour" else weekdays_of
        return self.table.cached((function, column, self._reading_choices), lambda: part_of(self.times(column).wall))

    @property
    def _reading_choices(self) -> tuple[object, ...]:
        settings = self.settings
        order = (settings.day_first, settings.month_first)
        clock = (self._zone, settings.timezone, settings.time_unit, settings.repeated_hour)
        return (settings.decimal, settings.missing, settings.time, order, clock)

    @property
    def _zone(self) -> str | None:
        own_zone = self.settings.incidents_timezone if self.is_log else None
        return own_zone or self.settings.timezone

    def times(self, column: int) -> Times:
        zone_option = "incidents_timezone" if self.is_log else "timezone"
        return read_times(self.table, column, self.settings, self._zone, zone_option)

    def _compare(self, column: int, comparison: Comparison) -> Mask:
        if comparison.function:
            return self._compare_function(column, comparison.function, comparison)
        if comparison.sign == "~":
            return rows_containing(self.table, column, comparison.value)
        if comparison.sign == "has":
            return rows_having(self.table, column, comparison.value.strip())

        if comparison.sign == "=":
            rows = rows_with_value(self.table, column, comparison.value, self.settings.decimal, self.settings.missing)
            if rows.any():
                return rows
        span = parse_time_span(comparison.value)
        if span is not None and self.holds_times(column):
            return self._compare_times(column, comparison, span)
        if comparison.sign != "=":
            return self._compare_numbers(column, comparison)
        if looks_like_number(comparison.value) and looks_numeric(self.table, column, self.settings.missing):
            # Among very many values, 55.90 was looked for only as written.
            with suppress(InputError):
                return self._compare_numbers(column, comparison)
        return rows

    def _compare_function(self, column: int, function: str, comparison: Comparison) -> Mask:
        if function != "length" and not self.holds_times(column):
            raise ConditionError(f"{quoted(comparison.column)} does not hold times.", comparison.column_place)
        bound = parse_weekday(comparison.value) if function == "weekday" else _number_in(comparison)
        if bound is None:
            raise ConditionError("A weekday is one of Mon, Tue, Wed, Thu, Fri, Sat and Sun.", comparison.value_place)
        if function == "hour" and bound not in range(_HOURS_IN_A_DAY + 1):
            raise ConditionError("An hour is a whole number from 0 to 23.", comparison.value_place)
        rows: Mask = OPERATORS[comparison.sign](self.read_function(column, function), bound)
        return rows

    def _compare_times(self, column: int, comparison: Comparison, span: TimeSpan) -> Mask:
        """A date stands for its whole day, so <= includes that day and > begins with the next."""
        times = self.times(column)
        if span.has_offset and times.zone is None:
            raise ConditionError("This time has an offset, but the column's times have none.", comparison.value_place)
        clock = times.instant if span.has_offset else times.wall
        rows: Mask = clock != NO_TIME
        if comparison.sign in ("=", ">=", ">"):
            rows &= clock >= (span.end if comparison.sign == ">" else span.start)
        if comparison.sign in ("=", "<=", "<"):
            rows &= clock < (span.start if comparison.sign == "<" else span.end)
        return rows

    def _compare_numbers(self, column: int, comparison: Comparison) -> Mask:
        table = self.table
        if self.holds_times(column) and not looks_numeric(table, column, self.settings.missing):
            raise ConditionError("Write a time as 2025-01-31 or 2025-01-31 14:30.", comparison.value_place)
        bound = _number_in(comparison)
        numbers = read_number_column(table, column, self.settings.decimal, self.settings.missing)
        compare = OPERATORS[comparison.sign]
        for limit in numbers.limits:
            if compare(limit.nearest_value, bound) != compare(limit.farthest_value, bound):
                raise ConditionError(
                    f"Column {quoted(table.names[column])} of {table.name} holds {quoted(limit.text)}, which could lie "
                    f"on either side of {comparison.value}.",
                    comparison.value_place,
                )
        # The bound may be too large for a 32-bit column.
        with np.errstate(over="ignore"):
            rows: Mask = compare(numbers.values, bound)
        return rows


def _number_in(comparison: Comparison) -> float:
    try:
        return parse_number(comparison.value)
    except ValueError:
        problem = f"{quoted(comparison.value)} is not a number to compare with."
        raise ConditionError(problem, comparison.value_place) from None


def rows_with_value(table: Table, column: int, value: str, decimal: str | None, missing: Sequence[str] = ()) -> Mask:
    """The rows that hold the value as written or, if none does, in another case or spelling.

    In a column of numbers that is sliced into bands, the empty value stands for every missing number.
    """
    if estimate_distinct_values(table, column) > MOST_VALUES_LISTED:
        if not value and looks_numeric(table, column, missing):
            return np.isnan(read_numbers(table, column, decimal, missing))
        return table.select([f"{table.trimmed_sql(column)} = {sql_literal(value.strip())}"], [column])[0]

    grouping = read_categories(table, column)
    filled_values = len(grouping.values) - 1
    if not value and filled_values > MOST_UNBANDED and looks_numeric(table, column, missing):
        missing_keys = {label_key(word) for word in missing}
        matches_by_code = [is_missing_number(text) or label_key(text) in missing_keys for text in grouping.values]
    else:
        matches_by_code = _match_texts(grouping.values, value)
    return np.array(matches_by_code)[grouping.codes]


def _match_texts(texts: Sequence[str], value: str) -> list[bool]:
    cleaned = clean_text(value)
    if cleaned in texts:
        return [text == cleaned for text in texts]
    key = value_key(value)
    return [value_key(text) == key for text in texts]


def example_values(table: Table, column: int) -> str:
    """Some of the column's values, as a list for a sentence."""
    sample = [clean_text(cell) for cell in table.column_sample(column)]
    return quoted_list([value for value in dict.fromkeys(sample) if value], _EXAMPLES_SHOWN)


def absent_value_error(table: Table, column: int, values: Sequence[str], remedy: str) -> InputError:
    """Builds the error for values that no row has, with examples of what the column does hold."""
    return InputError(
        f"No row of {table.name} has {quoted_list(values)} in column {quoted(table.names[column])}, "
        f"which holds values such as {example_values(table, column)}.",
        remedy,
    )
