"""From the text of a condition to its tree.

Names and values need no quotes where the meaning is plain, so the parser knows the columns' names, and takes `and`
for part of a value unless a comparison follows it: dept=Food and Drink.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from misslens.core.formatting import quoted
from misslens.core.parsing import parse_number
from misslens.core.text import name_key
from misslens.settings.conditions.mistakes import ConditionError, UnknownColumn, nearest_text
from misslens.settings.conditions.tree import (
    EQUALITY_SIGNS,
    FUNCTIONS,
    TEXT_SIGNS,
    AllOf,
    AnyOf,
    Comparison,
    Condition,
    Not,
    Place,
)

MOST_CHARACTERS = 10_000
MOST_NESTING = 30

SIGN = re.compile(r"==|!=|<>|<=|>=|[=<>~≠≤≥]|(?<=[\s\"'”’)])has(?![^\s\"'“‘„])", re.IGNORECASE)
JOINING_WORD = re.compile(r"(?<=[\s\"'”’“)])(and|or)(?![^\s(\"'“‘„])", re.IGNORECASE)
_NOT = re.compile(r"not(?![^\s(\"'“‘„])", re.IGNORECASE)
_FUNCTION = re.compile(r"(\w+)\s*\(\s*")
_SPACES = re.compile(r"\s*")
_PLAIN_SIGN = re.compile("!=|>=|<=|=|>|<")
_CLOSING_BRACKET = re.compile(r"\)")
_USUAL_SIGNS = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">="}
_QUOTED = re.compile(r""""((?:[^"]|"")*+)"|'((?:[^']|'')*+)'|[“„”]([^“”"]*)[“”"]|[‘’]([^‘’']*)[‘’']""")
_OPENING_QUOTES = tuple("\"'“„”‘’")


def parse_condition(text: str, names: Sequence[str]) -> Condition:
    """Raises ConditionError for a mistake, such as a column that is not among `names`."""
    plain = plain_comparison(text, names)
    if plain is not None and plain.sign not in EQUALITY_SIGNS and _is_number(plain.value):
        return plain
    try:
        return _Parser(text, names).parse()
    except ConditionError:
        # In a lone comparison, an odd bracket or quote belongs to the value: mood=:)
        if plain is not None and plain.sign in EQUALITY_SIGNS and not JOINING_WORD.search(plain.value):
            return plain
        raise


def plain_comparison(text: str, names: Sequence[str]) -> Comparison | None:
    """Reads the text as a column, a sign, and a value that is all the rest. None if it begins with no column."""
    column = _Names(names).before(_PLAIN_SIGN, text, 0)
    if column is None:
        return None
    sign = _PLAIN_SIGN.match(text, column.end)
    assert sign is not None
    column_place = _trimmed(text, 0, sign.start())
    value_place = _trimmed(text, sign.end(), len(text))
    return Comparison(column.text, sign[0], text[sign.end() :].strip(), None, column_place, value_place)


def compares_a_column(text: str, names: Sequence[str]) -> bool:
    """Whether the text is meant as a condition, even if it has a mistake."""
    parser = _Parser(text[:MOST_CHARACTERS], names)
    starts = [0, *(word.end() for word in JOINING_WORD.finditer(text, 0, MOST_CHARACTERS))]
    return any(map(parser.column_follows, starts))


class _Piece(NamedTuple):
    """A name or a value without its quotes, and the position after it."""

    text: str
    end: int


class _Names:
    """The columns' names, which may themselves hold spaces, signs and brackets."""

    def __init__(self, names: Sequence[str]) -> None:
        self.all = names
        self._keys = {name_key(name) for name in names}
        self._longest = max(map(len, self._keys), default=0)

    def __contains__(self, name: str) -> bool:
        return name_key(name) in self._keys

    def before(self, ending: re.Pattern[str], text: str, start: int) -> _Piece | None:
        """The name that stands at `start`, without quotes, and reaches up to an `ending`."""
        for end in ending.finditer(text, start):
            name = text[start : end.start()].strip()
            if name in self:
                return _Piece(name, end.start())
            if len(name_key(name)) > self._longest:
                break
        return None


class _Parser:
    """Reads one condition by recursive descent."""

    def __init__(self, text: str, names: Sequence[str]) -> None:
        self._text = text
        self._names = _Names(names)
        self._position = 0
        self._nesting = 0

    def parse(self) -> Condition:
        if len(self._text) > MOST_CHARACTERS:
            raise self._mistake(f"A condition has at most {MOST_CHARACTERS:,} characters.", MOST_CHARACTERS)
        condition = self._any_of()
        if self._text.startswith(")", self._position):
            raise self._mistake("This bracket closes none.", self._position, self._position + 1)
        self._check_is_at_end()
        return condition

    def column_follows(self, position: int) -> bool:
        """Whether a known column comes next, perhaps after `not` and brackets, with a sign or inside a function."""
        for _ in range(MOST_NESTING + 1):
            position = self._after_spaces(position)
            if self._known_name(SIGN, position) or self._function_at(position):
                return True
            if negation := _NOT.match(self._text, position):
                position = negation.end()
            elif self._text.startswith("(", position):
                position += 1
            else:
                return False
        return True

    def _any_of(self) -> Condition:
        parts = self._joined_by("or", self._all_of)
        return parts[0] if len(parts) == 1 else AnyOf(parts)

    def _all_of(self) -> Condition:
        parts = self._joined_by("and", self._single)
        return parts[0] if len(parts) == 1 else AllOf(parts)

    def _joined_by(self, word: str, read_part: Callable[[], Condition]) -> tuple[Condition, ...]:
        parts = [read_part()]
        while True:
            self._position = self._after_spaces(self._position)
            joining = JOINING_WORD.match(self._text, self._position)
            if joining is None or joining[0].lower() != word:
                return tuple(parts)
            self._position = joining.end()
            parts.append(read_part())

    def _single(self) -> Condition:
        start = self._after_spaces(self._position)
        self._position = start
        negation = _NOT.match(self._text, start)
        opens_bracket = self._text.startswith("(", start)
        if self._known_name(SIGN, start) or not (negation or opens_bracket):
            return self._comparison()

        self._nesting += 1
        if self._nesting > MOST_NESTING:
            raise self._mistake(f"A condition nests at most {MOST_NESTING} deep.", start, start + 1)
        condition: Condition
        if negation:
            self._position = negation.end()
            condition = Not(self._single())
        else:
            condition = self._bracketed(start)
        self._nesting -= 1
        return condition

    def _bracketed(self, start: int) -> Condition:
        self._position = start + 1
        condition = self._any_of()
        if not self._text.startswith(")", self._position):
            self._check_is_at_end()
            raise self._mistake("This bracket is never closed.", start, start + 1)
        self._position += 1
        return condition

    def _check_is_at_end(self) -> None:
        if self._position < len(self._text):
            raise self._mistake("“and” or “or” is missing here.", self._position)

    def _comparison(self) -> Comparison:
        start = self._position
        function = None
        column = self._known_name(SIGN, start)
        if column is None and (call := self._function_at(start)):
            function = call[1].lower()
            start = call.end()
            column = self._argument(start)
        if column is None:
            raise self._no_column_mistake(start)
        column_place = _trimmed(self._text, start, column.end)

        sign_start = self._after_spaces(column.end + 1) if function else column.end
        written_sign = SIGN.match(self._text, sign_start)
        if written_sign is None:
            raise self._mistake("A sign and a value are missing, such as <6.", self._position, sign_start)
        sign = _USUAL_SIGNS.get(written_sign[0], written_sign[0].lower())
        if function and sign in TEXT_SIGNS:
            raise self._mistake(f"{function}() is compared with = != < <= > or >=.", *written_sign.span())

        may_be_words = sign in EQUALITY_SIGNS and function is None
        value = self._value(written_sign.end(), may_be_words=may_be_words)
        if not value.text and not may_be_words:
            raise self._mistake(f"A value is missing after {sign}.", *written_sign.span())
        self._position = value.end
        value_place = _trimmed(self._text, written_sign.end(), value.end)
        return Comparison(column.text, sign, value.text, function, column_place, value_place)

    def _known_name(self, ending: re.Pattern[str], start: int) -> _Piece | None:
        """The column named at `start`, if an `ending` follows. The piece ends where that begins."""
        in_quotes = self._quoted(start)
        if in_quotes is not None and in_quotes.text in self._names:
            end = self._after_spaces(in_quotes.end)
            if ending.match(self._text, end):
                return _Piece(in_quotes.text, end)
        return self._names.before(ending, self._text, start)

    def _function_at(self, start: int) -> re.Match[str] | None:
        call = _FUNCTION.match(self._text, start)
        return call if call and call[1].lower() in FUNCTIONS else None

    def _argument(self, start: int) -> _Piece:
        column = self._known_name(_CLOSING_BRACKET, start)
        if column is not None:
            return column
        end = self._text.find(")", start)
        if end < 0:
            opening = self._text.rindex("(", 0, start)
            raise self._mistake("This bracket is never closed.", opening, opening + 1)
        raise self._unknown_column(start, end)

    def _no_column_mistake(self, start: int) -> ConditionError:
        in_quotes = self._quoted(start)
        after_name = start if in_quotes is None else in_quotes.end
        end = self._clause_end(after_name)
        sign = SIGN.search(self._text, after_name, end)
        if sign is None:
            clause = self._text[start : self._first_unopened_bracket(start, end)].strip()
            if not clause:
                return self._mistake("A comparison such as COLUMN=VALUE is missing.", start, start)
            return self._mistake(f"{quoted(clause)} is not of the form COLUMN=VALUE.", start, start + len(clause))
        if sign.start() == start:
            return self._mistake(f"A column is missing before {sign[0]}.", *sign.span())
        call = _FUNCTION.match(self._text, start, sign.start())
        if call and self._known_name(_CLOSING_BRACKET, call.end()):
            problem = f"There is no function {quoted(call[1])}, only length, hour and weekday."
            return ConditionError(problem, Place(self._text, *call.span(1)), nearest_text(call[1], FUNCTIONS))
        return self._unknown_column(start, sign.start())

    def _unknown_column(self, start: int, end: int) -> ConditionError:
        in_quotes = self._quoted(start)
        name = self._text[start:end].strip()
        if in_quotes is not None and self._after_spaces(in_quotes.end) == end:
            name = in_quotes.text
        return UnknownColumn(name, _trimmed(self._text, start, end), self._names.all)

    def _value(self, after_sign: int, *, may_be_words: bool) -> _Piece:
        start = self._after_spaces(after_sign)
        if self._text.startswith(_OPENING_QUOTES, start):
            in_quotes = self._quoted(start)
            if in_quotes is None:
                raise self._mistake("This quote is never closed.", start, start + 1)
            return in_quotes
        end = len(self._text)
        for word in JOINING_WORD.finditer(self._text, start):
            if self._comparison_follows(word.end()) or (not may_be_words and word.start() > start):
                end = word.start()
                break
        end = self._first_unopened_bracket(start, end)
        return _Piece(self._text[start:end].strip(), end)

    def _comparison_follows(self, position: int) -> bool:
        """A sign is enough, so that a misspelt column is reported and not taken for the rest of a value."""
        return self.column_follows(position) or bool(SIGN.search(self._text, position, self._clause_end(position)))

    def _clause_end(self, start: int) -> int:
        word = JOINING_WORD.search(self._text, start)
        return len(self._text) if word is None else word.start()

    def _first_unopened_bracket(self, start: int, end: int) -> int:
        """Where a value ends that may have brackets of its own, such as Cash (EUR)."""
        open_count = 0
        for position in range(start, end):
            if self._text[position] == "(":
                open_count += 1
            elif self._text[position] == ")":
                if open_count == 0:
                    return position
                open_count -= 1
        return end

    def _quoted(self, start: int) -> _Piece | None:
        """Inside straight quotes, the quote itself is written twice."""
        in_quotes = _QUOTED.match(self._text, start)
        if in_quotes is None:
            return None
        quote = self._text[start]
        return _Piece(in_quotes[in_quotes.lastindex or 0].replace(quote * 2, quote), in_quotes.end())

    def _after_spaces(self, position: int) -> int:
        spaces = _SPACES.match(self._text, position)
        return position if spaces is None else spaces.end()

    def _mistake(self, problem: str, start: int, end: int | None = None) -> ConditionError:
        return ConditionError(problem, Place(self._text, start, len(self._text) if end is None else end))


def _trimmed(text: str, start: int, end: int) -> Place:
    piece = text[start:end]
    first = start + len(piece) - len(piece.lstrip())
    return Place(text, first, first + len(piece.strip()))


def _is_number(text: str) -> bool:
    try:
        parse_number(text)
    except ValueError:
        return False
    return True
