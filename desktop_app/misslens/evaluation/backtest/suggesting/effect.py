"""Exactly what adding one rule to a policy changes, case by case."""

from dataclasses import dataclass, replace

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask, int_if_whole
from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.part_effects import CasesAtCutoff, Change, switch_part
from misslens.evaluation.backtest.suggesting.stakes import cost_flagged, cost_unflagged, weights_of
from misslens.evaluation.data.ranking.ranked import RankedCases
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
    after = switch_part(point.split, rule, settings, {rule.condition: rows_meeting}).at(point)
    changes = _compare(CasesAtCutoff.of(point), after, costs)
    if costs.capacity is None or not changes.fp.any():
        return changes
    # An overload belongs to no one case, so the false alarms that change share it.
    tally_before = point.split.sweep(settings.unit).tally(point.cutoff)
    tally_after = RankedCases(after.cases).tally(after.cutoff)
    in_all = costs.cost(tally_after).total - costs.cost(tally_before).total
    shares = np.abs(changes.fp) / np.abs(changes.fp).sum()
    return replace(changes, cost=changes.cost + (in_all - changes.cost.sum()) * shares)


def _costs_of(decided: CasesAtCutoff, positions: Ints, prices: CostModel) -> Floats:
    cases = decided.cases
    is_automatic = None if cases.automatic_score is None else decided.unreviewed[positions]
    if_flagged = cost_flagged(cases, positions, prices, is_automatic)
    return np.where(decided.flagged[positions], if_flagged, cost_unflagged(cases, positions, prices))


def _compare(before: CasesAtCutoff, after: CasesAtCutoff, costs: CostModel) -> CaseChanges:
    differs = (before.flagged != after.flagged) | (before.unreviewed != after.unreviewed)
    if before.cases.cost_fp is not None:
        # Another row, with another cost, may now stand for a quiet window.
        differs |= after.flagged & ~after.cases.positive & (before.cases.cost_fp != after.cases.cost_fp)
    positions = np.flatnonzero(differs)
    added = (after.flagged[positions].astype(int) - before.flagged[positions]) * weights_of(before.cases, positions)
    positive = before.cases.positive[positions]
    cost = _costs_of(after, positions, costs) - _costs_of(before, positions, costs)
    return CaseChanges(positions, added * positive, added * ~positive, cost)
