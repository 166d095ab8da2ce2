"""Vouches that a file's content is what it was on another day, without reading it.

That rests on the time of the last change, which the system sets at every write and no program can put back.
"""

import os
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from misslens.core.errors import InputError
from misslens.reading.formats.folders import part_files
from misslens.settings.settings import FILE_LISTS, FILES, SPECS, Settings
from misslens.settings.spec import Stage

_SETTLING_NS = 50_000_000
"""Longer than a tick of the clock that dates files. Two writes within one tick get the same time."""
_MILLISECOND_NS = 1_000_000
_WINDOWS_TICKS_BEFORE_1970 = 116_444_736_000_000_000


class PartState(NamedTuple):
    """What differs once a file has been written, replaced, or swapped for another behind a link."""

    place: str
    """Within its folder of parts."""
    target: str
    inode: int
    size: int
    modified_ns: int
    changed_ns: int


FileState = tuple[PartState, ...]
"""Of a file, or of a folder's parts."""


class FileStates:
    """The state of each file of an analysis, from before it was first read."""

    def __init__(self) -> None:
        self._first_seen: dict[Path, FileState | None] = {}

    def note(self, paths: Iterable[Path]) -> None:
        for path in paths:
            if path not in self._first_seen:
                self._first_seen[path] = _read_state(path)

    def if_unchanged(self, paths: list[Path]) -> list[FileState] | None:
        """None if any of these files may have changed since it was noted."""
        self.note(paths)
        states = []
        for path in paths:
            state = self._first_seen[path]
            if state is None or state != _read_state(path):
                return None
            states.append(state)
        return states


def files_behind_figures(main: Path | None, settings: Settings) -> list[Path]:
    """The main file, and each that a setting names, unless it is only shown."""
    paths = [main]
    for name in (*FILES, *FILE_LISTS):
        if SPECS[name].stage < Stage.LIVE:
            value = getattr(settings, name)
            paths.extend(value if name in FILE_LISTS else [value])
    return [Path(path) for path in paths if path]


def _read_state(path: Path) -> FileState | None:
    """None if the next write might leave the same state."""
    settled_before = time.time_ns() - _SETTLING_NS
    try:
        state = tuple(_read_part_state(part, path) for part in part_files(path))
    except (OSError, ValueError, InputError):
        return None
    for part in state:
        # FAT and some network drives count in whole seconds or hundredths, and keep no time of change of their own.
        has_coarse_clock = part.changed_ns % _MILLISECOND_NS == 0
        if has_coarse_clock or part.changed_ns > settled_before:
            return None
    return state


def _read_part_state(path: Path, whole: Path) -> PartState:
    status = path.stat()
    return PartState(
        place=str(path.relative_to(whole)),
        target=os.path.realpath(path),
        inode=status.st_ino,
        size=status.st_size,
        modified_ns=status.st_mtime_ns,
        changed_ns=_time_of_change(path),
    )


def _time_of_change(path: Path) -> int:
    if sys.platform != "win32":
        return path.stat().st_ctime_ns
    else:  # noqa: RET505 (mypy checks only the branch of its own platform)
        # There, st_ctime is the time of creation.
        import ctypes
        import msvcrt

        file_basic_info = (ctypes.c_int64 * 5)()
        get_information = ctypes.windll.kernel32.GetFileInformationByHandleEx
        if not path.is_file():
            raise FileNotFoundError(path)
        with path.open("rb") as stream:
            handle = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
            if not get_information(handle, 0, file_basic_info, ctypes.sizeof(file_basic_info)):
                raise ctypes.WinError()
        _created, _accessed, _written, changed, _attributes = file_basic_info
        return int(changed - _WINDOWS_TICKS_BEFORE_1970) * 100
