"""A detector must not get through a gate unseen by skipping the hard cases."""

import numpy as np

from misslens.analysis.gate.cases import QUEUES_AGAINST_MAIN
from misslens.analysis.gate.names import Keys
from misslens.core.arrays import difference_of
from misslens.core.formatting import format_count
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation

_SECTIONS_OF_THE_MAIN_RESULT = ("counts", "metrics", "cost", "retrieval")
_SECTIONS_OF_DETECTORS = ("detectors", "comparison")


def why_incomplete(evaluation: Evaluation, keys: Keys) -> str | None:
    """A count of what one detector catches and another misses is no count, while it lacks the skipped cases."""
    if not isinstance(evaluation, ScoredEvaluation):
        return None
    skipped = 0.0
    if keys[0] == "detectors" and keys[2:] in QUEUES_AGAINST_MAIN:
        skipped = _left_out_of_ranking(evaluation)
    elif keys[0] == "current" and keys[-1] == "newly_missed" and _has_another_current_score(evaluation):
        skipped = _left_out(evaluation)
    if not skipped:
        return None
    subject = format_count(skipped, "positive lacks", "positives lack")
    return f"{subject} a score of some detector; count that as a miss with --unscored unflagged"


def skipped_cases_note(evaluation: Evaluation, keys: Keys) -> str:
    """What a figure leaves out. It is empty if nothing."""
    if not isinstance(evaluation, ScoredEvaluation):
        return ""
    not_run = _queries_not_run(evaluation, keys)
    if not_run:
        return f"without {format_count(not_run, 'judged query', 'judged queries')} that the run lacks"
    is_of_main = keys[0] in _SECTIONS_OF_THE_MAIN_RESULT
    skipped = _left_out(evaluation) if is_of_main else 0.0
    if keys[0] in _SECTIONS_OF_DETECTORS:
        skipped = _left_out_of_ranking(evaluation)
    return f"without {format_count(skipped, 'unscored positive')}" if skipped else ""


def _queries_not_run(evaluation: ScoredEvaluation, keys: Keys) -> int:
    """Of the run whose own figure this is. A difference between runs counts them, as 0."""
    results = evaluation.retrieval if keys[0] in _SECTIONS_OF_THE_MAIN_RESULT else None
    if keys[:2] == ("retrieval", "runs") and keys[3] != "difference":
        results = {run.detector.name: run.results for run in evaluation.compared_search_runs}.get(keys[2])
    elif keys[:2] == ("retrieval", "runs"):
        results = None
    return 0 if results is None else int(np.count_nonzero(results.queries.run.was_skipped))


def _left_out(evaluation: ScoredEvaluation) -> float:
    """An incident counts whether or not its rows have scores."""
    return 0.0 if evaluation.settings.unit == "incidents" else evaluation.split.positives_left_out


def _left_out_of_ranking(evaluation: ScoredEvaluation) -> float:
    if evaluation.ranking is None:
        return 0.0
    # Search runs are compared on more cases than the main one has, never on fewer.
    unshared = difference_of(evaluation.ranking.main.outcome.counts.positives, evaluation.outcome.counts.positives)
    return _left_out(evaluation) + max(unshared, 0)


def _has_another_current_score(evaluation: ScoredEvaluation) -> bool:
    return evaluation.current is not None and evaluation.current.split.detector.score != evaluation.split.detector.score
