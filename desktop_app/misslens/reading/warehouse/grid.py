"""The decimal grid on which scores are grouped, when there are too many different ones to fetch."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import ibis
import numpy as np
from ibis.expr import types as ir

from misslens.evaluation.data.detector import Direction
from misslens.reading.warehouse.engine_numbers import exact_number

DIGITS = range(1, 13)
"""How many significant digits a grid may have."""
_SMALLEST = 2e-307
_LARGEST = 1e308
"""Scores beyond these share a step, since an engine may take an overflow or an underflow for an error."""


@dataclass(frozen=True, eq=False)
class Grid:
    """Only a way to form groups. Which thresholds are exact is read from the groups' lowest and highest scores."""

    score: ir.FloatingValue
    precision: np.dtype[np.floating]
    direction: Direction

    def decade(self) -> list[ir.Value]:
        """The sign and the exponent."""
        sign = ibis.cases((self.score > 0, 1), (self.score < 0, -1), (self.score == 0, 0))
        return [sign, self._exponent()]

    def mantissa(self) -> ir.FloatingValue:
        """From 1 to 10."""
        return self._size() / exact_number(10) ** self._exponent().cast("float64")

    def step(self, digits: int, cuts: Sequence[float]) -> list[ir.Value]:
        """The rows of one step agree in all of these. No step has scores both below a cut and from it on."""
        # A score of 0.29 belongs with those that a threshold of 0.29 treats alike, though it is stored a little off.
        nudge = 4 * float(np.finfo(np.float64).eps) + float(np.finfo(self.precision).eps) / 2
        goes_with_higher = self.direction.lower == self.direction.strict
        scale = 10.0 ** (digits - 1)
        outwards = exact_number(scale * (1 + nudge))
        inwards = exact_number(scale * (1 - nudge))
        factor = (self.score > 0).ifelse(*((outwards, inwards) if goes_with_higher else (inwards, outwards)))
        sides = [self.score >= exact_number(cut) for cut in cuts]
        return [*self.decade(), (self.mantissa() * factor).floor(), *sides]

    def _size(self) -> ir.FloatingValue:
        return ibis.least(ibis.greatest(self.score.abs(), exact_number(_SMALLEST)), exact_number(_LARGEST))

    def _exponent(self) -> ir.IntegerValue:
        return (self._size().ln() / exact_number(math.log(10))).floor()


def most_groups_query(rows: ir.Table, keys: Sequence[ir.Value], grid: Grid) -> ir.Table:
    """One row, which has for each of `DIGITS` the most groups that such a grid could make. It takes one scan."""
    by_name = {f"k{place}": key for place, key in enumerate([*keys, *grid.decade()])}
    keyed = rows.select(**by_name, mantissa=grid.mantissa())
    span = keyed.mantissa.max() - keyed.mantissa.min()
    decades = keyed.group_by(list(by_name)).aggregate(n=keyed.count(), span=span)
    most_groups = {}
    for digits in DIGITS:
        steps = (decades.span * exact_number(10.0 ** (digits - 1))).ceil() + 1
        most_groups[f"d{digits}"] = ibis.least(decades.n, steps).sum().cast("int64")
    return decades.aggregate(**most_groups)
