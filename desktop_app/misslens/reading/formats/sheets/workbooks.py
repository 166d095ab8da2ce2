"""Excel and OpenDocument workbooks: picking the sheet, and finding the cases in it."""

import zipfile
import zlib
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError

from misslens.core.errors import InputError, Question
from misslens.core.formatting import quoted, quoted_list
from misslens.core.text import is_spreadsheet_error, looks_like_data, name_key
from misslens.reading.engine import limits
from misslens.reading.engine.database import Database
from misslens.reading.engine.sheet_rows import SheetRows
from misslens.reading.engine.table_part import TablePart, store_rows
from misslens.reading.formats.layout.header import HEAD_ROWS, Header, find_header, is_blank
from misslens.reading.formats.layout.non_case_rows import is_units, skipped_lines_notes, without_units_and_totals
from misslens.reading.formats.sheets.sheet_cells import SheetCells
from misslens.reading.formats.sheets.workbook_files import Workbook
from misslens.settings.settings import Settings

_MIN_TABLE_ROWS = 3
_MIN_TABLE_COLUMNS = 2
_MAX_ROWS_OF_NOTES = 20
"""A sheet of notes, or a list of the columns, is short."""
_SIGNS_OF_DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    ExpatError,
    EOFError,
    KeyError,
    ValueError,
    RuntimeError,
)
"""zipfile raises RuntimeError for a password or an unknown compression."""


def read_workbook(database: Database, name: str, path: Path, settings: Settings) -> TablePart:
    try:
        book = Workbook(name, path)
        sheet = _pick_sheet(book, settings.sheet)
        is_in_doubt = not settings.sheet and _may_have_other_cases(book, sheet)
    except InputError:
        raise
    except _SIGNS_OF_DAMAGE as error:
        raise _unreadable_error(name, error) from None
    has_several_sheets = len(book.sheet_names) > 1
    place = f"{name}, sheet {quoted(sheet.name)}" if has_several_sheets else name
    part = _read_sheet(database, name, place, sheet, settings.header_row)
    notes = part.notes
    if is_in_doubt:
        notes = (f"Read sheet {quoted(sheet.name)} of {name}.", *notes)
    return replace(part, notes=notes, sheets=tuple(book.sheet_names))


def _unreadable_error(name: str, error: Exception) -> InputError:
    if "limit exceeded" in str(error):
        return InputError(
            f"A sheet of {name} spans more than the limit of 100 million cells. Delete any stray cells far "
            "below or to the right of the table, or save it as CSV."
        )
    return InputError(
        f"{name} is not a workbook that can be read ({error}). If it is a zip archive, unpack it; "
        "if it has a password, save a copy without one."
    )


def _pick_sheet(book: Workbook, wanted: str | None) -> SheetCells:
    """The sheet that was named or, failing a name, the only visible one that holds a table."""
    sheet_names = book.sheet_names
    if wanted is None:
        candidates = _find_table_sheets(book)
        cause = f"{book.name} has several sheets: {quoted_list(sheet_names)}. Which holds the cases?"
    else:
        matching_names = [sheet_name for sheet_name in sheet_names if name_key(sheet_name) == name_key(wanted)]
        candidates = [book.load_sheet(sheet_name) for sheet_name in matching_names]
        cause = f"{book.name} has no sheet {quoted(wanted)}. Its sheets are {quoted_list(sheet_names)}."
    if len(candidates) == 1:
        return candidates[0]
    choices = [(f"Sheet {quoted(sheet_name)}", {"sheet": sheet_name}) for sheet_name in sheet_names]
    raise Question(cause, "Pick one with --sheet.", choices)


def _find_table_sheets(book: Workbook) -> list[SheetCells]:
    """The visible sheets that may hold the cases. The search stops at two, which is enough to have to ask."""
    sheets = map(book.load_sheet, book.visible_names)
    if len(book.visible_names) == 1:
        return list(sheets)
    return list(islice(filter(_holds_table, sheets), 2))


def _may_have_other_cases(book: Workbook, picked: SheetCells) -> bool:
    """A hidden sheet may, and so may a long one of nothing but words, such as true and predicted classes."""
    if len(book.visible_names) < len(book.sheet_names):
        return True
    others = (book.load_sheet(name) for name in book.visible_names if name != picked.name)
    return any(sheet.width >= _MIN_TABLE_COLUMNS and len(_head_rows(sheet)) > _MAX_ROWS_OF_NOTES for sheet in others)


def _holds_table(sheet: SheetCells) -> bool:
    rows = [row for row in _head_rows(sheet) if not is_blank(row)]
    if sheet.width < _MIN_TABLE_COLUMNS or len(rows) < _MIN_TABLE_ROWS:
        return False
    return find_header(sheet.name, rows, stated_row=0).has_values


def _head_rows(sheet: SheetCells) -> list[list[str]]:
    """Without the rows of nothing but errors, which would hide what the columns hold."""
    rows = islice(sheet.rows(), sheet.empty_rows_above + HEAD_ROWS)
    return [[] if _has_only_errors(row) else row for row in rows]


def _has_only_errors(row: Sequence[str]) -> bool:
    return all(is_spreadsheet_error(cell) for cell in row if cell)


def _read_sheet(database: Database, name: str, place: str, sheet: SheetCells, header_row: int | None) -> TablePart:
    limits.check_columns(name, sheet.width)
    head_rows = _head_rows(sheet)
    header = find_header(place, head_rows, header_row, merged_rows=sheet.merged_blocks.keys())
    header_cells = head_rows[header.rows_before_data - 1] if any(header.names) else None
    names = _names_with_headings(header, head_rows, sheet)

    body = _SheetBody(sheet, header, header_cells)
    part = store_rows(database, name, names, without_units_and_totals(body.rows(), body.skipped_lines))
    row_count = database.scalar(f"SELECT count(*) FROM {part.sql}")
    may_hide_errors = not sheet.shows_errors and body.complete_row_count < row_count
    cell_notes = _cell_notes(name, names, sheet, may_hide_errors=may_hide_errors)
    notes = (*header.notes, *skipped_lines_notes(name, body.skipped_lines), *cell_notes)
    return replace(part, notes=notes, sheet_rows=(SheetRows(place, body.row_numbers[:row_count]),))


def _names_with_headings(header: Header, head_rows: list[list[str]], sheet: SheetCells) -> list[str]:
    """A name that comes under several group headings takes its heading, as in “Model A score”."""
    names = list(header.names)
    name_counts = Counter(map(name_key, names))
    heading_index = header.rows_before_data - 2
    for block in sheet.merged_blocks.get(heading_index, ()):
        if not head_rows[heading_index] or block.last_row > heading_index:
            continue
        heading = head_rows[heading_index][block.first_column]
        for column in range(block.first_column, min(block.last_column + 1, len(names))):
            if names[column] and name_counts[name_key(names[column])] > 1:
                names[column] = " ".join([*heading.split(), names[column]])
    return names


class _SheetBody:
    """One pass over the rows below a sheet's header."""

    def __init__(self, sheet: SheetCells, header: Header, header_cells: list[str] | None) -> None:
        self.skipped_lines: list[str] = []
        self.row_numbers = array("I")
        """The sheet's own number of each row that was given out."""
        self.complete_row_count = 0
        """How many rows came before the first with an empty cell. Counted only where errors read as empty."""
        self._sheet = sheet
        self._header = header
        self._header_cells = header_cells
        self._named_columns = [column for column, name in enumerate(header.names) if name] or range(sheet.width)

    def rows(self) -> Iterator[list[str]]:
        # Rows of nothing but errors wait here: if no case follows, they are formulas copied past the table's end.
        error_rows: list[tuple[int, list[str]]] = []
        for index, row in self._filled_rows():
            is_leading_units = not self.row_numbers and is_units(row)
            if is_leading_units or self._is_banner(index, row):
                self.skipped_lines.append(", ".join(filter(None, row)))
                continue
            if _has_only_errors(row):
                error_rows.append((index, row))
                continue
            for kept_index, kept_row in [*error_rows, (index, row)]:
                self.row_numbers.append(kept_index + 1)
                yield kept_row
            error_rows.clear()
            is_unbroken = not self._sheet.shows_errors and self.complete_row_count == len(self.row_numbers) - 1
            if is_unbroken and all(row[column] for column in self._named_columns):
                self.complete_row_count += 1
        self.skipped_lines.extend(", ".join(filter(None, row)) for _, row in error_rows)

    def _filled_rows(self) -> Iterator[tuple[int, list[str]]]:
        for index, row in enumerate(self._sheet.rows()):
            if index < self._header.rows_before_data:
                # A heading that is two rows high is no news.
                self._sheet.filled_down_columns.clear()
            elif not is_blank(row) and row != self._header_cells:
                yield index, row

    def _is_banner(self, index: int, row: list[str]) -> bool:
        """Whether the row is one cell of words, merged across the whole table."""
        for block in self._sheet.merged_blocks.get(index, ()):
            spans_table = block.first_column <= self._named_columns[0] < self._named_columns[-1] <= block.last_column
            if spans_table and not looks_like_data(row[block.first_column]):
                return True
        return False


def _cell_notes(name: str, column_names: Sequence[str], sheet: SheetCells, *, may_hide_errors: bool) -> Iterator[str]:
    def listed(columns: Sequence[int]) -> str:
        return quoted_list([column_names[column] or f"column {column + 1}" for column in columns])

    if sheet.rounded_columns:
        yield (
            f"In {name}, whole numbers of more than 15 digits in {listed(sheet.rounded_columns)} may have lost their "
            "last digits when the sheet was made. If they are ids, export them again as text."
        )
    if sheet.filled_down_columns:
        yield f"In {name}, each merged cell in {listed(sorted(sheet.filled_down_columns))} holds for all its rows."
    if may_hide_errors:
        yield (
            f"{name} has empty cells, and in its format an error such as #REF! also reads as empty. "
            "Save it as .xlsx to have errors named."
        )
