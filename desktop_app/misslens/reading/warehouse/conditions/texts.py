"""Searching a text in the engine. What engines take for a letter or its lower case varies, so patterns spell it out."""

import re
import unicodedata
from collections import defaultdict
from functools import cache
from itertools import groupby

import ibis
from ibis.expr import types as ir

from misslens.reading.columns.conditions.text_features import folded, whole_word_bounds
from misslens.reading.warehouse.conditions.columns import ONLY_COLUMN, EngineColumn
from misslens.reading.warehouse.conditions.dialects import text_literal

_END_OF_CASED_LETTERS = 0x1F000
_END_OF_LETTERS = 0x32400
_COMPOSABLE = "[\u0300-\u036f\u0653-\u0655\u1160-\u11ff\u3099\u309a]"
"""Accents, voicing marks and Hangul vowels that are written apart from their letter."""


def containing(column: EngineColumn, wanted: str) -> ir.BooleanValue:
    return _matching(column, wanted, before="", after="")


def having(column: EngineColumn, wanted: str) -> ir.BooleanValue:
    """Whether a cell has this whole word or tag."""
    before, after = whole_word_bounds(column.first_cells.table, ONLY_COLUMN, wanted, _word_characters())
    return _matching(column, wanted, before=before, after=after)


def _matching(column: EngineColumn, wanted: str, *, before: str, after: str) -> ir.BooleanValue:
    if "\0" in wanted and not column.dialect.holds_nul:
        return ibis.literal(False)
    text = column.text if wanted.isascii() else _composed(column)
    letters = "".join(map(_in_any_case, folded(wanted)))
    return text.re_search(text_literal(before + letters + after)).fill_null(False)


def _composed(column: EngineColumn) -> ir.StringValue:
    composed = column.dialect.composed(column.text)
    if composed is not None:
        return composed
    if column.asked.has_row(column.text.re_search(_COMPOSABLE)):
        raise column.refusal("has accents that are written apart from their letters", "Compose them (NFC)")
    return column.text


def _in_any_case(letter: str) -> str:
    others = _letters_by_folded().get(letter)
    return f"[{letter}{others}]" if others else re.escape(letter)


@cache
def _letters_by_folded() -> dict[str, str]:
    letters: dict[str, str] = defaultdict(str)
    for letter in map(chr, range(_END_OF_CASED_LETTERS)):
        if letter != letter.lower() or letter == "ς":
            letters[folded(letter)] += letter
    return letters


@cache
def _word_characters() -> str:
    """Letters, marks, digits and the underscore, as ranges for a character class."""

    def is_in_words(code: int) -> bool:
        return unicodedata.category(chr(code))[0] in "LMN"

    runs = [list(codes) for is_wanted, codes in groupby(range(_END_OF_LETTERS), is_in_words) if is_wanted]
    return "_" + "".join(f"{chr(run[0])}-{chr(run[-1])}" for run in runs)
