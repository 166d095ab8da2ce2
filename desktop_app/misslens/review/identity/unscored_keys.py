"""Keys by content that leave out the scores, for a frame without ids that is scored again and again."""

from functools import cached_property

from misslens.project.records import CaseKey
from misslens.reading.loading import LoadedData
from misslens.reading.sources import FrameSource
from misslens.review.identity.evidence_columns import EvidenceColumn, Kind, row_columns
from misslens.review.identity.row_keys import RowKeys

_LEAST_VARIED_COLUMNS = 2
_MOST_SHARE_OF_TWINS = 0.001
"""Where more rows than this are alike, an unrelated row of other data may well be too."""


class UnscoredKeys:
    """Keys made of the columns that describe a case. A row gets one only if they tell it from any other."""

    def __init__(self, loaded: LoadedData, row_keys: RowKeys) -> None:
        self._row_keys = row_keys
        joined = loaded.opened.joined
        own_names = loaded.table.names if joined is None else joined.scores_file_columns
        self._columns = {
            index: column
            for index, column in row_columns(loaded, row_keys.id_names).items()
            if column.kind is not Kind.OUTPUT and column.name in own_names and index in row_keys.content_columns
        }
        self._keys = RowKeys(loaded.table, (), content_among=self._columns)
        self.scheme = self._keys.content_scheme

    @classmethod
    def of(cls, loaded: LoadedData, row_keys: RowKeys) -> "UnscoredKeys | None":
        source = loaded.source
        return cls(loaded, row_keys) if isinstance(source, FrameSource) and source.may_be_rescored else None

    def prepare(self) -> None:
        _ = self._are_usable

    def in_place_of(self, key_by_row: dict[int, CaseKey]) -> dict[int, CaseKey]:
        """The same rows' keys. An id stays, and so does the key of a row that only its score tells from another."""
        rows = [row for row, key in key_by_row.items() if key.scheme == self._row_keys.content_scheme]
        if not rows or not self._are_usable:
            return key_by_row
        return key_by_row | self._keys.content_keys_of([row for row in rows if not self._keys.twin_numbers[row]])

    @cached_property
    def _are_usable(self) -> bool:
        varied = [column for column in self._columns.values() if column.kind is not Kind.CATEGORY]
        has_name = any(map(_names_a_case, varied))
        if not self._row_keys.any_row_goes_by_content or not (has_name or len(varied) >= _LEAST_VARIED_COLUMNS):
            return False
        self._keys.prepare_content()
        return has_name or bool((self._keys.twin_numbers > 0).mean() <= _MOST_SHARE_OF_TWINS)


def _names_a_case(column: EvidenceColumn) -> bool:
    """A text or a path does, unlike an amount or a day, which unrelated cases share by chance."""
    distinct = set(column.sample)
    has_words = sum(any(map(str.isalpha, cell)) for cell in distinct) > len(distinct) / 2
    is_varied = len(distinct) > len(column.sample) / 2
    return column.kind is Kind.DEFINING and not column.is_time and is_varied and has_words
