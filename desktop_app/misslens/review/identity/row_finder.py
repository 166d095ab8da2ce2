"""Finds the rows that stored keys name, in data that may have changed since. A key that fits two rows fits none."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from misslens.core.arrays import Ints
from misslens.core.row_work import visits_rows
from misslens.core.text import name_key
from misslens.reading.columns.categories import id_sql
from misslens.reading.engine.database import sql_literal
from misslens.review.identity.row_keys import BY_CONTENT, BY_ID, ContentKey, RowKeys, is_among
from misslens.review.source_rows import content_digests, content_digests_of_rows


class RowFinder:
    """The inverse of `RowKeys`, which also reads the keys that were made from other columns than today's."""

    def __init__(self, row_keys: RowKeys) -> None:
        self._row_keys = row_keys
        self._table = row_keys.table

    @visits_rows
    def find_rows(self, scheme: str, texts: set[str]) -> dict[str, int]:
        """The row of each of these keys of one scheme. A key that names no single row is left out."""
        ((kind, column_names),) = json.loads(scheme).items()
        if kind == BY_ID:
            return self._find_by_id(column_names, texts)
        if kind == BY_CONTENT:
            return self._find_by_content(column_names, texts)
        return {}

    def _columns_named(self, names: Sequence[str], among: Iterable[int]) -> list[int] | None:
        """None if one is missing. Columns of one name are taken in their order."""
        unused_by_name = defaultdict[str, list[int]](list)
        for column in among:
            unused_by_name[name_key(self._table.names[column])].append(column)
        columns = []
        for name in names:
            if not unused_by_name[name]:
                return None
            columns.append(unused_by_name[name].pop(0))
        return columns

    def _find_by_id(self, column_names: Sequence[str], texts: set[str]) -> dict[str, int]:
        columns = self._id_columns(column_names)
        if columns is None:
            return {}
        table = self._table
        wanted = f"SELECT unnest(CAST(CAST({sql_literal(json.dumps(list(texts)))} AS JSON) AS VARCHAR[]))"
        rows = f"SELECT rowid AS place, {id_sql(table, columns)} AS name FROM {table.hold(columns)}"
        query = f"SELECT name, min(place) FROM ({rows}) WHERE name IN ({wanted}) GROUP BY name HAVING count(*) = 1"
        return dict(table.database.rows(query))

    def _id_columns(self, stored_names: Sequence[str]) -> list[int] | None:
        """The columns that now hold the ids which were read from columns of these names."""
        current_names = [name_key(name) for name in self._row_keys.id_names]
        if stored_names == current_names:
            return self._row_keys.id_columns
        columns = self._columns_named(stored_names, self._table.all_columns)
        if columns is not None:
            return columns
        # The id column was renamed only if the analyst has named one in its place: a guess could be any other id.
        if not self._row_keys.id_is_named or len(stored_names) != len(current_names):
            return None
        for stored_name, current_name in zip(stored_names, current_names, strict=True):
            if stored_name != current_name and self._table.has_column(stored_name):
                return None
        return self._row_keys.id_columns

    def _find_by_content(self, column_names: Sequence[str], texts: set[str]) -> dict[str, int]:
        columns = self._columns_named(column_names, self._row_keys.content_columns)
        if not columns:
            return {}
        contents = {}
        for text in texts:
            content = ContentKey.parse(text)
            if content is not None:
                contents[text] = content
        # Most files are opened again unchanged, and looking where each row was spares digesting them all.
        unmoved = self._find_unmoved(columns, contents)
        moved = {text: content for text, content in contents.items() if text not in unmoved}
        if not moved:
            return unmoved
        return unmoved | self._search_all_rows(columns, moved)

    def _find_unmoved(self, columns: list[int], contents: dict[str, ContentKey]) -> dict[str, int]:
        if columns != self._row_keys.content_columns:
            return {}
        unique = {text: content for text, content in contents.items() if not content.twin_number}
        if not unique:
            return {}
        digest_by_row = content_digests_of_rows(self._table, [content.row for content in unique.values()], columns)
        return {
            text: content.row for text, content in unique.items() if digest_by_row.get(content.row) == content.digest
        }

    def _search_all_rows(self, columns: list[int], contents: dict[str, ContentKey]) -> dict[str, int]:
        digests = content_digests(self._table, columns)
        wanted_digests = np.array([content.digest for content in contents.values()], np.uint64)
        candidates = np.flatnonzero(is_among(digests, wanted_digests))
        candidates = candidates[np.argsort(digests[candidates], kind="stable")]
        candidate_digests = digests[candidates]
        has_same_columns = columns == self._row_keys.content_columns

        row_by_text = {}
        for text, content in contents.items():
            start = candidate_digests.searchsorted(np.uint64(content.digest), "left")
            stop = candidate_digests.searchsorted(np.uint64(content.digest), "right")
            alike_rows = candidates[start:stop]
            occurrence = max(content.twin_number, 1)
            if len(alike_rows) < occurrence:
                continue
            if has_same_columns or self._are_still_alike(alike_rows, content):
                row_by_text[text] = int(alike_rows[occurrence - 1])
        return row_by_text

    def _are_still_alike(self, rows: Ints, content: ContentKey) -> bool:
        """Once a new column tells identical rows apart, nothing says which of them was reviewed."""
        if len(rows) == 1:
            return not content.twin_number
        return int(self._row_keys.twin_numbers[rows[-1]]) == len(rows)
