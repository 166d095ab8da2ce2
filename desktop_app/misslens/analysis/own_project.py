"""The project that the window keeps for some data without being asked."""

from pathlib import Path

from misslens.project.places import find_project, save_table_project, save_to_writable_project, user_folder
from misslens.project.records import FIRST_RUN
from misslens.project.saving import save_project
from misslens.project.store import SUFFIX, Project
from misslens.reading.locations import location_of, login_of
from misslens.reading.project_homes import BesideFile, InUserFolder
from misslens.reading.sources import DataSource
from misslens.reading.warehouse.databases import DatabaseSource
from misslens.settings.settings import Settings


def find_own_project(source: DataSource) -> Project | None:
    home = source.project_home()
    if isinstance(home, BesideFile):
        return find_project(home.data) if home.data.exists() else None
    path = _private_path(home)
    if not path.exists():
        return None
    project = Project(path, login=login_of(source))
    # It is named after the data that it began with, whatever runs have followed.
    project.turn_to(project.state.find(FIRST_RUN) or project.run)
    return project


def save_own_project(source: DataSource, settings: Settings, existing: Project | None) -> Project:
    home = source.project_home()
    if isinstance(home, BesideFile):
        return save_to_writable_project(home.data, settings, existing)
    if existing is not None and isinstance(source, DatabaseSource):
        return save_table_project(existing, _private_path(home), source.place, settings)
    if existing is not None:
        existing.save_changes(before=existing.settings, after=settings)
        return existing
    project = save_project(_private_path(home), location_of(source), settings)
    project.login = login_of(source)
    return project


def _private_path(home: InUserFolder) -> Path:
    return user_folder() / f"{home.stem}{SUFFIX}"
