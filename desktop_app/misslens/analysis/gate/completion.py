"""The names that can follow in a requirement that is being typed."""

from collections.abc import Callable, Collection, Iterator
from itertools import islice

from misslens.analysis.gate.catalog import ANY_NAME, Scale
from misslens.analysis.gate.names import OPTIONAL_KEYS, Keys, Node, nodes_named

KeysUnder = Callable[[Keys], Collection[str]]
"""Tells what a result has in a section of its JSON."""

_MOST_NAMES_FROM_DATA = 2000


def completions(steps: Keys, keys_under: KeysUnder) -> list[str]:
    """Names one step longer than these, or than their beginnings, since a dot may be part of a value.

    Only what the result has is offered. A name that needs a further step ends in a dot.
    """
    names = []
    for length in range(len(steps) + 1):
        stem = "".join(f"{step}." for step in steps[:length])
        for node in nodes_named(steps[:length]):
            names += [stem + step for step in _next_steps(node, keys_under)]
    return list(dict.fromkeys(names))


def _next_steps(node: Node, keys_under: KeysUnder) -> Iterator[str]:
    if isinstance(node.content, Scale):
        return
    present = keys_under(node.keys)
    is_named_by_data = ANY_NAME in node.content
    keys = islice(present, _MOST_NAMES_FROM_DATA) if is_named_by_data else filter(present.__contains__, node.content)
    for key in keys:
        child = node.child(key)
        if key in OPTIONAL_KEYS and not is_named_by_data:
            yield from _next_steps(child, keys_under)
        elif key != node.implied_key:
            yield key if child.place else f"{key}."
