"""The interval of a paired difference, from how the clusters' shares of it are scattered."""

import math
from typing import NamedTuple

from misslens.evaluation.data.ranking.ranked import RankedScores
from misslens.evaluation.metrics.intervals import Z
from misslens.evaluation.metrics.quantiles import student_t
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.metrics.totals import kish_count
from misslens.evaluation.thresholds.sweep import Sweep


class Scatter(NamedTuple):
    """How the clusters' shares of a difference lie about their mean."""

    squares: float
    cubes: float = 0
    one_more: float = 0
    """What a further cluster, which the data happened not to include, could add or take away."""


def t_interval(difference: float, scatter: Scatter, clusters: float, method: str) -> Metric:
    """Where a few large gaps go one way, more of them may have been left out.

    That end then reaches further, by the first term of the Cornish-Fisher expansion.
    """
    if clusters < 2:
        return Metric(difference, reason="no interval: it rests on fewer than two independent cases")
    variance = scatter.squares + scatter.one_more**2
    reach = float(student_t(clusters - 1)) * math.sqrt(variance)
    lean = (2 * Z**2 + 1) / (6 * variance) if variance else 0
    reach_down = reach + lean * max(scatter.one_more**3 - scatter.cubes, 0)
    reach_up = reach + lean * max(scatter.one_more**3 + scatter.cubes, 0)
    return Metric(difference, difference - reach_down, difference + reach_up, method=method)


def effective_clusters(sweep: Sweep) -> float:
    """Kish's count, in the class that has fewer."""
    return min(kish_count(ranked.total, ranked.weight_squares(0).whole) for ranked in sweep.classes)


def one_more_of(ranked: RankedScores, sweep: Sweep) -> float:
    """The weight of one more of a class: the heaviest case, or the cluster that a case is typically in."""
    squares = ranked.weight_squares(0)
    if sweep.cases.cluster is None or not ranked.total:
        return float(squares.largest)
    return float(squares.whole / ranked.total)
