"""The order of some cases by score, and by cluster. It is let go once their running totals are made."""

from functools import cached_property
from typing import cast

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask, first_at_least, totals_from
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.sorting import GroupCodes, select_by_group, sort_in_place, sort_with_selection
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
        self.selection, self.bounds = select_by_group(members, grouped_by)
        self.score = cases.score[self.selection]
        if follows_cases:
            self.selection = sort_with_selection(self.score, self.selection, self.bounds)
        else:
            sort_in_place(self.score, self.bounds)

    @cached_property
    def members(self) -> Ints:
        """The unscored cases, and then the ranked ones. The order must follow the cases."""
        ranked = cast(Ints, self.selection)
        return np.concatenate([self.unscored, ranked]) if len(self.unscored) else ranked

    @cached_property
    def weight(self) -> Floats:
        """Of each member."""
        if self._cases.weight is None:
            return np.broadcast_to(1.0, len(self.members))
        return self._cases.weight[self.members]

    @cached_property
    def clustering(self) -> Clustering:
        """Of the members. A cluster that spans several groups is one in each."""
        cluster = self._cases.cluster
        assert cluster is not None
        if self._grouped_by is None:
            return Clustering.by(cluster, self.members)
        keys = cluster.astype(np.int64)
        keys *= self._grouped_by.groups
        keys += self._grouped_by.codes
        return Clustering.by(keys, self.members)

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

    def totals_from(self, values: Floats) -> Floats:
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
        return self._squares(cost[self.members] * self.weight)

    @property
    def _share_clusters(self) -> bool:
        return self._cases.cluster is not None and not self.clustering.is_trivial

    def _squares(self, values: Floats) -> RunningSquares:
        clustering = self.clustering if self._share_clusters else None
        repeats = self.weight if self._cases.are_counts and self._cases.weight is not None else None
        return RunningSquares(values, self.bounds, self.groups_of(self.unscored), clustering, repeats)


def _unscored_members(cases: Cases, members: Mask) -> Ints:
    # The minimum is NaN if any score is, and finding it needs no array as long as the cases.
    if not np.isnan(cases.score.min(initial=0)):
        return np.zeros(0, np.int64)
    return np.flatnonzero(members & np.isnan(cases.score))
