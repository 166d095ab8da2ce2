"""How the totals of a matrix are spread over clusters, which is what their intervals rest on.

A *cluster* is what was drawn independently: the cases that share a customer or an incident, or else one case.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints, run_starts, totals_from


class Squares(NamedTuple):
    """For one class: the sums over its clusters of their squared totals. Arrays for several cutoffs or groups."""

    flagged: Any
    unflagged: Any
    whole: Any
    largest: Any
    """The greatest total of one cluster, not squared."""

    @property
    def products(self) -> Any:
        """The sum of each cluster's flagged total times its unflagged total."""
        return np.maximum(self.whole - self.flagged - self.unflagged, 0) / 2

    def select(self, indexes: Ints | int) -> "Squares":
        """Some of the cutoffs or groups, or one."""
        return Squares(*(field[indexes] if np.ndim(field) else field for field in self))


@dataclass(frozen=True, eq=False)
class Spread:
    """The squares of both classes, in weights or in costs."""

    positives: Squares
    negatives: Squares

    def select(self, indexes: Ints | int) -> "Spread":
        return Spread(self.positives.select(indexes), self.negatives.select(indexes))


@dataclass(frozen=True, eq=False)
class Clustering:
    """Some cases, cluster after cluster, and otherwise in the order in which they were given."""

    order: Ints
    starts: Ints
    """Where each cluster begins in that order."""

    @classmethod
    def by(cls, keys: Ints) -> "Clustering":
        # NumPy sorts small integers by radix.
        keys = keys.astype(np.min_scalar_type(keys.max(initial=0)), copy=False)
        order = np.argsort(keys, kind="stable")
        return cls(order, run_starts(keys[order]))

    @property
    def is_trivial(self) -> bool:
        """Whether each case stands alone."""
        return len(self.starts) == len(self.order)

    def totals(self, values: Floats) -> tuple[Floats, Floats]:
        """For each case: the total of its cluster, and the total of the cases of its cluster that follow it."""
        running = np.cumsum(values[self.order])
        sizes = np.diff(self.starts, append=len(running))
        at_ends = running[self.starts + sizes - 1]
        whole = np.empty(len(values))
        whole[self.order] = np.repeat(np.diff(at_ends, prepend=0), sizes)
        following = np.empty(len(values))
        following[self.order] = np.repeat(at_ends, sizes) - running
        return whole, following


class RunningSquares:
    """The `Squares` of some ranked cases at every position."""

    def __init__(
        self, values: Floats, bounds: Ints, unscored_groups: Ints, clustering: Clustering | None, repeats: Floats | None
    ) -> None:
        """`values` are those of the unscored cases, and then those of the ranked ones, whose groups have `bounds`.

        Without clusters, a value can be the total of so many `repeats`, which are independent.
        """
        ranked = slice(len(unscored_groups), None)
        self._with_whole_from = None
        if clustering is None:
            whole = values if repeats is None else values / repeats
            with_whole = values * whole
            self._flagged_from = totals_from(with_whole[ranked], bounds)
        else:
            whole, following = clustering.totals(values)
            with_whole = values * whole
            self._flagged_from = totals_from((values * (values + 2 * following))[ranked], bounds)
            self._with_whole_from = totals_from(with_whole[ranked], bounds)
        self._whole = _by_group(np.add, with_whole, bounds, unscored_groups)
        self._largest = _by_group(np.maximum, whole, bounds, unscored_groups)

    def at(self, place: Any, group: Any) -> Squares:
        """`place` is a position, shifted by the number of its group."""
        flagged = self._flagged_from[place]
        with_whole = flagged if self._with_whole_from is None else self._with_whole_from[place]
        whole = self._whole[group]
        return Squares(flagged, np.maximum(whole - 2 * with_whole + flagged, 0), whole, self._largest[group])


def _by_group(combine: np.ufunc, values: Floats, bounds: Ints, unscored_groups: Ints) -> Floats:
    combined = np.zeros(len(bounds) - 1)
    has_cases = np.diff(bounds) > 0
    if has_cases.any():
        combined[has_cases] = combine.reduceat(values, len(unscored_groups) + bounds[:-1][has_cases])
    combine.at(combined, unscored_groups, values[: len(unscored_groups)])
    return combined
