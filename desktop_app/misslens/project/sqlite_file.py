"""Connects to a project's SQLite file, and explains SQLite's errors in the user's terms."""

import os
import sqlite3
from pathlib import Path

from misslens.core.errors import InputError
from misslens.project.atomic import ReadOnlyError

BUSY_TIMEOUT_SECONDS = 3.0
"""How long to wait for another window's write."""

_ADVICE_BY_CODE = {
    "SQLITE_FULL": "the disk is full. Free some space and try again",
    "SQLITE_READONLY": "it or its folder is read-only. Save a copy elsewhere",
    "SQLITE_BUSY": "another program is using it. Try again in a moment",
    "SQLITE_CANTOPEN": "it has moved, or its folder is closed to you. Put it back, or save a copy elsewhere",
    "SQLITE_IOERR": "the disk is full or cannot be reached. Check the drive and try again",
}
_READ_ONLY_CODES = ("SQLITE_READONLY", "SQLITE_CANTOPEN")


def connect(path: Path, uri_query: str) -> sqlite3.Connection:
    """Connects by a URI, whose mode can forbid creating the file. A plain name would create a missing one."""
    # With every byte escaped, SQLite gets the name as it is. Path.as_uri would make a host of \\server or \\?.
    uri_path = "%" + os.fsencode(path).hex("%")
    return sqlite3.connect(f"file:{uri_path}?{uri_query}", uri=True, timeout=BUSY_TIMEOUT_SECONDS)


def explain_error(path: Path, error: Exception, *, writing: bool) -> InputError:
    """Builds the error to show. Whatever is not a known problem of the disk or of access is taken for damage."""
    code = _primary_code(error)
    if code not in _ADVICE_BY_CODE:
        return InputError(
            f"{path.name} is damaged, or is not a MissLens project ({error}). It was left as it is. "
            "Restore a copy, or move it aside to start afresh."
        )
    advice = _ADVICE_BY_CODE[code]
    if not writing:
        return InputError(f"{path.name} cannot be read: {advice}.")
    message = f"Nothing was saved to {path.name}: {advice}."
    if code in _READ_ONLY_CODES:
        return ReadOnlyError(message)
    return InputError(message)


def _primary_code(error: Exception) -> str:
    """Shortens SQLITE_IOERR_WRITE to SQLITE_IOERR, for example. It is empty for an error that is not SQLite's."""
    extended_code = getattr(error, "sqlite_errorname", "")
    return "_".join(extended_code.split("_")[:2])
