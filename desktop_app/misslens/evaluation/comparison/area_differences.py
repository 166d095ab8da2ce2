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
from misslens.evaluation.comparison.scatter import Scatter, effective_clusters, one_more_of, t_interval
from misslens.evaluation.metrics.influence import AreaSteps, precision_influence, roc_influence
from misslens.evaluation.metrics.interval_arithmetic import within
from misslens.evaluation.metrics.significance import agreeing_p_value
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.thresholds.sweep import Sweep

_METHODS = {
    "roc_auc": "DeLong's paired variance with Student's t, and one more case on which the two differ",
    "average_precision": "each case's influence on the two, and one more case on which they differ",
}
_UNSEEN_GAP = {"roc_auc": 0.5, "average_precision": 1.0}
"""How far apart the two detectors put that further case: in placement, and in precision."""
_SPOILT_PRECISION = 0.4
"""About how much precision is lost by the positives that lie just below a heavy negative."""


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
    intervals = {}
    variances = {}
    for name, gaps in _influences(second).items():
        gaps -= first_influences[name]
        scatter = _scatter(first, gaps, clusters)
        scatter = scatter._replace(one_more=max(scatter.one_more, _one_more(first, name)))
        variances[name] = scatter.squares
        value = difference_of(_area(first, name), _area(second, name))
        intervals[name] = within(t_interval(value, scatter, clusters, _METHODS[name]), 1)
    roc_auc = intervals["roc_auc"]
    gap = difference_of(_area(second, "roc_auc"), _area(first, "roc_auc"))
    delong_p = None
    if first.cases.are_counts and variances["roc_auc"] > 0:
        delong_p = math.erfc(abs(gap) / math.sqrt(2 * variances["roc_auc"]))
    return AreaDifferences(intervals, AreaDifference(gap, agreeing_p_value(delong_p, roc_auc)))


def _one_more(sweep: Sweep, name: str) -> float:
    """How far a further case could move the difference in this area."""
    share = max(one_more_of(ranked, sweep) / ranked.total for ranked in sweep.classes)
    if name == "average_precision" and sweep.cases.is_sample:
        # A heavy negative among the highest scores spoils the precision of about as many positives as it weighs.
        weight = sweep.negatives.total / max(len(sweep.negatives.score), 1)
        share = max(share, _SPOILT_PRECISION * weight / (weight + sweep.positives.total))
    return _UNSEEN_GAP[name] * share


def _area(sweep: Sweep, name: str) -> float:
    return sweep.ranking_metrics[name].value or 0.0


def _scatter(sweep: Sweep, influence: Floats, clusters: float) -> Scatter:
    if clusters < 2:
        return Scatter(math.nan)
    cases = sweep.cases
    weighted = influence if cases.weight is None else influence * cases.weight
    if not cases.are_counts:
        totals = weighted if cases.cluster is None else np.bincount(cases.cluster, weighted)
        squares = float(totals @ totals) * clusters / (clusters - 1)
        cubes = float(np.einsum("i,i,i", totals, totals, totals))
        return Scatter(squares, cubes, one_more=float(np.abs(totals).max()))
    of_positives = float(weighted[cases.positive] @ influence[cases.positive])
    of_negatives = max(float(weighted @ influence) - of_positives, 0)
    positives = sweep.positives.total
    negatives = sweep.negatives.total
    squares = of_positives * positives / (positives - 1) + of_negatives * negatives / (negatives - 1)
    return Scatter(squares, float(np.einsum("i,i,i", weighted, influence, influence)))


def _influences(sweep: Sweep) -> dict[str, Floats]:
    steps = AreaSteps(sweep, sweep.cases)
    return {
        "roc_auc": steps.of_each_case(roc_influence(steps)),
        "average_precision": steps.of_each_case(precision_influence(steps)),
    }
