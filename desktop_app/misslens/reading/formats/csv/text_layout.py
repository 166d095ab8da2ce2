"""Working out, from its first and last lines, how a delimited file is laid out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from misslens.reading.engine import limits
from misslens.reading.formats.csv.dialects import Dialect
from misslens.reading.formats.csv.text_head import FirstLines, TextHead, detect_separator, read_head
from misslens.reading.formats.layout.header import HEAD_ROWS, find_header, is_blank
from misslens.reading.formats.layout.non_case_rows import ends_in_summary, is_units
from misslens.reading.formats.layout.summary_rows import MAX_SUMMARY_ROWS
from misslens.reading.formats.text_encoding import not_text_error
from misslens.reading.formats.text_files import QUICK_IN_PYTHON_BYTES, TextFile
from misslens.settings.parsers import SEPARATORS
from misslens.settings.settings import Settings

_MAX_OPENING_LINES = 100 * HEAD_ROWS
_ENOUGH_OPENING_CHARACTERS = 2 * limits.LINE_BYTES
_ROWS_CHECKED_FOR_WIDTH = 5
_TAIL_BYTES = 2**14
_CONTROL_CHARACTER = re.compile("[\x01-\x08\x0e-\x19]")
_MAX_CONTROL_SHARE = 0.05
_SEPARATOR_LINE = re.compile(r'(?i)"?sep=(.)"?[,;\s]*')
"""The first line by which Excel is told the separator."""


@dataclass(frozen=True)
class TextLayout:
    """Where the table lies in a delimited file, and how its cells are split."""

    dialect: Dialect
    names: tuple[str, ...]
    header_cells: list[str]
    """The header as written, by which its repeats are recognised. Empty if the file has none."""
    head: TextHead
    rows_before_data: int
    has_non_case_rows: bool
    """Whether rules, a row of units, a row of totals or a footer were seen."""
    notes: tuple[str, ...]

    @property
    def width(self) -> int:
        return len(self.names)

    @property
    def lines_before_data(self) -> int:
        return len(self.head.lines_of(self.rows_before_data))


def detect_layout(file: TextFile, settings: Settings) -> TextLayout:
    unread_lines = file.lines()
    opening_lines = _read_opening_lines(file.name, unread_lines)
    declared_separator = _declared_separator(opening_lines)
    if declared_separator:
        opening_lines[0] = "\n"
    lines = FirstLines(chain(opening_lines, unread_lines))

    if settings.separator:
        separator = SEPARATORS.get(settings.separator, settings.separator)
    else:
        separator = declared_separator or detect_separator(lines, "".join(opening_lines))
    dialect = Dialect(separator, settings.quotes)
    head = read_head(lines, dialect)
    rows = head.rows

    # Looking for the header of an absurdly wide table would take long, so such a table is rejected first.
    limits.check_columns(file.name, max(map(len, rows[:_ROWS_CHECKED_FOR_WIDTH]), default=0))
    header = find_header(file.name, rows, settings.header_row, split_by_commas=separator == ",")
    limits.check_columns(file.name, len(header.names))

    data_start = header.rows_before_data
    has_rules = any(dialect.is_rule(record.lines[0]) for record in head.records)
    has_units = any(is_units(row) for row in rows[data_start : data_start + 2])
    return TextLayout(
        dialect=dialect,
        names=header.names,
        header_cells=rows[data_start - 1] if _repeats_can_be_told(header.names) else [],
        head=head,
        rows_before_data=data_start,
        has_non_case_rows=has_rules or has_units or _has_irregular_end(file, dialect, head, len(header.names)),
        notes=header.notes,
    )


def _repeats_can_be_told(names: tuple[str, ...]) -> bool:
    """pandas calls a lone column 0, which is also a label."""
    return any(names) and names != ("0",)


def _read_opening_lines(name: str, unread_lines: Iterator[str]) -> list[str]:
    """Enough lines to tell that the file is text, and which separators it may have. Empty ones do not count."""
    lines = []
    characters = 0
    filled_lines = 0
    for line in islice(unread_lines, _MAX_OPENING_LINES):
        lines.append(line)
        characters += len(line)
        if line.strip(",;| \t\r\n"):
            filled_lines += 1
        if filled_lines == HEAD_ROWS or characters > _ENOUGH_OPENING_CHARACTERS:
            break
    control_characters = _CONTROL_CHARACTER.findall("".join(lines))
    if len(control_characters) > _MAX_CONTROL_SHARE * characters:
        raise not_text_error(name)
    return lines


def _declared_separator(lines: list[str]) -> str | None:
    if not lines:
        return None
    declaration = _SEPARATOR_LINE.fullmatch(lines[0])
    return declaration[1] if declaration else None


def _has_irregular_end(file: TextFile, dialect: Dialect, head: TextHead, width: int) -> bool:
    """Whether the file ends in a summary, in short lines, or in lines that end in another way than the rest."""
    tail = file.read_end(_TAIL_BYTES).decode(errors="replace")
    # The tail may begin in the middle of a line.
    whole_lines = re.split("[\r\n]", tail)[1:]
    if head.spans_lines and dialect.quotes != "backslash":
        whole_lines = _outside_many_line_cells(whole_lines)
    rows = [row for row in dialect.split_each_line(whole_lines) if row]
    if ends_in_summary([row for row in rows if not is_blank(row)], is_whole_file=file.size <= _TAIL_BYTES):
        return True
    # The strict reader finds the other faults by itself, but only after a pass over the whole file.
    if file.size < QUICK_IN_PYTHON_BYTES:
        return False
    if any(len(row) < width for row in rows[-MAX_SUMMARY_ROWS:]):
        return True
    return not file.has_open_quote and tail.count("\r", 0, -1) not in (0, tail.count("\n", 1))


def _outside_many_line_cells(last_lines: list[str]) -> list[str]:
    """The lines that are whole rows. Quotes are counted from the end of the file, where none is open."""
    kept = []
    ends_inside_cell = False
    for line in reversed(last_lines):
        has_odd_quotes = line.count('"') % 2 == 1
        if not ends_inside_cell and not has_odd_quotes:
            kept.append(line)
        ends_inside_cell ^= has_odd_quotes
    return kept[::-1]
