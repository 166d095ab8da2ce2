"""A large file that is irregular only at its ends, as with a row of units, totals or a footer.

The forgiving reader judges the two ends, and the strict one reads a copy of what lies between them.
"""

import codecs
import io
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, takewhile
from typing import NamedTuple

from misslens.core.errors import InputError
from misslens.core.progress import report_progress
from misslens.reading.engine.database import Database, Lease
from misslens.reading.formats.csv.forgiving_csv import ForgivingReader
from misslens.reading.formats.csv.text_layout import TextLayout
from misslens.reading.formats.layout.non_case_rows import (
    count_sampled_rows,
    is_units,
    skipped_lines_notes,
    without_units_and_totals,
)
from misslens.reading.formats.layout.summary_rows import MAX_SUMMARY_ROWS
from misslens.reading.formats.text_files import CHUNK_BYTES, TextFile
from misslens.settings.settings import Settings

_LEAST_TAIL_BYTES = 2**15
_TAIL_ROWS = 5 * MAX_SUMMARY_ROWS
"""The tail must have more rows than a summary, although its size is guessed from the length of the first rows."""


class TrimmedFile(NamedTuple):
    """A copy of a file from its first case to its last, and the notes on what was left out."""

    file: TextFile
    notes: tuple[str, ...]


class _Stretch:
    """Some of a file's lines from a byte offset on, and the bytes that each of their rows takes."""

    def __init__(self, file: TextFile, layout: TextLayout, settings: Settings, offset: int) -> None:
        self.reader = ForgivingReader(file, layout, settings)
        self.rows: list[list[str]] = []
        self._spans: list[range] = []
        self._offset = offset

    def read(self, lines: Iterable[str], most_rows: int | None = None) -> None:
        for row in islice(self.reader.rows(self._counted(lines)), most_rows):
            row_bytes = len("".join(self.reader.lines_of_row).encode())
            self.rows.append(row)
            self._spans.append(range(self._offset - row_bytes, self._offset))

    def _counted(self, lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            self._offset += len(line.encode())
            yield line

    def span_of(self, row: list[str]) -> range:
        return next(span for other, span in zip(self.rows, self._spans, strict=True) if other is row)


def trim_ends(database: Database, file: TextFile, layout: TextLayout, settings: Settings) -> TrimmedFile | None:
    """None if the ends are faulty or too short to judge by. The forgiving reader then takes the whole file."""
    head_rows = count_sampled_rows(layout.width)
    try:
        head = _read_head(file, layout, settings, head_rows + MAX_SUMMARY_ROWS)
        if len(head.rows) < head_rows + MAX_SUMMARY_ROWS:
            return None
        row_bytes = head.span_of(head.rows[-1]).stop // len(head.rows)
        tail = _read_tail(file, layout, settings, max(_LEAST_TAIL_BYTES, _TAIL_ROWS * row_bytes))
    except (InputError, UnicodeError):
        return None
    if len(tail.rows) <= MAX_SUMMARY_ROWS or head.reader.empty_lines or tail.reader.empty_lines:
        return None

    units_count = sum(1 for _ in takewhile(is_units, head.rows))
    if units_count > MAX_SUMMARY_ROWS:
        return None
    units_and_totals: list[str] = []
    cases = list(without_units_and_totals(chain(head.rows, tail.rows), units_and_totals))
    units = units_and_totals[:units_count]
    totals = units_and_totals[units_count:]
    # Remarks among the units would be listed in the file's order, which is not known here.
    if units and head.reader.skipped_lines:
        return None
    skipped_lines = [*units, *head.reader.skipped_lines, *tail.reader.skipped_lines, *totals]

    try:
        copy = _copy_bytes(database, file, head.span_of(cases[0]).start, tail.span_of(cases[-1]).stop)
    except OSError:
        return None
    return TrimmedFile(replace(file, path=copy.path, leases=(copy,)), skipped_lines_notes(file.name, skipped_lines))


def _read_head(file: TextFile, layout: TextLayout, settings: Settings, row_count: int) -> _Stretch:
    with file.path.open("rb") as stream:
        has_mark = stream.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8
    offset = len(codecs.BOM_UTF8) if has_mark else 0
    lines = file.lines()
    offset += sum(len(line.encode()) for line in islice(lines, layout.lines_before_data))
    head = _Stretch(file, layout, settings, offset)
    head.read(lines, row_count)
    return head


def _read_tail(file: TextFile, layout: TextLayout, settings: Settings, size: int) -> _Stretch:
    # The first piece is only the end of a line.
    lines = file.read_end(size).splitlines(keepends=True)[1:]
    if file.has_open_quote and layout.dialect.quotes != "ignore":
        # No quote is open at the end of the file, so a row can begin only an even number of quotes before it.
        quotes_left = sum(line.count(b'"') for line in lines)
        while quotes_left % 2 == 1:
            quotes_left -= lines.pop(0).count(b'"')
    text = b"".join(lines)
    tail = _Stretch(file, layout, settings, file.size - len(text))
    tail.read(io.StringIO(text.decode(), newline=""))
    return tail


def _copy_bytes(database: Database, file: TextFile, start: int, stop: int) -> Lease:
    copy = database.lease()
    with file.path.open("rb", buffering=0) as source, copy.path.open("wb") as target:
        source.seek(start)
        while chunk := source.read(min(CHUNK_BYTES, stop - source.tell())):
            report_progress(source.tell() / stop)
            target.write(chunk)
    return copy
