"""The misses, false alarms and reviews of a cost, each with the squares that say how much it varies by chance."""

from typing import NamedTuple

import numpy as np

from misslens.evaluation.data.counts import Counts
from misslens.evaluation.data.detector import NO_CUTOFF
from misslens.evaluation.data.false_alarm_amounts import FalseAlarmAmounts
from misslens.evaluation.data.spread import Spread
from misslens.evaluation.data.tally import Numbers, Tally
from misslens.evaluation.metrics.totals import HEAVY_TAIL_CASES, Total, kish_count
from misslens.evaluation.thresholds.cost import CostModel
from misslens.evaluation.thresholds.sweep import Sweep

_CLUSTERS_TO_TRUST = 2
"""So many clusters of alerts are half believed about how large the next could be."""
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
        return kish_count(self.total, self.squares)

    @property
    def typical(self) -> float:
        """The cluster in which a unit of this cost lies, on average."""
        return max(self.squares / self.total, self.one_case) if self.total else self.one_case

    @property
    def unseen(self) -> float:
        """What one more missed cluster could come to: up to twice the largest, where few amounts make the total."""
        largest = max(self.largest, self.one_case)
        if not self.has_own_costs:
            return largest
        return largest + (largest - self.one_case) * HEAVY_TAIL_CASES / max(self.equal_clusters, HEAVY_TAIL_CASES)


def stake_of(sweep: Sweep) -> Stake:
    return sweep.recent_answers.to(Stake, lambda: _measure_stake(sweep))


def _measure_stake(sweep: Sweep) -> Stake:
    positives = sweep.positives
    total = float(positives.miss_amount_below(len(positives.score)))
    squares = positives.amount_squares(0)
    one_case = total / positives.total if positives.total else 1.0
    case_weights = sweep.cell_spread(NO_CUTOFF).case_weights if sweep.cases.is_sample else None
    if case_weights is not None:
        one_case *= float(Counts(*case_weights).fn)
    return Stake(total, float(squares.whole), float(squares.largest), one_case, sweep.cases.cost_fn is not None)


def cost_parts(sweep: Sweep, tally: Tally, cost_model: CostModel, one_more_miss: float) -> list[Total]:
    """The misses, the false alarms and any reviews of this tally of the sweep, which may be one of arrays."""
    costs = cost_model.costs(tally)
    missed = sweep.positives.amount_squares(sweep.positives.position(tally.cutoff))
    parts = [
        Total(costs.misses, cost_model.miss**2 * missed.unflagged, cost_model.miss * one_more_miss),
        _false_alarm_part(costs.false_alarms, sweep, tally, cost_model),
    ]
    if sweep.automatic is not None:
        squares = _review_squares(sweep.spread(tally.cutoff), sweep.automatic.spread(tally.cutoff), sweep)
        one_more = _one_more_alert(sweep, tally.reviewed, squares, FalseAlarmAmounts())
        parts.append(Total(costs.reviews, cost_model.review**2 * squares, cost_model.review * one_more))
    return parts


def _false_alarm_part(cost: Numbers, sweep: Sweep, tally: Tally, cost_model: CostModel) -> Total:
    unreviewed = sweep.automatic or sweep
    if not any(len(ranked.score) for ranked in unreviewed.classes):
        return Total(cost, np.zeros(np.shape(tally.fp)), 0.0)
    squares = unreviewed.negatives.amount_squares(unreviewed.negatives.position(tally.cutoff)).flagged
    one_more = _one_more_alert(sweep, tally.false_alarm_amount, squares, sweep.false_alarm_amounts)
    price = cost_model.false_alarm
    if cost_model.capacity is not None:
        price = price * overload_scale(tally, sweep.spread(tally.cutoff).negatives.flagged, cost_model)
    return Total(cost, price**2 * squares, price * one_more)


def _review_squares(flagged: Spread, automatic: Spread, sweep: Sweep) -> Numbers:
    """Exact for cases that stand alone, and an upper bound for clusters."""
    of_positives = np.maximum(flagged.positives.flagged - automatic.positives.flagged, 0)
    of_negatives = np.maximum(flagged.negatives.flagged - automatic.negatives.flagged, 0)
    if sweep.cluster_count is None:
        return of_positives + of_negatives
    return (np.sqrt(of_positives) + np.sqrt(of_negatives)) ** 2


def _one_more_alert(sweep: Sweep, amount: Numbers, squares: Numbers, each: FalseAlarmAmounts) -> Numbers:
    """Like the clusters of these alerts where they are many, and nearer a whole cluster where they are few.

    The largest cluster would not do here: among so many negatives, it is far from likely to be flagged.
    """
    negatives = sweep.negatives
    # The more the amounts differ, the further the next may lie beyond the typical one.
    one_case = 2 * each.typical - each.mean
    if sweep.cases.is_sample and len(negatives.score):
        one_case *= negatives.weight_from(0) / len(negatives.score)
    own = np.maximum(squares / np.where(amount > 0, amount, np.inf), one_case)
    if sweep.cluster_count is None or not negatives.total or not one_case:
        return own
    whole = each.mean * negatives.weight_squares(0).whole / negatives.total
    doubt = _CLUSTERS_TO_TRUST / (_CLUSTERS_TO_TRUST + np.maximum(amount / own, 1))
    return own * np.maximum(whole / own, 1) ** doubt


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
