"""Whether a file may be written: never over the data or a project."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from misslens.analysis.plan import is_project
from misslens.core.errors import InputError
from misslens.project.atomic import check_can_replace, explaining_os_errors


def check_targets(sources: Iterable[Path], targets: Iterable[Path]) -> None:
    """Raises an InputError unless each target can be written now, and without harm to the data or a project."""
    existing_sources = [source for source in sources if source.exists()]
    for target in targets:
        with explaining_os_errors(target):
            if target.exists() and not target.is_file():
                description = "a folder" if target.is_dir() else "not an ordinary file"
                raise InputError(f"{target} is {description}. Name a file.")
            if _would_change_data_or_project(target, existing_sources):
                raise InputError(f"Writing {target} would change the data or a project. Choose another name or folder.")
            check_can_replace(target)


def _would_change_data_or_project(target: Path, sources: Sequence[Path]) -> bool:
    """Files and folders are told by their identity, since one can have many names and spellings."""
    real_target = Path(os.path.realpath(target))
    places = [place for place in (real_target, *real_target.parents) if place.exists()]
    return is_project(target) or any(place.samefile(source) for place in places for source in sources)
