"""The pieces of standard SQL that a policy is written with. Every name and value is quoted here."""

import math
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from misslens.core.formatting import format_exact
from misslens.settings.conditions.tree import OPPOSITE_SIGNS

_OPPOSITE_SIGNS = {"=": "<>", **OPPOSITE_SIGNS}
MIRRORED_SIGNS = {"=": "=", ">=": "<=", ">": "<", "<=": ">=", "<": ">"}
_DIGITS_IN_A_DOUBLE = 15
_COMMENT_WIDTH = 100


class Sql(NamedTuple):
    """A condition that is true for the rows meant, and false or NULL for the others. So it is never negated."""

    text: str
    operator: str = ""
    """AND or OR, if that joins its parts."""


ALWAYS = Sql("1 = 1")
NEVER = Sql("1 = 0")


def joined(operator: str, parts: Iterable[Sql]) -> Sql:
    idle, decisive = (ALWAYS, NEVER) if operator == "AND" else (NEVER, ALWAYS)
    parts = [part for part in parts if part != idle]
    if decisive in parts:
        return decisive
    if len(parts) <= 1:
        return parts[0] if parts else idle
    texts = [part.text if part.operator in ("", operator) else f"({part.text})" for part in parts]
    return Sql(f" {operator} ".join(texts), operator)


class Predicate(NamedTuple):
    """A test of one value, and its opposite. SQL makes both NULL when the value is."""

    value: str
    holds: Sql
    fails: Sql
    holds_for_null: bool = False

    def sql(self, *, negated: bool = False) -> Sql:
        test = self.fails if negated else self.holds
        if self.holds_for_null != negated:
            return joined("OR", [test, Sql(f"{self.value} IS NULL")])
        return Sql(f"{self.value} IS NOT NULL") if test == ALWAYS else test


def constant(value: str, *, holds: bool, holds_for_null: bool = False) -> Predicate:
    """One that is the same for every value but NULL."""
    return Predicate(value, ALWAYS if holds else NEVER, NEVER if holds else ALWAYS, holds_for_null)


def compared(value: str, sign: str, bound: str) -> Predicate:
    return Predicate(value, Sql(f"{value} {sign} {bound}"), Sql(f"{value} {_OPPOSITE_SIGNS[sign]} {bound}"))


def compared_with_number(value: str, sign: str, bound: float) -> Predicate:
    if math.isfinite(bound):
        return compared(value, sign, number_literal(bound))
    # SQL has no word for infinity, which alone lies beyond the largest number.
    outward_sign = sign if bound > 0 else MIRRORED_SIGNS[sign]
    if outward_sign in (">", "<="):
        return constant(value, holds=outward_sign == "<=")
    outward_sign = "<=" if outward_sign == "<" else ">"
    sign = outward_sign if bound > 0 else MIRRORED_SIGNS[outward_sign]
    return compared(value, sign, number_literal(math.copysign(sys.float_info.max, bound)))


def among(value: str, literals: Sequence[str]) -> Predicate:
    if not literals:
        return constant(value, holds=False)
    if len(literals) == 1:
        return compared(value, "=", literals[0])
    listed = ", ".join(literals)
    return Predicate(value, Sql(f"{value} IN ({listed})"), Sql(f"{value} NOT IN ({listed})"))


def quoted_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def number_literal(number: float) -> str:
    """Without an exponent, a long number is a DECIMAL, which an engine may round to another float."""
    text = format_exact(number)
    digits = text.replace(".", "").lstrip("-0")
    if "." in text and "e" not in text and len(digits) >= _DIGITS_IN_A_DOUBLE:
        return f"{text}e0"
    return text


def comment_lines(text: str) -> list[str]:
    """Nothing in the text can end the comment, since it keeps no line break or control character."""
    printable = "".join(character if character.isprintable() else " " for character in text)
    return textwrap.wrap(printable, _COMMENT_WIDTH, initial_indent="-- ", subsequent_indent="--   ")
