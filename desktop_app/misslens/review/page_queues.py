"""The cases behind the counts of pages: the rows that page, and the incidents that they reach or no longer reach."""

from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.page_change import PageChange
from misslens.evaluation.backtest.pages import count_pages, false_page_rows, has_pages, page_rows
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.review.selection import QueueKind

_OF_PROPOSED = (QueueKind.PAGES, QueueKind.FALSE_PAGES)
_OF_CURRENT = (QueueKind.CURRENT_PAGES, QueueKind.CURRENT_FALSE_PAGES)
_OF_CHANGES = (QueueKind.NO_LONGER_PAGED, QueueKind.PAGED_LATER)


def available_page_queues(evaluation: ScoredEvaluation) -> list[QueueKind]:
    """Incidents are cases only while they are the unit."""
    change = evaluation.against_current
    if not (has_pages(evaluation.split) or (change is not None and change.has_cooldown)):
        return []
    kinds = list(_OF_PROPOSED)
    if change is not None:
        kinds += _OF_CURRENT
    if evaluation.settings.unit == "incidents":
        kinds.append(QueueKind.PAGED)
        if change is not None:
            kinds += _OF_CHANGES
    return kinds


@visits_rows
def page_queue_members(evaluation: ScoredEvaluation, kind: QueueKind) -> CaseRefs:
    """The kind is one of `available_page_queues`."""
    proposed = evaluation.validation
    current = proposed if evaluation.against_current is None else evaluation.against_current.current
    if kind in _OF_PROPOSED + _OF_CURRENT:
        point = current if kind in _OF_CURRENT else proposed
        rows = page_rows(point)
        if kind in (QueueKind.FALSE_PAGES, QueueKind.CURRENT_FALSE_PAGES):
            rows = false_page_rows(point.split, rows)
        return CaseRefs.of_rows(rows).sorted()
    change = PageChange.of(*(evaluation.pages_of(point) or count_pages(point) for point in (current, proposed)))
    assert change is not None
    members = {
        QueueKind.PAGED: change.proposed.is_paged,
        QueueKind.NO_LONGER_PAGED: change.is_lost,
        QueueKind.PAGED_LATER: change.is_later,
    }
    return CaseRefs.of_incidents(change.proposed.incidents.numbers[members[kind]])
