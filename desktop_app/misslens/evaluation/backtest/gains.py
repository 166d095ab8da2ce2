"""What one policy gains over another on the same cases, with intervals: its saving, its catches, its false alarms."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Mask, difference_of
from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.at_stake import Changed, ChangedFlags, Moves, Scope, stakes_of, stakes_of_cases
from misslens.evaluation.backtest.case_costs import marginal_costs
from misslens.evaluation.backtest.part_effects import CasesAtCutoff
from misslens.evaluation.data.ranking.ranked import RankedScores
from misslens.evaluation.data.spread import Squares
from misslens.evaluation.data.tally import Tally
from misslens.evaluation.metrics.interval_arithmetic import moved_to
from misslens.evaluation.metrics.paired import Stakes, net_gain, paired_gain
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.metrics.totals import Total, kish_count
from misslens.evaluation.thresholds.cost import CostModel
from misslens.evaluation.thresholds.expected_cost import ROUGH_BELOW_CLUSTERS, why_rough
from misslens.evaluation.thresholds.sweep import Sweep


class Gains(NamedTuple):
    """Each is positive where the proposed policy does better than the current one."""

    saving: Metric
    caught: Metric
    spared: Metric
    """The fall in false alarms."""


class _Step(NamedTuple):
    """What the cases of one class between two cutoffs gain, and the sum of their squares. A loss is negative."""

    gain: float
    squares: float


def gains_of_threshold(sweep: Sweep, model: CostModel, current: float, proposed: float) -> Gains:
    """By binary search, from the running sums between the two cutoffs. It knows no clusters, bands or overload."""
    before = sweep.tally(current)
    after = sweep.tally(proposed)
    scope = Scope(sweep, model, Moves.between_cutoffs(current, proposed))
    added = Changed(max(after.tp - before.tp, 0), max(after.fp - before.fp, 0))
    dropped = Changed(max(before.tp - after.tp, 0), max(before.fp - after.fp, 0))
    stakes = stakes_of(scope, added, dropped)
    counts_before = sweep.spread(current)
    counts_after = sweep.spread(proposed)
    caught = _Step(after.tp - before.tp, _squares_between(counts_before.positives, counts_after.positives))
    spared = _Step(before.fp - after.fp, _squares_between(counts_before.negatives, counts_after.negatives))
    amounts_before = sweep.amount_spread(current)
    amounts_after = sweep.amount_spread(proposed)
    on_misses = _Step(
        model.miss * difference_of(after.miss_amount, before.miss_amount),
        model.miss**2 * _squares_between(amounts_before.positives, amounts_after.positives),
    )
    on_false_alarms = _Step(
        model.false_alarm * difference_of(after.false_alarm_amount, before.false_alarm_amount),
        model.false_alarm**2 * _squares_between(amounts_before.negatives, amounts_after.negatives),
    )
    gains = Gains(
        saving=_net_of([on_misses, on_false_alarms], stakes.saving),
        caught=_net_of([caught], stakes.caught),
        spared=_net_of([spared], stakes.spared),
    )
    return _finished(gains, before, after, sweep, model)


def _squares_between(first: Squares, second: Squares) -> float:
    return float(abs(first.flagged - second.flagged))


def _net_of(steps: list[_Step], stakes: Stakes) -> Metric:
    """At most one is a gain, and at most one a loss."""
    gains = Total(0.0, 0.0, stakes.gain)
    losses = Total(0.0, 0.0, stakes.loss)
    for step in steps:
        if step.gain > 0:
            gains = Total(step.gain, step.squares, stakes.gain)
        elif step.gain < 0:
            losses = Total(-step.gain, step.squares, stakes.loss)
    return net_gain(gains, losses)


@visits_rows
def gains_by_case(current: CasesAtCutoff, proposed: CasesAtCutoff, tallies: tuple[Tally, Tally], scope: Scope) -> Gains:
    """For any two policies. `tallies` are theirs, in the same order."""
    cases = proposed.cases
    alerts = np.flatnonzero(current.flagged | proposed.flagged)
    day = None if scope.day is None else scope.day[alerts]
    saved = marginal_costs(current, alerts, scope.model, day) - marginal_costs(proposed, alerts, scope.model, day)
    added = proposed.flagged[alerts].astype(float) - current.flagged[alerts]
    is_caught: Mask = (added != 0) & cases.positive[alerts]
    is_false: Mask = (added != 0) & ~cases.positive[alerts]
    has_bands = cases.automatic_score is not None or current.cases.automatic_score is not None
    stakes = stakes_of_cases(scope, cases, ChangedFlags(alerts[added > 0], alerts[added < 0]), has_bands=has_bands)
    gains = Gains(
        saving=paired_gain(cases, alerts[saved != 0], saved[saved != 0], stakes.saving),
        caught=paired_gain(cases, alerts[is_caught], added[is_caught], stakes.caught),
        spared=paired_gain(cases, alerts[is_false], -added[is_false], stakes.spared, either_way=all(scope.moves)),
    )
    return _finished(gains, *tallies, scope.sweep, scope.model)


def _finished(gains: Gains, before: Tally, after: Tally, sweep: Sweep, model: CostModel) -> Gains:
    """With the exact values, which an overload or rounding may part from the sums, and with any caveat."""
    saving = difference_of(model.cost(after).total, model.cost(before).total)
    caught = difference_of(float(before.tp), float(after.tp))
    spared = difference_of(float(after.fp), float(before.fp))
    return Gains(
        _restated(gains.saving, saving, why_saving_is_rough(sweep)),
        _restated(gains.caught, caught, _why_few_clusters(sweep, sweep.positives, "positives")),
        _restated(gains.spared, spared, _why_few_clusters(sweep, sweep.negatives, "negatives")),
    )


def _restated(gain: Metric, value: float, caveat: str | None) -> Metric:
    exact = moved_to(gain, value)
    can_differ = gain.low != gain.high
    return replace(exact, caveat=caveat) if can_differ else exact


def why_saving_is_rough(sweep: Sweep) -> str | None:
    return why_rough(sweep) or _why_few_clusters(sweep, sweep.positives, "positives")


def _why_few_clusters(sweep: Sweep, ranked: RankedScores, name: str) -> str | None:
    if sweep.cases.cluster is None or kish_count(ranked.total, ranked.weight_squares(0).whole) >= ROUGH_BELOW_CLUSTERS:
        return None
    return f"very few clusters have {name}"
