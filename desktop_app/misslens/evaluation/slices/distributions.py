"""How a trait is spread in a group of cases, and how strongly it tells two groups apart."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from misslens.core.arrays import Array, Floats, Mask, safe_divide

_BAND_COUNT = 6
_FEWEST_CASES_OF_A_VALUE = 5


@dataclass(frozen=True, eq=False)
class Distribution:
    """The distinct values in a group, ascending, with their shares. A category's values are its codes."""

    values: Floats
    shares: Floats
    size: float
    """How many equally weighted cases would say as much as the group does."""

    @classmethod
    def of(cls, values: Array, weight: Floats, most_size: float = math.inf) -> "Distribution":
        """Of the cases that have a value, which NaN is not."""
        is_known = ~np.isnan(values)
        distinct, positions = np.unique(values[is_known], return_inverse=True)
        weight = weight[is_known]
        totals = np.bincount(positions, weight, len(distinct))
        return cls(distinct, safe_divide(totals, totals.sum()), min(effective_size(weight), most_size))

    @cached_property
    def _shares_before(self) -> Floats:
        return np.append(0, np.cumsum(self.shares))

    def share_below(self, value: float) -> float:
        return float(self._shares_before[np.searchsorted(self.values, value, "left")])

    def share_above(self, value: float) -> float:
        return float(self._shares_before[-1] - self._shares_before[np.searchsorted(self.values, value, "right")])

    def share_of(self, value: float) -> float:
        position = np.searchsorted(self.values, value)
        is_present = position < len(self.values) and self.values[position] == value
        return float(self.shares[position]) if is_present else 0.0

    def share_as_rare_as(self, share: float) -> float:
        """The share of the cases whose own value is no commoner than this among the others. Of ids, it is all."""
        among_others = self.shares - 1 / self.size
        return float(self.shares[among_others <= share + 1e-9].sum())

    def quantile(self, share: float) -> float:
        """The lowest value that this share of the cases does not exceed."""
        position = np.searchsorted(self._shares_before[1:], share - 1e-9)
        return float(self.values[min(int(position), len(self.values) - 1)])

    @property
    def median(self) -> float:
        """The lower of two middle values, so that it has no more digits than the data."""
        return self.quantile(0.5)


def effective_size(weight: Floats) -> float:
    """Kish's count."""
    return float(weight.sum() ** 2 / (weight**2).sum()) if weight.any() else 0.0


def likelihood_ratio(counts: Floats) -> float:
    """The G statistic of a table of counts, against the independence of its rows and columns."""
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    is_filled = counts > 0
    return max(0.0, float(2 * (counts[is_filled] * np.log(counts[is_filled] / expected[is_filled])).sum()))


def separation(first: Distribution, second: Distribution) -> float:
    """The evidence that two groups differ in their categories, less what that many values would give by chance.

    It is the gain in Akaike's criterion. Rare values are pooled, so that a column of ids gains nothing.
    """
    if not first.size or not second.size:
        return 0.0
    values = np.union1d(first.values, second.values)
    counts = np.zeros((2, len(values)))
    for row, group in enumerate((first, second)):
        counts[row, np.searchsorted(values, group.values)] = group.shares * group.size
    is_common: Mask = counts.sum(axis=0) >= _FEWEST_CASES_OF_A_VALUE - 1e-9
    pooled = np.column_stack([counts[:, is_common], counts[:, ~is_common].sum(axis=1)])
    pooled = pooled[:, pooled.sum(axis=0) > 0]
    return max(0.0, likelihood_ratio(pooled) - 2 * (pooled.shape[1] - 1))


def in_bands(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """Two groups' numbers as categories: bands that divide the smaller group evenly, and one for the missing."""
    smaller = min(first, second, key=len)
    known = smaller[~np.isnan(smaller)]
    edges = np.zeros(0)
    if len(known):
        edges = np.unique(np.quantile(known, np.arange(1, _BAND_COUNT) / _BAND_COUNT, method="lower"))
    if len(edges) == 1:
        # Most of the group has one value, which must be told from those below it as well as those above.
        edges = np.append(np.nextafter(edges, -np.inf), edges)

    def bands_of(numbers: Floats) -> Floats:
        return np.where(np.isnan(numbers), -1.0, np.searchsorted(edges, numbers))

    return bands_of(first), bands_of(second)
