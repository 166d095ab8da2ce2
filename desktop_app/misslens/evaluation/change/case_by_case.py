"""The intervals of a change that must be counted case by case, afresh at each threshold."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask
from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.part_effects import CasesAtCutoff, PartEffect
from misslens.evaluation.backtest.parts import Part
from misslens.evaluation.change.case_costs import case_costs, moved_to, with_dearest_false_alarms
from misslens.evaluation.change.chance import CLEAR_LEVEL, sure_sign
from misslens.evaluation.change.paired_runs import paired_differences
from misslens.evaluation.metrics.differences import independent_difference
from misslens.evaluation.metrics.paired import Stakes, paired_gain
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.thresholds.cost import CostModel
from misslens.evaluation.thresholds.cost_parts import stake_of
from misslens.evaluation.thresholds.sweep import Sweep


class PartPair(NamedTuple):
    """One part of the policy, measured on each run."""

    before: PartEffect
    now: PartEffect


class PartCosts(NamedTuple):
    """What having one part adds to the cost of each run. A saving is negative."""

    before: Metric
    now: Metric

    def has_lapsed(self, part_count: int) -> bool:
        """Whether it paid, now surely costs, and has changed beyond chance, allowing for so many parts."""
        if not (self.before.value or 0) < 0 < sure_sign(self.now):
            return False
        return sure_sign(independent_difference(self.now, self.before), CLEAR_LEVEL / part_count) > 0


class CountedIntervals(NamedTuple):
    """At one pair of thresholds."""

    paired: Mapping[str, Metric]
    """Empty for independent runs."""
    part_costs: Mapping[Part, PartCosts]
    """Empty until costs are stated."""


class CaseByCase:
    """Keeps the latest count of one pair of runs, so that only a new threshold or cost needs another."""

    def __init__(self, partners: Ints | None, parts: tuple[PartPair, ...]) -> None:
        self._partners = partners
        self.parts = parts
        self._latest: dict[object, CountedIntervals] = {}

    def known(self, before: OperatingPoint, now: OperatingPoint) -> CountedIntervals | None:
        return self._latest.get(key_of(before, now))

    @visits_rows
    def find(self, before: OperatingPoint, now: OperatingPoint) -> CountedIntervals:
        known = self.known(before, now)
        if known is not None:
            return known
        paired = {} if self._partners is None else paired_differences(before, now, self._partners)
        priced = self.parts if now.settings.costs_are_stated else ()
        costs = {
            pair.now.part: PartCosts(_part_cost(pair.before, before), _part_cost(pair.now, now)) for pair in priced
        }
        counted = CountedIntervals(paired, costs)
        self._latest = {key_of(before, now): counted}
        return counted


def key_of(before: OperatingPoint, now: OperatingPoint) -> object:
    """All that a count of one pair of runs depends on."""
    return before.threshold, now.threshold, now.cost_model


def _part_cost(effect: PartEffect, point: OperatingPoint) -> Metric:
    model = with_dearest_false_alarms(point)
    with_part, without = effect.differing_cases(point)
    added = case_costs(with_part, model) - case_costs(without, model)
    differing = np.flatnonzero(added)
    stakes = _stakes(with_part, without, model, point.split.sweep(point.settings.unit))
    cost = paired_gain(with_part.cases, differing, added[differing], stakes)
    return moved_to(cost, effect.change(point, point.settings.unit).cost)


def _stakes(with_part: CasesAtCutoff, without: CasesAtCutoff, model: CostModel, sweep: Sweep) -> Stakes:
    """Any case that the part decides might have had the other label."""
    cases = with_part.cases
    stake = stake_of(sweep)

    def largest(members: Mask, amounts: Floats | None) -> float:
        positions = np.flatnonzero(members)
        own = np.ones(len(positions)) if amounts is None else np.nan_to_num(amounts[positions])
        return float((own * cases.weights(positions) if cases.is_sample else own).max(initial=0))

    def at_stake(by: CasesAtCutoff, other: CasesAtCutoff) -> float:
        unflagged = other.flagged & ~by.flagged
        miss = 0.0
        if unflagged.any():
            # A rule on small amounts cannot cost a large one. Negatives may have no amounts to go by.
            typical = stake.squares / stake.total if stake.total else math.inf
            ceiling = largest(unflagged, cases.cost_fn) * _positives_of_a_cluster(sweep)
            miss = min(typical, ceiling or (typical if stake.total else 0))
        return max(model.miss * miss, model.false_alarm * largest(by.unreviewed & ~other.unreviewed, cases.cost_fp))

    return Stakes(gain=at_stake(with_part, without), loss=at_stake(without, with_part))


def _positives_of_a_cluster(sweep: Sweep) -> float:
    positives = sweep.positives
    if sweep.cases.cluster is None or not positives.total:
        return 1
    return float(positives.weight_squares(0).whole / positives.total)
