"""Opening a workbook and loading its sheets, in bounded memory."""

import io
import zipfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any, TypeVar

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.core.progress import report_progress
from misslens.reading.engine import limits
from misslens.reading.formats.sheets.sheet_cells import SheetCells
from misslens.reading.formats.sheets.sheet_survey import (
    ODS_CONTENT,
    SheetSurvey,
    column_letters,
    find_xlsx_sheets,
    survey_ods_sheets,
    survey_xlsx_sheet,
)

T = TypeVar("T")
_BETTER_FORMATS = "CSV or Parquet"
_POLL_SECONDS = 0.05
_BYTES_PER_CELL = 32
"""What the parser takes for each cell up to the farthest, empty or not."""
_FREE_CELLS = 10_000_000
_CELLS_PER_WRITTEN_CELL = 20
"""Past `_FREE_CELLS`, a sheet may span this many cells for each that holds a value."""
_MOST_CELLS = 100_000_000


class Workbook:
    """An open workbook, whose sheets are measured before they are parsed."""

    def __init__(self, name: str, path: Path) -> None:
        self.name = name
        limits.check_document_size(name, path.stat().st_size, better_formats=_BETTER_FORMATS)
        content = path.read_bytes()
        self._archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
        self._xlsx_members: dict[str, str] = {}
        self._ods_surveys: dict[str, SheetSurvey] = {}
        if self._archive:
            self._look_into(self._archive)
        self._book = _run_cancellably(CalamineWorkbook.from_filelike, io.BytesIO(content))
        self.sheet_names = self._book.sheet_names
        sheets = self._book.sheets_metadata
        self.visible_names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]

    def _look_into(self, archive: zipfile.ZipFile) -> None:
        unpacked_size = sum(member.file_size for member in archive.infolist())
        limits.check_document_size(self.name, unpacked_size, better_formats=_BETTER_FORMATS)
        self._xlsx_members = find_xlsx_sheets(archive)
        if ODS_CONTENT in archive.namelist():
            # The parser lays out all the sheets of such a file as it opens it.
            self._ods_surveys = survey_ods_sheets(archive)
            self._check_reach(self._ods_surveys)

    def load_sheet(self, sheet_name: str) -> SheetCells:
        survey = self._ods_surveys.get(sheet_name)
        if self._archive and sheet_name in self._xlsx_members:
            survey = survey_xlsx_sheet(self._archive, self._xlsx_members[sheet_name])
            self._check_reach({sheet_name: survey})
        return SheetCells(_run_cancellably(self._book.get_sheet_by_name, sheet_name), survey)

    def _check_reach(self, surveys: dict[str, SheetSurvey]) -> None:
        spanned_cells = sum(map(_spanned_cells, surveys.values()))
        written_cells = sum(survey.written_cells for survey in surveys.values())
        if spanned_cells <= min(_MOST_CELLS, max(_FREE_CELLS, _CELLS_PER_WRITTEN_CELL * written_cells)):
            return
        sheet_name = max(surveys, key=lambda candidate: _spanned_cells(surveys[candidate]))
        largest = surveys[sheet_name]
        raise InputError(
            f"Sheet {quoted(sheet_name)} of {self.name} reaches row {largest.height:,} and column "
            f"{column_letters(largest.width - 1)}. The limit is 100 million cells, or 10 million if nearly all are "
            "empty. Delete any stray cells far below or to the right of the table, or save it as CSV."
        )


def _spanned_cells(survey: SheetSurvey) -> int:
    """Repeated text counts as the cells whose memory it would take."""
    return survey.height * survey.width + survey.repeated_characters // _BYTES_PER_CELL


def _run_cancellably(parse: Callable[..., T], *arguments: Any) -> T:
    """The parser cannot be interrupted, so a cancelled reading leaves it to finish on a thread of its own."""
    pool = ThreadPoolExecutor(max_workers=1)
    parsing = pool.submit(parse, *arguments)
    try:
        while wait([parsing], timeout=_POLL_SECONDS).not_done:
            report_progress()
    finally:
        pool.shutdown(wait=parsing.done())
    return parsing.result()
