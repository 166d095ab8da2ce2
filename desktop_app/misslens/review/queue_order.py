"""The orders in which a queue can be reviewed."""

import numpy as np

from misslens.core.arrays import Floats, Ints
from misslens.core.progress import report_progress
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.evaluation.evaluation import DataEvaluation
from misslens.evaluation.labels.reviewed_cases import ReviewedCases
from misslens.reading.loading import LoadedData
from misslens.review.case_rows import first_rows, scores_and_costs
from misslens.review.column_order import order_by_column, order_of_texts
from misslens.review.selection import (
    QueueOrder,
    Selection,
)


def order_of_cases(loaded: LoadedData, evaluation: DataEvaluation, selection: Selection, cases: CaseRefs) -> Ints:
    """The indexes of the cases, in ascending order of what the selection orders by."""
    column = selection.column
    if column is not None:
        log = loaded.dataset.log
        if log is not None and column in log.columns and cases.is_incident.all():
            return order_of_texts([log.columns[column][number] for number in cases.incident_numbers])
        if loaded.table.has_column(column):
            return order_by_column(loaded, loaded.table.find_column(column), first_rows(loaded, cases))
    if selection.order == QueueOrder.FILE or len(cases) == 0:
        return np.arange(len(cases))

    score, cost = scores_and_costs(evaluation, cases)
    if selection.order == QueueOrder.SCORE:
        return np.argsort(evaluation.split.direction.oriented(score), kind="stable")
    order = np.argsort(_distance_from_cutoff(score, evaluation.cutoff), kind="stable")
    if selection.order == QueueOrder.NEAREST:
        return order
    report_progress()
    if cost.min() != cost.max():
        order = order[np.argsort(-cost[order], kind="stable")]
    if selection.order == QueueOrder.COSTLIEST or evaluation.reviewed is None:
        return order
    if selection.order == QueueOrder.UNREVIEWED:
        ranks = cases.is_among(evaluation.reviewed.cases).astype(int)
    else:
        ranks = _ranks_by_cause(cases, evaluation.reviewed, evaluation.cutoff)
    return order[np.argsort(ranks[order], kind="stable")]


def _ranks_by_cause(cases: CaseRefs, reviewed: ReviewedCases, cutoff: float) -> Ints:
    """The alphabetical place of each case's first cause. The cases without one come last."""
    case_causes = reviewed.case_causes
    names = sorted({*reviewed.causes, *(rule.cause for rule in case_causes.rules)}, key=str.casefold)
    ranks = np.full(len(cases), len(names))
    for rank, name in reversed(list(enumerate(names))):
        report_progress()
        ranks[case_causes.have_cause(cases, name, cutoff)] = rank
    return ranks


def _distance_from_cutoff(score: Floats, cutoff: float) -> Floats:
    """Where the cutoff is not finite, the most suspicious score counts as the nearest."""
    if not np.isfinite(cutoff):
        return -score
    with np.errstate(invalid="ignore", over="ignore"):
        distance: Floats = np.abs(score - cutoff)
    return distance
