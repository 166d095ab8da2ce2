"""The traits that a column offers to the search: its values, its words, and the sides of some round bounds."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Array, Ints, Mask
from misslens.settings.conditions import comparison_text
from misslens.settings.conditions.tree import WEEKDAYS

FEWEST_CASES = 5
"""A trait of fewer cases is not tried, and a slice with fewer errors is no pattern."""
_MOST_VALUES = 200
_BOUND_QUANTILES = (0, 0.002, 0.01, 0.025, *np.linspace(0.05, 0.95, 19), 0.975, 0.99, 0.998, 1)
"""One bound is tried between each of these and the next."""
_MOST_DIGITS = 17
_HOURS = range(24)
_FIRST_DAY_OF_WEEKEND = WEEKDAYS.index("Sat")


class Trait(NamedTuple):
    """One comparison, of which a slice has one or two."""

    column: str
    sign: str
    value: str | float
    function: str | None = None

    @property
    def is_bound(self) -> bool:
        return self.sign in ("<", ">=")

    @property
    def is_of_time(self) -> bool:
        return self.function in ("hour", "weekday")

    @property
    def text(self) -> str:
        return comparison_text(self.column, self.sign, self.value, self.function)


Traits = Iterable[tuple[Trait, Mask]]
"""Each trait of one aspect of the cases, such as a text's length, with the sampled cases that have it."""


def value_traits(column: str, codes: Ints, values: Sequence[str]) -> Traits:
    """Of a column with very many values, the commonest."""
    case_counts = np.bincount(codes, minlength=len(values))
    for code in np.sort(np.argsort(-case_counts, kind="stable")[:_MOST_VALUES]):
        yield Trait(column, "=", values[code]), codes == code


def bound_traits(column: str, numbers: Array, function: str | None = None) -> Traits:
    for bound in round_bounds(numbers):
        yield Trait(column, "<", bound, function), numbers < bound
        yield Trait(column, ">=", bound, function), numbers >= bound


def hour_traits(column: str, hours: Array) -> Traits:
    for hour in _HOURS:
        yield Trait(column, "=", hour, "hour"), hours == hour
    for hour in _HOURS[2:-1]:
        yield Trait(column, "<", hour, "hour"), hours < hour
        yield Trait(column, ">=", hour, "hour"), hours >= hour


def weekday_traits(column: str, weekdays: Array) -> Traits:
    for number, name in enumerate(WEEKDAYS):
        yield Trait(column, "=", name, "weekday"), weekdays == number
    yield Trait(column, "<", "Sat", "weekday"), weekdays < _FIRST_DAY_OF_WEEKEND
    yield Trait(column, ">=", "Sat", "weekday"), weekdays >= _FIRST_DAY_OF_WEEKEND


def round_bounds(numbers: Array) -> Iterator[float]:
    """About 25 round numbers that divide these finely, and most finely at both ends."""
    finite = numbers[np.isfinite(numbers)]
    if len(finite) == 0:
        return
    quantiles = np.unique(np.quantile(finite, _BOUND_QUANTILES, method="lower"))
    for low, high in pairwise(map(float, quantiles)):
        yield roundest_between(low, high)


def roundest_between(low: float, high: float) -> float:
    """The roundest number above `low`, up to and with `high`."""
    if low < 0 <= high:
        return 0.0
    magnitude = math.floor(math.log10(max(abs(low), abs(high))))
    for exponent in range(magnitude, magnitude - _MOST_DIGITS, -1):
        for step, power in ((1, exponent), (5, exponent - 1), (2, exponent - 1)):
            unit = float(f"{step}e{power}")
            if unit == 0:
                return high
            nearest_middle = round((low / 2 + high / 2) / unit)
            for multiple in (nearest_middle, nearest_middle + 1):
                bound = float(f"{multiple * step}e{power}")
                if low < bound <= high:
                    return bound
    return high
