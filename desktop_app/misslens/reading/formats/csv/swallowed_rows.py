"""Telling a cell of many-line text from rows that lie between two stray quotes. Both are valid CSV."""

import re
from collections.abc import Sequence
from functools import cached_property

from misslens.core.text import is_missing_number, looks_like_data
from misslens.reading.formats.csv.text_layout import TextLayout
from misslens.reading.formats.layout.data_profile import DataProfile

_LINE_BREAK = re.compile(r"\r\n?|\n")
_MOST_CLASS_NAMES = 20
_MOST_LINES_WEIGHED = 50

_FITS = 1
_SAYS_NOTHING = 0
_MISFITS = -1


class SwallowedRows:
    """Judges a cell by whether its lines, split at the separator, would be rows like the table's first ones."""

    def __init__(self, layout: TextLayout) -> None:
        self._layout = layout
        self._separator = layout.dialect.separator
        self._width = layout.width

    def are_in(self, cell: str, column: int) -> bool:
        """Such a cell begins with the rest of one row and ends with the start of another. In doubt, this is True."""
        lines = _LINE_BREAK.split(cell)
        if len(lines) == 1:
            return False
        rest_of_first_row = lines[0].split(self._separator)
        start_of_last_row = lines[-1].split(self._separator)
        if len(rest_of_first_row) != self._width - column or len(start_of_last_row) != column + 1:
            return False

        inner_rows = [line.split(self._separator) for line in lines[1:-1] if line.strip()]
        whole_rows = [row for row in inner_rows if len(row) == self._width]
        # The first and the last line have the shape of rows too.
        if len(inner_rows) - len(whole_rows) > len(whole_rows) + 2:
            return False

        pieces = [*enumerate(rest_of_first_row, start=column), *enumerate(start_of_last_row)]
        for row in whole_rows[:_MOST_LINES_WEIGHED]:
            pieces += enumerate(row)
        return sum(self._fit(piece, place) for place, piece in pieces if place != column) >= 0

    def _fit(self, piece: str, column: int) -> int:
        """Whether a piece of a line is like the cells of the column that it would fall in."""
        text = piece.strip()
        if is_missing_number(text):
            return _SAYS_NOTHING
        # A comma in a sentence has a space after it.
        if piece.startswith(" ") and not self._has_spaces_after_separators:
            return _MISFITS
        if column in self._value_columns:
            return _FITS if looks_like_data(text) else _MISFITS
        class_names = self._class_names[column]
        if text in class_names:
            return _FITS
        # A single unknown word may be a class that the first rows lack.
        return _MISFITS if class_names and " " in text else _SAYS_NOTHING

    @cached_property
    def _has_spaces_after_separators(self) -> bool:
        return f"{self._separator} " in self._layout.head.outline

    @cached_property
    def _first_rows(self) -> list[list[str]]:
        data_rows = self._layout.head.rows[self._layout.rows_before_data :]
        return [row for row in data_rows if len(row) >= self._width]

    @cached_property
    def _value_columns(self) -> set[int]:
        return set(DataProfile(self._first_rows, self._width).value_columns)

    @cached_property
    def _class_names(self) -> list[set[str]]:
        return [_repeated_words([row[column] for row in self._first_rows]) for column in range(self._width)]


def _repeated_words(cells: Sequence[str]) -> set[str]:
    """The values of a column that repeats a few; none for a column of ids or free text."""
    words = {cell.strip() for cell in cells} - {""}
    return words if len(words) <= min(_MOST_CLASS_NAMES, len(cells) / 2) else set()
