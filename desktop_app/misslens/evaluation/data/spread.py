"""How the totals of a matrix are spread over clusters, which is what their intervals rest on.

A *cluster* is what was drawn independently: the cases that share a customer or an incident, or else one case.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from misslens.core.arrays import Array, Floats, Ints, positions_up_to, run_starts, totals_from
from misslens.core.parallel import both, put, take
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
    def by(cls, keys: Ints) -> "Clustering":
        """From each case's key. The array is used up."""
        order, ascending = sort_keys(keys)
        starts = run_starts(ascending)
        return cls(order, np.append(starts, len(order)).astype(order.dtype), ascending[starts])

    @property
    def is_trivial(self) -> bool:
        """Whether each case stands alone."""
        return len(self.keys) == len(self.order)

    def arranged(self, values: Floats) -> Floats:
        """The cases' values, cluster after cluster."""
        return take(values, self.order)

    def restored(self, arranged: Array) -> Array:
        """In the order in which the cases were given. Counts get the narrowest type, which is the quickest."""
        if arranged.dtype.kind != "f":
            arranged = arranged.astype(np.min_scalar_type(arranged.max(initial=0)))
        values = np.empty_like(arranged)
        put(values, self.order, arranged)
        return values

    def repeated(self, of_clusters: Array) -> Array:
        """Each cluster's value for each of its cases, cluster after cluster."""
        return np.repeat(of_clusters, np.diff(self.bounds))

    def totals(self, values: Floats) -> tuple[Floats, Floats]:
        """For each case: the total of its cluster, and what flagging it adds to the cluster's flagged square.

        The cases that follow it are flagged first, so that is value × (value + 2 × following).
        """
        running = self.arranged(values)
        np.cumsum(running, out=running)
        at_ends = running[self.bounds[1:] - 1]
        added = self.restored(np.subtract(self.repeated(at_ends), running, out=running))
        del running
        added *= 2
        added += values
        added *= values
        return self.restored(self.repeated(np.diff(at_ends, prepend=0))), added

    def counts(self) -> tuple[Ints, Ints]:
        """As `totals`, where each case counts 1."""
        added = self.repeated(self.bounds[1:])
        added -= positions_up_to(len(added))
        added *= 2
        added -= 1
        return self.restored(self.repeated(np.diff(self.bounds))), self.restored(added)


class RunningSquares:
    """The `Squares` of some ranked cases at every position."""

    def __init__(
        self,
        values: Floats | None,
        bounds: Ints,
        unscored_groups: Ints,
        clustering: Clustering | None,
        repeats: Floats | None,
    ) -> None:
        """`values` are those of the unscored cases, and then those of the ranked ones, whose groups have `bounds`.

        With clusters, None counts each case once. Without, a value can be the total of so many independent `repeats`.
        """
        ranked = slice(len(unscored_groups), None)
        self._with_whole_from = None
        whole: Array
        with_whole: Array
        if clustering is None:
            assert values is not None
            whole = values if repeats is None else values / repeats
            with_whole = values * whole
            self._flagged_from = totals_from(with_whole[ranked], bounds)
        else:
            whole, added = clustering.counts() if values is None else clustering.totals(values)
            with_whole = whole if values is None else values * whole
            self._flagged_from, self._with_whole_from = both(
                partial(totals_from, added[ranked], bounds),
                partial(totals_from, with_whole[ranked], bounds),
                rows=len(whole),
            )
        self._whole = _by_group(np.add, with_whole, bounds, unscored_groups)
        self._largest = _by_group(np.maximum, whole, bounds, unscored_groups)

    def at(self, place: Any, group: Any) -> Squares:
        """`place` is a position, shifted by the number of its group."""
        flagged = self._flagged_from[place].astype(float)
        with_whole = flagged if self._with_whole_from is None else self._with_whole_from[place].astype(float)
        whole = self._whole[group]
        return Squares(flagged, np.maximum(whole - 2 * with_whole + flagged, 0), whole, self._largest[group])


def _by_group(combine: np.ufunc, values: Array, bounds: Ints, unscored_groups: Ints) -> Floats:
    combined = np.zeros(len(bounds) - 1)
    has_cases = np.diff(bounds) > 0
    if len(combined) == 1 and values.dtype.kind == "u":
        # This does not convert all the counts to wide integers first.
        combined[0] = combine.reduce(values[len(unscored_groups) :], initial=0)
    elif has_cases.any():
        combined[has_cases] = combine.reduceat(values, len(unscored_groups) + bounds[:-1][has_cases])
    combine.at(combined, unscored_groups, values[: len(unscored_groups)])
    return combined
