"""The 95% interval of a saving that is made of a few gains and losses."""

import math

import numpy as np

from misslens.core.arrays import Floats
from misslens.evaluation.metrics.intervals import ALPHA


def saving_interval(savings: Floats, largest_gain: float, largest_loss: float) -> tuple[float, float]:
    """Of the sum of independent savings, from Fay and Feuer's intervals of the gains and of the losses.

    The largest are what one more case could gain or lose, whether or not the rule met such a case.
    """
    gains = savings[savings > 0]
    losses = -savings[savings < 0]
    gain_below, gain_above = _gamma_margins(gains, largest_gain)
    loss_below, loss_above = _gamma_margins(losses, largest_loss)
    saving = float(savings.sum())
    return saving - math.hypot(gain_below, loss_above), saving + math.hypot(gain_above, loss_below)


def _gamma_margins(amounts: Floats, largest: float) -> tuple[float, float]:
    """How far the interval of a sum of rare amounts reaches below it, and above it."""
    total = float(amounts.sum())
    variance = float(np.sum(amounts**2))
    largest = max(largest, float(amounts.max(initial=0)))
    low = _gamma_quantile(total, variance, ALPHA / 2)
    high = _gamma_quantile(total + largest, variance + largest**2, 1 - ALPHA / 2)
    return total - low, high - total


def _gamma_quantile(mean: float, variance: float, share: float) -> float:
    from scipy.special import gammaincinv

    return float(gammaincinv(mean**2 / variance, share)) * variance / mean if variance else 0.0
