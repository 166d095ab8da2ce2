"""All that one case has to read or to look at, from its own row and from the files of texts."""

from typing import NamedTuple

import numpy as np

from misslens.evaluation.data.case_ref import CaseRef, CaseRefs
from misslens.reading.loading import LoadedData
from misslens.review.case_rows import first_rows
from misslens.review.content.cells import ContentCell, fetch_content
from misslens.review.content.joined_texts import JoinedTexts, Subject, id_columns
from misslens.review.content.kinds import ContentKind, content_columns

_MOST_PICTURES = 4
_MOST_TEXTS = 8


class CaseCells(NamedTuple):
    """A case's content. A column beyond the limits is left to be listed with the ordinary ones."""

    pictures: list[ContentCell]
    texts: list[ContentCell]
    columns: list[str]
    """The data's columns that these came from."""


def case_cells(loaded: LoadedData, case: CaseRef, joined: JoinedTexts, *, blind: bool = False) -> CaseCells:
    if case.is_incident and loaded.dataset.log is not None:
        # A logged incident is not its first row.
        return CaseCells([], [], [])
    (row,) = first_rows(loaded, CaseRefs.of([case])).tolist()
    kinds = content_columns(loaded, blind=blind)
    picture_names = [name for name, kind in kinds.items() if kind is ContentKind.PICTURE][:_MOST_PICTURES]
    text_names = [name for name, kind in kinds.items() if kind is not ContentKind.PICTURE][:_MOST_TEXTS]
    names = [*picture_names, *text_names]
    cells = fetch_content(loaded.table, {name: kinds[name] for name in names}, row)
    texts = [
        *_joined_cells(loaded, joined, Subject.QUERIES, row, blind=blind),
        *cells[len(picture_names) :],
        *_joined_cells(loaded, joined, Subject.DOCUMENTS, row, blind=blind),
        *_joined_cells(loaded, joined, Subject.CASES, row, blind=blind),
    ]
    return CaseCells(cells[: len(picture_names)], texts, names)


def _joined_cells(
    loaded: LoadedData, joined: JoinedTexts, subject: Subject, row: int, *, blind: bool
) -> list[ContentCell]:
    """In a search, the first cell is headed by the id of its query or document."""
    if not joined.has(subject):
        return []
    (cells,) = joined.cells(loaded.table, subject, np.array([row]), blind=blind)
    if not cells:
        cells = [ContentCell("text", ContentKind.TEXT, "", if_empty="The files of texts have none for this id.")]
    if subject is not Subject.CASES:
        noun = "query" if subject is Subject.QUERIES else "document"
        cells[0] = cells[0]._replace(name=f"{noun} {loaded.table.cell(id_columns(loaded)[subject], row)}")
    return cells


def subjects_without_texts(loaded: LoadedData, joined: JoinedTexts) -> list[Subject]:
    """What a search has only the ids of. Data with texts of its own is taken to have all that it needs."""
    if loaded.dataset.query is None or content_columns(loaded):
        return []
    return [subject for subject in (Subject.DOCUMENTS, Subject.QUERIES) if not joined.has(subject)]
