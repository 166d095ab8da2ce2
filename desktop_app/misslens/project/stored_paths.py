"""How a project refers to the files that it reads, so that it still finds them after a move."""

import os
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import TypedDict


class StoredPath(TypedDict):
    """A file's location as a project stores it, both from the project's folder and in full."""

    relative: str
    absolute: str


def store_path(file: Path, *, project_path: Path) -> StoredPath:
    file = real_path(file)
    project_folder = real_path(project_path).parent
    # On Windows, no relative path leads to another drive.
    if file.drive != project_folder.drive:
        return StoredPath(relative=file.as_posix(), absolute=str(file))
    relative = Path(os.path.relpath(file, project_folder))
    return StoredPath(relative=relative.as_posix(), absolute=str(file))


def locate_file(stored: StoredPath, *, project_path: Path) -> Path:
    """Prefers the relative location, so that a folder can be moved or shared whole."""
    project_folder = real_path(project_path).parent
    relative_location = real_path(project_folder / stored["relative"])
    absolute_location = Path(stored["absolute"])
    if path_exists(absolute_location) and not path_exists(relative_location):
        return absolute_location
    return relative_location


def real_path(path: Path) -> Path:
    """The one name by which a file is known: without links, and spelled as its folders list it.

    A Mac's drives take Scores.csv and scores.csv for one file, and only on Windows does `resolve` mend the spelling.
    """
    path = path.resolve()
    if os.name == "nt":
        return path
    listed = Path(path.anchor)
    for name in path.parts[1:]:
        listed /= _listed_name(listed, name)
    return listed


def _listed_name(folder: Path, name: str) -> str:
    with suppress(OSError):
        status = (folder / name).lstat()
        # This fails where case matters, and so spares listing the folder.
        (folder / name.swapcase()).lstat()
        names = [path.name for path in folder.iterdir()]
        if name not in names:
            spellings = (other for other in names if _folded(other) == _folded(name))
            return next((other for other in spellings if os.path.samestat(status, (folder / other).lstat())), name)
    return name


def _folded(name: str) -> str:
    """Those drives also take é for e with an accent after it."""
    return unicodedata.normalize("NFD", name).casefold()


def path_exists(path: Path) -> bool:
    """Like `Path.exists`, but never raises: a colleague's path may lead through a folder that is closed to us."""
    try:
        return path.exists()
    except OSError:
        return False
