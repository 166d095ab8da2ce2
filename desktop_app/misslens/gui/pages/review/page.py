"""The Review page: causes and patterns, the queue and the case side by side, worked by keyboard."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QShowEvent

from misslens.analysis.explaining.telling_columns import telling_columns
from misslens.core.errors import InputError
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.evaluation.labels.reviewed_cases import VERDICT_REASONS
from misslens.gui.pages.review.detail import Detail
from misslens.gui.pages.review.explaining.causes import CausesCard
from misslens.gui.pages.review.explaining.let_through import LetThroughCard, offers_part
from misslens.gui.pages.review.explaining.patterns import PatternsCard
from misslens.gui.pages.review.keys import ReviewKeys
from misslens.gui.pages.review.queues.listing import (
    QueueInputs,
    first_selection,
    nothing_listed,
    queue_inputs,
    side_of,
)
from misslens.gui.pages.review.queues.queue import Queue
from misslens.gui.pages.review.queues.queue_card import QueueCard
from misslens.gui.pages.review.reviews.reviewing import Reviewing
from misslens.gui.pages.review.reviews.saved_line import SavedLine
from misslens.gui.pages.review.reviews.verdicts import Verdicts
from misslens.gui.pages.view import View
from misslens.gui.state.causes import cause_names
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.cards import CARD_GAP, PAGE_MARGIN, card, card_splitter, divider
from misslens.gui.widgets.controls import box, column
from misslens.review.content.kinds import content_columns
from misslens.review.detector_queues import selected_detector
from misslens.review.index import ReviewIndex
from misslens.review.queues import available_queues
from misslens.review.search import is_condition
from misslens.review.selection import QueueKind, Selection

_SAVED_FIELDS = ("kind", "order", "column", "descending", "search", "detector")
"""The fields of the selection that a project keeps, beside the case that the cursor is on."""
_CANCELLED = "Listing was cancelled. Pick the queue again to list it."
_LISTING = "Listing the cases…"
MOST_ROWS_TO_WAIT_FOR = 500_000

_FINDINGS_SHARE = 0.205
_MOST_FINDINGS_WIDTH = 330
_CASE_SHARE = 0.5
"""Of the width that the causes and patterns leave."""
_CASE_SHARE_WITH_CONTENT = 0.53


class ReviewPage(View):
    """Lists the cases of a selection in a background job, and shows them for review."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.selection = Selection()
        self.queue: Queue | None = None
        """None until the cases are listed."""
        self._listed_for: QueueInputs | None = None
        self._start_at: CaseRef | None = None
        """The case that the next queue opens at, if it has it."""
        self._widths_are_chosen = False

        self.let_through = LetThroughCard(workspace)
        self.causes = CausesCard(workspace)
        self.patterns = PatternsCard(workspace)
        self.queue_card = QueueCard(workspace)
        self.table = self.queue_card.table
        self.kind = self.queue_card.kind
        self.order = self.queue_card.order
        self.search = self.queue_card.search
        self.progress = self.queue_card.progress
        self.keys_link = link("Keys", lambda: self._keys.show_menu(below=self.keys_link), "More that keys can do")
        self.detail = Detail(workspace, self.keys_link)
        self.verdicts = Verdicts()
        self.saved_line = SavedLine(workspace)
        self._reviewing = Reviewing(workspace, self.table, self.verdicts, self.saved_line)
        self._keys = ReviewKeys(self, self.queue_card, self.detail, self._reviewing, self.verdicts)

        self._lay_out()
        self._connect_signals()
        self._restore_place()

    def _lay_out(self) -> None:
        findings = column(self.let_through, self.causes, (self.patterns, 1), spacing=CARD_GAP)
        # Without patterns, the causes would otherwise grow into the spare height.
        findings.addStretch(0)
        self._findings = box(findings)
        case_card = card("", (self.detail, 1), divider(), self.verdicts, self.saved_line)
        self._splitter = card_splitter(self._findings, self.queue_card, case_card, sizes=(1, 2, 2))
        self.setLayout(column(self._splitter))
        self.setContentsMargins(PAGE_MARGIN, PAGE_MARGIN, PAGE_MARGIN, 0)
        # A click on anything that takes no keys gives them back to the queue.
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setFocusProxy(self.queue_card)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Once the reviewer has dragged a gap, the cards keep those proportions."""
        if self._widths_are_chosen:
            return
        findings_width = min(round(self.width() * _FINDINGS_SHARE), _MOST_FINDINGS_WIDTH)
        rest = self.contentsRect().width() - findings_width - 2 * CARD_GAP
        case_width = round(rest * (_CASE_SHARE_WITH_CONTENT if self._has_content() else _CASE_SHARE))
        self._splitter.setSizes([findings_width, rest - case_width, case_width])

    def _keep_widths(self) -> None:
        self._widths_are_chosen = True

    def _has_content(self) -> bool:
        loaded = self.workspace.loaded
        return loaded is not None and bool(content_columns(loaded) or loaded.spans or loaded.settings.qrels)

    def _connect_signals(self) -> None:
        self.queue_card.selected.connect(self._refine)
        self.queue_card.selected.connect(lambda: self.setFocus())
        self.queue_card.searched.connect(self._refine)
        self._reviewing.finished.connect(self.setFocus)
        self.causes.cause_picked.connect(self._reviewing.give_cause)
        self._splitter.splitterMoved.connect(self._keep_widths)
        self.table.moved.connect(self._show_case)
        self.workspace.settled.connect(self._list_if_outdated)
        self.workspace.policy_wanted.connect(self._widen)

    def _widen(self) -> None:
        """The errors that were tried as a rule are errors no more, and would leave an empty queue to come back to."""
        self.select(replace(self.selection, cause=None, group=None, where=(), search=""))

    def _restore_place(self) -> None:
        project = self.workspace.analysis.project
        place = {} if project is None else project.view.get("review", {})
        fields = {name: place[name] for name in _SAVED_FIELDS if name in place}
        self._ask_for(Selection(**fields) if fields else first_selection(self.workspace.evaluation))
        case_code = place.get("case")
        self._start_at = None if case_code is None else CaseRef(case_code)
        self._show_queue(None)

    def _remember_place(self, queue: Queue, case: CaseRef) -> None:
        self._start_at = case
        place = {name: getattr(queue.selection, name) for name in _SAVED_FIELDS}
        queue.review_index.project.view["review"] = place | {"case": case.code}

    def select(self, selection: Selection | None, case: CaseRef | None = None) -> None:
        """Lists a selection, and starts at the case. With no selection, it goes to the case in the present queue."""
        if selection is None:
            self._go_to(case)
            return
        self._ask_for(selection)
        self._show_queue(None)
        self._start_at = case
        self.refresh()
        if self.isVisible():
            self.setFocus()

    def _refine(self, selection: Selection) -> None:
        """Another search or order of the same queue leaves the last list in sight until the new one is ready."""
        if selection.kind != self.selection.kind:
            self.select(selection)
            return
        self._ask_for(selection)
        self._start_at = None
        self._list_if_outdated()

    def _ask_for(self, selection: Selection) -> None:
        self.selection = selection
        self._listed_for = None
        self.queue_card.show_selection(selection)

    def _go_to(self, case: CaseRef | None) -> None:
        if self.queue is None or case is None:
            return
        place = self.queue.cases.place_of(case)
        if place is not None:
            self.table.go_to(place)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._list_if_outdated()
        if not event.spontaneous():
            self.setFocus()

    def _list_if_outdated(self) -> None:
        evaluation = self.workspace.evaluation
        review_index = self.workspace.analysis.review_index
        if review_index is None or not isinstance(evaluation, DataEvaluation) or not self.isVisible():
            return
        inputs = queue_inputs(review_index, evaluation, self.selection)
        if inputs != self._listed_for:
            self._listed_for = inputs
            self._start_listing(review_index, evaluation)

    def _start_listing(self, review_index: ReviewIndex, evaluation: DataEvaluation) -> None:
        selection = self.selection
        start_at = self._start_at
        seeks_words = bool(selection.search) and not is_condition(selection.search, review_index.loaded.columns)
        reviews_to_search = review_index.reviews_to_search() if seeks_words else ()
        # The columns hold still while the same queue is searched or ordered, and while the threshold moves.
        known_telling_names = () if self.queue is None else self.queue.telling_names

        def build_queue() -> Queue:
            telling_names = known_telling_names
            if not telling_names and not _is_large(review_index):
                telling_names = telling_columns(review_index.loaded, evaluation, side_of(selection))
            return Queue(review_index, evaluation, selection, start_at, reviews_to_search, telling_names)

        self.workspace.jobs.start(Lane.QUEUE, "Listing the cases", build_queue, self._show_listed, self._show_failure)

    def _show_listed(self, queue: Queue) -> None:
        is_current = queue.review_index is self.workspace.analysis.review_index
        placeholder = nothing_listed(queue.selection, queue.unlisted_note)
        self._show_queue(queue if is_current else None, placeholder if is_current else _LISTING)
        self.refresh()
        if is_current and not queue.telling_names and _is_large(queue.review_index):
            self._add_telling_columns(queue)

    def _add_telling_columns(self, queue: Queue) -> None:
        evaluation = self.workspace.evaluation

        def with_telling_columns() -> Queue:
            names = telling_columns(queue.review_index.loaded, evaluation, side_of(queue.selection))
            return queue.with_telling_names(names)

        def show(fuller_queue: Queue) -> None:
            if self.queue is queue:
                self.queue = fuller_queue
                self.queue_card.show_other_columns(fuller_queue)
                self._show_case()

        self.workspace.jobs.start(Lane.TELLING_COLUMNS, "", with_telling_columns, show)

    def _show_failure(self, error: InputError | None) -> None:
        usable_search = "" if self.queue is None else self.queue.selection.search
        if error is not None and self.selection.search not in ("", usable_search):
            self.selection = replace(self.selection, search=usable_search)
            self.queue_card.show_mistake(error, self.selection)
            self._listed_for = None
            self._list_if_outdated()
        else:
            self._show_queue(None, _CANCELLED if error is None else error.cause)
        self.refresh()

    def _show_queue(self, queue: Queue | None, placeholder: str = _LISTING) -> None:
        self.queue = queue
        self.queue_card.show_queue(queue, placeholder)
        self._show_case()

    def redraw(self, evaluation: Evaluation) -> None:
        loaded = self.workspace.loaded
        if loaded is None:
            return
        is_stale = self.queue is not None and self.queue.review_index is not self.workspace.analysis.review_index
        if self.queue is not None and self.queue.review_index.loaded.opened is not loaded.opened:
            # Its rows and groups were numbered under other settings.
            is_of_classes = self.selection.kind == QueueKind.CLASSIFIED
            self._ask_for(first_selection(evaluation) if is_of_classes else replace(self.selection, group=None))
            self._show_queue(None)
            self._start_at = None
        has_lost_detector = self.selection.detector and selected_detector(evaluation, self.selection) is None
        if self.selection.kind not in available_queues(evaluation) or has_lost_detector:
            self._ask_for(first_selection(evaluation))
            self._show_queue(None)
        if self._has_lost_its_cause():
            self._ask_for(replace(self.selection, cause=None))
            self._show_queue(None)
        if self.selection.decided_by is not None and not offers_part(evaluation, self.selection.decided_by):
            self._ask_for(replace(self.selection, decided_by=None))
            self._show_queue(None)
        if self.queue is None or is_stale:
            self._list_if_outdated()

        self._show_findings()
        self.queue_card.redraw(evaluation)
        self.saved_line.redraw()
        if not self._reviewing.is_about_to_move:
            self._show_case()

    def _has_lost_its_cause(self) -> bool:
        """Whether the cause that narrows the queue has been renamed, merged or deleted."""
        cause = self.selection.cause
        return bool(cause) and cause not in (*cause_names(self.workspace), *VERDICT_REASONS)

    def _show_findings(self) -> None:
        side = side_of(self.selection)
        self.let_through.draw(self.workspace.evaluation, side)
        self.causes.show_side(side)
        self.causes.count_within(self.selection)
        self.patterns.show_side(side)
        self.patterns.setVisible(self.patterns.has_content)
        self._findings.setVisible(self.selection.kind != QueueKind.AUDIT)

    def _show_case(self) -> None:
        queue = self.queue
        if queue is None or self.table.index is None:
            self._reviewing.show_case(queue, None)
            self.detail.clear()
            return
        case = queue.cases[self.table.place]
        self._reviewing.show_case(queue, case)
        self.detail.show_case(queue, self.table.place, self.table.selection_size)
        self._remember_place(queue, case)


def _is_large(review_index: ReviewIndex) -> bool:
    """Whether finding the telling columns takes so long that the queue should not wait for it."""
    return len(review_index.loaded.dataset) > MOST_ROWS_TO_WAIT_FOR
