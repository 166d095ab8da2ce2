"""The SQLite file of a project: its transactions, its format, and the reading and writing of its state."""

import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from misslens.core.errors import InputError
from misslens.project import layout, sqlite_file
from misslens.project.atomic import atomic_write
from misslens.project.layout import APPLICATION_ID, FORMAT, RecordRow, Row
from misslens.project.migration import migrate
from misslens.project.records import Record
from misslens.project.state import ProjectState
from misslens.project.state_rows import decode_state, encode_state
from misslens.settings.settings import SPECS

StateChange = Callable[[ProjectState], ProjectState]


class ProjectFile:
    """Reads every format as it is. The first write brings an earlier one up to date."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def create(self, state: ProjectState, records: Sequence[Record]) -> None:
        try:
            with atomic_write(self._path, overwrite=False) as draft:
                self._write_draft(draft, state, records)
        except sqlite3.Error as error:
            raise sqlite_file.explain_error(self._path, error, writing=True) from None

    def _write_draft(self, draft: Path, state: ProjectState, records: Sequence[Record]) -> None:
        with closing(sqlite3.connect(draft)) as database, database:
            # A failed draft is thrown away, so it needs no rollback journal on disk.
            database.executescript(f"PRAGMA journal_mode = MEMORY; {layout.SCHEMA}")
            self._write_state(database, state)
            self.insert_records(database, layout.encode_records(records))

    def open(self) -> ProjectState:
        """Checks that the file is a sound project, and reads its state."""
        # An ordinary connection lets SQLite repair or checkpoint the file, which may be another program's.
        with suppress(sqlite3.Error), closing(sqlite_file.connect(self._path, "mode=ro&immutable=1")) as database:
            self._check_format(database)
        with self.transaction() as database:
            first_problem = _read_pragma(database, "integrity_check(1)")
            if first_problem != "ok":
                raise sqlite3.DatabaseError(first_problem.splitlines()[-1])
            return self._read_state(database)

    def glance(self, *, mentioning: str = "") -> ProjectState | None:
        """The state, unchecked and without touching the file.

        None unless it is a project of the present format that has the text `mentioning`, which is quick to tell.
        """
        with suppress(sqlite3.Error, OSError, ValueError, LookupError, TypeError):
            if not self._path.is_file():
                return None
            with closing(sqlite_file.connect(self._path, "mode=ro&immutable=1")) as database:
                if _format_of(database) != FORMAT:
                    return None
                rows = database.execute("SELECT * FROM state").fetchall()
            as_stored = json.dumps(mentioning)[1:-1]
            if any(as_stored in value for _name, value, _crc in rows):
                return decode_state(self._path, rows, FORMAT)
        return None

    @contextmanager
    def transaction(self, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
        """Commits if the block succeeds. A failure of SQLite, or of decoding a row, becomes an InputError."""
        try:
            with closing(sqlite_file.connect(self._path, "mode=rw")) as database, database:
                # Deleting the rollback journal is the commit, and only EXTRA makes that survive a power cut.
                database.execute("PRAGMA synchronous = EXTRA")
                # On macOS, an ordinary sync leaves the data in the drive's own cache.
                database.execute("PRAGMA fullfsync = ON")
                database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                self._check_format(database)
                yield database
        except InputError:
            raise
        except (sqlite3.Error, ValueError, LookupError, TypeError) as error:
            raise sqlite_file.explain_error(self._path, error, writing=writing) from None

    def change_state(self, database: sqlite3.Connection, change: StateChange) -> ProjectState:
        """Applies the change to what the file holds now, and returns the result."""
        stored = self._read_state(database)
        changed = change(stored)
        if changed is stored and _format_of(database) < FORMAT:
            # Only looking at a project must not close it to colleagues who have the earlier release.
            return stored
        self._bring_up_to_date(database)
        self._write_state(database, changed)
        return changed

    def insert_records(self, database: sqlite3.Connection, record_rows: Sequence[RecordRow]) -> None:
        if record_rows:
            self._bring_up_to_date(database)
            _insert_rows(database, [], record_rows)

    def _bring_up_to_date(self, database: sqlite3.Connection) -> None:
        if _format_of(database) < FORMAT:
            migrate(self._path, database)

    def _write_state(self, database: sqlite3.Connection, state: ProjectState) -> None:
        # Settings that could not be read back would lock the reviews away, so they raise an error here.
        for run in state.runs:
            state.settings_of(run)
        _insert_rows(database, encode_state(self._path, state), [])

    def _read_state(self, database: sqlite3.Connection) -> ProjectState:
        state = decode_state(self._path, database.execute("SELECT * FROM state").fetchall(), _format_of(database))
        for run in state.runs:
            unknown_names = {*state.shared, *run.own_settings} - SPECS.keys()
            if unknown_names:
                raise self._newer_version_error(f"this one has no setting {min(unknown_names)}")
            try:
                state.settings_of(run)
            except InputError as error:
                raise InputError(
                    f"{self._path.name} has a setting that this MissLens cannot use. {error.cause} "
                    "It was left as it is."
                ) from None
        return state

    def _check_format(self, database: sqlite3.Connection) -> None:
        if _read_pragma(database, "application_id") != APPLICATION_ID:
            raise InputError(f"{self._path.name} is not a MissLens project. It was left as it is.")
        file_format = _format_of(database)
        if file_format > FORMAT:
            raise self._newer_version_error(f"format {file_format}; this one reads up to {FORMAT}")

    def _newer_version_error(self, evidence: str) -> InputError:
        return InputError(
            f"{self._path.name} was saved by a newer MissLens ({evidence}). "
            "It was left as it is. Upgrade MissLens to open it."
        )


def _insert_rows(database: sqlite3.Connection, state_rows: Sequence[Row], record_rows: Sequence[RecordRow]) -> None:
    """Overwrites the state, and skips any record whose uid is already stored."""
    for row in state_rows:
        database.execute("INSERT OR REPLACE INTO state VALUES (?, ?, ?)", row)
    for table, row in record_rows:
        placeholders = ", ".join("?" * len(row))
        database.execute(f"INSERT INTO {table} VALUES (NULL, {placeholders}) ON CONFLICT DO NOTHING", row)


def _format_of(database: sqlite3.Connection) -> int:
    return int(_read_pragma(database, "user_version"))


def _read_pragma(database: sqlite3.Connection, pragma: str) -> Any:
    return database.execute(f"PRAGMA {pragma}").fetchone()[0]
