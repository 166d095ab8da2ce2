"""Decides what may be cached, and under which key: the code, the state of every file, and every setting of the cases.

Nothing here lists settings. They enter by their stage, which is also what keeps the open window from going stale.
"""

import hashlib
import sys
import time
import zoneinfo
from functools import cache
from pathlib import Path

import misslens
from misslens.analysis.cache import folder
from misslens.analysis.cache.entries import Entry
from misslens.reading.engine.table import Table
from misslens.reading.file_states import files_behind_figures
from misslens.reading.inputs import Inputs
from misslens.settings.settings import Settings
from misslens.settings.spec import Stage

LEAST_BYTES = 32 * 10**6
"""Smaller data is read in a few tenths of a second."""

_IMPORTED_AT_NS = time.time_ns()


def entry_for(purpose: str, inputs: Inputs, table: Table, settings: Settings) -> Entry | None:
    """None for data that is small or in no file, or may have changed since it was opened."""
    path = inputs.source.path
    if path is None or not folder.is_on():
        return None
    states = inputs.file_states.if_unchanged(files_behind_figures(path, settings))
    if states is None or sum(part.size for state in states for part in state) < LEAST_BYTES:
        return None
    code = code_identity()
    if code is None:
        return None
    cases = (purpose, path.resolve(), settings.key(Stage.CASES))
    return Entry(name=digest(cases), key=digest((cases, code, states, table.name, table.names)))


def digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()


@cache
def code_identity() -> str | None:
    """Of MissLens, Python, the libraries and the time zones' rules. None if they may be newer than what runs."""
    sources = sorted(Path(misslens.__file__).parent.rglob("*.py"))
    libraries = sorted({library for place in sys.path for library in Path(place).glob("*.dist-info")})
    # An update replaces the files in these folders.
    time_zone_rules = [Path(place) for place in zoneinfo.TZPATH if Path(place).exists()]
    states = []
    # A bundle has no source, but its code is in its executable.
    for path in [Path(sys.executable), *sources, *libraries, *time_zone_rules]:
        try:
            status = path.stat()
        except OSError:
            return None
        if status.st_ctime_ns > _IMPORTED_AT_NS:
            return None
        states.append((str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return digest((misslens.__version__, sys.version, states))
