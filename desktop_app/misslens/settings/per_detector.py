"""Settings that have a value for each compared detector: NAME=VALUE, one value for all, or one each in order."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from misslens.core.formatting import format_exact
from misslens.settings.kinds import Control, ValueKind
from misslens.settings.parsers import Parser


class Entry(NamedTuple):
    """One value of such a setting."""

    name: str
    """Of its detector. Empty for a bare value."""
    value: str

    @classmethod
    def read(cls, text: str) -> "Entry":
        name, _, value = text.rpartition("=")
        return cls(name.strip(), value.strip()) if name.strip() else cls("", text)

    @property
    def text(self) -> str:
        return f"{self.name}={self.value}" if self.name else self.value


def is_one_for_all(entries: tuple[str, ...]) -> bool:
    return len(entries) == 1 and not Entry.read(entries[0]).name


def for_each_detector(kind: ValueKind) -> ValueKind:
    """Values of `kind`, held as text. The API also takes a mapping from names to values."""

    def parse(given: Any) -> tuple[str, ...]:
        # Repeats are kept, since bare values go by their order.
        return tuple(_checked(entry, kind.parse).text for entry in _entries_in(given))

    return ValueKind(parse, f"[NAME=]{kind.placeholder}", Control.LINES, empty=(), is_repeatable=True)


def _entries_in(given: Any) -> list[Entry]:
    if isinstance(given, Mapping):
        return [Entry(str(name), str(value)) for name, value in given.items()]
    if isinstance(given, str) or not isinstance(given, Iterable):
        return [Entry.read(str(given))]
    return [Entry.read(str(item)) for item in given]


def _checked(entry: Entry, parse: Parser) -> Entry:
    value = parse(entry.value)
    return Entry(entry.name, format_exact(value) if isinstance(value, float) else str(value))
