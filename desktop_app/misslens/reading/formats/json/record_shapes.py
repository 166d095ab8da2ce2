"""The shape that the records of a JSON Lines file share, as a regular expression.

DuckDB rewrites the numbers that it parses, 1.10 as 1.1, and takes no notice of a repeated key. But a valid line that
matches a known shape has no repeated or unknown key, and its numbers can be cut from its text.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any

KeyPath = tuple[str, ...]

NUMBER = r"-?\d[-+.\deE]*|NaN|-?Infinity"
STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_STRING_IN_LIST = r'"[^"\\]*(?:\\(?:[^u]|u(?:[^0]|0[^0]|00[^01]))[^"\\]*)*"'
"""A list stays JSON in its cell, and Python and DuckDB escape control characters differently."""
_BOOLEAN = "true|false"
# Past these, a pattern is too large to match quickly, and Python reads the file.
_MOST_DEPTH = 8
_MOST_KEY_ORDERS = 24
_LONGEST_PATTERN = 100_000


class TooVaried(Exception):
    """The records have no shape that is worth matching."""


class Shape:
    """What has been seen at one place in the records."""

    def __init__(self, depth: int = 0, *, is_in_list: bool = False) -> None:
        if depth > _MOST_DEPTH:
            raise TooVaried
        self._depth = depth
        self._is_in_list = is_in_list
        self.scalars: set[str] = set()
        """The pattern of each kind of single value."""
        self._may_be_null = False
        """A null adds nothing to a column, but in the place of objects it makes a new one."""
        self.items: Shape | None = None
        self.fields: dict[str, Shape] = {}
        self._key_sequences: dict[KeyPath, None] = {}

    def learn(self, value: Any) -> None:
        """Widens the shape to take in this value."""
        self._may_be_null |= not isinstance(value, dict)
        if isinstance(value, dict):
            self._key_sequences[tuple(value)] = None
            for key, field in value.items():
                if key not in self.fields:
                    self.fields[key] = Shape(self._depth + 1, is_in_list=self._is_in_list)
                self.fields[key].learn(field)
        elif isinstance(value, list):
            self.items = self.items or Shape(self._depth + 1, is_in_list=True)
            for item in value:
                self.items.learn(item)
        elif isinstance(value, str):
            self.scalars.add(_STRING_IN_LIST if self._is_in_list else STRING)
        elif isinstance(value, bool):
            self.scalars.add(_BOOLEAN)
        elif value is not None:
            self.scalars.add(NUMBER)

    def at(self, path: KeyPath) -> "Shape":
        return self.fields[path[0]].at(path[1:]) if path else self

    def count_keys(self) -> Counter[str]:
        """At how many places each key occurs."""
        counts = Counter(self.fields.keys())
        for inner in filter(None, [self.items, *self.fields.values()]):
            counts.update(inner.count_keys())
        return counts

    def pattern(self) -> str:
        """Matches a value of this shape, provided that the text is known to be JSON."""
        choices = self._cell_patterns()
        if self._may_be_null or self._is_in_list:
            choices.append("null")
        if self._key_sequences:
            choices.append(self.object_pattern())
        return _any_of(choices)

    def cell_pattern(self) -> str:
        """Matches a value of this shape that fills a cell, as neither a null nor an object does. Else it is empty."""
        return _any_of(self._cell_patterns()) + "?"

    def _cell_patterns(self) -> list[str]:
        patterns = sorted(self.scalars)
        if self.items:
            # DuckDB allows a comma after the last item or member, so the patterns have commas only before them.
            patterns.append(rf"\[ *(?:(?:, *)?{self.items.pattern()} *)*\]")
        return patterns

    def object_pattern(self) -> str:
        return _any_of([self._start_pattern(keys) + r"\}" for keys in self._key_orders()])

    def pattern_before(self, path: KeyPath) -> str:
        """Matches an object's text up to the value at this path."""
        key = path[0]
        starts = [self._start_pattern(keys[: keys.index(key)]) for keys in self._key_orders() if key in keys]
        inner = self.fields[key].pattern_before(path[1:]) if path[1:] else ""
        return _any_of(starts) + _key_pattern(key) + inner

    def _start_pattern(self, keys: Sequence[str]) -> str:
        """Matches an opening brace, and any of these members in this order."""
        members = (f"(?:{_key_pattern(key)}{self.fields[key].pattern()} *)?" for key in keys)
        return r"\{ *" + "".join(members)

    def _key_orders(self) -> list[KeyPath]:
        """One order that all the objects keep to, or else each order that was seen."""
        sorter: TopologicalSorter[str] = TopologicalSorter(dict.fromkeys(self.fields, ()))
        for keys in self._key_sequences:
            for earlier, later in pairwise(keys):
                sorter.add(later, earlier)
        try:
            return [tuple(sorter.static_order())]
        except CycleError:
            if len(self._key_sequences) > _MOST_KEY_ORDERS:
                raise TooVaried from None
            return list(self._key_sequences)


def cell_paths(record: dict[str, Any], prefix: KeyPath = ()) -> Iterator[KeyPath]:
    """The keys that lead to each value of the record that is no object."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from cell_paths(value, (*prefix, key))
        else:
            yield (*prefix, key)


def _key_pattern(key: str) -> str:
    spellings = dict.fromkeys([json.dumps(key), json.dumps(key, ensure_ascii=False)])
    return f"(?:, *)?{_any_of([re.escape(spelling) for spelling in spellings])}: *"


def _any_of(patterns: Sequence[str]) -> str:
    if sum(map(len, patterns)) > _LONGEST_PATTERN:
        raise TooVaried
    return f"(?:{'|'.join(patterns)})"
