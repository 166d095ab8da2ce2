"""The card in the middle of the Review page: the queue, and the controls that choose, narrow and order it."""

from dataclasses import replace

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QStackedWidget

from misslens.core.errors import InputError
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.evaluation.evaluation import Evaluation
from misslens.gui.dialogs import review_exchange
from misslens.gui.pages.review.content.picture_grid import PictureGrid
from misslens.gui.pages.review.queues.narrowing_bar import NarrowingBar
from misslens.gui.pages.review.queues.queue import Queue
from misslens.gui.pages.review.queues.queue_table import QueueTable
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import Segments, link
from misslens.gui.widgets.cards import Card
from misslens.gui.widgets.condition_field import ConditionField
from misslens.gui.widgets.controls import Picker, button, column, elided_label, label, row
from misslens.reports.content.words.score_format import has_graded_scores
from misslens.review.content.kinds import ContentKind, content_columns
from misslens.review.detector_queues import is_of_a_detector
from misslens.review.queues import available_queues
from misslens.review.selection import (
    ORDER_TITLES,
    QUEUE_TITLES,
    UNLISTED_QUEUES,
    QueueKind,
    QueueOrder,
    Selection,
)

_COLUMN_ORDER_PREFIX = ":"
"""Marks a choice of the order picker as the name of a column."""
_REVERSED_TITLES = {
    QueueOrder.COSTLIEST: "Cheapest first",
    QueueOrder.SCORE: "Highest score first",
    QueueOrder.UNREVIEWED: "Reviewed first",
}
_EXPORT = "Export for review…"
_GRID = "grid"
_LIST = "list"
_TYPING_PAUSE_MS = 250
# In pixels.
_LEAST_SEARCH_WIDTH = 110
_PICKER_PADDING = 42
_LEAST_ROOMY_WIDTH = 460


class QueueCard(Card):
    """Shows a queue. It lists nothing itself, but says which selection the reviewer asks for."""

    selected = Signal(object)
    """Carries a Selection."""
    searched = Signal(object)
    """The same, while the reviewer may still be typing."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._selection = Selection()
        self._queue: Queue | None = None
        self._search_was_entered = False

        self.kind = Picker("Queue", self._pick_kind, characters=1)
        self.search = ConditionField(workspace, "Search", allows_words=True)
        self.search.setPlaceholderText("Search")
        self.search.setClearButtonEnabled(True)
        self.search.setMinimumWidth(_LEAST_SEARCH_WIDTH)
        self._typing_pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self.columns_button = button("Columns", self._choose_columns, "Choose the columns. Drag a heading to move it")
        self.narrowing = NarrowingBar(workspace)
        self.table = QueueTable(workspace.analysis.project)
        self.views = QStackedWidget()
        self.grid = PictureGrid(workspace, self.table)
        self.views.addWidget(self.table)
        self.views.addWidget(self.grid)
        self.view_switch = Segments("View", self._switch_view)
        self.unlisted = label(tone="muted", wrap=True)
        self.unlisted.hide()
        self.progress = elided_label(tone="muted")
        self.order = Picker("Order", self._pick_order, flat=True)
        self._export_link = link(_EXPORT, self._export, "Write this queue as a sheet for a colleague to fill in")

        tools = row(self.kind, (self.search, 1), self.columns_button, self.view_switch, spacing=6)
        foot = row((self.progress, 1), self.order, self._export_link, spacing=6)
        self.body.addLayout(column(tools, self.narrowing, (self.views, 1), self.unlisted, foot, spacing=6))
        self._show_view(self._first_view())

        self.search.textEdited.connect(lambda: self._typing_pause.start())
        self._typing_pause.timeout.connect(self._apply_search)
        self.search.editingFinished.connect(self._end_typing_pause)
        self.search.returnPressed.connect(self._finish_search)
        self.narrowing.widened.connect(self.selected)
        self.narrowing.kept.connect(self.setFocus)
        self.table.header_clicked.connect(self._sort_by_column)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._export_link.setText(_EXPORT if self.width() >= _LEAST_ROOMY_WIDTH else "Export…")

    def show_selection(self, selection: Selection) -> None:
        """Shows what has been asked for, which may not be listed yet."""
        self._selection = selection
        self._search_was_entered = False
        self._typing_pause.stop()
        if selection.search != self.search.text():
            self.search.setText(selection.search)

    def show_queue(self, queue: Queue | None, placeholder: str) -> None:
        self._queue = queue
        self.table.placeholder = placeholder
        self.table.show_queue(queue)
        if queue is None:
            self.grid.show_cases(CaseRefs.of([]), str)
        else:
            self.search.setPlaceholderText(_search_hint(queue))
            self.grid.show_cases(queue.cases, queue.caption_of)
            self.table.go_to(queue.first_place)

    def show_other_columns(self, queue: Queue) -> None:
        """The queue must have the cases of the one that is shown. The cursor and the selection stay."""
        self._queue = queue
        self.table.show_queue(queue)
        self.search.setPlaceholderText(_search_hint(queue))

    def show_mistake(self, error: InputError, selection: Selection) -> None:
        """What was typed stays in the field to be mended, and `selection` is listed without it."""
        if self.search.text() == self._selection.search:
            self.search.show_mistake(error)
            if self._search_was_entered:
                # The field explains the mistake while it has the focus, and the keys must not review the last list.
                self.search.setFocus()
        self._selection = selection

    def redraw(self, evaluation: Evaluation) -> None:
        queue = self._queue
        is_blind = self._selection.kind == QueueKind.AUDIT
        unlisted = UNLISTED_QUEUES - {self._selection.kind}
        kinds = [kind for kind in available_queues(evaluation) if kind not in unlisted]
        self.kind.offer({kind: QUEUE_TITLES[kind] for kind in kinds}, self._selection.kind)
        self.kind.setFixedWidth(self.kind.fontMetrics().horizontalAdvance(self.kind.currentText()) + _PICKER_PADDING)
        self._offer_orders(is_scored=has_graded_scores(evaluation))
        has_cases = queue is not None and len(queue.cases) > 0
        self.order.setVisible(not is_blind)
        self._export_link.setEnabled(has_cases)
        self.search.setEnabled(not is_blind)
        self.columns_button.setEnabled(has_cases)
        self.narrowing.show_selection(self._selection, can_be_kept=self._can_be_kept())
        self.table.show_queue(queue)
        self.progress.setText(_progress_text(queue))
        self.unlisted.setText(queue.unlisted_note if queue is not None and has_cases else "")
        self.unlisted.setVisible(bool(self.unlisted.text()))

    def _can_be_kept(self) -> bool:
        """Only what is both asked for and listed, and so not a search with a mistake."""
        queue = self._queue
        if queue is None or self.search.text() != queue.selection.search:
            return False
        return queue.has_condition and queue.selection == self._selection and len(queue.cases) > 0

    def _first_view(self) -> str:
        loaded = self._workspace.loaded
        has_pictures = loaded is not None and ContentKind.PICTURE in content_columns(loaded).values()
        self.view_switch.setVisible(has_pictures)
        return _GRID if has_pictures else _LIST

    def _switch_view(self, view: str) -> None:
        self._show_view(view)
        self.setFocus()

    def _show_view(self, view: str) -> None:
        shown = self.grid if view == _GRID else self.table
        self.views.setCurrentWidget(shown)
        self.setFocusProxy(shown)
        self.view_switch.offer({_GRID: "Grid", _LIST: "List"}, view)
        self.columns_button.setVisible(view == _LIST)
        self.table.scroll_to_row(self.table.place)

    def _offer_orders(self, *, is_scored: bool) -> None:
        selection = self._selection
        choices = dict(ORDER_TITLES)
        chosen = selection.order
        if selection.descending and chosen in _REVERSED_TITLES and not selection.column:
            choices[chosen] = _REVERSED_TITLES[QueueOrder(chosen)]
        if not is_scored:
            del choices[QueueOrder.NEAREST], choices[QueueOrder.SCORE]
        if self._queue is not None and not self._queue.costs_differ:
            del choices[QueueOrder.COSTLIEST]
        if chosen not in choices:
            # That is the order among equal costs.
            chosen = QueueOrder.NEAREST if is_scored else QueueOrder.FILE
        loaded = self._workspace.loaded
        names = () if loaded is None else loaded.columns
        choices |= {_COLUMN_ORDER_PREFIX + name: f"By {name}" for name in names}
        self.order.offer(choices, _COLUMN_ORDER_PREFIX + selection.column if selection.column else chosen)

    def _pick_kind(self, kind: QueueKind) -> None:
        picked = replace(self._selection, kind=kind, cause=None, decided_by=None)
        self.selected.emit(picked if is_of_a_detector(picked) else replace(picked, detector=None))

    def _pick_order(self, choice: str) -> None:
        if choice.startswith(_COLUMN_ORDER_PREFIX):
            self._order_by(QueueOrder.FILE, choice.removeprefix(_COLUMN_ORDER_PREFIX))
        else:
            self._order_by(QueueOrder(choice), None)

    def _sort_by_column(self, table_column: int) -> None:
        """A second click on the same column reverses the order."""
        if self._queue is None or self._queue.blind:
            return
        clicked = self._queue.columns[table_column]
        is_marked = self.table.sort_order is not None and self.table.sort_order[0] == table_column
        if is_marked:
            self.selected.emit(replace(self._selection, descending=not self._selection.descending))
        elif clicked.order is not None or clicked.source_name is not None:
            self._order_by(clicked.order or QueueOrder.FILE, clicked.source_name)

    def _order_by(self, order: QueueOrder, source_name: str | None) -> None:
        self.selected.emit(replace(self._selection, order=order, column=source_name, descending=False))

    def _apply_search(self) -> None:
        if self.search.text() != self._selection.search:
            self.searched.emit(replace(self._selection, search=self.search.text()))
        self.narrowing.show_selection(self._selection, can_be_kept=self._can_be_kept())

    def _end_typing_pause(self) -> None:
        """Keys that follow at once must not review a list that is about to be replaced."""
        if self._typing_pause.isActive():
            self._apply_search()

    def _finish_search(self) -> None:
        self._apply_search()
        self._search_was_entered = True
        self.setFocus()

    def start_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def _choose_columns(self) -> None:
        self.setFocus()
        self.table.choose_columns(below=self.columns_button)

    def _export(self) -> None:
        listed = self._selection if self._queue is None else self._queue.selection
        review_exchange.write_sheet(self, self._workspace, listed)


def _progress_text(queue: Queue | None) -> str:
    if queue is None or len(queue.cases) == 0:
        return ""
    return f"{queue.count_reviewed():,} of {len(queue.cases):,} reviewed"


def _search_hint(queue: Queue) -> str:
    if queue.blind:
        return "An audit is reviewed whole, in the order drawn"
    return f"Search, or filter: {queue.example_condition}" if queue.example_condition else "Search"
