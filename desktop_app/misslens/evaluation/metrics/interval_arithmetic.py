"""Sums with figures that have intervals. A figure that has none comes out without one."""

import math
from dataclasses import replace
from statistics import NormalDist

from misslens.core.arrays import difference_of
from misslens.evaluation.metrics.intervals import (
    ALPHA,
    Fraction,
    Interval,
    Reach,
    Z,
    corrected_wilson,
    mover_difference,
)
from misslens.evaluation.metrics.rates import WILSON
from misslens.evaluation.metrics.spec import Metric

_MOVER = "MOVER, from the interval of each side"


def reach_of(figure: Metric) -> Reach | None:
    if figure.value is None or figure.low is None or figure.high is None:
        return None
    return Reach.of(figure.value, Interval(figure.low, figure.high))


def times(figure: Metric, factor: float) -> Metric:
    if figure.value is None:
        return figure
    # Adding zero turns −0 into 0.
    scaled = replace(figure, value=figure.value * factor + 0)
    if figure.low is None or figure.high is None:
        return scaled
    low, high = sorted((figure.low * factor + 0, figure.high * factor + 0))
    return replace(scaled, low=low, high=high)


def within(difference: Metric, limit: float) -> Metric:
    """With its ends no further from zero than a difference can be."""
    if difference.low is None or difference.high is None:
        return difference
    return replace(difference, low=max(difference.low, -limit), high=min(difference.high, limit))


def moved_to(figure: Metric, value: float) -> Metric:
    """The same reach to either side of another value."""
    if figure.value is None or figure.low is None or figure.high is None:
        return replace(figure, value=value)
    shift = difference_of(figure.value, value)
    return replace(figure, value=value, low=figure.low + shift, high=figure.high + shift)


def widened(figure: Metric, variance: float) -> Metric:
    """By an independent source of error."""
    reach = reach_of(figure)
    if reach is None or not variance:
        return figure
    further = Z * math.sqrt(variance)
    low = reach.value - math.hypot(reach.down, further)
    high = reach.value + math.hypot(reach.up, further)
    return replace(figure, low=low, high=high)


def among_several(difference: Metric, count: int, noun: str) -> Metric:
    """Widened by Bonferroni's rule, so that so many intervals hold all at once, the most striking included."""
    reach = reach_of(difference)
    if reach is None or count < 2:
        return difference
    factor = NormalDist().inv_cdf(1 - ALPHA / (2 * count)) / Z
    return replace(
        difference,
        low=reach.value - factor * reach.down,
        high=reach.value + factor * reach.up,
        method=f"{difference.method}; widened for the {count} {noun} compared",
    )


def independent_difference(first: Metric, second: Metric) -> Metric:
    """The first less the second, which were measured on different cases."""
    if first.value is None:
        return Metric(reason=first.reason)
    if second.value is None:
        return Metric(reason=second.reason)
    difference = first.value - second.value
    first = _with_continuity_correction(first)
    second = _with_continuity_correction(second)
    first_reach = reach_of(first)
    second_reach = reach_of(second)
    if first_reach is None or second_reach is None:
        return Metric(difference, reason=first.reason or second.reason)
    interval = mover_difference(first_reach, second_reach)
    return Metric(difference, method=_MOVER, caveat=first.caveat or second.caveat).with_interval(interval)


def _with_continuity_correction(figure: Metric) -> Metric:
    """It makes Wilson's interval hold for small counts too."""
    if figure.method != WILSON or figure.fraction is None:
        return figure
    reach = corrected_wilson(Fraction(*figure.fraction))
    return replace(figure, low=reach.value - reach.down, high=reach.value + reach.up, caveat=None)
