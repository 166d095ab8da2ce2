"""The surcharge beyond a capacity, which belongs to no one case."""

from dataclasses import replace

from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.thresholds.cost import CostModel


def with_dearest_false_alarms(*points: OperatingPoint) -> CostModel:
    """Their cost model, pricing each false alarm as one more would be. No one case bears an overload."""
    model = points[0].cost_model
    if not any(map(overload_of, points)):
        return model
    return replace(model, false_alarm=model.false_alarm * model.overload_factor)


def overload_of(point: OperatingPoint) -> float:
    """The surcharge on the false alarms beyond the capacity."""
    tally = point.sweep.tally(point.cutoff)
    return point.cost_model.cost(tally).false_alarms - point.cost_model.cost(tally, overload=False).false_alarms
