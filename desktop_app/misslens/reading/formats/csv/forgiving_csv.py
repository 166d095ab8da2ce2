"""Reading an irregular delimited file row by row, skipping what is no case and naming the line of each fault."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from misslens.core.errors import InputError, Question
from misslens.core.formatting import format_count, quoted
from misslens.core.text import clean_text, looks_like_data
from misslens.reading.engine import limits
from misslens.reading.engine.database import Database
from misslens.reading.engine.table_part import TablePart, store_rows
from misslens.reading.formats.csv.dialects import CsvError
from misslens.reading.formats.csv.swallowed_rows import SwallowedRows
from misslens.reading.formats.csv.text_layout import TextLayout
from misslens.reading.formats.layout.header import is_blank
from misslens.reading.formats.layout.non_case_rows import skipped_lines_notes, without_units_and_totals
from misslens.reading.formats.layout.summary_rows import may_be_summary
from misslens.reading.formats.text_files import TextFile
from misslens.settings.settings import Settings

_MAX_FOOTER_ROWS = 20
_END_OF_FILE_ROW = ["\x1a"]
"""The mark with which DOS programs end a file."""
_EMPTY_CELL = '""'
"""How pandas and Python's csv module write a row whose only value is missing."""
_QUOTES_ANSWERS = {
    "ignore": "Quotes are ordinary characters",
    "keep": "It is one cell with line breaks",
    "backslash": 'A quote in a cell is written \\"',
}


def read_forgivingly(database: Database, file: TextFile, layout: TextLayout, settings: Settings) -> TablePart:
    """Reads every row into the database."""
    reader = ForgivingReader(file, layout, settings)
    lines_below_header = islice(file.lines(), layout.lines_before_data, None)
    cases = without_units_and_totals(reader.rows(lines_below_header), reader.skipped_lines)
    part = store_rows(database, file.name, layout.names, cases)
    notes = file.notes + layout.notes + skipped_lines_notes(file.name, reader.skipped_lines)
    empty_lines = tuple(reader.empty_lines)
    return replace(
        part, notes=notes, separator=layout.dialect.separator, encoding=file.encoding, empty_lines=empty_lines
    )


class _NumberedRow(NamedTuple):
    """A row, and the line of the file on which it begins."""

    line_number: int
    cells: list[str]


class ForgivingReader:
    """One pass over the rows below a file's header."""

    def __init__(self, file: TextFile, layout: TextLayout, settings: Settings) -> None:
        self.skipped_lines: list[str] = []
        self._file = file
        self._layout = layout
        self._pad_rows = settings.pad_rows
        self._is_paired_column = settings.pair_by_row and layout.width == 1
        """Whether an empty line may be a row whose only value is missing."""
        self._row_count = 0
        self.empty_lines: list[int] = []
        if self._is_paired_column and not any(layout.names):
            self.empty_lines = [0 for row in layout.head.rows[: layout.rows_before_data] if is_blank(row)]
        self._swallowed_rows = SwallowedRows(layout)
        self._header = [clean_text(cell) for cell in layout.header_cells]
        self.lines_of_row: list[str] = []
        """The lines that the parser has taken for the row in hand."""
        self._footer: list[_NumberedRow] = []
        """Short rows wait here: they are remarks only if no case follows."""
        self._is_after_gap = False

    def rows(self, lines: Iterable[str]) -> Iterator[list[str]]:
        dialect = self._layout.dialect
        width = self._layout.width
        lines_of_row = self.lines_of_row
        # A file without a header has no name to look for, and hardly any first cell holds a line break.
        first_name = self._header[0] if self._header else "\n"
        line_number = self._layout.lines_before_data + 1
        try:
            for row in dialect.reader(dialect.without_rules(lines, lines_of_row), strict=True):
                if len(lines_of_row) > 1:
                    self._check_no_rows_swallowed(row, line_number)
                # Nearly every row passes this quick test, and is spared the slower ones.
                is_plain = len(row) == width and row[0][:1].isalnum() and first_name not in row[0]
                if (is_plain and not self._footer) or self._accept_unusual_row(row, line_number):
                    self._is_after_gap = False
                    self._row_count += 1
                    del row[width:]
                    yield row
                line_number += len(lines_of_row)
                lines_of_row.clear()
        except CsvError:
            raise self._unclosed_quote_question(line_number) from None
        for remark in self._footer:
            self.skipped_lines.append(dialect.separator.join(remark.cells))

    def _accept_unusual_row(self, row: list[str], line_number: int) -> bool:
        """Returns True for a case and False for a row to skip, and raises for a row that does not fit the table."""
        if self._is_paired_column and is_blank(row):
            if self.lines_of_row[0].strip() == _EMPTY_CELL:
                return True
            self.empty_lines.append(self._row_count)
        if is_blank(row) or row == _END_OF_FILE_ROW:
            self._is_after_gap = True
            return False
        if self._repeats_header(row):
            return False
        is_short = len(row) < self._layout.width
        if is_short and row[0].startswith("#"):
            self.skipped_lines.append(row[0])
            return False
        continues_footer = bool(self._footer) and may_be_summary(row)
        if continues_footer or (is_short and self._may_be_footer(row)):
            self._footer.append(_NumberedRow(line_number, row))
            return False
        if self._footer:
            raise self._ragged_row_error(self._footer[0])
        fits = self._pad_rows if is_short else is_blank(row[self._layout.width :])
        if not fits:
            raise self._ragged_row_error(_NumberedRow(line_number, row))
        return True

    def _repeats_header(self, row: list[str]) -> bool:
        header = self._header
        if not header or header[0] not in row[0] or header[-1] not in row[-1]:
            return False
        return [clean_text(cell) for cell in row] == header

    def _may_be_footer(self, row: list[str]) -> bool:
        """A last row that was cut off is short too, but it neither reads as a sentence nor stands apart."""
        if self._pad_rows or len(self._footer) >= _MAX_FOOTER_ROWS or looks_like_data(row[0]):
            return False
        is_sentence = len(row) == 1 and " " in row[0].strip()
        return is_sentence or self._is_after_gap or may_be_summary(row)

    def _check_no_rows_swallowed(self, row: list[str], line_number: int) -> None:
        width = self._layout.width
        if self._layout.dialect.quotes is not None or width == 1:
            return
        if any(self._swallowed_rows.are_in(cell, column) for column, cell in enumerate(row[:width])):
            fault = "opens a quote that swallows the rows after it"
            raise self._quote_question(line_number, fault, answers=["ignore", "keep"])

    def _unclosed_quote_question(self, line_number: int) -> Question:
        answers = ["ignore"]
        if "\\" in self.lines_of_row[0]:
            answers.insert(0, "backslash")
        fault = "has a quote that is not closed properly"
        if sum(map(len, self.lines_of_row)) > limits.LINE_BYTES:
            fault = f"has a quote that is not closed within the limit of {limits.LINE_BYTES:,} characters in a cell"
        return self._quote_question(line_number, fault, answers)

    def _quote_question(self, line_number: int, fault: str, answers: list[str]) -> Question:
        """`answers` are the values of the `quotes` setting to offer."""
        options = " or ".join(f"--quotes {answer}" for answer in answers)
        return Question(
            f"{self._file.name}, line {line_number:,}, {fault}: {quoted(self.lines_of_row[0])}.",
            f"Mend the line, or give {options}.",
            [(_QUOTES_ANSWERS[answer], {"quotes": answer}) for answer in answers],
        )

    def _ragged_row_error(self, row: _NumberedRow) -> InputError:
        width = self._layout.width
        text = self._layout.dialect.separator.join(row.cells)
        cause = (
            f"{self._file.name}, line {row.line_number:,}, has {format_count(len(row.cells), 'cell')} "
            f"where the table has {width}: {quoted(text)}."
        )
        if len(row.cells) > width:
            return InputError(f"{cause} A cell that holds the separator, as a decimal comma does, must be in quotes.")
        return Question(
            cause,
            "Mend the line or, if only its last cells are missing, give --pad-rows.",
            [("Short rows only lack their last cells", {"pad_rows": True})],
        )
