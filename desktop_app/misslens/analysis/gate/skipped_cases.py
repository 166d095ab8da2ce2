"""A detector must not get through a gate unseen by skipping the hard cases."""

import numpy as np

from misslens.analysis.gate.names import Keys
from misslens.core.arrays import difference_of
from misslens.core.formatting import format_count
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.warnings.dropped_cases import dropped_from_current

_SECTIONS_OF_THE_MAIN_RESULT = ("counts", "metrics", "cost", "retrieval")
_SECTIONS_OF_DETECTORS = ("detectors", "comparison")


def skipped_cases_note(evaluation: Evaluation, keys: Keys) -> str:
    """What a figure leaves out. It is empty if nothing."""
    if not isinstance(evaluation, ScoredEvaluation):
        return ""
    if keys == ("change", "newly_missed") and evaluation.change is not None and evaluation.change.dropped:
        return "caught cases are also unscored or gone; see change.dropped"
    if keys == ("current", "changed", "newly_missed") and dropped_from_current(evaluation):
        return "caught cases are also unscored; --unscored unflagged counts them"
    not_run = _queries_not_run(evaluation, keys)
    if not_run:
        return f"without {format_count(not_run, 'judged query', 'judged queries')} that the run lacks"
    skipped = 0.0
    if keys[0] in _SECTIONS_OF_THE_MAIN_RESULT:
        skipped = _left_out(evaluation)
    elif keys[0] in _SECTIONS_OF_DETECTORS:
        skipped = _left_out_of_ranking(evaluation)
    return f"without {format_count(skipped, 'unscored positive')}" if skipped else ""


def _queries_not_run(evaluation: ScoredEvaluation, keys: Keys) -> int:
    """Of the run whose own figure this is. A difference between runs counts them, as 0."""
    results = None
    if keys[:2] == ("retrieval", "runs"):
        _, _, name, figure, *_ = keys
        if figure != "difference":
            results = next(run.results for run in evaluation.compared_search_runs if run.detector.name == name)
    elif keys[0] in _SECTIONS_OF_THE_MAIN_RESULT:
        results = evaluation.retrieval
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
