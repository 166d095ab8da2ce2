"""A search result among the other documents of its query."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy

from misslens.core.errors import InputError
from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.splits.split import Split
from misslens.gui.pages.review.content.heights import tallest_pane
from misslens.gui.pages.view import View
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.controls import Picker, box, column, elided_label, label, row, scaled_font
from misslens.gui.widgets.shapes import draw_box
from misslens.gui.widgets.table.view import TableView
from misslens.gui.widgets.theme import colour
from misslens.reports.content.table_spec import Column, ColumnKind, Growth, MutedText, TableSpec
from misslens.review.content.joined_texts import JoinedTexts
from misslens.review.content.ranked_list import RankedDocument, RankedList, describe_other_runs

_COLUMNS = (
    Column("Rank", growth=Growth.NONE, widest_text="▸ 1,000"),
    Column("Relevant", ColumnKind.TEXT, growth=Growth.NONE, widest_text="unjudged"),
    Column("Score", growth=Growth.NONE),
    Column("Document", ColumnKind.TEXT, growth=Growth.ALL),
)
_DOCUMENTS_PER_BLOCK = 32
_FOLDS_AND_HEADER = 4
_FEWEST_IN_DIGEST = 5
_CUT_OFF = "cut-off"
_CUT_OFF_SCALE = 0.8
_CUT_OFF_PADDING = 4
_LEAST_TEXT_WIDTH = 60


class _Request(NamedTuple):
    """What a list is built for. It serves every case of its query."""

    split: Split
    query_code: int


class RankingTable(TableView):
    """Its one selected row is the case, which no click moves. A line is drawn across it at the cut-off."""

    clicked_row = Signal(int)

    def __init__(self) -> None:
        super().__init__("The query's ranked list")
        self.rows_above_cut_off = 0
        self.least_text_width = _LEAST_TEXT_WIDTH
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place = self.rowAt(event.position().toPoint().y())
        if place >= 0 and event.button() == Qt.MouseButton.LeftButton:
            self.clicked_row.emit(place)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.rows_above_cut_off:
            return
        y = self.rowViewportPosition(self.rows_above_cut_off - 1) + self.row_height - 1
        with QPainter(self.viewport()) as painter:
            painter.setPen(QPen(colour("ink"), 1, Qt.PenStyle.DashLine))
            painter.drawLine(0, y, self.viewport().width(), y)
            painter.setFont(scaled_font(self.font(), _CUT_OFF_SCALE))
            metrics = painter.fontMetrics()
            tag = QRect(0, 0, metrics.horizontalAdvance(_CUT_OFF) + _CUT_OFF_PADDING, metrics.ascent())
            tag.moveTop(min(y - tag.height() // 2, self.viewport().height() - tag.height()))
            draw_box(painter, tag, colour("base"), radius=2)
            painter.drawText(tag, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, _CUT_OFF)


class RankingPane(View):
    """Shows the top of the list, the cut-off and the case, and folds the rest away until it is asked for."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.shares_room = False
        """Whether a text stands above it."""
        self._split: Split | None = None
        self._row = 0
        self._texts = JoinedTexts()
        self._request: _Request | None = None
        self._list: RankedList | None = None
        self._documents: dict[int, RankedDocument] = {}
        """Those that have been fetched, by place."""
        self._digest: Sequence[range] = ()
        self._is_unfolded = False
        self._drawn_for: object = None
        self._run_name = ""
        """Of the compared run that is shown. Empty for the main one."""
        self._run_of_queue: str | None = None

        self.run_picker = Picker("The run whose list is shown", self._show_run, flat=True)
        self.other_ranks = elided_label(tone="muted")
        self._runs_row = box(row(self.run_picker, (self.other_ranks, 1)))
        self.summary = label(tone="muted", wrap=True)
        self.unfold = link("", self._switch_folding)
        self.table = RankingTable()
        self.table.tips = self._tooltip
        self.table.clicked_row.connect(self._unfold_at)
        self.setLayout(column(self._runs_row, row((self.summary, 1), self.unfold), self.table, spacing=2))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)

    def show_row(self, split: Split, source_row: int, texts: JoinedTexts) -> None:
        self._split = split
        self._row = source_row
        self._texts = texts
        self._documents = {}
        self._drawn_for = None
        self.refresh()

    def follow_queue(self, run_name: str | None) -> None:
        """A queue of what one run lost or gained starts on that run's list."""
        if run_name != self._run_of_queue:
            self._run_of_queue = run_name
            self._run_name = run_name or ""
            self.refresh()

    def redraw(self, evaluation: Evaluation) -> None:
        loaded = self.workspace.loaded
        if loaded is None or not isinstance(evaluation, DataEvaluation) or evaluation.split is not self._split:
            return
        assert loaded.dataset.query is not None
        point = self._offer_runs(evaluation)
        request = _Request(point.split, int(loaded.dataset.query.codes[self._row]))
        if request != self._request:
            self._request = request
            self._list = None
            self._documents = {}
            self.table.show_table(None)
            self.table.rows_above_cut_off = 0
            build = partial(RankedList, loaded, request.split, request.query_code)
            self.workspace.jobs.start(Lane.RANKED_LIST, "Ranking the documents", build, self._take, self._fail)
        elif self._list is not None:
            self._draw(self._list, point.cutoff)

    def _offer_runs(self, evaluation: DataEvaluation) -> OperatingPoint:
        """Returns the run to show."""
        compared = evaluation.compared_search_runs if isinstance(evaluation, ScoredEvaluation) else ()
        points = {"": evaluation.validation, **{run.detector.name: run.point for run in compared}}
        self.run_picker.offer({name: point.split.detector.title for name, point in points.items()}, self._run_name)
        self._runs_row.setVisible(bool(compared))
        shown = points[self.run_picker.key]
        others = [point.split for point in points.values() if point is not shown]
        self.other_ranks.setText(describe_other_runs(others, self._row))
        return shown

    def _show_run(self, name: str) -> None:
        self._run_name = name
        self.refresh()

    def _take(self, ranked_list: RankedList) -> None:
        self._list = ranked_list
        self.refresh()

    def _fail(self, error: InputError | None) -> None:
        if error is None:
            self._request = None
        self.summary.setText("Ranking was cancelled." if error is None else error.cause)

    def _switch_folding(self) -> None:
        self._is_unfolded = not self._is_unfolded
        self.refresh()

    def _unfold_at(self, index: int) -> None:
        if not self._is_unfolded and len(self._digest[index]) > 1:
            first_folded = self._digest[index].start
            self._switch_folding()
            self.table.verticalScrollBar().setValue(first_folded - 1)

    def _draw(self, ranked_list: RankedList, cutoff: float) -> None:
        flagged = ranked_list.count_flagged(cutoff)
        rows_that_fit = tallest_pane(self) // self.table.row_height
        drawn_for = (ranked_list, flagged, self._is_unfolded, rows_that_fit)
        if drawn_for == self._drawn_for:
            return
        self._drawn_for = drawn_for
        self.summary.setText(ranked_list.describe(self._row, cutoff))
        digest_rows = tallest_pane(self, shares_room=self.shares_room) // self.table.row_height
        most_documents = max(_FEWEST_IN_DIGEST, digest_rows - _FOLDS_AND_HEADER)
        self._digest = ranked_list.digest(self._row, cutoff, most_documents)
        self.unfold.setText("Show fewer" if self._is_unfolded else "Show all")
        self.unfold.setVisible(len(self._digest) < len(ranked_list))

        own_index = ranked_list.place_of(self._row)
        if self._is_unfolded:
            size = len(ranked_list)
            self.table.rows_above_cut_off = flagged
        else:
            starts = [places.start for places in self._digest]
            self._fetch(ranked_list, starts)
            size = len(starts)
            own_index = None if own_index is None else starts.index(own_index)
            self.table.rows_above_cut_off = sum(start < flagged for start in starts)
        shown_rows = min(size, rows_that_fit) if self._is_unfolded else size
        self.table.setVisible(size > 0)
        # Emptying the table drops the selection, which a document that was never retrieved must not inherit.
        self.table.show_table(None)
        self.table.show_table(TableSpec(_COLUMNS, size, partial(self._cells, ranked_list)))
        header_height = self.table.horizontalHeader().sizeHint().height()
        self.table.setFixedHeight(header_height + shown_rows * self.table.row_height)
        if own_index is not None:
            self.table.go_to(own_index)
            self.table.verticalScrollBar().setValue(own_index - shown_rows // 2)

    def _places_at(self, index: int) -> range:
        return range(index, index + 1) if self._is_unfolded else self._digest[index]

    def _fetch(self, ranked_list: RankedList, places: Sequence[int]) -> None:
        missing = [place for place in places if place not in self._documents]
        if missing:
            self._documents.update(zip(missing, ranked_list.documents(np.array(missing), self._texts), strict=True))

    def _document_at(self, ranked_list: RankedList, place: int) -> RankedDocument:
        if place not in self._documents:
            start = place - place % _DOCUMENTS_PER_BLOCK
            self._fetch(ranked_list, range(start, min(start + _DOCUMENTS_PER_BLOCK, len(ranked_list))))
        return self._documents[place]

    def _cells(self, ranked_list: RankedList, index: int) -> list[str]:
        places = self._places_at(index)
        if len(places) > 1:
            folded = f"{len(places):,} more, {ranked_list.count_relevant(places):,} relevant"
            return [MutedText("⋯"), "", "", MutedText(folded)]
        document = self._document_at(ranked_list, places.start)
        pointer = "▸ " if ranked_list.rows[places.start] == self._row else ""
        relevance = document.relevance if document.is_relevant else MutedText(document.relevance)
        return [f"{pointer}{document.rank:,}", relevance, MutedText(document.score), document.text or document.name]

    def _tooltip(self, index: int) -> str:
        places = self._places_at(index)
        if self._list is None or len(places) > 1:
            return "Click to show them"
        document = self._document_at(self._list, places.start)
        return f"{document.name}\n{document.text}".strip()
