"""Reads the records that a project's file has gained, from this window or another."""

import sqlite3
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from misslens.core.errors import InputError
from misslens.project import layout
from misslens.project.layout import RecordTable, Row
from misslens.project.records import Record, Review


class _Bookmark(NamedTuple):
    """The last row that was read from a table. Its uid shows whether the file is still the same one."""

    seq: int
    uid: str

    @classmethod
    def from_row(cls, numbered_row: tuple[Any, ...]) -> "_Bookmark":
        return cls(seq=numbered_row[0], uid=numbered_row[1])


_NOTHING_READ = _Bookmark(seq=0, uid="")


class UnreadRecords(NamedTuple):
    """The records after the bookmarks, and the bookmarks that follow them."""

    records: list[Record]
    bookmarks: dict[RecordTable, _Bookmark]


class RecordReader:
    """Keeps a bookmark in each table, and refuses a file in which one is gone."""

    def __init__(self, file_name: str) -> None:
        self._file_name = file_name
        self._bookmarks = dict.fromkeys(RecordTable, _NOTHING_READ)

    def unread(self, database: sqlite3.Connection, written_reviews: dict[Row, Review]) -> UnreadRecords:
        """It moves no bookmark, since the transaction may yet fail."""
        records: list[Record] = []
        bookmarks = {}
        for table in RecordTable:
            rows = self._unread_rows(database, table)
            records += _decoded(table, rows, written_reviews)
            if rows:
                bookmarks[table] = _Bookmark.from_row(rows[-1])
        return UnreadRecords(layout.with_supplements_joined(records), bookmarks)

    def mark_as_read(self, unread: UnreadRecords) -> None:
        self._bookmarks.update(unread.bookmarks)

    def check_is_same_file(self, database: sqlite3.Connection) -> None:
        for table in RecordTable:
            self._unread_rows(database, table)

    def _unread_rows(self, database: sqlite3.Connection, table: RecordTable) -> list[tuple[Any, ...]]:
        """The rows after the table's bookmark, each starting with its `seq`."""
        bookmark = self._bookmarks[table]
        rows = database.execute(f"SELECT * FROM {table} WHERE seq >= ? ORDER BY seq", [bookmark.seq]).fetchall()
        if bookmark == _NOTHING_READ:
            return rows
        if not rows or _Bookmark.from_row(rows[0]) != bookmark:
            raise InputError(
                f"{self._file_name} was replaced by another copy while it was open, and was left as it is. "
                "Save a copy under a new name to keep the reviews shown here, then merge the two."
            )
        return rows[1:]


def _decoded(table: RecordTable, numbered_rows: Sequence[Row], written_reviews: dict[Row, Review]) -> Iterator[Record]:
    """A review that was written a moment ago needs no decoding, and has its supplements already."""
    for numbered_row in numbered_rows:
        row = numbered_row[1:]
        review = written_reviews.get(row)
        if review is None:
            yield layout.decode_record(table, row)
        elif table is RecordTable.REVIEWS:
            yield review
