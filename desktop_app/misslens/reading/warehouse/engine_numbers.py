"""An engine's column as 64-bit numbers, which are those that the embedded database reads from the same cells."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple, SupportsFloat

import ibis
import numpy as np
from ibis.expr import types as ir

from misslens.core.text import label_key

_PLAIN_NUMBER = "^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$"
_TOO_SMALL_TO_SQUARE = 1e-150


class EngineNumbers(NamedTuple):
    """What the cells of a column hold."""

    number: ir.FloatingValue
    """NULL where there is none. It is never NaN, which engines rank above every number."""
    word: ir.StringValue | None
    """The text of a cell that is no plain number. None unless the column holds text."""


def exact_number(value: SupportsFloat) -> ir.FloatingValue:
    """Engines read a bare literal as a decimal, and not all of them round that to the nearest float."""
    return ibis.literal(repr(float(value)).replace("inf", "Infinity")).cast("float64")


def numbers_in(column: ir.Value, missing: Sequence[str]) -> EngineNumbers:
    """`missing` has the words for no value, of which some may be numbers."""
    kind = column.type()
    word = None
    if kind.is_boolean():
        number = column.cases((True, 1), (False, 0)).cast("float64")
    elif kind.is_floating():
        number = column.cast("float64").nullif(exact_number(math.nan))
    elif kind.is_integer():
        number = column.cast("float64")
    elif kind.is_decimal():
        number = column.cast("string").cast("float64").nullif(exact_number(math.nan))
    else:
        text = column.cast("string").strip()
        is_plain = text.re_search(_PLAIN_NUMBER)
        number = only_where(is_plain, text).cast("float64")
        word = only_where(~is_plain, text)
    for missing_word in missing:
        with suppress(ValueError), np.errstate(over="ignore"):
            number = number.nullif(exact_number(precision_of(column).type(label_key(missing_word))))
    return EngineNumbers(number, word)


def precision_of(column: ir.Value) -> np.dtype[np.floating]:
    return np.dtype(np.float32 if column.type().is_float32() else np.float64)


def only_where(condition: ir.BooleanValue, value: ir.Value) -> ir.Value:
    """NULL elsewhere."""
    return ibis.cases((condition, value))


def squared(number: ir.FloatingValue) -> ir.FloatingValue:
    """Of a number that is not negative. PostgreSQL takes an underflow for an error."""
    return (number < exact_number(_TOO_SMALL_TO_SQUARE)).ifelse(exact_number(0), number * number)
