"""Saves to a project of a given name, which may exist already."""

from contextlib import suppress
from pathlib import Path

from misslens.core.errors import InputError
from misslens.project.atomic import NameTakenError
from misslens.project.project_file import ProjectFile
from misslens.project.runs import Location
from misslens.project.store import SUFFIX, Project
from misslens.project.stored_paths import path_exists, real_path
from misslens.settings.settings import Settings


def save_project(path: Path, data: Location, settings: Settings) -> Project:
    """Saves to the project at `path`, creating it if there is none, and returns it."""
    check_project_name(path)
    if not path_exists(path):
        # If another window creates it first, this one saves to that window's project.
        with suppress(NameTakenError):
            return Project.create(path, data, settings)
    project = Project(path)
    _turn_to_run_of(project, data)
    project.save(data, settings)
    return project


def save_as(project: Project, path: Path, data: Location, settings: Settings) -> Project:
    """Saves a copy of every run and returns it. A project already at `path` keeps its records and gains these."""
    # A copy is the way out when the project's file is lost or damaged, so it must not depend on reading that file.
    with suppress(InputError):
        project.refresh()
    check_project_name(path)
    if not path_exists(path):
        state = project.state_to_save(project.state, data, settings)
        with suppress(NameTakenError):
            ProjectFile(path).create(state, list(project.journal.by_uid.values()))
            return _apart_like(project, Project(path, project.run, project.login))
    target = Project(path, login=project.login)
    target.view |= project.view
    if len(project.runs) == 1 and real_path(target.path) != real_path(project.path):
        _turn_to_run_of(target, data)
    target.turn_to(target.take_in(project))
    target = _apart_like(project, target)
    target.save(data, settings)
    return target


def _apart_like(original: Project, copy: Project) -> Project:
    """A run that has its former settings has them in the copy too."""
    if original.apart_because and copy.can_stand_apart:
        return copy.standing_apart(original.apart_because)
    return copy


def _turn_to_run_of(project: Project, data: Location) -> None:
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


def check_project_name(path: Path) -> None:
    if path.suffix.lower() != SUFFIX:
        raise InputError(f"A project's name must end in {SUFFIX}, and {path.name} does not.")
