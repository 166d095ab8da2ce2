"""Labelled, scored units of any kind: rows, or incidents and the quiet rows between them."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask, count_codes, reaches, run_starts, safe_divide, take_optional
from misslens.core.row_work import visits_rows


@dataclass(frozen=True, eq=False)
class Cases:
    """The things that are counted, as arrays with one element for each."""

    score: Floats
    """Effective and oriented: higher is more suspicious. NaN is never flagged."""
    positive: Mask
    weight: Floats | None = None
    cost_fp: Floats | None = None
    cost_fn: Floats | None = None
    overload: Floats | None = None
    """What flagging the case adds beyond its day's capacity: in false alarms, or in their own costs."""
    row: Ints | None = None
    """Each case's source row, -1 for none. None when the cases are the rows."""
    automatic_score: Floats | None = None
    """A case is acted on without review when this reaches the cutoff. None without review bands."""
    cluster: Ints | None = None
    """Cases that are not independent of each other share a number, which is not negative."""
    is_sample: bool = False
    """Whether a case stands for its weight of others that were not seen, and not for so many repeats."""

    @property
    def are_counts(self) -> bool:
        """Whether the cells of a matrix are numbers of independent cases."""
        return self.cluster is None and not self.is_sample

    def __len__(self) -> int:
        return len(self.score)

    @property
    def unreviewed_score(self) -> Floats:
        """As `automatic_score`, but also without review bands, where no alert is reviewed."""
        return self.score if self.automatic_score is None else self.automatic_score

    def rows(self, positions: Ints) -> Ints:
        """The source rows of the cases at these positions."""
        return positions if self.row is None else self.row[positions]

    def weights(self, positions: Ints) -> Floats:
        """Of the cases at these positions. Without weights, each counts 1."""
        return np.ones(len(positions)) if self.weight is None else self.weight[positions]

    @visits_rows
    def subset(self, keep: Mask) -> "Cases":
        if keep.all():
            return self
        return self.at(np.flatnonzero(keep))

    @visits_rows
    def count_clusters(self) -> int | None:
        """None when each case stands alone."""
        return None if self.cluster is None else int(np.count_nonzero(count_codes(self.cluster)))

    @visits_rows
    def at(self, positions: Ints) -> "Cases":
        return Cases(
            score=self.score[positions],
            positive=self.positive[positions],
            weight=take_optional(self.weight, positions),
            cost_fp=take_optional(self.cost_fp, positions),
            cost_fn=take_optional(self.cost_fn, positions),
            overload=take_optional(self.overload, positions),
            row=self.rows(positions),
            automatic_score=take_optional(self.automatic_score, positions),
            cluster=take_optional(self.cluster, positions),
            is_sample=self.is_sample,
        )

    @visits_rows
    def flagged(self, cutoff: float) -> Mask:
        return reaches(self.score, cutoff)

    def in_cell(self, cell: str, cutoff: float) -> Mask:
        """Which cases fall in this cell of the matrix."""
        is_flagged_cell = cell in ("tp", "fp")
        is_positive_cell = cell in ("tp", "fn")
        in_cell: Mask = (self.flagged(cutoff) == is_flagged_cell) & (self.positive == is_positive_cell)
        return in_cell

    @visits_rows
    def total_weight(self, members: Mask) -> float:
        if self.weight is None:
            return float(np.count_nonzero(members))
        return float(self.weight[members].sum())

    @visits_rows
    def with_daily_capacity(self, day: Ints, capacity: float) -> "Cases":
        """A day's most suspicious negatives are flagged first, so each adds the same overload at every threshold."""
        negatives = np.flatnonzero(~self.positive)
        by_day = negatives[np.lexsort((-self.score[negatives], day[negatives]))]
        weight = self.weights(by_day)
        cost = None if self.cost_fp is None else self.cost_fp[by_day] * weight
        overload = np.zeros(len(self))
        for start, stop in pairwise([*run_starts(day[by_day]), len(by_day)]):
            one_day = slice(start, stop)
            overload[by_day[one_day]] = _added_overload(weight[one_day], take_optional(cost, one_day), capacity)
        return replace(self, overload=overload)


def _added_overload(weight: Floats, cost: Floats | None, capacity: float) -> Floats:
    """What each of one day's false alarms adds. With per-case costs, the overload is priced at their mean."""
    false_alarms = np.cumsum(weight)
    overload = np.maximum(false_alarms - capacity, 0)
    if cost is not None:
        overload = np.nan_to_num(safe_divide(overload * np.cumsum(cost), false_alarms))
    added: Floats = np.diff(overload, prepend=0)
    return added
