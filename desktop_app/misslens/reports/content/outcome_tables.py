"""Tables of whole outcomes: side by side, or with a row for each nearby threshold or set of labels."""

from collections.abc import Sequence

import numpy as np

from misslens.core.formatting import format_amount, format_duration, money_format
from misslens.evaluation.data.counts import CELLS
from misslens.evaluation.evaluation import DataEvaluation, ScoredEvaluation
from misslens.evaluation.incidents.detection import Detection
from misslens.evaluation.metrics.selection import shown_metrics
from misslens.evaluation.metrics.spec import MetricSpec
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.thresholds.outcome import Outcome, outcome_at
from misslens.evaluation.thresholds.sweep import Sweep
from misslens.reports.content.label_sets import counts_by_rater, counts_by_reviewer
from misslens.reports.content.metric_tables import count_metrics_or_default, interval_text, value_text
from misslens.reports.content.table_spec import TableSpec
from misslens.reports.content.wording import (
    CELL_TITLES,
    compared_threshold_phrase,
    cost_text,
    least_name,
    threshold_text,
    total_cost,
)
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import Threshold

_SIDE_BY_SIDE_METRICS = ("recall", "precision", "f1", "accuracy", "prevalence")
_SIDE_BY_SIDE_METRICS_WITH_AREAS = (*_SIDE_BY_SIDE_METRICS, "average_precision", "roc_auc")
_BRIEF_METRICS = ("recall", "precision")

_NEARBY_STEPS_EACH_WAY = 3
_NEARBY_STEP_IN_RECALL = 0.04


def current_table(evaluation: ScoredEvaluation) -> TableSpec | None:
    current = evaluation.current
    if current is None:
        return None
    outcomes = {
        f"Current, {threshold_text(current.threshold, evaluation)}": current.outcome,
        f"Proposed, {threshold_text(evaluation.threshold, evaluation)}": evaluation.outcome,
    }
    specs = shown_metrics(evaluation.settings, _SIDE_BY_SIDE_METRICS)
    return _side_by_side(outcomes, specs, evaluation.settings, _delay_rows(current, evaluation.validation))


def held_out_table(evaluation: ScoredEvaluation) -> TableSpec | None:
    if evaluation.held_out is None:
        return None
    outcomes = {"Validation": evaluation.outcome, "Held-out": evaluation.held_out.outcome}
    specs = shown_metrics(evaluation.settings, _SIDE_BY_SIDE_METRICS_WITH_AREAS)
    return _side_by_side(outcomes, specs, evaluation.settings)


def comparison_table(evaluation: ScoredEvaluation) -> TableSpec | None:
    comparison = evaluation.comparison
    if comparison is None:
        return None
    outcomes = {
        f"First, {compared_threshold_phrase(comparison, comparison.first)}": comparison.first.outcome,
        f"Second, {compared_threshold_phrase(comparison, comparison.second)}": comparison.second.outcome,
    }
    specs = shown_metrics(evaluation.settings, _SIDE_BY_SIDE_METRICS_WITH_AREAS)
    return _side_by_side(outcomes, specs, evaluation.settings, _delay_rows(comparison.first, comparison.second))


def units_table(point: OperatingPoint) -> TableSpec | None:
    """The same flags counted by incident and by row."""
    if point.by_incident is None:
        return None
    outcomes = {"By incident": point.by_incident, "By row": point.by_row}
    return _side_by_side(outcomes, shown_metrics(point.settings, _SIDE_BY_SIDE_METRICS), point.settings)


def what_if_table(evaluation: ScoredEvaluation) -> TableSpec | None:
    """It has no areas, since typed counts have no scores."""
    if evaluation.what_if is None:
        return None
    outcomes = {"Measured": evaluation.outcome, "What-if (typed)": evaluation.what_if}
    specs = count_metrics_or_default(evaluation.settings, _SIDE_BY_SIDE_METRICS)
    return _side_by_side(outcomes, specs, evaluation.settings)


def after_review_table(evaluation: DataEvaluation) -> TableSpec | None:
    """It has no areas, since corrections are applied only to the counts."""
    if not isinstance(evaluation, ScoredEvaluation) or evaluation.after_review is None:
        return None
    outcomes = {"As imported": evaluation.as_imported, "After review": evaluation.after_review}
    specs = count_metrics_or_default(evaluation.settings, _SIDE_BY_SIDE_METRICS)
    return _side_by_side(outcomes, specs, evaluation.settings)


def _side_by_side(
    outcomes_by_title: dict[str, Outcome],
    specs: Sequence[MetricSpec],
    settings: Settings,
    delay_rows: Sequence[list[str]] = (),
) -> TableSpec:
    """A column for each outcome, and a row for each count, cost and metric."""
    outcomes = list(outcomes_by_title.values())
    rows = []
    for cell in CELLS:
        counts = [format_amount(getattr(outcome.counts, cell)) for outcome in outcomes]
        rows.append([f"{CELL_TITLES[cell]} ({cell.upper()})", *counts])
    rows.append(["Cost", *(cost_text(total_cost(outcome), settings) for outcome in outcomes)])
    rows.append(["Cost per 1,000 cases", *(cost_text(outcome.cost_per_thousand, settings) for outcome in outcomes)])
    rows.extend(delay_rows)
    for spec in specs:
        rows.append([spec.title, *(_value_with_interval(spec, outcome) for outcome in outcomes)])
    return TableSpec.from_rows(["", *outcomes_by_title], rows)


def _value_with_interval(spec: MetricSpec, outcome: Outcome) -> str:
    metric = outcome.metrics[spec.name]
    value = value_text(spec, metric)
    interval = interval_text(spec, metric.low, metric.high)
    return f"{value} ({interval})" if interval else value


def _delay_rows(*points: OperatingPoint) -> list[list[str]]:
    """There are none unless the data has incidents with times."""
    detections = [point.detection for point in points if point.detection and point.detection.has_times]
    if not detections:
        return []
    tallies = [f"{detection.in_time:,}, {detection.late:,}, {detection.never:,}" for detection in detections]
    return [
        ["Incidents in time, late, never", *tallies],
        ["Median delay", *map(_median_delay_text, detections)],
    ]


def _median_delay_text(detection: Detection) -> str:
    median = detection.delay(0.5)
    return "none detected" if median is None else format_duration(median)


def nearby_table(evaluation: ScoredEvaluation) -> TableSpec:
    """A few thresholds on either side of the one in force, each catching noticeably more or less."""
    specs = count_metrics_or_default(evaluation.settings, _BRIEF_METRICS)
    settings = evaluation.settings
    outcomes = {
        name: outcome_at(evaluation.sweep, threshold, evaluation.cost_model, settings.beta)
        for name, threshold in _named_nearby_thresholds(evaluation).items()
    }
    write_cost = money_format([total_cost(outcome) or 0 for outcome in outcomes.values()])
    rows = []
    for name, outcome in sorted(outcomes.items(), key=lambda entry: entry[1].counts.alerts):
        rows.append([name, *_brief_cells(outcome, specs), write_cost(total_cost(outcome) or 0)])
    total_title = "Cost" if settings.costs_are_stated else "Errors"
    return TableSpec.from_rows(["Threshold", *_brief_titles(specs), total_title], rows)


def _named_nearby_thresholds(evaluation: ScoredEvaluation) -> dict[str, Threshold]:
    """Of thresholds that flag the same cases, only the one with a remark is listed."""
    sweep = evaluation.sweep
    least = least_name(evaluation.settings)
    remarked = [(threshold, "") for threshold in _nearby_thresholds(sweep, caught=evaluation.outcome.counts.tp)]
    remarked.append((evaluation.threshold_analysis.cheapest.threshold, f" ({least})"))
    remarked.append((evaluation.threshold, f" (in force, {least})" if evaluation.is_at_least_cost else " (in force)"))
    distinct = {sweep.highest_unflagged(sweep.cutoff(threshold)): (threshold, remark) for threshold, remark in remarked}
    return {threshold_text(threshold, evaluation) + remark: threshold for threshold, remark in distinct.values()}


def _nearby_thresholds(sweep: Sweep, caught: float) -> list[Threshold]:
    candidates = sweep.candidates
    positives_per_step = _NEARBY_STEP_IN_RECALL * sweep.positives.total
    centre = int(np.searchsorted(candidates.tp, caught))
    last_index = len(candidates.cutoff) - 1
    thresholds = []
    for step in range(-_NEARBY_STEPS_EACH_WAY, _NEARBY_STEPS_EACH_WAY + 1):
        index = int(np.searchsorted(candidates.tp, caught + step * positives_per_step))
        # With few positives several steps land on one candidate, so each step moves at least one further.
        index = min(index, centre + step) if step < 0 else max(index, centre + step)
        index = min(max(index, 0), last_index)
        thresholds.append(sweep.threshold(float(candidates.cutoff[index])))
    return thresholds


def raters_table(evaluation: DataEvaluation) -> TableSpec | None:
    """How the result moves with whose labels are believed."""
    if not isinstance(evaluation, ScoredEvaluation):
        return None
    counts_by_name = counts_by_rater(evaluation)
    for reviewer, counts in counts_by_reviewer(evaluation).items():
        counts_by_name[f"Reviews: {reviewer}"] = counts
    if not counts_by_name:
        return None
    specs = count_metrics_or_default(evaluation.settings, _BRIEF_METRICS)
    rows = [[name, *_brief_cells(evaluation.outcome_of(counts), specs)] for name, counts in counts_by_name.items()]
    return TableSpec.from_rows(["Labels of", *_brief_titles(specs)], rows)


def _brief_titles(specs: Sequence[MetricSpec]) -> list[str]:
    return [*CELL_TITLES.values(), *(spec.title for spec in specs)]


def _brief_cells(outcome: Outcome, specs: Sequence[MetricSpec]) -> list[str]:
    counts = [format_amount(count) for count in outcome.counts.cells]
    values = [value_text(spec, outcome.metrics[spec.name]) for spec in specs]
    return counts + values
