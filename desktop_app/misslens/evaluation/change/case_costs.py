"""What each case costs at a threshold, for the intervals that are made case by case."""

from dataclasses import replace

import numpy as np

from misslens.core.arrays import Floats
from misslens.evaluation.backtest.part_effects import CasesAtCutoff
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.thresholds.cost import CostModel


def case_costs(at: CasesAtCutoff, model: CostModel) -> Floats:
    """Before its weight, and before any overload."""
    cases = at.cases
    as_miss = model.miss * (1 if cases.cost_fn is None else cases.cost_fn)
    as_false_alarm = model.false_alarm * (1 if cases.cost_fp is None else cases.cost_fp)
    kinds = [cases.positive & ~at.flagged, ~cases.positive & at.unreviewed, at.flagged & ~at.unreviewed]
    return np.select(kinds, [as_miss, as_false_alarm, model.review], 0).astype(float)


def with_dearest_false_alarms(*points: OperatingPoint) -> CostModel:
    """Their cost model, pricing each false alarm as one more would be. No one case bears an overload."""
    model = points[0].cost_model
    if not any(map(overload_of, points)):
        return model
    return replace(model, false_alarm=model.false_alarm * model.overload_factor)


def overload_of(point: OperatingPoint) -> float:
    """The surcharge on the false alarms beyond the capacity."""
    tally = point.split.sweep(point.settings.unit).tally(point.cutoff)
    return point.cost_model.cost(tally).false_alarms - point.cost_model.cost(tally, overload=False).false_alarms
