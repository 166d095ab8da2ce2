"""What one part of the policy adds to the cost of a run, with its interval: whether it still pays."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Mask
from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.case_costs import case_costs
from misslens.evaluation.backtest.part_effects import CasesAtCutoff, PartEffect
from misslens.evaluation.change.chance import CLEAR_LEVEL, sure_sign
from misslens.evaluation.change.differences import moved_to
from misslens.evaluation.change.overload import with_dearest_false_alarms
from misslens.evaluation.data.ranked import RankedScores
from misslens.evaluation.metrics.differences import independent_difference
from misslens.evaluation.metrics.paired import Stakes, paired_gain
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.thresholds.cost import CostModel
from misslens.evaluation.thresholds.cost_parts import stake_of
from misslens.evaluation.thresholds.expected_cost import why_rough
from misslens.evaluation.thresholds.sweep import Sweep

_MOST_CASES_OF_A_CLUSTER = 5
"""A part is unlikely to decide all of a large cluster, unless it is seen to."""


class PartCosts(NamedTuple):
    """What having one part adds to the cost of each run. A saving is negative."""

    before: Metric
    now: Metric

    def has_lapsed(self, part_count: int) -> bool:
        """Whether it paid, now surely costs, and has changed beyond chance, allowing for so many parts."""
        if not (self.before.value or 0) < 0 < sure_sign(self.now):
            return False
        return sure_sign(independent_difference(self.now, self.before), CLEAR_LEVEL / part_count) > 0


@visits_rows
def part_cost(effect: PartEffect, point: OperatingPoint) -> Metric:
    unit = point.settings.unit
    cost = added_cost(*effect.differing_cases(point), with_dearest_false_alarms(point), point.split.sweep(unit))
    return moved_to(cost, effect.change(point, unit).cost)


def added_cost(with_part: CasesAtCutoff, without: CasesAtCutoff, model: CostModel, sweep: Sweep) -> Metric:
    """The two need only have the cases that the part can decide. The sweep has all."""
    differing = np.flatnonzero((with_part.flagged != without.flagged) | (with_part.unreviewed != without.unreviewed))
    if not len(differing):
        return Metric(0)
    added = case_costs(with_part, differing, model) - case_costs(without, differing, model)
    stakes = Stakes(gain=_at_stake(with_part, without, model, sweep), loss=_at_stake(without, with_part, model, sweep))
    return replace(paired_gain(with_part.cases, differing, added, stakes), caveat=why_rough(sweep))


def _at_stake(policy: CasesAtCutoff, other: CasesAtCutoff, model: CostModel, sweep: Sweep) -> float:
    """What one more error of this policy alone could cost. A case that the part decides might have either label."""
    cases = policy.cases
    acted_on = policy.unreviewed & ~other.unreviewed
    false_alarm = model.false_alarm * _largest(acted_on, cases.cost_fp) * _one_draw(sweep, sweep.negatives)
    unflagged = other.flagged & ~policy.flagged
    if not unflagged.any():
        return false_alarm
    # A rule on small amounts cannot miss a large one, and a rule on many cases will hardly miss the very largest.
    largest = _largest(unflagged, cases.cost_fn) * _one_draw(sweep, sweep.positives)
    stake = stake_of(sweep)
    typical = stake.squares / stake.total if stake.total else 0
    return max(false_alarm, model.miss * min(filter(None, (largest, typical)), default=0))


def _largest(members: Mask, amounts: Floats | None) -> float:
    return float(members.any() if amounts is None else np.nan_to_num(amounts[members]).max(initial=0))


def _one_draw(sweep: Sweep, ranked: RankedScores) -> float:
    """How many cases of a class come together, as one cluster or as all that a sampled case stands for."""
    if not ranked.total:
        return 1
    cases = float(ranked.weight_squares(0).whole / ranked.total)
    return cases if sweep.cases.is_sample else min(cases, _MOST_CASES_OF_A_CLUSTER)
