"""Several files are written together or not at all."""

import errno
import os
import signal
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from misslens.core.errors import InputError
from misslens.project import atomic
from misslens.project.atomic import ReadOnlyError, atomic_write, atomic_writes
from tests.project.held_files import held_open

EARLIER = {"report.pdf": "earlier", "stale.csv": "earlier", "list.csv": "earlier"}
LATER = {"report.pdf": "later", "new.csv": "later", "list.csv": "later"}
RENAMES = 7
"""Four names are vacated, and three drafts take their places."""


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "report"
    folder.mkdir()
    for name, text in EARLIER.items():
        (folder / name).write_text(text)
    return folder


def contents(folder, pattern="*"):
    return {path.name: path.read_text() for path in folder.glob(pattern)}


def write_later(folder):
    with atomic_writes([folder / name for name in LATER], deleting=[folder / "stale.csv"]) as drafts:
        for draft in drafts.values():
            draft.write_text("later")


def at_rename(monkeypatch, step, action, *, afterwards=False):
    """Calls `action` just before or after the rename of that number."""
    rename = Path.rename
    steps = iter(range(RENAMES))

    def renaming(source, target):
        is_due = next(steps) == step
        if is_due and not afterwards:
            action()
        try:
            return rename(source, target)
        finally:
            if is_due and afterwards:
                action()

    monkeypatch.setattr(Path, "rename", renaming)


def raising(error):
    def fail(*_):
        raise error

    return fail


def test_the_files_are_replaced_and_nothing_is_left_over(folder):
    write_later(folder)
    assert contents(folder) == LATER


@pytest.mark.parametrize("step", range(RENAMES))
@pytest.mark.parametrize("afterwards", [False, True])
@pytest.mark.parametrize(
    ("fault", "told_as"), [(OSError(errno.EIO, "I/O error"), InputError), (KeyboardInterrupt(), KeyboardInterrupt)]
)
def test_a_failure_at_any_step_leaves_the_earlier_files(folder, monkeypatch, step, afterwards, fault, told_as):
    at_rename(monkeypatch, step, raising(fault), afterwards=afterwards)
    with pytest.raises(told_as):
        write_later(folder)
    assert contents(folder) == EARLIER


@pytest.mark.parametrize("step", range(RENAMES))
def test_no_moment_shows_a_mixture_or_a_file_without_its_list(folder, monkeypatch, step):
    seen = {}
    at_rename(monkeypatch, step, lambda: seen.update(contents(folder, "[!.]*")), afterwards=True)
    write_later(folder)
    assert len(set(seen.values())) <= 1
    assert "list.csv" in seen or not seen


def test_ctrl_c_waits_for_the_exchange(folder, monkeypatch):
    at_rename(monkeypatch, 2, lambda: signal.raise_signal(signal.SIGINT))
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            write_later(folder)
    finally:
        signal.signal(signal.SIGINT, previous_handler)
    assert contents(folder) == LATER


def test_a_file_that_cannot_be_put_back_is_kept_and_its_place_told(folder, monkeypatch):
    at_rename(monkeypatch, 1, raising(OSError(errno.EIO, "I/O error")))
    monkeypatch.setattr(Path, "replace", raising(OSError(errno.EIO, "I/O error")))
    with pytest.raises(InputError) as refusal:
        write_later(folder)
    (kept,) = folder.glob("*.earlier")
    assert refusal.value.cause.endswith(f"put back. The earlier stale.csv is now {kept}.")
    assert kept.read_text() == "earlier"


def test_a_folder_is_never_replaced(folder):
    (folder / "new.csv").mkdir()
    with pytest.raises(InputError, match="it is a folder"):
        write_later(folder)
    (folder / "new.csv").rmdir()
    assert contents(folder) == EARLIER


def test_a_single_file_that_is_open_elsewhere_gets_the_same_words(folder):
    path = folder / "list.csv"
    with held_open(path), pytest.raises(InputError, match="is open in another program") as refusal, atomic_write(path):
        pass
    assert not isinstance(refusal.value, ReadOnlyError)
    assert contents(folder) == EARLIER


@pytest.mark.skipif(os.name == "nt", reason="there, folders are not synced")
def test_macos_is_asked_to_empty_the_drives_cache(folder, monkeypatch):
    requests = []
    fcntl = SimpleNamespace(F_FULLFSYNC=51, fcntl=lambda _descriptor, request: requests.append(request))
    monkeypatch.setitem(sys.modules, "fcntl", fcntl)
    monkeypatch.setattr(atomic, "sys", SimpleNamespace(platform="darwin"))
    with atomic_write(folder / "list.csv"):
        pass
    assert requests == [51, 51]
