"""The differences in the two areas, for detectors whose cases correspond one to one.

A case's *influence* is how far an area moves for each unit of its weight. Summed by cluster, the differences between
two detectors' influences give the variance of the difference. For the ROC area that is DeLong's.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, difference_of
from misslens.core.progress import report_progress
from misslens.core.row_work import visits_rows
from misslens.evaluation.comparison.chance import Scatter, agreeing_p_value, effective_clusters, t_interval, within
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.thresholds.sweep import Sweep

_METHODS = {
    "roc_auc": "DeLong's paired variance with Student's t, and one more case on which the two differ",
    "average_precision": "each case's influence on the two, and one more case on which they differ",
}
_UNSEEN_GAP = {"roc_auc": 0.5, "average_precision": 1.0}
"""How far apart the two detectors put that further case: in placement, and in precision."""


@dataclass(frozen=True)
class AreaDifference:
    """The first detector's ROC area less the second's, and its p-value."""

    difference: float | None
    p: float | None


class AreaDifferences(NamedTuple):
    """Of one detector from the first."""

    intervals: dict[str, Metric]
    """By metric: the second's area less the first's. One that is undefined is left out."""
    roc_test: AreaDifference


@visits_rows
def compare_areas(first: Sweep, others: Sequence[Sweep]) -> list[AreaDifferences]:
    if not first.positives.total or not first.negatives.total:
        return [AreaDifferences({}, AreaDifference(None, None))] * len(others)
    influences = _influences(first)
    return [_compare(first, influences, other) for other in others]


def _compare(first: Sweep, first_influences: dict[str, Floats], second: Sweep) -> AreaDifferences:
    report_progress()
    clusters = effective_clusters(first)
    one_more = max(ranked.weight_squares(0).largest / ranked.total for ranked in first.classes)
    intervals = {}
    variances = {}
    for name, gaps in _influences(second).items():
        gaps -= first_influences[name]
        variances[name] = _variance(first, gaps, clusters)
        scatter = Scatter(variances[name], _cubes(first.cases, gaps), _UNSEEN_GAP[name] * one_more)
        value = difference_of(_area(first, name), _area(second, name))
        intervals[name] = within(t_interval(value, scatter, clusters, _METHODS[name]), 1)
    roc_auc = intervals["roc_auc"]
    gap = difference_of(_area(second, "roc_auc"), _area(first, "roc_auc"))
    delong_p = None
    if first.cases.are_counts and variances["roc_auc"] > 0:
        delong_p = math.erfc(abs(gap) / math.sqrt(2 * variances["roc_auc"]))
    return AreaDifferences(intervals, AreaDifference(gap, agreeing_p_value(delong_p, roc_auc)))


def _area(sweep: Sweep, name: str) -> float:
    return sweep.ranking_metrics[name].value or 0.0


def _variance(sweep: Sweep, influence: Floats, clusters: float) -> float:
    if clusters < 2:
        return math.nan
    cases = sweep.cases
    weighted = influence if cases.weight is None else influence * cases.weight
    if not cases.are_counts:
        totals = weighted if cases.cluster is None else np.bincount(cases.cluster, weighted)
        return float(totals @ totals) * clusters / (clusters - 1)
    of_positives = float(weighted[cases.positive] @ influence[cases.positive])
    of_negatives = max(float(weighted @ influence) - of_positives, 0)
    sizes = [ranked.total for ranked in sweep.classes]
    return sum(squares * size / (size - 1) for squares, size in zip((of_positives, of_negatives), sizes, strict=True))


def _cubes(cases: Cases, influence: Floats) -> float:
    weighted = influence if cases.weight is None else influence * cases.weight
    if cases.are_counts:
        return float(np.einsum("i,i,i", weighted, influence, influence))
    totals = weighted if cases.cluster is None else np.bincount(cases.cluster, weighted)
    return float(np.einsum("i,i,i", totals, totals, totals))


def _influences(sweep: Sweep) -> dict[str, Floats]:
    """Those of a case follow from its class and its place among the positives' scores, so they are looked up."""
    steps = sweep.recall_steps
    places = _places(sweep.cases, steps.cutoff[:0:-1])
    return {"roc_auc": _roc_influences(sweep)[places], "average_precision": _precision_influences(sweep)[places]}


def _places(cases: Cases, levels: Floats) -> np.ndarray:
    """`levels` are the positives' distinct scores, ascending. The positives' places follow the negatives'.

    A class has one place for the unscored, then one below each level and one at it, and one above them all.
    """
    below = levels.searchsorted(cases.score)
    is_at_level = np.append(levels, np.nan)[below] == cases.score
    places: np.ndarray = 1 + 2 * below + is_at_level
    places[np.isnan(cases.score)] = 0
    places[cases.positive] += 2 * len(levels) + 2
    return places


def _roc_influences(sweep: Sweep) -> Floats:
    """By place."""
    positives, negatives = sweep.classes
    levels = sweep.recall_steps.cutoff[:0:-1]
    area = _area(sweep, "roc_auc")
    outranked = []
    for ranked in sweep.classes:
        below = ranked.weight_below(ranked.position(levels))
        up_to = ranked.weight_below(ranked.position(levels, "right"))
        by_level = np.column_stack([below, (below + up_to) / 2]).ravel()
        outranked.append(np.concatenate([[ranked.unscored_weight / 2], by_level, [ranked.total]]) / ranked.total)
    of_negatives = (1 - outranked[0] - area) / negatives.total
    return np.concatenate([of_negatives, (outranked[1] - area) / positives.total])


def _precision_influences(sweep: Sweep) -> Floats:
    """By place. A case changes the precision at each level that it reaches, and a positive also adds its own."""
    steps = sweep.recall_steps
    alerts = (steps.tp + steps.fp)[:0:-1]
    precision = steps.tp[:0:-1] / alerts
    leverage = np.diff(steps.tp)[::-1] / alerts

    def over_reached_levels(values: Floats) -> Floats:
        return np.append([0, 0], np.cumsum(values).repeat(2))

    own_precision = np.concatenate([[0], precision.repeat(2), [0]])
    of_negatives = -over_reached_levels(leverage * precision)
    of_positives = own_precision - _area(sweep, "average_precision") + over_reached_levels(leverage * (1 - precision))
    return np.concatenate([of_negatives, of_positives]) / sweep.positives.total
