"""Which rows are not independent of each other, and so count together in every interval and test."""

from dataclasses import dataclass

import numpy as np

from misslens.core.arrays import Ints, Mask, blocks, count_codes
from misslens.core.row_work import visits_rows
from misslens.core.times import DAY, HOUR, MINUTE, NO_TIME
from misslens.evaluation.data.dataset import Dataset
from misslens.evaluation.data.grouping import EMPTY_CODE, Grouping
from misslens.evaluation.incidents.spans import IncidentSpans

FEWEST_CLUSTERS = 10
"""An entity or a query with fewer values is not taken for the cluster unasked."""
_FEWEST_PERIODS = 7
"""So that a week of data is divided by day."""
_PERIODS = {"day": DAY, "hour": HOUR, "minute": MINUTE}
_MOST_KEYS_TO_A_ROW = 4
"""Keys that lie no farther apart than this are numbered without sorting them."""


@dataclass(frozen=True, eq=False)
class RowClusters:
    """The clusters of a dataset's rows, and what makes them."""

    numbers: Ints
    """By source row, from 0 up. The rows of one cluster have the same."""
    column: str | None = None
    """The one that names them. None when they are incidents, and periods of the rows outside them."""
    is_subject: bool = False
    """Whether the column is the entity or the query, of whose single values there is something to be said."""
    has_incidents: bool = False
    """Whether some of them are incidents."""
    period: str | None = None
    """Such as "day", when some of them are one entity's rows in one period."""


@visits_rows
def find_clusters(dataset: Dataset, spans: IncidentSpans | None) -> RowClusters | None:
    """None when each row stands alone."""
    subject = dataset.entity or dataset.query
    subject_name = None if subject is None else subject.name
    stated = dataset.cluster or dataset.together
    if stated is not None:
        return _clusters_by(stated, spans, is_subject=stated.name == subject_name)
    if subject is not None and count_values(subject.codes, dataset.kept) >= FEWEST_CLUSTERS:
        return _clusters_by(subject, spans, is_subject=True)
    return series_clusters(dataset, spans)


@visits_rows
def count_values(codes: Ints, rows: Mask) -> int:
    return int(np.count_nonzero(count_codes(codes[rows])))


def _clusters_by(column: Grouping, spans: IncidentSpans | None, *, is_subject: bool) -> RowClusters:
    """An outage that strikes twenty hosts at once is one event, so its rows leave their hosts' clusters."""
    numbers = with_own_numbers(column.codes, np.flatnonzero(column.codes == EMPTY_CODE))
    if spans is None:
        return RowClusters(numbers, column.name, is_subject)
    rows = np.flatnonzero(spans.incident_of_row >= 0)
    incident = spans.incident_of_row[rows]
    is_shared = np.isin(incident, incident[numbers[rows] != numbers[spans.first_row[incident]]])
    if is_shared.any():
        numbers = numbers.astype(np.int64)
        numbers[rows[is_shared]] = numbers.max() + 1 + incident[is_shared]
    return RowClusters(numbers, column.name, is_subject, has_incidents=bool(is_shared.any()))


@visits_rows
def series_clusters(dataset: Dataset, spans: IncidentSpans | None, *, is_steady: bool = False) -> RowClusters | None:
    """The rows of one incident, and the other rows of one entity in one period.

    None unless there are incidents, entities with times, or rows that come at a steady beat.
    """
    if spans is None and (dataset.times is None or (dataset.entity is None and not is_steady)):
        return None
    period = None
    if dataset.times is None:
        keys: Ints = np.arange(len(dataset))
    else:
        period = _period_for(dataset.times.wall)
        keys = number_periods(dataset.times.wall, _PERIODS[period])
        if dataset.entity is not None:
            keys = keys * len(dataset.entity.values) + dataset.entity.codes
    if spans is not None:
        keys = np.where(spans.incident_of_row >= 0, -1 - spans.incident_of_row, keys)
    are_numbered = spans is None and dataset.entity is None
    return RowClusters(keys if are_numbered else number_keys(keys), has_incidents=spans is not None, period=period)


def number_periods(times: Ints, period: int) -> Ints:
    """The times of one period share a number. Each missing time has its own."""
    is_dated = times != NO_TIME
    if is_dated.all():
        return number_keys(times // period, may_overwrite=True)
    numbers = np.zeros(len(times), np.int64)
    numbers[is_dated] = number_keys(times[is_dated] // period)
    return with_own_numbers(numbers, np.flatnonzero(~is_dated))


def with_own_numbers(numbers: Ints, alone: Ints) -> Ints:
    """The rows at these positions each get a number that no other has."""
    if not len(alone):
        return numbers
    numbers = numbers.astype(np.int64)
    numbers[alone] = numbers.max() + 1 + np.arange(len(alone))
    return numbers


def number_keys(keys: Ints, *, may_overwrite: bool = False) -> Ints:
    """From 0 up, in the order of the keys."""
    if not len(keys) or int(keys.max()) - int(keys.min()) > _MOST_KEYS_TO_A_ROW * len(keys):
        return np.unique(keys, return_inverse=True)[1]
    numbers: Ints = np.subtract(keys, keys.min(), out=keys if may_overwrite else None).astype(np.int64, copy=False)
    number_by_offset = np.cumsum(np.bincount(numbers) > 0) - 1
    for block in blocks(len(numbers)):
        numbers[block] = number_by_offset[numbers[block]]
    return numbers


def _period_for(times: Ints) -> str:
    """A day, unless the series is too short to have enough of them."""
    is_dated = times != NO_TIME
    dated = times if is_dated.all() else times[is_dated]
    span = np.ptp(dated) if len(dated) else 0
    return next((name for name, length in _PERIODS.items() if span >= _FEWEST_PERIODS * length), "minute")
