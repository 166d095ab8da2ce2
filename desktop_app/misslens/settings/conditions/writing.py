"""Writing conditions, so that they read back as they were meant."""

import re
from collections.abc import Iterable, Sequence

from misslens.core.formatting import format_exact
from misslens.core.text import name_key
from misslens.settings.conditions.mistakes import ConditionError, UnknownColumn
from misslens.settings.conditions.parser import JOINING_WORD, parse_condition
from misslens.settings.conditions.tree import AllOf, AnyOf, Comparison, Condition, Not

_BARE_NAME = re.compile(r"[\w.\[\]-]+")
_BARE_VALUE = re.compile(r"[\w.:/@%+-]+")
_RESERVED_WORDS = ("and", "or", "not", "has")


def comparison_text(column: str, sign: str, value: str | float, function: str | None = None) -> str:
    """Such as category="gift card", tags has refund, or length(text)<100."""
    subject = name_text(column)
    if function:
        subject = f"{function}({subject})"
    if sign == "has":
        sign = " has "
    return subject + sign + value_text(value if isinstance(value, str) else format_exact(value))


def condition_text(condition: Condition) -> str:
    """With only the brackets and quotes that are needed, so that it can be joined to other conditions."""
    if isinstance(condition, Comparison):
        return comparison_text(condition.column, condition.sign, condition.value, condition.function)
    if isinstance(condition, Not):
        return f"not {_bracketed_if((AllOf, AnyOf), condition.part)}"
    if isinstance(condition, AllOf):
        return " and ".join(_bracketed_if((AnyOf,), part) for part in condition.parts)
    return " or ".join(map(condition_text, condition.parts))


def _bracketed_if(kinds: tuple[type, ...], condition: Condition) -> str:
    text = condition_text(condition)
    return f"({text})" if isinstance(condition, kinds) else text


def name_text(name: str) -> str:
    return _quoted_unless(_BARE_NAME, name)


def value_text(value: str) -> str:
    return _quoted_unless(_BARE_VALUE, value)


def _quoted_unless(bare: re.Pattern[str], text: str) -> str:
    if bare.fullmatch(text) and text.lower() not in _RESERVED_WORDS:
        return text
    escaped = text.replace('"', '""')
    return f'"{escaped}"'


def all_of(texts: Iterable[str]) -> str:
    """The condition that all of these are met. Empty texts are left out."""
    parts = _distinct(texts)
    if len(parts) == 1:
        return parts[0]
    return " and ".join(f"({part})" if _may_have_or(part) else part for part in parts)


def any_of(texts: Iterable[str]) -> str:
    return " or ".join(_distinct(texts))


def _distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(text.strip() for text in texts if text.strip()))


def _may_have_or(text: str) -> bool:
    return any(word.lower() == "or" for word in JOINING_WORD.findall(text))


def add_conditions(filters: Sequence[str], added: Sequence[str], names: Sequence[str]) -> tuple[str, ...]:
    """Narrows row filters. A new column=value replaces the old ones of its column, since two would mean either."""
    replaced = {_equated_subject(text, names) for text in added} - {None}
    kept = [text for text in filters if _equated_subject(text, names) not in replaced]
    return tuple(dict.fromkeys([*kept, *added]))


def filters_as_one(filters: Sequence[str], names: Sequence[str]) -> str:
    """One condition that keeps the same rows as these row filters. They may name a log's columns beside `names`."""
    if len(filters) == 1:
        return filters[0]
    names = [*names, *filter(None, (_unknown_column(text, names) for text in filters))]
    alternatives: dict[object, list[str]] = {}
    for position, text in enumerate(filters):
        alternatives.setdefault(_equated_subject(text, names) or position, []).append(text)
    return all_of(any_of(_rewritten(text, names) for text in texts) for texts in alternatives.values())


def _unknown_column(text: str, names: Sequence[str]) -> str | None:
    try:
        parse_condition(text, names)
    except ConditionError as mistake:
        return mistake.name if isinstance(mistake, UnknownColumn) else None
    return None


def _rewritten(text: str, names: Sequence[str]) -> str:
    try:
        return condition_text(parse_condition(text, names))
    except ConditionError:
        return text


def _equated_subject(text: str, names: Sequence[str]) -> tuple[str, str | None] | None:
    try:
        condition = parse_condition(text, names)
    except ConditionError:
        return None
    if isinstance(condition, Comparison) and condition.sign == "=":
        return name_key(condition.column), condition.function
    return None
