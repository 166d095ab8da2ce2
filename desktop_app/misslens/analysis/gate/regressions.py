"""Names the newly missed cases, so that a failed gate says where to look."""

from collections.abc import Iterable

from misslens.analysis.gate.cases import QUEUES_AGAINST_MAIN
from misslens.analysis.gate.results import CheckedRequirement, Regression
from misslens.core.row_work import visits_rows
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reading.loading import LoadedData
from misslens.review.identity.keys import first_ids
from misslens.review.queues import list_cases
from misslens.review.selection import QueueKind, Selection

MOST_NAMED = 100


def regression_queues(evaluation: Evaluation, requirements: Iterable[CheckedRequirement]) -> dict[str, Selection]:
    """By what they are set against. Only an unmet requirement says which of two detectors is the one to live up to."""
    if not isinstance(evaluation, ScoredEvaluation):
        return {}
    queues = {}
    if evaluation.change is not None:
        queues["change"] = Selection(QueueKind.MISSED_SINCE)
    if evaluation.current is not None:
        queues["current"] = Selection(QueueKind.NEWLY_MISSED)
    for checked in requirements:
        if checked.met or checked.place is None:
            continue
        keys = checked.place.keys
        if keys[0] == "detectors" and keys[2:] in QUEUES_AGAINST_MAIN:
            queues[".".join(keys)] = Selection(QUEUES_AGAINST_MAIN[keys[2:]], detector=keys[1])
    return queues


@visits_rows
def find_regressions(
    loaded: LoadedData | None,
    evaluation: Evaluation,
    requirements: Iterable[CheckedRequirement],
    *,
    with_ids: bool = True,
) -> tuple[Regression, ...]:
    """Nothing for a reference against which no case is lost."""
    if loaded is None:
        return ()
    regressions = []
    for against, selection in regression_queues(evaluation, requirements).items():
        cases = list_cases(loaded, evaluation, selection)
        if len(cases):
            ids = first_ids(loaded, cases, MOST_NAMED) if with_ids else ()
            regressions.append(Regression(against, selection, len(cases), ids))
    return tuple(regressions)
