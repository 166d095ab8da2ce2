"""Reads, from both runs, the columns in which to look for where a change lies."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np

from misslens.analysis.change.earlier_slices import by_value
from misslens.analysis.change.row_clusters import number_clusters
from misslens.analysis.explaining.column_kinds import ColumnKind
from misslens.analysis.explaining.describing_columns import describing_columns
from misslens.core.arrays import Floats, Ints
from misslens.core.errors import InputError
from misslens.core.row_work import visits_rows
from misslens.evaluation.change.group_changes import line_up_names
from misslens.evaluation.change.place_traits import ColumnValues
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.evaluation.data.grouping import Grouping, group_into_bands
from misslens.reading.columns.categories import estimate_distinct_values
from misslens.reading.columns.numbers import read_numbers
from misslens.reading.loading import LoadedData
from misslens.review.case_rows import first_rows

_SAMPLE_SIZE = 5_000
_LEAST_OVERLAP = 0.3
"""A column whose values overlap less than this, such as the month, says only which run a case is of."""
_MOST_NUMBERS_AS_NAMES = 2


class PlaceColumns:
    """The numbers and categories that describe the cases of both runs."""

    def __init__(self, before: LoadedData, now: LoadedData) -> None:
        self._runs = (before, now)

    def read(self, before: CaseRefs, now: CaseRefs) -> Iterator[ColumnValues]:
        for name, kind in self._kinds.items():
            # An earlier file that has been overwritten since must not stop today's other counts.
            with suppress(InputError):
                yield self._read(name, kind, (before, now))

    def clusters(self, before: CaseRefs, now: CaseRefs) -> Ints | None:
        earlier_numbers, numbers = None, None
        with suppress(InputError):
            earlier_numbers, numbers = map(number_clusters, self._runs, (before, now))
        if earlier_numbers is None and numbers is None:
            return None
        earlier_numbers = np.arange(len(before)) if earlier_numbers is None else earlier_numbers
        numbers = np.arange(len(now)) if numbers is None else numbers
        return np.concatenate([earlier_numbers, len(before) + numbers])

    @cached_property
    @visits_rows
    def _kinds(self) -> dict[str, ColumnKind]:
        samples = [_sample(run) for run in self._runs]
        kinds = {}
        for name, kind in describing_columns(self._runs[1]).kinds.items():
            if kind is ColumnKind.NUMBER and self._is_yes_or_no(name):
                kind = ColumnKind.CATEGORY
            # The earlier run may lack the column, or have words in it.
            with suppress(InputError):
                is_usable = kind in (ColumnKind.NUMBER, ColumnKind.CATEGORY)
                if is_usable and _overlap(self._read(name, kind, samples), len(samples[0])) >= _LEAST_OVERLAP:
                    kinds[name] = kind
        return kinds

    def _is_yes_or_no(self, name: str) -> bool:
        table = self._runs[1].table
        return estimate_distinct_values(table, table.find_column(name)) <= _MOST_NUMBERS_AS_NAMES

    def _read(self, name: str, kind: ColumnKind, cases: Sequence[CaseRefs]) -> ColumnValues:
        before, now = self._runs
        if kind is ColumnKind.NUMBER:
            return ColumnValues(name, np.concatenate([_numbers(before, name, cases[0]), _numbers(now, name, cases[1])]))
        earlier_grouping = by_value(before, name)
        grouping = by_value(now, name)
        names, places = line_up_names(earlier_grouping.values, grouping.values)
        codes = [places[_codes(before, earlier_grouping, cases[0])], _codes(now, grouping, cases[1])]
        return ColumnValues(name, np.concatenate(codes), names)


def _sample(run: LoadedData) -> CaseRefs:
    rows = np.flatnonzero(run.validation.evaluated)
    return CaseRefs.of_rows(rows[:: max(1, len(rows) // _SAMPLE_SIZE)])


def _numbers(run: LoadedData, name: str, cases: CaseRefs) -> Floats:
    numbers = read_numbers(run.table, run.table.find_column(name), run.settings.decimal, run.settings.missing)
    rows = first_rows(run, cases)
    return np.where(rows >= 0, numbers[rows], np.nan)


def _codes(run: LoadedData, grouping: Grouping, cases: CaseRefs) -> Ints:
    codes: Ints = grouping.codes[cases.rows(for_incidents=0)]
    if run.spans is not None and cases.is_incident.any():
        incident_codes = run.spans.with_incident_codes(grouping).incident_codes
        assert incident_codes is not None
        codes[cases.is_incident] = incident_codes[cases.incident_numbers]
    return codes


def _overlap(column: ColumnValues, earlier_count: int) -> float:
    """The share that the two runs' distributions have in common."""
    if column.categories is None:
        codes = group_into_bands(column.name, column.values.astype(float)).codes
    else:
        codes = column.values.astype(np.int64)
    size = int(codes.max()) + 1
    before, now = (np.bincount(part, minlength=size) / len(part) for part in np.split(codes, [earlier_count]))
    return float(np.minimum(before, now).sum())
