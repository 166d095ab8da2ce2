"""Whether the data is a series, and which of its columns is the signal that the detector watched."""

from typing import NamedTuple

import numpy as np

from misslens.analysis.explaining.column_kinds import ColumnKind
from misslens.analysis.explaining.describing_columns import columns_without_role, describing_columns, readable_kind
from misslens.core.arrays import Floats
from misslens.core.row_work import visits_rows
from misslens.core.text import name_words
from misslens.evaluation.splits.clusters import RowClusters, series_clusters
from misslens.evaluation.splits.steady_beat import steady_beat
from misslens.reading.columns.categories import looks_numeric
from misslens.reading.loading import LoadedData

SIGNAL_VIEW_KEY = "signal"
"""Under which a project remembers the column that was picked."""
_LARGEST_DRAWN = 1e200
_SIGNAL_WORDS = {"value", "signal", "reading", "metric", "measurement"}
_MEASURED_WORDS = {"latency", "duration", "ms", "bytes", "cpu", "memory", "usage", "requests", "temperature"}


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
    return loaded.table.cached(key, lambda: steady_beat(dataset) is not None)


@visits_rows
def clusters_in_series(loaded: LoadedData) -> RowClusters | None:
    """Incidents and periods, whether or not a column names larger clusters. None unless the data is a series."""
    split = loaded.validation
    if split.clusters is not None and split.clusters.column is None:
        return split.clusters
    spans = None if split.incidents is None else split.incidents.spans
    return series_clusters(split.dataset, spans, is_steady=is_series(loaded))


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
        words = _SIGNAL_WORDS | _MEASURED_WORDS
        doubted = [name for name in columns.suspected if not words.isdisjoint(name_words(name))]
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
