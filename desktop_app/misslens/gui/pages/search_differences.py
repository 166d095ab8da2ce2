"""Two search runs, query by query: which queries got worse, and what they lost."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.search.differences import NDCG, SEARCH_MEASURES, SearchDifference, SearchMeasure
from misslens.gui.pages.groups import Group
from misslens.gui.pages.short_table import ALL_SPARE_ROOM, ShortTable
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.cards import CARD_GAP, card, card_splitter
from misslens.gui.widgets.controls import Picker, column, label
from misslens.reading.loading import LoadedData
from misslens.reports.content.groups import search_runs
from misslens.reports.content.words.wording import join_sentences
from misslens.review.content.moved_documents import Move, MovedDocument, QueryDocuments, SearchSide, search_sides
from misslens.review.content.search_texts import SearchTexts, document_lines
from misslens.review.selection import QueueKind, Selection

_VERDICT_SCALE = 1.1


class SearchPair(NamedTuple):
    """Two runs, their data, and the queues that hold what the second lost and gained."""

    difference: SearchDifference
    first_data: LoadedData
    second_data: LoadedData
    """The data that is open."""
    lost: Selection
    gained: Selection
    texts: tuple[SearchTexts, SearchTexts] | None = None
    """Of each run's data, once they have been read."""

    @property
    def sides(self) -> tuple[SearchSide, SearchSide]:
        return search_sides(self.difference, self.first_data, self.second_data)

    def gained_in(self, query_index: int) -> Selection:
        """An earlier run shares no cases of a query that it lacks, and all that is caught there is gained."""
        if self.first_data is self.second_data or self.difference.pairing.first.was_run(query_index):
            return self.gained
        return Selection(QueueKind.CAUGHT)


class SearchDifferenceView(QWidget):
    """The verdict, the queries with the worst change first, and the documents of the current query."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._pair: SearchPair | None = None
        self._measure = NDCG
        self._query_index = 0
        """Of the query whose documents are shown."""
        self._fetched_for: object = None
        self._documents: QueryDocuments | None = None
        self._moves: Sequence[MovedDocument] = ()

        self.verdict = label(wrap=True, bold=True, scale=_VERDICT_SCALE)
        self.detail = label(tone="muted", wrap=True)
        self.measure_picker = Picker("Measure to compare the runs by", self._pick_measure, flat=True)
        self.queries = ShortTable("Differences by query")
        self.queries.moved.connect(self._show_documents)
        self.queries.header_clicked.connect(lambda _column: self._show_documents())
        self.queries.cell_opened.connect(self._open_count)
        self.queries.row_activated.connect(self._open_query)
        self.documents = ShortTable("The query's relevant documents")
        self.documents.row_activated.connect(self._open_document)
        self.documents.cell_opened.connect(lambda index, _: self._open_document(index))
        self.no_documents = label("Neither run retrieved a relevant document.", "muted")

        queries_card = card(
            "Queries, the worst change first", (self.queries, ALL_SPARE_ROOM), None, tools=[self.measure_picker]
        )
        self.documents_card = card("Documents", (self.documents, ALL_SPARE_ROOM), self.no_documents, None)
        tables = card_splitter(queries_card, self.documents_card, sizes=(1, 1))
        self.setLayout(column(card("", self.verdict, self.detail), (tables, 1), spacing=CARD_GAP))

    def show_pair(self, pair: SearchPair) -> None:
        self._pair = pair
        difference = pair.difference
        measure = self._measure
        self.measure_picker.offer({each: each.title_at(difference.top) for each in SEARCH_MEASURES}, measure)
        self.verdict.setText(search_runs.search_verdict(difference, measure))
        doubt = search_runs.search_doubt(difference, measure)
        not_run = search_runs.queries_not_run(difference)
        self.detail.setText(join_sentences(doubt, not_run, search_runs.paired_test(difference, measure)))
        table = search_runs.query_differences_table(difference, measure)
        if pair.texts is not None:
            _first_texts, texts = pair.texts
            table = search_runs.with_texts(table, lambda index: texts.of_query(difference.pairing.names[index]))
        self.queries.show_table(table)
        self._show_documents()

    def _pick_measure(self, measure: SearchMeasure) -> None:
        self._measure = measure
        if self._pair is not None:
            self.show_pair(self._pair)

    def _show_documents(self) -> None:
        pair = self._pair
        if pair is None or self.queries.table_spec.size != len(pair.difference.pairing.names):
            return
        self._query_index = self.queries.table_spec.index(max(0, self.queries.place))
        query = pair.difference.pairing.names[self._query_index]
        fetched_for = (pair.difference.pairing, query)
        if self._documents is None or fetched_for != self._fetched_for:
            self._fetched_for = fetched_for
            self.documents.show_table(None)
            self._documents = QueryDocuments(*pair.sides, query)
        self._moves = self._documents.moves(pair.difference.first_point.cutoff, pair.difference.second_point.cutoff)
        self.documents_card.set_title(f"Ranks of the relevant documents of query {quoted(query)}")
        table = search_runs.moves_table(pair.difference, self._moves)
        if pair.texts is not None:
            table = search_runs.with_texts(table, document_lines(self._moves, *pair.texts).__getitem__)
        self.documents.show_table(table)
        self.documents.setVisible(bool(self._moves))
        self.no_documents.setVisible(not self._moves)

    def _open_count(self, index: int, count: str) -> None:
        pair = self._pair
        assert pair is not None
        self._open(index, pair.lost if count == search_runs.LOST else pair.gained_in(index))

    def _open_query(self, index: int) -> None:
        """What it lost, or else what it gained, or else its misses."""
        pair = self._pair
        assert pair is not None
        if pair.difference.lost[index]:
            self._open(index, pair.lost)
        elif pair.difference.gained[index]:
            self._open(index, pair.gained_in(index))
        else:
            self._open(index, Selection(QueueKind.MISSED, detector=pair.lost.detector))

    def _open_document(self, index: int) -> None:
        pair = self._pair
        assert pair is not None
        moved = self._moves[index]
        found = moved.latest
        if moved.move == Move.LOST:
            selection = pair.lost
        elif moved.move == Move.GAINED:
            selection = pair.gained_in(self._query_index)
        else:
            is_flagged = moved.second is not None and found.oriented_score >= pair.difference.second_point.cutoff
            selection = Selection(QueueKind.CAUGHT if is_flagged else QueueKind.MISSED, detector=pair.lost.detector)
        is_in_open_data = moved.second is not None or pair.first_data is pair.second_data
        self._open(self._query_index, selection, CaseRef.of_row(found.row) if is_in_open_data else None)

    def _open(self, query_index: int, selection: Selection, case: CaseRef | None = None) -> None:
        assert self._pair is not None
        run = self._pair.difference.pairing.second.queries.run
        query = self._pair.difference.pairing.names[query_index]
        group = Group(run.query, run.query.values.index(query))
        if run.was_skipped[group.code] and self._pair.first_data is not self._pair.second_data:
            reason = f"This run has no results for query {quoted(query)}, so it has no cases to review."
            self._workspace.refused.emit(InputError(reason))
        else:
            self._workspace.cases_wanted.emit(replace(selection, group=group), case)
