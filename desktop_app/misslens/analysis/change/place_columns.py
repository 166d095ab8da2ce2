"""Reads, from both runs, the columns in which to look for where a change lies."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

import numpy as np

from misslens.analysis.change.earlier_slices import by_value
from misslens.analysis.explaining.column_kinds import ColumnKind
from misslens.analysis.explaining.describing_columns import describing_columns
from misslens.analysis.suggesting.clusters import guess_unsearched_clusters
from misslens.core.arrays import Floats, Ints
from misslens.core.errors import InputError
from misslens.core.row_work import visits_rows
from misslens.evaluation.change.group_changes import line_up_names
from misslens.evaluation.change.place_traits import ColumnValues
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.evaluation.data.grouping import Grouping, group_into_bands
from misslens.reading.columns.categories import estimate_distinct_values, id_hashes
from misslens.reading.loading import LoadedData
from misslens.review.case_rows import first_rows

_SAMPLE_SIZE = 5_000
_LEAST_OVERLAP = 0.3
"""A column whose values overlap less than this, such as the month, says only which run a case is of."""
_MOST_NUMBERS_AS_NAMES = 2


class PlaceColumns:
    """The numbers and categories that describe the cases of both runs."""

    def __init__(self, before: LoadedData, now: LoadedData) -> None:
        self._before = before
        self._now = now

    def read(self, before: CaseRefs, now: CaseRefs) -> Iterator[ColumnValues]:
        for name, kind in self._kinds.items():
            # An earlier file that has been overwritten since must not stop today's other counts.
            with suppress(InputError):
                yield self._read(name, kind, before, now)

    def guess_clusters(self, before: CaseRefs, now: CaseRefs) -> Ints | None:
        """By the column that groups today's rows, which the earlier run may lack."""
        name = self._cluster_column
        if name is None or before.is_incident.any() or now.is_incident.any():
            return None
        earlier_numbers = _number_clusters(self._before, name, before)
        numbers = _number_clusters(self._now, name, now)
        return np.concatenate([earlier_numbers, len(before) + numbers])

    @cached_property
    def _cluster_column(self) -> str | None:
        """One whose rows share their labels."""
        run = self._now
        with suppress(InputError):
            clusters = guess_unsearched_clusters(run, run.settings)
            return None if clusters is None else clusters.column
        return None

    @cached_property
    @visits_rows
    def _kinds(self) -> dict[str, ColumnKind]:
        earlier_sample = _sample(self._before)
        sample = _sample(self._now)
        describing = describing_columns(self._now)
        earlier_table = self._before.table
        with suppress(InputError):
            # In one pass over the file, not one for each column.
            earlier_table.hold(map(earlier_table.find_column, filter(earlier_table.has_column, describing.names)))
        kinds = {}
        for name, kind in describing.kinds.items():
            if kind not in (ColumnKind.NUMBER, ColumnKind.CATEGORY):
                continue
            if kind is ColumnKind.NUMBER and self._is_yes_or_no(name):
                kind = ColumnKind.CATEGORY
            # The earlier run may lack the column, or have words in it.
            with suppress(InputError):
                column = self._read(name, kind, earlier_sample, sample)
                if _overlap(column, len(earlier_sample)) >= _LEAST_OVERLAP:
                    kinds[name] = kind
        return kinds

    def _is_yes_or_no(self, name: str) -> bool:
        table = self._now.table
        return estimate_distinct_values(table, table.find_column(name)) <= _MOST_NUMBERS_AS_NAMES

    def _read(self, name: str, kind: ColumnKind, before: CaseRefs, now: CaseRefs) -> ColumnValues:
        if kind is ColumnKind.NUMBER:
            numbers = [_numbers(self._before, name, before), _numbers(self._now, name, now)]
            return ColumnValues(name, np.concatenate(numbers))
        earlier_grouping = by_value(self._before, name)
        grouping = by_value(self._now, name)
        names, places = line_up_names(earlier_grouping.values, grouping.values)
        codes = [places[_codes(self._before, earlier_grouping, before)], _codes(self._now, grouping, now)]
        return ColumnValues(name, np.concatenate(codes), names)


def _sample(run: LoadedData) -> CaseRefs:
    rows = np.flatnonzero(run.validation.evaluated)
    return CaseRefs.of_rows(rows[:: max(1, len(rows) // _SAMPLE_SIZE)])


def _number_clusters(run: LoadedData, name: str, cases: CaseRefs) -> Ints:
    """A row without a value stands alone."""
    rows = cases.rows(for_incidents=0)
    keys = rows.astype(np.uint64)
    with suppress(InputError):
        hashes = id_hashes(run.table, [run.table.find_column(name)])[rows]
        keys = np.where(hashes == 0, keys, hashes)
    numbers: Ints = np.unique(keys, return_inverse=True)[1]
    return numbers


def _numbers(run: LoadedData, name: str, cases: CaseRefs) -> Floats:
    numbers = run.numbers(name)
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
