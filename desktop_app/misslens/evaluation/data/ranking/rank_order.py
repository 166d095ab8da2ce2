"""The order of some cases by score, and by cluster. It is let go once their running totals are made."""

from functools import cached_property
from typing import cast

import numpy as np

from misslens.core.arrays import Array, Floats, Ints, Mask, first_at_least, positions_up_to, totals_from
from misslens.core.parallel import take
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.sorting import GroupCodes, select_by_group, sort_cases, sort_in_place
from misslens.evaluation.data.spread import Clustering, RunningSquares


class RankOrder:
    """Some cases in ascending order of score, group after group. Those without a score are set aside."""

    @visits_rows
    def __init__(self, cases: Cases, members: Mask, grouped_by: GroupCodes | None, *, follows_cases: bool) -> None:
        """To sort the scores alone is several times quicker, but `selection` is then not in their order."""
        self._cases = cases
        self._grouped_by = grouped_by
        self.unscored = _unscored_members(cases, members)
        if len(self.unscored):
            members = members & ~np.isnan(cases.score)
        self.selection: Ints | Mask = members
        if follows_cases:
            positions, self.bounds = select_by_group(positions_up_to(len(cases)), members, grouped_by)
            self.score = sort_cases(cases.score, positions, self.bounds)
            self.selection = positions
        else:
            self.score, self.bounds = select_by_group(cases.score, members, grouped_by)
            sort_in_place(self.score, self.bounds)

    @cached_property
    def members(self) -> Ints:
        """The unscored cases, and then the ranked ones. The order must follow the cases."""
        ranked = cast(Ints, self.selection)
        return np.concatenate([self.unscored, ranked], dtype=ranked.dtype) if len(self.unscored) else ranked

    @cached_property
    def weight(self) -> Floats | None:
        """Of each member."""
        return None if self._cases.weight is None else take(self._cases.weight, self.members)

    def weighted(self, values: Array) -> Array:
        """Of values that are given for each member."""
        return values if self.weight is None else values * self.weight

    @cached_property
    def clustering(self) -> Clustering:
        """Of the members. A cluster that spans several groups is one in each."""
        assert self._cases.cluster is not None
        keys = take(self._cases.cluster, self.members).astype(np.int64, copy=False)
        if self._grouped_by is not None:
            keys *= self._grouped_by.groups
            keys += take(self._grouped_by.codes, self.members)
        return Clustering.by(keys)

    def groups_of(self, cases: Ints) -> Ints:
        return np.zeros_like(cases) if self._grouped_by is None else self._grouped_by.codes[cases]

    def first_reaching(self, cases: Ints) -> Ints:
        """For each of some other cases: the first member in its group whose score is as high. 0 if it has no score."""
        score = self._cases.score[cases]
        if self._grouped_by is None:
            positions: Ints = np.searchsorted(self.score, score)
        else:
            groups = self.groups_of(cases).astype(np.int64)
            positions = first_at_least(self.score, self.bounds[groups], self.bounds[groups + 1], score)
        return np.where(np.isnan(score), 0, positions + len(self.unscored))

    def totals_from(self, values: Array) -> Array:
        """The running totals, at each position, of values that are given for each member."""
        return totals_from(values[len(self.unscored) :], self.bounds)

    @property
    def are_counts(self) -> bool:
        """Whether the members' weights are numbers of independent cases."""
        is_weighted_sample = self._cases.weight is not None and not self._cases.are_counts
        return not (is_weighted_sample or self._share_clusters)

    def weight_squares(self) -> RunningSquares | None:
        """None for counts, whose weights stand for their squares."""
        return None if self.are_counts else self._squares(self.weight)

    def amount_squares(self, cost: Floats) -> RunningSquares:
        return self._squares(self.weighted(take(cost, self.members)))

    @property
    def _share_clusters(self) -> bool:
        return self._cases.cluster is not None and not self.clustering.is_trivial

    def _squares(self, values: Floats | None) -> RunningSquares:
        clustering = self.clustering if self._share_clusters else None
        repeats = self.weight if self._cases.are_counts else None
        return RunningSquares(values, self.bounds, self.groups_of(self.unscored), clustering, repeats)


def _unscored_members(cases: Cases, members: Mask) -> Ints:
    # The minimum is NaN if any score is, and finding it needs no array as long as the cases.
    if not np.isnan(cases.score.min(initial=0)):
        return np.zeros(0, np.int64)
    return np.flatnonzero(members & np.isnan(cases.score))
