"""Writes files so that they appear whole or not at all, one at a time or several together."""

import errno
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from misslens.core.errors import InputError
from misslens.temporary_files import draft_beside, postponing_signals

_READ_ONLY_ERRNOS = (errno.EACCES, errno.EPERM, errno.EROFS)
_IN_USE_ERRNOS = (errno.EBUSY, errno.ETXTBSY)
"""What a Windows share answers on Linux and macOS."""
_IN_USE_WINDOWS_CODES = (32, 33)
"""ERROR_SHARING_VIOLATION and ERROR_LOCK_VIOLATION."""


class ReadOnlyError(InputError):
    """The file or its folder may not be written, so a caller can try another folder."""


class NameTakenError(InputError):
    """A file of that name already exists, and must not be overwritten."""


def cannot_write_error(path: Path, error: OSError) -> InputError:
    """Builds the error that tells the user why `path` could not be written."""
    if _means_in_use(error):
        return InputError(f"{path} is open in another program. Close it there, and try again. Nothing was changed.")
    message = f"{path} cannot be written: {error.strerror or error}. Choose another name or folder."
    if error.errno in _READ_ONLY_ERRNOS:
        return ReadOnlyError(message)
    return InputError(message)


def _means_in_use(error: OSError) -> bool:
    return error.errno in _IN_USE_ERRNOS or getattr(error, "winerror", None) in _IN_USE_WINDOWS_CODES


@contextmanager
def explaining_os_errors(path: Path) -> Iterator[None]:
    """Turns an OSError into an InputError that names the path."""
    try:
        yield
    except OSError as error:
        raise cannot_write_error(path, error) from None


def check_can_replace(path: Path) -> None:
    """Raises an InputError if Windows would refuse to replace or delete the file, as it does while Excel has it."""
    with explaining_os_errors(path):
        if sys.platform == "win32" and path.is_file():
            if not os.access(path, os.W_OK):
                raise PermissionError(errno.EACCES, "it is read-only")
            # This changes nothing, and names the cause, where replacing the file says only that access is denied.
            path.rename(path)


@contextmanager
def atomic_write(path: Path, *, overwrite: bool = True) -> Iterator[Path]:
    """Yields an empty draft file beside `path`. The draft becomes `path` only if the block succeeds."""
    with explaining_os_errors(path), draft_beside(path) as draft:
        draft.touch(exist_ok=False)
        yield draft
        _sync_file(draft)
        if overwrite:
            check_can_replace(path)
            draft.replace(path)
        else:
            _publish_without_overwriting(draft, path)
    _sync_folder(path.parent)


@contextmanager
def atomic_writes(paths: Sequence[Path], *, deleting: Sequence[Path] = ()) -> Iterator[Mapping[Path, Path]]:
    """Yields an empty draft for each path. If anything fails, every file is as it was.

    The last path is the last to leave and the first to return, so that is the place for a list of the others.
    """
    with ExitStack() as cleanup:
        drafts = {}
        for path in paths:
            drafts[path] = cleanup.enter_context(draft_beside(path))
            with explaining_os_errors(path):
                drafts[path].touch(exist_ok=False)
        yield drafts
        for path, draft in drafts.items():
            with explaining_os_errors(path):
                _sync_file(draft)
        with postponing_signals():
            _exchange(drafts, deleting)
    for folder in {path.parent for path in paths}:
        _sync_folder(folder)


def _exchange(drafts: Mapping[Path, Path], deleting: Sequence[Path]) -> None:
    """Every earlier file leaves before a new one arrives, so that not even a killed process leaves a mixture."""
    earlier_files = {}
    new_files = []
    try:
        for path in (*deleting, *drafts):
            # Not named as a draft is, or it would be cleared away after a crash.
            earlier_files[path] = path.with_name(f".misslens-{uuid4().hex[:12]}.earlier")
            with explaining_os_errors(path), suppress(FileNotFoundError):
                _check_is_no_folder(path)
                path.rename(earlier_files[path])
        for path in reversed(list(drafts)):
            new_files.append(path)
            with explaining_os_errors(path):
                drafts[path].rename(path)
    except BaseException:
        _roll_back(new_files, earlier_files)
        raise
    for earlier in earlier_files.values():
        with suppress(OSError):
            earlier.unlink()


def _check_is_no_folder(path: Path) -> None:
    """Renaming would carry a folder off as readily as a file."""
    if path.is_dir():
        raise IsADirectoryError(errno.EISDIR, "it is a folder")


def _roll_back(new_files: Sequence[Path], earlier_files: Mapping[Path, Path]) -> None:
    problems = []
    for path in reversed(new_files):
        try:
            path.unlink(missing_ok=True)
        except OSError:
            problems.append(f"{path} is new.")
    for path, earlier in reversed(list(earlier_files.items())):
        try:
            if os.path.lexists(earlier):
                earlier.replace(path)
        except OSError:
            problems.append(f"The earlier {path.name} is now {earlier}.")
    if problems:
        raise InputError(" ".join(["Writing failed, and not every file could be put back.", *problems]))


def _publish_without_overwriting(draft: Path, path: Path) -> None:
    try:
        # Unlike renaming, linking fails when the name is in use.
        path.hardlink_to(draft)
    except (OSError, NotImplementedError):
        if path.exists():
            raise NameTakenError(f"{path} already exists. Choose another name.") from None
        # Some drives have no links.
        draft.rename(path)


def _sync_file(path: Path) -> None:
    with path.open("rb+") as stream:
        _sync(stream.fileno())


def _sync_folder(folder: Path) -> None:
    """Makes a new file name survive a power cut, on the systems where a folder can be opened."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _sync(descriptor)
        finally:
            os.close(descriptor)


def _sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":
        import fcntl

        # There fsync leaves the data in the drive's own cache. Network drives refuse this.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
