"""Hold: a row is flagged only when its entity's rows have passed, without a break, for long enough."""

import numpy as np

from misslens.core.arrays import Floats, Ints
from misslens.core.progress import report_progress
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.entity_order import Series


@visits_rows
def held_scores(score: Floats, series: Series, hold: int) -> Floats:
    """Each row's lowest score since the last row that is at least `hold` older: it passes just when all those do.

    It is NaN where there is no such row, or any of them is NaN. `score` and the result are by source row.
    """
    clock = series.clock(hold)
    run_start = np.searchsorted(clock, clock - hold, "right") - 1
    run_lengths = np.arange(1, len(clock) + 1) - run_start
    run_lengths[run_start < series.first_of_entity()] = 0
    held = np.full(len(score), np.nan, score.dtype)
    held[series.rows] = _trailing_minimum(score[series.rows], run_lengths)
    return held


def _trailing_minimum(values: Floats, lengths: Ints) -> Floats:
    """The least of the last `lengths[i]` values up to each position i, or NaN for a length of 0.

    Windows double at each pass, and two that overlap cover any length up to twice theirs.
    """
    minimum = np.full(len(values), np.nan, values.dtype)
    window_minimum = values
    window = 1
    longest = lengths.max(initial=0)
    while window <= longest:
        report_progress()
        ends = np.flatnonzero((lengths >= window) & (lengths < 2 * window))
        minimum[ends] = np.minimum(window_minimum[ends], window_minimum[ends - lengths[ends] + window])
        doubled = window_minimum.copy()
        np.minimum(window_minimum[window:], window_minimum[:-window], out=doubled[window:])
        window_minimum = doubled
        window *= 2
    return minimum
