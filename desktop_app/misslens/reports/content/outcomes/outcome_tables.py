"""Tables of whole outcomes: side by side, or with a row for each nearby threshold or set of labels."""

from collections.abc import Sequence

import numpy as np

from misslens.core.formatting import format_amount, money_format
from misslens.evaluation.change.outcome_differences import OutcomeDifferences
from misslens.evaluation.evaluation import DataEvaluation
from misslens.evaluation.metrics.selection import shown_metrics
from misslens.evaluation.metrics.spec import MetricSpec
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.thresholds.outcome import Outcome, estimates_at
from misslens.evaluation.thresholds.sweep import Sweep
from misslens.reports.content.outcomes.label_sets import outcomes_by_rater, outcomes_by_reviewer
from misslens.reports.content.outcomes.metric_tables import count_metrics_or_default, value_text
from misslens.reports.content.outcomes.side_by_side import Side, SideBySide
from misslens.reports.content.table_spec import MutedText, TableSpec
from misslens.reports.content.words.cost_wording import errors_name, total_cost
from misslens.reports.content.words.wording import (
    CELL_TITLES,
    least_name,
    threshold_text,
)
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import FLAG_NOTHING, Threshold

SAME_CASES_METRICS = ("recall", "precision", "f1", "accuracy")
_SIDE_BY_SIDE_METRICS = (*SAME_CASES_METRICS, "prevalence")
POLICY_AREAS = "Average precision and ROC area are the whole policy's, not the score's."
AREAS = ("average_precision", "roc_auc")
_BRIEF_METRICS = ("recall", "precision")

_NEARBY_STEPS_EACH_WAY = 3
_NEARBY_STEP_IN_RECALL = 0.04


def held_out_table(evaluation: ScoredEvaluation) -> TableSpec | None:
    if evaluation.held_out is None:
        return None
    return _validation_beside(evaluation, evaluation.held_out.outcome)


def held_out_areas_note(evaluation: ScoredEvaluation) -> str:
    shows_areas = any(spec.needs_scores for spec in shown_metrics(evaluation.settings, AREAS))
    return POLICY_AREAS if shows_areas and evaluation.policy.parts.changes_flags else ""


def unrevealed_held_out_table(evaluation: ScoredEvaluation) -> TableSpec:
    """What `held_out_table` will compare, for while the threshold is not locked."""
    table = _validation_beside(evaluation, evaluation.outcome)
    rows = [[title, validation, MutedText("hidden"), ""] for title, validation, *_ in table.shown(table.size)]
    return TableSpec.from_rows(table.heading[:-1], rows)


def _validation_beside(evaluation: ScoredEvaluation, held_out_outcome: Outcome) -> TableSpec:
    validation = Side("Validation", evaluation.outcome, has_queues=True)
    held_out = Side("Held-out", held_out_outcome)
    specs = shown_metrics(evaluation.settings, (*_SIDE_BY_SIDE_METRICS, *AREAS))
    intervals = OutcomeDifferences(evaluation.outcome, held_out_outcome)
    return SideBySide(validation, held_out, evaluation.settings, same_cases=False, intervals=intervals).table(specs)


def units_table(point: OperatingPoint) -> TableSpec | None:
    """The same flags counted by incident and by row."""
    if point.by_incident is None:
        return None
    sides = SideBySide(Side("By incident", point.by_incident), Side("By row", point.by_row), point.settings)
    return sides.table(shown_metrics(point.settings, _SIDE_BY_SIDE_METRICS), with_differences=False)


def what_if_table(evaluation: ScoredEvaluation) -> TableSpec | None:
    """It has no areas, since typed counts have no scores."""
    if evaluation.what_if is None:
        return None
    measured = Side("Measured", evaluation.outcome)
    typed = Side("What-if (typed)", evaluation.what_if)
    specs = count_metrics_or_default(evaluation.settings, _SIDE_BY_SIDE_METRICS)
    return SideBySide(measured, typed, evaluation.settings).table(specs)


def after_review_table(evaluation: DataEvaluation) -> TableSpec | None:
    """It has no areas, since corrections are applied only to the counts."""
    if not isinstance(evaluation, ScoredEvaluation) or evaluation.after_review is None:
        return None
    imported = Side("As imported", evaluation.as_imported)
    corrected = Side("After review", evaluation.after_review)
    specs = count_metrics_or_default(evaluation.settings, _SIDE_BY_SIDE_METRICS)
    return SideBySide(imported, corrected, evaluation.settings).table(specs)


def nearby_table(evaluation: ScoredEvaluation) -> TableSpec:
    """A few thresholds on either side of the one in force, each catching noticeably more or less."""
    specs = count_metrics_or_default(evaluation.settings, _BRIEF_METRICS)
    settings = evaluation.settings
    outcomes = {
        name: estimates_at(evaluation.sweep, threshold, evaluation.cost_model, settings.beta)
        for name, threshold in _named_nearby_thresholds(evaluation).items()
    }
    write_cost = money_format([total_cost(outcome) or 0 for outcome in outcomes.values()])
    rows = []
    for name, outcome in sorted(outcomes.items(), key=lambda entry: entry[1].counts.alerts):
        rows.append([name, *_brief_cells(outcome, specs), write_cost(total_cost(outcome) or 0)])
    total_title = "Cost" if settings.costs_are_stated else errors_name(evaluation).capitalize()
    heading = ["Threshold" if settings.top is None else "Top", *_brief_titles(specs), total_title]
    if not weighs_errors(settings):
        return TableSpec.from_rows(heading[:-1], [cells[:-1] for cells in rows])
    return TableSpec.from_rows(heading, rows)


def weighs_errors(settings: Settings) -> bool:
    """In a search, to return nothing would mostly make the fewest errors."""
    return settings.costs_are_stated or not settings.qrels


def _named_nearby_thresholds(evaluation: ScoredEvaluation) -> dict[str, Threshold]:
    """Of thresholds that flag the same cases, only the one with a remark is listed."""
    sweep = evaluation.sweep
    least = least_name(evaluation.settings)
    cheapest = evaluation.threshold_analysis.cheapest.threshold
    nearby = _nearby_thresholds(sweep, caught=evaluation.outcome.counts.tp)
    remarks = {evaluation.threshold: " (in force)"}
    if weighs_errors(evaluation.settings):
        remarks = {cheapest: f" ({least})"} | remarks
        if evaluation.is_at_least_cost:
            remarks[evaluation.threshold] = f" (in force, {least})"
    remarked = [(threshold, "") for threshold in _unlike(nearby, list(remarks), sweep)]
    remarked += remarks.items()
    distinct = {sweep.highest_unflagged(sweep.cutoff(threshold)): (threshold, remark) for threshold, remark in remarked}
    return {_row_name(threshold, evaluation) + remark: threshold for threshold, remark in distinct.values()}


def _unlike(thresholds: list[Threshold], listed: Sequence[Threshold], sweep: Sweep) -> list[Threshold]:
    """Without those that catch almost as many as a listed one, and raise almost as many false alarms."""
    least_gap = _NEARBY_STEP_IN_RECALL * sweep.positives.total / 2
    listed_counts = [sweep.counts(sweep.cutoff(threshold)) for threshold in listed]

    def stands_apart(threshold: Threshold) -> bool:
        counts = sweep.counts(sweep.cutoff(threshold))
        return all(max(abs(counts.tp - other.tp), abs(counts.fp - other.fp)) >= least_gap for other in listed_counts)

    return list(filter(stands_apart, thresholds))


def _row_name(threshold: Threshold, evaluation: ScoredEvaluation) -> str:
    if threshold is FLAG_NOTHING and evaluation.split.direction.flags_by_rule:
        return "none: only the rules flag"
    return threshold_text(threshold, evaluation)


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
    outcomes = outcomes_by_rater(evaluation)
    for reviewer, outcome in outcomes_by_reviewer(evaluation).items():
        outcomes[f"Reviews: {reviewer}"] = outcome
    if not outcomes:
        return None
    specs = count_metrics_or_default(evaluation.settings, _BRIEF_METRICS)
    rows = [[name, *_brief_cells(outcome, specs)] for name, outcome in outcomes.items()]
    return TableSpec.from_rows(["Labels of", *_brief_titles(specs)], rows)


def _brief_titles(specs: Sequence[MetricSpec]) -> list[str]:
    return [*CELL_TITLES.values(), *(spec.title for spec in specs)]


def _brief_cells(outcome: Outcome, specs: Sequence[MetricSpec]) -> list[str]:
    counts = [format_amount(count) for count in outcome.counts.cells]
    values = [value_text(spec, outcome.metrics.estimate(spec.name)) for spec in specs]
    return counts + values
