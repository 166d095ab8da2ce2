"""Which rows are not independent of each other, and so count together in every interval and test."""

from dataclasses import dataclass

import numpy as np

from misslens.core.arrays import Ints, Mask
from misslens.core.row_work import visits_rows
from misslens.core.times import DAY, HOUR, MINUTE, NO_TIME
from misslens.evaluation.data.dataset import Dataset
from misslens.evaluation.data.grouping import EMPTY_CODE, Grouping
from misslens.evaluation.incidents.spans import IncidentSpans

FEWEST_CLUSTERS = 10
"""An entity or a query with fewer values is not taken for the cluster unasked."""
_FEWEST_PERIODS = 7


@dataclass(frozen=True, eq=False)
class RowClusters:
    """The clusters of a dataset's rows."""

    numbers: Ints
    """By source row, from 0 up. The rows of one cluster have the same."""
    column: str | None
    """The one that names them. None when they are incidents, and periods of the rows outside them."""


@visits_rows
def find_clusters(dataset: Dataset, spans: IncidentSpans | None) -> RowClusters | None:
    """None when each row stands alone."""
    column = dataset.cluster or dataset.together
    for default in (dataset.entity, dataset.query):
        if column is None and default is not None and _count_values(default, dataset.kept) >= FEWEST_CLUSTERS:
            column = default
    if column is not None:
        return RowClusters(_numbers_by(column), column.name)
    if spans is None and (dataset.entity is None or dataset.times is None):
        return None
    return RowClusters(number_series_clusters(dataset, spans, np.arange(len(dataset))), None)


def _count_values(column: Grouping, rows: Mask) -> int:
    return int(np.count_nonzero(np.bincount(column.codes[rows])))


def _numbers_by(column: Grouping) -> Ints:
    """A row with an empty cell stands alone."""
    empty = np.flatnonzero(column.codes == EMPTY_CODE)
    if not len(empty):
        return column.codes
    numbers = column.codes.astype(np.int64)
    numbers[empty] = len(column.values) + np.arange(len(empty))
    return numbers


def number_series_clusters(dataset: Dataset, spans: IncidentSpans | None, rows: Ints) -> Ints:
    """The rows of one incident share a number, and so do the other rows of one entity in one period."""
    keys: Ints = np.arange(len(rows))
    if dataset.times is not None:
        times = dataset.times.wall[rows]
        keys = number_periods(times, _period_for(times))
        if dataset.entity is not None:
            keys = keys * len(dataset.entity.values) + dataset.entity.codes[rows]
    if spans is not None:
        incident = spans.incident_of_row[rows]
        keys = np.where(incident >= 0, -1 - incident, keys)
    return _number_keys(keys)


def number_periods(times: Ints, period: int) -> Ints:
    """The times of one period share a number. Each missing time has its own."""
    numbers = _number_keys(times // period)
    undated = np.flatnonzero(times == NO_TIME)
    numbers[undated] = numbers.max(initial=0) + 1 + np.arange(len(undated))
    return numbers


def _number_keys(keys: Ints) -> Ints:
    import pandas as pd

    numbers: Ints = pd.factorize(keys)[0]
    return numbers


def _period_for(times: Ints) -> int:
    """A day, unless the series is too short to have enough of them."""
    dated = times[times != NO_TIME]
    span = np.ptp(dated) if len(dated) else 0
    return next((period for period in (DAY, HOUR) if span >= _FEWEST_PERIODS * period), MINUTE)
