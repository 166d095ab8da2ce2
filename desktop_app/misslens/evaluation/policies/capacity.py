"""Review capacity: each day, only the highest-scoring alerts are reached."""

from itertools import pairwise

import numpy as np

from misslens.core.arrays import ROUNDING, Floats, Ints, Mask, run_starts
from misslens.core.row_work import visits_rows


@visits_rows
def reached_rows(score: Floats, for_review: Mask, day: Ints, weight: Floats | None, capacity: float) -> Mask:
    """Which of the rows `for_review` are reached, if they are alerts. It is the same at every threshold.

    Ties go in file order. A weighted row is reached only if all of it fits.
    """
    rows = np.flatnonzero(for_review)
    days = day[rows]
    if (days[1:] < days[:-1]).any():
        by_day = np.argsort(days, kind="stable")
        rows = rows[by_day]
        days = days[by_day]
    reached = np.zeros(len(score), bool)
    for start, stop in pairwise([*run_starts(days), len(rows)]):
        of_day = rows[start:stop]
        if weight is None:
            reached[of_day[_highest(score[of_day], int(capacity))]] = True
        else:
            reached[of_day[_fitting(score[of_day], weight[of_day], capacity * (1 + ROUNDING))]] = True
    return reached


def _fitting(score: Floats, weight: Floats, capacity: float) -> Ints:
    """The head of the queue, up to the first row that does not fit. Only enough of it to fill the day is sorted."""
    count = int(capacity) + 1
    head = _highest(score, count)
    while len(head) < len(score) and weight[head].sum() <= capacity:
        count *= 4
        head = _highest(score, count)
    queue = head[np.lexsort((head, -score[head]))]
    fitting: Ints = queue[np.cumsum(weight[queue]) <= capacity]
    return fitting


def _highest(score: Floats, count: int) -> Ints:
    """The positions of the `count` highest scores, without sorting them all."""
    if count >= len(score):
        return np.arange(len(score))
    highest_left = np.partition(score, -count - 1)[-count - 1]
    above = np.flatnonzero(score > highest_left)
    tied = np.flatnonzero(score == highest_left)
    return np.concatenate([above, tied[: count - len(above)]])
