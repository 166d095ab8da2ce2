"""What one policy gains over another on the same cases, with intervals: its saving, its catches, its false alarms."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Mask, difference_of
from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.at_stake import Changed, ChangedFlags, Moves, Scope, stakes_of, stakes_of_cases
from misslens.evaluation.backtest.case_costs import marginal_costs
from misslens.evaluation.backtest.part_effects import CasesAtCutoff
from misslens.evaluation.data.ranked import RankedScores
from misslens.evaluation.data.spread import Spread
from misslens.evaluation.data.tally import Tally
from misslens.evaluation.metrics.paired import Stakes, net_gain, paired_gain
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.metrics.totals import Total
from misslens.evaluation.thresholds.cost import CostModel
from misslens.evaluation.thresholds.expected_cost import why_rough
from misslens.evaluation.thresholds.sweep import Sweep

_FEWEST_CLUSTERS = 4
"""By Kish's count."""


class Gains(NamedTuple):
    """Each is positive where the proposed policy does better than the current one."""

    saving: Metric
    caught: Metric
    spared: Metric
    """The fall in false alarms."""


def gains_of_threshold(sweep: Sweep, model: CostModel, current: float, proposed: float) -> Gains:
    """By binary search, from the running sums between the two cutoffs. It knows no clusters, bands or overload."""
    before = sweep.tally(current)
    after = sweep.tally(proposed)
    scope = Scope(sweep, model, Moves.between_cutoffs(current, proposed))
    added = Changed(max(after.tp - before.tp, 0), max(after.fp - before.fp, 0))
    dropped = Changed(max(before.tp - after.tp, 0), max(before.fp - after.fp, 0))
    stakes = stakes_of(scope, added, dropped)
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
    assert gain.value is not None and gain.low is not None and gain.high is not None
    shift = difference_of(gain.value, value)
    can_differ = gain.low < gain.high
    return replace(
        gain, value=value, low=gain.low + shift, high=gain.high + shift, caveat=caveat if can_differ else None
    )


def why_saving_is_rough(sweep: Sweep) -> str | None:
    return why_rough(sweep) or _why_few_clusters(sweep, sweep.positives, "positives")


def _why_few_clusters(sweep: Sweep, ranked: RankedScores, name: str) -> str | None:
    if sweep.cases.cluster is None:
        return None
    has_enough = ranked.total and ranked.total**2 >= _FEWEST_CLUSTERS * ranked.weight_squares(0).whole
    return None if has_enough else f"very few clusters have {name}"
