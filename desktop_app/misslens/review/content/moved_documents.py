"""The relevant documents of one query, with their ranks in two search runs."""

import math
from enum import StrEnum
from typing import NamedTuple

from misslens.evaluation.retrieval import Queries
from misslens.evaluation.search.differences import SearchDifference
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.reading.columns.categories import id_sql
from misslens.reading.compared.other_runs import document_columns
from misslens.reading.loading import LoadedData
from misslens.review.source_rows import fetch_values


class Move(StrEnum):
    """What the second run does with a document, the most telling first."""

    LOST = "lost"
    GAINED = "gained"
    DOWN = "down"
    UP = "up"
    SAME = "same"


class SearchSide(NamedTuple):
    """One of the two runs, at its threshold."""

    loaded: LoadedData
    point: OperatingPoint
    queries: Queries


def search_sides(
    difference: SearchDifference, first_data: LoadedData, second_data: LoadedData
) -> tuple[SearchSide, SearchSide]:
    return (
        SearchSide(first_data, difference.first_point, difference.pairing.first.queries),
        SearchSide(second_data, difference.second_point, difference.pairing.second.queries),
    )


class FoundDocument(NamedTuple):
    """A relevant document as one run retrieved it."""

    row: int
    name: str
    grade: float
    rank: int
    oriented_score: float


class MovedDocument(NamedTuple):
    """A relevant document that either run retrieved. It is None in a run that did not."""

    move: Move
    first: FoundDocument | None
    second: FoundDocument | None

    @property
    def latest(self) -> FoundDocument:
        document = self.second or self.first
        assert document is not None
        return document

    @property
    def best_rank(self) -> int:
        return min(document.rank for document in (self.first, self.second) if document is not None)


class QueryDocuments:
    """It looks at one query's relevant documents only, so it needs no job."""

    def __init__(self, first: SearchSide, second: SearchSide, query: str) -> None:
        # Rows say which document is which only within one table.
        by_row = first.loaded is second.loaded
        self._first = {found.row if by_row else found.name: found for found in _relevant_found(first, query)}
        self._second = {found.row if by_row else found.name: found for found in _relevant_found(second, query)}

    def moves(self, first_cutoff: float, second_cutoff: float) -> list[MovedDocument]:
        """The lost, then the gained, and then the others from the top of the rankings down."""
        documents = []
        for key in self._first | self._second:
            first = self._first.get(key)
            second = self._second.get(key)
            was_flagged = first is not None and first.oriented_score >= first_cutoff
            is_flagged = second is not None and second.oriented_score >= second_cutoff
            move = _change_of_rank(first, second)
            if was_flagged != is_flagged:
                move = Move.LOST if was_flagged else Move.GAINED
            documents.append(MovedDocument(move, first, second))
        return sorted(documents, key=_place_in_list)


def _place_in_list(moved: MovedDocument) -> tuple[bool, bool, int]:
    return moved.move != Move.LOST, moved.move != Move.GAINED, moved.best_rank


def _change_of_rank(first: FoundDocument | None, second: FoundDocument | None) -> Move:
    before = math.inf if first is None else first.rank
    after = math.inf if second is None else second.rank
    if before == after:
        return Move.SAME
    return Move.UP if after < before else Move.DOWN


def _relevant_found(side: SearchSide, query: str) -> list[FoundDocument]:
    run = side.queries.run
    if query not in run.query.values:
        return []
    split = side.point.split
    ranks = run.relevant.ranks_in_query(run.query.values.index(query))
    rows = [row for row in ranks if split.evaluated[row]]
    grades = split.dataset.grade
    return [
        FoundDocument(row, name, 1 if grades is None else grades[row], ranks[row], float(split.effective.score[row]))
        for row, name in zip(rows, _document_names(side.loaded, rows), strict=True)
    ]


def _document_names(loaded: LoadedData, rows: list[int]) -> list[str]:
    table = loaded.table
    columns = [table.find_column(name) for name in document_columns(table, loaded.settings)]
    if not columns:
        return [f"row {row + 1:,}" for row in rows]
    return [name for (name,) in fetch_values(table, rows, [id_sql(table, columns)], columns)]
