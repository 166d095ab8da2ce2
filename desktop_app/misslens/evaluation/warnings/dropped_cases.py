"""Keeps a detector from seeming no worse by giving no score to the cases that it would miss."""

from collections.abc import Iterator

from misslens.core.formatting import format_count, quoted_list
from misslens.core.result_warning import ResultWarning
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation

_IDS_SHOWN = 5


def dropped_case_warnings(evaluation: Evaluation, most_ids: int = _IDS_SHOWN) -> Iterator[ResultWarning]:
    change = evaluation.change if isinstance(evaluation, ScoredEvaluation) else None
    if change is None or not change.dropped:
        return
    cases = format_count(change.dropped, "case that was caught before is", "cases that were caught before are")
    ids = quoted_list(change.dropped_ids, most_ids)
    yield ResultWarning("cases-dropped", f"{cases} unscored or gone, and so not among the newly missed: {ids}.")
