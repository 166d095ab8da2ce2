"""A requirement as it is written: a figure, a comparison and a limit, such as recall>=90%."""

import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.core.parsing import parse_number

_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "=": operator.eq,
}
_OTHER_SPELLINGS = {"≥": ">=", "≤": "<=", "==": "="}
_PARTS = re.compile(r"(?P<figure>.*?)(?P<sign>>=|<=|==|[<>=≥≤])(?P<limit>[^<>=≥≤]*)", re.DOTALL)
"""The last sign is the comparison, since a slice's value may hold others."""
_WITH_CONDITION = re.compile(r"(?P<requirement>[\w.]+ *[<>=≥≤]+ *[\d.]+ ?%?) +(where|when|if|for) +(?P<condition>.+)")
_BINARY_NOISE = 1e-12
LONGEST_REQUIREMENT = 1000
"""In characters."""


@dataclass(frozen=True)
class Requirement:
    """What one figure must be for a result to pass."""

    text: str
    figure: str
    sign: str
    limit: float
    written_limit: str

    @property
    def is_percentage(self) -> bool:
        return self.written_limit.endswith("%")

    def is_at_limit(self, value: float) -> bool:
        """0.7 + 0.6 − 1 is 0.3, though not in binary."""
        return math.isclose(value, self.limit, rel_tol=_BINARY_NOISE)

    def is_met_by(self, value: float) -> bool:
        return _COMPARISONS[self.sign](self.limit if self.is_at_limit(value) else value, self.limit)


def parse_requirement(text: str) -> Requirement:
    if len(text) > LONGEST_REQUIREMENT:
        raise InputError(f"A requirement has at most {LONGEST_REQUIREMENT:,} characters.", "Shorten --require.")
    _check_has_no_condition(text)
    parts = _PARTS.fullmatch(text)
    if parts is None or not parts["figure"].strip() or parts["figure"].endswith(("!", "=", "<", ">")):
        raise InputError(
            f"The requirement {quoted(text)} needs a figure, one of >=, <=, >, < and =, and a number.",
            'Put it in quotes, or the shell takes > for a redirection: --require "recall>=90%".',
        )
    limit = parts["limit"].strip()
    return Requirement(
        text=text,
        figure=parts["figure"].strip(),
        sign=_OTHER_SPELLINGS.get(parts["sign"], parts["sign"]),
        limit=_parse_limit(limit, text),
        written_limit=limit,
    )


def _check_has_no_condition(text: str) -> None:
    parts = _WITH_CONDITION.fullmatch(text.strip())
    if parts is not None:
        meant = f"slices.{parts['condition']}.yes.{parts['requirement']}"
        raise InputError(f"A requirement on some of the cases names them as a slice: {meant}")


def _parse_limit(limit: str, text: str) -> float:
    try:
        number = parse_number(limit)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(
            f"The requirement {quoted(text)} must end in a number, such as 0.9 or 90%.",
            "Give --require once for each figure.",
        )
    return number
