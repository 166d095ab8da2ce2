"""What the window shows of an open analysis: the header, the tabs and the pages."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QApplication, QStackedWidget, QWidget

from misslens.core.formatting import format_amount
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.pages.breakdown.page import BreakdownPage
from misslens.gui.pages.catalog import PAGES, first_page, has_new_comparison
from misslens.gui.pages.ids import PageId
from misslens.gui.pages.review.page import ReviewPage
from misslens.gui.pages.typed import TypedPage
from misslens.gui.shell.header.header import Header
from misslens.gui.shell.page_tabs import PageTabs
from misslens.gui.shell.place import place_on
from misslens.gui.shell.summary.summary_line import SummaryLine
from misslens.gui.shell.summary.summary_panel import SummaryPanel
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.cards import PAGE_MARGIN
from misslens.gui.widgets.controls import box, column, label, row
from misslens.gui.widgets.theme import colour
from misslens.review.selection import Selection


class _Band(QWidget):
    """The ground of the header and the tabs, with a hairline under it."""

    def __init__(self) -> None:
        super().__init__()
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), colour("base"))
            painter.fillRect(0, self.height() - 1, self.width(), 1, colour("line"))


class AnalysisView(QWidget):
    """The header and the tabs, and under them one page.

    The summary panel stands beside the Threshold page and a typed matrix. Other pages get the summary line.
    """

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._pages: dict[PageId, QWidget] = {}
        self._last_evaluation = workspace.evaluation
        self.current_page = PageId.THRESHOLD
        self.header = Header(workspace)
        self.tabs = PageTabs()
        self.summary_line = SummaryLine(workspace)
        self.summary_panel = SummaryPanel(workspace)
        self.typed = TypedPage(workspace)
        self.stack = QStackedWidget()
        self.stack.addWidget(self.typed)
        self._not_yet = label("This page opens as soon as the rest of the file is read.", "muted")
        self._not_yet.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.stack.addWidget(self._not_yet)

        self._tab_row = box(row(self.tabs, (self.summary_line, 1), spacing=0))
        self._tab_row.setContentsMargins(PAGE_MARGIN, 0, PAGE_MARGIN + 2, 0)
        band = _Band()
        band.setLayout(column(self.header, self._tab_row, spacing=0))
        self._body = box(row(self.summary_panel, (self.stack, 1), spacing=0))
        self.setLayout(column(band, (self._body, 1), spacing=0))

        self.tabs.picked.connect(self.turn_to)
        workspace.opened.connect(self._reset_pages)
        workspace.filled_in.connect(self._open_awaited_page)
        workspace.changed.connect(self._show_tabs)
        workspace.changed.connect(self._bring_comparison_forward)
        workspace.settled.connect(self._show_review_progress)
        workspace.cases_wanted.connect(lambda *wanted: workspace.when_whole(partial(self._show_cases, *wanted)))
        workspace.slice_wanted.connect(self._show_slice)
        workspace.page_wanted.connect(self.turn_to)
        workspace.policy_wanted.connect(lambda: self.turn_to(PageId.FIX))
        self.page(PageId.THRESHOLD)
        self._reset_pages()

    def page(self, page_id: PageId) -> QWidget:
        """Returns a page, which is made on first use."""
        if page_id not in self._pages:
            self._pages[page_id] = PAGES[page_id].build(self._workspace)
            self.stack.addWidget(self._pages[page_id])
        return self._pages[page_id]

    def turn_to(self, page_id: PageId) -> None:
        self.current_page = page_id
        self._show_tabs()
        focused = QApplication.focusWidget()
        if focused is not None and self._body.isAncestorOf(focused):
            # Qt would hand the focus to whatever comes next, which may be a cell of the matrix.
            self.header.take_focus()
        has_panel = page_id == PageId.THRESHOLD
        if not has_panel:
            self.summary_panel.hide()
        must_wait = self._workspace.analysis.is_first_look and page_id != PageId.THRESHOLD
        self.stack.setCurrentWidget(self._not_yet if must_wait else self.page(page_id))
        self.summary_panel.setVisible(has_panel)
        self.summary_line.setVisible(not has_panel)
        if page_id == PageId.REVIEW and not must_wait:
            self.page(page_id).setFocus()

    def _open_awaited_page(self) -> None:
        if self.stack.currentWidget() is self._not_yet:
            self.turn_to(self.current_page)

    def way_back(self) -> Callable[[], None]:
        """Returns what leads back to this page, and the place on it, once another run is open."""
        page_id = self.current_page
        restore_place = place_on(self.page(page_id))

        def go_back() -> None:
            restore_place(self.page(page_id))
            self.turn_to(page_id)

        return go_back

    def _reset_pages(self) -> None:
        self.stack.setCurrentWidget(self.typed)
        # Hidden pages are not redrawn, and would keep the last file's arrays alive.
        for page_id in set(self._pages) - {PageId.THRESHOLD}:
            page = self._pages.pop(page_id)
            self.stack.removeWidget(page)
            page.deleteLater()
        loaded = self._workspace.loaded
        evaluation = self._workspace.evaluation
        self._last_evaluation = evaluation
        self._tab_row.setVisible(loaded is not None)
        if loaded is not None and isinstance(evaluation, DataEvaluation):
            self.turn_to(first_page(loaded, evaluation))
        else:
            self.summary_panel.show()
        self._show_review_progress()

    def _show_tabs(self) -> None:
        loaded = self._workspace.loaded
        evaluation = self._workspace.evaluation
        if loaded is not None and isinstance(evaluation, DataEvaluation):
            fitting = [page_id for page_id, spec in PAGES.items() if spec.fits(loaded, evaluation)]
            self.tabs.show_pages(fitting, self.current_page)
            if loaded.dataset.is_reduced:
                # Incidents and queries need the whole table.
                self.tabs.plus.hide()

    def _bring_comparison_forward(self) -> None:
        before = self._last_evaluation
        self._last_evaluation = self._workspace.evaluation
        if self.current_page == PageId.THRESHOLD and has_new_comparison(before, self._last_evaluation):
            self.turn_to(PageId.COMPARE)

    def _show_slice(self, column_or_condition: str) -> None:
        page = self.page(PageId.BREAKDOWN)
        assert isinstance(page, BreakdownPage)
        page.show_slice(column_or_condition)
        self.turn_to(PageId.BREAKDOWN)

    def _show_review_progress(self) -> None:
        self.tabs.set_title(PageId.REVIEW, _review_tab_title(self._workspace.evaluation))

    def _show_cases(self, selection: Selection | None, case: CaseRef | None) -> None:
        page = self.page(PageId.REVIEW)
        assert isinstance(page, ReviewPage)
        page.select(selection, case)
        if selection is not None:
            self.turn_to(PageId.REVIEW)


def _review_tab_title(evaluation: Evaluation) -> str:
    """Says how many of the misses are reviewed, once one is, unless weights make misses and rows differ."""
    if not isinstance(evaluation, ScoredEvaluation) or evaluation.reviewed is None or evaluation.settings.weight:
        return PageId.REVIEW
    reviewed_misses = int(evaluation.reviewed.missed(evaluation.cutoff).sum())
    if not reviewed_misses:
        return PageId.REVIEW
    return f"{PageId.REVIEW} {format_amount(reviewed_misses)}/{format_amount(evaluation.outcome.counts.fn)}"
