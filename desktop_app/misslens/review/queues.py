"""Review queues: the cases behind a number, narrowed and put in the order in which they are to be reviewed."""

from collections.abc import Iterable

import numpy as np

from misslens.core.arrays import Mask
from misslens.core.progress import report_progress
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.case_ref import CaseRef, CaseRefs
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.counts import CELLS
from misslens.evaluation.data.dataset import POSITIVE, UNKNOWN
from misslens.evaluation.data.grouping import EMPTY_CODE
from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.evaluation.labels.agreement import disputed_cases
from misslens.evaluation.labels.cause_rules import ERROR_CELLS
from misslens.evaluation.policies.bands import possible_bands, rows_in_band
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.splits.split import Split
from misslens.reading.loading import LoadedData
from misslens.review.detector_queues import cases_of_detector, is_of_a_detector
from misslens.review.matched_reviews import MatchedReview
from misslens.review.page_queues import available_page_queues, page_queue_members
from misslens.review.queue_filter import QueueFilter
from misslens.review.queue_order import order_of_cases
from misslens.review.selection import (
    BAND_QUEUES,
    QUEUES_OF_COMPARISON,
    QUEUES_OF_CURRENT,
    QUEUES_OF_NEGATIVES,
    QueueKind,
    Selection,
)

_CELLS_BEFORE_AND_AFTER: dict[str, tuple[str, str | None]] = {
    QueueKind.NEWLY_MISSED: ("tp", "fn"),
    QueueKind.NEWLY_CAUGHT: ("fn", "tp"),
    QueueKind.NEW_FALSE_ALARMS: ("tn", "fp"),
    QueueKind.SPARED_FALSE_ALARMS: ("fp", "tn"),
    **{kind: (cell, None) for cell, kind in QUEUES_OF_CURRENT.items()},
}
"""Where a queue's cases are under the current policy, and under the proposed one. None is anywhere."""


def available_queues(evaluation: Evaluation) -> list[QueueKind]:
    """The queues that this data can have."""
    if not isinstance(evaluation, DataEvaluation):
        return []
    split = evaluation.split
    kinds = {QueueKind.DISPUTED, QueueKind.REVIEWED}
    if split.row_counts.unlabelled:
        kinds.add(QueueKind.UNLABELLED)
    if split.positives_left_out or split.bare.row_sweep.positives.unscored_weight:
        kinds.add(QueueKind.UNSCORED)
    if evaluation.reviewed is not None and evaluation.reviewed.sample is not None:
        kinds.add(QueueKind.AUDIT)
    if isinstance(evaluation, ScoredEvaluation):
        kinds.update(QueueKind(cell) for cell in CELLS)
        if evaluation.against_current is not None:
            kinds.update(map(QueueKind, _CELLS_BEFORE_AND_AFTER))
        if evaluation.prepared.pairs:
            kinds.update(QUEUES_OF_COMPARISON)
        if evaluation.change is not None and evaluation.change.shared_cases:
            kinds.update((QueueKind.MISSED_SINCE, QueueKind.CAUGHT_SINCE))
        if evaluation.prepared.classes is not None:
            kinds.add(QueueKind.CLASSIFIED)
        for band in possible_bands(split.parts):
            kinds.update(BAND_QUEUES[band])
        kinds.update(available_page_queues(evaluation))
    return [kind for kind in QueueKind if kind in kinds]


@visits_rows
def list_cases(
    loaded: LoadedData, evaluation: Evaluation, selection: Selection, reviews: Iterable[MatchedReview] = ()
) -> CaseRefs:
    """The selected cases in their order; none if the data has no such queue. A search also looks in `reviews`.

    A row that an engine only counted is no case: see `count_unlisted`.
    """
    if not isinstance(evaluation, DataEvaluation) or selection.kind not in available_queues(evaluation):
        return CaseRefs.of([])
    cases = _all_members(evaluation, selection)
    counted = loaded.dataset.counted
    if counted is not None:
        cases = cases.select(cases.rows(for_incidents=0) < counted.whole)
    if selection.kind == QueueKind.AUDIT:
        # The order of the draw is what keeps a part-reviewed sample random and the reviewer blind.
        return cases
    cases = _narrow(loaded, evaluation, selection, cases, reviews)
    report_progress()
    cases = cases.select(order_of_cases(loaded, evaluation, selection, cases))
    return cases.select(slice(None, None, -1)) if selection.descending else cases


@visits_rows
def count_unlisted(loaded: LoadedData, evaluation: Evaluation, selection: Selection) -> int:
    """The rows of the queue, or of its group, that an engine only counted. No filter or search is tried on them."""
    counted = loaded.dataset.counted
    if counted is None or selection.kind not in available_queues(evaluation):
        return 0
    assert isinstance(evaluation, DataEvaluation)
    members = _all_members(evaluation, selection)
    members = members.select(members.rows(for_incidents=0) >= counted.whole)
    known_narrowing = Selection(selection.kind, selection.group, decided_by=selection.decided_by)
    rows = _narrow(loaded, evaluation, known_narrowing, members, ()).rows(for_incidents=0)
    return int(counted.stands_for[rows].sum())


def _all_members(evaluation: DataEvaluation, selection: Selection) -> CaseRefs:
    if is_of_a_detector(selection):
        return cases_of_detector(evaluation, selection)
    return _members(evaluation, QueueKind(selection.kind))


def _members(evaluation: DataEvaluation, kind: QueueKind) -> CaseRefs:
    split = evaluation.split
    dataset = split.dataset
    if kind is QueueKind.UNLABELLED:
        return _rows_where(split.included & (dataset.label == UNKNOWN))
    if kind is QueueKind.UNSCORED:
        return _rows_where(split.included & (dataset.label == POSITIVE) & np.isnan(dataset.score))
    if kind is QueueKind.CLASSIFIED and evaluation.prepared.classes is not None:
        return _rows_where(evaluation.prepared.classes.by_cell.codes != EMPTY_CODE)
    if kind is QueueKind.AUDIT:
        return _audited_cases(evaluation)
    if kind is QueueKind.REVIEWED:
        return _reviewed_cases(evaluation, only_disputed=False).sorted()
    if kind is QueueKind.DISPUTED:
        return _disputed_cases(evaluation)
    assert isinstance(evaluation, ScoredEvaluation), "only scored data has the other queues"
    if kind in _CELLS_BEFORE_AND_AFTER:
        return _against_current(evaluation, kind)
    if kind in (QueueKind.MISSED_SINCE, QueueKind.CAUGHT_SINCE) and evaluation.change is not None:
        return evaluation.change.turned_cases(to_missed=kind is QueueKind.MISSED_SINCE)
    if kind in available_page_queues(evaluation):
        return page_queue_members(evaluation, kind)
    for band, queues in BAND_QUEUES.items():
        if kind in queues:
            has_label = (dataset.label == POSITIVE) != (kind in QUEUES_OF_NEGATIVES)
            return _rows_where(split.evaluated & has_label & rows_in_band(split.effective, band, evaluation.cutoff))
    cases = evaluation.sweep.cases
    return refer_to(split, evaluation.settings.unit, cases, cases.in_cell(kind.value, evaluation.cutoff))


def _rows_where(which: Mask) -> CaseRefs:
    return CaseRefs.of_rows(np.flatnonzero(which))


def refer_to(split: Split, unit: str, cases: Cases, which: Mask) -> CaseRefs:
    """Names some of the cases of a sweep. Where the unit is incidents, those are its first cases."""
    indexes = np.flatnonzero(which)
    incident_numbers = split.incident_numbers(unit)
    if incident_numbers is None:
        return CaseRefs.of_rows(cases.rows(indexes))
    incident_count = np.searchsorted(indexes, len(incident_numbers))
    incidents = CaseRefs.of_incidents(incident_numbers[indexes[:incident_count]])
    quiet_rows = CaseRefs.of_rows(cases.rows(indexes[incident_count:]))
    return CaseRefs.concatenate(incidents, quiet_rows)


def _against_current(evaluation: ScoredEvaluation, kind: QueueKind) -> CaseRefs:
    assert evaluation.against_current is not None
    unit = evaluation.settings.unit
    current = evaluation.against_current.current
    cell_before, cell_after = _CELLS_BEFORE_AND_AFTER[kind]
    members = current.split.sweep(unit).cases.in_cell(cell_before, current.cutoff)
    if cell_after is not None:
        members &= evaluation.sweep.cases.in_cell(cell_after, evaluation.cutoff)
    # Each policy has its own row to stand for a quiet window. The one wanted is that which raised the alarm.
    split = _point_of_errors(evaluation, kind).split
    return refer_to(split, unit, split.sweep(unit).cases, members)


def _audited_cases(evaluation: DataEvaluation) -> CaseRefs:
    assert evaluation.reviewed is not None and evaluation.reviewed.sample is not None
    return CaseRefs.of(case for case, _band in evaluation.reviewed.sample.cases if case is not None)


def _reviewed_cases(evaluation: DataEvaluation, *, only_disputed: bool) -> CaseRefs:
    reviews = {} if evaluation.reviewed is None else evaluation.reviewed.reviews
    cases = [case for case, review in reviews.items() if review.disputed or not only_disputed]
    if evaluation.settings.has_held_out:
        cases = [case for case in cases if _is_included(evaluation.split, case)]
    return CaseRefs.of(cases)


def _is_included(split: Split, case: CaseRef) -> bool:
    """As `Split.contains`, but also true of the split's rows that lack a label or a score."""
    if case.is_incident:
        return split.contains(case)
    return bool(split.included[case.row])


def _disputed_cases(evaluation: DataEvaluation) -> CaseRefs:
    """Those on which the reviewers disagree, or the raters' columns do."""
    split = evaluation.split
    disputed_in_reviews = _reviewed_cases(evaluation, only_disputed=True)
    if split.dataset.ratings is None:
        return disputed_in_reviews.sorted()
    return disputed_in_reviews.union(_rows_where(split.included & disputed_cases(split.dataset.ratings)))


def _narrow(
    loaded: LoadedData,
    evaluation: DataEvaluation,
    selection: Selection,
    cases: CaseRefs,
    reviews: Iterable[MatchedReview],
) -> CaseRefs:
    queue_filter = QueueFilter(loaded, cases)
    if selection.group is not None:
        queue_filter.keep_group(*selection.group)
    if selection.cause is not None and not is_of_a_detector(selection):
        queue_filter.keep_cause(selection.cause, evaluation, _point_of_errors(evaluation, selection.kind))
    if selection.decided_by is not None:
        queue_filter.keep_decided_by(selection.decided_by, evaluation)
    queue_filter.keep_matches(selection.where, selection.search.strip(), reviews)
    return queue_filter.kept_cases()


def _point_of_errors(evaluation: DataEvaluation, kind: str) -> OperatingPoint:
    """A cause's condition tags only errors, and the cases of some queues are errors of the current policy."""
    change = evaluation.against_current if isinstance(evaluation, ScoredEvaluation) else None
    if change is not None and kind in _CELLS_BEFORE_AND_AFTER and _CELLS_BEFORE_AND_AFTER[kind][0] in ERROR_CELLS:
        return change.current
    return evaluation.validation
