"""Slices as keys: by a column's values, by its bands, or by a condition."""

from dataclasses import dataclass, replace

import ibis
import numpy as np
from ibis.expr import types as ir

from misslens.core.arrays import Floats
from misslens.evaluation.data.grouping import EMPTY_CODE, Grouping, check_group_count, group_into_bands
from misslens.reading.columns.categories import read_categories, read_slices
from misslens.reading.columns.conditions.filters import pointing_at_option, slices_by_condition
from misslens.reading.columns.numbers import read_numbers
from misslens.reading.engine.table import Table
from misslens.reading.warehouse.asked import Key
from misslens.reading.warehouse.condition_keys import ConditionKey
from misslens.reading.warehouse.conditions.columns import ONLY_COLUMN, EngineColumn
from misslens.reading.warehouse.conditions.comparisons import ComparedColumn
from misslens.reading.warehouse.conditions.reader import EngineConditions
from misslens.reading.warehouse.engine_numbers import exact_number

_DECILES = np.arange(10) / 10
"""With the lowest number first."""
_FEW_VALUES = 100
"""A column whose first rows have no more than this is not worth a scan to see if it has too many."""


@dataclass(frozen=True, eq=False)
class ValueKey:
    """A row's value in one column."""

    column: EngineColumn
    key: Key

    def grouping_in(self, table: Table) -> Grouping:
        grouping = read_categories(table, self.column.index)
        check_group_count(self.column.name, len(grouping.values) - 1)
        return grouping


@dataclass(frozen=True, eq=False)
class BandKey:
    """The band of a row's number in one column."""

    column: EngineColumn
    bands: Grouping
    """Only its names and edges apply."""
    key: Key

    def grouping_in(self, table: Table) -> Grouping:
        assert table.counted is not None, "the table was reduced"
        whole = table.counted.rows.whole
        numbers = _numbers_in(self.column, self.column.beside_values(table, whole).table)[:whole]
        codes = np.append(_band_codes(self.bands, numbers), table.counted.keys[self.key.name])
        return replace(self.bands, codes=codes.astype(self.bands.codes.dtype))


def slice_key(conditions: EngineConditions, name: str, kept: ir.BooleanValue) -> ValueKey | BandKey | ConditionKey:
    first_rows = conditions.asked.first_rows
    if slices_by_condition(name, first_rows):
        with pointing_at_option("slice"):
            return ConditionKey.checked(conditions, name, is_strict=True)
    compared = conditions.column(first_rows.find_column(name, "slice"))
    column = compared.column
    if compared.looks_numeric and _has_bands(column):
        return _band_key(compared, name)
    _check_values_are_few_enough(column, kept)
    return ValueKey(column, Key(("value", name), column.grouped, column=column.name))


def _has_bands(column: EngineColumn) -> bool:
    if column.listing is None:
        return True
    settings = column.asked.settings
    return read_slices(column.values.table, ONLY_COLUMN, settings.decimal, settings.missing).edges is not None


def _check_values_are_few_enough(column: EngineColumn, kept: ir.BooleanValue) -> None:
    if len(set(column.first_cells.table.sample)) > _FEW_VALUES:
        count = column.asked.table.aggregate(count=column.grouped.nunique(where=kept))
        check_group_count(column.name, column.asked.fetch(count)[0][0].as_py())


def _band_key(compared: ComparedColumn, name: str) -> BandKey:
    column = compared.column
    deciles = _deciles_in_engine(compared) if column.listing is None else _deciles_of_listing(column)
    # The deciles of these ten numbers are themselves.
    bands = group_into_bands(column.name, deciles)
    assert bands.edges is not None, "bands have edges"
    if column.listing is not None and compared.numbers is None:
        codes = _band_codes(bands, _numbers_in(column, column.values.table))
        tests = [column.among(codes == code) for code in range(1, len(bands.values))]
    else:
        numbers = compared.check_has_numbers()
        tests = [*(numbers < exact_number(edge) for edge in bands.edges), numbers.notnull()]
    band = ibis.cases(*((test, code) for code, test in enumerate(tests, start=1)), else_=EMPTY_CODE)
    return BandKey(column, bands, Key(("band", name), band))


def _numbers_in(column: EngineColumn, cells: Table) -> Floats:
    settings = column.asked.settings
    return read_numbers(cells, ONLY_COLUMN, settings.decimal, settings.missing).astype(float)


def _band_codes(bands: Grouping, numbers: Floats) -> np.ndarray:
    return np.where(np.isnan(numbers), EMPTY_CODE, np.searchsorted(bands.edges or (), numbers, "right") + 1)


def _deciles_of_listing(column: EngineColumn) -> Floats:
    assert column.listing is not None, "the values are listed"
    numbers = _numbers_in(column, column.values.table)
    order = np.argsort(numbers)
    order = order[np.isfinite(numbers[order])]
    if not len(order):
        return np.empty(0)
    rows_so_far = np.cumsum(column.listing["row_count"].to_numpy()[order])
    deciles: Floats = numbers[order][np.searchsorted(rows_so_far - 1, (rows_so_far[-1] - 1) * _DECILES)]
    return deciles


def _deciles_in_engine(compared: ComparedColumn) -> Floats:
    """Exact, and numbers that some row has. An engine's own quantiles are neither."""
    asked = compared.column.asked
    rows = asked.table.select(number=compared.check_has_numbers())
    finite = rows.filter(rows.number.abs() < exact_number(np.inf))
    counts = finite.group_by("number").aggregate(row_count=finite.count())
    ranked = counts.select(
        counts.number,
        last_place=counts.row_count.sum().over(rows=(None, 0), order_by=counts.number) - 1,
        very_last_place=counts.row_count.sum().over() - 1,
    )
    deciles = {
        f"decile{number}": ranked.number.min(where=ranked.last_place >= ranked.very_last_place * exact_number(share))
        for number, share in enumerate(_DECILES)
    }
    return np.array([cells[0].as_py() for cells in asked.fetch(ranked.aggregate(**deciles)).columns], float)
