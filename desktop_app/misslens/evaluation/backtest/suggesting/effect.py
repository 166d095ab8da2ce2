"""Exactly what adding one rule to a policy changes, case by case."""

from dataclasses import dataclass, replace

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask, int_if_whole
from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.part_effects import Change, switch_part
from misslens.evaluation.backtest.suggesting.stakes import cost_flagged, cost_unflagged, weights_of
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.ranked import RankedCases
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.thresholds.cost import CostModel
from misslens.settings.policy_parts import FlagRule


@dataclass(frozen=True, eq=False)
class CaseChanges:
    """The cases that a rule changes, with what each adds to the caught, the false alarms and the cost."""

    positions: Ints
    tp: Floats
    fp: Floats
    cost: Floats

    def among(self, members: Mask) -> "CaseChanges":
        """`members` has an element for each of all the cases."""
        keep = members[self.positions]
        return CaseChanges(self.positions[keep], self.tp[keep], self.fp[keep], self.cost[keep])

    @property
    def total(self) -> Change:
        return Change(*(int_if_whole(float(values.sum())) for values in (self.tp, self.fp, self.cost)))


@visits_rows
def changes_from(rule: FlagRule, rows_meeting: Mask, point: OperatingPoint) -> CaseChanges:
    """In the unit in force. Under a hold or a review capacity, cases that do not meet the rule can change too."""
    settings = point.settings
    costs = point.cost_model
    sweep = point.split.sweep(point.settings.unit)
    switched = switch_part(point.split, rule, settings, {rule.condition: rows_meeting})
    after = switched.by_unit.get(settings.unit, switched.by_unit["rows"])
    cutoff = switched.direction.cutoff(point.threshold, sweep.dtype)
    changes = _compare(_Decided(sweep.cases, point.cutoff), _Decided(after, cutoff), costs)
    if costs.capacity is None or not changes.fp.any():
        return changes
    # An overload belongs to no one case, so the false alarms that change share it.
    in_all = costs.cost(RankedCases(after).tally(cutoff)).total - costs.cost(sweep.tally(point.cutoff)).total
    shares = np.abs(changes.fp) / np.abs(changes.fp).sum()
    return replace(changes, cost=changes.cost + (in_all - changes.cost.sum()) * shares)


class _Decided:
    """The cases under one policy."""

    def __init__(self, cases: Cases, cutoff: float) -> None:
        self.cases = cases
        self.flagged = cases.flagged(cutoff)
        automatic_score = cases.automatic_score
        self.automatic = None if automatic_score is None else automatic_score >= automatic_score.dtype.type(cutoff)

    def costs(self, positions: Ints, prices: CostModel) -> Floats:
        is_automatic = None if self.automatic is None else self.automatic[positions]
        if_flagged = cost_flagged(self.cases, positions, prices, is_automatic)
        return np.where(self.flagged[positions], if_flagged, cost_unflagged(self.cases, positions, prices))


def _compare(before: _Decided, after: _Decided, costs: CostModel) -> CaseChanges:
    differs = before.flagged != after.flagged
    if before.automatic is not None:
        differs |= before.automatic != after.automatic
    if before.cases.cost_fp is not None:
        # Another row, with another cost, may now stand for a quiet window.
        differs |= after.flagged & ~after.cases.positive & (before.cases.cost_fp != after.cases.cost_fp)
    positions = np.flatnonzero(differs)
    added = (after.flagged[positions].astype(int) - before.flagged[positions]) * weights_of(before.cases, positions)
    positive = before.cases.positive[positions]
    cost = after.costs(positions, costs) - before.costs(positions, costs)
    return CaseChanges(positions, added * positive, added * ~positive, cost)
