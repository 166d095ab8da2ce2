"""All that a report is made from, fixed at one moment so that it can be written while the analyst works on."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from misslens.analysis.analysis import Analysis
from misslens.analysis.case_rows import Standing, source_cells, standings
from misslens.analysis.keys import Keys, shown
from misslens.analysis.queues import Selection, queue
from misslens.evaluation.arrays import Ints
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.refusal import Refusal
from misslens.project.journal import Review
from misslens.reading.database import tick
from misslens.reading.formats import part_files

_BATCH = 5_000


@dataclass(frozen=True)
class Case:
    id: str
    standing: Standing
    reviews: list[Review]
    cells: tuple[str, ...]

    def said(self, field: str) -> str:
        """Reviews that conflict are all shown."""
        return " | ".join(dict.fromkeys(filter(None, (getattr(review, field) for review in self.reviews))))


@dataclass(frozen=True, eq=False)
class Dossier:
    analysis: Analysis
    evaluation: Evaluation
    reviews: list[tuple[Review, int | None]]
    with_cases: bool = False

    @classmethod
    def of(cls, analysis: Analysis, evaluation: Evaluation, *, with_cases: bool = False) -> "Dossier":
        reviews = analysis.book.all_standing() if analysis.book else []
        return cls(analysis, evaluation, reviews, with_cases and analysis.loaded is not None)

    @property
    def name(self) -> str:
        return self.analysis.loaded.name if self.analysis.loaded else "Typed matrix"

    @property
    def files(self) -> list[Path]:
        return self.analysis.loaded.files if self.analysis.loaded else []

    @cached_property
    def hashes(self) -> list[tuple[str, str]]:
        """Name and SHA-256 of each source. A folder's is that of its parts, one after another."""
        return [(path.name, _sha256(path)) for path in self.files]

    @cached_property
    def errors_and_reviewed(self) -> Ints:
        """Misses and then false alarms, dearest first; then the other reviewed cases."""
        loaded = self.analysis.loaded
        assert loaded is not None
        fn, fp, reviewed = (queue(loaded, self.evaluation, Selection(kind)) for kind in ("fn", "fp", "reviewed"))
        errors = np.concatenate([fn, fp])
        return np.concatenate([errors, reviewed[~np.isin(reviewed, errors[np.isin(errors, reviewed)])]])

    def cases(self, handles: Ints) -> Iterator[Case]:
        loaded, by_handle = self.analysis.loaded, dict[int | None, list[Review]]()
        assert loaded is not None
        keys = Keys(loaded)
        for review, handle in self.reviews:
            by_handle.setdefault(handle, []).append(review)
        for start in range(0, len(handles), _BATCH):
            tick(start / len(handles))
            batch = handles[start : start + _BATCH].tolist()
            found = zip(
                batch, keys.of(batch), standings(self.evaluation, batch), source_cells(loaded, batch), strict=True
            )
            for handle, key, standing, cells in found:
                yield Case(shown(key), standing, by_handle.get(handle, []), cells)


def _sha256(path: Path) -> str:
    digest = hashlib.sha256()
    try:
        for part in part_files(path) if path.is_dir() else [path]:
            with part.open("rb") as stream:
                while block := stream.read(2**22):
                    tick()
                    digest.update(block)
    except OSError as error:
        raise Refusal(f"{path} can no longer be read ({error.strerror}). Put it back, and export again.") from None
    return digest.hexdigest()
