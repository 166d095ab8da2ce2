"""An entry of the cache: one file, which appears whole or not at all, and is checked whenever it is read.

It holds a line with the key and the edition, a line of JSON, the bytes of each array, and a checksum of each of those.
Whatever goes wrong, the entry is merely absent.
"""

import json
import os
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from misslens.analysis.cache import folder
from misslens.analysis.cache.flattening import Flattener, NotPlainData, Rebuilder
from misslens.core.arrays import Array
from misslens.core.progress import report_progress
from misslens.temporary_files import draft_beside

_OWNER_ONLY = 0o600
_LONGEST_HEADING = 200
"""In bytes. It holds two digests of 64."""
_READING_THREADS = 2
"""Reading and summing both release the GIL."""
_DAMAGE = (OSError, ValueError, TypeError, LookupError, AttributeError, RecursionError, MemoryError)


@dataclass(frozen=True)
class Entry:
    """A place in the cache, and the key under which what it holds is true."""

    name: str
    key: str

    @property
    def _path(self) -> Path:
        return folder.cache_folder() / f"{self.name}{folder.ENTRY_SUFFIX}"

    def _heading(self) -> bytes:
        with suppress(OSError), self._path.open("rb") as stream:
            if folder.is_private():
                return stream.readline(_LONGEST_HEADING)
        return b""

    def exists(self) -> bool:
        """It may still prove damaged."""
        return _has_key(self._heading(), self.key)

    def read(self) -> Any:
        """None if there is nothing under this key. An entry that is stale or damaged is deleted."""
        if not folder.is_private():
            return None
        try:
            with self._path.open("rb") as stream:
                value = _read_value(stream, self.key)
        except _DAMAGE:
            with suppress(OSError):
                self._path.unlink()
            return None
        with suppress(OSError):
            # Entries leave in the order of these times.
            os.utime(self._path)
        return value

    def write(self, value: object, edition: str) -> None:
        """An `edition` tells apart the values that are all true under the key. One that is there is left alone."""
        heading = f"{self.key} {edition}\n".encode()
        if self._heading() == heading:
            return
        with suppress(OSError, ValueError, NotPlainData, MemoryError):
            pieces = _pieces_of(heading, value)
            self._path.unlink(missing_ok=True)
            if folder.make_room(sum(map(len, pieces))):
                with draft_beside(self._path) as draft:
                    _write_pieces(draft, pieces)
                    # Another process may have turned it off meanwhile.
                    if folder.is_on():
                        draft.replace(self._path)


def _has_key(heading: bytes, key: str) -> bool:
    return heading.startswith(f"{key} ".encode())


def _pieces_of(heading: bytes, value: object) -> list[memoryview]:
    flattener = Flattener()
    flat = flattener.flatten(value)
    outline = json.dumps([flat, [array.nbytes for array in flattener.arrays]]) + "\n"
    array_bytes = [array.ravel().view(np.uint8).data for array in flattener.arrays]
    return [memoryview(heading), memoryview(outline.encode()), *array_bytes]


def _write_pieces(path: Path, pieces: list[memoryview]) -> None:
    """It does not wait for the disk: what a power cut leaves fails the checksums."""
    path.touch(mode=_OWNER_ONLY, exist_ok=False)
    with path.open("r+b") as stream, ThreadPoolExecutor(1) as summing:
        checksums = summing.map(zlib.crc32, pieces)
        stream.writelines(pieces)
        stream.write(json.dumps(list(checksums)).encode())


def _read_value(stream: BinaryIO, key: str) -> Any:
    heading = stream.readline(_LONGEST_HEADING)
    if not _has_key(heading, key):
        raise ValueError("stale")
    outline = stream.readline()
    flat, sizes = json.loads(outline)
    if sum(sizes) > os.fstat(stream.fileno()).st_size:
        raise ValueError("cut short")
    *starts, end = accumulate(sizes, initial=stream.tell())
    array_bytes = []
    checksums = [zlib.crc32(heading), zlib.crc32(outline)]
    with ThreadPoolExecutor(_READING_THREADS) as readers:
        for piece, checksum in readers.map(partial(_read_piece, stream.name), starts, sizes):
            report_progress()
            array_bytes.append(piece)
            checksums.append(checksum)
    stream.seek(end)
    if json.loads(stream.read()) != checksums:
        raise ValueError("damaged")
    return Rebuilder(array_bytes).rebuild(flat)


def _read_piece(path: str, start: int, size: int) -> tuple[Array, int]:
    """With its checksum, which also tells if the entry was replaced meanwhile."""
    piece = np.fromfile(path, np.uint8, count=size, offset=start)
    return piece, zlib.crc32(piece.data)
