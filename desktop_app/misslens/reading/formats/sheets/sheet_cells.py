"""A sheet's cells as text, with its errors, long numbers and merged cells as the analyst sees them."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from python_calamine import CalamineSheet

from misslens.core.progress import report_progress
from misslens.reading.formats.sheets.sheet_survey import Block, SheetSurvey

_ROWS_PER_REPORT = 200
_FIRST_LONG_NUMBER = 1e15
"""A spreadsheet keeps 15 digits of a number that is typed or imported."""
_EXACT_INTEGER_LIMIT = 2**53
_LONGEST_ID = 1e40
"""A greater number is a quantity, and keeps its exponent."""


class SheetCells:
    """One sheet. Rows count from the sheet's first, and columns from the first that holds anything."""

    def __init__(self, sheet: CalamineSheet, survey: SheetSurvey | None) -> None:
        self.name = sheet.name
        self.width = sheet.width
        self.shows_errors = survey is not None
        self.empty_rows_above, self._first_column = sheet.start or (0, 0)
        self.filled_down_columns: set[int] = set()
        """Where a merged cell was copied to a further row, among the rows read so far."""
        self._sheet = sheet
        self._long_columns: set[int] = set()
        self._intact_columns: set[int] = set()
        self._overflowing_columns: set[int] = set()

        survey = survey or SheetSurvey()
        self._exact_texts: dict[int, list[tuple[Block, str]]] = defaultdict(list)
        for block, text in survey.exact_texts:
            self._exact_texts[block.first_row].append((self._shifted(block), text))

        excel_blocks = [Block(*first, *last) for first, last in sheet.merged_cell_ranges or ()]
        self.merged_blocks: dict[int, list[Block]] = {}
        """By their first row."""
        for block in map(self._shifted, [*excel_blocks, *survey.merged_blocks]):
            if 0 <= block.first_column < self.width:
                self.merged_blocks.setdefault(block.first_row, []).append(block)

    def _shifted(self, block: Block) -> Block:
        offset = self._first_column
        return Block(block.first_row, block.first_column - offset, block.last_row, block.last_column - offset)

    @property
    def rounded_columns(self) -> list[int]:
        """The columns, among the rows read so far, whose long whole numbers may have lost their last digits."""
        return sorted((self._long_columns - self._intact_columns) | self._overflowing_columns)

    def rows(self) -> Iterator[list[str]]:
        """An empty row has no cells: one stray cell far from the table can add a million such rows.

        A merged cell holds for each of its rows that has something of its own, so a case drawn two rows high counts
        once. It is not copied sideways, where it would make a title look like a header.
        """
        open_merges: dict[int, tuple[int, str]] = {}
        for index, row in enumerate(self._unmerged_rows()):
            if not row:
                yield row
                continue
            for column, (last_row, text) in list(open_merges.items()):
                if last_row < index:
                    del open_merges[column]
                elif text and not row[column]:
                    row[column] = text
                    self.filled_down_columns.add(column)
            for block in self.merged_blocks.get(index, ()):
                open_merges[block.first_column] = (block.last_row, row[block.first_column])
            yield row

    def _unmerged_rows(self) -> Iterator[list[str]]:
        if not self._sheet.start:
            return
        exact_texts: list[tuple[Block, str]] = []
        for index, values in enumerate(self._sheet.iter_rows()):
            if index % _ROWS_PER_REPORT == 0:
                report_progress()
            if exact_texts or index in self._exact_texts:
                continuing = [(block, text) for block, text in exact_texts if block.last_row >= index]
                exact_texts = continuing + self._exact_texts.get(index, [])
                self._restore(values, exact_texts)
            if values.count("") == len(values):
                yield []
            else:
                yield [self._cell_text(value, column) for column, value in enumerate(values)]

    def _restore(self, values: list[Any], exact_texts: list[tuple[Block, str]]) -> None:
        for block, text in exact_texts:
            for column in range(max(0, block.first_column), min(block.last_column + 1, len(values))):
                value = values[column]
                is_beyond_a_double = isinstance(value, float) and text not in (_shortest_digits(value), f"{value:.0f}")
                if value == "" or is_beyond_a_double:
                    values[column] = text
                elif isinstance(value, float):
                    values[column] = int(text)

    def _cell_text(self, value: Any, column: int) -> str:
        """Nearly every number in a sheet is a float, even a whole one such as an id, which must not gain a ".0"."""
        is_whole = value.is_integer() if isinstance(value, float) else type(value) is int
        if not is_whole or abs(value) >= _LONGEST_ID:
            return str(value)
        if abs(value) < _FIRST_LONG_NUMBER:
            return str(int(value))
        digits = _shortest_digits(value)
        self._long_columns.add(column)
        if abs(value) >= _EXACT_INTEGER_LIMIT:
            self._overflowing_columns.add(column)
        elif not digits.endswith("0"):
            self._intact_columns.add(column)
        return digits


def _shortest_digits(number: float) -> str:
    """1.23e+20 as a spreadsheet shows it, ending in zeros, and not in the digits of its binary form."""
    return f"{Decimal(repr(number)):.0f}"
