"""The areas under the two curves, and how far each case moves them, from which their variances follow."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints, blocks
from misslens.core.parallel import put, take
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.ranking.rank_order import RankOrder
from misslens.evaluation.data.ranking.ranked import RankedCases, RankedScores

_DECIMALS_OF_A_COUNT = 9
"""Rounding must not make one cluster a little more than one."""


class Influence(NamedTuple):
    """An area, and its slope by the weight of one case at each of the `AreaSteps`."""

    area: float
    of_positive: Floats
    of_tied_negative: Floats
    of_higher_negative: Floats
    """Of one that lies between this step and the one before."""


class ClassSize(NamedTuple):
    """How much of one class there is."""

    weight: float
    clusters: float
    """Kish's count: so many equal clusters would tell as much. For independent counts it is the weight."""

    @classmethod
    def of(cls, ranked: RankedScores, cases: Cases) -> "ClassSize":
        if ranked.members is None or not ranked.total:
            return cls(ranked.total, ranked.total)
        if cases.weight is None:
            squares = float(ranked.weight_squares(0).whole)
            return cls(ranked.total, round(ranked.total**2 / squares, _DECIMALS_OF_A_COUNT))
        shares: np.ndarray = cases.weights(ranked.members) / ranked.total
        if cases.cluster is not None:
            shares = np.bincount(cases.cluster[ranked.members], shares)
        return cls(ranked.total, round(1 / float(shares @ shares), _DECIMALS_OF_A_COUNT))


class AreaSteps:
    """Each distinct score of a positive, highest first, and a last step at which the cases without a score tie.

    All the cases at one step, or between two, move an area alike. So independent counts need no pass over the rows.
    """

    @visits_rows
    def __init__(self, ranked: RankedCases, cases: Cases) -> None:
        self.ranked = ranked
        self.cases = cases
        self.positives = ClassSize.of(ranked.positives, cases)
        self.negatives = ClassSize.of(ranked.negatives, cases)
        steps = ranked.recall_steps
        self._scores = steps.cutoff[1:]
        self._first_higher = np.append(ranked.negatives.position(self._scores, "right"), 0)
        tp = np.append(steps.tp, self.positives.weight)
        fp = np.append(steps.fp, self.negatives.weight)
        self.tp = tp[1:]
        self.fp = fp[1:]
        self.positives_at = np.diff(tp)
        fp_above = ranked.negatives.weight_from(self._first_higher)
        self.negatives_at = self.fp - fp_above
        self.negatives_before = fp_above - fp[:-1]

    def average_precision_under(self, false_alarms: float) -> float:
        """If so many more negatives outranked every positive."""
        alerts = self.tp[:-1] + self.fp[:-1]
        alerts += false_alarms
        precision = np.divide(self.tp[:-1], alerts, out=alerts)
        return float(self.positives_at[:-1] @ precision / self.positives.weight)

    @visits_rows
    def variance(self, influence: Influence) -> float:
        """The sum of each cluster's squared influence. Of the ROC area of independent counts, it is DeLong's."""
        of_positives = _small_sample_factor(self.positives)
        of_negatives = _small_sample_factor(self.negatives)
        if self.cases.are_counts:
            from_positives = _sum_squares(influence.of_positive, self.positives_at)
            from_tied = _sum_squares(influence.of_tied_negative, self.negatives_at)
            from_higher = _sum_squares(influence.of_higher_negative, self.negatives_before)
            return of_positives * from_positives + of_negatives * (from_tied + from_higher)
        scale = np.sqrt([of_negatives, of_negatives, of_positives])
        totals = self._totals_by_cluster((_tabulate(influence) * scale).ravel())
        return float(totals @ totals)

    def _totals_by_cluster(self, table: Floats) -> Floats:
        """Without clusters, each case is one."""
        cases = self.cases
        totals = np.zeros(len(cases) if cases.cluster is None else int(cases.cluster.max(initial=0)) + 1)
        for block in blocks(len(cases)):
            of_cases = table.take(self._place_of_case[block])
            if cases.weight is not None:
                of_cases *= cases.weight[block]
            if cases.cluster is None:
                totals[block] = of_cases
            else:
                np.add.at(totals, cases.cluster[block], of_cases)
        return totals

    @visits_rows
    def of_each_case(self, influence: Influence) -> Floats:
        """In the order of the cases, and for each unit of their weight."""
        slopes: Floats = take(_tabulate(influence).ravel(), self._place_of_case)
        return slopes

    @cached_property
    def _place_of_case(self) -> Ints:
        """Where each case's influence is in the flattened table."""
        positives, negatives = self.ranked.classes
        table = np.arange(3 * len(self.tp), dtype=np.int32).reshape(-1, 3)
        places = np.zeros(len(self.cases), np.int32)

        first_positive = np.append(positives.position(self._scores), 0)
        members = self._members(positives, is_positive=True)
        put(places, members, _repeat_runs(table[:, 2], first_positive, positives, len(members)))

        first_tied = np.append(negatives.position(self._scores), 0)
        first_negative = np.column_stack([self._first_higher, first_tied]).ravel()
        members = self._members(negatives, is_positive=False)
        put(places, members, _repeat_runs(table[:, :2].ravel(), first_negative, negatives, len(members)))
        return places

    def _members(self, ranked: RankedScores, *, is_positive: bool) -> Ints:
        """The cases without a score, and then the others from the lowest up."""
        if ranked.members is not None:
            return ranked.members
        cases = self.cases
        members = cases.positive == is_positive
        if cases.weight is not None:
            members &= cases.weight > 0
        return RankOrder(cases, members, None, follows_cases=True).members


def _repeat_runs(values: Ints, positions: Ints, ranked: RankedScores, members: int) -> Ints:
    """Each member's value, from those of the runs that begin at these positions: highest first, the unscored last."""
    unscored = members - len(ranked.score)
    starts = np.append(0, positions[-2::-1] + unscored)
    return np.repeat(values[::-1], np.diff(starts, append=members))


def _tabulate(influence: Influence) -> Floats:
    return np.column_stack([influence.of_higher_negative, influence.of_tied_negative, influence.of_positive])


def _sum_squares(values: Floats, repeats: Floats) -> float:
    return float(np.einsum("i,i,i", values, values, repeats))


def _small_sample_factor(size: ClassSize) -> float:
    """Deviations from an estimate are smaller than those from the truth."""
    return size.clusters / (size.clusters - 1) if size.clusters > 1 else 1.0


def roc_influence(steps: AreaSteps) -> Influence:
    """The area is the mean placement of the positives. It needs both classes.

    A positive's placement is the share of the negatives that it outranks, and a negative's is the share of the
    positives that outrank it, ties counting half.
    """
    positives = steps.positives.weight
    negatives = steps.negatives.weight
    # There can be millions of steps, so the arrays are changed in place.
    of_positive = negatives - steps.fp
    of_positive += steps.negatives_at / 2
    of_positive /= negatives
    area = min(1.0, float(steps.positives_at @ of_positive) / positives)
    of_higher = steps.tp - steps.positives_at
    of_higher /= positives
    of_tied = steps.positives_at / (2 * positives)
    of_tied += of_higher
    for placements, class_weight in ((of_positive, positives), (of_tied, negatives), (of_higher, negatives)):
        placements -= area
        placements /= class_weight
    return Influence(area, of_positive, of_tied, of_higher)


def precision_influence(steps: AreaSteps) -> Influence:
    """Of the average precision: the step sum, with ties grouped. It needs positives."""
    positives = steps.positives.weight
    alerts = steps.tp + steps.fp
    # A positive that is never flagged adds nothing.
    alerts[-1] = np.inf
    precision = steps.tp / alerts
    area = min(1.0, float(steps.positives_at @ precision) / positives)
    # A case also changes the precision at its own step, and at each lower one.
    reach = steps.positives_at / alerts
    of_negative = _sum_from_each(reach * precision)
    of_positive = _sum_from_each(reach)
    of_positive -= of_negative
    of_positive += precision
    of_positive -= area
    of_positive /= positives
    of_negative /= -positives
    return Influence(area, of_positive, of_negative, of_negative)


def _sum_from_each(values: Floats) -> Floats:
    """In place."""
    np.cumsum(values[::-1], out=values[::-1])
    return values
