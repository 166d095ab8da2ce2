"""How long labels take to arrive, allowing for the late ones that recent rows cannot have yet."""

from dataclasses import dataclass

import numpy as np

from misslens.core.arrays import Floats, Ints

MATURE_SHARE = 0.95
"""A row is mature at the age by which this share of the labels has arrived."""


@dataclass(frozen=True, eq=False)
class LabelDelays:
    """The distribution of the time from a row to its label, among delays that the oldest row could show."""

    labels: int
    """How many it rests on."""
    delays: Ints
    """Each that occurs, in ascending order and in microseconds."""
    shares: Floats
    """Of all labels, seen or still to come, those that take at most so long."""

    def within(self, share: float) -> int:
        """The time by which this share of the labels has arrived."""
        # The shares are products, and one of exactly a half can come out a hair below it.
        return int(self.delays[self.shares.searchsorted(share - 1e-9)])

    def share_arrived(self, ages: Ints) -> Floats:
        """The chance that a row of each age has its label."""
        shares: Floats = np.append(0, self.shares)[self.delays.searchsorted(ages, "right")]
        return shares


def measure_delays(delay: Ints, age: Ints) -> LabelDelays:
    """Lynden-Bell's estimate, from each label's delay and the age of its row, which the delay cannot exceed.

    Going down from the longest delay, each is set against only the rows that are old enough to have shown it.
    """
    delays, arrivals = np.unique(delay, return_counts=True)
    too_young = np.sort(age).searchsorted(delays)
    could_show = np.cumsum(arrivals) - too_young
    share_quicker = 1 - arrivals / could_show
    shares = np.cumprod(np.append(share_quicker[1:], 1)[::-1])[::-1]
    return LabelDelays(len(delay), delays, shares)
