"""Lists of records, as JSON or as Python prints them.

Records of a label and a score give the columns `name.LABEL`, and any others give `name[0].key`.
"""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

import duckdb

from misslens.reading.engine import limits
from misslens.reading.engine.database import sql_literal
from misslens.reading.engine.derived_columns import Derivation, DerivedColumn
from misslens.reading.engine.table import Table
from misslens.reading.engine.table_part import TEXT
from misslens.reading.formats.lists.list_cells import is_typed_list, item_or_stray_sql

KeyPath = tuple[str, ...]
Records = list[dict[str, Any]]

_MOST_RECORDS = 4
_MOST_KEY_DEPTH = 4
_MOST_SAMPLED_CHARACTERS = 5_000_000
"""Lists as long as this in the first rows are conversations or documents, which would be slow to take apart."""
_PYTHON_TOKEN = r"""(?s)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|np\.\w+\(|[A-Za-z]+|\}\s+\{|[^'"A-Za-z})]+|."""
_JSON_BY_PYTHON_TOKEN = {"None": "null", "nan": "null", "True": "true", "False": "false", ")": ""}


def record_list_columns(table: Table, column: int) -> list[DerivedColumn]:
    if sum(map(len, table.column_sample(column))) > _MOST_SAMPLED_CHARACTERS:
        return []
    derivation = Derivation(f"records{column}", _parsed_sql(table, column), (column,))
    lists = [_records_in(text) for text in table.first_values(derivation.sql, [column]) if text]
    labels = _class_labels(lists)
    if labels:
        return [_label_column(table, derivation, label) for label in labels]
    fields = islice(_fields(lists), limits.COLUMNS_PER_LIST)
    return [_field_column(table, derivation, place, path) for place, path in fields]


def _parsed_sql(table: Table, column: int) -> str:
    """SQL for the cell as a JSON array, or NULL if it is none. A list that only wraps another gives that one."""
    if is_typed_list(table, column):
        document = f"to_json(c{column})"
    else:
        cell = table.text_sql(column)
        document = f"coalesce(TRY_CAST({cell} AS JSON), TRY_CAST({_python_as_json_sql(cell)} AS JSON))"
    unwrapped = (
        "CASE WHEN json_type(parsed, '$[0]') = 'ARRAY' THEN "
        "CASE WHEN json_array_length(parsed) = 1 THEN json_extract(parsed, '$[0]') END "
        "WHEN json_type(parsed) = 'ARRAY' THEN parsed END"
    )
    # The lambda gives the document a name, so that it is worked out once.
    return f"list_transform([{document}], lambda parsed: {unwrapped})[1]"


def _python_as_json_sql(cell: str) -> str:
    """SQL that rewrites what Python prints as JSON, token by token. NumPy puts no commas between records."""
    # Escaped backslashes go first, so that each backslash that is left begins an escape.
    content = r"replace(token[2:-2], '\\', '\u005c')"
    content = rf"""replace(replace(replace({content}, '\''', ''''), '"', '\"'), '\x', '\u00')"""
    content = rf"replace({content}, '\U', '\\U')"
    words = " ".join(f"WHEN token = '{word}' THEN '{meaning}'" for word, meaning in _JSON_BY_PYTHON_TOKEN.items())
    rewritten = (
        f"""CASE WHEN token[1] IN ('''', '"') THEN '"' || {content} || '"' {words} """
        "WHEN starts_with(token, 'np.') THEN '' WHEN token LIKE '}%{' THEN '},{' ELSE token END"
    )
    tokens = f"regexp_extract_all({cell}, {sql_literal(_PYTHON_TOKEN)})"
    return f"array_to_string(list_transform({tokens}, lambda token: {rewritten}), '')"


def _records_in(text: str) -> Records:
    """Numbers stay as text. An item that is no record counts as an empty one."""
    try:
        items = json.loads(text, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        return []
    return [item if isinstance(item, dict) else {} for item in items]


def _class_labels(lists: list[Records]) -> list[str]:
    """The labels, if the lists give a score for each class. Lists of the winning class alone do not."""
    labels: set[str] = set()
    for records in lists:
        if any(record.keys() != {"label", "score"} or not isinstance(record["label"], str) for record in records):
            return []
        row_labels = {record["label"] for record in records}
        if len(row_labels) < len(records):
            return []
        labels |= row_labels
    has_only_winners = len(labels) > 1 and all(len(records) <= 1 for records in lists)
    if has_only_winners or len(labels) > limits.COLUMNS_PER_LIST:
        return []
    return sorted(labels)


def _fields(lists: list[Records]) -> Iterator[tuple[int, KeyPath]]:
    """The place and the keys of each value in the lists' first records."""
    for place in range(_MOST_RECORDS):
        paths: dict[KeyPath, None] = {}
        for records in lists:
            if place < len(records):
                paths.update(dict.fromkeys(_key_paths(records[place])))
        yield from ((place, path) for path in paths)


def _key_paths(record: dict[str, Any], prefix: KeyPath = ()) -> Iterator[KeyPath]:
    for key, value in record.items():
        if isinstance(value, dict) and len(prefix) < _MOST_KEY_DEPTH:
            yield from _key_paths(value, (*prefix, key))
        elif isinstance(value, str | bool):
            yield (*prefix, key)


def _label_column(table: Table, derivation: Derivation, label: str) -> DerivedColumn:
    records = f"json_extract({derivation.name}, '$[*]')"
    matches = f"list_filter({records}, lambda item: json_extract_string(item, '/label') = {sql_literal(label)})"
    # A label that a row has twice gives both scores, which is then no number.
    scores = f"list_transform({matches}, lambda item: json_extract_string(item, '/score'))"
    value = f"nullif(array_to_string({scores}, ' and '), '')"
    return _column(table, derivation, f".{label}", value, ("score",))


def _field_column(table: Table, derivation: Derivation, place: int, path: KeyPath) -> DerivedColumn:
    pointer = "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in path)
    value = f"json_extract_string({derivation.name}, {sql_literal(f'/{place}{pointer}')})"
    return _column(table, derivation, f"[{place}].{'.'.join(path)}", value, path)


def _column(table: Table, derivation: Derivation, suffix: str, value: str, path: KeyPath) -> DerivedColumn:
    (source,) = derivation.sources
    name = (table.names[source] + suffix).strip()
    if _is_32_bit(table, source, path):
        return DerivedColumn(name, "FLOAT", f"TRY_CAST({value} AS FLOAT)", derivation)
    return DerivedColumn(name, TEXT, item_or_stray_sql(derivation.name, value, table.text_sql(source)), derivation)


def _is_32_bit(table: Table, column: int, path: KeyPath) -> bool:
    if not is_typed_list(table, column) or "FLOAT" not in table.types[column]:
        return False
    field = f"(CAST(NULL AS {table.types[column]}))[1]"
    if table.types[column].endswith("[][]"):
        field += "[1]"
    field += "".join(f"[{sql_literal(key)}]" for key in path)
    try:
        return table.database.describe(f"(SELECT {field})")[0].sql_type == "FLOAT"
    except duckdb.Error:
        return False
