"""JSON and JSON Lines. Numbers stay as written, and nested keys become columns such as `alert.score`."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from misslens.evaluation.numerals import listed
from misslens.evaluation.refusal import Question, Refusal
from misslens.evaluation.settings import Settings
from misslens.reading import limits
from misslens.reading.database import Database
from misslens.reading.source import Source, stored
from misslens.reading.text_files import TextFile

_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)


def _too_deep(name: str) -> Refusal:
    return Refusal(f"{name} is nested more than {limits.NESTING} levels deep. Export one flat record per case.")


def _parsed(name: str, text: str, line: int = 0) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise Refusal(
            f"{name}, line {line or error.lineno:,}, is not valid JSON: {error.msg}. Mend it there."
        ) from None
    except RecursionError:
        raise _too_deep(name) from None


def _is_json_lines(file: TextFile) -> bool:
    with file.path.open(encoding="utf-8-sig", errors="replace") as stream:
        first, _, rest = stream.read(2 * limits.LINE_BYTES).lstrip().partition("\n")
    return first.rstrip().endswith("}") and rest.lstrip().startswith("{") and not first.startswith("[")


def _lists_of_records(value: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    for key, item in value.items():
        if isinstance(item, list) and item and isinstance(item[0], dict):
            yield prefix + key, item
        elif isinstance(item, dict) and prefix.count(".") < limits.NESTING:
            yield from _lists_of_records(item, f"{prefix}{key}.")


def _records_in(name: str, document: Any, wanted: str | None) -> list[Any]:
    """A list of records, bare or inside an envelope, or one of the shapes that pandas writes."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        columns, rows = [str(column) for column in document["columns"]], document["data"]
        if all(isinstance(row, list) and len(row) == len(columns) for row in rows):
            return [dict(zip(columns, row, strict=True)) for row in rows]
    lists = {key: records for key, records in _lists_of_records(document) if key != "schema.fields"}
    if len(lists) > 1 and wanted not in lists:
        choices = [(key, {"sheet": key}) for key in lists]
        raise Question(f"{name} holds several lists of records: {listed(lists)}.", "Pick one with --sheet.", choices)
    if lists:
        return lists.get(wanted or "") or next(iter(lists.values()))
    values = list(document.values())
    if values and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if values and all(isinstance(value, dict) for value in values):
        if all(key.isdigit() for key in values[0]):
            index = dict.fromkeys(key for column in values for key in column)
            return [{column: cells.get(key) for column, cells in document.items()} for key in index]
        return [{"": key, **record} for key, record in document.items()]
    return [document]


def _cells(name: str, record: dict[str, Any], prefix: str = "", depth: int = 1) -> Iterator[tuple[str, str | None]]:
    if depth > limits.NESTING:
        raise _too_deep(name)
    for key, value in record.items():
        if value is None or isinstance(value, str):
            yield prefix + key, value
        elif isinstance(value, dict):
            yield from _cells(name, value, f"{prefix}{key}.", depth + 1)
        else:
            yield prefix + key, json.dumps(value, ensure_ascii=False)


def read_json(database: Database, file: TextFile, settings: Settings) -> Source:
    records: Iterator[Any]
    if _is_json_lines(file):
        records = (_parsed(file.name, line, number) for number, line in enumerate(file.lines(), 1) if line.strip())
    else:
        limits.check_document(file.name, file.path.stat().st_size, "JSON Lines or Parquet")
        document = _parsed(file.name, file.path.read_text("utf-8-sig"))
        records = iter(_records_in(file.name, document, settings.sheet))
    names: list[str] = []
    places: dict[str, int] = {}

    def rows() -> Iterator[list[str | None]]:
        for number, record in enumerate(records, 1):
            if not isinstance(record, dict):
                raise Refusal(f"{file.name}, record {number:,}, is not an object with named fields.")
            row: list[str | None] = [None] * len(names)
            for key, value in _cells(file.name, record):
                if key not in places:
                    places[key] = len(names)
                    names.append(key)
                    row.append(None)
                    limits.check_columns(file.name, len(names))
                row[places[key]] = value
            yield row

    return replace(stored(database, file.name, names, rows()), notes=file.notes)
