"""Review bands, the daily load and the result at each capacity, in the JSON."""

from misslens.evaluation.backtest.review_load import ReviewLoad
from misslens.evaluation.data.period_calendar import PeriodCalendar
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.reports.writers.json.outcomes import cost_json, counts_json
from misslens.reports.writers.json.values import Json, round_sum


def bands_section(point: OperatingPoint) -> Json:
    """The key "bands" with its content, or nothing without review bands or a capacity."""
    if point.bands is None:
        return {}
    bands = {
        band.value: {"positives": round_sum(counts.positives), "negatives": round_sum(counts.negatives)}
        for band, counts in point.bands.items()
    }
    return {"bands": bands}


def review_load_section(load: ReviewLoad | None) -> Json:
    if load is None:
        return {}
    calendar = PeriodCalendar("day")
    section: Json = {
        "mean": round_sum(load.mean),
        "peak": round_sum(load.peak),
        "days_over_capacity": load.days_over,
        "by_day": [
            {"day": calendar.name(day), "alerts": round_sum(alerts)}
            for day, alerts in zip(load.days.tolist(), load.load.tolist(), strict=True)
        ],
        "by_capacity": [_capacity_json(load, index) for index in range(len(load.capacities))],
    }
    if load.cheapest is not None:
        section["least_cost_capacity"] = round_sum(load.capacities[load.cheapest])
    return {"review_load": section}


def _capacity_json(load: ReviewLoad, index: int) -> Json:
    return {
        "capacity": round_sum(load.capacities[index]),
        "counts": counts_json(load.tally.counts(index)),
        "cost": cost_json(None if load.costs is None else load.costs.cost(index)),
    }
