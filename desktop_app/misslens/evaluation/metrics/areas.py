"""How well the scores order the cases, whatever the threshold: the areas under the two curves."""

import math
from dataclasses import dataclass, field

from misslens.core.formatting import format_coefficient_ends
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.metrics.influence import AreaSteps, precision_influence, roc_influence
from misslens.evaluation.metrics.intervals import Interval, Z
from misslens.evaluation.metrics.quantiles import beta_low, t_widening
from misslens.evaluation.metrics.spec import NEGATIVES, POSITIVES, Metric

CHANCE = 0.5
"""The ROC area of scores that tell nothing."""

_ADVERSE_CLUSTERS = 0.5
"""Each end allows for this much of a cluster that lies at its extreme, as Jeffreys' interval does for a share."""
_ADVERSE_NEGATIVES = 2
"""The lower end of the average precision allows for so many that outrank every positive."""


@dataclass(frozen=True)
class RocArea(Metric):
    """The ROC area, with what else is known of it."""

    delong: Interval | None = None
    """DeLong's interval, which papers cite. None unless the cases are independent counts."""
    differs_from_chance: bool = field(default=False, repr=False)


def roc_auc(steps: AreaSteps) -> RocArea:
    if not steps.positives.weight:
        return RocArea(reason=POSITIVES.reason)
    if not steps.negatives.weight:
        return RocArea(reason=NEGATIVES.reason)
    influence = roc_influence(steps)
    area = influence.area
    clusters = min(steps.positives.clusters, steps.negatives.clusters)
    if clusters <= 1:
        unit = "case" if steps.cases.cluster is None else "cluster"
        return RocArea(area, reason=f"no interval: a class has one {unit}")
    variance = steps.variance(influence)
    low, high = _beta_interval(area, variance * float(t_widening(clusters - 1)), clusters, steps)
    method = _method("DeLong's variance", steps.cases)
    delong = None
    if steps.cases.are_counts:
        half_width = Z * math.sqrt(variance)
        delong = Interval(max(0.0, area - half_width), min(1.0, area + half_width))
        ends = "–".join(format_coefficient_ends(*delong))
        method += f".\nFor papers, DeLong's own interval is {ends}; it is too narrow on few cases"
    differs = not low <= CHANCE <= high or abs(area - CHANCE) > _reach_of_chance(steps)
    return RocArea(area, low, high, method=method, delong=delong, differs_from_chance=differs)


def _reach_of_chance(steps: AreaSteps) -> float:
    """By Mann and Whitney's test, which can tell a reversed score from fewer cases than the interval can."""
    positives = steps.positives.clusters
    negatives = steps.negatives.clusters
    return Z * math.sqrt((positives + negatives + 1) / positives / negatives / 12)


def average_precision(steps: AreaSteps) -> Metric:
    if not steps.positives.weight:
        return Metric(reason=POSITIVES.reason)
    influence = precision_influence(steps)
    area = influence.area
    clusters = steps.positives.clusters
    of_smaller_class = min(clusters, steps.negatives.clusters) if steps.negatives.clusters else clusters
    variance = steps.variance(influence) * float(t_widening(of_smaller_class - 1))
    low, high = _beta_interval(area, variance, clusters, steps)
    # The few negatives among the highest scores decide much, and a workload can easily have none of them.
    fall = area - steps.average_precision_under(_unseen_false_alarms(steps))
    low = max(0.0, area - math.hypot(area - low, fall))
    return Metric(area, low, high, method=_method("the variance of each case's influence", steps.cases))


def _unseen_false_alarms(steps: AreaSteps) -> float:
    """The weight of a few negatives, or of a typical cluster of false alarms if that is more."""
    cases = steps.cases
    one_negative = 1.0
    weight = steps.ranked.negatives.weight
    if cases.is_sample and weight is not None:
        one_negative = float(weight @ (weight / steps.negatives.weight))
    few_negatives = _ADVERSE_NEGATIVES * one_negative
    positives, negatives = steps.ranked.classes
    if cases.cluster is None or not len(positives.score):
        return few_negatives
    at_half_recall = negatives.position(positives.score[len(positives.score) // 2])
    false_alarms = negatives.weight_from(at_half_recall)
    if not false_alarms:
        return few_negatives
    return max(few_negatives, float(negatives.weight_squares(at_half_recall).flagged / false_alarms))


def _beta_interval(area: float, variance: float, clusters: float, steps: AreaSteps) -> Interval:
    low = _lower_end(area, variance, min(clusters, _count_in_unseen_positives(steps)))
    high = 1 - _lower_end(1 - area, variance, clusters)
    return Interval(low, max(high, area))


def _lower_end(area: float, variance: float, clusters: float) -> float:
    """Of a beta variable with the area's mean and variance, once the adverse cluster has taken a random share of it."""
    if area == 0:
        return 0.0
    padded = clusters + _ADVERSE_CLUSTERS
    adverse_share = _ADVERSE_CLUSTERS / padded
    kept_share = 1 - adverse_share
    mean = area * kept_share
    rest = 1 - area + area * adverse_share
    variance = variance * kept_share**2 + area**2 * kept_share * adverse_share / (padded + 1)
    size = mean * rest / variance - 1 if variance else math.inf
    if size == math.inf:
        return area
    return min(area, float(beta_low(mean * size, rest * size)))


def _count_in_unseen_positives(steps: AreaSteps) -> float:
    """The positives' weight, in units of what one that the sample lacks could weigh."""
    positives = steps.ranked.positives.weight
    negatives = steps.ranked.negatives.weight
    if not steps.cases.is_sample or positives is None or negatives is None or not (len(positives) and len(negatives)):
        return math.inf
    # Where the negatives' weights differ, more than the class decided what was sampled.
    # A positive with a low score can then be as much heavier than the others.
    unseen = negatives.max() * min(1.0, positives.min() / negatives.min())
    return float(steps.positives.weight / unseen)


def _method(variance: str, cases: Cases) -> str:
    method = f"beta interval on {variance}"
    if cases.cluster is not None:
        method += ", by cluster"
    if cases.is_sample:
        method += ", allowing for the sampling weights"
    return method
