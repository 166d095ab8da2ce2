"""Outcomes in the JSON: counts, metrics and costs, by row and by incident."""

import math
from collections.abc import Mapping

from misslens.core.arrays import int_if_whole
from misslens.core.formatting import format_time
from misslens.evaluation.data.counts import CELLS, Counts
from misslens.evaluation.incidents.delay_trade import DelayTrade
from misslens.evaluation.incidents.detection import Detection
from misslens.evaluation.metrics.areas import RocArea
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.threshold_analysis import ThresholdAnalysis
from misslens.evaluation.thresholds.cost import Cost
from misslens.evaluation.thresholds.outcome import Outcome
from misslens.reports.content.groups.incident_outcomes import incident_outcomes
from misslens.reports.writers.json.pages import incident_page_json
from misslens.reports.writers.json.values import Json, round_sum


def counts_json(counts: Counts) -> Json:
    return {name: round_sum(cell) for name, cell in zip(CELLS, counts.cells, strict=True)}


def metrics_json(metrics: Mapping[str, Metric]) -> Json:
    return {name: metric_json(metric) for name, metric in metrics.items()}


def metric_json(metric: Metric) -> Json:
    figure: Json = {"value": metric.value, "low": metric.low, "high": metric.high, "reason": metric.reason}
    if isinstance(metric, RocArea) and metric.delong is not None:
        figure["delong"] = metric.delong._asdict()
    return figure | caveat_json(metric)


def caveat_json(metric: Metric) -> Json:
    """The key is there only for a rough interval."""
    return {} if metric.caveat is None else {"caveat": metric.caveat}


def interval_json(metric: Metric) -> Json:
    return {"low": metric.low, "high": metric.high, **caveat_json(metric)}


def cost_json(cost: Cost | None) -> Json:
    if cost is None:
        return {"total": None, "false_alarms": None, "misses": None}
    parts = {
        "total": round_sum(cost.total),
        "false_alarms": round_sum(cost.false_alarms),
        "misses": round_sum(cost.misses),
    }
    if cost.reviews is not None:
        parts["reviews"] = round_sum(cost.reviews)
    return parts


def cost_interval_json(cost: Cost | None) -> Json:
    expected = None if cost is None else cost.expected
    return interval_json(expected or Metric())


def outcome_cost_json(outcome: Outcome) -> Json:
    return {**cost_json(outcome.cost), "per_thousand": outcome.cost_per_thousand, **cost_interval_json(outcome.cost)}


def cheapest_json(analysis: ThresholdAnalysis, unit: str) -> Json | None:
    """None when the data has no such unit."""
    cheapest = analysis.cheapest_by_unit.get(unit)
    if cheapest is None:
        return None
    as_cheap = analysis.cheapest_range_by_unit.get(unit)
    return {
        "total": round_sum(cheapest.total),
        "threshold": cheapest.threshold,
        "ratio_range": cheapest.ratio_range,
        "range": None if as_cheap is None else as_cheap.thresholds,
    }


def outcome_json(outcome: Outcome, cheapest: Json | None = None) -> Json:
    cost = outcome_cost_json(outcome)
    if cheapest is not None:
        cost["best"] = cheapest
    return {"counts": counts_json(outcome.counts), "metrics": metrics_json(outcome.metrics), "cost": cost}


def incidents_section(point: OperatingPoint, cheapest: Json | None = None) -> Json:
    """The key "incidents" with its content, or nothing when the data has no incidents."""
    detection = point.detection
    if detection is None or point.by_incident is None:
        return {}
    incidents = {
        "total": len(detection.incidents),
        "detected": detection.detected,
        "in_time": detection.in_time,
        "late": detection.late,
        "never": detection.never,
        "delays_s": _delays_in_seconds(detection),
        "median_delay_s": detection.delay(0.5),
        "p90_delay_s": detection.delay(0.9),
        "false_alarms_per_day": detection.false_alarms_per_day,
        "alert_share": detection.alert_share,
        "caught_by_chance": detection.caught_by_chance,
        **outcome_json(point.by_incident, cheapest),
    }
    return {"incidents": incidents}


def incident_outcomes_json(evaluation: ScoredEvaluation, detection: Detection) -> list[Json]:
    incident_pages = None if evaluation.pages is None else evaluation.pages.incidents
    outcome = incident_outcomes(evaluation, detection)
    spans = detection.incidents.spans
    delays = _delays_in_seconds(detection)
    return [
        {
            "incident": spans.name(number),
            "entity": spans.entity_name(number) or None,
            "onset": format_time(int(spans.onset_wall[number])) if detection.has_times else None,
            "outcome": outcome(index),
            "delay_s": delays[index],
            **incident_page_json(incident_pages, index, has_times=detection.has_times),
        }
        for index, number in enumerate(detection.incidents.numbers)
    ]


def delay_trade_json(trade: DelayTrade) -> list[Json]:
    return [
        {
            "threshold": trade.thresholds[index],
            "false_alarms": round_sum(trade.false_alarms[index]),
            "detected": trade.detected[index],
            "in_time": trade.in_time[index],
            "median_delay_s": trade.median_delay[index],
        }
        for index in range(len(trade))
    ]


def _delays_in_seconds(detection: Detection) -> list[float | None]:
    """None for an incident that is never detected, and for all when there are no times."""
    if not detection.has_times:
        return [None] * len(detection.delays)
    return [None if math.isnan(delay) else int_if_whole(delay) for delay in detection.delays]
