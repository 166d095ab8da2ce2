"""95% intervals. All take single numbers or arrays alike."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from misslens.evaluation.data.counts import CELLS, Counts
from misslens.evaluation.data.tally import Numbers

Z = 1.959963984540054
ALPHA = 0.05
_RELATIVE_STEP = 1e-6
"""For numerical derivatives."""


class Interval(NamedTuple):
    """The ends of an interval."""

    low: Numbers
    high: Numbers

    def including(self, value: Numbers) -> "Interval":
        """Widened where need be, since adding half a case to the cells moves an interval off an extreme value."""
        return Interval(np.minimum(self.low, value), np.maximum(self.high, value))


class Fraction(NamedTuple):
    """A count out of another."""

    numerator: Numbers
    denominator: Numbers

    @property
    def value(self) -> Numbers:
        return self.numerator / self.denominator


def wilson(hits: Numbers, trials: Numbers) -> Interval:
    """Wilson's score interval for a proportion. With no trials it is 0 to 1."""
    padded_trials = trials + Z * Z
    centre = (hits + Z * Z / 2) / padded_trials
    variance_of_hits = hits * (trials - hits) / np.where(trials == 0, 1, trials)
    half_width = Z * np.sqrt(variance_of_hits + Z * Z / 4) / padded_trials
    # Rounding must not move an end off 0 or 1.
    low = np.where(hits > 0, centre - half_width, 0.0)
    high = np.where(hits < trials, np.minimum(centre + half_width, 1.0), 1.0)
    return Interval(low, high)


class Reach(NamedTuple):
    """An estimate, and how far its interval reaches to each side of it."""

    value: Numbers
    down: Numbers
    up: Numbers

    @classmethod
    def of(cls, value: Numbers, interval: Interval) -> "Reach":
        return cls(value, down=value - interval.low, up=interval.high - value)

    def widened(self, factor: Numbers) -> "Reach":
        """Of a share, which stays between 0 and 1."""
        down = np.minimum(self.down * factor, self.value)
        up = np.minimum(self.up * factor, 1 - self.value)
        return Reach(self.value, down, up)


def corrected_wilson(proportion: Fraction) -> Reach:
    """With a continuity correction. Without one, intervals made from two of these cover as little as 90%."""
    hits, trials = proportion
    low = wilson(np.maximum(hits - 0.5, 0), trials).low
    high = wilson(np.minimum(hits + 0.5, trials), trials).high
    return Reach.of(proportion.value, Interval(low, high))


def mover_difference(first: Reach, second: Reach) -> Interval:
    """Of first − second, which are independent, by the method of variance estimates recovery."""
    difference = first.value - second.value
    return Interval(difference - np.hypot(first.down, second.up), difference + np.hypot(first.up, second.down))


def mover_ratio(first: Reach, second: Reach) -> Interval:
    """It holds each ratio r for which the interval of first − r × second holds zero."""
    return Interval(_lowest_ratio(first, second), 1 / _lowest_ratio(second, first))


def _lowest_ratio(top: Reach, bottom: Reach) -> Numbers:
    """Solves top − r × bottom = √(top.down² + r² × bottom.up²) for r, in a form that loses no digits."""
    constant = (top.value - top.down) * (top.value + top.down)
    discriminant = (bottom.value * top.down) ** 2 + bottom.up**2 * constant
    return np.where(constant > 0, constant / (top.value * bottom.value + np.sqrt(discriminant)), 0.0)


def delta_interval(statistic: Callable[[Counts], Numbers], counts: Counts, floor: float) -> Interval:
    """The delta method on Fisher's z, for any smooth statistic of the counts that lies between `floor` and 1.

    Half a case is added to every cell, so that an empty cell does not pass for certainty.
    """

    def fisher_z(cells: Counts) -> Numbers:
        from_minus_1_to_1 = 2 * (statistic(cells) - floor) / (1 - floor) - 1
        return np.arctanh(np.minimum(np.maximum(from_minus_1_to_1, -1 + 1e-15), 1 - 1e-15))

    def from_fisher_z(z: Numbers) -> Numbers:
        return floor + (1 - floor) * (1 + np.tanh(z)) / 2

    padded = Counts(*(cell + 0.5 for cell in counts.cells))
    centre = fisher_z(padded)
    variance = 0.0
    for name, cell in zip(CELLS, padded.cells, strict=True):
        nudged = replace(padded, **{name: cell * (1 + _RELATIVE_STEP)})
        slope = (fisher_z(nudged) - centre) / _RELATIVE_STEP
        variance += slope**2 / cell
    half_width = Z * np.sqrt(variance)
    interval = Interval(from_fisher_z(centre - half_width), from_fisher_z(centre + half_width))
    return interval.including(statistic(counts))
