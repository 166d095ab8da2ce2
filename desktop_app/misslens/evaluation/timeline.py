"""Scores along time, thinned for drawing without losing a spike."""

import numpy as np

from misslens.evaluation.arrays import Floats, Ints, Mask
from misslens.evaluation.dataset import Dataset
from misslens.evaluation.episodes import in_time_order

_BLOCK = 64


class Timeline:
    def __init__(self, dataset: Dataset, keep: Mask, entity: int | None = None) -> None:
        """The kept rows of one entity, or of all."""
        assert dataset.times is not None
        keep = keep & ~np.isnan(dataset.score)
        if entity is not None and dataset.entity is not None:
            keep &= dataset.entity.codes == entity
        wall, score = dataset.times.wall, dataset.score
        if not keep.all():
            wall, score = wall[keep], score[keep]
        if (wall[1:] < wall[:-1]).any():
            order = in_time_order(wall, None)[0]
            wall, score = wall[order], score[order]
        self.wall, self.score = wall, score
        starts = np.arange(0, len(score), _BLOCK)
        self._lows, self._highs = np.minimum.reduceat(score, starts), np.maximum.reduceat(score, starts)

    def between(self, since: int, until: int, columns: int = 600) -> tuple[Ints, Floats]:
        """Every point if they are few, else the lowest and highest score in each of `columns` spans of time."""
        start = max(0, int(np.searchsorted(self.wall, since)) - 1)
        stop = min(len(self.wall), int(np.searchsorted(self.wall, until, "right")) + 1)
        if stop - start <= 2 * columns:
            return self.wall[start:stop], self.score[start:stop]
        cuts = np.searchsorted(self.wall, np.linspace(since, until, columns, endpoint=False).astype(np.int64))
        block, lows, highs = 1, self.score, self.score
        if stop - start > 4 * _BLOCK * columns:
            block, lows, highs = _BLOCK, self._lows, self._highs
        cuts, stop = np.unique(np.clip(np.append(start, cuts), start, stop - 1) // block), -(-stop // block)
        extremes = np.minimum.reduceat(lows[:stop], cuts), np.maximum.reduceat(highs[:stop], cuts)
        return np.repeat(self.wall[cuts * block], 2), np.column_stack(extremes).ravel()
