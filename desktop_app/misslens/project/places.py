"""Finds a data file's project, or a place for a new one.

A project lives beside its data, where colleagues can share it. When that folder is read-only, the user has a private
project in their own folder.
"""

import getpass
import hashlib
import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from misslens.core.addresses import DatabaseTable
from misslens.core.errors import InputError
from misslens.project.atomic import ReadOnlyError, cannot_write_error
from misslens.project.project_file import ProjectFile
from misslens.project.run_homes import find_home, remember_home
from misslens.project.runs import Run
from misslens.project.saving import save_as, save_project
from misslens.project.store import SUFFIX, Project
from misslens.project.stored_paths import path_exists, real_path
from misslens.resources import resource
from misslens.settings.settings import Settings

_PRIVATE_STEM_LENGTH = 50
_PRIVATE_DIGEST_LENGTH = 12


def user_name() -> str:
    try:
        return getpass.getuser()
    except (ImportError, KeyError, OSError):
        return "unknown"


def user_folder() -> Path:
    """The user's own MissLens folder, which is created if need be."""
    folder = _user_folder_path()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise cannot_write_error(folder, error) from None
    return folder


def find_project(data: Path) -> Project | None:
    """Opens the data's project, on its run, if it has one. A private project is preferred to a shared one."""
    data = real_path(data)
    project = project_named_after(data)
    # One that only looking at the file has left behind gives way to a project of which the file is a run.
    if project is not None and (len(project.runs) > 1 or project.journal.by_uid):
        return project
    home = find_home(_user_folder_path(), data)
    if home is None:
        return project
    private_copy = _open_private_project(_namesake_data(home, data))
    if private_copy is None or real_path(private_copy.path) == real_path(home.path) or _is_writable(home):
        return home
    private_copy.turn_to(private_copy.take_in(home))
    return private_copy


def project_named_after(data: Path) -> Project | None:
    private_project = _open_private_project(data)
    if private_project is None:
        return _open_shared_project(data)
    # Whoever can write beside the data may have reviewed more since this copy was made.
    with suppress(InputError):
        shared_project = _open_shared_project(data)
        if shared_project is not None:
            private_project.take_in(shared_project)
    return private_project


def remember_project_of_run(project: Project) -> None:
    """So that opening the data of the run that it is on leads back to it."""
    if project.data_path is not None:
        remember_home(_user_folder_path(), project.data_path, project.path)


def save_to_writable_project(data: Path, settings: Settings, existing: Project | None) -> Project:
    """Saves the settings to a project that can be written, and returns that project.

    It is the existing project, or else one beside the data. If that is read-only, it is a private one.
    """
    data = real_path(data)
    if existing is not None:
        return _save_in_place_or_privately(existing, data, settings)
    if data.is_relative_to(real_path(resource("samples"))):
        return save_project(_prepare_private_path(data), data, settings)
    shared_project = _open_shared_project(data)
    if shared_project is not None:
        return _save_in_place_or_privately(shared_project, data, settings)
    return _create_beside_data_or_privately(data, settings)


def _save_in_place_or_privately(project: Project, data: Path, settings: Settings) -> Project:
    # Other data that is opened with a project does not displace the project's own.
    is_adrift = _is_adrift(project.run)
    if _is_writable(project):
        with suppress(ReadOnlyError):
            project.save_changes(before=project.settings, after=settings, data=data if is_adrift else None)
            return project
    return save_as(project, _prepare_private_path(_namesake_data(project, data)), data, settings)


def _is_adrift(run: Run) -> bool:
    return run.location is None or (run.data_path is not None and not path_exists(run.data_path))


def save_table_project(existing: Project, private_path: Path, table: DatabaseTable, settings: Settings) -> Project:
    """To the existing project or, if that is read-only, to a private copy."""
    if _is_writable(existing):
        with suppress(ReadOnlyError):
            existing.save_changes(before=existing.settings, after=settings, data=table)
            return existing
    return save_as(existing, private_path, table, settings)


def table_of_private_project(path: Path) -> DatabaseTable | None:
    """The table that it is named after, if it is the project that the window made for one."""
    state = ProjectFile(path).glance() if path.parent == _user_folder_path() else None
    location = None if state is None else state.runs[0].location
    return location if isinstance(location, DatabaseTable) else None


def _namesake_data(project: Project, data: Path) -> Path:
    """The data after which the project's private copy is named, so that all its runs share one copy."""
    if len(project.runs) == 1:
        return data
    return project.runs[0].data_path or data


def _is_writable(project: Project) -> bool:
    return _seems_writable(project.path.parent) and _seems_writable(project.path)


def _create_beside_data_or_privately(data: Path, settings: Settings) -> Project:
    shared_path = _free_shared_path(data)
    if shared_path is not None and _seems_writable(shared_path.parent):
        with suppress(ReadOnlyError):
            return save_project(shared_path, data, settings)
    return save_project(_prepare_private_path(data), data, settings)


def _seems_writable(path: Path) -> bool:
    """Network drives and Windows can answer yes, and then refuse the write."""
    return os.access(path, os.W_OK)


def _shared_paths(data: Path) -> list[Path]:
    """The names that a project beside the data can have, the preferred one first.

    loans.csv has loans.misslens, or loans.csv.misslens when that belongs to another file such as loans.parquet.
    """
    short_path = data.with_suffix(SUFFIX)
    full_path = data.with_name(data.name + SUFFIX)
    if short_path == full_path:
        return [short_path]
    return [short_path, full_path]


def _open_shared_project(data: Path) -> Project | None:
    """Opens the project beside the data that refers to it, or else one of a fitting name whose data is gone."""
    other_projects = []
    for path in reversed(_shared_paths(data)):
        if not path_exists(path):
            continue
        project = Project(path)
        run = project.state.run_of(data)
        if run is not None:
            project.turn_to(run)
            return project
        other_projects.append(project)

    for project in other_projects:
        for run in project.runs:
            if _may_have_become(run, data, is_only_run=len(project.runs) == 1):
                project.turn_to(run)
                return project
    return None


def _may_have_become(run: Run, data: Path, *, is_only_run: bool) -> bool:
    if run.data_path is None:
        return is_only_run and run.location is None
    return not path_exists(run.data_path) and (is_only_run or run.data_path.stem == data.stem)


def _open_private_project(data: Path) -> Project | None:
    path = _private_path(data)
    if not path_exists(path):
        return None
    project = Project(path)
    project.turn_to(project.state.run_of(data) or project.run)
    return project


def _free_shared_path(data: Path) -> Path | None:
    for path in _shared_paths(data):
        if not path_exists(path):
            return path
    return None


def _user_folder_path() -> Path:
    return user_data_path("MissLens", appauthor=False)


def _prepare_private_path(data: Path) -> Path:
    """Creates the user's folder, and returns the path that the data's private project has in it."""
    user_folder()
    return _private_path(data)


def _private_path(data: Path) -> Path:
    """A digest of the whole path tells apart files that have one name in different folders."""
    digest = hashlib.sha256(os.fsencode(data)).hexdigest()
    stem = f"{data.stem[:_PRIVATE_STEM_LENGTH]}-{digest[:_PRIVATE_DIGEST_LENGTH]}"
    path = _user_folder_path() / f"{stem}{SUFFIX}"
    number = 1
    while _has_moved_on(path, data):
        number += 1
        path = path.with_name(f"{stem}-{number}{SUFFIX}")
    return path


def _has_moved_on(project_path: Path, data: Path) -> bool:
    """Whether the project has gone on to other runs, without the one of this data."""
    state = ProjectFile(project_path).glance()
    return state is not None and state.is_series and state.run_of(data) is None
