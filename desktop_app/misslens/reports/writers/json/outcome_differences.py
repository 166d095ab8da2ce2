"""Differences with their intervals, in the JSON."""

from misslens.evaluation.change.outcome_differences import PER_THOUSAND, OutcomeDifferences
from misslens.reports.writers.json.outcomes import caveat_json, metrics_json
from misslens.reports.writers.json.values import Json


def total_difference_json(differences: OutcomeDifferences, name: str) -> Json:
    """The interval of the change in "cost" or "errors", and the change per 1,000 cases."""
    total = differences[name]
    return {"low": total.low, "high": total.high, **_per_thousand_json(differences, name)}


def held_out_change_json(differences: OutcomeDifferences) -> Json:
    """The totals of splits of unequal size have no difference worth giving."""
    return {"metrics": metrics_json(differences.metrics), "cost": _per_thousand_json(differences, "cost")}


def _per_thousand_json(differences: OutcomeDifferences, name: str) -> Json:
    rate = differences[name + PER_THOUSAND]
    record = {"per_thousand": rate.value, "per_thousand_low": rate.low, "per_thousand_high": rate.high}
    return record | caveat_json(rate)
