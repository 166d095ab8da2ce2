"""Intervals of sums of money or cases, to which a few large amounts may give most of their size."""

from typing import NamedTuple

from misslens.evaluation.data.tally import Numbers
from misslens.evaluation.metrics.intervals import Interval, Reach, mover_difference
from misslens.evaluation.metrics.quantiles import gamma_high, gamma_low

HEAVY_TAIL_CASES = 50
"""Amounts that weigh as no more than so many equal ones may well hide one far larger than any seen."""


class Total(NamedTuple):
    """A sum of independent amounts, none of them negative. Each field can be an array."""

    value: Numbers
    squares: Numbers
    """The sum of their squares."""
    one_more: Numbers
    """What a further amount, which the data happened not to include, could add."""


def kish_count(total: float, squares: float) -> float:
    """So many equal amounts would vary as much as those with this sum, and this sum of squares."""
    return float(total**2 / squares) if squares else 0.0


def total_interval(total: Total, raised_by: Numbers = 0.0) -> Interval:
    """Fay and Feuer's, for the expected sum. The upper end can allow for a sum that is known to run low."""
    high = gamma_high(total.value + total.one_more + raised_by, total.squares + total.one_more**2)
    return Interval(gamma_low(total.value, total.squares), high)


def net_interval(gains: Total, losses: Total) -> Interval:
    """Of the expected gains less the expected losses, from the interval of each."""
    of_gains = total_interval(gains)
    of_losses = total_interval(losses)
    return mover_difference(Reach.of(gains.value, of_gains), Reach.of(losses.value, of_losses))
