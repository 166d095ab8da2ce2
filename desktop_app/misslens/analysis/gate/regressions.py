"""Names the newly missed cases, so that a failed gate says where to look."""

from misslens.analysis.gate.results import Regression
from misslens.core.row_work import visits_rows
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reading.loading import LoadedData
from misslens.review.identity.keys import CaseKeys, key_text
from misslens.review.queues import list_cases
from misslens.review.selection import QueueKind, Selection

MOST_NAMED = 100


def regression_queues(evaluation: Evaluation) -> dict[str, Selection]:
    """By what they are set against."""
    queues = {}
    if isinstance(evaluation, ScoredEvaluation) and evaluation.change is not None:
        queues["change"] = Selection(QueueKind.MISSED_SINCE)
    if isinstance(evaluation, ScoredEvaluation) and evaluation.current is not None:
        queues["current"] = Selection(QueueKind.NEWLY_MISSED)
    return queues


@visits_rows
def find_regressions(
    loaded: LoadedData | None, evaluation: Evaluation, *, with_ids: bool = True
) -> tuple[Regression, ...]:
    """Nothing for a reference against which no case is lost."""
    if loaded is None:
        return ()
    regressions = []
    for against, selection in regression_queues(evaluation).items():
        cases = list_cases(loaded, evaluation, selection)
        if len(cases):
            keys = CaseKeys(loaded).for_listing(list(cases.select(slice(MOST_NAMED)))) if with_ids else []
            regressions.append(Regression(against, selection, len(cases), tuple(map(key_text, keys))))
    return tuple(regressions)
