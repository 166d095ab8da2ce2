"""What there is to say of single cases: their outcome, score and cost, and their source cells."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints, int_if_whole
from misslens.evaluation.data.case_ref import CaseRef, CaseRefs
from misslens.evaluation.data.counts import CELL_NAMES
from misslens.evaluation.data.dataset import NEGATIVE, POSITIVE, UNKNOWN, Dataset
from misslens.evaluation.evaluation import DataEvaluation
from misslens.evaluation.splits.split import Split
from misslens.evaluation.thresholds.cost import CostModel
from misslens.reading.loading import LoadedData
from misslens.review.source_rows import fetch_texts


@dataclass(frozen=True)
class CaseOutcome:
    """Where one case stands at the threshold in force."""

    cell: str | None
    """Its cell of the confusion matrix, or None when it is not counted."""
    outcome: str
    """The name of that cell, or why it is in none."""
    cutoff: float
    """The strictest cutoff that flags it; NaN when none does."""
    score: float | None
    """As the data has it."""
    cost: float | None
    """What getting it wrong costs."""


class ScoresAndCosts(NamedTuple):
    """Two arrays with an entry for each of some cases."""

    score: Floats
    """Turned so that higher is more suspicious."""
    cost: Floats
    """What getting the case wrong costs."""


def first_rows(loaded: LoadedData, cases: CaseRefs) -> Ints:
    """Each case's source row. An incident has its first row, or -1 when it has none."""
    if loaded.spans is None:
        return cases.rows(for_incidents=-1)
    return cases.rows(for_incidents=loaded.spans.first_row[cases.incident_numbers])


def scores_and_costs(evaluation: DataEvaluation, cases: CaseRefs) -> ScoresAndCosts:
    split = evaluation.split
    cost_model = evaluation.cost_model
    rows = cases.rows(for_incidents=0)
    score = split.effective.score[rows]
    cost = _row_costs(split.dataset, cost_model, rows)
    is_incident = cases.is_incident
    if split.incidents is not None and is_incident.any():
        incidents = split.incidents.cases
        places = split.incidents.places[cases.incident_numbers]
        score[is_incident] = np.where(places >= 0, incidents.score[places], np.nan)
        cost[is_incident] = _price(cost_model.miss, incidents.cost_fn, places)
    return ScoresAndCosts(score, cost)


def _row_costs(dataset: Dataset, cost_model: CostModel, rows: Ints) -> Floats:
    miss = _price(cost_model.miss, dataset.cost_fn, rows)
    false_alarm = _price(cost_model.false_alarm, dataset.cost_fp, rows)
    weight = 1.0 if dataset.weight is None else dataset.weight[rows]
    costs: Floats = np.where(dataset.label[rows] == NEGATIVE, false_alarm, miss) * weight
    return costs


def _price(unit_price: float, amounts: Floats | None, indexes: Ints) -> float | Floats:
    if amounts is None:
        return unit_price
    return unit_price * amounts[indexes]


def case_outcomes(evaluation: DataEvaluation, cases: CaseRefs) -> list[CaseOutcome]:
    split = evaluation.split
    cutoffs, costs = scores_and_costs(evaluation, cases)
    flags = cutoffs >= cutoffs.dtype.type(evaluation.cutoff)
    outcomes = []
    for case, cutoff, cost, flagged in zip(cases, cutoffs.tolist(), costs.tolist(), flags.tolist(), strict=True):
        cell = _matrix_cell(split, case, flagged=flagged)
        outcome = CaseOutcome(
            cell=cell,
            outcome=_why_not_counted(split, case) if cell is None else CELL_NAMES[cell],
            cutoff=cutoff,
            score=None if math.isnan(cutoff) else split.direction.as_written(cutoff, cutoffs.dtype),
            cost=None if math.isnan(cost) else int_if_whole(cost),
        )
        outcomes.append(outcome)
    return outcomes


def _matrix_cell(split: Split, case: CaseRef, *, flagged: bool) -> str | None:
    if not split.contains(case):
        return None
    if case.is_incident or split.dataset.label[case.row] == POSITIVE:
        return "tp" if flagged else "fn"
    return "fp" if flagged else "tn"


def _why_not_counted(split: Split, case: CaseRef) -> str:
    if case.is_incident or not split.included[case.row]:
        return "filtered out"
    if split.dataset.label[case.row] == UNKNOWN:
        return "unlabelled"
    return "no score"


def source_cells(loaded: LoadedData, cases: CaseRefs) -> list[tuple[str, ...]]:
    """For each case, a text for each of `loaded.columns`. An incident shows its log entry over its first row."""
    rows = first_rows(loaded, cases).tolist()
    existing_rows = [row for row in rows if row >= 0]
    texts_by_row = dict(zip(existing_rows, fetch_texts(loaded.table, existing_rows), strict=True))
    log = loaded.dataset.log
    if log is None:
        return [texts_by_row[row] for row in rows]

    names = loaded.columns
    cells_by_case = []
    for case, row in zip(cases, rows, strict=True):
        cells = list(texts_by_row.get(row, ()))
        cells += [""] * (len(names) - len(cells))
        if case.is_incident:
            for column, name in enumerate(names):
                if name in log.columns:
                    cells[column] = log.columns[name][case.incident_number]
        cells_by_case.append(tuple(cells))
    return cells_by_case
