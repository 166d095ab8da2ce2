"""Unpacking a gzip file into the scratch folder."""

import gzip
import zlib
from functools import partial
from pathlib import Path
from typing import IO

from misslens.core.errors import InputError
from misslens.core.progress import report_progress
from misslens.reading.engine import limits
from misslens.reading.engine.database import Database, Lease
from misslens.reading.formats.text_files import CHUNK_BYTES

GZIP_MAGIC = b"\x1f\x8b"


def unpack_gzip(database: Database, name: str, path: Path) -> Lease:
    """Returns the lease of the unpacked copy."""
    try:
        with gzip.open(path) as packed:
            return copy_unpacked(database, name, packed, packed_bytes=path.stat().st_size)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{name} is a damaged gzip file ({error}). Copy or export it again.") from None


def copy_unpacked(database: Database, name: str, packed: IO[bytes] | gzip.GzipFile, *, packed_bytes: int) -> Lease:
    """Copies a stream that unpacks as it is read, as far as the limits allow."""
    copy = database.lease()
    with copy.path.open("wb") as unpacked:
        for chunk in iter(partial(packed.read, CHUNK_BYTES), b""):
            report_progress()
            unpacked.write(chunk)
            limits.check_unpacked_size(name, unpacked.tell(), packed_bytes=packed_bytes)
    return copy
