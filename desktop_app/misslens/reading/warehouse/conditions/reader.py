"""Conditions laid against a table in its engine."""

import operator
from collections.abc import Sequence
from dataclasses import replace

from ibis.expr import types as ir

from misslens.core.arrays import Mask
from misslens.reading.columns.conditions.comparisons import ComparedTable
from misslens.reading.columns.conditions.filters import ConditionReader, meeting
from misslens.reading.engine.table import Table
from misslens.reading.warehouse.asked import Asked
from misslens.reading.warehouse.conditions.columns import EngineColumn
from misslens.reading.warehouse.conditions.comparisons import ComparedColumn
from misslens.settings.conditions.tree import AllOf, Comparison, Condition, Not


class EngineConditions(ConditionReader):
    """Parses conditions and finds their mistakes as on a file, but by the values of the whole table."""

    def __init__(self, asked: Asked) -> None:
        super().__init__(asked.first_rows, asked.settings)
        self.asked = asked
        self._columns: dict[int, ComparedColumn] = {}

    def column(self, index: int) -> ComparedColumn:
        return self._columns.setdefault(index, ComparedColumn(EngineColumn(self.asked, index)))

    def test_of(self, condition: Condition) -> ir.BooleanValue:
        """Whether a row meets the condition. Never NULL, so that `not` gives exactly the other rows."""
        if isinstance(condition, Comparison):
            return self._column_of(condition).meeting(condition)
        if isinstance(condition, Not):
            return ~self.test_of(condition.part)
        return _joined([self.test_of(part) for part in condition.parts], all_must_hold=isinstance(condition, AllOf))

    def fetched_rows_meeting(self, condition: Condition, table: Table, row_count: int) -> Mask:
        """As `test_of`, for the first rows of a table that was fetched."""
        return meeting(condition, lambda part: self._column_of(part).rows_meeting(part, table, row_count))

    def occurs(self, comparison: Comparison) -> bool:
        if comparison.sign == "!=":
            comparison = replace(comparison, sign="=")
        return self._column_of(comparison).occurs(comparison)

    def values_beside(self, comparison: Comparison) -> ComparedTable:
        return self._column_of(comparison).column.values

    def spellings_of(self, comparison: Comparison) -> Table:
        return self._column_of(comparison).column.spellings

    def _column_of(self, comparison: Comparison) -> ComparedColumn:
        return self.column(self.rows.column_of(comparison))


def _joined(tests: Sequence[ir.BooleanValue], *, all_must_hold: bool) -> ir.BooleanValue:
    """By halves, because a chain of a thousand is too deep for Ibis."""
    if len(tests) == 1:
        return tests[0]
    middle = len(tests) // 2
    halves = [_joined(half, all_must_hold=all_must_hold) for half in (tests[:middle], tests[middle:])]
    return (operator.and_ if all_must_hold else operator.or_)(*halves)
