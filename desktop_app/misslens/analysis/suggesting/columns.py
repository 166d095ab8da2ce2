"""Which of the columns that describe a case a suggested rule may read."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from misslens.analysis.explaining.column_kinds import ColumnKind
from misslens.analysis.explaining.describing_columns import AN_ID, describing_columns
from misslens.analysis.explaining.weak_slices import searched_columns
from misslens.core.arrays import Ints
from misslens.core.progress import report_progress
from misslens.core.row_work import visits_rows
from misslens.core.text import name_key, name_words
from misslens.core.times import NO_TIME
from misslens.evaluation.slices.column_origins import SampledColumn, restates
from misslens.reading.columns.categories import estimate_distinct_values, read_categories
from misslens.reading.columns.numbers import read_numbers
from misslens.reading.loading import LoadedData
from misslens.settings.settings import Settings

PROTECTED = "it is a protected trait"
_PROTECTED_WORDS = re.compile(r"race|ethnic\w*|sex|gender|religion|nationality|disability|disabled|pregnan\w*|marital")
_CALENDAR_NAMES = re.compile(r"(\w+ )?(year|quarter|month|week|date|period|batch|epoch|timestamp)")
_MOST_NAMES = 500
_ROWS_SAMPLED = 5_000


@dataclass(frozen=True)
class RuleColumns:
    """The columns of the search for patterns, divided by whether a rule should read them."""

    kinds: dict[str, ColumnKind]
    left_out: dict[str, str]
    """With the reason for each."""


@visits_rows
def columns_for_rules(loaded: LoadedData, settings: Settings, halved_by: str | None) -> RuleColumns:
    """One that the analyst names is left out only if it comes from the label, or the cases are halved by it."""
    searched = searched_columns(loaded, settings).kinds
    describing = describing_columns(loaded)
    named = set(map(name_key, (*settings.search_column, *settings.search_also)))
    doubts = _Doubts(loaded, searched)
    kinds = {}
    left_out = {name: describing.left_out[name] for name in describing.from_label}
    for name, kind in searched.items():
        report_progress()
        hindsight = loaded.policy_readers.main.why_not_for_rules(name)
        reason = f"it {hindsight}" if hindsight else left_out.get(name)
        if reason is None and name == halved_by:
            reason = "the halves are divided by it"
        if reason is None and name_key(name) not in named:
            reason = doubts.reason_against(name, kind)
        if reason is None:
            kinds[name] = kind
        else:
            left_out[name] = reason
    return RuleColumns(kinds, left_out)


class _Doubts:
    """Tells the columns on which a rule could do well here, and still be of no use on the next data."""

    def __init__(self, loaded: LoadedData, kinds: dict[str, ColumnKind]) -> None:
        self._loaded = loaded
        self._time_columns = [name for name, kind in kinds.items() if kind is ColumnKind.TIME]

    def reason_against(self, name: str, kind: ColumnKind) -> str | None:
        if kind not in (ColumnKind.NUMBER, ColumnKind.CATEGORY):
            return None
        table = self._loaded.table
        words = name_words(name)
        if any(map(_PROTECTED_WORDS.fullmatch, words)):
            return PROTECTED
        if kind is ColumnKind.CATEGORY and estimate_distinct_values(table, table.find_column(name)) > _MOST_NAMES:
            return AN_ID
        if name == self._loaded.settings.entity:
            return None
        if _CALENDAR_NAMES.fullmatch(" ".join(words)) or self._follows_time(name, kind):
            return "its values pass with time"
        return None

    @cached_property
    def _rows(self) -> Ints:
        rows = np.flatnonzero(self._loaded.validation.included)
        return rows[:: max(1, len(rows) // _ROWS_SAMPLED)].copy()

    @cached_property
    def _times(self) -> SampledColumn | None:
        times = self._loaded.dataset.times
        if times is None:
            if not self._time_columns:
                return None
            compared = self._loaded.condition_reader().rows
            times = compared.times(compared.table.find_column(self._time_columns[0]))
        instants = times.instant[self._rows]
        return SampledColumn(np.where(instants == NO_TIME, np.nan, instants), is_ordered=True)

    def _follows_time(self, name: str, kind: ColumnKind) -> bool:
        """Whether it counts up with time, or each of its values has a stretch of time to itself."""
        if self._times is None:
            return False
        table = self._loaded.table
        settings = self._loaded.settings
        column = table.find_column(name)
        if kind is ColumnKind.NUMBER:
            values = read_numbers(table, column, settings.decimal, settings.missing)[self._rows].astype(float)
        else:
            values = read_categories(table, column).codes[self._rows].astype(float)
        return restates(SampledColumn(values, is_ordered=kind is ColumnKind.NUMBER), self._times)
