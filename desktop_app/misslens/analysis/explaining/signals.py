"""Whether the data is a series, and which of its columns is the signal that the detector watched."""

from typing import NamedTuple

import numpy as np

from misslens.analysis.explaining.column_kinds import ColumnKind
from misslens.analysis.explaining.describing_columns import columns_without_role, describing_columns, readable_kind
from misslens.core.arrays import Floats
from misslens.core.row_work import visits_rows
from misslens.core.text import name_words
from misslens.core.times import NO_TIME
from misslens.evaluation.data.dataset import Dataset
from misslens.reading.columns.categories import looks_numeric
from misslens.reading.loading import LoadedData

_ROWS_EXAMINED = 20_000
_FEWEST_STEPS = 10
_BEAT_TOLERANCE = 0.1
_LEAST_SHARE_ON_BEAT = 0.5
_MOST_SHARE_AT_ONCE = 0.1
_LARGEST_DRAWN = 1e200
_SIGNAL_WORDS = {"value", "signal", "reading", "metric", "measurement"}


class Signal(NamedTuple):
    """A numeric column, with NaN where a row has no finite number."""

    name: str
    values: Floats


def is_series(loaded: LoadedData) -> bool:
    """Whether neighbours in time tell of a case: so they do among incidents, and when rows come at a steady beat.

    Payments and the like come at random. It looks only at the first rows.
    """
    dataset = loaded.dataset
    if dataset.times is None or dataset.query is not None:
        return False
    if loaded.spans is not None:
        return True
    key = ("steady beat", loaded.settings.time, loaded.settings.entity)
    return loaded.table.cached(key, lambda: has_steady_beat(dataset))


def has_steady_beat(dataset: Dataset) -> bool:
    """Whether most of an entity's rows are the same time apart, and few share a time."""
    assert dataset.times is not None
    times = dataset.times.instant[:_ROWS_EXAMINED]
    entities = np.zeros(len(times), int) if dataset.entity is None else dataset.entity.codes[:_ROWS_EXAMINED]
    rows = np.flatnonzero(times != NO_TIME)
    rows = rows[np.lexsort((times[rows], entities[rows]))]
    is_same_entity = entities[rows[1:]] == entities[rows[:-1]]
    steps = np.diff(times[rows])[is_same_entity]
    if len(steps) < _FEWEST_STEPS or np.mean(steps == 0) > _MOST_SHARE_AT_ONCE:
        return False
    beat = np.median(steps)
    is_on_beat = np.abs(steps - beat) <= _BEAT_TOLERANCE * beat
    return bool(is_on_beat.mean() >= _LEAST_SHARE_ON_BEAT)


def may_have_signal(loaded: LoadedData) -> bool:
    """Whether the first rows show a numeric column without a role."""
    table = loaded.table
    names = set(columns_without_role(loaded)) - loaded.score_columns
    return any(looks_numeric(table, column) for column in table.written_columns if table.names[column] in names)


@visits_rows
def signal_columns(loaded: LoadedData, *, blind: bool = False) -> list[str]:
    """The numeric columns that are no detector's output, the likeliest signal first."""
    columns = describing_columns(loaded)
    names = [name for name, kind in columns.kinds.items() if kind is ColumnKind.NUMBER]
    if not blind:
        # A simple detector follows its signal so closely that the signal is taken for a second score.
        doubted = [name for name in columns.suspected if _is_named_like_signal(name)]
        names += [name for name in doubted if readable_kind(loaded, name) is ColumnKind.NUMBER]
    score_columns = loaded.score_columns
    names = [name for name in names if name not in score_columns and loaded.table.has_column(name)]
    return sorted(names, key=lambda name: not _is_named_like_signal(name))


def _is_named_like_signal(name: str) -> bool:
    return not _SIGNAL_WORDS.isdisjoint(name_words(name))


@visits_rows
def read_signal(loaded: LoadedData, name: str) -> Signal:
    values = loaded.numbers(name)
    is_infinite = np.abs(values) > min(_LARGEST_DRAWN, float(np.finfo(values.dtype).max))
    return Signal(name, np.where(is_infinite, np.nan, values) if is_infinite.any() else values)
