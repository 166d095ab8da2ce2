"""Writes a review sheet as an Excel workbook, in which every cell is text and so comes back as it was sent."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.reports.writers.csv.cells import CsvRow, CsvTable
from misslens.review.sheet_columns import SHEET_COLUMNS
from misslens.review.sheet_rows import WORKSHEET_NAME
from misslens.temporary_files import scratch_folder

WORKBOOK_SUFFIX = ".xlsx"

_MAX_CASES = 1_048_575
"""Excel's rows, less the header."""
_MAX_CELLS = 10_000_000
"""A larger workbook may unpack to more than can be imported."""
_MAX_CELL_LENGTH = 32_767
"""In UTF-16 code units."""
_USE_CSV = "Write the sheet as CSV, with a name that ends in .csv."

_ROWS_MEASURED = 200
_MAX_WIDTH = 50
_FILTER_BUTTON_WIDTH = 4
_WIDTHS_TO_FILL_IN = {"verdict": 15, "cause": 22, "note": 40, "reviewer": 16, "other_causes": 22}


def write_workbook(table: CsvTable, case_count: int, verdicts: Sequence[str], path: Path) -> None:
    """The table's first column is the id and its last the check. `verdicts` are offered in a drop-down list."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    rows = iter(table)
    header = next(rows)
    most_cases = min(_MAX_CASES, _MAX_CELLS // len(header))
    if case_count > most_cases:
        raise InputError(f"A workbook holds at most {most_cases:,} of these {case_count:,} cases. {_USE_CSV}")

    # Each row goes to a scratch file as it is written, so memory does not grow with the queue.
    with scratch_folder() as scratch:
        try:
            with Workbook(path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}) as book:
                _fill_worksheet(book, header, rows, verdicts)
        except FileCreateError as error:
            # It wraps the OSError, which callers explain.
            raise error.args[0] from None


def _fill_worksheet(book: Any, header: CsvRow, rows: Iterator[CsvRow], verdicts: Sequence[str]) -> None:
    worksheet = book.add_worksheet(WORKSHEET_NAME)
    text_format = book.add_format({"num_format": "@"})
    header_format = book.add_format({"num_format": "@", "bold": True, "bottom": 1})
    first_rows = list(islice(rows, _ROWS_MEASURED))
    for column, name in enumerate(header):
        # With the format on the whole column, what the reviewer types stays text too.
        worksheet.set_column(column, column, _column_width(name, [row[column] for row in first_rows]), text_format)
        _write_text(worksheet, 0, column, name, header_format)

    last_row = 0
    for last_row, row in enumerate(chain(first_rows, rows), 1):
        _check_id_fits(row)
        for column, text in enumerate(row):
            if text:
                _write_text(worksheet, last_row, column, text, text_format)

    worksheet.freeze_panes(1, 1)
    # The filter's buttons sort whole rows, which keeps each check with its review.
    worksheet.autofilter(0, 0, last_row, len(header) - 1)
    worksheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    verdict_column = SHEET_COLUMNS.index("verdict")
    drop_down = {"validate": "list", "source": list(verdicts), "error_message": f"Choose from {', '.join(verdicts)}."}
    worksheet.data_validation(1, verdict_column, max(last_row, 1), verdict_column, drop_down)


def _column_width(name: str, texts: Sequence[str]) -> int:
    if name in _WIDTHS_TO_FILL_IN:
        return _WIDTHS_TO_FILL_IN[name]
    longest = max(len(text) for text in (name, *texts))
    return min(longest + _FILTER_BUTTON_WIDTH, _MAX_WIDTH)


def _check_id_fits(row: CsvRow) -> None:
    """The check is longer than the id that it holds, and neither may be cut."""
    if len(row[-1]) > _MAX_CELL_LENGTH:
        raise InputError(f"The id {quoted(row[0])} is too long for a workbook's cell. {_USE_CSV}")


def _write_text(worksheet: Any, row: int, column: int, text: str, cell_format: Any) -> None:
    worksheet.write_string(row, column, _cut_to_fit(text), cell_format)


def _cut_to_fit(text: str) -> str:
    code_units = text.encode("utf-16-le")
    if len(code_units) <= 2 * _MAX_CELL_LENGTH:
        return text
    return code_units[: 2 * (_MAX_CELL_LENGTH - 1)].decode("utf-16-le", errors="ignore") + "…"
