"""The SHA-256 of the files that a report was made from."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from misslens.core.errors import InputError
from misslens.reading.engine.file_signatures import FileChanged
from misslens.reading.formats.folders import part_files
from misslens.reading.loading import LoadedData
from misslens.reading.sources import FileSource


def source_hashes(loaded: LoadedData) -> list[tuple[str, str]]:
    """The name and hash of each source. A folder's hash is that of its part files.

    A source that changed since it was read is an error: its hash would vouch for data that was not evaluated.
    """
    distinct_paths = dict.fromkeys(loaded.files)
    return [(path.name, _hash_source(loaded, path)) for path in distinct_paths]


def check_sources(loaded: LoadedData) -> None:
    """Raises that error without hashing."""
    for path in loaded.files:
        _check_unchanged(loaded, path)


def _hash_source(loaded: LoadedData, path: Path) -> str:
    with _explaining_loss(path):
        digest = FileSource(path).fingerprint()
    # Checked after hashing, so that a change meanwhile is noticed too.
    _check_unchanged(loaded, path)
    return digest


@contextmanager
def _explaining_loss(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path} can no longer be read ({error.strerror}). Put it back, and open it again.") from None


def _check_unchanged(loaded: LoadedData, path: Path) -> None:
    with _explaining_loss(path):
        part_paths = part_files(path)
    signatures_when_read = loaded.inputs.signatures_of(path)
    paths_when_read: set[Path] = set()
    for signatures in signatures_when_read:
        signatures.check()
        paths_when_read.update(signatures.paths)
    loaded.table.signatures.check()
    if signatures_when_read and not paths_when_read.issuperset(part_paths):
        raise FileChanged(f"{path.name} gained part files after it was opened. Open it again.")
