"""Divides an earlier run's cases into the same groups as today's."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.core.row_work import visits_rows
from misslens.evaluation.change.group_changes import SlicePair
from misslens.evaluation.data.grouping import EMPTY_CODE, Grouping, check_group_count
from misslens.evaluation.threshold_analysis import build_breakdown
from misslens.reading.columns.categories import read_categories
from misslens.reading.loading import LoadedData
from misslens.settings.every_row import needs_every_row


@visits_rows
def pair_slices(before: LoadedData, now: LoadedData, known: Mapping[str, SlicePair]) -> dict[str, SlicePair]:
    """Those of `known` are of the same earlier cases. A slice that the earlier run cannot give is left out."""
    pairs = {}
    for name, breakdown in now.threshold_analysis.breakdowns.items():
        if name in known and known[name].now is breakdown:
            pairs[name] = known[name]
            continue
        with suppress(InputError):
            todays_groupings = breakdown.grouping.parents or [breakdown.grouping]
            groupings = [_grouped_like(grouping, before) for grouping in todays_groupings]
            pairs[name] = SlicePair(build_breakdown(before.validation, now.settings.unit, groupings), breakdown)
    return pairs


def _grouped_like(grouping: Grouping, run: LoadedData) -> Grouping:
    """By the same column of another run: in the same bands, if it has bands, and else by value."""
    if grouping.condition is not None:
        return run.grouping(grouping.name)
    if run.dataset.hides_cases:
        counted = run.grouping(grouping.name)
        if counted.edges is not None or grouping.edges is not None:
            raise needs_every_row(f"Cutting {quoted(grouping.name)} as today reads it in each row")
        return counted
    if grouping.edges is None:
        return by_value(run, grouping.name)
    numbers = run.numbers(grouping.name)
    codes = np.where(np.isnan(numbers), EMPTY_CODE, 1 + np.searchsorted(grouping.edges, numbers, "right"))
    return Grouping(grouping.name, codes.astype(np.int16), grouping.values, grouping.edges)


@visits_rows
def by_value(run: LoadedData, name: str) -> Grouping:
    """Never in bands, which each run would cut in its own way. The column may be the incident log's."""
    if not run.table.has_column(name):
        return run.grouping(name)
    grouping = read_categories(run.table, run.table.find_column(name))
    check_group_count(name, len(grouping.values))
    return grouping
