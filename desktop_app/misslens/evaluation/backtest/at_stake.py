"""What two policies could gain or lose on one more case, whether or not the data has such a case."""

import math
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Ints
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.ranking.ranked import RankedScores
from misslens.evaluation.metrics.paired import Stakes, unseen_amount
from misslens.evaluation.thresholds.cost import CostModel
from misslens.evaluation.thresholds.sweep import Sweep

_MOST_CASES_OF_A_CLUSTER = 10
"""Two policies are unlikely to differ on all of a large cluster, unless they are seen to."""
_ENOUGH_AMOUNTS = 30
_BEYOND_AMOUNTS_SEEN = 4
"""Where that many amounts change their flag, or no positive does, one more is at most this many times the largest."""
_TIMES_AS_MANY = 4
_FURTHER_CLUSTERS = 8
"""Both set by simulation, with heavy tails and the larger amounts among the cases that change."""


class Moves(NamedTuple):
    """Which changes of flag the two policies allow, whether or not these cases show any."""

    adds: bool
    drops: bool

    @classmethod
    def between_cutoffs(cls, current: float, proposed: float) -> "Moves":
        """On one ranking."""
        before = math.inf if math.isnan(current) else current
        after = math.inf if math.isnan(proposed) else proposed
        return cls(adds=after < before, drops=after > before)

    def combined_with(self, other: "Moves") -> "Moves":
        return Moves(self.adds or other.adds, self.drops or other.drops)


class Scope(NamedTuple):
    """What is known of a comparison apart from the cases on which the two differ."""

    sweep: Sweep
    """Of all the cases, under the proposed policy."""
    model: CostModel
    moves: Moves
    day: Ints | None = None
    """Of each case, under a daily capacity."""


@visits_rows
def moves_by_score(current: Sweep, proposed: Sweep) -> Moves:
    """At one cutoff. A rule that only raises scores drops no flag."""
    before = current.cases.score
    after = proposed.cases.score
    adds = ~(after <= before) & ~np.isnan(after)
    drops = ~(after >= before) & ~np.isnan(before)
    return Moves(bool(adds.any()), bool(drops.any()))


class AllStakes(NamedTuple):
    """In money, in catches and in false alarms spared."""

    saving: Stakes
    caught: Stakes
    spared: Stakes


class ChangedFlags(NamedTuple):
    """The positions of the cases that only one of the two flags."""

    added: Ints
    dropped: Ints


class Changed(NamedTuple):
    """The cases whose flag changes in one direction."""

    positives: float = 0
    negatives: float = 0
    usual_amount: float = 0
    """The root mean square of their own miss costs, whatever their labels. Zero when it is not known."""
    most_amount: float = math.inf
    """What a miss can cost among cases like these."""


@visits_rows
def stakes_of_cases(scope: Scope, cases: Cases, changed: ChangedFlags, *, has_bands: bool) -> AllStakes:
    """`changed` has positions in `cases`, which may be only some of the sweep's, or pieces of them."""
    added = _changed(scope.sweep, cases, changed.added)
    dropped = _changed(scope.sweep, cases, changed.dropped)
    return stakes_of(scope, added, dropped, has_bands=has_bands)


def _changed(sweep: Sweep, cases: Cases, positions: Ints) -> Changed:
    """A rule for small payments does not put the largest fraud at stake, and one for large payments does."""
    weight = cases.weights(positions)
    is_positive = cases.positive[positions]
    changed = Changed(float(weight[is_positive].sum()), float(weight[~is_positive].sum()))
    positives = sweep.positives
    if cases.cost_fn is None or not positives.total:
        return changed
    amounts = cases.cost_fn[positions]
    has_amount = (amounts > 0) & (weight > 0)
    amounts = amounts[has_amount].astype(float)
    repeats = np.ones(len(amounts)) if cases.is_sample else np.maximum(weight[has_amount], 1)
    mean = float(positives.miss_amount_below(len(positives.score)) / positives.total)
    most = math.inf
    if repeats.sum() >= _ENOUGH_AMOUNTS:
        most = max(mean, _BEYOND_AMOUNTS_SEEN * float(amounts.max()))
    elif not changed.positives:
        most = _BEYOND_AMOUNTS_SEEN * float(amounts.max(initial=mean))
    usual = math.sqrt((repeats * amounts) @ amounts / max(repeats.sum(), 1))
    return changed._replace(usual_amount=usual, most_amount=most)


def stakes_of(scope: Scope, added: Changed, dropped: Changed, *, has_bands: bool = False) -> AllStakes:
    sweep = scope.sweep
    model = scope.model
    adds, drops = scope.moves
    positives = added.positives + dropped.positives
    negatives = added.negatives + dropped.negatives
    positive = _unseen(sweep, sweep.positives, positives)
    negative = _unseen(sweep, sweep.negatives, negatives)
    caught = model.miss * _one_more_miss(sweep, added, positives)
    missed = model.miss * _one_more_miss(sweep, dropped, positives)
    priced = sweep.negatives
    if sweep.cases.cost_fp is not None and sweep.automatic is not None:
        priced = sweep.automatic.negatives
    false_alarm = model.false_alarm * _unseen(sweep, priced, negatives, priced.false_alarm_amount_from(0))
    if model.capacity is not None:
        false_alarm *= max(model.overload_factor, 1)
    # A move that the policies do not allow puts nothing at stake.
    saving = Stakes(gain=max(adds * caught, drops * false_alarm), loss=max(drops * missed, adds * false_alarm))
    if has_bands:
        # An alert can also move between the bands.
        either_way = max(false_alarm, model.review * negative)
        saving = Stakes(max(saving.gain, either_way), max(saving.loss, either_way))
    return AllStakes(saving, Stakes(adds * positive, drops * positive), Stakes(drops * negative, adds * negative))


def _one_more_miss(sweep: Sweep, changed: Changed, differing: float) -> float:
    """The amount of one more cluster of positives like these, where the two differ on so many in all."""
    ranked = sweep.positives
    total = float(ranked.miss_amount_below(len(ranked.score)))
    size = _unseen(sweep, ranked, differing)
    amount = min(_unseen(sweep, ranked, differing, total), size * changed.most_amount)
    if sweep.cases.cost_fn is None or not ranked.total:
        return amount
    # The largest of hundreds of amounts is unlikely to be among a handful. That of a few times as many may be.
    share = (_TIMES_AS_MANY * changed.positives + _FURTHER_CLUSTERS * size) / ranked.total
    likely = math.sqrt(share * ranked.amount_squares(0).whole)
    return min(amount, max(likely, size * changed.usual_amount))


def _unseen(sweep: Sweep, ranked: RankedScores, differing: float, amount: float | None = None) -> float:
    """What one more cluster of this class could come to: in cases, or in costs if their `amount` is given."""
    weights = ranked.weight_squares(0)
    squares = weights if amount is None else ranked.amount_squares(0)
    total = ranked.total if amount is None else float(amount)
    if not total:
        # Cases whose own costs are all zero put nothing at stake.
        return 0.0 if ranked.total else 1.0
    mean_weight = ranked.total / max(len(ranked.score), 1) if sweep.cases.is_sample else 1.0
    cases_of_a_cluster = 1.0 if sweep.cases.cluster is None else max(weights.whole / ranked.total / mean_weight, 1)
    mean = total / ranked.total * mean_weight * cases_of_a_cluster
    unseen = unseen_amount(total, squares.whole, squares.largest, mean, differing / ranked.total)
    return float(unseen * min(1, _MOST_CASES_OF_A_CLUSTER / cases_of_a_cluster))
