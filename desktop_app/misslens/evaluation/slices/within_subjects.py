"""A breakdown by host is about each host itself, so its intervals rest on what varies within one."""

from dataclasses import replace

import numpy as np

from misslens.core.row_work import visits_rows
from misslens.core.text import name_key
from misslens.evaluation.data.grouping import Grouping
from misslens.evaluation.slices.breakdown import Breakdown
from misslens.evaluation.splits.clusters import series_clusters, with_own_numbers
from misslens.evaluation.splits.split import Split
from misslens.settings.conditions import comparisons_in


@visits_rows
def break_down(split: Split, unit: str, grouping: Grouping) -> Breakdown:
    """By the entity or query that names the clusters, incidents and periods take their place."""
    cases = split.sweep(unit).cases
    clusters = split.clusters
    if clusters is not None and clusters.is_subject and name_key(clusters.column or "") in _columns_of(grouping):
        finer = series_clusters(split.dataset, None if split.incidents is None else split.incidents.spans)
        rows = cases.rows(np.arange(len(cases)))
        numbers = None if finer is None else with_own_numbers(finer.numbers[rows], np.flatnonzero(rows < 0))
        cases = replace(cases, cluster=numbers)
    return Breakdown(cases, grouping, split.incident_numbers(unit))


def _columns_of(grouping: Grouping) -> set[str]:
    if grouping.condition is not None:
        return {name_key(comparison.column) for comparison in comparisons_in(grouping.condition)}
    return {name_key(grouping.name)}.union(*map(_columns_of, grouping.parents))
