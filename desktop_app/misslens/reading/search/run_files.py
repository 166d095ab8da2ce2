"""The text of a run or of its judgements: lines of fields, or JSON that maps each query to its documents."""

import codecs
import gzip
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from misslens.core.errors import InputError
from misslens.core.formatting import format_count, quoted
from misslens.core.progress import report_progress
from misslens.core.row_work import visits_rows
from misslens.core.text import looks_like_number
from misslens.reading.engine import limits
from misslens.reading.engine.database import Database
from misslens.reading.engine.file_signatures import FileSignatures
from misslens.reading.engine.table import Table
from misslens.reading.engine.table_part import TablePart, store_rows
from misslens.reading.formats.folders import part_files
from misslens.reading.formats.gzip_files import GZIP_MAGIC, unpack_gzip
from misslens.reading.formats.opening import open_table
from misslens.reading.formats.text_files import TextFile, open_text_file
from misslens.reading.formats.zip_files import ZIP_MAGIC, read_table_start, unpack_table
from misslens.reading.search.run_columns import names_query_and_document
from misslens.settings.settings import Settings

_HEAD_BYTES = 2**18
_HEAD_LINES = 5000
_LEAST_FIELDS = 3
_MOST_FIELDS_KEPT = 6
_RANK_OR_GRADE_FIELD = 3
"""Its place on a TREC line."""


class LineForm(NamedTuple):
    """What a line holds in TREC's format."""

    fields: tuple[str, ...]
    needed: int
    """How many of them cannot be left out."""
    listed_as: str
    """What a document's place in a JSON list stands for: "rank", or else "relevance"."""


def read_head(path: Path, sheet: str | None = None) -> str:
    """The start of a text file, packed or not. Empty for anything else, which the table readers open or explain."""
    if not path.is_file():
        return ""
    try:
        with path.open("rb") as stream:
            head = stream.read(_HEAD_BYTES)
        if head.startswith(GZIP_MAGIC):
            with gzip.open(path) as packed:
                head = packed.read(_HEAD_BYTES)
        elif head.startswith(ZIP_MAGIC):
            head = read_table_start(path, sheet, _HEAD_BYTES)
    except (OSError, EOFError, zlib.error, InputError):
        return ""
    is_wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = head.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")
    if "\0" in text:
        return ""
    if len(head) == _HEAD_BYTES:
        return text.rpartition("\n")[0] or text
    return text


def head_lines(head: str) -> list[str]:
    """Without comments and empty lines."""
    lines = (line.strip() for line in head.splitlines()[:_HEAD_LINES])
    return [line for line in lines if line and not line.startswith("#")]


def header_names(line: str) -> list[str]:
    """The names on a header line. Empty if it does not name a query and a document."""
    for names in (re.split("[\t,;|]", line), line.split()):
        if names_query_and_document(names):
            return names
    return []


def find_separator(lines: list[str]) -> str | None:
    """None stands for any white space. Ids may hold spaces where tabs part the fields, and commas where spaces do."""
    if _splits_evenly(lines, "\t"):
        return "\t"
    has_spaced_fields = len(lines[0].split()) >= _LEAST_FIELDS and ", " not in lines[0]
    if not has_spaced_fields and _splits_evenly(lines, ","):
        return ","
    return None


def _splits_evenly(lines: list[str], separator: str) -> bool:
    rows = [split_fields(line, separator) for line in lines]
    widths = {len(row) for row in rows}
    if len(widths) > 1 or min(widths) < _LEAST_FIELDS:
        return False
    return not any(" " in row[-1] for row in rows)


def split_fields(line: str, separator: str | None) -> list[str]:
    """Without a comment at the end of the line."""
    fields = line.split() if separator is None else [field.strip() for field in line.split(separator)]
    if "#" not in line:
        return fields
    comments = (place for place in range(_LEAST_FIELDS, len(fields)) if fields[place].startswith("#"))
    return fields[: next(comments, len(fields))]


@visits_rows
def open_fields(database: Database, path: Path, form: LineForm, settings: Settings) -> Table:
    """A table with the file's own column names, or none. A file in neither form is opened like any other table."""
    files = part_files(path) if path.exists() else []
    head = read_head(files[0], settings.sheet) if files else ""
    lines = head_lines(head)
    if not lines:
        return open_table(database, path, settings)
    is_json = lines[0].startswith(("{", "["))
    if not is_json and header_names(lines[0]):
        return open_table(database, path, settings)

    try:
        signatures = FileSignatures(files)
        texts = (_open_text(database, file, settings) for file in files)
        if is_json:
            part = _read_mapping(database, next(texts), form) if len(files) == 1 else None
        else:
            part = _LineReader.for_lines(lines, form).read(database, path.name, texts)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}.") from None
    except MemoryError:
        raise limits.out_of_memory(path.name) from None
    if part is None:
        return open_table(database, path, settings)
    return Table(database, path.name, [part], signatures=signatures)


def _open_text(database: Database, path: Path, settings: Settings) -> TextFile:
    with path.open("rb") as stream:
        magic = stream.read(len(ZIP_MAGIC))
    if magic.startswith(GZIP_MAGIC):
        copy = unpack_gzip(database, path.name, path)
    elif magic == ZIP_MAGIC:
        copy = unpack_table(database, path.name, path, settings.sheet).copy
    else:
        return open_text_file(database, path.name, path, settings.encoding)
    text = open_text_file(database, path.name, copy.path, settings.encoding)
    return replace(text, leases=(*text.leases, copy))


@dataclass
class _LineReader:
    """Splits lines into fields, and keeps count of what it passes over."""

    form: LineForm
    separator: str | None
    width: int
    """The usual number of fields."""
    comments: int = 0
    long_lines: int = 0
    encoding: str | None = None
    encoding_notes: tuple[str, ...] = ()

    @classmethod
    def for_lines(cls, lines: list[str], form: LineForm) -> "_LineReader":
        separator = find_separator(lines)
        widths = Counter(len(split_fields(line, separator)) for line in lines)
        return cls(form, separator, width=min(widths.most_common(1)[0][0], _MOST_FIELDS_KEPT))

    def read(self, database: Database, name: str, files: Iterable[TextFile]) -> TablePart:
        part = store_rows(database, name, [""] * self.width, self._rows(files))
        notes = list(self.encoding_notes)
        if self.comments:
            notes.append(f"In {name}, {format_count(self.comments, 'comment line was', 'comment lines were')} skipped.")
        if self.long_lines:
            lines_have = format_count(self.long_lines, "line has", "lines have")
            notes.append(f"In {name}, {lines_have} fields after the {self.form.fields[-1]}, which are not used.")
        return replace(part, notes=tuple(notes), separator=self.separator or " ", encoding=self.encoding)

    def _rows(self, files: Iterable[TextFile]) -> Iterator[list[str]]:
        for file in files:
            self.encoding = file.encoding
            self.encoding_notes += file.notes
            for line_number, written in enumerate(file.lines(), start=1):
                line = written.strip()
                if line.startswith("#"):
                    self.comments += 1
                elif line:
                    fields = split_fields(line, self.separator)
                    if not self._fits(fields):
                        raise self._misfit_error(file.name, line_number, line)
                    self.long_lines += len(fields) > len(self.form.fields)
                    yield fields[: self.width]

    def _fits(self, fields: list[str]) -> bool:
        if self.width < self.form.needed:
            return len(fields) == self.width
        if len(fields) > len(self.form.fields):
            # A space inside an id would also make a line longer, and move every later field.
            return looks_like_number(fields[_RANK_OR_GRADE_FIELD])
        return len(fields) >= self.form.needed

    def _misfit_error(self, name: str, line_number: int, line: str) -> InputError:
        wanted = f"{self.width} fields, like the others"
        if self.width >= self.form.needed:
            wanted = f"TREC's fields: {', '.join(self.form.fields)}"
        return InputError(f"{name}, line {line_number:,}, is {quoted(line)}, but must hold {wanted}. Mend it there.")


class _Pairs(list[tuple[str, Any]]):
    """A JSON object. A dictionary would keep only the last of a repeated document."""


def _as_pairs(pairs: list[tuple[str, Any]]) -> _Pairs:
    report_progress()
    return _Pairs(pairs)


def _read_mapping(database: Database, file: TextFile, form: LineForm) -> TablePart | None:
    """None unless the file maps each query to an object of its documents, or each to a list of them."""
    if not re.match(r'\s*\{\s*"(?:[^"\\]|\\.)*"\s*:\s*[\[{]', file.read_start(_HEAD_BYTES)):
        return None
    limits.check_document_size(file.name, file.size, better_formats="a TREC file")
    try:
        text = file.path.read_text("utf-8-sig")
        queries = json.loads(text, parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=_as_pairs)
    except (ValueError, RecursionError):
        return None
    if names_query_and_document([query for query, _ in queries]):
        return None

    kinds = {type(documents) for _, documents in queries if documents != []}
    if kinds not in ({_Pairs}, {list}):
        return None
    names = ["query", "document", "score" if kinds == {_Pairs} else form.listed_as]
    rows = [(query, *entry) for query, documents in queries for entry in _entries(documents, form)]
    if not all(isinstance(document, str) and isinstance(value, str | None) for _, document, value in rows):
        return None
    return replace(store_rows(database, file.name, names, rows), notes=file.notes, encoding=file.encoding)


def _entries(documents: list[Any], form: LineForm) -> Iterable[tuple[Any, Any]]:
    """Each document with its score, rank or grade."""
    if isinstance(documents, _Pairs):
        return ((document, str(int(value)) if isinstance(value, bool) else value) for document, value in documents)
    if form.listed_as == "rank":
        return ((document, str(rank)) for rank, document in enumerate(documents, start=1))
    return ((document, "1") for document in documents)
