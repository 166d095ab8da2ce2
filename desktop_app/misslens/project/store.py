"""The project file. A record is committed before anyone is told of it."""

import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from misslens.evaluation.refusal import Refusal
from misslens.evaluation.settings import FILES, Settings
from misslens.project.atomic import replacing
from misslens.project.journal import Event, Journal, Key, Record, Review

SUFFIX = ".misslens"
FORMAT = 1
APPLICATION_ID = 0x4D4C4E53
_SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE state (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE reviews (
    seq INTEGER PRIMARY KEY, uid TEXT NOT NULL UNIQUE, time TEXT NOT NULL, reviewer TEXT NOT NULL,
    scheme TEXT NOT NULL, key TEXT NOT NULL, verdict TEXT NOT NULL, cause TEXT NOT NULL, note TEXT NOT NULL,
    label INTEGER, replaces TEXT NOT NULL
);
CREATE TABLE events (
    seq INTEGER PRIMARY KEY, uid TEXT NOT NULL UNIQUE, time TEXT NOT NULL, who TEXT NOT NULL,
    kind TEXT NOT NULL, detail TEXT NOT NULL
);
"""
_FAULTS = {
    "SQLITE_FULL": "the disk is full. Free some space and try again",
    "SQLITE_READONLY": "it or its folder is read-only. Save a copy elsewhere",
    "SQLITE_BUSY": "another program is writing to it. Try again in a moment",
    "SQLITE_CANTOPEN": "it has moved, or its folder cannot be reached. Put it back, or save a copy elsewhere",
    "SQLITE_IOERR": "the disk is full or cannot be reached. Check the drive and try again",
}


class Project:
    """Holds no connection between operations, so threads, windows and network drives need no special care."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.journal = Journal()
        self._read_up_to = {"reviews": 0, "events": 0}
        if not path.is_file():
            raise Refusal(f"{path} does not exist. Check the name and the folder.")
        with self._connected() as database:
            self._check(database)
            state = {name: json.loads(value) for name, value in database.execute("SELECT name, value FROM state")}
            self.data = None if state["data"] is None else self._located(state["data"])
            files = {name: str(self._located(place)) for name, place in state["files"].items()}
            self.settings = Settings().changed(**state["settings"], **files)
            self.view: dict[str, Any] = state["view"]
            """Where the analyst left off. No figure depends on it."""
        self.refresh()

    @classmethod
    def create(cls, path: Path, data: Path | None, settings: Settings) -> "Project":
        try:
            with replacing(path) as draft, closing(sqlite3.connect(draft)) as database, database:
                database.executescript(_SCHEMA)
                _write_state(database, _state(path, data, settings, {}))
        except sqlite3.Error as error:
            raise _refusal(path, error) from None
        return cls(path)

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(f"{self.path.as_uri()}?mode=rw", uri=True, timeout=3)) as database, database:
                yield database
        except Refusal:
            raise
        except (sqlite3.Error, ValueError, LookupError, TypeError, AttributeError) as error:
            raise _refusal(self.path, error) from None

    def _check(self, database: sqlite3.Connection) -> None:
        application, version = (
            database.execute(f"PRAGMA {n}").fetchone()[0] for n in ("application_id", "user_version")
        )
        if application != APPLICATION_ID:
            raise Refusal(f"{self.path.name} is not a MissLens project. It was left as it is.")
        if version > FORMAT:
            raise Refusal(
                f"{self.path.name} was saved by a newer MissLens (format {version}; this one reads up to {FORMAT}). "
                "It was left as it is. Upgrade MissLens to open it."
            )
        if (finding := database.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
            raise sqlite3.DatabaseError(finding.splitlines()[-1])

    def _located(self, place: dict[str, str]) -> Path:
        """Beside the project first, so that a folder can be moved or shared whole."""
        beside, absolute = (self.path.parent / place["relative"]).resolve(), Path(place["absolute"])
        return absolute if absolute.exists() and not beside.exists() else beside

    def save(self, data: Path | None, settings: Settings) -> None:
        with self._connected() as database:
            _write_state(database, _state(self.path, data, settings, self.view))
        self.data, self.settings = data, settings

    def append(self, records: Sequence[Record]) -> set[Key]:
        """All or none. Returns the keys that changed, by this or by another window."""
        reviews = [
            (r.uid, r.time, r.reviewer, *r.key, r.verdict, r.cause, r.note, r.label, json.dumps(r.replaces))
            for r in records
            if isinstance(r, Review)
        ]
        events = [(e.uid, e.time, e.who, e.kind, json.dumps(e.detail)) for e in records if isinstance(e, Event)]
        with self._connected() as database:
            database.executemany(f"INSERT INTO reviews VALUES (NULL{', ?' * 10}) ON CONFLICT DO NOTHING", reviews)
            database.executemany(f"INSERT INTO events VALUES (NULL{', ?' * 5}) ON CONFLICT DO NOTHING", events)
        return self.refresh()

    def refresh(self) -> set[Key]:
        """Reads what was added since the last look, and returns the keys that it touches."""
        with self._connected() as database:
            rows = {
                table: database.execute(f"SELECT * FROM {table} WHERE seq > ? ORDER BY seq", (last,)).fetchall()
                for table, last in self._read_up_to.items()
            }
            records: list[Record] = [
                Review(Key(scheme, key), who, verdict, cause, note, label, tuple(json.loads(replaces)), time, uid)
                for _, uid, time, who, scheme, key, verdict, cause, note, label, replaces in rows["reviews"]
            ]
            records += [
                Event(kind, who, json.loads(detail), time, uid) for _, uid, time, who, kind, detail in rows["events"]
            ]
            self._read_up_to |= {table: found[-1][0] for table, found in rows.items() if found}
            return self.journal.add(records) if records else set()

    def save_as(self, path: Path, data: Path | None, settings: Settings) -> "Project":
        """A project already at `path` keeps its reviews and gains these."""
        other = saved_project(path, data, settings)
        other.append(list(self.journal.by_uid.values()))
        return other


def saved_project(path: Path, data: Path | None, settings: Settings) -> Project:
    if path.suffix != SUFFIX:
        raise Refusal(f"A project's name must end in {SUFFIX}, and {path.name} does not.")
    if not path.exists():
        return Project.create(path, data, settings)
    project = Project(path)
    project.save(data, settings)
    return project


def _state(path: Path, data: Path | None, settings: Settings, view: dict[str, Any]) -> dict[str, Any]:
    def place(file: Path) -> dict[str, str]:
        file, folder = file.resolve(), path.parent.resolve()
        relative = Path(os.path.relpath(file, folder)) if file.drive == folder.drive else file
        return {"relative": relative.as_posix(), "absolute": str(file)}

    stated = settings.stated()
    files = {name: place(Path(stated.pop(name))) for name in FILES if name in stated}
    return {"data": data and place(data), "files": files, "settings": stated, "view": view}


def _write_state(database: sqlite3.Connection, state: dict[str, Any]) -> None:
    database.executemany("INSERT OR REPLACE INTO state VALUES (?, ?)", [(n, json.dumps(v)) for n, v in state.items()])


def _refusal(path: Path, error: Exception) -> Refusal:
    code = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
    if code in _FAULTS:
        return Refusal(f"Nothing was saved to {path.name}: {_FAULTS[code]}.")
    return Refusal(
        f"{path.name} is damaged, or is not a MissLens project ({error}). It was left as it is. "
        "Restore a copy, or move it aside to start afresh."
    )
