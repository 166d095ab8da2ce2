"""The names of causes: a short one made from a condition, and an existing one in another spelling."""

from collections.abc import Iterable
from itertools import count

from misslens.core.text import YES_OR_NO, label_key, looks_like_data, name_key, shortened
from misslens.settings.conditions import AllOf, AnyOf, Comparison, Condition, Not
from misslens.settings.conditions.tree import EQUALITY_SIGNS, TEXT_SIGNS

_LONGEST_NAME = 40
_SHORTEST_TELLING_VALUE = 3
"""A shorter value, such as B or DE, says little without its column."""
_VAGUE_VALUES = YES_OR_NO | {"other", "unknown", "none", "high", "medium", "low"}
_READABLE_SIGNS = {"!=": "≠", "<=": "≤", ">=": "≥"}


def name_after(condition: Condition) -> str:
    """For example, "gift card, phone" or "amount>300, mentions refund"."""
    if isinstance(condition, Comparison):
        return _describe_comparison(condition)
    if isinstance(condition, Not):
        if isinstance(condition.part, Comparison) and condition.part.sign in TEXT_SIGNS:
            return f"without {condition.part.value}"
        return f"not {_describe_part(condition.part)}"
    joint = ", " if isinstance(condition, AllOf) else " or "
    return joint.join(dict.fromkeys(map(_describe_part, condition.parts)))


def unused_name(wanted: str, taken_names: Iterable[str]) -> str:
    """The name on one short line, with a number if some cause has it already."""
    name = shortened(" ".join(wanted.split()), _LONGEST_NAME)
    taken_keys = set(map(name_key, taken_names))
    if name_key(name) not in taken_keys:
        return name
    numbered_names = (f"{name} ({number})" for number in count(2))
    return next(numbered for numbered in numbered_names if name_key(numbered) not in taken_keys)


def cause_spelled_like(name: str, causes: Iterable[str]) -> str | None:
    """The cause of this name, or else one whose name differs only in case or spacing."""
    alike = [cause for cause in causes if name_key(cause) == name_key(name)]
    return name if name in alike else next(iter(alike), None)


def _describe_part(part: Condition) -> str:
    return f"({name_after(part)})" if isinstance(part, AllOf | AnyOf) else name_after(part)


def _describe_comparison(comparison: Comparison) -> str:
    column = comparison.column
    sign = comparison.sign
    value = comparison.value
    if sign in TEXT_SIGNS:
        return f"mentions {value}" if sign == "~" else f"has {value}"
    if comparison.function:
        column = f"{column} length" if comparison.function == "length" else comparison.function
    if sign in EQUALITY_SIGNS and not value:
        return f"no {column}" if sign == "=" else f"has {column}"
    if sign in EQUALITY_SIGNS and _speaks_for_itself(value):
        return value if sign == "=" else f"not {value}"
    return column + _READABLE_SIGNS.get(sign, sign) + value


def _speaks_for_itself(value: str) -> bool:
    is_vague = not label_key(value) or label_key(value) in _VAGUE_VALUES
    return len(value) >= _SHORTEST_TELLING_VALUE and not is_vague and not looks_like_data(value)
