"""How many days a split's rows stand for, so that its alerts can be given by the day."""

import numpy as np

from misslens.core.arrays import Mask
from misslens.core.row_work import visits_rows
from misslens.core.times import DAY, NO_TIME
from misslens.evaluation.data.dataset import Dataset


@visits_rows
def count_days(dataset: Dataset, included: Mask) -> float | None:
    """The calendar days that have rows. One that both splits share counts by the `included` share of its rows."""
    if dataset.times is None:
        return None
    is_dated = dataset.kept & (dataset.times.instant != NO_TIME)
    is_included = included[is_dated]
    if not is_included.any():
        return None
    day = dataset.times.wall[is_dated] // DAY
    day -= day.min()
    rows_by_day = np.bincount(day)
    has_rows = rows_by_day > 0
    if is_included.all():
        return float(np.count_nonzero(has_rows))
    included_by_day = np.bincount(day[is_included], minlength=len(rows_by_day))
    return float((included_by_day[has_rows] / rows_by_day[has_rows]).sum())
