"""The cost of an error that depends on its case: rate × column + extra."""

import re
from collections.abc import Collection
from typing import Any, NamedTuple

from misslens.core.formatting import format_exact, format_exact_percent
from misslens.settings.settings import Settings

_NUMBER = r"[\d.,]+(?:e[+-]?\d+)?\s*%?"
_FORMULA = re.compile(
    rf"(?:(?P<rate>{_NUMBER})\s*(?:[×*]|x\s|of\s)\s*)?(?P<column>.+?)"
    rf"(?:\s*(?:[×*]|\sx)\s*(?P<rate_after>{_NUMBER}))?(?:\s*\+\s*(?P<extra>{_NUMBER}))?"
)


class OwnCost(NamedTuple):
    """The settings that price each false alarm, or each miss, by a column."""

    column: str
    levels: tuple[str, ...]
    rate: float
    extra: float

    @classmethod
    def from_settings(cls, settings: Settings, cell: str) -> "OwnCost | None":
        """For the cell "fp" or "fn". None when its cost is flat."""
        cost = cls(*(getattr(settings, f"cost_{cell}_{part}") for part in ("column", "level", "rate", "extra")))
        return cost if cost.column else None

    @property
    def is_plain(self) -> bool:
        """Whether the cost is the column as it stands."""
        return self.rate == 1 and self.extra == 0

    def formula(self, amount: str | None = None) -> str:
        """Such as "3% × amount + 2". `amount` stands for the column, in place of its name."""
        text = amount or self.column
        if self.rate != 1:
            text = f"{_exact_rate(self.rate)} × {text}"
        if self.extra:
            text += f" + {format_exact(self.extra)}"
        return text


def _exact_rate(rate: float) -> str:
    """With every digit, and as a percentage when it is below 1."""
    return format_exact_percent(rate) if 0 < rate < 1 else format_exact(rate)


def options_for_price(cell: str, text: str, columns: Collection[str]) -> dict[str, Any]:
    """The settings for a typed cost: a number, one of these columns, or a formula as `OwnCost` writes it."""
    name = f"cost_{cell}"
    options: dict[str, Any] = {name: None, f"{name}_column": None, f"{name}_rate": None, f"{name}_extra": None}
    if text in columns and not text[:1].isdigit():
        return options | {f"{name}_column": text}
    parts = _FORMULA.fullmatch(text)
    is_formula = parts is not None and parts["column"] != text and not (parts["rate"] and parts["rate_after"])
    if parts is None or not is_formula or parts["column"] not in columns:
        return options | {name: text}
    rate = parts["rate"] or parts["rate_after"]
    return options | {f"{name}_column": parts["column"], f"{name}_rate": rate, f"{name}_extra": parts["extra"]}
