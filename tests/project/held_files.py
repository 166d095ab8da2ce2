"""Holds a file as Excel does."""

import errno
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest


@contextmanager
def held_open(path):
    """On Windows the lock is real, since Python opens no file for shared deleting. Elsewhere it is imitated."""
    if sys.platform == "win32":
        with path.open("rb"):
            yield
        return

    def refusing(move):
        def move_unless_held(source, target):
            if path in (source, target) and path.exists():
                raise OSError(errno.EBUSY, "Resource busy")
            return move(source, target)

        return move_unless_held

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "rename", refusing(Path.rename))
        patch.setattr(Path, "replace", refusing(Path.replace))
        yield
