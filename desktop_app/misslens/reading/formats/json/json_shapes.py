"""Finding the records in a parsed JSON document, whichever way it arranges them."""

from collections.abc import Iterator
from typing import Any

from misslens.core.errors import Question
from misslens.core.formatting import quoted_list
from misslens.reading.engine import limits

JsonObject = dict[str, Any]
_PANDAS_SCHEMA_PATH = "schema.fields"
"""In pandas' `table` shape this list describes the columns, and holds no cases."""


def find_records(name: str, document: Any, wanted_list: str | None) -> list[Any]:
    """A list of records, bare or inside an envelope, or one of the shapes that pandas writes.

    `wanted_list` is the dotted path of the list to take when there are several.
    """
    if isinstance(document, list):
        return document
    if not isinstance(document, dict):
        return [document]
    if _is_columns_and_data(document):
        column_names = [str(column) for column in document["columns"]]
        return [dict(zip(column_names, row, strict=True)) for row in document["data"]]

    record_lists = dict(_find_record_lists(document))
    record_lists.pop(_PANDAS_SCHEMA_PATH, None)
    if record_lists:
        return _pick_record_list(name, record_lists, wanted_list)
    if _is_list_per_column(document):
        rows = zip(*document.values(), strict=True)
        return [dict(zip(document, row, strict=True)) for row in rows]
    if document and all(isinstance(value, dict) for value in document.values()):
        return _records_from_nested_objects(document)
    return [document]


def _is_columns_and_data(document: JsonObject) -> bool:
    """Whether this is pandas' `split` shape: the column names, and a list of cells for each row."""
    columns = document.get("columns")
    rows = document.get("data")
    if not isinstance(columns, list) or not isinstance(rows, list):
        return False
    return all(isinstance(row, list) and len(row) == len(columns) for row in rows)


def _find_record_lists(envelope: JsonObject, prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    """Each list of objects in the envelope, with its dotted path."""
    for key, value in envelope.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            yield prefix + key, value
        elif isinstance(value, dict) and prefix.count(".") < limits.NESTING:
            yield from _find_record_lists(value, prefix=f"{prefix}{key}.")


def _pick_record_list(name: str, record_lists: dict[str, list[Any]], wanted_list: str | None) -> list[Any]:
    if wanted_list in record_lists:
        return record_lists[wanted_list]
    if len(record_lists) == 1:
        return next(iter(record_lists.values()))
    raise Question(
        f"{name} holds several lists of records: {quoted_list(record_lists)}.",
        "Pick one with --sheet.",
        [(path, {"sheet": path}) for path in record_lists],
    )


def _is_list_per_column(document: JsonObject) -> bool:
    if not all(isinstance(value, list) for value in document.values()):
        return False
    lengths = {len(value) for value in document.values()}
    return len(lengths) == 1


def _records_from_nested_objects(document: dict[str, JsonObject]) -> list[JsonObject]:
    """Reads pandas' `columns` shape, whose inner keys are row numbers, or else its `index` shape."""
    first_object = next(iter(document.values()))
    if not all(key.isdigit() for key in first_object):
        return [{"": row_key, **record} for row_key, record in document.items()]
    # A dictionary keeps the row keys distinct and in order.
    row_keys: JsonObject = {}
    for cells in document.values():
        row_keys.update(cells)
    return [_record_at(document, row_key) for row_key in row_keys]


def _record_at(columns: dict[str, JsonObject], row_key: str) -> JsonObject:
    return {column_name: cells.get(row_key) for column_name, cells in columns.items()}
