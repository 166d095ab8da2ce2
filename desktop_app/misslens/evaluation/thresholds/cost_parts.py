"""The misses, false alarms and reviews of a cost, each with the squares that say how much it varies by chance."""

from typing import NamedTuple

import numpy as np

from misslens.evaluation.data.counts import Counts
from misslens.evaluation.data.detector import NO_CUTOFF
from misslens.evaluation.data.ranked import Numbers, RankedScores, Tally
from misslens.evaluation.metrics.totals import Total
from misslens.evaluation.thresholds.cost import CostModel
from misslens.evaluation.thresholds.sweep import Sweep

_HEAVY_TAIL_CASES = 50
"""Amounts that weigh as no more than so many equal ones may well hide a case twice as large as any seen."""
_REACH_IN_DEVIATIONS = 3
"""False alarms this near to a capacity could pass it."""


class Stake(NamedTuple):
    """What all the positives would cost as misses, before the price of a miss."""

    total: float
    squares: float
    """Of the clusters' totals."""
    largest: float
    one_case: float
    """A positive of the mean amount, at the greatest weight that one could have."""
    has_own_costs: bool

    @property
    def equal_clusters(self) -> float:
        """Kish's count: so many equal clusters would vary as much."""
        return self.total**2 / self.squares if self.squares else 0.0

    @property
    def typical(self) -> float:
        """The cluster in which a unit of this cost lies, on average."""
        return max(self.squares / self.total, self.one_case) if self.total else self.one_case

    @property
    def unseen(self) -> float:
        """What one more missed cluster could come to."""
        largest = max(self.largest, self.one_case)
        if not self.has_own_costs:
            return largest
        return largest + (largest - self.one_case) * _HEAVY_TAIL_CASES / max(self.equal_clusters, _HEAVY_TAIL_CASES)


def stake_of(sweep: Sweep) -> Stake:
    positives = sweep.positives
    total = float(positives.miss_amount_below(len(positives.score)))
    squares = positives.amount_squares(0)
    one_case = total / positives.total if positives.total else 1.0
    case_weights = sweep.cell_spread(NO_CUTOFF).case_weights if sweep.cases.is_sample else None
    if case_weights is not None:
        one_case *= float(Counts(*case_weights).fn)
    return Stake(total, float(squares.whole), float(squares.largest), one_case, sweep.cases.cost_fn is not None)


def _one_case(sweep: Sweep, ranked: RankedScores, amount: float) -> float:
    """The mean of one case, with all that it stands for in a sample. `amount` is that of the whole class."""
    mean = amount / ranked.total if ranked.total else 1.0
    if sweep.cases.is_sample and len(ranked.score):
        return float(mean * ranked.weight_from(0) / len(ranked.score))
    return mean


def cost_parts(sweep: Sweep, tally: Tally, cost_model: CostModel, one_more_miss: float) -> list[Total]:
    """The misses, the false alarms and any reviews of this tally of the sweep, which may be one of arrays."""
    costs = cost_model.costs(tally)
    missed = sweep.positives.amount_squares(sweep.positives.position(tally.cutoff))
    parts = [
        Total(costs.misses, cost_model.miss**2 * missed.unflagged, cost_model.miss * one_more_miss),
        _false_alarms(sweep, tally, cost_model, costs.false_alarms),
    ]
    if sweep.automatic is not None:
        flagged = sweep.spread(tally.cutoff)
        automatic = sweep.automatic.spread(tally.cutoff)
        of_positives = np.maximum(flagged.positives.flagged - automatic.positives.flagged, 0)
        of_negatives = np.maximum(flagged.negatives.flagged - automatic.negatives.flagged, 0)
        squares = of_positives + of_negatives
        if sweep.cluster_count is not None:
            squares = (np.sqrt(of_positives) + np.sqrt(of_negatives)) ** 2
        one_case = _one_case(sweep, sweep.negatives, sweep.negatives.total)
        one_more = _one_more_alert(tally.reviewed, squares, one_case)
        parts.append(Total(costs.reviews, cost_model.review**2 * squares, cost_model.review * one_more))
    return parts


def _false_alarms(sweep: Sweep, tally: Tally, cost_model: CostModel, cost: Numbers) -> Total:
    negatives = (sweep.automatic or sweep).negatives
    squares = negatives.amount_squares(negatives.position(tally.cutoff))
    amount = tally.false_alarm_amount
    one_case = _one_case(sweep, negatives, float(negatives.false_alarm_amount_from(0)))
    one_more = _one_more_alert(amount, squares.flagged, one_case)
    if sweep.automatic is not None and not len(negatives.score):
        # Only a band in which nothing at all is automatic rules out an automatic false alarm.
        one_more = float(len(sweep.automatic.positives.score) > 0)
    price = cost_model.false_alarm
    if cost_model.capacity is not None:
        count_squares = sweep.negatives.weight_squares(sweep.negatives.position(tally.cutoff)).flagged
        price = price * overload_scale(tally, count_squares, cost_model)
    return Total(cost, price**2 * squares.flagged, price * one_more)


def _one_more_alert(amount: Numbers, squares: Numbers, one_case: float) -> Numbers:
    """As much as the cluster of a typical alert. The largest cluster of negatives is far from likely to be flagged."""
    typical = squares / np.where(amount > 0, amount, np.inf)
    return np.maximum(typical, one_case)


def overload_scale(tally: Tally, count_squares: Numbers, cost_model: CostModel) -> Numbers:
    """How many times as much the cost of the false alarms varies, since those beyond a capacity are dearer."""
    capacity = cost_model.capacity
    factor = cost_model.overload_factor
    if capacity is None:
        return 1.0
    if not cost_model.daily:
        could_pass = tally.fp + _REACH_IN_DEVIATIONS * np.sqrt(count_squares + 1) > capacity
        return np.where(could_pass, factor, 1.0)
    # Each false alarm of an overloaded day counts in full. At most, each one beyond capacity has a day of its own.
    amount = tally.false_alarm_amount
    beyond = tally.overload / np.where(amount > 0, amount, np.inf) + 1 / np.maximum(tally.fp, 1)
    on_overloaded_days = np.minimum(beyond * (1 + capacity), 1)
    return np.sqrt(1 + (factor**2 - 1) * on_overloaded_days)
