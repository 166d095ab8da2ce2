"""Hold: a row is flagged only when its entity's rows have passed, without a break, for long enough."""

import numpy as np

from misslens.core.arrays import Floats, Ints
from misslens.core.progress import report_progress
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.entity_order import Series

_BLOCK = 2**16
"""So many rows are worked through at a time, which keeps the arrays in between within the processor's cache."""


@visits_rows
def held_scores(score: Floats, series: Series, hold: int) -> Floats:
    """Each row's lowest score since the last row that is at least `hold` older: it passes just when all those do.

    It is NaN where there is no such row, or any of them is NaN. `score` and the result are by source row.
    """
    clock = series.clock(hold)
    in_order = score[series.rows]
    held = np.full(len(score), np.nan, score.dtype)
    start = 0
    while start < len(clock):
        report_progress()
        earliest = max(int(clock.searchsorted(clock[start] - hold, "right")) - 1, 0)
        # A block is no shorter than what it looks back on, or a long hold would visit each row many times.
        stop = min(start + max(_BLOCK, start - earliest), len(clock))
        run_ends = np.arange(start, stop)
        run_starts = earliest + clock[earliest:stop].searchsorted(clock[start:stop] - hold, "right") - 1
        has_run = run_starts >= _entity_starts(series, start, stop)
        run_ends = run_ends[has_run]
        lowest = _least_in_each(in_order[earliest:stop], run_starts[has_run] - earliest, run_ends - earliest)
        held[series.rows[run_ends]] = lowest
        start = stop
    return held


def _entity_starts(series: Series, start: int, stop: int) -> Ints:
    """For each position from `start` to `stop`, where its entity begins."""
    first, last = series.starts.searchsorted([start, stop - 1], "right") - 1
    starts = series.starts[first : last + 1]
    return np.repeat(starts, np.diff(np.maximum(starts, start), append=stop))


def _least_in_each(values: Floats, first: Ints, last: Ints) -> Floats:
    """The least of `values[first[i] : last[i] + 1]` for each i.

    Windows double at each pass, and two that overlap cover any length up to twice theirs.
    """
    least = np.empty(len(first), values.dtype)
    lengths = last - first + 1
    longest = lengths.max(initial=0)
    window = 1
    least_in_window = values
    while window <= longest:
        fitting = np.flatnonzero((lengths >= window) & (lengths < 2 * window))
        least[fitting] = np.minimum(least_in_window[first[fitting]], least_in_window[last[fitting] - window + 1])
        least_in_window = np.minimum(least_in_window[:-window], least_in_window[window:])
        window *= 2
    return least
