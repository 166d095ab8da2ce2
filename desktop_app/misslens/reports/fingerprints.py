"""The SHA-256 of the files that a report was made from."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from misslens.analysis.loading import Loaded
from misslens.evaluation.refusal import Refusal
from misslens.reading.database import tick
from misslens.reading.formats import part_files
from misslens.reading.stamps import FileChanged


def sha256(parts: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        with part.open("rb") as stream:
            while block := stream.read(2**22):
                tick()
                digest.update(block)
    return digest.hexdigest()


def _as_read(loaded: Loaded, path: Path) -> str:
    taken = loaded.inputs.stamps_of(path)
    try:
        parts = part_files(path)
        digest = sha256(parts)
    except OSError as error:
        raise Refusal(f"{path} can no longer be read ({error.strerror}). Put it back, and open it again.") from None
    # Checked after hashing, so that a change meanwhile is noticed too.
    for stamps in (*taken, loaded.table.stamps):
        stamps.check()
    if taken and set(parts) - {part for stamps in taken for part in stamps.paths}:
        raise FileChanged(f"{path.name} gained part files after it was opened. Open it again.")
    return digest


def source_hashes(loaded: Loaded) -> list[tuple[str, str]]:
    """Name and hash of each source; a folder's is that of its parts, one after another.

    A source that changed since it was read is refused: its hash would vouch for data that was not evaluated.
    """
    return [(path.name, _as_read(loaded, path)) for path in dict.fromkeys(loaded.files)]
