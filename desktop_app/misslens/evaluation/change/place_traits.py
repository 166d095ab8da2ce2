"""What a column can say of some cases of two runs: each of its values, or each side of a few round numbers."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask
from misslens.evaluation.data.grouping import EMPTY_CODE, group_into_bands
from misslens.settings.conditions import comparison_text

_FEWEST_CASES = 8
"""Fewer could not pass the tests, and would only raise the bar for the other traits."""


class ColumnValues(NamedTuple):
    """One column's values for some cases of the earlier run, followed by some of the present run."""

    name: str
    values: Floats | Ints
    """Numbers, with NaN for none; or else codes of `categories`."""
    categories: tuple[str, ...] | None = None


@dataclass(frozen=True, eq=False)
class Traits:
    """The traits of one column. Each is a range of codes, from its `first` to its `last`."""

    codes: Ints
    first: Ints
    last: Ints
    conditions: list[str]

    def sums(self, values: Floats) -> Floats:
        """Of the values of each trait's cases."""
        by_code = np.bincount(self.codes, values, int(self.last.max(initial=0)) + 1)
        running = np.append(0, np.cumsum(by_code))
        sums: Floats = running[self.last + 1] - running[self.first]
        return sums

    def members(self, index: int) -> Mask:
        has_trait: Mask = (self.codes >= self.first[index]) & (self.codes <= self.last[index])
        return has_trait


def traits_of(column: ColumnValues, *, are_single_cases: bool) -> Traits:
    """Unless `are_single_cases`, a row may stand for many cases, so that no value is too rare."""
    if column.categories is None:
        return _sides_of_numbers(column.name, column.values.astype(float))
    codes = column.values.astype(np.int32)
    common = np.flatnonzero(np.bincount(codes) >= (_FEWEST_CASES if are_single_cases else 1))
    conditions = [comparison_text(column.name, "=", column.categories[code]) for code in common]
    return Traits(codes, common, common, conditions)


def _sides_of_numbers(name: str, numbers: Floats) -> Traits:
    bands = group_into_bands(name, numbers)
    edges = bands.edges or ()
    lowest_band = EMPTY_CODE + 1
    highest_band = lowest_band + len(edges)
    ranges = {}
    for band, edge in enumerate(edges, lowest_band):
        ranges[comparison_text(name, "<", edge)] = (lowest_band, band)
        ranges[comparison_text(name, ">=", edge)] = (band + 1, highest_band)
    first, last = np.array(list(ranges.values())).T
    return Traits(bands.codes, first, last, list(ranges))
