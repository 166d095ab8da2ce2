"""Keeps a detector from seeming no worse by giving no score to the cases that it would miss."""

from collections.abc import Iterator

from misslens.core.arrays import int_if_whole
from misslens.core.formatting import format_count, quoted_list
from misslens.core.result_warning import DROPPED_FROM_CURRENT, ResultWarning
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation

_IDS_SHOWN = 5


def dropped_case_warnings(evaluation: Evaluation, most_ids: int = _IDS_SHOWN) -> Iterator[ResultWarning]:
    if not isinstance(evaluation, ScoredEvaluation):
        return
    change = evaluation.change
    if change is not None and change.dropped:
        cases = format_count(change.dropped, "case that was caught before is", "cases that were caught before are")
        ids = quoted_list(change.dropped_ids, most_ids)
        yield ResultWarning("cases-dropped", f"{cases} unscored or gone, and so not among the newly missed: {ids}.")
    dropped = dropped_from_current(evaluation)
    if dropped:
        cases = format_count(
            dropped, "case that the current policy catches is", "cases that the current policy catches are"
        )
        text = f"{cases} unscored now, and so not among the newly missed."
        yield ResultWarning("cases-dropped", text, DROPPED_FROM_CURRENT)


def dropped_from_current(evaluation: ScoredEvaluation) -> float:
    """The positives that the current policy catches and the main detector skips. An incident is never left out."""
    current = evaluation.current
    if current is None or current.split.skipped_by_main is None or evaluation.settings.unit == "incidents":
        return 0
    skipped = current.split.skipped_by_main
    return int_if_whole(skipped.weight_from(skipped.position(current.cutoff)))
