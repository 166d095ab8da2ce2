"""Good money blocked: the amounts of the false alarms that are acted on, which with review bands are the automatic.

Sorting every negative with its amount would slow the opening of a large file, so only the most suspicious are ranked.
A looser threshold has its sum worked out in a job.
"""

from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints, reaches, sums_from
from misslens.core.row_work import visits_rows
from misslens.evaluation.splits.split import Split
from misslens.settings.own_cost import OwnCost
from misslens.settings.settings import Settings

MOST_RANKED = 200_000


class Blocked(NamedTuple):
    """What some false alarms add up to."""

    column: str
    amount: float
    without_amount: float
    """How many of them have no amount of 0 or more, and so are not in the sum."""


class AmountColumn(NamedTuple):
    """The cost column that says how much money a case is."""

    cell: str
    name: str


def amount_column(settings: Settings) -> AmountColumn | None:
    """That of which a false alarm costs a rate, and else a miss's own cost. Levels are no amounts.

    A false alarm's column without a rate is the cost itself, which is already given.
    """
    false_alarm = OwnCost.from_settings(settings, "fp")
    if false_alarm is not None and not false_alarm.levels and false_alarm.rate != 1:
        return AmountColumn("fp", false_alarm.column)
    miss = OwnCost.from_settings(settings, "fn")
    if miss is not None and not miss.levels:
        return AmountColumn("fn", miss.column)
    return None


class BlockedMoney:
    """Of one split's rows, at any cutoff."""

    @visits_rows
    def __init__(self, split: Split, column: str, amounts: Floats) -> None:
        """`amounts` are by source row."""
        sweep = split.row_sweep
        self._column = column
        self._cases = sweep.cases
        self._amounts = amounts
        self._score = self._cases.unreviewed_score
        self._summed: dict[float, Blocked] = {}

        ascending = (sweep.automatic or sweep).negatives.score
        self._highest_unranked = ascending[-MOST_RANKED - 1] if len(ascending) > MOST_RANKED else None
        is_ranked = ~np.isnan(self._score) if self._highest_unranked is None else self._score > self._highest_unranked
        ranked = np.flatnonzero(is_ranked & ~self._cases.positive)
        ranked = ranked[np.argsort(self._score[ranked])]
        self._ranked_score = self._score[ranked]
        amount, lacks_amount = self._weighted_amounts(ranked)
        self._amount_from = sums_from(amount)
        self._without_amount_from = sums_from(lacks_amount)
        self.has_amounts = bool(amount.any()) or self._first_negatives_have_amounts()
        """False where the column is 0 or empty for the negatives, as one of losses is."""

    def at(self, cutoff: float) -> Blocked | None:
        """It visits no row. None while this cutoff lacks its `add_up`."""
        if self._highest_unranked is not None and cutoff <= self._highest_unranked:
            return self._summed.get(cutoff)
        position = np.searchsorted(self._ranked_score, self._score.dtype.type(cutoff))
        return Blocked(self._column, float(self._amount_from[position]), float(self._without_amount_from[position]))

    @visits_rows
    def add_up(self, cutoff: float) -> None:
        if self.at(cutoff) is None:
            acted_on = np.flatnonzero(reaches(self._score, cutoff) & ~self._cases.positive)
            amount, lacks_amount = self._weighted_amounts(acted_on)
            self._summed[cutoff] = Blocked(self._column, float(amount.sum()), float(lacks_amount.sum()))

    def _weighted_amounts(self, positions: Ints) -> tuple[Floats, Floats]:
        """Each case's amount, or else 0; and its weight if it has none."""
        amount = self._amounts[self._cases.rows(positions)]
        weight = 1.0 if self._cases.weight is None else self._cases.weight[positions]
        is_missing = np.isnan(amount)
        return np.where(is_missing, 0.0, amount) * weight, is_missing * weight

    def _first_negatives_have_amounts(self) -> bool:
        first_negatives = np.flatnonzero(~self._cases.positive[:MOST_RANKED])
        return bool(self._weighted_amounts(first_negatives)[0].any())


@visits_rows
def blocked_money_of(split: Split, settings: Settings) -> BlockedMoney | None:
    """None when the rows have no amounts."""
    column = amount_column(settings)
    if column is None:
        return None
    amounts = split.dataset.amount_fp if column.cell == "fp" else split.dataset.amount_fn
    return None if amounts is None else BlockedMoney(split, column.name, amounts)
