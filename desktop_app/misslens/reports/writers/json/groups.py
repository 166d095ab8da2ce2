"""Groups of cases in the JSON: slices, periods, weak slices and queries."""

import numpy as np

from misslens.evaluation.data.cell_spread import CellSpread
from misslens.evaluation.data.counts import Counts
from misslens.evaluation.metrics.spec import CountFormula
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.slices.breakdown import GroupResults
from misslens.evaluation.slices.periods import TESTED_METRICS, PeriodResults
from misslens.evaluation.slices.weak_slice_results import WeakSlice
from misslens.reports.content.groups.slice_findings import worse_slices
from misslens.reports.writers.json.metric_columns import count_formulas, undefined_reasons
from misslens.reports.writers.json.outcomes import cost_json, counts_json
from misslens.reports.writers.json.retrieval import retrieval_json
from misslens.reports.writers.json.values import AlreadyStrict, Json, SharedObject, round_sum, strict, strict_list

_RATES_MARKED_SMALL = ("prevalence", "recall", "precision", "f1", "accuracy")
"""The `small` lists were released with these, so they do not grow with the catalog."""


def group_sections(evaluation: ScoredEvaluation) -> Json:
    """The top-level keys for each kind of group that the settings ask for."""
    sections: Json = {}
    if evaluation.slices:
        sections["slices"] = {column: _slices_json(evaluation, groups) for column, groups in evaluation.slices.items()}
    if evaluation.periods is not None:
        sections["periods"] = _periods_json(evaluation.periods)
        sections["periods_without_labels"] = evaluation.periods.calendar.without_labels
    if evaluation.search is not None:
        only_counted = evaluation.search.only_counted
        sections["weak_slices"] = {
            "tried": evaluation.search.tried,
            "left_out": evaluation.search.left_out,
            **({"only_counted": list(only_counted)} if only_counted else {}),
            "findings": [_weak_slice_json(weak_slice) for weak_slice in evaluation.search.findings],
        }
    if evaluation.retrieval is not None:
        sections["retrieval"] = retrieval_json(evaluation, evaluation.retrieval)
    return sections


def _slices_json(evaluation: ScoredEvaluation, groups: GroupResults) -> Json:
    by_name = _groups_json(groups)
    is_worse = {
        name: worse_slices(evaluation, groups, evaluation.metric_specs[name]) for name in ("recall", "precision")
    }
    for rank, index in enumerate(groups.worst_first().tolist(), start=1):
        clearly_worse = [name for name, marks in is_worse.items() if marks[index]]
        by_name[groups.breakdown.names[index]] |= {"rank": rank, "clearly_worse": clearly_worse}
    return by_name


def _groups_json(groups: GroupResults) -> Json:
    # Where groups are many they are small, and most have the same few matrices, so each matrix is described once.
    counts = groups.tally.all_counts
    figures = np.column_stack([*counts.figures, *groups.cell_spread.figures])
    _, first_group_of_matrix, matrix_of_group = np.unique(figures, axis=0, return_index=True, return_inverse=True)
    matrices = counts.mapped(lambda figure: figure[first_group_of_matrix])
    metrics = _metrics_of_each_matrix(matrices, groups.cell_spread.select(first_group_of_matrix), groups.beta)
    is_small = {rate: groups.is_small(rate).tolist() for rate in _RATES_MARKED_SMALL}
    descriptions = [
        {
            "counts": strict(counts_json(groups.tally.counts(group))),
            "metrics": metrics[matrix],
            "small": [rate for rate in _RATES_MARKED_SMALL if is_small[rate][group]],
        }
        for matrix, group in enumerate(first_group_of_matrix.tolist())
    ]

    by_name = AlreadyStrict()
    for group, matrix in enumerate(matrix_of_group.ravel().tolist()):
        cost = strict(cost_json(groups.cost(group)))
        by_name[groups.breakdown.names[group]] = descriptions[matrix] | {"cost": cost}
    return by_name


def _metrics_of_each_matrix(counts: Counts, spread: CellSpread, beta: float) -> list[SharedObject]:
    """`counts` holds arrays."""
    formulas = count_formulas(beta)
    columns = [_metric_of_each_matrix(formula, counts, spread) for formula in formulas.values()]
    return [SharedObject(zip(formulas, row, strict=True)) for row in zip(*columns, strict=True)]


def _metric_of_each_matrix(formula: CountFormula, counts: Counts, spread: CellSpread) -> list[Json]:
    values = strict_list(formula.values(counts))
    reasons = undefined_reasons(formula, counts)
    bounds = formula.intervals(counts, spread)
    lows, highs = map(strict_list, bounds.interval)
    metrics = [
        {"value": value, "low": low, "high": high, "reason": reason}
        for value, low, high, reason in zip(values, lows, highs, reasons, strict=True)
    ]
    for matrix in np.flatnonzero(bounds.is_rough).tolist():
        metrics[matrix]["caveat"] = bounds.caveat
    return metrics


def _periods_json(periods: PeriodResults) -> Json:
    by_name = _groups_json(periods.groups)
    change = periods.precision_change
    for index, period in enumerate(by_name.values()):
        period["unusual"] = [metric for metric in TESTED_METRICS if periods.unusual[metric][index]]
        period["precision_change"] = {
            "prevalence": strict(change.from_prevalence[index]),
            "detector": strict(change.from_detector[index]),
        }
        period["unlabelled_share"] = strict(periods.calendar.unlabelled[index])
    return by_name


def _weak_slice_json(weak_slice: WeakSlice) -> Json:
    return {
        "sentence": weak_slice.sentence,
        "condition": weak_slice.condition,
        "where": weak_slice.where,
        "cell": weak_slice.cell,
        "errors": round_sum(weak_slice.errors),
        "cases": round_sum(weak_slice.cases),
        "cost": round_sum(weak_slice.cost),
        "excess_cost": round_sum(weak_slice.excess_cost),
        "rate_elsewhere": weak_slice.rate_elsewhere,
        "p": weak_slice.p,
    }
