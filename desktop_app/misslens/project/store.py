"""An open project. A record is committed before anyone is told of it."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from misslens.core.addresses import Login
from misslens.core.errors import InputError
from misslens.project import layout
from misslens.project.detector_files import first_file_names
from misslens.project.journal import Journal
from misslens.project.project_file import ProjectFile, StateChange
from misslens.project.record_reader import RecordReader
from misslens.project.records import CaseKey, Event, Record
from misslens.project.run_matching import match_runs
from misslens.project.runs import Location, Run, default_run_name, policy_options, resolved, run_named
from misslens.project.setting_changes import with_changes
from misslens.project.state import ProjectState
from misslens.project.stored_paths import path_exists
from misslens.settings.settings import SPECS, Settings

SUFFIX = ".misslens"


class Project:
    """An open project file, on one of its runs: that run's data and settings, and the journal of all.

    It holds no connection between operations, so threads, windows and network drives need no special care.
    """

    def __init__(self, path: Path, run: str | Run | None = None, login: Login | None = None) -> None:
        """run: a run or its name. By default it is the latest."""
        self.path = path.absolute()
        self.login = login
        """The database that whoever opened it has named, by which its tables may be read. It is never stored."""
        self.journal = Journal()
        self.apart_because = ""
        """Why the shared settings do not suit this run, if it has its former ones instead."""
        self._file = ProjectFile(self.path)
        self._reader = RecordReader(self.path.name)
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
        data: Location,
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
        if isinstance(run, Run):
            self.run = self.state.as_stored(run)
        else:
            self.run = run_named(str(run), self.runs)
        self.settings = self._settings_in(self.state, self.run)

    def reopened(self) -> "Project":
        """The same run, read afresh from the file."""
        if self.apart_because:
            return self.standing_apart(self.apart_because)
        return Project(self.path, self.run, self.login)

    @property
    def can_stand_apart(self) -> bool:
        return self.run.former_settings is not None and self.run.id != self.runs[-1].id

    def standing_apart(self, reason: str) -> "Project":
        """The same run under its former settings. What is saved there changes no other run."""
        project = Project(self.path, self.run, self.login)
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
    def run_after(self) -> Run | None:
        ids = [run.id for run in self.runs]
        if self.run.id not in ids[:-1]:
            return None
        return self.runs[ids.index(self.run.id) + 1]

    @property
    def data_path(self) -> Path | None:
        return self.run.data_path

    @property
    def is_typed_matrix(self) -> bool:
        """Otherwise a run without a location was made on a DataFrame, whose settings name its columns."""
        if self.run.location is not None:
            return False
        return all(SPECS[name].works_on_typed_matrix for name in self.settings.stated())

    def settings_of(self, run: Run, shared: Settings | None = None) -> Settings:
        """The run's own settings, with those that all runs share: as last saved, or as they are in `shared`."""
        state = self.state if shared is None else self.state.with_settings(self.run, shared)
        return state.settings_of(state.as_stored(run))

    def count_reviewed(self, run: Run) -> int:
        """The cases on which a review that was made in this run stands."""
        keys = list(self.journal.by_key)
        return sum(bool(self.journal.standing([key], lambda review: review.run == run.id)) for key in keys)

    def run_events(self, *kinds: str) -> list[Event]:
        """This run's audits, locks or unlocks that are not undone, oldest first."""
        return [event for event in self.journal.events(*kinds) if event.run == self.run.id]

    def save(self, data: Location, settings: Settings, records: Sequence[Record] = ()) -> None:
        """Stores this run's data and settings, and the view, and appends these records."""
        self._sync(lambda stored: self.state_to_save(stored, data, settings), records)
        self.settings = settings

    def state_to_save(self, stored: ProjectState, data: Location, settings: Settings) -> ProjectState:
        return replace(self._with_this_run(stored, data, settings), view=self.view)

    def save_changes(self, *, before: Settings, after: Settings, data: Location = None) -> None:
        """Stores only the settings that differ between the two, and `data` if it is a new location.

        All else stays as the file has it now, which may be as another window has saved it.
        """

        def change(stored: ProjectState) -> ProjectState:
            run = stored.as_stored(self.run)
            stored_settings = self._settings_in(stored, run)
            settings = with_changes(stored_settings, before=before, after=after)
            location = run.location if data in (None, self.run.location) else data
            if settings == stored_settings and location == run.location:
                return stored
            return self._with_this_run(stored, location, settings)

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
        return Project(self.path, self.runs[-1], self.login)

    def set_fingerprints(self, by_run_id: Mapping[str, str | None]) -> None:
        self._change_state(lambda stored: stored.with_fingerprints(by_run_id))

    def rename_run(self, run: Run, name: str) -> None:
        self._change_state(lambda stored: stored.with_run_renamed(run.id, name))

    def remove_run(self, run: Run) -> None:
        """Its reviews stay, and count again if its file is added again."""
        self._change_state(lambda stored: stored.without_run(run.id))

    def take_in(self, other: "Project") -> Run:
        """Adds the runs and records of a copy that this project lacks. Returns the run here that `other` is on."""
        match = match_runs(other.state, other.journal, self.state, self.journal, self.run)
        known_uids = self.journal.by_uid
        records = [match.refiled(record) for record in other.journal.by_uid.values() if record.uid not in known_uids]
        removed_ids = {match.ids[run.id] for run in other.state.removed_runs}
        if records or match.lacking:
            self._sync(lambda stored: stored.with_runs_of_copy(match.lacking, removed_ids), records)
        return self.state.find(match.ids[other.run.id]) or self.run

    def append(self, records: Sequence[Record]) -> set[CaseKey]:
        """Saves all of the records or none. Returns the keys that they, or another window's new records, affect."""
        return self._sync(records=records)

    def refresh(self) -> set[CaseKey]:
        """Reads the records that were added since the last read, and returns the keys that they affect."""
        return self._sync()

    def _with_this_run(self, stored: ProjectState, data: Location, settings: Settings) -> ProjectState:
        run = stored.as_stored(self.run)
        if len(stored.runs) == 1 and run.name == default_run_name(run.location):
            run = replace(run, name=default_run_name(data))
        run = replace(run, location=resolved(data))
        if self.apart_because:
            return stored.with_former_settings(run, settings)
        return stored.with_settings(run, settings)

    def _settings_in(self, stored: ProjectState, run: Run) -> Settings:
        if self.apart_because:
            return stored.as_formerly_for(run).settings_of(run)
        return stored.settings_of(run)

    def _take_state(self, state: ProjectState) -> None:
        """A run that another window has removed stays open here, so that no review is refused."""
        self.state = state
        self.run = state.as_stored(self.run)

    def _change_state(self, change: StateChange) -> None:
        with self._sync_lock:
            with self._file.transaction(writing=True) as database:
                self._reader.check_is_same_file(database)
                state = self._file.change_state(database, change)
            self._take_state(state)

    def _sync(self, change: StateChange | None = None, records: Sequence[Record] = ()) -> set[CaseKey]:
        """Writes to the file, then brings the journal up to date with it.

        Both happen in one transaction, so that an error always means that nothing was saved.
        """
        record_rows = layout.encode_records(records)
        written_reviews = layout.reviews_by_row(records, record_rows)
        with self._sync_lock:
            with self._file.transaction(writing=bool(change or record_rows)) as database:
                state = self.state if change is None else self._file.change_state(database, change)
                self._file.insert_records(database, record_rows)
                unread = self._reader.unread(database, written_reviews)
            self._take_state(state)
            self._reader.mark_as_read(unread)
            if not unread.records:
                return set()
            return self.journal.add(unread.records)
