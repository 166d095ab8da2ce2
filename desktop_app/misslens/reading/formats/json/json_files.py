"""JSON and JSON Lines. Numbers stay as written, and nested keys become columns such as `alert.score`."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.core.progress import report_progress
from misslens.reading.engine import limits
from misslens.reading.engine.database import Database
from misslens.reading.engine.table_part import TablePart, store_rows
from misslens.reading.formats.json.json_lines import read_regular_lines
from misslens.reading.formats.json.json_shapes import JsonObject, find_records
from misslens.reading.formats.text_files import QUICK_IN_PYTHON_BYTES, TextFile
from misslens.settings.settings import Settings

_EXAMPLE_RECORD = '{"label": 1, "score": 0.9}'
_PROBED_CHARACTERS = 4096
_JSON_START = re.compile(r'\s*(```\w*\s*)?(\{\s*["}]|\[\s*[\[\]{])')
_JSON_NAME = re.compile(r"(?i)\.(nd)?jsonl?(\.gz)?$")
_JSON_LINES_NAME = re.compile(r"(?i)\.(jsonl|ndjson)(\.gz)?$")
_FILLER = re.compile(r"(?:[\s,\ufeff]|```\w*)*+")
"""What may lie between records that follow one another."""


def is_json(file: TextFile) -> bool:
    return bool(_JSON_START.match(file.read_start(_PROBED_CHARACTERS)) or _JSON_NAME.search(file.name))


def read_json(database: Database, file: TextFile, settings: Settings) -> TablePart:
    read_by_record = partial(_read_by_record, database, file, settings)
    if file.size < QUICK_IN_PYTHON_BYTES or not _is_json_lines(file):
        return read_by_record()
    part = read_regular_lines(database, file)
    return replace(part, reread=read_by_record) if part else read_by_record()


def _read_by_record(database: Database, file: TextFile, settings: Settings) -> TablePart:
    column_names: list[str] = []
    records = _read_records(file, wanted_list=settings.sheet)
    try:
        part = store_rows(database, file.name, column_names, _as_rows(file.name, records, column_names))
    except RecursionError:
        raise _too_deep_error(file.name) from None
    return replace(part, notes=file.notes, encoding=file.encoding)


def _read_records(file: TextFile, wanted_list: str | None) -> Iterator[Any]:
    if _is_json_lines(file):
        for line_number, line in enumerate(file.lines(), start=1):
            yield from _parse_values(file.name, line, first_line_number=line_number)
        return
    limits.check_document_size(file.name, file.size, better_formats="JSON Lines or Parquet")
    values = list(_parse_values(file.name, file.path.read_text("utf-8-sig"), first_line_number=1))
    if len(values) == 1:
        yield from find_records(file.name, values[0], wanted_list)
    else:
        yield from values


def _is_json_lines(file: TextFile) -> bool:
    start = file.read_start(2 * limits.LINE_BYTES).lstrip()
    first_line, _, rest = start.partition("\n")
    is_whole_record = first_line.startswith("{") and first_line.rstrip().endswith("}")
    if not is_whole_record:
        return False
    if rest.lstrip().startswith("{"):
        return True
    # A lone line may be one case or a whole document, and only the file's name can tell.
    return bool(_JSON_LINES_NAME.search(file.name)) and len(first_line) < limits.LINE_BYTES


class _RepeatedKey(Exception):
    """An object has the same key twice."""

    def __init__(self, key: str) -> None:
        self.key = key


def _build_object(pairs: list[tuple[str, Any]]) -> JsonObject:
    """Rejects repeated keys. Being Python, this hook also lets other threads run while a long document is parsed."""
    report_progress()
    json_object = dict(pairs)
    if len(json_object) < len(pairs):
        key_counts = Counter(key for key, _ in pairs)
        raise _RepeatedKey(max(key_counts, key=lambda key: key_counts[key]))
    return json_object


_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=_build_object)


def _parse_values(name: str, text: str, first_line_number: int) -> Iterator[Any]:
    """The values in the text: one, or several as jq prints them."""
    position = _skip_filler(text, 0)
    try:
        while position < len(text):
            value, end = _DECODER.raw_decode(text, position)
            yield value
            position = _skip_filler(text, end)
    except json.JSONDecodeError as error:
        line_number = first_line_number + text.rstrip().count("\n", 0, error.pos)
        raise InputError(f"{name}, line {line_number:,}, is not valid JSON: {error.msg}. Mend it there.") from None
    except _RepeatedKey as error:
        raise InputError(f"A record in {name} has the key {quoted(error.key)} twice. Keep one.") from None


def _skip_filler(text: str, position: int) -> int:
    filler = _FILLER.match(text, position)
    return filler.end() if filler else position


def _as_rows(name: str, records: Iterator[Any], column_names: list[str]) -> Iterator[list[str | None]]:
    """A row for each record. A key that no earlier record had is appended to `column_names`."""
    column_by_key: dict[str, int] = {}
    for record_number, record in enumerate(records, start=1):
        if not isinstance(record, dict):
            raise InputError(
                f"{name}, record {record_number:,}, is not an object with named fields. "
                f"Write each as {_EXAMPLE_RECORD}."
            )
        row: list[str | None] = [None] * len(column_names)
        for key, text in _flatten(name, record):
            if key not in column_by_key:
                column_by_key[key] = len(column_names)
                column_names.append(_as_valid_unicode(key))
                row.append(None)
                limits.check_columns(name, len(column_names))
            if text is not None and not text.isascii():
                text = _as_valid_unicode(text)
            row[column_by_key[key]] = text
        yield row


def _flatten(name: str, record: JsonObject, prefix: str = "", depth: int = 1) -> Iterator[tuple[str, str | None]]:
    """The dotted key and the text of each of a record's cells."""
    if depth > limits.NESTING:
        raise _too_deep_error(name)
    for key, value in record.items():
        if value is None or isinstance(value, str):
            yield prefix + key, value
        elif isinstance(value, dict):
            yield from _flatten(name, value, prefix=f"{prefix}{key}.", depth=depth + 1)
        else:
            yield prefix + key, json.dumps(value, ensure_ascii=False)


def _as_valid_unicode(text: str) -> str:
    """Text that was cut to a length may end in half an emoji, which is not valid Unicode."""
    return text.encode(errors="replace").decode()


def _too_deep_error(name: str) -> InputError:
    return InputError(f"{name} is nested more than {limits.NESTING} levels deep. Export one flat record per case.")
