"""The words of a search's queries and documents, a line for each, to show beside their ids."""

from collections.abc import Sequence

import numpy as np

from misslens.core.arrays import Ints
from misslens.core.row_work import visits_rows
from misslens.reading.loading import LoadedData
from misslens.review.content.cells import one_line
from misslens.review.content.joined_texts import Subject, join_texts
from misslens.review.content.moved_documents import MovedDocument


class SearchTexts:
    """From the files of texts by id. Once it is made, a few lines are quick to fetch and need no job."""

    @visits_rows
    def __init__(self, loaded: LoadedData, paths: Sequence[str]) -> None:
        query = loaded.dataset.query
        assert query is not None
        self._table = loaded.table
        self._texts = join_texts(loaded, paths)
        codes, first_rows = np.unique(query.codes, return_index=True)
        self._row_by_query = {query.values[code]: row for code, row in zip(codes, first_rows, strict=True)}
        self._line_by_query: dict[str, str] = {}

    def of_query(self, query: str) -> str:
        if query not in self._line_by_query:
            (self._line_by_query[query],) = self._lines(Subject.QUERIES, np.array([self._row_by_query[query]]))
        return self._line_by_query[query]

    def of_documents(self, rows: Sequence[int]) -> dict[int, str]:
        """By row."""
        return dict(zip(rows, self._lines(Subject.DOCUMENTS, np.array(rows, int)), strict=True))

    def _lines(self, subject: Subject, rows: Ints) -> list[str]:
        cells_by_row = self._texts.cells(self._table, subject, rows)
        return [" · ".join(one_line(cell.kind, cell.text) for cell in cells) for cells in cells_by_row]


def document_lines(moves: Sequence[MovedDocument], first: SearchTexts, second: SearchTexts) -> list[str]:
    """Each comes from the data of a run that retrieved it."""
    in_first = first.of_documents([moved.latest.row for moved in moves if moved.second is None])
    in_second = second.of_documents([moved.latest.row for moved in moves if moved.second is not None])
    return [(in_first if moved.second is None else in_second)[moved.latest.row] for moved in moves]
