"""How the totals of a matrix are spread over clusters, which is what their intervals rest on.

A *cluster* is what was drawn independently: the cases that share a customer or an incident, or else one case.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from misslens.core.arrays import Array, Floats, Ints, run_starts, totals_from
from misslens.evaluation.data.sorting import sort_keys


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
    bounds: Ints
    """Where each cluster begins in that order, and where the last one ends."""
    keys: Ints
    """Of each cluster, ascending."""

    @classmethod
    def by(cls, keys: Ints, members: Ints) -> "Clustering":
        """Of the members, which are positions in `keys`."""
        order, ascending = sort_keys(keys, members)
        starts = run_starts(ascending)
        return cls(order, np.append(starts, len(order)), ascending[starts].astype(np.int64))

    @property
    def is_trivial(self) -> bool:
        """Whether each case stands alone."""
        return len(self.keys) == len(self.order)

    def arranged(self, values: Floats) -> Floats:
        """The cases' values, cluster after cluster."""
        is_constant = values.strides == (0,)
        return values if is_constant else values[self.order]

    def restored(self, arranged: Floats) -> Floats:
        """In the order in which the cases were given."""
        values = np.empty(len(arranged))
        values[self.order] = arranged
        return values

    def repeated(self, of_clusters: Array) -> Array:
        """Each cluster's value for each of its cases, cluster after cluster."""
        return np.repeat(of_clusters, np.diff(self.bounds))

    def totals(self, values: Floats) -> tuple[Floats, Floats]:
        """For each case: the total of its cluster, and the total of the cases of its cluster that follow it."""
        running = np.cumsum(self.arranged(values))
        at_ends = running[self.bounds[1:] - 1]
        following = np.subtract(self.repeated(at_ends), running, out=running)
        return self.restored(self.repeated(np.diff(at_ends, prepend=0))), self.restored(following)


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
            # To flag one more case adds value × (value + 2 × following) to its cluster's square.
            added = np.multiply(following, 2, out=following)
            added += values
            added *= values
            self._flagged_from = totals_from(added[ranked], bounds)
            with_whole = np.multiply(values, whole, out=added)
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
