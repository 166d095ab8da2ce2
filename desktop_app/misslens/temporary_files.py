"""Scratch folders and drafts, named after the process that made them, so that they can be cleared when it is killed.

Scratch folders hold unpacked copies of the analyst's data, which must not be left lying in a shared place.
"""

import hashlib
import os
import platform
import re
import shutil
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import FrameType
from uuid import uuid4

import psutil

_OWNED_NAME = re.compile(r"misslens-(?P<machine>[0-9a-f]{8})-(?P<process>\d{1,9})-.+")
_DRAFT_NAME = re.compile(r"\.misslens-[0-9a-f]{12}\.part")
_DRAFT_NOTE_SUFFIX = ".draft"

TERMINATION_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    clear_leftovers_once()
    return tempfile.TemporaryDirectory(prefix=_own_prefix(), ignore_cleanup_errors=True)


@contextmanager
def draft_beside(path: Path) -> Iterator[Path]:
    """Yields a free name in the folder of `path`. Whatever has that name at the end is deleted."""
    draft = path.parent / f".misslens-{uuid4().hex[:12]}.part"
    # Drafts can be in any folder, so a note in the temporary folder says where.
    note = Path(tempfile.gettempdir()) / f"{_own_prefix()}{uuid4().hex}{_DRAFT_NOTE_SUFFIX}"
    with suppress(OSError):
        note.touch(mode=0o600, exist_ok=False)
        note.write_bytes(os.fsencode(draft.absolute()))
    try:
        yield draft
    finally:
        for file in (draft, note):
            with suppress(OSError):
                file.unlink()


@cache
def clear_leftovers_once() -> None:
    """Deletes what processes that are no longer running left behind."""
    _clear_files_of(lambda process_id: not psutil.pid_exists(process_id))


@contextmanager
def handling_termination(handler: Callable[[int, FrameType | None], None]) -> Iterator[None]:
    """A signal that is being ignored, as under nohup, stays ignored."""
    previous_handlers = {}
    for number in TERMINATION_SIGNALS:
        if signal.getsignal(number) is not signal.SIG_IGN:
            previous_handlers[number] = signal.signal(number, handler)
    try:
        yield
    finally:
        for number, previous_handler in previous_handlers.items():
            signal.signal(number, previous_handler)


@contextmanager
def postponing_signals() -> Iterator[None]:
    """Ctrl+C, or a request to terminate, takes effect when the block ends. Neither interrupts another thread."""
    received: list[int] = []
    previous_handlers = {}
    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, *TERMINATION_SIGNALS):
            # None stands for a handler that is not Python's, and could not be put back.
            if signal.getsignal(number) is not None:
                previous_handlers[number] = signal.signal(number, lambda number, _: received.append(number))
    try:
        yield
    finally:
        for number, previous_handler in previous_handlers.items():
            signal.signal(number, previous_handler)
        for number in received:
            signal.raise_signal(number)


def clear_and_terminate(number: int, _frame: FrameType | None) -> None:
    """A signal handler: deletes this process's files, and then lets the signal end it."""
    _clear_files_of(lambda process_id: process_id == os.getpid())
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


def _own_prefix() -> str:
    return f"misslens-{_machine_tag()}-{os.getpid()}-"


def _machine_tag() -> str:
    """Containers can share a temporary folder, and one cannot see whether another's processes run."""
    return hashlib.sha256(os.fsencode(platform.node())).hexdigest()[:8]


def _clear_files_of(is_wanted_process: Callable[[int], bool]) -> None:
    for entry in Path(tempfile.gettempdir()).glob("misslens-*"):
        owner = _OWNED_NAME.fullmatch(entry.name)
        if owner and owner["machine"] == _machine_tag() and is_wanted_process(int(owner["process"])):
            with suppress(OSError, ValueError):
                _clear(entry)


def _clear(entry: Path) -> None:
    # Anyone may put a file in the temporary folder, and it must not make this user delete something.
    is_another_users = hasattr(os, "getuid") and entry.lstat().st_uid != os.getuid()
    if is_another_users or entry.is_symlink():
        return
    if entry.is_dir():
        shutil.rmtree(entry, ignore_errors=True)
    elif entry.suffix == _DRAFT_NOTE_SUFFIX:
        draft = Path(os.fsdecode(entry.read_bytes()))
        if _DRAFT_NAME.fullmatch(draft.name):
            draft.unlink(missing_ok=True)
        entry.unlink()
