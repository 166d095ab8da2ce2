"""The counts and amounts on each side of a cutoff."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from misslens.core.arrays import Ints, take_optional
from misslens.evaluation.data.counts import Counts, PricedCounts

Numbers: TypeAlias = Any
"""One number, or an array with one for each of several cutoffs or groups."""


@dataclass(frozen=True, eq=False)
class Tally:
    """What lies on each side of a cutoff. Each field is an array when there are several cutoffs or groups."""

    cutoff: Numbers
    tp: Numbers
    fp: Numbers
    fn: Numbers
    tn: Numbers
    false_alarm_amount: Numbers
    """The sum of the false alarms' own costs, or their number when costs are flat."""
    miss_amount: Numbers
    """The same for the misses."""
    overload: Numbers = None
    """The part of `false_alarm_amount` that lies beyond a daily capacity."""
    reviewed: Numbers = None
    """With review bands: the alerts that are reviewed. Only the other false alarms are in `false_alarm_amount`."""
    caught_amount: Numbers = None
    """What the caught would have cost as misses. None when misses have no costs of their own."""

    @property
    def all_counts(self) -> Counts:
        """The cells as they are here, arrays included, for a metric's formula."""
        return self.priced(Counts(self.tp, self.fp, self.fn, self.tn))

    def priced(self, counts: Counts) -> Counts:
        """This tally's counts, with the positives' own costs if they have any."""
        if self.caught_amount is None:
            return counts
        return PricedCounts(*counts.cells, self.caught_amount, self.miss_amount)

    def counts(self, index: int | None = None) -> Counts:
        """One matrix: the only one, or the one at this index."""
        if index is None:
            return Counts.of(self.tp, self.fp, self.fn, self.tn)
        return Counts.of(self.tp[index], self.fp[index], self.fn[index], self.tn[index])

    def select(self, indexes: Ints | slice) -> "Tally":
        """Some of the cutoffs or groups."""
        return Tally(
            cutoff=self.cutoff[indexes] if np.ndim(self.cutoff) else self.cutoff,
            tp=self.tp[indexes],
            fp=self.fp[indexes],
            fn=self.fn[indexes],
            tn=self.tn[indexes],
            false_alarm_amount=self.false_alarm_amount[indexes],
            miss_amount=self.miss_amount[indexes],
            overload=take_optional(self.overload, indexes),
            reviewed=take_optional(self.reviewed, indexes),
            caught_amount=take_optional(self.caught_amount, indexes),
        )
