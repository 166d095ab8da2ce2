"""The pages of the window, and which of them fit the data."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.pages.breakdown.page import BreakdownPage, can_break_down
from misslens.gui.pages.compare.page import ComparePage
from misslens.gui.pages.fix.page import FixPage, can_build_policy
from misslens.gui.pages.ids import PageId
from misslens.gui.pages.incidents import IncidentsPage
from misslens.gui.pages.labels.page import LabelsPage
from misslens.gui.pages.queries import QueriesPage
from misslens.gui.pages.review.page import ReviewPage
from misslens.gui.pages.threshold import ThresholdPage
from misslens.gui.state.workspace import Workspace
from misslens.reading.loading import LoadedData


class PageSpec(NamedTuple):
    """How a page is made, and when it has a tab. A page that does not fit the data is offered under the plus."""

    build: Callable[[Workspace], QWidget]
    fits: Callable[[LoadedData, DataEvaluation], bool]
    """It is asked at every change, so it visits no row."""


def _always(_loaded: LoadedData, _evaluation: DataEvaluation) -> bool:
    return True


def _has_scores(_loaded: LoadedData, evaluation: DataEvaluation) -> bool:
    return isinstance(evaluation, ScoredEvaluation)


def _has_incidents(_loaded: LoadedData, evaluation: DataEvaluation) -> bool:
    return isinstance(evaluation, ScoredEvaluation) and evaluation.settings.has_incidents


def _has_queries(_loaded: LoadedData, evaluation: DataEvaluation) -> bool:
    return isinstance(evaluation, ScoredEvaluation) and evaluation.retrieval is not None


PAGES = {
    PageId.THRESHOLD: PageSpec(ThresholdPage, _has_scores),
    PageId.REVIEW: PageSpec(ReviewPage, _always),
    PageId.BREAKDOWN: PageSpec(BreakdownPage, can_break_down),
    PageId.FIX: PageSpec(FixPage, can_build_policy),
    PageId.COMPARE: PageSpec(ComparePage, _has_scores),
    PageId.LABELS: PageSpec(LabelsPage, _always),
    PageId.INCIDENTS: PageSpec(IncidentsPage, _has_incidents),
    PageId.QUERIES: PageSpec(QueriesPage, _has_queries),
}


def first_page(loaded: LoadedData, evaluation: DataEvaluation) -> PageId:
    """The page that this data opens on."""
    if evaluation.prepared.classes is not None and can_break_down(loaded, evaluation):
        return PageId.BREAKDOWN
    for page_id in (PageId.QUERIES, PageId.INCIDENTS, PageId.THRESHOLD):
        if PAGES[page_id].fits(loaded, evaluation):
            return page_id
    return PageId.LABELS


def has_new_comparison(before: Evaluation, after: Evaluation) -> bool:
    """Whether a change brought a second detector's result or the held-out one, which only the Compare page shows."""
    if not isinstance(before, ScoredEvaluation) or not isinstance(after, ScoredEvaluation):
        return False
    has_new_detector = len(after.prepared.pairs) > len(before.prepared.pairs)
    return has_new_detector or (before.held_out is None and after.held_out is not None)
