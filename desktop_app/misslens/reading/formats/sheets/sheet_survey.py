"""What the workbook parser does not tell: how far a sheet reaches, its error cells, and the digits of long numbers.

The parser lays out every cell up to the farthest one, so the reach must be known before it is called.
"""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple
from xml.parsers import expat
from zipfile import ZipFile

from misslens.core.progress import report_progress

_CHUNK_BYTES = 2**18
_CONTROL_BYTES = bytes(code for code in range(32) if code not in b"\t\n\r")
_CONTROLS_TO_SPACES = bytes.maketrans(_CONTROL_BYTES, b" " * len(_CONTROL_BYTES))
"""Some programs write control characters, which XML forbids and the workbook parser accepts."""
_LONG_DIGITS = 16
_LONG_WHOLE_NUMBER = re.compile(rf"-?\d{{{_LONG_DIGITS},40}}")
_DIGITS = "0123456789"
_LETTER_COUNT = 26
_ODS_CELLS = ("table:table-cell", "table:covered-table-cell")
ODS_CONTENT = "content.xml"

Attributes = dict[str, str]


class Block(NamedTuple):
    """A rectangle of cells. Rows and columns count from 0, and the last of each is included."""

    first_row: int
    first_column: int
    last_row: int
    last_column: int


@dataclass
class SheetSurvey:
    """What one pass over a sheet's XML found."""

    height: int = 0
    width: int = 0
    written_cells: int = 0
    """The cells with a value that the file spells out. One that is marked as repeated counts once."""
    repeated_characters: int = 0
    """The text that repeating cells adds."""
    exact_texts: list[tuple[Block, str]] = field(default_factory=list)
    """Errors, which the parser gives as empty, and long whole numbers, which it rounds."""
    merged_blocks: list[Block] = field(default_factory=list)
    """Only for OpenDocument; the parser knows those of Excel."""


def column_letters(column: int) -> str:
    """A for 0, AA for 26."""
    leading, last = divmod(column, _LETTER_COUNT)
    letter = chr(ord("A") + last)
    return column_letters(leading - 1) + letter if leading else letter


@lru_cache(maxsize=2**14)
def _column_index(letters: str) -> int:
    if not re.fullmatch("[A-Za-z]{1,7}", letters):
        raise ValueError("a cell has no valid address")
    number = 0
    for letter in letters.upper():
        number = number * _LETTER_COUNT + ord(letter) - ord("A") + 1
    return number - 1


def _parse(
    archive: ZipFile,
    member: str,
    on_start: Callable[[str, Attributes], None],
    on_text: Callable[[str], None] | None = None,
    on_end: Callable[[str], None] | None = None,
) -> None:
    parser = expat.ParserCreate()
    parser.StartElementHandler = on_start
    parser.CharacterDataHandler = on_text
    parser.EndElementHandler = on_end
    with archive.open(member) as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            report_progress()
            parser.Parse(chunk.translate(_CONTROLS_TO_SPACES))
    parser.Parse(b"", True)


def _without_prefix(name: str) -> str:
    return name.rpartition(":")[2]


def _find_elements(archive: ZipFile, member: str | None, wanted_tag: str) -> list[Attributes]:
    """The attributes of each element with this tag. Empty if there is no such member."""
    elements = []

    def collect(tag: str, attributes: Attributes) -> None:
        if _without_prefix(tag) == wanted_tag:
            elements.append({_without_prefix(key): value for key, value in attributes.items()})

    if member:
        _parse(archive, member, collect)
    return elements


def find_xlsx_sheets(archive: ZipFile) -> dict[str, str]:
    """The member of the archive that holds each sheet, by the sheet's name. Empty for any other format."""
    members = {member.replace("\\", "/").lower(): member for member in archive.namelist()}
    book_path = "xl/workbook.xml"
    for relation in _find_elements(archive, members.get("_rels/.rels"), "Relationship"):
        if relation["Type"].endswith("/officeDocument"):
            book_path = relation["Target"].lstrip("/").lower()
    if not book_path.endswith(".xml"):
        return {}

    folder, book_name = posixpath.split(book_path)
    relations_path = posixpath.join(folder, "_rels", f"{book_name}.rels")
    member_by_id = {}
    for relation in _find_elements(archive, members.get(relations_path), "Relationship"):
        target = relation["Target"].lower()
        path = posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
        member_by_id[relation["Id"]] = members.get(path) or members.get(target)

    member_by_name = {}
    for sheet in _find_elements(archive, members.get(book_path), "sheet"):
        member = member_by_id.get(sheet.get("id", ""))
        if member:
            member_by_name[sheet["name"]] = member
    return member_by_name


def survey_xlsx_sheet(archive: ZipFile, member: str) -> SheetSurvey:
    surveyor = _XlsxSurveyor()
    _parse(archive, member, surveyor.start, surveyor.texts.append)
    surveyor.finish_value()
    return surveyor.survey


class _XlsxSurveyor:
    """Follows the cells' own addresses, and not the `dimension` element, which may claim anything.

    For speed it hears of no end tags: a value ends where the next element starts.
    """

    def __init__(self) -> None:
        self.survey = SheetSurvey()
        self.texts: list[str] = []
        self._row = -1
        self._column = -1
        self._cell_type = ""
        self._is_in_value = False

    def start(self, tag: str, attributes: Attributes) -> None:
        if self._is_in_value:
            self.finish_value()
        self.texts.clear()
        if ":" in tag:
            tag = _without_prefix(tag)
        if tag == "c":
            self._start_cell(attributes)
        elif tag in ("v", "is"):
            self._is_in_value = True
        elif tag == "row":
            self._row = int(attributes.get("r", self._row + 2)) - 1
            self._column = -1

    def _start_cell(self, attributes: Attributes) -> None:
        self._cell_type = attributes.get("t", "n")
        address = attributes.get("r")
        if address is None:
            self._column += 1
            return
        letters = address.rstrip(_DIGITS)
        self._column = _column_index(letters)
        self._row = int(address[len(letters) :]) - 1

    def finish_value(self) -> None:
        if not self._is_in_value:
            return
        self._is_in_value = False
        survey = self.survey
        survey.written_cells += 1
        if self._row >= survey.height:
            survey.height = self._row + 1
        if self._column >= survey.width:
            survey.width = self._column + 1
        text = "".join(self.texts).strip()
        is_long_number = self._cell_type == "n" and len(text) >= _LONG_DIGITS and _LONG_WHOLE_NUMBER.fullmatch(text)
        if is_long_number or self._cell_type == "e":
            survey.exact_texts.append((Block(self._row, self._column, self._row, self._column), text))


def survey_ods_sheets(archive: ZipFile) -> dict[str, SheetSurvey]:
    """Every sheet by its name, since they share one member."""
    surveyor = _OdsSurveyor()
    _parse(archive, ODS_CONTENT, surveyor.start, surveyor.texts.append, surveyor.end)
    return surveyor.surveys


class _OdsSurveyor:
    """Counts its way through rows and cells, which have no addresses and may each stand for many."""

    def __init__(self) -> None:
        self.surveys: dict[str, SheetSurvey] = {}
        self.texts: list[str] = []
        self._survey = SheetSurvey()
        self._row = 0
        self._row_repeats = 1
        self._column = 0
        self._cell: Attributes = {}

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag in _ODS_CELLS:
            self._cell = attributes
            self.texts.clear()
        elif tag == "table:table-row":
            self._row_repeats = _count(attributes, "table:number-rows-repeated")
            self._column = 0
        elif tag == "table:table":
            self._survey = self.surveys.setdefault(attributes.get("table:name", ""), SheetSurvey())
            self._row = 0

    def end(self, tag: str) -> None:
        if tag in _ODS_CELLS:
            self._finish_cell()
        elif tag == "table:table-row":
            self._row += self._row_repeats
        elif tag == "office:annotation":
            self.texts.clear()

    def _finish_cell(self) -> None:
        cell = self._cell
        repeats = _count(cell, "table:number-columns-repeated")
        block = Block(self._row, self._column, self._row + self._row_repeats - 1, self._column + repeats - 1)
        self._column += repeats
        if not any("value" in key or key == "table:formula" for key in cell):
            return

        survey = self._survey
        text = "".join(self.texts).strip()
        survey.written_cells += 1
        survey.height = max(survey.height, block.last_row + 1)
        survey.width = max(survey.width, block.last_column + 1)
        survey.repeated_characters += len(text) * (repeats * self._row_repeats - 1)
        if cell.get("calcext:value-type") == "error":
            survey.exact_texts.append((block, text))
        elif _LONG_WHOLE_NUMBER.fullmatch(cell.get("office:value", "")):
            survey.exact_texts.append((block, cell["office:value"]))

        last_row = block.first_row + _count(cell, "table:number-rows-spanned") - 1
        last_column = block.first_column + _count(cell, "table:number-columns-spanned") - 1
        if last_row > block.first_row or last_column > block.first_column:
            survey.merged_blocks.append(Block(block.first_row, block.first_column, last_row, last_column))


def _count(attributes: Attributes, key: str) -> int:
    return max(1, int(attributes.get(key, 1)))
