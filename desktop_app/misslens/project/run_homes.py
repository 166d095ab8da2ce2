"""Finds the project of which a file is a later run. That project is named after another file."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from misslens.core.errors import InputError
from misslens.project.atomic import atomic_write
from misslens.project.project_file import ProjectFile
from misslens.project.store import SUFFIX, Project
from misslens.project.stored_paths import real_path

_POINTERS_FOLDER = "runs"


def remember_home(user_folder: Path, data: Path, project_path: Path) -> None:
    """Only a project in another folder needs a pointer. Without one, the project still opens by its own name."""
    data = real_path(data)
    project_path = real_path(project_path)
    if data.parent == project_path.parent:
        return
    pointer = _pointer_path(user_folder, data)
    with suppress(OSError, InputError):
        pointer.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(pointer) as draft:
            draft.write_bytes(os.fsencode(project_path))


def find_home(user_folder: Path, data: Path) -> Project | None:
    """Opens that project on the data's run. A project that cannot be read is passed over."""
    for path in _candidates(user_folder, data):
        state = ProjectFile(path).glance(mentioning=data.name)
        if state is None or not state.is_series:
            continue
        run = state.run_of(data)
        if run is not None:
            return Project(path, run)
    return None


def _candidates(user_folder: Path, data: Path) -> Iterator[Path]:
    with suppress(OSError):
        yield Path(os.fsdecode(_pointer_path(user_folder, data).read_bytes()))
    with suppress(OSError):
        yield from sorted(data.parent.glob(f"*{SUFFIX}"))


def _pointer_path(user_folder: Path, data: Path) -> Path:
    return user_folder / _POINTERS_FOLDER / hashlib.sha256(os.fsencode(data)).hexdigest()
