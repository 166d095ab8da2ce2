"""The confusion matrix."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

from misslens.core.arrays import int_if_whole

CELLS = ("tp", "fp", "fn", "tn")
CELL_NAMES = {"tp": "caught", "fp": "false alarm", "fn": "missed", "tn": "rightly ignored"}


@dataclass(frozen=True)
class Counts:
    """The four cells of a matrix. Metric formulas also meet cells that are arrays, for many matrices at once."""

    tp: float
    fp: float
    fn: float
    tn: float

    @classmethod
    def of(cls, *cells: float) -> "Counts":
        """With whole numbers as ints, so that they print and serialise as counts."""
        return cls(*map(int_if_whole, cells))

    @property
    def cells(self) -> tuple[float, float, float, float]:
        return self.tp, self.fp, self.fn, self.tn

    @property
    def figures(self) -> tuple[float, ...]:
        """All that a metric's formula may read, in the order of the fields."""
        return self.cells

    def mapped(self, function: Callable[[Any], Any]) -> Self:
        """With the function applied to each of `figures`."""
        return type(self)(*map(function, self.figures))

    @property
    def positives(self) -> float:
        return self.tp + self.fn

    @property
    def negatives(self) -> float:
        return self.fp + self.tn

    @property
    def alerts(self) -> float:
        return self.tp + self.fp

    @property
    def unflagged(self) -> float:
        return self.fn + self.tn

    @property
    def errors(self) -> float:
        return self.fp + self.fn

    @property
    def total(self) -> float:
        return self.positives + self.negatives


@dataclass(frozen=True)
class PricedCounts(Counts):
    """A matrix whose positives each have their own cost, with the sums of those costs. Only formulas meet it."""

    caught_amount: float = math.nan
    """NaN, as is the other, when it is not known which cases the counts stand for."""
    miss_amount: float = math.nan

    @property
    def figures(self) -> tuple[float, ...]:
        return *self.cells, self.caught_amount, self.miss_amount
