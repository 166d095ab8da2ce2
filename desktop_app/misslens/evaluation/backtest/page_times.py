"""Pages along time, so that a timeline can mark those in view without visiting them all."""

import numpy as np

from misslens.core.arrays import Ints
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.dataset import Dataset


class PageTimes:
    """The rows that page, in time order: all together, and entity after entity."""

    @visits_rows
    def __init__(self, dataset: Dataset, rows: Ints) -> None:
        assert dataset.times is not None
        wall = dataset.times.wall
        self._rows = rows[np.argsort(wall[rows], kind="stable")]
        self._wall = wall[self._rows]
        self._instant = dataset.times.instant
        codes = np.zeros(len(rows), np.int8) if dataset.entity is None else dataset.entity.codes[self._rows]
        self._by_entity = np.argsort(codes, kind="stable")
        self._codes_by_entity = codes[self._by_entity]
        self._wall_by_entity = self._wall[self._by_entity]

    def between(self, since: int, until: int, entity: int | None, columns: int) -> Ints:
        """The rows of one entity, given by its code, or of all. If they are many, the first in each column of time."""
        if entity is None:
            return self._rows[_thinned(self._wall, since, until, columns)]
        start, stop = self._places_of(entity)
        positions: Ints = start + _thinned(self._wall_by_entity[start:stop], since, until, columns)
        rows: Ints = self._rows[self._by_entity[positions]]
        return rows

    def latest_before(self, instant: int, entity: int | None) -> int | None:
        """The instant of the entity's last page up to this one, or None."""
        start, stop = (0, len(self._rows)) if entity is None else self._places_of(entity)
        instants = self._instant[self._rows[self._by_entity[start:stop]]]
        earlier = instants[instants <= instant]
        return int(earlier.max()) if len(earlier) else None

    def _places_of(self, entity: int) -> tuple[int, int]:
        code = self._codes_by_entity.dtype.type(entity)
        return int(self._codes_by_entity.searchsorted(code)), int(self._codes_by_entity.searchsorted(code, "right"))


def _thinned(wall: Ints, since: int, until: int, columns: int) -> Ints:
    start = wall.searchsorted(since)
    stop = wall.searchsorted(until, "right")
    if stop - start <= columns:
        return np.arange(start, stop)
    column_starts = wall.searchsorted(np.linspace(since, until, columns, endpoint=False).astype(np.int64))
    return np.unique(np.clip(column_starts, start, stop - 1))
