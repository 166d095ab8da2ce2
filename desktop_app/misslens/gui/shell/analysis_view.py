"""What the window shows of an open analysis: the header, the summary panel and the pages."""

from PySide6.QtWidgets import QTabWidget, QWidget

from misslens.core.formatting import format_amount
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.evaluation import Evaluation, ScoredEvaluation
from misslens.gui.pages.catalog import PAGES
from misslens.gui.pages.ids import PageId
from misslens.gui.pages.review.page import ReviewPage
from misslens.gui.pages.typed import TypedPage
from misslens.gui.shell.header import Header
from misslens.gui.shell.summary_panel import SummaryPanel
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.controls import box, column, row, with_accessible_name
from misslens.review.queues import Selection

_TAB_ORDER = tuple(PageId)


class AnalysisView(QWidget):
    """The header above, the summary panel on the left, and the pages or a typed matrix's one page on the right."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._pages: dict[PageId, QWidget] = {}
        self.header = Header(workspace)
        self.summary_panel = SummaryPanel(workspace)
        self.typed = TypedPage(workspace)

        self.tabs = with_accessible_name(QTabWidget(), "Pages")
        self._tab_layouts = {page_id: column() for page_id in _TAB_ORDER}
        for page_id, layout in self._tab_layouts.items():
            self.tabs.addTab(box(layout), page_id)
        self.tabs.currentChanged.connect(lambda position: self.page(_TAB_ORDER[position]))

        body = row(self.summary_panel, (self.tabs, 1), (self.typed, 1), spacing=4)
        body.setContentsMargins(0, 0, 8, 0)
        self.setLayout(column(self.header, (body, 1), spacing=6))
        workspace.opened.connect(self._reset_pages)
        workspace.settled.connect(self._show_review_progress)
        workspace.cases_wanted.connect(self._show_cases)
        workspace.page_wanted.connect(self.turn_to)
        self.page(PageId.THRESHOLD)
        self._reset_pages()

    def page(self, page_id: PageId) -> QWidget:
        """Returns a page, which is made on first use."""
        if page_id not in self._pages:
            page = PAGES[page_id].build(self._workspace)
            self._pages[page_id] = page
            self._tab_layouts[page_id].addWidget(page)
            page.show()
        return self._pages[page_id]

    def turn_to(self, page_id: PageId) -> None:
        self.tabs.setCurrentIndex(_TAB_ORDER.index(page_id))
        if page_id == PageId.REVIEW:
            self.page(page_id).setFocus()

    def _reset_pages(self) -> None:
        # Hidden pages are not redrawn, and would keep the last file's arrays alive.
        for page_id in set(self._pages) - {PageId.THRESHOLD}:
            page = self._pages.pop(page_id)
            page.hide()
            page.deleteLater()
        has_data = self._workspace.loaded is not None
        self.tabs.setVisible(has_data)
        self.typed.setVisible(not has_data)
        has_only_labels = has_data and not isinstance(self._workspace.evaluation, ScoredEvaluation)
        first_page = PageId.LABELS if has_only_labels else PageId.THRESHOLD
        self.page(first_page)
        self.turn_to(first_page)
        self._show_review_progress()

    def _show_review_progress(self) -> None:
        self.tabs.setTabText(_TAB_ORDER.index(PageId.REVIEW), _review_tab_title(self._workspace.evaluation))

    def _show_cases(self, selection: Selection | None, case: CaseRef | None) -> None:
        page = self.page(PageId.REVIEW)
        assert isinstance(page, ReviewPage)
        page.select(selection, case)
        if selection is not None:
            self.turn_to(PageId.REVIEW)


def _review_tab_title(evaluation: Evaluation) -> str:
    """Says how many of the misses are reviewed, unless weights make misses and rows differ."""
    if not isinstance(evaluation, ScoredEvaluation) or evaluation.reviewed is None or evaluation.settings.weight:
        return PageId.REVIEW
    reviewed_misses = int(evaluation.reviewed.missed(evaluation.cutoff).sum())
    return f"{PageId.REVIEW} {format_amount(reviewed_misses)}/{format_amount(evaluation.outcome.counts.fn)}"
