"""The breakdowns that are shown before the analyst has asked for any. They change no setting."""

from statistics import median_low

import numpy as np

from misslens.analysis.explaining.column_kinds import ColumnKind
from misslens.analysis.explaining.describing_columns import columns_without_role, describing_columns
from misslens.analysis.explaining.telling_columns import telling_columns
from misslens.core.row_work import visits_rows
from misslens.core.times import DAY, NO_TIME
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.slices.breakdown import Breakdown
from misslens.evaluation.slices.periods import PeriodBreakdown, break_down_by_period
from misslens.evaluation.threshold_analysis import build_breakdown
from misslens.reading.columns.categories import read_slices
from misslens.reading.columns.cells import filled_sample
from misslens.reading.columns.roles import is_time_like
from misslens.reading.columns.times.time_column import read_times
from misslens.reading.loading import LoadedData
from misslens.settings.conditions import comparison_text
from misslens.settings.every_row import needs_every_row
from misslens.settings.spec import Stage

_MOST_SUGGESTIONS = 6
_MOST_SLICES = 100
"""A column that makes more slices than this is started with only when there is no other."""
_LONGEST_SPAN_IN_DAYS = {"day": 45, "week": 400}


def has_spare_column(loaded: LoadedData, besides: str | None = None) -> bool:
    """Whether any column is no label, score, weight or id. It looks only at names and the first rows."""
    return any(name != besides for name in columns_without_role(loaded))


def count_spare_columns(loaded: LoadedData) -> int:
    """It looks only at names and the first rows, and only once, since a drag asks at every step."""
    key = ("spare columns", loaded.settings.key(Stage.CASES))
    return loaded.table.cached(key, lambda: len(list(columns_without_role(loaded))))


def find_time_column(loaded: LoadedData) -> str | None:
    """The one that is named, or else the first whose first rows hold dates."""
    if loaded.settings.time:
        return loaded.settings.time
    table = loaded.table
    for name in columns_without_role(loaded):
        if table.has_column(name) and is_time_like(table, table.find_column(name)):
            return name
    return None


@visits_rows
def suggest_slices(loaded: LoadedData, evaluation: ScoredEvaluation, most: int = _MOST_SUGGESTIONS) -> list[str]:
    """A few columns to break down by, most telling first. A text is stood for by a condition on its length."""
    described = describing_columns(loaded)
    suggested = []
    with_many_slices = []
    for name in telling_columns(loaded, evaluation):
        kind = described.kinds[name]
        if kind is ColumnKind.TEXT:
            suggested.append(_shorter_half(loaded, name))
        elif kind in (ColumnKind.NUMBER, ColumnKind.CATEGORY) and _count_slices(loaded, name) <= _MOST_SLICES:
            suggested.append(name)
        elif kind is not ColumnKind.TIME:
            with_many_slices.append(name)
        if len(suggested) == most:
            break
    last_resorts = [*with_many_slices, loaded.settings.predicted, *described.suspected]
    return suggested or [name for name in last_resorts if name][:1]


def _count_slices(loaded: LoadedData, name: str) -> int:
    """Where an engine counted some rows, those that it sent give the estimate."""
    if not loaded.dataset.hides_cases:
        return len(loaded.grouping(name).values)
    settings = loaded.settings
    return len(read_slices(loaded.table, loaded.table.find_column(name), settings.decimal, settings.missing).values)


def _shorter_half(loaded: LoadedData, text_column: str) -> str:
    texts = filled_sample(loaded.table, loaded.table.find_column(text_column))
    return comparison_text(text_column, "<=", median_low(map(len, texts)), function="length")


@visits_rows
def break_down_by(loaded: LoadedData, column_or_condition: str) -> Breakdown:
    return build_breakdown(loaded.validation, loaded.settings.unit, [loaded.grouping(column_or_condition)])


@visits_rows
def break_down_over_time(loaded: LoadedData, time_column: str, period: str | None) -> PeriodBreakdown:
    """Without a period, by the one that suits the span of the rows that are evaluated."""
    settings = loaded.settings
    times = loaded.dataset.times
    if loaded.dataset.hides_days:
        raise needs_every_row("Without --period, a period is found from each row's time")
    if times is None:
        times = read_times(loaded.table, loaded.table.find_column(time_column, "time"), settings, settings.timezone)
    if period is None:
        dated = times.wall[loaded.validation.included & (times.wall != NO_TIME)]
        period = period_for_span(np.ptp(dated) / DAY if len(dated) else 0)
    return break_down_by_period(loaded.validation, settings.unit, period, times)


def period_for_span(days: float) -> str:
    """The shortest period of which the span has no more than a few dozen."""
    for period, longest_span in _LONGEST_SPAN_IN_DAYS.items():
        if days <= longest_span:
            return period
    return "month"
