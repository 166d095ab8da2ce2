"""Scores or a signal along time, thinned for drawing without losing a spike or bridging a gap."""

from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Array, Floats, Ints, Mask
from misslens.core.times import NO_TIME, SECOND
from misslens.evaluation.data.dataset import Dataset

_BLOCK_SIZE = 64
"""The lowest and highest score of each block of this many rows are stored, so that zooming need not visit every row."""
_STEPS_IN_A_GAP = 5
"""A pause of more than this many usual steps is a gap. Events that come at random make one in a thousand steps."""
_MOST_STEPS_SAMPLED = 100_000


class TimelinePoints(NamedTuple):
    """Points to draw, in time order."""

    wall: Ints
    score: Floats
    follows_gap: Mask
    """Where no line may come from the point before."""


class Timeline:
    """The scores of the kept rows in time order: those of one entity, given by its code, or those of all."""

    def __init__(self, dataset: Dataset, keep: Mask, entity: int | None = None, values: Floats | None = None) -> None:
        """`values` has a number for each row, to take the place of the scores."""
        self.wall, self.score = _in_time_order(dataset, dataset.score if values is None else values, keep, entity)
        self.usual_step = _usual_step(self.wall)
        """In microseconds. Three in four of the steps from one time to the next are no longer."""
        scores = self.score
        block_starts = np.arange(0, len(scores), _BLOCK_SIZE)
        self._block_lows = np.minimum.reduceat(scores, block_starts)
        self._block_highs = np.maximum.reduceat(scores, block_starts)

    def between(self, since: int, until: int, columns: int = 600) -> TimelinePoints:
        """Every point if they are few, else the lowest and highest score in each of `columns` equal spans of time."""
        visible_start = int(np.searchsorted(self.wall, since))
        visible_stop = int(np.searchsorted(self.wall, until, "right"))
        # One more row on each side leads the line into the picture and out of it.
        start = max(0, visible_start - 1)
        stop = min(len(self.wall), visible_stop + 1)
        if stop - start <= 2 * columns:
            follows_gap = self._follow_gaps(np.arange(start, stop))
            return TimelinePoints(self.wall[start:stop], self.score[start:stop], follows_gap)

        column_times = np.linspace(since, until, columns, endpoint=False).astype(np.int64)
        column_starts = np.searchsorted(self.wall, column_times)
        # Each of the two outer rows is a range by itself, so that its score is not drawn in a visible column.
        bounds = np.unique(np.clip([start, *column_starts, visible_stop, stop], start, stop))
        range_starts = bounds[:-1]
        range_stops = bounds[1:]
        lows = self._range_extremes(np.minimum, self._block_lows, range_starts, range_stops)
        highs = self._range_extremes(np.maximum, self._block_highs, range_starts, range_stops)
        # A gap that is narrower than a column could not be seen.
        follows_gap = self._follow_gaps(range_starts, longer_than=(until - since) // columns)
        return TimelinePoints(
            wall=np.repeat(self.wall[range_starts], 2),
            score=_interleave(lows, highs),
            follows_gap=_interleave(follows_gap, np.zeros_like(follows_gap)),
        )

    def _follow_gaps(self, rows: Ints, longer_than: int = 0) -> Mask:
        pauses = self.wall[rows] - self.wall[np.maximum(rows - 1, 0)]
        follows_gap: Mask = pauses > max(_STEPS_IN_A_GAP * self.usual_step, longer_than)
        return follows_gap

    def _range_extremes(self, extreme: np.ufunc, block_extremes: Floats, start: Ints, stop: Ints) -> Floats:
        """The extreme score of each range of rows. Its ends are read row by row, and the rest block by block."""
        extremes: Floats = extreme.reduce(self.score[_rows_near_ends(start, stop)], axis=1)
        first_whole_block = (start + _BLOCK_SIZE - 1) // _BLOCK_SIZE
        last_row_block = (stop - 1) // _BLOCK_SIZE
        has_middle = first_whole_block < last_row_block
        if has_middle.any():
            bounds = _interleave(first_whole_block[has_middle], last_row_block[has_middle])
            # reduceat also reduces the gaps between the ranges, and runs on from the last bound to the end.
            middles_and_gaps = extreme.reduceat(block_extremes[: bounds[-1] + 1], bounds)
            extremes[has_middle] = extreme(extremes[has_middle], middles_and_gaps[::2])
        return extremes


def _in_time_order(dataset: Dataset, score: Floats, keep: Mask, entity: int | None) -> tuple[Ints, Floats]:
    assert dataset.times is not None
    wall = dataset.times.wall
    drawn = keep & ~np.isnan(score) & (wall != NO_TIME)
    if entity is not None and dataset.entity is not None:
        drawn &= dataset.entity.codes == entity
    if not drawn.all():
        wall = wall[drawn]
        score = score[drawn]
    is_sorted = (wall[1:] >= wall[:-1]).all()
    if is_sorted:
        return wall, score
    order = np.argsort(wall, kind="stable")
    return wall[order], score[order]


def _usual_step(sorted_times: Ints) -> int:
    steps = np.diff(sorted_times)
    if not steps.all():
        steps = steps[steps > 0]
    if len(steps) == 0:
        return SECOND
    sampled_steps = steps[:: 1 + len(steps) // _MOST_STEPS_SAMPLED]
    return int(np.quantile(sampled_steps, 0.75, method="lower"))


def _rows_near_ends(start: Ints, stop: Ints) -> Ints:
    """For each range, a block's worth of rows from each of its ends. A short range repeats its rows."""
    first_row = start[:, None]
    last_row = stop[:, None] - 1
    steps = np.arange(_BLOCK_SIZE)
    rows: Ints = np.clip(np.hstack([first_row + steps, last_row - steps]), first_row, last_row)
    return rows


def _interleave(first: Array, second: Array) -> Array:
    return np.column_stack([first, second]).ravel()
