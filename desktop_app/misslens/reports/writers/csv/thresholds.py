"""The table of counts, metrics and cost at each threshold."""

from typing import Any

import numpy as np

from misslens.evaluation.data.counts import CELLS, Counts
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.metrics.spec import CountFormula
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.writers.csv.cells import CsvTable, Undefined
from misslens.reports.writers.csv.policy import COST_PART_COLUMNS, COST_PARTS
from misslens.reports.writers.json.metric_columns import count_formulas, undefined_reasons
from misslens.reports.writers.json.values import settled_list
from misslens.settings.threshold_value import FLAG_NOTHING, Threshold

_MOST_SCORES_LISTED = 20_000
"""Of one class. Beyond this many, only the points of the curve are listed."""
_RELEASED_COLUMNS = ("threshold", *CELLS, "recall", "precision", "f1", "accuracy", "cost", "note")
"""These keep their places. The catalog's other metrics follow them."""


def thresholds_table(evaluation: Evaluation) -> CsvTable:
    """Strictest first: every distinct score while they are few, else a spread of them. Each row is exact."""
    formulas = count_formulas(evaluation.settings.beta)
    further_metrics = [name for name in formulas if name not in _RELEASED_COLUMNS]
    names = [*_RELEASED_COLUMNS, *further_metrics]
    if evaluation.cost_model.has_bands:
        names += COST_PART_COLUMNS
    yield names
    if isinstance(evaluation, ScoredEvaluation):
        columns = _build_columns(evaluation, formulas)
        yield from zip(*[columns[name] for name in names], strict=True)


def _build_columns(evaluation: ScoredEvaluation, formulas: dict[str, CountFormula]) -> dict[str, list[Any]]:
    notes = _notes_by_threshold(evaluation)
    cutoff_by_threshold = _cutoffs_at_scores(evaluation)
    for threshold in notes:
        cutoff_by_threshold[threshold] = evaluation.sweep.cutoff(threshold)
    unordered = list(cutoff_by_threshold)
    cutoffs = np.array(list(cutoff_by_threshold.values()))
    strictest_first = np.argsort(cutoffs, kind="stable")[::-1]
    thresholds = [unordered[index] for index in strictest_first]
    tally = evaluation.sweep.tally(cutoffs[strictest_first])
    costs = evaluation.cost_model.costs(tally)

    columns: dict[str, list[Any]] = {
        "threshold": ["none" if threshold is FLAG_NOTHING else threshold for threshold in thresholds],
        "cost": settled_list(costs.total),
        "note": [notes.get(threshold) for threshold in thresholds],
    }
    if costs.reviews is not None:
        for name, part in zip(COST_PART_COLUMNS, COST_PARTS, strict=True):
            columns[name] = settled_list(getattr(costs, part))
    for cell in CELLS:
        columns[cell] = settled_list(getattr(tally, cell))
    for name, formula in formulas.items():
        columns[name] = _metric_column(formula, tally.all_counts)
    return columns


def _notes_by_threshold(evaluation: ScoredEvaluation) -> dict[Threshold, str]:
    cheapest = evaluation.threshold_analysis.cheapest.threshold
    if evaluation.is_at_least_cost:
        return {cheapest: "least cost", evaluation.threshold: "in force, least cost"}
    return {cheapest: "least cost", evaluation.threshold: "in force"}


def _cutoffs_at_scores(evaluation: ScoredEvaluation) -> dict[Threshold, float]:
    """The cutoff of each threshold to be listed."""
    sweep = evaluation.sweep
    scores = [ranked.score for ranked in sweep.classes if len(ranked.score) <= _MOST_SCORES_LISTED]
    cutoffs = np.unique(np.concatenate([evaluation.threshold_analysis.curve.points.cutoff, *scores]))
    cutoff_by_threshold = {sweep.threshold(cutoff): cutoff for cutoff in cutoffs.tolist()}
    if not sweep.direction.strict:
        return cutoff_by_threshold
    # A strict threshold is the next score down, so it sorts by a lower cutoff than the one it came from.
    return {threshold: sweep.cutoff(threshold) for threshold in cutoff_by_threshold}


def _metric_column(formula: CountFormula, counts: Counts) -> list[Any]:
    values = formula.values(counts).tolist()
    reasons = undefined_reasons(formula, counts)
    return [Undefined(reason) if reason else value for value, reason in zip(values, reasons, strict=True)]
