"""What a table of raw values is made of."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

CsvRow = Sequence[Any]
CsvTable = Iterable[CsvRow]
"""Column names, then rows."""


@dataclass(frozen=True)
class Undefined:
    """A figure that has no value: words in a CSV file, and missing in a DataFrame."""

    reason: str | None = None

    def __str__(self) -> str:
        return f"undefined ({self.reason})" if self.reason else "undefined"


def value_or_undefined(value: Any, reason: str | None = None) -> Any:
    return Undefined(reason) if value is None else value
