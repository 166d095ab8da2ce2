"""Brings a project of format 1 to the present format, after making a backup of it."""

import sqlite3
import stat
from contextlib import suppress
from itertools import count
from pathlib import Path

from misslens.project import layout
from misslens.project.atomic import ReadOnlyError, atomic_write
from misslens.project.state_rows import decode_state, encode_state


def migrate(path: Path, database: sqlite3.Connection) -> None:
    """Works inside the caller's transaction, which has written nothing yet, so the file changes whole or not at all."""
    state = decode_state(path, database.execute("SELECT * FROM state").fetchall(), file_format=1)
    # Opening the file itself to copy it would end SQLite's lock on it.
    try:
        _write_backup(path, database.serialize())
    except ReadOnlyError:
        cause = f"{path.name} is in a read-only folder, and was left as it is."
        raise ReadOnlyError(cause, "Work on a copy in another folder.") from None

    numbered_rows = database.execute("SELECT * FROM reviews").fetchall()
    database.execute("DROP TABLE reviews")
    database.execute(layout.REVIEWS_TABLE)
    # Each row keeps its number, by which other windows know how far they have read.
    for seq, *values in numbered_rows:
        row = (seq, *layout.with_first_run(values))
        database.execute(f"INSERT INTO reviews VALUES ({', '.join('?' * len(row))})", row)
    database.execute("DELETE FROM state")
    database.executemany("INSERT INTO state VALUES (?, ?, ?)", encode_state(path, state))
    database.execute(f"PRAGMA user_version = {layout.FORMAT}")


def _write_backup(path: Path, content: bytes) -> None:
    """It replaces no file. The backup of an attempt that was cut short serves again."""
    for number in count(1):
        ending = "" if number == 1 else f"-{number}"
        backup = path.with_name(f"{path.stem}.format-1-backup{ending}{path.suffix}")
        if not backup.exists():
            with atomic_write(backup, overwrite=False) as draft:
                # It is as private as the project, on the drives that have permissions.
                with suppress(OSError):
                    draft.chmod(path.stat().st_mode | stat.S_IWUSR)
                draft.write_bytes(content)
            return
        if backup.is_file() and backup.read_bytes() == content:
            return
