"""CSV and its kin. DuckDB's fast, strict reader takes a regular file, and a forgiving one in Python takes the rest."""

from dataclasses import replace
from functools import partial

from misslens.reading.engine import limits
from misslens.reading.engine.database import Database
from misslens.reading.engine.table_part import TablePart
from misslens.reading.formats.csv.forgiving_csv import read_forgivingly
from misslens.reading.formats.csv.strict_csv import (
    has_regular_ends,
    has_regular_rows,
    has_unusual_lone_cell,
    may_swallow_rows,
    read_strictly,
)
from misslens.reading.formats.csv.text_head import TextHead
from misslens.reading.formats.csv.text_layout import TextLayout, detect_layout
from misslens.reading.formats.csv.trimmed_csv import trim_ends
from misslens.reading.formats.text_files import QUICK_IN_PYTHON_BYTES, TextFile
from misslens.settings.settings import Settings


def read_delimited(database: Database, file: TextFile, settings: Settings) -> TablePart:
    layout = detect_layout(file, settings)
    limits.check_memory(file.name, _estimate_row_count(file, layout.head))

    forgiving_read = partial(read_forgivingly, database, file, layout, settings)
    part = _describe_strictly(database, file, layout, settings)
    if part is None:
        return forgiving_read()
    may_have_stray_quotes = layout.dialect.quotes is None and file.has_open_quote
    if may_have_stray_quotes and may_swallow_rows(database, part, layout):
        return forgiving_read()
    return replace(part, reread=forgiving_read)


def _describe_strictly(database: Database, file: TextFile, layout: TextLayout, settings: Settings) -> TablePart | None:
    if not has_regular_rows(layout):
        return None
    if has_regular_ends(layout):
        return read_strictly(file, layout, skipped_lines=layout.lines_before_data)
    if file.size < QUICK_IN_PYTHON_BYTES:
        return None
    trimmed = trim_ends(database, file, layout, settings)
    if trimmed is None:
        return None
    part = read_strictly(trimmed.file, replace(layout, has_non_case_rows=True), skipped_lines=0)
    if layout.width == 1 and has_unusual_lone_cell(database, part):
        return None
    return replace(part, notes=part.notes + trimmed.notes)


def _estimate_row_count(file: TextFile, head: TextHead) -> float:
    head_rows = sum(not record.lines[0].isspace() for record in head.records)
    return file.size * head_rows / len(head.text.encode())
