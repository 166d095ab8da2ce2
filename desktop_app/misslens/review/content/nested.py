"""Reads a cell that holds lists and records: as JSON, or as Python, NumPy or DuckDB print them."""

import json
import re
import sys
from typing import TypeAlias

Nested: TypeAlias = "dict[str, Nested] | list[Nested] | str | bool | None"
"""Numbers stay text, so that they are shown as they were written."""

LONGEST_PARSED = 2_000_000
_MOST_PRINTED_VALUES = 20_000
_DEEPEST = 40

_OPENING = re.compile(r"\s*(array\()?[\[{]")
_SPACE = re.compile(r"\s*")
_QUOTED = re.compile(r"""'([^'\\]*+(?:\\.[^'\\]*+)*+)'|"([^"\\]*+(?:\\.[^"\\]*+)*+)\"""", re.DOTALL)
_CALL = re.compile(r"[A-Za-z_][\w.]*\(")
_END_OF_CALL = re.compile(r"(,\s*\w+=[^()]*|,\s*)?\)")
_BARE_VALUE = re.compile(r"""[^,\[\]{}()'"]+""")
_BARE_KEY = re.compile(r"""[^,\[\]{}()'":=]+""")
_ESCAPE = re.compile(r"\\(x[0-9a-f]{2}|u[0-9a-f]{4}|U[0-9a-f]{8}|.)", re.DOTALL)
_ESCAPED_CHARACTERS = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", "'": "'", '"': '"'}
_WORDS: dict[str, bool | None] = {"None": None, "NULL": None, "null": None, "True": True, "False": False}
_CLOSING_BRACKETS = {"[": "]", "(": ")"}


def parse_nested(text: str) -> Nested:
    """The list or record that the text holds. None if it holds neither, or is malformed, too long or too deep."""
    if len(text) > LONGEST_PARSED or not _OPENING.match(text):
        return None
    value: Nested
    try:
        try:
            value = json.loads(text, parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=_record)
        except json.JSONDecodeError:
            value = _PrintedText(text).read_all()
    except (ValueError, RecursionError):
        return None
    return None if _is_too_deep(value) else value


def _record(fields: list[tuple[str, Nested]]) -> dict[str, Nested]:
    record = dict(fields)
    if len(record) < len(fields):
        raise ValueError("a repeated key would hide a value")
    return record


def _is_too_deep(value: Nested) -> bool:
    level = [value]
    for _ in range(_DEEPEST):
        level = [child for parent in level for child in children_of(parent) if isinstance(child, dict | list)]
        if not level:
            return False
    return True


def children_of(value: Nested) -> list[Nested]:
    """The items of a list, or the values of a record."""
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else []


class _PrintedText:
    """A reader of printed values, which raises ValueError where they are malformed.

    `ast.literal_eval` will not do: NumPy prints no commas between items, and DuckDB no quotes round plain words.
    """

    def __init__(self, text: str) -> None:
        self._text = text
        self._position = 0
        self._value_count = 0

    def read_all(self) -> Nested:
        value = self._read_value()
        if self._next_character():
            raise ValueError("text follows the value")
        return value

    def _next_character(self) -> str:
        """Skips spaces. It is empty at the end of the text."""
        self._take(_SPACE)
        return self._text[self._position : self._position + 1]

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self._text, self._position)
        if match:
            self._position = match.end()
        return match

    def _take_character(self, *characters: str) -> bool:
        is_there = self._next_character() in characters
        if is_there:
            self._position += 1
        return is_there

    def _read_value(self) -> Nested:
        self._value_count += 1
        if self._value_count > _MOST_PRINTED_VALUES:
            raise ValueError("too many values")
        first = self._next_character()
        if self._take_character("{"):
            return self._read_record()
        if self._take_character(*_CLOSING_BRACKETS):
            return self._read_list(_CLOSING_BRACKETS[first])
        if self._take(_CALL):
            return self._read_argument()
        text = self._read_text(_BARE_VALUE)
        is_quoted = first in "'\""
        return text if is_quoted else _WORDS.get(text, text)

    def _read_argument(self) -> Nested:
        """The value in array([…], dtype=object), np.float64(0.5) and the like."""
        value = self._read_value()
        if not self._take(_END_OF_CALL):
            raise ValueError("the call does not end")
        return value

    def _read_text(self, bare: re.Pattern[str]) -> str:
        if quoted := self._take(_QUOTED):
            return _ESCAPE.sub(_unescaped, quoted[0][1:-1])
        if unquoted := self._take(bare):
            return unquoted[0].strip()
        raise ValueError("a value is missing")

    def _read_list(self, closing_bracket: str) -> list[Nested]:
        items = []
        while not self._take_character(closing_bracket):
            items.append(self._read_value())
            self._take_character(",")
        return items

    def _read_record(self) -> dict[str, Nested]:
        fields = []
        while not self._take_character("}"):
            key = self._read_text(_BARE_KEY)
            if not self._take_character(":", "="):
                raise ValueError("a key has no value")
            fields.append((key, self._read_value()))
            if not self._take_character(",") and self._next_character() != "}":
                raise ValueError("a comma is missing")
        return _record(fields)


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    if len(code) > 1 and int(code[1:], 16) <= sys.maxunicode:
        return chr(int(code[1:], 16))
    return _ESCAPED_CHARACTERS.get(code, escape[0])
