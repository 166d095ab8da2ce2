"""Where the picture that a cell names is. Nothing here touches a disk or the network."""

import re
from pathlib import Path

_LONGEST_PATH = 2000
_PICTURE_SUFFIX = re.compile(r"\.(png|jpe?g|jfif|gif|bmp|webp|tiff?|p[bgp]m|svg|heic|avif)$", re.IGNORECASE)
"""The last three are recognised only to say that they cannot be shown."""
_REMOTE = re.compile(r"[a-z][a-z0-9+.-]+:[/\\]|data:|[/\\]{2}|[/\\]\?\?[/\\]", re.IGNORECASE)
"""A URL, or a path that Windows would take to another computer or to a device."""
_URL_QUERY = re.compile(r"[?#].*")


def is_remote(cell: str) -> bool:
    return bool(_REMOTE.match(cell.strip()))


def has_picture_suffix(cell: str) -> bool:
    if len(cell) > _LONGEST_PATH or "\n" in cell.strip():
        return False
    return bool(_PICTURE_SUFFIX.search(file_name(cell)))


def file_name(cell: str) -> str:
    path = _with_slashes(cell[:_LONGEST_PATH])
    if is_remote(path):
        path = _URL_QUERY.sub("", path)
    return path.rpartition("/")[2]


def local_path(cell: str, folder: Path) -> Path | None:
    """The file that a cell names, absolutely or from the folder. None for a URL or a network path."""
    if is_remote(cell):
        return None
    return folder / _with_slashes(cell)


def picture_folder(data_path: Path | None) -> Path:
    """Where relative paths start: beside the data, or in the working folder for a DataFrame."""
    return Path.cwd() if data_path is None else data_path.absolute().parent


def _with_slashes(cell: str) -> str:
    return cell.strip().replace("\\", "/")
