"""Where a data file's project lives."""

import getpass
import hashlib
import os
from pathlib import Path

from platformdirs import user_data_path

from misslens.evaluation.settings import Settings
from misslens.project.atomic import unwritable
from misslens.project.store import SUFFIX, Project, saved_project
from misslens.resources import resource


def user_folder() -> Path:
    folder = user_data_path("MissLens", appauthor=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise unwritable(folder, error) from None
    return folder


def user_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown"


def _in_user_folder(data: Path) -> Path:
    digest = hashlib.sha256(os.fsencode(data)).hexdigest()[:12]
    return user_folder() / f"{data.stem[:80]}-{digest}{SUFFIX}"


def _beside(data: Path) -> Path:
    """loans.csv has loans.misslens, unless that belongs to another file such as loans.parquet."""
    short, full = data.with_suffix(SUFFIX), data.with_name(data.name + SUFFIX)
    if full.exists():
        return full
    owner = Project(short).data if short.exists() else None
    return full if owner is not None and owner != data and owner.exists() else short


def project_of(data: Path) -> Project | None:
    data = data.resolve()
    path = _in_user_folder(data)
    path = path if path.exists() else _beside(data)
    return Project(path) if path.exists() else None


def writable_project(data: Path, settings: Settings, found: Project | None) -> Project:
    """`found` if it can be written, else a new project or a copy: beside the data, or else in the user's folder."""
    data = data.resolve()
    path = found.path if found else _beside(data)
    is_sample = data.is_relative_to(resource("samples"))
    if not os.access(path.parent, os.W_OK) or (not os.access(path, os.W_OK) if found else is_sample):
        path = _in_user_folder(data)
    if found is None:
        return saved_project(path, data, settings)
    if path != found.path:
        return found.save_as(path, data, settings)
    found.save(data, settings)
    return found
