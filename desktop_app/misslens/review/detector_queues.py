"""The cases behind any compared detector's counts. They are among the cases that all the detectors share."""

import numpy as np

from misslens.core.arrays import Mask
from misslens.core.row_work import visits_rows
from misslens.evaluation.comparison.group_differences import caught_alone, causes_of_cases
from misslens.evaluation.comparison.ranking import RankedDetector, Ranking
from misslens.evaluation.data.case_ref import CaseRef, CaseRefs
from misslens.evaluation.data.counts import CELLS
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.labels.cause_rules import counted_cases
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.review.selection import QUEUES_OF_COMPARISON, QueueKind, Selection


def is_of_a_detector(selection: Selection) -> bool:
    return selection.kind in QUEUES_OF_COMPARISON or (selection.detector is not None and selection.kind in CELLS)


def selected_detector(evaluation: Evaluation, selection: Selection) -> RankedDetector | None:
    """The one that it names, or else the last. None if it is of no detector, or of one that is no longer compared."""
    ranking = evaluation.ranking if isinstance(evaluation, ScoredEvaluation) else None
    if ranking is None or not is_of_a_detector(selection):
        return None
    return ranking.in_order[-1] if selection.detector is None else ranking.named(selection.detector)


@visits_rows
def cases_of_detector(evaluation: Evaluation, selection: Selection) -> CaseRefs:
    """Already narrowed to the selection's cause, since a condition tags this detector's errors too."""
    row = selected_detector(evaluation, selection)
    if row is None or not isinstance(evaluation, ScoredEvaluation) or evaluation.ranking is None:
        return CaseRefs.of([])
    places = np.flatnonzero(_members(evaluation.ranking, row, selection.kind))
    if selection.cause is not None and evaluation.reviewed is not None:
        having = causes_of_cases(evaluation.ranking, evaluation.reviewed.case_causes, places)
        places = places[having.get(selection.cause, slice(0))]
    elif selection.cause:
        places = places[:0]
    # Each detector has its own row to stand for a quiet window: that which raised its alarm.
    return counted_cases(row.point.split, evaluation.settings.unit).select(places)


def own_score(detector: RankedDetector, case: CaseRef) -> float | None:
    """As its column has it. An incident has its peak."""
    split = detector.point.split.bare
    if case.is_incident and split.incidents is not None:
        oriented = split.incidents.cases.score[split.incident_place(case.incident_number)]
    else:
        oriented = split.effective.score[case.row]
    return None if np.isnan(oriented) else split.direction.as_written(oriented, oriented.dtype)


def _members(ranking: Ranking, row: RankedDetector, kind: str) -> Mask:
    if kind == QueueKind.ONLY_FIRST:
        return ranking.main.in_cell("tp") & row.in_cell("fn")
    if kind == QueueKind.ONLY_SECOND:
        return row.in_cell("tp") & ranking.main.in_cell("fn")
    if kind == QueueKind.CAUGHT_ALONE:
        return caught_alone(ranking)[row.name]
    return row.in_cell(kind)
