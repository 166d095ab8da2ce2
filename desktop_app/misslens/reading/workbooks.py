"""Excel and OpenDocument workbooks."""

import zipfile
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from misslens.evaluation.numerals import listed, quoted
from misslens.evaluation.refusal import Question, Refusal
from misslens.evaluation.settings import Settings
from misslens.reading import limits
from misslens.reading.database import Database
from misslens.reading.header import HEAD_ROWS, find_header, is_blank
from misslens.reading.source import Source, stored
from misslens.reading.words import name_key


def _text(cell: Any) -> str:
    """Every number in a sheet is a float, whole ones such as ids too."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        return str(int(cell))
    return str(cell)


def _head(sheet: CalamineSheet) -> list[list[str]]:
    return [list(map(_text, row)) for row in islice(sheet.iter_rows(), HEAD_ROWS)] if sheet.start else []


def _is_table(sheet: CalamineSheet) -> bool:
    rows = _head(sheet)
    return sheet.width > 1 and sum(not is_blank(row) for row in rows) > 2 and find_header("", rows, None).has_values


def _pick(name: str, book: CalamineWorkbook, wanted: str | None) -> str:
    names = book.sheet_names
    choices = [(f"Sheet {quoted(sheet)}", {"sheet": sheet}) for sheet in names]
    if wanted is not None:
        found = [sheet for sheet in names if name_key(sheet) == name_key(wanted)]
        cause = f"{name} has no sheet {quoted(wanted)}. Its sheets are {listed(names)}."
    else:
        found = names if len(names) == 1 else [sheet for sheet in names if _is_table(book.get_sheet_by_name(sheet))]
        cause = f"{name} has several sheets: {listed(names)}. Which holds the cases?"
    if len(found) != 1:
        raise Question(cause, "Pick one with --sheet.", choices)
    return found[0]


def read_workbook(database: Database, name: str, path: Path, settings: Settings) -> Source:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                limits.check_document(name, sum(item.file_size for item in archive.infolist()), "CSV or Parquet")
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            sheets, chosen = tuple(book.sheet_names), _pick(name, book, settings.sheet)
            sheet = book.get_sheet_by_name(chosen)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise Refusal(
            f"{name} is not a workbook that can be read ({error}). If it is a zip archive, unpack it; "
            "if it has a password, save a copy without one."
        ) from None
    limits.check_columns(name, sheet.width)
    head = _head(sheet)
    header = find_header(name, head, settings.header_row)
    rest = (list(map(_text, row)) for row in islice(sheet.iter_rows(), len(head), None))
    rows = (row for row in chain(head[header.skip :], rest) if not is_blank(row) and tuple(row) != header.names)
    notes = (f"Read sheet {quoted(chosen)} of {name}.",) if len(sheets) > 1 and not settings.sheet else ()
    return replace(stored(database, name, header.names, rows), notes=notes, sheets=sheets)
