"""What there is to say of single cases: their outcome, score and cost, and their source cells."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask, int_if_whole, reaches
from misslens.evaluation.data.case_ref import CaseRef, CaseRefs
from misslens.evaluation.data.counts import CELL_NAMES
from misslens.evaluation.data.dataset import NEGATIVE, POSITIVE, UNKNOWN, Dataset
from misslens.evaluation.evaluation import DataEvaluation
from misslens.evaluation.labels.case_facts import gather_case_facts
from misslens.evaluation.policies.deciding import Decision
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.splits.split import Split
from misslens.evaluation.thresholds.cost import CostModel
from misslens.reading.loading import LoadedData
from misslens.review.source_rows import fetch_texts

_FILTERED_OUT = "filtered out"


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
    """The detector's own, as the data has it."""
    cost: float | None
    """What getting it wrong costs."""
    decision: Decision | None = None
    """None under a bare threshold, and for a case that is filtered out."""


class ScoresAndCosts(NamedTuple):
    """Two arrays with an entry for each of some cases."""

    score: Floats
    """The detector's own, turned so that higher is more suspicious."""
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
    cost = _row_costs(split.dataset, cost_model, rows)
    if split.effective.is_automatic is not None:
        is_reviewed = (split.dataset.label[rows] == NEGATIVE) & ~_acts_without_review(evaluation, rows)
        review_cost = cost_model.review * (1.0 if split.dataset.weight is None else split.dataset.weight[rows])
        cost = np.where(is_reviewed, review_cost, cost)
    is_incident = cases.is_incident
    if split.incidents is not None and is_incident.any():
        places = split.incidents.places[cases.incident_numbers]
        cost[is_incident] = _price(cost_model.miss, split.incidents.cases.cost_fn, places)
    if split.dataset.is_reduced:
        return ScoresAndCosts(split.direction.oriented(split.dataset.own_score[rows]), cost)
    return ScoresAndCosts(_effective_scores(split.bare, cases), cost)


def _effective_scores(split: Split, cases: CaseRefs) -> Floats:
    """An incident has its peak."""
    score: Floats = split.effective.score[cases.rows(for_incidents=0)]
    is_incident = cases.is_incident
    if split.incidents is not None and is_incident.any():
        places = split.incidents.places[cases.incident_numbers]
        score[is_incident] = np.where(places >= 0, split.incidents.cases.score[places], np.nan)
    return score


def _acts_without_review(evaluation: DataEvaluation, rows: Ints) -> Mask:
    """Whether each row is automatic, or would be if it were flagged. A flagged window is if any of its alerts is."""
    split = evaluation.split
    assert split.effective.is_automatic is not None
    is_automatic: Mask = split.effective.is_automatic[rows]
    if evaluation.settings.unit != "incidents":
        return is_automatic
    facts = gather_case_facts(split, "incidents", CaseRefs.of_rows(rows))
    is_false_alarm = facts.is_error(evaluation.cutoff)
    return np.where(is_false_alarm, ~facts.is_reviewed(evaluation.cutoff), is_automatic)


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
    scores, costs = scores_and_costs(evaluation, cases)
    cutoffs = _effective_scores(split, cases)
    flags = reaches(cutoffs, evaluation.cutoff)
    trace = evaluation.threshold_analysis.trace
    decisions = None if trace is None else trace.passage(cases).decisions(evaluation.cutoff)
    outcomes = []
    for place, case in enumerate(cases):
        cell = _matrix_cell(split, case, flagged=bool(flags[place]))
        name = _why_not_counted(split, case) if cell is None else CELL_NAMES[cell]
        score = float(scores[place])
        cost = float(costs[place])
        outcome = CaseOutcome(
            cell=cell,
            outcome=name,
            cutoff=float(cutoffs[place]),
            score=None if math.isnan(score) else split.direction.as_written(score, scores.dtype),
            cost=None if math.isnan(cost) else int_if_whole(cost),
            decision=None if decisions is None or name == _FILTERED_OUT else decisions[place],
        )
        outcomes.append(outcome)
    return outcomes


def cell_at(point: OperatingPoint, case: CaseRef) -> str | None:
    """Under any detector's policy. None when the case is not counted there."""
    (is_flagged,) = reaches(_effective_scores(point.split, CaseRefs.of([case])), point.cutoff)
    return _matrix_cell(point.split, case, flagged=bool(is_flagged))


def _matrix_cell(split: Split, case: CaseRef, *, flagged: bool) -> str | None:
    if not split.contains(case):
        return None
    if case.is_incident or split.dataset.label[case.row] == POSITIVE:
        return "tp" if flagged else "fn"
    return "fp" if flagged else "tn"


def _why_not_counted(split: Split, case: CaseRef) -> str:
    if case.is_incident or not split.included[case.row]:
        return _FILTERED_OUT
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
