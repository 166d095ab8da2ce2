"""One comparison in the engine. Each branch here answers to one in `reading/columns/conditions/comparisons.py`."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import ibis
import numpy as np
from ibis.expr import types as ir

from misslens.core.arrays import Mask
from misslens.core.parsing import parse_number
from misslens.core.text import looks_like_number
from misslens.reading.columns.categories import looks_numeric
from misslens.reading.columns.conditions.comparisons import MOST_VALUES_LISTED, OPERATORS, ComparedTable
from misslens.reading.columns.conditions.time_features import TimeSpan, parse_time_span, parse_weekday
from misslens.reading.engine.table import Table
from misslens.reading.warehouse.conditions.clocks import Clock, clock_of
from misslens.reading.warehouse.conditions.columns import ONLY_COLUMN, EngineColumn, ReadOtherwise
from misslens.reading.warehouse.conditions.dialects import text_literal
from misslens.reading.warehouse.conditions.numbers import in_precision, numbers_of
from misslens.reading.warehouse.conditions.texts import containing, having
from misslens.reading.warehouse.engine_numbers import exact_number
from misslens.settings.conditions.tree import ORDER_SIGNS, Comparison

_MANY_VALUES = f"has more than {MOST_VALUES_LISTED:,} different values"
_LONG_LIST = 200
"""Ibis takes long to write a list of more values, so the engine compares by itself if it can."""


class ComparedColumn:
    """Compares one column in the engine. Its values are listed, which takes a scan, only where they have a say."""

    def __init__(self, column: EngineColumn) -> None:
        self.column = column
        self._fetched_cells: dict[Hashable, ComparedTable] = {}

    @cached_property
    def numbers(self) -> ir.FloatingValue | None:
        return numbers_of(self.column)

    @cached_property
    def clock(self) -> Clock | None:
        return clock_of(self.column)

    @property
    def looks_numeric(self) -> bool:
        return looks_numeric(self.column.first_cells.table, ONLY_COLUMN, self.column.asked.settings.missing)

    def meeting(self, comparison: Comparison) -> ir.BooleanValue:
        """Never NULL. Raises what the file reader would, or else refuses what the engine cannot do."""
        if comparison.sign == "!=":
            return ~self.meeting(replace(comparison, sign="="))
        if not self._is_looked_up(comparison):
            # This finds the mistakes in the comparison itself.
            self.column.first_cells.rows_meeting(comparison)
            return self._compare(comparison).fill_null(False)
        chosen = self.column.values.rows_meeting(comparison)
        if _LONG_LIST < np.count_nonzero(chosen) < len(chosen) - _LONG_LIST:
            with suppress(ReadOtherwise):
                return self._compare(comparison).fill_null(False)
        return self.column.among(chosen)

    def occurs(self, comparison: Comparison) -> bool:
        if self._is_looked_up(comparison):
            return bool(self.column.values.rows_meeting(comparison).any())
        return self.column.asked.has_row(self.meeting(comparison))

    def rows_meeting(self, comparison: Comparison, table: Table, row_count: int) -> Mask:
        """As `meeting`, for the first rows of a table that was fetched."""
        laid_out = self.column.alone if self._is_arithmetic(comparison) else self.column.beside_values
        key = (laid_out, table, row_count)
        if key not in self._fetched_cells:
            self._fetched_cells[key] = laid_out(table, row_count)
        return self._fetched_cells[key].rows_meeting(comparison)[:row_count]

    def check_has_numbers(self) -> ir.FloatingValue:
        if self.numbers is None:
            raise self.column.refusal(f"{_MANY_VALUES}, not all of them plain numbers", "Cast it to a number")
        return self.numbers

    def check_has_clock(self) -> Clock:
        if self.clock is None:
            reason = f"{_MANY_VALUES}, not all of them times written as 2024-05-31 14:03:22"
            raise self.column.refusal(reason, "Cast it to a timestamp")
        return self.clock

    def _is_looked_up(self, comparison: Comparison) -> bool:
        return not self._is_arithmetic(comparison) and self.column.listing is not None

    def _is_arithmetic(self, comparison: Comparison) -> bool:
        """Whether it is about numbers or times that the engine can read by itself."""
        if comparison.function:
            return comparison.function != "length" and self._holds_times and self.clock is not None
        if comparison.sign not in ORDER_SIGNS:
            return False
        return (self.numbers if self._time_span(comparison) is None else self.clock) is not None

    @property
    def _holds_times(self) -> bool:
        return self.column.first_cells.holds_times(ONLY_COLUMN)

    def _time_span(self, comparison: Comparison) -> TimeSpan | None:
        return parse_time_span(comparison.value) if self._holds_times else None

    def _compare(self, comparison: Comparison) -> ir.BooleanValue:
        compare = OPERATORS.get(comparison.sign)
        if compare is None:
            self._check_is_spelled_alike()
            if comparison.sign == "~":
                return containing(self.column, comparison.value)
            return having(self.column, comparison.value.strip())
        if comparison.function == "length":
            self._check_is_spelled_alike()
            return compare(self.column.trimmed.length(), exact_number(parse_number(comparison.value)))
        if comparison.function == "hour":
            return compare(self.check_has_clock().hour, int(parse_number(comparison.value)))
        if comparison.function == "weekday":
            weekday = parse_weekday(comparison.value)
            assert weekday is not None, "any other value was refused before"
            return compare(self.check_has_clock().weekday, weekday)
        if comparison.sign == "=":
            return self._equal_to(comparison)
        span = self._time_span(comparison)
        if span is not None:
            return self._compare_times(comparison, span)
        return compare(self.check_has_numbers(), in_precision(self.column, parse_number(comparison.value)))

    def _equal_to(self, comparison: Comparison) -> ir.BooleanValue:
        """Among very many values, a text is looked for only as written."""
        column = self.column
        value = comparison.value.strip()
        if not comparison.value and self.looks_numeric:
            return self.check_has_numbers().isnull()
        if column.is_spelled_alike:
            as_written = self._written_as(value)
            if not value or column.asked.has_row(as_written):
                return as_written
        elif not value:
            return column.value.isnull()

        span = self._time_span(comparison)
        if span is not None:
            return self._compare_times(comparison, span)
        if not (self.looks_numeric or self._holds_times):
            self._check_is_spelled_alike()
        elif value == "nan" and column.value.type().is_floating():
            return column.value == exact_number(np.nan)
        elif self.looks_numeric and looks_like_number(value):
            numbers = self.check_has_numbers()
            with suppress(ValueError):
                return numbers == in_precision(column, parse_number(value))
        return ibis.literal(False)

    def _written_as(self, value: str) -> ir.BooleanValue:
        if "\0" in value and not self.column.dialect.holds_nul:
            return ibis.literal(False)
        return self.column.trimmed == text_literal(value)

    def _compare_times(self, comparison: Comparison, span: TimeSpan) -> ir.BooleanValue:
        clock = self.check_has_clock()
        times = clock.instant if span.has_offset else clock.wall
        if comparison.sign == "=":
            return (times >= span.start) & (times < span.end)
        if comparison.sign in (">=", ">"):
            return times >= (span.end if comparison.sign == ">" else span.start)
        return times < (span.start if comparison.sign == "<" else span.end)

    def _check_is_spelled_alike(self) -> None:
        if not self.column.is_spelled_alike:
            raise self.column.refusal(f"{_MANY_VALUES}, and is no text", "Cast it to text")
