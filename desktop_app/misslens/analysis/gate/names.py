"""From the name of a figure to its place in the JSON, and the refusal of a name that has none."""

from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import NamedTuple

from misslens.analysis.gate.catalog import ANY_NAME, Branch, Scale, figure_catalog
from misslens.core.errors import InputError
from misslens.core.formatting import format_exact, quoted
from misslens.settings.requirement import Requirement, parse_requirement

Keys = tuple[str, ...]

_OPTIONAL_KEYS = ("metrics", "counts")
"""A name may leave them out: `held_out.recall` is `held_out.metrics.recall`."""
_LEAST_LIKENESS = 0.7
_REMEMBERED_NAMES = 256
_MOST_STEPS = 24


class Place(NamedTuple):
    """Where the JSON may hold a figure."""

    keys: Keys
    scale: Scale
    named_by_data: tuple[int, ...] = ()
    """Which of the keys are names from the data."""


@lru_cache(_REMEMBERED_NAMES)
def places_of(figure: str) -> tuple[Place, ...]:
    """There are several when dots may belong to a column's name or a value, and none for a misspelt figure."""
    steps = tuple(figure.split("."))
    return tuple(_places(figure_catalog(), steps, (), ())) if len(steps) <= _MOST_STEPS else ()


def _places(node: Branch | Scale, steps: Keys, keys: Keys, named: tuple[int, ...]) -> Iterator[Place]:
    if isinstance(node, Scale):
        if not steps:
            yield Place(keys, node, named)
        return
    if not steps:
        implied = _implied_key(node, keys)
        if implied is not None:
            yield from _places(node[implied], (), (*keys, implied), named)
        return
    if ANY_NAME in node:
        for length in range(1, len(steps) + 1):
            name = _without_quotes(".".join(steps[:length]))
            yield from _places(node[ANY_NAME], steps[length:], (*keys, name), (*named, len(keys)))
        return
    if steps[0] in node:
        yield from _places(node[steps[0]], steps[1:], (*keys, steps[0]), named)
    for key in _OPTIONAL_KEYS:
        if key in node:
            yield from _places(node[key], steps, (*keys, key), named)


def _implied_key(branch: Branch, keys: Keys) -> str | None:
    """`recall` is `recall.value`, and `cost` is `cost.total`."""
    if "value" in branch:
        return "value"
    return "total" if keys[-1] == "cost" and "total" in branch else None


def _without_quotes(name: str) -> str:
    is_quoted = len(name) > 1 and name[0] == name[-1] == '"'
    return name[1:-1] if is_quoted else name


@cache
def figure_names() -> tuple[str, ...]:
    """The shortest name of every figure, with ANY_NAME for each name from the data."""
    return tuple(".".join(steps) for steps in _short_names(figure_catalog(), ()))


def _short_names(node: Branch | Scale, steps: Keys) -> Iterator[Keys]:
    if isinstance(node, Scale):
        yield steps
        return
    for key, child in node.items():
        is_left_out = key in _OPTIONAL_KEYS or (bool(steps) and key == _implied_key(node, steps))
        yield from _short_names(child, steps if is_left_out else (*steps, key))


def likeliest(name: str, candidates: Iterable[str]) -> str | None:
    by_lower_case = {candidate.lower(): candidate for candidate in candidates}
    matches = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=_LEAST_LIKENESS)
    return by_lower_case[matches[0]] if matches else None


def _meant_figure(figure: str) -> str | None:
    steps = [step for step in figure.split(".") if step not in _OPTIONAL_KEYS][:_MOST_STEPS]
    names = list(filter(None, (_with_names_from(steps, pattern) for pattern in figure_names())))
    short_name = ".".join(steps)
    longer = [name for name in names if name.startswith(f"{short_name}.") or name.endswith(f".{short_name}")]
    return longer[0] if longer else likeliest(short_name, names)


def _with_names_from(steps: list[str], pattern: str) -> str | None:
    """The pattern, with the steps that stand where it wants names from the data. None if there are too few."""
    wanted = pattern.split(".")
    count = wanted.count(ANY_NAME)
    if not count:
        return pattern
    start = wanted.index(ANY_NAME)
    ending = wanted[start + count :]
    names = steps[start : max(start, len(steps) - len(ending))]
    return ".".join([*wanted[:start], *names, *ending]) if len(names) >= count else None


def read_requirement(text: str) -> Requirement:
    """Refuses one that is malformed, names no figure, or would pass whatever the result."""
    requirement = parse_requirement(text)
    places = places_of(requirement.figure)
    if not places:
        raise _unknown_figure(requirement.figure)
    _check_limit(requirement, places[0].scale)
    return requirement


def check_new_requirements(texts: Iterable[str], earlier: Collection[str]) -> None:
    """What a project already holds is never refused, so that it always opens."""
    for text in texts:
        if text not in earlier:
            read_requirement(text)


def _unknown_figure(figure: str) -> InputError:
    cause = f"There is no figure {quoted(figure)}."
    if figure.startswith("slices.") and len(figure.split(".")) < len(("slices", "COLUMN", "VALUE", "recall")):
        return InputError(f"{cause} A slice's is named like slices.COLUMN.VALUE.recall.")
    meant = _meant_figure(figure)
    if meant is not None:
        return InputError(f"{cause} Did you mean {quoted(meant)}?")
    return InputError(cause, "Name one as in summary.csv, such as recall, recall.low, fn or cost.total.")


def _check_limit(requirement: Requirement, scale: Scale) -> None:
    figure = quoted(requirement.figure)
    is_at_most_one = scale in (Scale.SHARE, Scale.COEFFICIENT)
    if requirement.is_percentage and not is_at_most_one:
        raise InputError(f"{figure} is not a share, so its limit cannot be a percentage.")
    if is_at_most_one and requirement.limit > 1 and requirement.sign.startswith("<"):
        cause = f"{figure} is never above 1, so {quoted(requirement.text)} could not fail."
        if requirement.is_percentage:
            raise InputError(cause)
        raise InputError(f"{cause} For a percentage, write {format_exact(requirement.limit)}%.")
