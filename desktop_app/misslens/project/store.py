"""Creates, opens and saves the project file. A record is committed before anyone is told of it."""

import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from misslens.core.errors import InputError
from misslens.project import layout
from misslens.project.atomic import NameTakenError
from misslens.project.detector_files import first_file_names
from misslens.project.journal import CaseKey, Event, Journal, Record, Review
from misslens.project.layout import APPLICATION_ID, FORMAT, RecordTable, Row
from misslens.project.project_file import ProjectFile, StateChange
from misslens.project.run_matching import match_runs
from misslens.project.runs import Run, default_run_name, policy_options, run_named
from misslens.project.setting_changes import with_changes
from misslens.project.state import ProjectState
from misslens.project.stored_paths import path_exists
from misslens.settings.settings import SPECS, Settings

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
    """An open project file, on one of its runs: that run's data and settings, and the journal of all.

    It holds no connection between operations, so threads, windows and network drives need no special care.
    """

    def __init__(self, path: Path, run: str | Run | None = None) -> None:
        """run: a run or its name. By default it is the latest."""
        self.path = path.absolute()
        self.journal = Journal()
        self.apart_because = ""
        """Why the shared settings do not suit this run, if it has its former ones instead."""
        self._file = ProjectFile(self.path)
        self._bookmarks = dict.fromkeys(RecordTable, _NOTHING_READ)
        self._sync_lock = threading.Lock()
        if not path_exists(path) or not path.is_file():
            raise InputError(f"{path} does not exist, or is not a file. Check the name and the folder.")

        self.state = self._file.open()
        self.turn_to(self.runs[-1] if run is None else run)
        self.view = dict(self.state.view)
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
        state = replace(ProjectState.of_one_run(data, settings), view=view or {})
        ProjectFile(path).create(state, records)
        return cls(path)

    def turn_to(self, run: str | Run) -> None:
        """Moves to another run, before any data is opened with this project."""
        self.run = (self.state.find(run.id) or run) if isinstance(run, Run) else run_named(str(run), self.runs)
        self.settings = self._settings_in(self.state, self.run)

    def reopened(self) -> "Project":
        """The same run, read afresh from the file."""
        return self.standing_apart(self.apart_because) if self.apart_because else Project(self.path, self.run)

    @property
    def can_stand_apart(self) -> bool:
        return self.run.former_settings is not None and self.run.id != self.runs[-1].id

    def standing_apart(self, reason: str) -> "Project":
        """The same run under its former settings. What is saved there changes no other run."""
        project = Project(self.path, self.run)
        project.apart_because = reason
        project.turn_to(project.run)
        return project

    @property
    def runs(self) -> tuple[Run, ...]:
        """Oldest first."""
        return self.state.runs

    @property
    def run_before(self) -> Run | None:
        ids = [run.id for run in self.runs]
        if self.run.id not in ids[1:]:
            return None
        return self.runs[ids.index(self.run.id) - 1]

    @property
    def data_path(self) -> Path | None:
        return self.run.data_path

    @property
    def is_typed_matrix(self) -> bool:
        """Otherwise a run without a path was made on a DataFrame, whose settings name its columns."""
        return self.data_path is None and all(SPECS[name].works_on_typed_matrix for name in self.settings.stated())

    def settings_of(self, run: Run, shared: Settings | None = None) -> Settings:
        """The run's own settings, with those that all runs share: as last saved, or as they are in `shared`."""
        state = self.state if shared is None else self.state.with_settings(self.run, shared)
        return state.settings_of(state.find(run.id) or run)

    def count_reviewed(self, run: Run) -> int:
        """The cases on which a review that was made in this run stands."""
        keys = list(self.journal.by_key)
        return sum(bool(self.journal.standing([key], lambda review: review.run == run.id)) for key in keys)

    def run_events(self, *kinds: str) -> list[Event]:
        """This run's audits, locks or unlocks that are not undone, oldest first."""
        return [event for event in self.journal.events(*kinds) if event.run == self.run.id]

    def save(self, data: Path | None, settings: Settings, records: Sequence[Record] = ()) -> None:
        """Stores this run's data and settings, and the view, and appends these records."""
        self._sync(lambda stored: replace(self._with(stored, data, settings), view=self.view), records)
        self.settings = settings

    def save_changes(self, *, before: Settings, after: Settings, data: Path | None = None) -> None:
        """Stores only the settings that differ between the two, and `data` if it is a new location.

        All else stays as the file has it now, which may be as another window has saved it.
        """

        def change(stored: ProjectState) -> ProjectState:
            run = stored.find(self.run.id) or self.run
            stored_settings = self._settings_in(stored, run)
            settings = with_changes(stored_settings, before=before, after=after)
            location = run.data_path if data in (None, self.data_path) else data
            if settings == stored_settings and location == run.data_path:
                return stored
            return self._with(stored, location, settings)

        self._change_state(change)
        self.settings = after

    def save_view(self) -> None:
        self._change_state(lambda stored: replace(stored, view=self.view))

    def add_run(
        self, run: Run, settings: Settings, records: Sequence[Record] = (), *, is_test: bool = True
    ) -> "Project":
        """Stores the run that follows this one, which must be the latest, and returns the project on it."""
        run = replace(run, policy=policy_options(settings) if is_test else None)

        def change(stored: ProjectState) -> ProjectState:
            latest = stored.runs[-1]
            if latest.id != self.run.id:
                raise InputError("The project's runs were changed meanwhile. Nothing was added.", "Try again.")
            merged = with_changes(stored.settings_of(latest), before=self.settings, after=settings)
            file_names = first_file_names(latest, settings.compare_file)
            state = stored.with_next_run(replace(run, first_file_names=file_names))
            return state.with_settings(state.runs[-1], merged)

        self._sync(change, records)
        return Project(self.path, self.runs[-1])

    def set_fingerprints(self, by_run_id: Mapping[str, str | None]) -> None:
        self._change_state(lambda stored: stored.with_fingerprints(by_run_id))

    def rename_run(self, run: Run, name: str) -> None:
        self._change_state(lambda stored: stored.with_run_renamed(run.id, name))

    def remove_run(self, run: Run) -> None:
        """Its reviews stay, and count again if its file is added again."""
        self._change_state(lambda stored: stored.without_run(run.id))

    def save_as(self, path: Path, data: Path | None, settings: Settings) -> "Project":
        """Saves a copy of every run and returns it. A project already at `path` keeps its records and gains these."""
        # A copy is the way out when this file is lost or damaged, so it must not depend on reading this file.
        with suppress(InputError):
            self.refresh()
        _check_suffix(path)
        state = replace(self._with(self.state, data, settings), view=self.view)
        if not path_exists(path):
            with suppress(NameTakenError):
                ProjectFile(path).create(state, list(self.journal.by_uid.values()))
                return self._as_in_copy(Project(path, self.run))
        target = Project(path)
        target.view |= self.view
        if len(self.runs) == 1 and target.path != self.path:
            _turn_to_run_of(target, data)
        target.turn_to(target.take_in(self))
        target = self._as_in_copy(target)
        target.save(data, settings)
        return target

    def _as_in_copy(self, copy: "Project") -> "Project":
        return copy.standing_apart(self.apart_because) if self.apart_because and copy.can_stand_apart else copy

    def take_in(self, other: "Project") -> Run:
        """Adds the runs and records of a copy that this project lacks. Returns the run here that `other` is on."""
        match = match_runs(other.state, other.journal, self.state, self.journal, self.run)
        known_uids = self.journal.by_uid
        records = [match.refiled(record) for record in other.journal.by_uid.values() if record.uid not in known_uids]
        if records or match.lacking:
            self._sync(lambda stored: stored.with_runs_of_copy(match.lacking, other.runs), records)
        return self.state.find(match.ids[other.run.id]) or self.run

    def append(self, records: Sequence[Record]) -> set[CaseKey]:
        """Saves all of the records or none. Returns the keys that they, or another window's new records, affect."""
        return self._sync(records=records)

    def refresh(self) -> set[CaseKey]:
        """Reads the records that were added since the last read, and returns the keys that they affect."""
        return self._sync()

    def _with(self, stored: ProjectState, data: Path | None, settings: Settings) -> ProjectState:
        run = stored.find(self.run.id) or self.run
        if len(stored.runs) == 1 and run.name == default_run_name(run.data_path):
            run = replace(run, name=default_run_name(data))
        run = replace(run, data_path=data and data.resolve())
        return stored.with_former_settings(run, settings) if self.apart_because else stored.with_settings(run, settings)

    def _settings_in(self, stored: ProjectState, run: Run) -> Settings:
        return (stored.as_formerly_for(run) if self.apart_because else stored).settings_of(run)

    def _take_state(self, state: ProjectState) -> None:
        """A run that another window has removed stays open here, so that no review is refused."""
        self.state = state
        self.run = state.find(self.run.id) or self.run

    def _change_state(self, change: StateChange) -> None:
        with self._sync_lock:
            with self._file.transaction(writing=True) as database:
                for table in RecordTable:
                    # This refuses a file that was replaced.
                    self._fetch_unread_rows(database, table)
                state = self._file.change_state(database, change)
            self._take_state(state)

    def _sync(self, change: StateChange | None = None, records: Sequence[Record] = ()) -> set[CaseKey]:
        """Writes to the file, then brings the journal up to date with it.

        Both happen in one transaction, so that an error always means that nothing was saved.
        """
        record_rows = layout.encode_records(records)
        written_reviews = layout.reviews_by_row(records, record_rows)
        new_records: list[Record] = []
        new_bookmarks: dict[RecordTable, _Bookmark] = {}
        with self._sync_lock:
            with self._file.transaction(writing=bool(change or record_rows)) as database:
                state = self.state if change is None else self._file.change_state(database, change)
                self._file.insert_records(database, record_rows)
                for table in RecordTable:
                    unread_rows = self._fetch_unread_rows(database, table)
                    new_records += _decoded(table, unread_rows, written_reviews)
                    if unread_rows:
                        new_bookmarks[table] = _Bookmark.from_row(unread_rows[-1])
                new_records = layout.with_supplements_joined(new_records)
            self._take_state(state)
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


def save_project(path: Path, data: Path | None, settings: Settings) -> Project:
    """Saves to the project at `path`, creating it if there is none, and returns it."""
    _check_suffix(path)
    if not path_exists(path):
        # If another window creates it first, this one saves to that window's project.
        with suppress(NameTakenError):
            return Project.create(path, data, settings)
    project = Project(path)
    _turn_to_run_of(project, data)
    project.save(data, settings)
    return project


def _turn_to_run_of(project: Project, data: Path | None) -> None:
    """New data takes the place of a project's only run, but nothing says which of several it would replace."""
    run = project.state.run_of(data)
    name = project.path.name
    if run is not None:
        project.turn_to(run)
    elif len(project.runs) > 1:
        raise InputError(
            f"{name} holds {len(project.runs)} runs, and this data is none of them. It was left as it is.",
            f"Add it with misslens runs add {name} FILE, or save under another name.",
        )


def _check_suffix(path: Path) -> None:
    if path.suffix.lower() != SUFFIX:
        raise InputError(f"A project's name must end in {SUFFIX}, and {path.name} does not.")


def _decoded(table: RecordTable, numbered_rows: Sequence[Row], written_reviews: dict[Row, Review]) -> Iterator[Record]:
    """A review that was written a moment ago needs no decoding, and has its supplements already."""
    for numbered_row in numbered_rows:
        row = numbered_row[1:]
        review = written_reviews.get(row)
        if review is None:
            yield layout.decode_record(table, row)
        elif table is RecordTable.REVIEWS:
            yield review
