"""The queries on which a search run is worse than another, and the relevant documents that it misses there."""

from collections.abc import Sequence

import numpy as np

from misslens.core.formatting import format_coefficient, format_count, quoted
from misslens.core.row_work import visits_rows
from misslens.core.text import shortened
from misslens.evaluation.search.differences import NDCG, SearchDifference
from misslens.reports.content.document import Block, build_blocks, heading, note
from misslens.reports.content.example_cards import Card, Examples
from misslens.reports.content.examples.excerpts import text_excerpt
from misslens.reports.content.groups.search_runs import best_first, moves_table, search_differences
from misslens.reports.content.report_data import ReportData
from misslens.reports.content.table_spec import Column, ColumnKind, TableSpec
from misslens.reports.content.words.wording import join_sentences
from misslens.review.content.blocks import Block as Paragraph
from misslens.review.content.joined_texts import JoinedTexts, Subject, join_texts
from misslens.review.content.moved_documents import Move, MovedDocument, QueryDocuments, SearchSide, search_sides
from misslens.review.content.ranked_list import RankedList

_MOST_QUERIES = 5
_MOST_DOCUMENTS = 5
_LONGEST_TEXT = 100
_LIMIT = f"Each query lists up to {_MOST_DOCUMENTS} relevant documents that were lost or fell, with their ranks."


def worse_query_blocks(report: ReportData) -> list[Block]:
    """Queries and documents are named by their ids. Their texts are case content."""
    return report.once(_worse_query_blocks, report.with_cases)


@visits_rows
def _worse_query_blocks(report: ReportData, with_texts: bool) -> list[Block]:
    blocks = []
    for difference in best_first(search_differences(report.evaluation)):
        values = difference.of(NDCG)
        worse = values.worst_first()[: values.worse].tolist()
        if not worse:
            continue
        sides = _sides(report, difference)
        texts = join_texts(sides[0].loaded, report.evaluation.settings.texts) if with_texts else None
        cards = tuple(_query_card(difference, index, sides, texts) for index in worse[:_MOST_QUERIES])
        left_out = f"These are the worst {_MOST_QUERIES} of {len(worse):,} queries." if worse[_MOST_QUERIES:] else ""
        blocks += build_blocks(
            heading(f"Where {quoted(difference.second_name)} is worse than {quoted(difference.first_name)}"),
            Examples(cards=cards),
            note(join_sentences(left_out, _LIMIT)),
        )
    return blocks


def _sides(report: ReportData, difference: SearchDifference) -> tuple[SearchSide, SearchSide]:
    change = report.scored.change
    earlier = report.analysis.earlier
    first_data = report.loaded
    if change is not None and earlier is not None and difference is change.search:
        first_data = earlier.loaded
    return search_sides(difference, first_data, report.loaded)


def _query_card(
    difference: SearchDifference, index: int, sides: tuple[SearchSide, SearchSide], texts: JoinedTexts | None
) -> Card:
    query = difference.pairing.names[index]
    values = difference.of(NDCG)
    moves = QueryDocuments(*sides, query).moves(difference.first_point.cutoff, difference.second_point.cutoff)
    fallen = [moved for moved in moves if moved.move in (Move.LOST, Move.DOWN)][:_MOST_DOCUMENTS]
    standing = (
        f"{NDCG.title_at(difference.top)} {format_coefficient(values.second[index])} against "
        f"{format_coefficient(values.first[index])} · {format_count(int(difference.lost[index]), 'relevant document')} "
        f"lost and {difference.gained[index]:,} gained"
    )
    title = f"Query {quoted(query)}"
    if not fallen:
        return Card(title, standing)
    query_text: tuple[Paragraph, ...] = ()
    document_texts = [""] * len(fallen)
    if texts is not None:
        # The first run retrieved every document that has fallen.
        first = sides[0]
        rows = np.array([moved.first.row for moved in fallen if moved.first is not None])
        (query_cells,) = texts.cells(first.loaded.table, Subject.QUERIES, rows[:1])
        query_text = text_excerpt(query_cells, with_headings=False)
        ranked = RankedList(first.loaded, first.point.split, first.queries.run.query.values.index(query))
        places = np.array([ranked.place_of(row) for row in rows])
        document_texts = [document.text for document in ranked.documents(places, texts)]
    return Card(title, standing, paragraphs=query_text, table=_documents_table(difference, fallen, document_texts))


def _documents_table(difference: SearchDifference, moves: Sequence[MovedDocument], texts: Sequence[str]) -> TableSpec:
    """The Queries page's table, with each document's text."""
    ranks = moves_table(difference, moves)
    rows = [[*ranks.row(index), shortened(text, _LONGEST_TEXT)] for index, text in enumerate(texts)]
    return TableSpec((*ranks.columns, Column("Text", ColumnKind.TEXT)), len(rows), rows.__getitem__)
