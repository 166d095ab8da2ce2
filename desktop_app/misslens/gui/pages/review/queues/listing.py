"""What the Review page lists: the queue that it opens on, what makes a list outdated, and why one is empty."""

from typing import NamedTuple

from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.evaluation.labels.audit_sample import AuditSample
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.splits.split import Split
from misslens.evaluation.thresholds.cost import CostModel
from misslens.review.detector_queues import is_of_a_detector
from misslens.review.index import ReviewIndex
from misslens.review.selection import QUEUES_OF_NEGATIVES, QueueKind, Selection
from misslens.settings.threshold_value import Threshold

_NO_ERRORS: dict[str, str] = {
    QueueKind.MISSED: "Nothing is missed at this threshold.",
    QueueKind.FALSE_ALARMS: "There are no false alarms at this threshold.",
}


class QueueInputs(NamedTuple):
    """What decides the cases of a queue and their order, besides the selection. No review changes it."""

    review_index: ReviewIndex
    split: Split
    """Under the proposed policy, as the next is under the current one."""
    current_split: Split
    cost_model: CostModel
    threshold: Threshold
    pinned_threshold: Threshold | None
    compared_thresholds: tuple[Threshold, ...]
    """Empty unless the queue is a detector's."""
    audit_sample: AuditSample | None
    uses_corrected_labels: bool
    meaning_of_causes: object
    """Their rules and renamings, while a cause narrows the queue."""


def queue_inputs(review_index: ReviewIndex, evaluation: DataEvaluation, selection: Selection) -> QueueInputs:
    return QueueInputs(
        review_index=review_index,
        split=evaluation.prepared.imported.validation,
        current_split=evaluation.prepared.imported.current.validation,
        cost_model=evaluation.cost_model,
        threshold=evaluation.threshold,
        pinned_threshold=evaluation.settings.current,
        compared_thresholds=_compared_thresholds(evaluation, selection),
        audit_sample=review_index.sample,
        uses_corrected_labels=bool(evaluation.settings.corrected_labels),
        meaning_of_causes=None if selection.cause is None else _meaning_of_causes(review_index),
    )


def _compared_thresholds(evaluation: Evaluation, selection: Selection) -> tuple[Threshold, ...]:
    if not isinstance(evaluation, ScoredEvaluation) or not is_of_a_detector(selection):
        return ()
    return tuple(comparison.second.threshold for comparison in evaluation.comparisons)


def first_selection(evaluation: Evaluation) -> Selection:
    """The misses, unless there are only false alarms."""
    if not isinstance(evaluation, ScoredEvaluation):
        return Selection(QueueKind.DISPUTED)
    counts = evaluation.outcome.counts
    return Selection(QueueKind.FALSE_ALARMS if counts.fp and not counts.fn else QueueKind.MISSED)


def _meaning_of_causes(review_index: ReviewIndex) -> object:
    changes = review_index.journal.events("rename", "delete-cause")
    return review_index.reviewed.case_causes.rules, [change.uid for change in changes]


def side_of(selection: Selection) -> str:
    """The errors that go with the queue: the misses, unless it holds negatives."""
    return "fp" if selection.kind in QUEUES_OF_NEGATIVES else "fn"


def nothing_listed(selection: Selection, unlisted_note: str) -> str:
    if unlisted_note:
        return f"No case is listed. {unlisted_note}"
    if selection.search or selection.where or selection.group or selection.decided_by:
        return "No case in this queue matches."
    if selection.cause == "":
        return "Every case is explained."
    if selection.cause:
        return "No case in this queue has this cause."
    return _NO_ERRORS.get(selection.kind, "No case is in this queue.")
