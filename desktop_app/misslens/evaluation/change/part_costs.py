"""What one part of the policy adds to the cost of a run, with its interval: whether it still pays."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.at_stake import ChangedFlags, Moves, Scope, stakes_of_cases
from misslens.evaluation.backtest.case_costs import case_costs
from misslens.evaluation.backtest.gains import why_saving_is_rough
from misslens.evaluation.backtest.part_effects import CasesAtCutoff, PartEffect
from misslens.evaluation.change.overload import with_dearest_false_alarms
from misslens.evaluation.change.sure_changes import CLEAR_LEVEL
from misslens.evaluation.metrics.interval_arithmetic import independent_difference, moved_to, times
from misslens.evaluation.metrics.paired import paired_gain
from misslens.evaluation.metrics.significance import sure_sign
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.thresholds.cost import CostModel
from misslens.evaluation.thresholds.sweep import Sweep


class PartCosts(NamedTuple):
    """What having one part adds to the cost of each run. A saving is negative."""

    before: Metric
    now: Metric

    def has_lapsed(self, part_count: int) -> bool:
        """Whether it paid, now surely costs, and has changed beyond chance, allowing for so many parts."""
        paid = (self.before.value or 0) < 0
        if not paid or sure_sign(self.now) <= 0:
            return False
        return sure_sign(independent_difference(self.now, self.before), CLEAR_LEVEL / part_count) > 0


@visits_rows
def part_cost(effect: PartEffect, point: OperatingPoint) -> Metric:
    with_part, without = effect.differing_cases(point)
    cost = added_cost(with_part, without, with_dearest_false_alarms(point), point.sweep)
    return moved_to(cost, effect.change(point, point.unit).cost)


def added_cost(with_part: CasesAtCutoff, without: CasesAtCutoff, model: CostModel, sweep: Sweep) -> Metric:
    """The two need only have the cases that the part can decide. The sweep has all."""
    differing = np.flatnonzero((with_part.flagged != without.flagged) | (with_part.unreviewed != without.unreviewed))
    if not len(differing):
        return Metric(0)
    saved = case_costs(without, differing, model) - case_costs(with_part, differing, model)
    added = np.flatnonzero(with_part.flagged & ~without.flagged)
    dropped = np.flatnonzero(without.flagged & ~with_part.flagged)
    # The model's price of a false alarm already allows for any overload.
    scope = Scope(sweep, replace(model, capacity=None), Moves(adds=len(added) > 0, drops=len(dropped) > 0))
    has_bands = with_part.cases.automatic_score is not None or without.cases.automatic_score is not None
    stakes = stakes_of_cases(scope, with_part.cases, ChangedFlags(added, dropped), has_bands=has_bands)
    saving = paired_gain(with_part.cases, differing, saved, stakes.saving)
    return replace(times(saving, -1), caveat=why_saving_is_rough(sweep))
