"""Texts that are kept in other files, matched by id to the documents and queries of a search, or to any cases.

They are only shown. The table does not gain them, so no figure and no case's key depends on them.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Ints
from misslens.core.errors import InputError
from misslens.core.formatting import format_count, quoted
from misslens.core.row_work import visits_rows
from misslens.core.text import looks_like_number
from misslens.reading.columns.categories import id_sql
from misslens.reading.engine.table import Table
from misslens.reading.loading import LoadedData
from misslens.reading.search.corpus import Corpus, read_corpus
from misslens.reading.search.run_columns import DOCUMENT_NAMES, QUERY_NAMES, run_together
from misslens.review.content.cells import ContentCell
from misslens.review.content.kinds import ContentKind, kind_of, tells_verdict
from misslens.review.source_rows import rows_condition

_NO_TEXT = -1
_MOST_TEXT_COLUMNS = 4
_CLEAR_SHARE = 0.5
_TITLE_NAMES = ("title", "text", "subject")
_QUERY_FILE_NAME = re.compile(r"quer(y|ies)|topic|question", re.IGNORECASE)
_DOCUMENT_FILE_NAME = re.compile(r"corpus|collection|doc|passage", re.IGNORECASE)


class Subject(StrEnum):
    """What a file's texts are of."""

    CASES = "cases"
    DOCUMENTS = "documents"
    QUERIES = "queries"


class _Match(NamedTuple):
    """How many of the ids in one of the data's columns a file has."""

    subject: Subject
    found: int
    wanted: int

    @property
    def share(self) -> float:
        return self.found / max(1, self.wanted)


@dataclass(frozen=True, eq=False)
class TextsFile:
    """One file's texts, and which of them belongs to each row of the data."""

    corpus: Corpus
    subject: Subject
    kinds: tuple[ContentKind, ...]
    place_by_row: Ints
    account: str
    """A sentence on what was matched."""


class JoinedTexts(NamedTuple):
    """The files that could be matched, and why each of the others could not."""

    files: tuple[TextsFile, ...] = ()
    problems: tuple[tuple[str, str], ...] = ()
    """A path, and a sentence."""

    def has(self, subject: Subject) -> bool:
        return any(file.subject is subject for file in self.files)

    def cells(self, table: Table, subject: Subject, rows: Ints, *, blind: bool = False) -> list[list[ContentCell]]:
        """For each row, the filled cells from the first file that has any."""
        cells: list[list[ContentCell]] = [[] for _ in rows]
        for file in self.files:
            if file.subject is subject:
                from_file = _fetch(table, file, rows, blind=blind)
                cells = [earlier or later for earlier, later in zip(cells, from_file, strict=True)]
        return cells


def id_columns(loaded: LoadedData) -> dict[Subject, int]:
    """The column by whose ids each subject gets its texts. A compound id gives none."""
    query = loaded.settings.query
    own_names = [name for name in loaded.settings.id if name != query]
    columns = {}
    if len(own_names) == 1:
        columns[Subject.DOCUMENTS if query else Subject.CASES] = loaded.table.find_column(own_names[0])
    if query:
        columns[Subject.QUERIES] = loaded.table.find_column(query)
    return columns


@visits_rows
def join_texts(loaded: LoadedData, paths: Sequence[str]) -> JoinedTexts:
    """A file that cannot be used does not keep the others from showing."""
    files = []
    problems = []
    for path in paths:
        try:
            files.append(_cached_join(loaded.table, id_columns(loaded), Path(path)))
        except InputError as error:
            problems.append((path, error.cause))
    return JoinedTexts(tuple(files), tuple(problems))


def _cached_join(table: Table, columns: dict[Subject, int], path: Path) -> TextsFile:
    if not columns:
        raise InputError(f"The texts of {path.name} are matched by id. Choose one column as the case id.")
    try:
        changed_at = path.stat().st_mtime_ns
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    return table.cached(("texts", path, changed_at, *columns.items()), lambda: _join(table, columns, path))


def _join(table: Table, columns: dict[Subject, int], path: Path) -> TextsFile:
    held = table.hold(columns.values())
    ids = {subject: f"nullif({id_sql(table, [column])}, '')" for subject, column in columns.items()}
    wanted_sql = " UNION ".join(f"SELECT {case_id} FROM {held}" for case_id in ids.values())
    # The names query and document are MissLens's own for a run, and a file is as likely to give them to its texts.
    own_names = [run_together(table.names[columns[Subject.CASES]])] if Subject.CASES in columns else []
    corpus = read_corpus(table.database, path, wanted_sql, own_names, _pick_texts)

    matches = []
    for subject, case_id in ids.items():
        distinct_ids = f"(SELECT DISTINCT {case_id} AS id FROM {held})"
        counts = f"count(*) FILTER (id IN (SELECT id FROM {corpus.lease.name})), count(id)"
        matches.append(_Match(subject, *table.database.rows(f"SELECT {counts} FROM {distinct_ids}")[0]))
    match = _likeliest(matches, corpus)
    if not match.found:
        own_id = table.cell(columns[match.subject], 0)
        raise InputError(
            f"No id in {corpus.name} matches: its ids look like {quoted(corpus.first_id)}, and those of the "
            f"{match.subject} like {quoted(own_id)}. Ids are compared as written."
        )

    first_places = f"(SELECT id, min(rowid) AS place FROM {corpus.lease.name} GROUP BY id)"
    data_ids = f"(SELECT rowid AS source_row, {ids[match.subject]} AS id FROM {held})"
    rows, places = table.database.arrays(f"SELECT source_row, place FROM {data_ids} JOIN {first_places} USING (id)")
    place_by_row = np.full(table.database.scalar(f"SELECT count(*) FROM {held}"), _NO_TEXT, np.int32)
    place_by_row[rows] = places
    named_samples = zip(corpus.text_names, corpus.samples, strict=True)
    kinds = tuple(_readable_kind(name, sample) or ContentKind.TEXT for name, sample in named_samples)
    return TextsFile(corpus, match.subject, kinds, place_by_row, _account(table, corpus, match))


def _readable_kind(name: str, sample: Sequence[str]) -> ContentKind | None:
    kind = kind_of(name, sample)
    return None if kind is ContentKind.PICTURE else kind


def _pick_texts(names: Sequence[str], samples: Sequence[Sequence[str]]) -> list[int]:
    """The columns with content and their titles. Failing those, the columns with any words."""
    positions = range(len(names))
    picked = [
        position
        for position in positions
        if run_together(names[position]) in _TITLE_NAMES or _readable_kind(names[position], samples[position])
    ]
    if not picked:
        picked = [position for position in positions if _has_words(samples[position])]
    return picked[:_MOST_TEXT_COLUMNS]


def _has_words(sample: Sequence[str]) -> bool:
    return any(cell.strip() and not looks_like_number(cell) for cell in sample)


def _likeliest(matches: Sequence[_Match], corpus: Corpus) -> _Match:
    """Queries and documents are often both numbered from 0, so that one file can match both."""
    if len(matches) == 1:
        return matches[0]
    documents, queries = matches
    id_name = run_together(corpus.id_name)
    if id_name in QUERY_NAMES:
        return queries
    if id_name in DOCUMENT_NAMES:
        return documents
    is_named_for_queries = bool(_QUERY_FILE_NAME.search(corpus.name))
    if is_named_for_queries != bool(_DOCUMENT_FILE_NAME.search(corpus.name)):
        return queries if is_named_for_queries else documents
    return documents if documents.share >= min(_CLEAR_SHARE, queries.share) else queries


def _account(table: Table, corpus: Corpus, match: _Match) -> str:
    account = f"{corpus.name} has texts for {match.found:,} of the {match.wanted:,} {match.subject}."
    repeated_ids = f"SELECT id FROM {corpus.lease.name} GROUP BY id HAVING count(*) > 1"
    repeated = table.database.scalar(f"SELECT count(*) FROM ({repeated_ids})")
    if repeated:
        account += f" {format_count(repeated, 'id has', 'ids have')} several, of which the first is shown."
    return account


def _fetch(table: Table, file: TextsFile, rows: Ints, *, blind: bool) -> list[list[ContentCell]]:
    corpus = file.corpus
    places = file.place_by_row[rows].tolist()
    wanted_places = set(places) - {_NO_TEXT}
    texts_by_place = {}
    if wanted_places:
        sql = f"SELECT rowid, * EXCLUDE (id) FROM {corpus.lease.name} WHERE {rows_condition(wanted_places)}"
        texts_by_place = {place: texts for place, *texts in table.database.rows(sql)}
    columns = list(zip(corpus.text_names, file.kinds, corpus.samples, strict=True))
    hidden_names = {name for name, kind, sample in columns if blind and tells_verdict(name, kind, sample)}
    cells = []
    for place in places:
        named_texts = zip(corpus.text_names, file.kinds, texts_by_place.get(place, ()), strict=False)
        cells.append([ContentCell(*cell) for cell in named_texts if cell[2] and cell[0] not in hidden_names])
    return cells
