"""What one policy gains over another on the same cases, with intervals: its saving, its catches, its false alarms."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Ints, Mask, difference_of
from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.case_costs import marginal_costs
from misslens.evaluation.backtest.part_effects import CasesAtCutoff
from misslens.evaluation.data.ranked import RankedScores, Tally
from misslens.evaluation.data.spread import Spread
from misslens.evaluation.metrics.paired import Stakes, net_gain, paired_gain, unseen_amount
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.metrics.totals import Total
from misslens.evaluation.thresholds.cost import CostModel
from misslens.evaluation.thresholds.expected_cost import why_rough
from misslens.evaluation.thresholds.sweep import Sweep

_MOST_CASES_OF_A_CLUSTER = 10
"""Two policies are unlikely to differ on all of a large cluster, unless they are seen to."""
_FEWEST_CLUSTERS = 4
"""By Kish's count."""


class Gains(NamedTuple):
    """Each is positive where the proposed policy does better than the current one."""

    saving: Metric
    caught: Metric
    spared: Metric
    """The fall in false alarms."""


class Moves(NamedTuple):
    """Which changes of flag the two policies allow, whether or not these cases show any."""

    adds: bool
    drops: bool

    @classmethod
    def between_cutoffs(cls, current: float, proposed: float) -> "Moves":
        """On one ranking."""
        before, after = (math.inf if math.isnan(cutoff) else cutoff for cutoff in (current, proposed))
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


def gains_of_threshold(sweep: Sweep, model: CostModel, current: float, proposed: float) -> Gains:
    """By binary search, from the running sums between the two cutoffs. It knows no clusters, bands or overload."""
    stakes = _stakes_of(Scope(sweep, model, Moves.between_cutoffs(current, proposed)))
    before = sweep.tally(current)
    after = sweep.tally(proposed)
    positives, negatives = _squares_between(sweep.spread(current), sweep.spread(proposed))
    of_misses, of_false_alarms = _squares_between(sweep.amount_spread(current), sweep.amount_spread(proposed))
    fewer_misses = model.miss * difference_of(after.miss_amount, before.miss_amount)
    fewer_false_alarms = model.false_alarm * difference_of(after.false_alarm_amount, before.false_alarm_amount)
    money = [(fewer_misses, model.miss**2 * of_misses), (fewer_false_alarms, model.false_alarm**2 * of_false_alarms)]
    gains = Gains(
        saving=_net_of(money, stakes.saving),
        caught=_net_of([(after.tp - before.tp, positives)], stakes.caught),
        spared=_net_of([(before.fp - after.fp, negatives)], stakes.spared),
    )
    return _finished(gains, before, after, sweep, model)


def _squares_between(first: Spread, second: Spread) -> tuple[float, float]:
    of_positives = abs(first.positives.flagged - second.positives.flagged)
    of_negatives = abs(first.negatives.flagged - second.negatives.flagged)
    return of_positives, of_negatives


def _net_of(sums: list[tuple[float, float]], stakes: Stakes) -> Metric:
    """Each is a sum and its squares. At most one is a gain, and at most one a loss."""
    gained = next(((value, squares) for value, squares in sums if value > 0), (0.0, 0.0))
    lost = next(((-value, squares) for value, squares in sums if value < 0), (0.0, 0.0))
    return net_gain(Total(*gained, stakes.gain), Total(*lost, stakes.loss))


@visits_rows
def gains_by_case(current: CasesAtCutoff, proposed: CasesAtCutoff, tallies: tuple[Tally, Tally], scope: Scope) -> Gains:
    """For any two policies. `tallies` are theirs, in the same order."""
    cases = proposed.cases
    stakes = _stakes_of(scope, has_bands=cases.automatic_score is not None or current.cases.automatic_score is not None)
    alerts = np.flatnonzero(current.flagged | proposed.flagged)
    day = None if scope.day is None else scope.day[alerts]
    saved = marginal_costs(current, alerts, scope.model, day) - marginal_costs(proposed, alerts, scope.model, day)
    added = proposed.flagged[alerts].astype(float) - current.flagged[alerts]
    is_caught: Mask = (added != 0) & cases.positive[alerts]
    is_false: Mask = (added != 0) & ~cases.positive[alerts]
    gains = Gains(
        saving=paired_gain(cases, alerts[saved != 0], saved[saved != 0], stakes.saving),
        caught=paired_gain(cases, alerts[is_caught], added[is_caught], stakes.caught),
        spared=paired_gain(cases, alerts[is_false], -added[is_false], stakes.spared),
    )
    return _finished(gains, *tallies, scope.sweep, scope.model)


class _AllStakes(NamedTuple):
    """The stakes of each of the `Gains`."""

    saving: Stakes
    caught: Stakes
    spared: Stakes


def _stakes_of(scope: Scope, *, has_bands: bool = False) -> _AllStakes:
    sweep = scope.sweep
    model = scope.model
    adds, drops = scope.moves
    positive = _unseen(sweep, sweep.positives)
    negative = _unseen(sweep, sweep.negatives)
    priced_negatives = (sweep.automatic or sweep).negatives if sweep.cases.cost_fp is not None else sweep.negatives
    miss = model.miss * _unseen(sweep, sweep.positives, sweep.positives.miss_amount_below(len(sweep.positives.score)))
    false_alarm = model.false_alarm * _unseen(sweep, priced_negatives, priced_negatives.false_alarm_amount_from(0))
    if model.capacity is not None:
        false_alarm *= max(model.overload_factor, 1)
    saving = Stakes(gain=max(adds * miss, drops * false_alarm), loss=max(drops * miss, adds * false_alarm))
    if has_bands:
        # An alert can also move between the bands.
        either_way = max(false_alarm, model.review * negative)
        saving = Stakes(max(saving.gain, either_way), max(saving.loss, either_way))
    return _AllStakes(saving, Stakes(adds * positive, drops * positive), Stakes(drops * negative, adds * negative))


def _unseen(sweep: Sweep, ranked: RankedScores, amount: float | None = None) -> float:
    """What one more cluster of this class could come to: in cases, or in costs if their `amount` is given."""
    weights = ranked.weight_squares(0)
    squares = weights if amount is None else ranked.amount_squares(0)
    total = ranked.total if amount is None else float(amount)
    if not total:
        return 1.0
    mean_weight = ranked.total / max(len(ranked.score), 1) if sweep.cases.is_sample else 1.0
    cases_of_a_cluster = 1.0 if sweep.cases.cluster is None else max(weights.whole / ranked.total / mean_weight, 1)
    mean = total / ranked.total * mean_weight * cases_of_a_cluster
    unseen = unseen_amount(total, squares.whole, squares.largest, mean)
    return float(unseen * min(1, _MOST_CASES_OF_A_CLUSTER / cases_of_a_cluster))


def _finished(gains: Gains, before: Tally, after: Tally, sweep: Sweep, model: CostModel) -> Gains:
    """With the exact values, which an overload or rounding may part from the sums, and with any caveat."""
    saving = difference_of(model.cost(after).total, model.cost(before).total)
    caught = difference_of(float(before.tp), float(after.tp))
    spared = difference_of(float(after.fp), float(before.fp))
    of_positives = _why_few_clusters(sweep, sweep.positives, "positives")
    return Gains(
        _restated(gains.saving, saving, why_rough(sweep) or of_positives),
        _restated(gains.caught, caught, of_positives),
        _restated(gains.spared, spared, _why_few_clusters(sweep, sweep.negatives, "negatives")),
    )


def _restated(gain: Metric, value: float, caveat: str | None) -> Metric:
    assert gain.value is not None and gain.low is not None and gain.high is not None
    shift = difference_of(gain.value, value)
    can_differ = gain.low < gain.high
    return replace(
        gain, value=value, low=gain.low + shift, high=gain.high + shift, caveat=caveat if can_differ else None
    )


def _why_few_clusters(sweep: Sweep, ranked: RankedScores, name: str) -> str | None:
    if sweep.cases.cluster is None:
        return None
    has_enough = ranked.total and ranked.total**2 >= _FEWEST_CLUSTERS * ranked.weight_squares(0).whole
    return None if has_enough else f"very few clusters have {name}"
