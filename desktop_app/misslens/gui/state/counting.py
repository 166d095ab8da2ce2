"""The figures that visit the rows at each threshold: pages, blocked money, gains and paired tests.

A job counts them after a drag. On small data the pages and gains are counted at once, so that they do not flicker.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

from misslens.core.row_work import row_work
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.gui.state.jobs import Jobs, Lane

_MOST_ROWS_AT_ONCE = 200_000
_MOST_STEPS_AT_ONCE = 1_500_000
"""About five milliseconds. A step is the test of one row against the cutoff."""
_STEPS_FOR_AN_ALERT = 20
_REPLAYS_FOR_GAINS = 3
"""Counting the gains takes about as long as so many replays of each policy."""

Result = TypeVar("Result")


def replay_if_quick(work: Callable[[], Result], points: Sequence[OperatingPoint], times: int = 1) -> Result | None:
    """Does work on the GUI thread that replays these points so many times. None if that would be felt."""
    if times * sum(map(_steps_of_replay, points)) > _MOST_STEPS_AT_ONCE:
        return None
    with row_work(allowed=True):
        return work()


def _steps_of_replay(point: OperatingPoint) -> int:
    """Those that counting its pages takes, going by the share of the split's rows that are flagged."""
    split = point.split
    rankings = (*split.row_sweep.classes, split.unlabelled)
    flagged = sum(len(ranked.score) - int(ranked.position(point.cutoff)) for ranked in rankings)
    flagged_share = flagged / max(1, split.row_counts.read)
    return int(len(split.dataset) * (1 + _STEPS_FOR_AN_ALERT * flagged_share))


def with_quick_pages(evaluation: Evaluation, earlier: Evaluation) -> Evaluation:
    """Keeps the pages of `earlier` that still hold, and counts the others if that is too quick to be felt."""
    if not isinstance(evaluation, ScoredEvaluation):
        return evaluation
    if isinstance(earlier, ScoredEvaluation):
        evaluation = evaluation.with_pages_of(earlier).with_gains_of(earlier)
    evaluation = _with_quick_gains(evaluation)
    uncounted = evaluation.points_lacking_pages
    if not uncounted or any(len(point.split.dataset) > _MOST_ROWS_AT_ONCE for point in uncounted):
        return evaluation
    return replay_if_quick(evaluation.with_pages, uncounted) or evaluation


def _with_quick_gains(evaluation: ScoredEvaluation) -> ScoredEvaluation:
    """A cross-validation is never quick enough."""
    if evaluation.lacks_cross_validation or not evaluation.lacks_gains:
        return evaluation
    changes = filter(None, (evaluation.against_current, evaluation.held_out_against_current))
    points = [point for change in changes for point in (change.current, change.proposed)]
    return replay_if_quick(evaluation.with_gains, points, _REPLAYS_FOR_GAINS) or evaluation


def start_counting(jobs: Jobs, evaluation: Evaluation, show: Callable[[ScoredEvaluation], None]) -> None:
    """Starts a job if the evaluation lacks any of these figures."""
    if isinstance(evaluation, ScoredEvaluation) and evaluation.lacks_counts:
        jobs.start(Lane.COUNTING, "", evaluation.counted, show)
