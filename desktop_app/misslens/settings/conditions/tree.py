"""A condition once it is parsed: comparisons, joined by and, or and not."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

EQUALITY_SIGNS = ("=", "!=")
ORDER_SIGNS = ("<", "<=", ">", ">=")
OPPOSITE_SIGNS = {">=": "<", ">": "<=", "<=": ">", "<": ">="}
TEXT_SIGNS = ("~", "has")
FUNCTIONS = ("length", "hour", "weekday")
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


class Place(NamedTuple):
    """Some characters of a condition as it was typed."""

    text: str = ""
    """The whole condition."""
    start: int = 0
    end: int = 0


@dataclass(frozen=True)
class Comparison:
    """Compares a column, or a function of it, with a value."""

    column: str
    sign: str
    value: str
    function: str | None = None
    column_place: Place = field(default=Place(), compare=False, repr=False)
    value_place: Place = field(default=Place(), compare=False, repr=False)


@dataclass(frozen=True)
class Not:
    """Met by exactly the rows that do not meet its part."""

    part: "Condition"


@dataclass(frozen=True)
class AllOf:
    """Conditions joined by `and`."""

    parts: tuple["Condition", ...]


@dataclass(frozen=True)
class AnyOf:
    """Conditions joined by `or`."""

    parts: tuple["Condition", ...]


Condition = Comparison | Not | AllOf | AnyOf


def comparisons_in(condition: Condition) -> Iterator[Comparison]:
    """In the order in which they were written."""
    if isinstance(condition, Comparison):
        yield condition
    elif isinstance(condition, Not):
        yield from comparisons_in(condition.part)
    else:
        for part in condition.parts:
            yield from comparisons_in(part)


def required_parts(condition: Condition) -> Iterator[Condition]:
    """The parts that `and` joins, each of which a row must meet."""
    if isinstance(condition, AllOf):
        for part in condition.parts:
            yield from required_parts(part)
    else:
        yield condition
