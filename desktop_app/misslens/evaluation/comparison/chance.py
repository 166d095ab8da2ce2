"""What the interval of a difference says of chance, and the steps that all such intervals share."""

import math
from dataclasses import replace
from statistics import NormalDist
from typing import NamedTuple

from misslens.evaluation.data.ranked import RankedScores
from misslens.evaluation.metrics.intervals import ALPHA, Z
from misslens.evaluation.metrics.quantiles import student_t
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.thresholds.sweep import Sweep


class Scatter(NamedTuple):
    """How the independent units' shares of a difference lie about their mean."""

    squares: float
    cubes: float = 0
    one_more: float = 0
    """What a further unit, which the data happened not to include, could add or take away."""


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
    return float(min(ranked.total**2 / (ranked.weight_squares(0).whole or 1) for ranked in sweep.classes))


def one_more_of(ranked: RankedScores, sweep: Sweep) -> float:
    """The weight of a further unit of one class: the heaviest case, or the cluster that a case is typically in."""
    squares = ranked.weight_squares(0)
    if sweep.cases.cluster is None or not ranked.total:
        return float(squares.largest)
    return float(squares.whole / ranked.total)


def within(difference: Metric, limit: float) -> Metric:
    """With its ends no further from zero than a difference can be."""
    if difference.low is None or difference.high is None:
        return difference
    return replace(difference, low=max(difference.low, -limit), high=min(difference.high, limit))


def times(difference: Metric, factor: float) -> Metric:
    """A negative factor turns a gain into a loss."""
    if difference.value is None:
        return difference
    # Adding zero turns −0 into 0.
    scaled = replace(difference, value=difference.value * factor + 0.0)
    if difference.low is None or difference.high is None:
        return scaled
    low, high = sorted((difference.low * factor + 0.0, difference.high * factor + 0.0))
    return replace(scaled, low=low, high=high)


def among_several(difference: Metric, count: int, noun: str) -> Metric:
    """Widened by Bonferroni's rule, so that so many intervals hold all at once, the most striking included."""
    if count < 2 or difference.value is None or difference.low is None or difference.high is None:
        return difference
    factor = NormalDist().inv_cdf(1 - ALPHA / (2 * count)) / Z
    return replace(
        difference,
        low=difference.value - factor * (difference.value - difference.low),
        high=difference.value + factor * (difference.high - difference.value),
        method=f"{difference.method}; widened for the {count} {noun} compared",
    )


def p_value_of(difference: Metric) -> float | None:
    """Altman and Bland's, from the end that is towards zero. It is under 0.05 just when zero is outside."""
    if difference.value is None or difference.low is None or difference.high is None:
        return None
    if not difference.value:
        return 1.0
    reach = difference.value - difference.low if difference.value > 0 else difference.high - difference.value
    return math.erfc(Z * abs(difference.value) / (reach * math.sqrt(2))) if reach > 0 else 0.0


def agreeing_p_value(textbook: float | None, difference: Metric) -> float | None:
    """The textbook test's, unless it reads otherwise than the interval. With few cases it finds too much."""
    own = p_value_of(difference)
    if textbook is None or own is None or (textbook < ALPHA) != (own < ALPHA):
        return own
    return textbook
