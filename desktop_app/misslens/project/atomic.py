"""Files that appear whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from misslens.evaluation.refusal import Refusal


def unwritable(path: Path, error: OSError) -> Refusal:
    return Refusal(f"{path} cannot be written: {error.strerror or error}. Choose another name or folder.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields an empty draft beside `path`, which takes its place only if the block succeeds."""
    draft = path.parent / f".misslens-{uuid4().hex[:12]}.part"
    try:
        draft.touch(exist_ok=False)
        yield draft
        with draft.open("rb+") as stream:
            os.fsync(stream.fileno())
        draft.replace(path)
    except OSError as error:
        raise unwritable(path, error) from None
    finally:
        with suppress(OSError):
            draft.unlink()
