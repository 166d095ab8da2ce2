"""Values as strict JSON allows them, and their text."""

import json
import math
from functools import cached_property
from typing import Any

import numpy as np

from misslens.core.arrays import Floats, int_if_whole
from misslens.settings.threshold_value import FLAG_NOTHING

Json = dict[str, Any]

_INDENTED_LEVELS = 3
_SIGNIFICANT_DIGITS_OF_A_SUM = 12
_FEWEST_DECIMALS_OF_A_SUM = 4
_encode = json.JSONEncoder(allow_nan=False).encode


class AlreadyStrict(dict[str, Any]):
    """An object that holds only strict values, so that thousands of slices are not walked twice."""


class SharedObject(dict[str, Any]):
    """A strict object that occurs in many places, and is encoded only once. It must not be changed."""

    @cached_property
    def text(self) -> str:
        return _encode(self)


def strict(value: Any) -> Any:
    """NaN and FLAG_NOTHING become null, an infinity a string, and NumPy's numbers Python's."""
    if value is FLAG_NOTHING:
        return None
    if isinstance(value, AlreadyStrict):
        return dict(value)
    if isinstance(value, dict):
        return {key: strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [strict(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else repr(value)
    return value


def strict_list(numbers: Floats) -> list[Any]:
    """What `strict` gives for an array of numbers, without a call for each."""
    values = numbers.astype(object)
    values[np.isnan(numbers)] = None
    for index in np.flatnonzero(np.isinf(numbers)):
        values[index] = strict(numbers[index])
    return list(values)


def round_sum(total: float) -> float:
    """A sum without the digits that only adding in binary put there: 47481.89, not 47481.89000000003."""
    if isinstance(total, int) or not total or not math.isfinite(total):
        return int_if_whole(total)
    whole_digits = 1 + math.floor(math.log10(abs(total)))
    decimals = max(_FEWEST_DECIMALS_OF_A_SUM, _SIGNIFICANT_DIGITS_OF_A_SUM - whole_digits)
    return int_if_whole(round(float(total), decimals))


def settled_list(totals: Floats) -> list[float]:
    """Each of an array of sums, settled."""
    if np.issubdtype(totals.dtype, np.integer):
        return list(totals.tolist())
    return [int(total) if total.is_integer() else round_sum(total) for total in totals.tolist()]


def json_text(value: Any, level: int = 0) -> str:
    """Indented down to the single slice, which takes one line: Python's fast encoder cannot indent."""
    if level == _INDENTED_LEVELS or not value:
        return _one_line(value)
    if isinstance(value, dict):
        members = [f"{_encode(key)}: {json_text(item, level + 1)}" for key, item in value.items()]
        return _indented("{", members, "}", level)
    if isinstance(value, list):
        return _indented("[", [_encode(item) for item in value], "]", level)
    return _encode(value)


def _indented(opening: str, lines: list[str], closing: str, level: int) -> str:
    outer_margin = "\n" + "  " * level
    inner_margin = outer_margin + "  "
    body = f",{inner_margin}".join(lines)
    return f"{opening}{inner_margin}{body}{outer_margin}{closing}"


def _one_line(value: Any) -> str:
    if isinstance(value, SharedObject):
        return value.text
    if isinstance(value, dict) and any(isinstance(item, SharedObject) for item in value.values()):
        members = [f"{_encode(key)}: {_one_line(item)}" for key, item in value.items()]
        return "{" + ", ".join(members) + "}"
    return _encode(value)
