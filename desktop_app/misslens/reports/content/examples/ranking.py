"""A search result among the other documents of its query, as a short table."""

import numpy as np

from misslens.core.text import shortened
from misslens.reports.content.table_spec import Column, ColumnKind, TableSpec
from misslens.review.content.joined_texts import JoinedTexts
from misslens.review.content.ranked_list import RankedList

_MOST_DOCUMENTS = 5
_LONGEST_TEXT = 70
_COLUMNS = (Column("Rank"), Column("Relevant", ColumnKind.TEXT), Column("Score"), Column("Document", ColumnKind.TEXT))


def ranking_table(ranked: RankedList, row: int, cutoff: float, texts: JoinedTexts) -> TableSpec:
    """The top of the list, both sides of the cut-off and the case itself. The stretches between them are counted."""
    stretches = ranked.digest(row, cutoff, _MOST_DOCUMENTS)
    documents = ranked.documents(np.array([places.start for places in stretches], int), texts)
    rows = []
    for places, document in zip(stretches, documents, strict=True):
        if len(places) > 1:
            rows.append(["…", "", "", f"{len(places):,} more, {ranked.count_relevant(places):,} relevant"])
            continue
        text = shortened(document.text or document.name, _LONGEST_TEXT)
        if ranked.rows[places.start] == row:
            text += " (this one)"
        rows.append([f"{document.rank:,}", document.relevance, document.score, text])
    return TableSpec(_COLUMNS, len(rows), rows.__getitem__)
