"""The key of a source row: its id while that is its alone, and otherwise its content.

The text of every key is part of the project format.
"""

import json
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Ints, Mask
from misslens.core.row_work import visits_rows
from misslens.core.text import name_key
from misslens.project.records import CaseKey
from misslens.reading.columns.categories import id_hashes, id_sql
from misslens.reading.columns.id_columns import guess_id, is_row_index
from misslens.reading.engine.table import Table
from misslens.reading.joining.row_pairing import occurrence_numbers
from misslens.review.source_rows import content_digests, fetch_values

BY_ID = "id"
BY_CONTENT = "row"
"""A row key's scheme is a JSON object that maps one of these two to the names of the columns used."""

_CONTENT_KEY = re.compile(r"row-(?P<row>[0-9]{1,15})-(?P<digest>[0-9a-f]{16})(?:-(?P<twin>[1-9][0-9]*))?")
_SIEVE_SIZE = 2**22


class ContentKey(NamedTuple):
    """The parts of the key of a row that goes by its content."""

    row: int
    """Where the row was when the key was made. It is only a hint."""
    digest: int
    twin_number: int
    """0 for a row whose content is its alone. Identical rows are told apart by their order, from 1."""

    @classmethod
    def parse(cls, text: str) -> "ContentKey | None":
        match = _CONTENT_KEY.fullmatch(text)
        if match is None:
            return None
        return cls(row=int(match["row"]) - 1, digest=int(match["digest"], 16), twin_number=int(match["twin"] or 0))

    @property
    def text(self) -> str:
        twin_suffix = f"-{self.twin_number}" if self.twin_number else ""
        return f"row-{self.row + 1}-{self.digest:016x}{twin_suffix}"


class RowKeys:
    """Gives the rows of one table their keys.

    It keeps each array that takes a pass over the rows, because the table's cache may drop them at any time.
    """

    def __init__(self, table: Table, named_id: tuple[str, ...], content_among: Iterable[int] | None = None) -> None:
        self.table = table
        self.id_is_named = bool(named_id)
        """False when the id column is a guess, or there is none."""
        self.id_names = named_id
        self.id_columns = [table.find_column(name) for name in named_id]
        guessed_id = None if named_id else guess_id(table)
        if guessed_id:
            self.id_names = (guessed_id,)
            self.id_columns = [table.names.index(guessed_id)]
        self.id_scheme = _scheme(BY_ID, self.id_names)

        candidates = table.written_columns if content_among is None else content_among
        content_columns = [column for column in candidates if not is_row_index(table, column)]
        self.content_columns = sorted(content_columns, key=lambda column: name_key(table.names[column]))
        self.content_scheme = _scheme(BY_CONTENT, [table.names[column] for column in self.content_columns])

    def prepare(self) -> None:
        """Does the work that visits every row, unless it is done already."""
        if self.any_row_goes_by_content:
            self.prepare_content()

    def prepare_content(self) -> None:
        _ = self._digests
        _ = self.twin_numbers

    def keys_of(self, rows: Sequence[int]) -> dict[int, CaseKey]:
        keys = self._id_keys([row for row in rows if self._goes_by_id(row)])
        return keys | self.content_keys_of([row for row in rows if row not in keys])

    def _goes_by_id(self, row: int) -> bool:
        return bool(self.id_columns) and not self._lacks_id[row]

    def _id_keys(self, rows: list[int]) -> dict[int, CaseKey]:
        if not rows:
            return {}
        ids = fetch_values(self.table, rows, [id_sql(self.table, self.id_columns)], self.id_columns)
        return {row: CaseKey(self.id_scheme, text) for row, (text,) in zip(rows, ids, strict=True)}

    def content_keys_of(self, rows: list[int]) -> dict[int, CaseKey]:
        if not rows:
            return {}
        digests = self._digests[rows].tolist()
        twin_numbers = self.twin_numbers[rows].tolist()
        contents = map(ContentKey, rows, digests, twin_numbers)
        return {content.row: CaseKey(self.content_scheme, content.text) for content in contents}

    @cached_property
    def any_row_goes_by_content(self) -> bool:
        return not self.id_columns or bool(self._lacks_id.any())

    @cached_property
    def _lacks_id(self) -> Mask:
        cache_key = ("without id", tuple(self.id_columns), self.id_is_named)
        return self.table.cached(cache_key, self._find_rows_lacking_id)

    @visits_rows
    def _find_rows_lacking_id(self) -> Mask:
        hashes = id_hashes(self.table, self.id_columns)
        is_empty = hashes == 0
        lacks_id: Mask = _is_repeated(hashes) | is_empty
        if self.id_is_named or name_key(self.id_names[0]) == "id":
            return lacks_id
        # A guessed column with repeats, such as customer_id, may name another case in the next export.
        has_repeats = (lacks_id & ~is_empty).any()
        return np.ones(len(hashes), bool) if has_repeats else lacks_id

    @cached_property
    @visits_rows
    def _digests(self) -> Ints:
        return content_digests(self.table, self.content_columns)

    @cached_property
    def twin_numbers(self) -> Ints:
        """Each row's `ContentKey.twin_number`."""
        return self.table.cached(("twin numbers", *self.content_columns), self._number_twins)

    @visits_rows
    def _number_twins(self) -> Ints:
        return number_twins(self._digests)


def number_twins(digests: Ints) -> Ints:
    """The `ContentKey.twin_number` of rows in file order."""
    is_twin = _is_repeated(digests)
    numbers = np.zeros(len(is_twin), np.int32)
    if is_twin.any():
        numbers[is_twin] = occurrence_numbers(digests[is_twin]) + 1
    return numbers


def is_among(hashes: Ints, wanted: Ints) -> Mask:
    """As `np.isin`, but a sieve on the low bits spares most rows the search."""
    low_bits = hashes.dtype.type(_SIEVE_SIZE - 1)
    sieve = np.zeros(_SIEVE_SIZE, bool)
    sieve[wanted & low_bits] = True
    matches: Mask = sieve[hashes & low_bits]
    matches[matches] = np.isin(hashes[matches], wanted)
    return matches


def _is_repeated(hashes: Ints) -> Mask:
    ordered = np.sort(hashes)
    repeats = ordered[1:][ordered[1:] == ordered[:-1]]
    return is_among(hashes, np.unique(repeats))


def _scheme(kind: str, column_names: Sequence[str]) -> str:
    return json.dumps({kind: [name_key(name) for name in column_names]})
