"""How many days a split's rows stand for, so that its alerts can be given by the day."""

import numpy as np

from misslens.core.arrays import Ints, Mask, blocks
from misslens.core.row_work import visits_rows
from misslens.core.times import DAY, NO_TIME
from misslens.evaluation.data.by_day import by_day
from misslens.evaluation.data.dataset import Dataset


@visits_rows
def count_days(dataset: Dataset, included: Mask) -> float | None:
    """The calendar days that have rows. One that both splits share counts by the `included` share of its rows."""
    dataset, included = by_day(dataset, included)
    if dataset.times is None:
        return None
    is_dated = dataset.kept & (dataset.times.instant != NO_TIME)
    is_included = included & is_dated
    if not is_included.any():
        return None
    wall = dataset.times.wall
    first_day = wall.min(where=is_dated, initial=wall.max()) // DAY
    rows_by_day = _count_by_day(wall, is_dated, first_day)
    has_rows = rows_by_day > 0
    if np.array_equal(is_included, is_dated):
        return float(np.count_nonzero(has_rows))
    included_by_day = _count_by_day(wall, is_included, first_day)
    if dataset.counted is not None:
        # A counted row stands for many.
        day = wall[is_dated] // DAY - first_day
        stands_for = dataset.counted.stands_for[is_dated]
        rows_by_day = np.bincount(day, stands_for, len(has_rows))
        included_by_day = np.bincount(day, stands_for * included[is_dated], len(has_rows))
    return float((included_by_day[has_rows] / rows_by_day[has_rows]).sum())


def _count_by_day(wall: Ints, rows: Mask, first_day: int) -> Ints:
    """A block at a time, so that every file with times does not need a second copy of them."""
    counts = np.zeros(wall.max() // DAY - first_day + 1, np.int64)
    for block in blocks(len(wall)):
        counts += np.bincount(wall[block][rows[block]] // DAY - first_day, minlength=len(counts))
    return counts
