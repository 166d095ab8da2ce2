"""The cases behind a required figure."""

from dataclasses import replace

import numpy as np

from misslens.analysis.gate.names import Keys
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.grouping import MEETING_CODE, Grouping, group_by_condition
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.slices.breakdown import Breakdown
from misslens.evaluation.threshold_analysis import build_breakdown
from misslens.reading.loading import LoadedData
from misslens.review.selection import QueueKind, Selection
from misslens.settings.conditions import AllOf, Comparison

_RATES_OF_MISSES = ("recall", "value_recall", "npv")
_RATES_OF_FALSE_ALARMS = ("precision", "specificity", "false_positive_rate", "alerts_per_finding")
_QUEUES_IN_AN_OUTCOME: dict[Keys, QueueKind] = {
    **{("counts", cell): QueueKind(cell) for cell in ("tp", "fp", "fn", "tn")},
    **{("metrics", rate): QueueKind.MISSED for rate in _RATES_OF_MISSES},
    **{("metrics", rate): QueueKind.FALSE_ALARMS for rate in _RATES_OF_FALSE_ALARMS},
    ("cost", "misses"): QueueKind.MISSED,
    ("cost", "false_alarms"): QueueKind.FALSE_ALARMS,
}
_QUEUES_OF_CHANGES: dict[Keys, QueueKind] = {
    ("change", "newly_missed"): QueueKind.MISSED_SINCE,
    ("change", "newly_caught"): QueueKind.CAUGHT_SINCE,
    ("current", "changed", "newly_missed"): QueueKind.NEWLY_MISSED,
    ("current", "changed", "newly_caught"): QueueKind.NEWLY_CAUGHT,
    ("current", "changed", "new_false_alarms"): QueueKind.NEW_FALSE_ALARMS,
    ("current", "changed", "spared_false_alarms"): QueueKind.SPARED_FALSE_ALARMS,
}
QUEUES_AGAINST_MAIN: dict[Keys, QueueKind] = {
    ("only_it_catches",): QueueKind.ONLY_SECOND,
    ("only_main_catches",): QueueKind.ONLY_FIRST,
}
"""By what follows a detector's name."""
_QUEUES_OF_A_DETECTOR = {**QUEUES_AGAINST_MAIN, ("caught_alone",): QueueKind.CAUGHT_ALONE}


def queue_behind(keys: Keys, evaluation: Evaluation) -> QueueKind | None:
    """For a rate, the errors that spoil it. None if no one queue, in the unit in force, holds its cases."""
    if not isinstance(evaluation, ScoredEvaluation):
        return None
    if keys[0] == "slices":
        return _QUEUES_IN_AN_OUTCOME.get(keys[3:5])
    if keys[0] == "change":
        return _QUEUES_OF_CHANGES.get(keys)
    if keys[0] == "detectors" and keys[2:] in _QUEUES_OF_A_DETECTOR:
        return _QUEUES_OF_A_DETECTOR[keys[2:]]
    if keys[0] == "detectors":
        keys = keys[2:]
    if ("incidents" in keys) != (evaluation.settings.unit == "incidents"):
        return None
    keys = tuple(key for key in keys if key != "incidents")
    return _QUEUES_OF_CHANGES.get(keys) or _QUEUES_IN_AN_OUTCOME.get(keys[:2])


@visits_rows
def breakdown_by(loaded: LoadedData, evaluation: ScoredEvaluation, column: str) -> Breakdown:
    """Whether or not the settings slice by the column."""
    if column in evaluation.slices:
        return evaluation.slices[column].breakdown
    return build_breakdown(evaluation.split, evaluation.settings.unit, [loaded.grouping(column)])


def cases_behind(keys: Keys, queue: QueueKind, loaded: LoadedData, evaluation: ScoredEvaluation) -> Selection:
    """Narrows the figure's queue to its detector, or to its slice, which visits the rows."""
    selection = Selection(queue, detector=keys[1] if keys[0] == "detectors" else None)
    if keys[0] == "detectors" and keys[2:] not in _QUEUES_OF_A_DETECTOR:
        return replace(selection, group=_own_queries(evaluation, keys[1]))
    if keys[0] != "slices":
        return selection
    _, column, value, *_ = keys
    breakdown = breakdown_by(loaded, evaluation, column)
    code = int(breakdown.present[breakdown.names.index(value)])
    return replace(selection, group=(breakdown.grouping, code))


def _own_queries(evaluation: ScoredEvaluation, detector: str) -> tuple[Grouping, int] | None:
    """A search run's figures are those that it has alone, while its queues also hold the queries that it lacks."""
    if evaluation.retrieval is None:
        return None
    queries_by_run = {run.detector.name: run.results.queries for run in evaluation.compared_search_runs}
    own = queries_by_run.get(detector, evaluation.retrieval.queries)
    every_run = (evaluation.retrieval.queries, *queries_by_run.values())
    run_by_any = {name for queries in every_run for name in queries.breakdown.names}
    lacking = run_by_any.difference(own.breakdown.names)
    if not lacking:
        return None
    # As a filter in text, a few hundred queries would be more than a condition may hold.
    query = own.run.query
    condition = AllOf(tuple(Comparison(query.name, "!=", name) for name in sorted(lacking)))
    is_own = np.array([name not in lacking for name in query.values])
    return group_by_condition("among the run's queries", condition, is_own[query.codes], None), MEETING_CODE
