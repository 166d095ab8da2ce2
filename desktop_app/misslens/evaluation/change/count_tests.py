"""Tests of whether a count differs between two runs by more than chance. Counts are numbers or arrays."""

from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, safe_divide
from misslens.evaluation.change.outcome_differences import volume_variance
from misslens.evaluation.data.tally import Numbers
from misslens.evaluation.metrics.significance import binomial_tails
from misslens.evaluation.thresholds.outcome import Outcome


class CountPair(NamedTuple):
    """How many cases of some kind each run has."""

    before: Numbers
    now: Numbers
    squares: Numbers
    """The sum of the cases' squared weights in both runs. For whole counts of cases, it is their number."""

    def less(self, part: "CountPair") -> "CountPair":
        return CountPair(*(np.maximum(whole - some, 0) for whole, some in zip(self, part, strict=True)))

    @property
    def case_worth(self) -> Floats:
        """What one observed case stands for, so that a heavy case is not taken for many."""
        total = self.before + self.now
        return np.where((total > 0) & (self.squares > 0), safe_divide(self.squares, total), 1.0)


class Volumes(NamedTuple):
    """How the cases divide between the two runs."""

    share_now: float
    variance: float
    """Of the logarithm of their ratio, where that is estimated from samples."""

    @classmethod
    def of(cls, before: Outcome, now: Outcome) -> "Volumes":
        share_now = now.counts.total / (before.counts.total + now.counts.total)
        return cls(share_now, volume_variance(before) + volume_variance(now))


def rate_p_value(counts: CountPair, volumes: Volumes) -> Floats:
    """Two-sided, that the count is in proportion to each run's cases."""
    total = counts.before + counts.now
    worth = counts.case_worth + volumes.variance * total * volumes.share_now * (1 - volumes.share_now)
    tails = binomial_tails(counts.now / worth, total / worth, volumes.share_now)
    p_values: Floats = np.minimum(1.0, 2 * np.minimum(tails.at_most, tails.at_least))
    return p_values


def share_p_value(group: CountPair, rest: CountPair) -> Floats:
    """Two-sided, that the group is the same share of the whole in both runs: chi-squared, with Yates's correction."""
    from scipy.special import chdtrc

    worth = np.maximum(group.case_worth, rest.case_worth)
    a, b, c, d = (count / worth for count in (group.before, group.now, rest.before, rest.now))
    total = a + b + c + d
    excess = np.maximum(np.abs(a * d - b * c) - total / 2, 0)
    statistic = safe_divide(total * excess**2, (a + b) * (c + d) * (a + c) * (b + d))
    p_values: Floats = chdtrc(1, np.nan_to_num(statistic))
    return p_values
