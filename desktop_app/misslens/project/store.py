"""Creates, opens and saves the project file. A record is committed before anyone is told of it."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

from misslens.core.errors import InputError
from misslens.project import layout, sqlite_file
from misslens.project.atomic import NameTakenError, atomic_write
from misslens.project.journal import CaseKey, Journal, Record, Review
from misslens.project.layout import APPLICATION_ID, FORMAT, RecordRow, RecordTable, Row
from misslens.project.setting_changes import with_changes
from misslens.project.stored_paths import path_exists
from misslens.settings.settings import Settings

__all__ = ["APPLICATION_ID", "FORMAT", "SUFFIX", "Project", "save_project"]

SUFFIX = ".misslens"


class _Bookmark(NamedTuple):
    """The last row that was read from a table. Its uid shows whether the file is still the same one."""

    seq: int
    uid: str

    @classmethod
    def from_row(cls, numbered_row: tuple[Any, ...]) -> "_Bookmark":
        return cls(seq=numbered_row[0], uid=numbered_row[1])


_NOTHING_READ = _Bookmark(seq=0, uid="")


class Project:
    """An open project file: the data's location, the settings and the journal.

    It holds no connection between operations, so threads, windows and network drives need no special care.
    """

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.journal = Journal()
        self._bookmarks = dict.fromkeys(RecordTable, _NOTHING_READ)
        self._sync_lock = threading.Lock()
        if not path_exists(path) or not path.is_file():
            raise InputError(f"{path} does not exist, or is not a file. Check the name and the folder.")

        self._check_format_without_touching()
        with self._transaction() as database:
            _check_integrity(database)
            state = self._read_state(database)
            self.data_path = state.data
            self.settings = self._parse_settings(state.options)
            self.view = state.view
            """Where the analyst left off. No figure depends on it."""
        self.refresh()

    @classmethod
    def create(
        cls,
        path: Path,
        data: Path | None,
        settings: Settings,
        records: Sequence[Record] = (),
        view: dict[str, Any] | None = None,
    ) -> "Project":
        """Writes a new project file. It appears whole or not at all, and never in the place of another file."""
        state_rows = layout.encode_state(path, data, settings, view or {})
        try:
            with atomic_write(path, overwrite=False) as draft:
                _write_draft(draft, state_rows, records)
        except sqlite3.Error as error:
            raise sqlite_file.explain_error(path, error, writing=True) from None
        return cls(path)

    def save(self, data: Path | None, settings: Settings, records: Sequence[Record] = ()) -> None:
        """Stores the data's location, the settings and the view, and appends these records."""
        # Settings that could not be read back would lock the reviews away, so they raise an error here.
        Settings().changed(**settings.stated())
        state_rows = layout.encode_state(self.path, data, settings, self.view)
        self._sync(state_rows=state_rows, records=records)
        self.data_path = data
        self.settings = settings

    def save_changes(self, *, before: Settings, after: Settings, data: Path | None = None) -> None:
        """Stores only the settings that differ between the two, and `data` if it is a new location.

        All else stays as the file has it now, which may be as another window has saved it.
        """
        with self._sync_lock, self._transaction(writing=True) as database:
            self._check_not_replaced(database)
            stored = self._read_state(database)
            settings = with_changes(self._parse_settings(stored.options), before=before, after=after)
            Settings().changed(**settings.stated())
            location = stored.data if data in (None, self.data_path) else data
            _insert_rows(database, layout.encode_state(self.path, location, settings, stored.view), [])
        self.data_path = data or self.data_path
        self.settings = after

    def save_view(self) -> None:
        with self._sync_lock, self._transaction(writing=True) as database:
            self._check_not_replaced(database)
            _insert_rows(database, [layout.encode_view(self.view)], [])

    def _read_state(self, database: sqlite3.Connection) -> layout.ProjectState:
        return layout.decode_state(self.path, database.execute("SELECT * FROM state").fetchall())

    def _check_not_replaced(self, database: sqlite3.Connection) -> None:
        for table in RecordTable:
            self._fetch_unread_rows(database, table)

    def save_as(self, path: Path, data: Path | None, settings: Settings) -> "Project":
        """Saves a copy and returns it. A project that is already at `path` keeps its records and gains these."""
        # A copy is the way out when this file is lost or damaged, so it must not depend on reading this file.
        with suppress(InputError):
            self.refresh()
        records = list(self.journal.by_uid.values())
        return save_project(path, data, settings, records, self.view)

    def append(self, records: Sequence[Record]) -> set[CaseKey]:
        """Saves all of the records or none. Returns the keys that they, or another window's new records, affect."""
        return self._sync(records=records)

    def refresh(self) -> set[CaseKey]:
        """Reads the records that were added since the last read, and returns the keys that they affect."""
        return self._sync()

    def _sync(self, *, state_rows: Sequence[Row] = (), records: Sequence[Record] = ()) -> set[CaseKey]:
        """Writes to the file, then brings the journal up to date with it.

        Both happen in one transaction, so that an error always means that nothing was saved.
        """
        record_rows = layout.encode_records(records)
        written_reviews = layout.reviews_by_row(records, record_rows)
        new_records: list[Record] = []
        new_bookmarks: dict[RecordTable, _Bookmark] = {}
        with self._sync_lock:
            with self._transaction(writing=bool(state_rows or record_rows)) as database:
                _insert_rows(database, state_rows, record_rows)
                for table in RecordTable:
                    unread_rows = self._fetch_unread_rows(database, table)
                    new_records += _decoded(table, unread_rows, written_reviews)
                    if unread_rows:
                        new_bookmarks[table] = _Bookmark.from_row(unread_rows[-1])
                new_records = layout.with_supplements_joined(new_records)
            self._bookmarks.update(new_bookmarks)
            if not new_records:
                return set()
            return self.journal.add(new_records)

    def _fetch_unread_rows(self, database: sqlite3.Connection, table: RecordTable) -> list[tuple[Any, ...]]:
        """The rows after the table's bookmark, each starting with its `seq`."""
        bookmark = self._bookmarks[table]
        rows = database.execute(f"SELECT * FROM {table} WHERE seq >= ? ORDER BY seq", [bookmark.seq]).fetchall()
        if bookmark == _NOTHING_READ:
            return rows
        if not rows or _Bookmark.from_row(rows[0]) != bookmark:
            raise InputError(
                f"{self.path.name} was replaced by another copy while it was open, and was left as it is. "
                "Save a copy under a new name to keep the reviews shown here, then merge the two."
            )
        return rows[1:]

    @contextmanager
    def _transaction(self, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
        """Commits if the block succeeds. A failure of SQLite, or of decoding a row, becomes an InputError."""
        try:
            with closing(sqlite_file.connect(self.path, "mode=rw")) as database, database:
                # Deleting the rollback journal is the commit, and only EXTRA makes that survive a power cut.
                database.execute("PRAGMA synchronous = EXTRA")
                database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                self._check_format(database)
                yield database
        except InputError:
            raise
        except (sqlite3.Error, ValueError, LookupError, TypeError) as error:
            raise sqlite_file.explain_error(self.path, error, writing=writing) from None

    def _check_format_without_touching(self) -> None:
        """An ordinary connection lets SQLite repair or checkpoint the file, which may be another program's."""
        with suppress(sqlite3.Error), closing(sqlite_file.connect(self.path, "mode=ro&immutable=1")) as database:
            self._check_format(database)

    def _check_format(self, database: sqlite3.Connection) -> None:
        application_id = _read_pragma(database, "application_id")
        file_format = _read_pragma(database, "user_version")
        if application_id != APPLICATION_ID:
            raise InputError(f"{self.path.name} is not a MissLens project. It was left as it is.")
        if file_format > FORMAT:
            raise self._newer_version_error(f"format {file_format}; this one reads up to {FORMAT}")

    def _parse_settings(self, options: dict[str, Any]) -> Settings:
        known_names = {field.name for field in fields(Settings)}
        unknown_names = options.keys() - known_names
        if unknown_names:
            raise self._newer_version_error(f"this one has no setting {min(unknown_names)}")
        try:
            return Settings().changed(**options)
        except InputError as error:
            raise InputError(
                f"{self.path.name} has a setting that this MissLens cannot use. {error.cause} It was left as it is."
            ) from None

    def _newer_version_error(self, evidence: str) -> InputError:
        return InputError(
            f"{self.path.name} was saved by a newer MissLens ({evidence}). "
            "It was left as it is. Upgrade MissLens to open it."
        )


def save_project(
    path: Path,
    data: Path | None,
    settings: Settings,
    records: Sequence[Record] = (),
    view: dict[str, Any] | None = None,
) -> Project:
    """Saves to the project at `path`, creating it if there is none, and returns it."""
    if path.suffix.lower() != SUFFIX:
        raise InputError(f"A project's name must end in {SUFFIX}, and {path.name} does not.")
    if not path_exists(path):
        # If another window creates it first, this one saves to that window's project.
        with suppress(NameTakenError):
            return Project.create(path, data, settings, records, view)
    project = Project(path)
    project.view |= view or {}
    project.save(data, settings, records)
    return project


def _decoded(table: RecordTable, numbered_rows: Sequence[Row], written_reviews: dict[Row, Review]) -> Iterator[Record]:
    """A review that was written a moment ago needs no decoding, and has its supplements already."""
    for numbered_row in numbered_rows:
        row = numbered_row[1:]
        review = written_reviews.get(row)
        if review is None:
            yield layout.decode_record(table, row)
        elif table is RecordTable.REVIEWS:
            yield review


def _write_draft(draft: Path, state_rows: Sequence[Row], records: Sequence[Record]) -> None:
    record_rows = layout.encode_records(records)
    with closing(sqlite3.connect(draft)) as database, database:
        # A failed draft is thrown away, so it needs no rollback journal on disk.
        database.executescript(f"PRAGMA journal_mode = MEMORY; {layout.SCHEMA}")
        _insert_rows(database, state_rows, record_rows)


def _insert_rows(database: sqlite3.Connection, state_rows: Sequence[Row], record_rows: Sequence[RecordRow]) -> None:
    """Overwrites the state, and skips any record whose uid is already stored."""
    for row in state_rows:
        database.execute("INSERT OR REPLACE INTO state VALUES (?, ?, ?)", row)
    for table, row in record_rows:
        placeholders = ", ".join("?" * len(row))
        database.execute(f"INSERT INTO {table} VALUES (NULL, {placeholders}) ON CONFLICT DO NOTHING", row)


def _check_integrity(database: sqlite3.Connection) -> None:
    first_problem = _read_pragma(database, "integrity_check(1)")
    if first_problem != "ok":
        raise sqlite3.DatabaseError(first_problem.splitlines()[-1])


def _read_pragma(database: sqlite3.Connection, pragma: str) -> Any:
    return database.execute(f"PRAGMA {pragma}").fetchone()[0]
