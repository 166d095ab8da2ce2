"""One query's documents in the order of their ranks."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Ints
from misslens.core.formatting import format_brief
from misslens.core.row_work import visits_rows
from misslens.core.text import is_missing, label_key
from misslens.evaluation.data.dataset import NEGATIVE, POSITIVE
from misslens.evaluation.splits.split import Split
from misslens.reading.loading import LoadedData
from misslens.review.content.cells import ContentCell, one_line
from misslens.review.content.joined_texts import JoinedTexts, Subject, id_columns
from misslens.review.content.kinds import ContentKind, content_columns
from misslens.review.source_rows import fetch_values

_RANKS_AT_THE_TOP = 2
_LONGEST_QUERY_NAMED = 12
_LONGEST_FETCHED = 20_000


class RankedDocument(NamedTuple):
    """One line of a ranked list."""

    rank: int
    is_relevant: bool
    relevance: str
    name: str
    text: str
    score: str


class RankedList:
    """The documents that one run retrieved for a query, given by its code. A *place* counts them from 0."""

    @visits_rows
    def __init__(self, loaded: LoadedData, split: Split, query_code: int) -> None:
        dataset = split.dataset
        assert dataset.query is not None
        self._loaded = loaded
        self._dataset = dataset
        self.query_name = dataset.query.values[query_code]
        rows = np.flatnonzero(dataset.query.codes == query_code)
        rows = rows[split.included[rows]]
        self._relevant_count = int(np.count_nonzero(dataset.label[rows] == POSITIVE))
        rows = rows[~np.isnan(dataset.score[rows])]
        scores = split.direction.oriented(dataset.score[rows])
        # As in the evaluation, ties go by descending document id.
        tie_breaker = rows if dataset.document_order is None else -dataset.document_order[rows]
        order = np.lexsort((tie_breaker, -scores))
        self.rows: Ints = rows[order]
        self._negated_scores = -scores[order]
        self._relevant_before = np.append(0, np.cumsum(dataset.label[self.rows] == POSITIVE))
        loaded.table.hold(loaded.table.all_columns)

    def __len__(self) -> int:
        return len(self.rows)

    def place_of(self, row: int) -> int | None:
        """None for a document that was never retrieved."""
        places = np.flatnonzero(self.rows == row)
        return int(places[0]) if len(places) else None

    def rank_at(self, place: int) -> int:
        dataset = self._dataset
        return int(dataset.score[self.rows[place]]) if dataset.detector.by_rank else place + 1

    def count_flagged(self, cutoff: float) -> int:
        if np.isnan(cutoff):
            return 0
        return int(np.searchsorted(self._negated_scores, -self._negated_scores.dtype.type(cutoff), "right"))

    def count_relevant(self, places: range) -> int:
        return int(self._relevant_before[places.stop] - self._relevant_before[places.start])

    def describe(self, row: int, cutoff: float) -> str:
        """Where the row stands, and what the cut-off lets through."""
        place = self.place_of(row)
        standing = "Never retrieved" if place is None else f"Rank {self.rank_at(place):,} of {len(self):,}"
        if len(self.query_name) <= _LONGEST_QUERY_NAMED:
            standing += f" for query {self.query_name}"
        flagged = self.count_flagged(cutoff)
        if not flagged:
            return f"{standing}. No document is above the cut-off."
        found = self.count_relevant(range(flagged))
        verb = "holds" if flagged == 1 else "hold"
        return f"{standing}. The top {flagged:,} {verb} {found:,} of the {self._relevant_count:,} relevant."

    def digest(self, row: int, cutoff: float, most_documents: int) -> list[range]:
        """All the places, as single ones to show and stretches to fold.

        It shows the row, the first ranks, both sides of the cut-off, and then as many more from the top as fit.
        """
        place = self.place_of(row)
        flagged = self.count_flagged(cutoff)
        own_place = () if place is None else (place,)
        wishes = itertools.chain(own_place, range(_RANKS_AT_THE_TOP), (flagged - 1, flagged), range(most_documents))
        existing = dict.fromkeys(wish for wish in wishes if 0 <= wish < len(self))
        bounds = {0, len(self)}
        for shown in itertools.islice(existing, most_documents):
            bounds |= {shown, shown + 1}
        return [range(start, stop) for start, stop in itertools.pairwise(sorted(bounds))]

    def documents(self, places: Ints, texts: JoinedTexts) -> list[RankedDocument]:
        loaded = self._loaded
        rows = self.rows[places]
        names = self._cells(id_columns(loaded).get(Subject.DOCUMENTS), rows)
        grades = self._cells(self._column(loaded.settings.label), rows)
        scores = self._scores_as_written(rows)
        contents = texts.cells(loaded.table, Subject.DOCUMENTS, rows)
        if not texts.has(Subject.DOCUMENTS):
            contents = self._own_contents(rows)
        documents = []
        for index, (place, row) in enumerate(zip(places.tolist(), rows.tolist(), strict=True)):
            label = self._dataset.label[row]
            document = RankedDocument(
                rank=self.rank_at(place),
                is_relevant=bool(label == POSITIVE),
                relevance=_relevance(label, grades[index]),
                name=names[index] or f"row {row + 1:,}",
                text=" · ".join(one_line(cell.kind, cell.text) for cell in contents[index]),
                score=format_brief(scores[index]),
            )
            documents.append(document)
        return documents

    def _scores_as_written(self, rows: Ints) -> list[float]:
        name = self._dataset.detector.name
        as_read = next(scores for scores in self._loaded.prepared.read.detectors if scores.detector.name == name)
        written: list[float] = as_read.score[rows].tolist()
        return written

    def _column(self, name: str | None) -> int | None:
        table = self._loaded.table
        return table.find_column(name) if name and table.has_column(name) else None

    def _cells(self, column: int | None, rows: Ints) -> list[str]:
        if column is None:
            return [""] * len(rows)
        table = self._loaded.table
        text = f"left({table.trimmed_sql(column)}, {_LONGEST_FETCHED})"
        return [cell for (cell,) in fetch_values(table, rows.tolist(), [text], [column])]

    def _own_contents(self, rows: Ints) -> list[list[ContentCell]]:
        """From the data's first column of texts that differ within the query."""
        table = self._loaded.table
        for name, kind in content_columns(self._loaded).items():
            column = table.names.index(name)
            if kind is not ContentKind.PICTURE and len(set(self._cells(column, self.rows[:_RANKS_AT_THE_TOP]))) > 1:
                return [[ContentCell(name, kind, cell)] for cell in self._cells(column, rows)]
        return [[] for _ in rows]


def describe_other_runs(splits: Sequence[Split], row: int) -> str:
    """Where the document stands in each."""
    return " ".join(f"{_standing_in(split, row)} in {split.detector.title}." for split in splits)


def _standing_in(split: Split, row: int) -> str:
    score = float(split.dataset.score[row])
    if np.isnan(score):
        return "Not retrieved"
    return f"Rank {int(score):,}" if split.detector.by_rank else f"Score {format_brief(score)}"


def _relevance(label: int, grade: str) -> str:
    if is_missing(grade) or label not in (POSITIVE, NEGATIVE):
        return "unjudged"
    word = "yes" if label == POSITIVE else "no"
    key = label_key(grade)
    is_telling = key.isdigit() and key != ("1" if label == POSITIVE else "0")
    return f"{word}, {key}" if is_telling else word
