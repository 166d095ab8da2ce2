"""From the name of a figure to its place in the JSON, and the refusal of a name that has none."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import NamedTuple

from misslens.analysis.gate.catalog import ANY_NAME, Branch, Scale, figure_catalog
from misslens.core.errors import InputError
from misslens.core.formatting import format_exact, quoted
from misslens.settings.requirement import Requirement, parse_requirement

Keys = tuple[str, ...]

OPTIONAL_KEYS = ("metrics", "counts")
"""A name may leave them out: `held_out.recall` is `held_out.metrics.recall`."""
_LEAST_LIKENESS = 0.7
_REMEMBERED_NAMES = 256
_MOST_STEPS = 64
_SLICE_EXAMPLE = "slices.COLUMN.VALUE.recall"


class Place(NamedTuple):
    """Where the JSON may hold a figure."""

    keys: Keys
    scale: Scale
    named_by_data: tuple[int, ...] = ()
    """Which of the keys are names from the data."""


class Node(NamedTuple):
    """A figure of the catalog, or a branch of it, and the way there."""

    content: Branch | Scale
    keys: Keys = ()
    named_by_data: tuple[int, ...] = ()

    def child(self, key: str) -> "Node":
        assert not isinstance(self.content, Scale), "a figure has nothing under it"
        if ANY_NAME in self.content:
            return Node(self.content[ANY_NAME], (*self.keys, key), (*self.named_by_data, len(self.keys)))
        return Node(self.content[key], (*self.keys, key), self.named_by_data)

    @property
    def implied_key(self) -> str | None:
        """`recall` is `recall.value`, and `cost` is `cost.total`."""
        if isinstance(self.content, Scale) or not self.keys:
            return None
        if "value" in self.content:
            return "value"
        return "total" if self.keys[-1] == "cost" and "total" in self.content else None

    @property
    def place(self) -> Place | None:
        """None for a branch that stands for no one figure."""
        if isinstance(self.content, Scale):
            return Place(self.keys, self.content, self.named_by_data)
        return None if self.implied_key is None else self.child(self.implied_key).place


@lru_cache(_REMEMBERED_NAMES)
def places_of(figure: str) -> tuple[Place, ...]:
    """There are several when dots may belong to a column's name or a value, and none for a misspelt figure."""
    return tuple(filter(None, (node.place for node in nodes_named(figure.split(".")))))


def nodes_named(steps: Sequence[str]) -> Iterator[Node]:
    if len(steps) <= _MOST_STEPS:
        yield from _nodes_under(Node(figure_catalog()), steps)


def _nodes_under(node: Node, steps: Sequence[str]) -> Iterator[Node]:
    if not steps:
        yield node
    elif isinstance(node.content, Scale):
        return
    elif ANY_NAME in node.content:
        for length in range(1, len(steps) + 1):
            name = _without_quotes(".".join(steps[:length]))
            yield from _nodes_under(node.child(name), steps[length:])
    else:
        if steps[0] in node.content:
            yield from _nodes_under(node.child(steps[0]), steps[1:])
        for key in OPTIONAL_KEYS:
            if key in node.content:
                yield from _nodes_under(node.child(key), steps)


def _without_quotes(name: str) -> str:
    is_quoted = len(name) > 1 and name[0] == name[-1] == '"'
    return name[1:-1] if is_quoted else name


@cache
def figure_names() -> tuple[str, ...]:
    """The shortest name of every figure, with ANY_NAME for each name from the data."""
    return tuple(".".join(steps) for steps in _short_names(Node(figure_catalog()), ()))


def _short_names(node: Node, steps: Keys) -> Iterator[Keys]:
    if isinstance(node.content, Scale):
        yield steps
        return
    for key in node.content:
        is_left_out = key in OPTIONAL_KEYS or key == node.implied_key
        yield from _short_names(node.child(key), steps if is_left_out else (*steps, key))


def likeliest(name: str, candidates: Iterable[str]) -> str | None:
    by_lower_case = {candidate.lower(): candidate for candidate in candidates}
    matches = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=_LEAST_LIKENESS)
    return by_lower_case[matches[0]] if matches else None


def _meant_figure(figure: str) -> str | None:
    steps = [step for step in figure.split(".") if step not in OPTIONAL_KEYS][:_MOST_STEPS]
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
    if figure.startswith("slices.") and figure.count(".") < _SLICE_EXAMPLE.count("."):
        return InputError(f"{cause} A slice's is named like {_SLICE_EXAMPLE}.")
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
