"""The keys of a few rows that have times, without a digest of every row."""

import numpy as np

from misslens.core.arrays import Ints
from misslens.core.row_work import visits_rows
from misslens.project.records import CaseKey
from misslens.reading.loading import LoadedData
from misslens.review.column_order import MAX_LISTED_ROWS
from misslens.review.identity.row_keys import ContentKey, RowKeys, number_twins
from misslens.review.source_rows import content_digests_of_rows


class TimedRowKeys(RowKeys):
    """The same keys. Identical rows have one time, so only the rows at those times can be a row's twins."""

    def __init__(self, loaded: LoadedData) -> None:
        super().__init__(loaded.table, loaded.settings.id)
        content_names = [loaded.table.names[column] for column in self.content_columns]
        self._times = loaded.dataset.times if loaded.settings.time in content_names else None

    @visits_rows
    def content_keys_of(self, rows: list[int]) -> dict[int, CaseKey]:
        if not rows or self._times is None:
            return super().content_keys_of(rows)
        wall = self._times.wall
        at_those_times = np.flatnonzero(np.isin(wall, wall[rows]))
        if len(at_those_times) > MAX_LISTED_ROWS:
            return super().content_keys_of(rows)
        digest_by_row = content_digests_of_rows(self.table, at_those_times.tolist(), self.content_columns)
        ordered_rows = sorted(digest_by_row)
        digests: Ints = np.array([digest_by_row[row] for row in ordered_rows], np.uint64)
        twin_by_row = dict(zip(ordered_rows, number_twins(digests).tolist(), strict=True))
        contents = (ContentKey(row, digest_by_row[row], twin_by_row[row]) for row in rows)
        return {content.row: CaseKey(self.content_scheme, content.text) for content in contents}
