"""The pages of the window, and which of them fit the data."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from misslens.evaluation.evaluation import DataEvaluation, ScoredEvaluation
from misslens.gui.pages.ids import PageId
from misslens.gui.pages.incidents import IncidentsPage
from misslens.gui.pages.labels import LabelsPage
from misslens.gui.pages.queries import QueriesPage
from misslens.gui.pages.review.page import ReviewPage
from misslens.gui.pages.slices import SlicesPage
from misslens.gui.pages.threshold import ThresholdPage
from misslens.gui.pages.time import TimePage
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
    PageId.SLICES: PageSpec(SlicesPage, _has_scores),
    PageId.TIME: PageSpec(TimePage, _has_scores),
    PageId.INCIDENTS: PageSpec(IncidentsPage, _has_incidents),
    PageId.QUERIES: PageSpec(QueriesPage, _has_queries),
    PageId.LABELS: PageSpec(LabelsPage, _always),
}


def first_page(loaded: LoadedData, evaluation: DataEvaluation) -> PageId:
    """The page that this data opens on."""
    for page_id in (PageId.QUERIES, PageId.INCIDENTS, PageId.THRESHOLD):
        if PAGES[page_id].fits(loaded, evaluation):
            return page_id
    return PageId.LABELS
