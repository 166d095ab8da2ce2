"""What single cases cost under a policy, for the intervals that are made case by case."""

import numpy as np

from misslens.core.arrays import Floats, Ints, safe_divide
from misslens.evaluation.backtest.part_effects import CasesAtCutoff
from misslens.evaluation.thresholds.cost import CostModel


def case_costs(at: CasesAtCutoff, positions: Ints, model: CostModel) -> Floats:
    """As a miss, a false alarm or an alert that is reviewed: before its weight, and before any overload."""
    cases = at.cases
    positive = cases.positive[positions]
    flagged = at.flagged[positions]
    unreviewed = at.unreviewed[positions]
    as_miss = model.miss * (1 if cases.cost_fn is None else cases.cost_fn[positions])
    as_false_alarm = model.false_alarm * (1 if cases.cost_fp is None else cases.cost_fp[positions])
    kinds = [positive & ~flagged, ~positive & unreviewed, flagged & ~unreviewed]
    return np.select(kinds, [as_miss, as_false_alarm, model.review], 0).astype(float)


def marginal_costs(at: CasesAtCutoff, positions: Ints, model: CostModel, day: Ints | None) -> Floats:
    """What one more such case would add. Once a capacity is passed, any false alarm is one more beyond it.

    `positions` must include every false alarm. For a daily capacity, `day` has the day of each of them.
    """
    costs = case_costs(at, positions, model)
    if model.capacity is None:
        return costs
    is_false_alarm = at.flagged[positions] & ~at.cases.positive[positions]
    period = np.zeros(len(positions), int) if day is None else np.unique(day, return_inverse=True)[1]
    load = np.bincount(period, is_false_alarm * at.cases.weights(positions))
    # Near the capacity, another workload would pass it about this often.
    excess = np.nan_to_num(safe_divide(load - model.capacity, np.sqrt(load)), nan=-np.inf)
    chance = np.clip(0.5 + excess / 4, 0, 1)
    scale = 1 + (model.overload_factor - 1) * chance[period]
    return np.where(is_false_alarm & at.unreviewed[positions], scale * costs, costs)
