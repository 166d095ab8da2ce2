"""The cache's folder: private, bounded, and easy to clear or turn off."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path, user_config_path

from misslens.core.errors import InputError

MOST_BYTES = 4 * 10**9
"""Room for six projects of ten million rows."""
ENTRY_SUFFIX = ".entry"
_DRAFT_SUFFIX = ".part"
_BYTES_LEFT_FREE = 2 * 10**9
"""The cache must never be what keeps a review from being saved."""
_OWNER_ONLY = 0o700
_GROUP_AND_OTHERS = 0o077


def cache_folder() -> Path:
    return user_cache_path("MissLens", appauthor=False)


def _off_switch() -> Path:
    """It is not in the cache's folder, which the system may empty."""
    return user_config_path("MissLens", appauthor=False) / "cache-off"


def is_on() -> bool:
    return not os.path.lexists(_off_switch())


def turn(*, on: bool) -> None:
    """Turning the cache off also clears it."""
    switch = _off_switch()
    try:
        if on:
            switch.unlink(missing_ok=True)
        else:
            switch.parent.mkdir(parents=True, exist_ok=True)
            switch.touch()
    except OSError as error:
        raise InputError(f"{switch} cannot be changed: {error.strerror}.", "Check its folder's permissions.") from None
    if not on:
        clear()


def clear() -> None:
    for file in _sizes_oldest_first():
        try:
            file.unlink(missing_ok=True)
        except OSError as error:
            raise InputError(f"{file} cannot be deleted: {error.strerror}.", "Delete it yourself.") from None


def describe() -> str:
    """One sentence, for the command line and the window."""
    used_bytes = sum(_sizes_oldest_first().values())
    if used_bytes:
        content = f"holds {max(1, round(used_bytes / 10**6)):,} MB of at most {MOST_BYTES // 10**6:,} MB"
    else:
        content = "is empty"
    return f"The cache is {'on' if is_on() else 'off'}, and {content}."


def is_private() -> bool:
    """Whether the folder exists, and nobody else can have put an entry there. Windows sees to that itself."""
    try:
        status = cache_folder().stat()
    except OSError:
        return False
    return not hasattr(os, "getuid") or (status.st_uid == os.getuid() and not status.st_mode & _GROUP_AND_OTHERS)


def make_room(needed_bytes: int) -> bool:
    """Deletes the entries that were used longest ago. False if there can be no room."""
    folder = cache_folder()
    folder.mkdir(mode=_OWNER_ONLY, parents=True, exist_ok=True)
    if not is_private():
        clear()
        folder.chmod(_OWNER_ONLY)
    sizes = _sizes_oldest_first()
    used_bytes = sum(sizes.values())
    most_bytes = min(MOST_BYTES, used_bytes + shutil.disk_usage(folder).free - _BYTES_LEFT_FREE)
    if needed_bytes > most_bytes or not is_private():
        return False
    for file, size in sizes.items():
        if used_bytes + needed_bytes <= most_bytes:
            break
        file.unlink(missing_ok=True)
        used_bytes -= size
    return True


def _sizes_oldest_first() -> dict[Path, int]:
    """Of the entries, and of the drafts that are being written or that a crash has left."""
    statuses = {}
    with suppress(OSError):
        for file in cache_folder().iterdir():
            if file.suffix in (ENTRY_SUFFIX, _DRAFT_SUFFIX):
                with suppress(FileNotFoundError):
                    statuses[file] = file.stat()
    oldest_first = sorted(statuses, key=lambda file: statuses[file].st_mtime_ns)
    return {file: statuses[file].st_size for file in oldest_first}
