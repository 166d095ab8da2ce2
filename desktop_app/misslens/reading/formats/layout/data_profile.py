"""What a table's data looks like, so that a row above it can be told to be a header or a case."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from misslens.core.text import is_missing_number, looks_like_data, name_key

Row = Sequence[str]
_MIN_VALUE_SHARE = 0.7


class CellCounts(NamedTuple):
    """What a row holds in the value columns: how many values, and how many words."""

    values: int
    words: int


class DataProfile:
    """The columns of some rows that are surely data. A *value* is a number, a date or a yes/no."""

    def __init__(self, rows: Sequence[Row], width: int) -> None:
        self._rows = rows
        self.width = width
        self.filled_columns = [column for column in range(width) if self._has_text(column)]
        self.value_columns = [column for column in self.filled_columns if self._holds_values(column)]
        self._word_columns = set(self.filled_columns) - set(self.value_columns)

    @property
    def has_values(self) -> bool:
        return bool(self.value_columns)

    def _has_text(self, column: int) -> bool:
        return any(row[column].strip() for row in self._rows)

    def _holds_values(self, column: int) -> bool:
        cells = [row[column] for row in self._rows if not _is_missing(row[column])]
        return bool(cells) and sum(map(looks_like_data, cells)) >= _MIN_VALUE_SHARE * len(cells)

    def count_cells(self, row: Row) -> CellCounts:
        cells = [row[column] for column in self.value_columns if column < len(row)]
        present_cells = [cell for cell in cells if not _is_missing(cell)]
        values = sum(map(looks_like_data, present_cells))
        return CellCounts(values=values, words=len(present_cells) - values)

    def shares_a_word(self, row: Row) -> bool:
        return any(self.repeats_word(row, column) for column in self._word_columns)

    def repeats_word(self, row: Row, column: int) -> bool:
        """Whether the row's word comes again in this column of the data, its digits and copies of the row aside."""
        if column not in self._word_columns or column >= len(row) or not row[column].strip():
            return False
        pattern = _with_digits_masked(row[column])
        alike = (other for other in self._rows if _with_digits_masked(other[column]) == pattern)
        return any(list(map(name_key, other)) != list(map(name_key, row)) for other in alike)

    def resembles(self, row: Row) -> bool:
        return self.count_cells(row).values > 0 or self.shares_a_word(row)

    def starts_with_row_numbers(self, *, split_by_commas: bool) -> bool:
        first_cells = [row[0].strip() for row in self._rows]
        distinct_cells = set(first_cells)
        if len(first_cells) < 2 or len(distinct_cells) < len(first_cells):
            return False
        if not all(cell.isdigit() for cell in first_cells) or distinct_cells == {"0", "1"}:
            return False
        # A separator after each row, or an unquoted decimal comma, also makes rows one cell wider than the header.
        if self.width - 1 not in self.filled_columns:
            return False
        if not split_by_commas:
            return True
        return not any(self._is_split_decimal(column) for column in range(1, self.width - 1))

    def _is_split_decimal(self, column: int) -> bool:
        """Whether this column and the next look like the two halves of numbers with a decimal comma."""
        if not all(re.fullmatch(r"-?\d+,\d+", f"{row[column]},{row[column + 1]}") for row in self._rows):
            return False
        # A column of only 0 and 1 is more likely to hold labels.
        fractions = [row[column + 1] for row in self._rows]
        return any(len(fraction) > 1 or fraction > "1" for fraction in fractions)


def _is_missing(cell: str) -> bool:
    return is_missing_number(cell)


def _with_digits_masked(cell: str) -> str:
    return re.sub(r"\d+", "0", cell.strip())
