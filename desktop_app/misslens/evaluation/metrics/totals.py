"""Intervals of sums of money or cases, to which a few large amounts may give most of their size."""

from typing import NamedTuple

import numpy as np

from misslens.evaluation.data.tally import Numbers
from misslens.evaluation.metrics.intervals import Interval
from misslens.evaluation.metrics.quantiles import gamma_high, gamma_low


class Total(NamedTuple):
    """A sum of independent amounts, none of them negative. Each field can be an array."""

    value: Numbers
    squares: Numbers
    """The sum of their squares."""
    one_more: Numbers
    """What a further amount, which the data happened not to include, could add."""


def total_interval(total: Total, raised_by: Numbers = 0.0) -> Interval:
    """Fay and Feuer's, for the expected sum. The upper end can allow for a sum that is known to run low."""
    high = gamma_high(total.value + total.one_more + raised_by, total.squares + total.one_more**2)
    return Interval(gamma_low(total.value, total.squares), high)


def net_interval(gains: Total, losses: Total) -> Interval:
    """Of the expected gains less the expected losses, from the interval of each."""
    of_gains = total_interval(gains)
    of_losses = total_interval(losses)
    net = gains.value - losses.value
    reach_down = np.hypot(gains.value - of_gains.low, of_losses.high - losses.value)
    reach_up = np.hypot(of_gains.high - gains.value, losses.value - of_losses.low)
    return Interval(net - reach_down, net + reach_up)
