"""What the engine must group the counted rows by, so that the filters, rules, slices and periods come out exactly."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import ibis
import numpy as np
from ibis.expr import types as ir

from misslens.reading.columns.conditions.filters import pointing_at_option
from misslens.reading.engine.answers import EngineAnswers
from misslens.reading.engine.table import Table
from misslens.reading.warehouse.asked import Asked, Key
from misslens.reading.warehouse.condition_keys import ConditionKey, rule_keys
from misslens.reading.warehouse.conditions.clocks import Clock
from misslens.reading.warehouse.conditions.reader import EngineConditions
from misslens.reading.warehouse.engine_numbers import only_where
from misslens.reading.warehouse.slice_keys import BandKey, ValueKey, slice_key
from misslens.reading.warehouse.time_keys import TimeKeys, time_keys
from misslens.settings.conditions import ConditionError


class _RowFilter(NamedTuple):
    """Whether a row passes the row filters, and a value in them that no row has."""

    key: Key
    mistake: ConditionError | None


@dataclass(frozen=True, eq=False)
class GroupKeys:
    """All that the settings read of a counted row, beside its label, score, weight and cost."""

    kept: ir.BooleanValue
    """Whether a row passes the filters and lies within the time boundaries. Never NULL."""
    keys: tuple[Key, ...]
    """But for the period."""
    clock: Clock | None
    row_filter: _RowFilter | None
    rules: Sequence[ConditionKey]
    slices: Mapping[str, ValueKey | BandKey | ConditionKey]

    def answers(self, table: Table) -> EngineAnswers[Table]:
        """For the table that was reduced by these keys. All its whole rows are kept ones."""
        assert table.counted is not None, "the table was reduced"
        rules = {rule.text: rule.met_in(table) for rule in self.rules}
        spellings = {comparison: cells for rule in self.rules for comparison, cells in rule.spellings().items()}
        groupings = {name: sliced.grouping_in(table) for name, sliced in self.slices.items()}
        if self.row_filter is None:
            return EngineAnswers(None, None, rules, spellings, groupings)
        counted_matching = table.counted.keys[self.row_filter.key.name].astype(bool)
        matching = np.append(np.ones(table.counted.rows.whole, bool), counted_matching)
        return EngineAnswers(matching, self.row_filter.mistake, rules, spellings, groupings)


def group_keys(asked: Asked) -> GroupKeys:
    """A mistake in a condition is raised here, before the table is counted."""
    settings = asked.settings
    conditions = EngineConditions(asked)
    row_filter = _row_filter(conditions)
    times = TimeKeys(None, [])
    if settings.time:
        time_column = conditions.column(asked.first_rows.find_column(settings.time, "time"))
        times = time_keys(time_column)
    kept = ibis.literal(True) if row_filter is None else row_filter.key.value
    if times.in_bounds is not None:
        kept &= times.in_bounds

    rules = rule_keys(conditions)
    slices = {name: slice_key(conditions, name, kept) for name in (*settings.slice, *(settings.cross or ()))}
    keys = [*times.keys, *(rule.key for rule in rules), *(sliced.key for sliced in slices.values())]
    if times.clock is not None:
        day = only_where(~kept, times.clock.day_start)
        keys.append(Key("day left out", day, column=time_column.column.name, of_filtered=True))
    if row_filter is not None:
        keys.append(row_filter.key)
    if settings.split:
        split = conditions.column(asked.first_rows.find_column(settings.split, "split")).column
        keys.append(Key("split", split.grouped, column=split.name, of_filtered=True))
    distinct_keys = {key.name: key for key in keys}
    return GroupKeys(kept, tuple(distinct_keys.values()), times.clock, row_filter, rules, slices)


def _row_filter(conditions: EngineConditions) -> _RowFilter | None:
    asked = conditions.asked
    if not asked.settings.where:
        return None
    with pointing_at_option("where"):
        condition = conditions.parse_all(asked.settings.where)
        test = conditions.test_of(condition)
        mistake = conditions.check_filter(condition, is_met=asked.has_row(test))
    return _RowFilter(Key(("where", asked.settings.where), test, of_filtered=True), mistake)
