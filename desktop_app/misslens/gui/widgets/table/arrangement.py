"""How the user has chosen, ordered and sized a table's columns."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from misslens.reports.content.table_spec import Column

_MOST_STORED_WIDTH = 4000


class ColumnKey(NamedTuple):
    """Recognises a column in the next table, where it may have another number."""

    name: str
    occurrence: int
    """How many earlier columns have the same name."""


def column_keys(columns: Sequence[Column]) -> list[ColumnKey]:
    occurrences: Counter[str] = Counter()
    keys = []
    for column in columns:
        keys.append(ColumnKey(column.name, occurrences[column.name]))
        occurrences[column.name] += 1
    return keys


@dataclass
class Arrangement:
    """Only what the user has changed. All else is left to the table."""

    order: list[ColumnKey] = field(default_factory=list)
    widths: dict[ColumnKey, int] = field(default_factory=dict)
    shown: dict[ColumnKey, bool] = field(default_factory=dict)

    def order_of(self, keys: Sequence[ColumnKey]) -> list[int]:
        """Columns that the user has ordered trade positions among themselves. New ones stay where they are."""
        number_by_key = {key: number for number, key in enumerate(keys)}
        ordered = [number_by_key[key] for key in self.order if key in number_by_key]
        order = list(range(len(keys)))
        for position, number in zip(sorted(ordered), ordered, strict=True):
            order[position] = number
        return order

    def stored(self) -> dict[str, Any]:
        """As JSON holds it."""
        return {
            "order": [list(key) for key in self.order],
            "widths": [[*key, width] for key, width in self.widths.items()],
            "shown": [[*key, is_shown] for key, is_shown in self.shown.items()],
        }

    @classmethod
    def from_stored(cls, stored: Any) -> "Arrangement":
        """What cannot be read is no reason to keep the table from showing, and counts as no change."""
        try:
            order = dict.fromkeys(ColumnKey(*key) for key in stored["order"])
            widths = {ColumnKey(*key): min(abs(int(width)), _MOST_STORED_WIDTH) for *key, width in stored["widths"]}
            shown = {ColumnKey(*key): bool(is_shown) for *key, is_shown in stored["shown"]}
        except (KeyError, TypeError, ValueError):
            return cls()
        return cls(list(order), widths, shown)
