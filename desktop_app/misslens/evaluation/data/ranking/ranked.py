"""Sort once, then search: the exact counts and costs at any cutoff, for all the cases or for each group of them."""

from dataclasses import replace
from functools import cached_property, partial
from typing import Literal, cast

import numpy as np

from misslens.core.arrays import (
    Array,
    Floats,
    Ints,
    Mask,
    first_at_least,
    run_starts,
    take_optional,
    totals_before,
    totals_from,
)
from misslens.core.parallel import take
from misslens.core.recent import RecentAnswers
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.cell_spread import CellSpread
from misslens.evaluation.data.detector import NO_CUTOFF
from misslens.evaluation.data.ranking.rank_order import RankOrder
from misslens.evaluation.data.ranking.running_spread import RunningSpread
from misslens.evaluation.data.sorting import GroupCodes
from misslens.evaluation.data.spread import RunningSquares, Spread, Squares
from misslens.evaluation.data.tally import Numbers, Tally


class RankedScores:
    """Some cases' scores in ascending order, group after group, with running totals beside them.

    A *position* is a place in `score`. Without groups, a method takes one position or an array of them.
    With groups, it takes one position in each group, and answers for each group.
    """

    @visits_rows
    def __init__(
        self,
        cases: Cases,
        members: Mask | RankOrder,
        *,
        miss_cost: Floats | None = None,
        false_alarm_cost: Floats | None = None,
        overload: Floats | None = None,
        grouped_by: GroupCodes | None = None,
        with_spread: bool = False,
    ) -> None:
        """Ranks the `members` of `cases`, unless they are in order. Other arrays have one element for each case."""
        if isinstance(members, RankOrder):
            order = members
        else:
            companions = (cases.weight, miss_cost, false_alarm_cost, overload)
            order = RankOrder(cases, members, grouped_by, follows_cases=_any_given(*companions))
        unscored = order.unscored
        selection = order.selection
        bounds = order.bounds
        self.score = order.score
        self._is_grouped = grouped_by is not None
        unscored_weight = take_optional(cases.weight, unscored)
        self.unscored_weight: Numbers = _total(unscored_weight, unscored, grouped_by)
        """Cases without a score are never flagged: they lie below every position."""
        self._unscored_miss_cost = _total(_weighted(miss_cost, unscored, unscored_weight), unscored, grouped_by)
        self._start: Numbers = bounds[:-1] if self._is_grouped else 0
        self._stop: Numbers = bounds[1:] if self._is_grouped else len(self.score)
        # Each group's totals have one element more than the group, which shifts those of the later groups.
        self._shift: Numbers = np.arange(len(bounds) - 1) if self._is_grouped else 0

        # Totals run from both ends and restart in each group: a difference of two would lose a small one's digits.
        self.weight = None if order.weight is None else order.weight[len(unscored) :]
        self._weight_from = _totals_from(self.weight, bounds)
        self._weight_before = _totals_before(self.weight, bounds)
        miss_amounts = _weighted(miss_cost, selection, self.weight)
        self._miss_cost_before = _totals_before(miss_amounts, bounds)
        self._miss_cost_from = _totals_from(miss_amounts, bounds)
        self._false_alarm_cost_from = _totals_from(_weighted(false_alarm_cost, selection, self.weight), bounds)
        self._overload_from = _totals_from(take_optional(overload, selection), bounds)

        self._weight_squares: RunningSquares | None = None
        self._amount_squares: RunningSquares | None = None
        self.members: Ints | None = None
        """The unscored cases, and then the ranked ones. Kept only for the areas of clusters and samples."""
        if with_spread:
            self._measure_spread(cases, order, miss_cost, false_alarm_cost)

    def _measure_spread(
        self, cases: Cases, order: RankOrder, miss_cost: Floats | None, false_alarm_cost: Floats | None
    ) -> None:
        if miss_cost is not None:
            self._amount_squares = order.amount_squares(miss_cost)
        elif false_alarm_cost is not None and not self._is_grouped:
            # Groups show no interval of their false alarms' cost.
            self._amount_squares = order.amount_squares(false_alarm_cost)
        if not cases.are_counts:
            self._weight_squares = order.weight_squares()
            if not self._is_grouped:
                self.members = order.members

    @property
    def total(self) -> float:
        """The weight of all the cases, with or without a score. It is not defined for groups."""
        return float(self.weight_from(0) + self.unscored_weight)

    def position(self, cutoff: Numbers, side: Literal["left", "right"] = "left") -> Numbers:
        """Where the flagged scores begin. Without groups, side "right" gives where the higher scores begin."""
        # A cutoff of another type would make NumPy convert the whole array first.
        cutoff = np.asarray(cutoff, self.score.dtype)
        if self._is_grouped:
            return first_at_least(self.score, self._start, self._stop, cutoff)
        return self.score.searchsorted(cutoff, side)

    def weight_from(self, position: Numbers) -> Numbers:
        if self._weight_from is None:
            return self._stop - position
        return self._weight_from[position + self._shift]

    def weight_below(self, position: Numbers) -> Numbers:
        if self._weight_before is None:
            return position - self._start + self.unscored_weight
        return self._weight_before[position + self._shift] + self.unscored_weight

    def miss_amount_below(self, position: Numbers) -> Numbers:
        """The cases' own costs where they have them, and else their weight."""
        if self._miss_cost_before is None:
            return self.weight_below(position)
        return self._miss_cost_before[position + self._shift] + self._unscored_miss_cost

    def caught_amount_from(self, position: Numbers) -> Numbers:
        """None when the cases have no costs of their own."""
        return take_optional(self._miss_cost_from, position + self._shift)

    def false_alarm_amount_from(self, position: Numbers) -> Numbers:
        """The cases' own costs where they have them, and else their weight."""
        if self._false_alarm_cost_from is None:
            return self.weight_from(position)
        return self._false_alarm_cost_from[position + self._shift]

    def overload_from(self, position: Numbers) -> Numbers:
        return take_optional(self._overload_from, position + self._shift)

    @property
    def are_counts(self) -> bool:
        """Whether the weights of these cases are numbers of independent ones."""
        return self._weight_squares is None

    def weight_squares(self, position: Numbers) -> Squares:
        if self._weight_squares is not None:
            return self._weight_squares.at(position + self._shift, self._shift)
        flagged = self.weight_from(position)
        unflagged = self.weight_below(position)
        return Squares(flagged, unflagged, flagged + unflagged, largest=1.0)

    def amount_squares(self, position: Numbers) -> Squares:
        """Of the cases' own costs where they have them, and else of their weight. Groups have only those of misses."""
        if self._amount_squares is None:
            return self.weight_squares(position)
        return self._amount_squares.at(position + self._shift, self._shift)


class RankedCases:
    """Both classes of some cases, ranked. It answers for any cutoff in two binary searches."""

    @visits_rows
    def __init__(self, cases: Cases, grouped_by: GroupCodes | None = None) -> None:
        false_alarm_cost = cases.cost_fp if cases.automatic_score is None else None
        # A day's overload belongs to no one group.
        overload = cases.overload if grouped_by is None else None
        positives = _order_class(cases, cases.positive, grouped_by, cases.cost_fn)
        negatives = _order_class(cases, ~cases.positive, grouped_by, false_alarm_cost, overload)
        rank = partial(RankedScores, cases, grouped_by=grouped_by, with_spread=True)
        self.positives = rank(positives, miss_cost=cases.cost_fn)
        self.negatives = rank(negatives, false_alarm_cost=false_alarm_cost, overload=overload)
        self.automatic = _rank_automatic(cases, grouped_by)
        """The cases that can be acted on without review. None without review bands."""
        self.recent_answers = RecentAnswers()
        self._misses_differ = cases.cost_fn is not None
        self._running_spread = None if cases.are_counts else RunningSpread(cases, grouped_by, positives, negatives)

    @property
    def classes(self) -> tuple[RankedScores, RankedScores]:
        return self.positives, self.negatives

    def tally(self, cutoff: Numbers) -> Tally:
        return self._tally_from(cutoff, self.positives.position(cutoff), self.negatives.position(cutoff))

    def _tally_from(self, cutoff: Numbers, first_caught: Numbers, first_false_alarm: Numbers) -> Tally:
        tally = Tally(
            cutoff,
            tp=self.positives.weight_from(first_caught),
            fp=self.negatives.weight_from(first_false_alarm),
            fn=self.positives.weight_below(first_caught),
            tn=self.negatives.weight_below(first_false_alarm),
            false_alarm_amount=self.negatives.false_alarm_amount_from(first_false_alarm),
            miss_amount=self.positives.miss_amount_below(first_caught),
            overload=self.negatives.overload_from(first_false_alarm),
            caught_amount=self.positives.caught_amount_from(first_caught),
        )
        if self.automatic is None:
            return tally
        automatic = self.automatic.tally(cutoff)
        reviewed = np.maximum(tally.tp - automatic.tp, 0) + np.maximum(tally.fp - automatic.fp, 0)
        return replace(tally, false_alarm_amount=automatic.false_alarm_amount, reviewed=reviewed)

    def spread(self, cutoff: Numbers) -> Spread:
        """Of the weights."""
        return Spread(*(ranked.weight_squares(ranked.position(cutoff)) for ranked in self.classes))

    def cell_spread(self, cutoff: Numbers) -> CellSpread:
        """What the intervals of the metrics rest on."""
        spread = CellSpread()
        if self._running_spread is not None:
            first_caught = self.positives.position(cutoff)
            first_false_alarm = self.negatives.position(cutoff)
            counts = self._tally_from(cutoff, first_caught, first_false_alarm).all_counts
            of_positives = self.positives.weight_squares(first_caught)
            of_negatives = self.negatives.weight_squares(first_false_alarm)
            squares = Spread(of_positives, of_negatives)
            spread = self._running_spread.at(first_caught, first_false_alarm, counts, squares)
        if not self._misses_differ:
            return spread
        return replace(spread, amounts=self.positives.amount_squares(self.positives.position(cutoff)))

    def amount_spread(self, cutoff: Numbers) -> Spread:
        """Of what the positives cost as misses, and the negatives as false alarms. It is not defined for groups."""
        return Spread(*(ranked.amount_squares(ranked.position(cutoff)) for ranked in self.classes))

    @cached_property
    @visits_rows
    def recall_steps(self) -> Tally:
        """Without groups: the tallies at flagging nothing, then at each distinct score of a positive, highest first.

        Any other cutoff adds false alarms and catches nothing more, so every optimum is among these.
        """
        scores = self.positives.score
        ascending = np.append(scores[run_starts(scores)], scores.dtype.type(NO_CUTOFF))
        return self.tally(ascending[::-1])


def _rank_automatic(cases: Cases, grouped_by: GroupCodes | None) -> RankedCases | None:
    if cases.automatic_score is None:
        return None
    is_automatic = ~np.isnan(cases.automatic_score)
    automatic = replace(cases, score=cases.automatic_score, automatic_score=None).subset(is_automatic)
    if grouped_by is None:
        return RankedCases(automatic)
    return RankedCases(automatic, GroupCodes(grouped_by.codes[is_automatic], grouped_by.groups))


def _order_class(cases: Cases, members: Mask, grouped_by: GroupCodes | None, *amounts: Floats | None) -> RankOrder:
    """Of the members that have some weight."""
    if cases.weight is not None:
        members = members & (cases.weight > 0)
    follows_cases = not cases.are_counts or _any_given(cases.weight, *amounts)
    return RankOrder(cases, members, grouped_by, follows_cases=follows_cases)


def _any_given(*arrays: Array | None) -> bool:
    return any(values is not None for values in arrays)


def _weighted(cost: Floats | None, selection: Ints | Mask, selected_weight: Floats | None) -> Floats | None:
    if cost is None:
        return None
    selected = take(cost, cast(Ints, selection))
    if selected_weight is not None:
        selected *= selected_weight
    return selected


def _total(values: Floats | None, selection: Ints, grouped_by: GroupCodes | None) -> Numbers:
    """The sum of the selected cases' values or, without values, their number."""
    if grouped_by is not None:
        return np.bincount(grouped_by.codes[selection], values, grouped_by.groups)
    if values is None:
        return len(selection)
    return float(values.sum())


def _totals_before(values: Floats | None, bounds: Ints) -> Floats | None:
    return None if values is None else totals_before(values, bounds)


def _totals_from(values: Floats | None, bounds: Ints) -> Floats | None:
    return None if values is None else totals_from(values, bounds)
