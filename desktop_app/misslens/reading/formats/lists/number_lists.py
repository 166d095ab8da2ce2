"""Lists of numbers, as JSON, Python, NumPy, PyTorch and Spark write them. Item N is the column `name[N]`."""

import re

from misslens.reading.engine import limits
from misslens.reading.engine.database import sql_literal
from misslens.reading.engine.derived_columns import Derivation, DerivedColumn
from misslens.reading.engine.table import Table
from misslens.reading.engine.table_part import TEXT
from misslens.reading.formats.lists.list_cells import is_typed_list, item_or_stray_sql

_TYPED_LIST = re.compile(r"(FLOAT|DOUBLE|U?[A-Z]*INT|U?INTEGER|DECIMAL\(\d+, ?\d+\))\[\d*\]")
_SPARK_VALUES_SUFFIX = ".values"

# Python and DuckDB both read these patterns.
_NUMBER = r"(?:[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|inf|Infinity)|nan|NaN|null|NULL|None)"
_ITEM = rf"""(?:{_NUMBER}|"{_NUMBER}"|'{_NUMBER}'|np\.\w+\({_NUMBER}\))"""
_ITEMS = rf"\s*(?:{_ITEM}(?:(?:,{_ITEM})*|(?:\s*,\s+{_ITEM})*|(?:\s+{_ITEM})*))?\s*"
"""One separator serves a whole list, so that decimal commas, as in [0,1 0,9], are not taken for separators."""
_BRACKETED = rf"(?:\[{_ITEMS}\]|\[\s*\[{_ITEMS}\]\s*\])"
_DENSE = rf"\s*(?:{_BRACKETED}|[\w.]+\({_BRACKETED}(?:,[^\[\]]*)?\))\s*"
_DENSE_RECORD = rf"\{{'type': 1, 'size': None, 'indices': None, 'values':{_DENSE}\}}"
_INDICES = r"(?:array\()?\[[\d,\s]*\](?:, dtype=\w+)?\)?"
_SPARSE_RECORD = rf"\{{'type': 0, 'size': \d+(?:\.0)?, 'indices': {_INDICES}, 'values':{_DENSE}\}}"
_SPARSE = rf"\s*\(\d+, ?{_INDICES}, ?\[{_ITEMS}\]\)\s*|{_SPARSE_RECORD}"
_SPARSE_REPR = rf"SparseVector\(\d+, \{{(?:\d+: {_NUMBER}(?:, )?)*\}}\)"
_INNERMOST_LIST = r"\[([^\[\]]*)\]"
_SPARSE_SIZE = r"(?:\(|'size': )(\d+)"
_LONGEST_CELL = 60 * limits.COLUMNS_PER_LIST


def number_list_columns(table: Table, column: int) -> list[DerivedColumn]:
    name = table.names[column]
    if is_typed_list(table, column):
        typed_list = _TYPED_LIST.fullmatch(table.types[column])
        if typed_list:
            return _item_columns(table, name, Derivation(f"list{column}", f"c{column}", (column,)), typed_list[1])
    # This spares parsing the likes of embeddings, which would give no columns.
    if _is_mostly_long(table, column):
        return []
    cell = table.text_sql(column)
    return _item_columns(table, name, Derivation(f"list{column}", _parsed_sql(cell), (column,)), TEXT, cell)


def spark_vector_columns(table: Table, column: int) -> list[DerivedColumn] | None:
    """None unless the column is the `values` of a Spark vector, whose `type` is 0 if it is sparse and 1 if dense."""
    if not table.names[column].endswith(_SPARK_VALUES_SUFFIX):
        return None
    name = table.names[column].removesuffix(_SPARK_VALUES_SUFFIX)
    fields = {
        field: table.names.index(f"{name}.{field}")
        for field in ("type", "size", "indices", "values")
        if f"{name}.{field}" in table.names
    }
    if "type" not in fields or not set(table.column_sample(fields["type"])) <= {"0", "1", ""}:
        return None

    typed_list = _TYPED_LIST.fullmatch(table.types[column])
    values = f"c{column}" if typed_list else _items_sql(table.text_sql(column))
    item_type = typed_list[1] if typed_list else TEXT
    sparse = "NULL"
    if "size" in fields and "indices" in fields:
        indices = _items_sql(table.text_sql(fields["indices"]))
        sparse = _filled_in_sql(f"c{fields['size']}", indices, values, item_type)
    vector = f"CASE {table.text_sql(fields['type'])} WHEN '1' THEN {values} WHEN '0' THEN {sparse} END"
    return _item_columns(table, name, Derivation(f"list{column}", vector, tuple(fields.values())), item_type)


def _is_mostly_long(table: Table, column: int) -> bool:
    lengths = sorted(len(cell) for cell in table.column_sample(column) if cell)
    return lengths[len(lengths) // 2] > _LONGEST_CELL


def _item_columns(
    table: Table, name: str, derivation: Derivation, item_type: str, cell: str | None = None
) -> list[DerivedColumn]:
    """A column for each place in the longest of the first lists. A shorter list has no value there."""
    lengths = table.first_values(f"len({derivation.sql})", derivation.sources)
    length = max((length for length in lengths if length), default=0)
    if length > limits.COLUMNS_PER_LIST:
        return []
    columns = []
    for place in range(length):
        item = f"{derivation.name}[{place + 1}]"
        if item_type == TEXT:
            item = f"nullif({item}, 'None')"
        if cell:
            item = item_or_stray_sql(derivation.name, item, cell)
        columns.append(DerivedColumn(f"{name}[{place}]", item_type, item, derivation))
    return columns


def _parsed_sql(cell: str) -> str:
    """SQL for the items of a cell as a list of texts, or NULL if it holds no list of numbers."""
    size = f"regexp_extract({cell}, {sql_literal(_SPARSE_SIZE)}, 1)"
    values = f"regexp_extract_all({cell}, {sql_literal(_INNERMOST_LIST)})[2]"
    sparse = _filled_in_sql(size, _items_sql(cell), _items_sql(values), TEXT)
    keys = rf"regexp_extract_all({cell}, '(\d+): ', 1)"
    sparse_repr = _filled_in_sql(size, keys, f"regexp_extract_all({cell}, ': ({_NUMBER})', 1)", TEXT)
    return (
        f"CASE WHEN regexp_full_match({cell}, {sql_literal(f'{_DENSE}|{_DENSE_RECORD}')}) THEN {_items_sql(cell)} "
        f"WHEN regexp_full_match({cell}, {sql_literal(_SPARSE)}) THEN {sparse} "
        f"WHEN regexp_full_match({cell}, {sql_literal(_SPARSE_REPR)}) THEN {sparse_repr} END"
    )


def _items_sql(text: str) -> str:
    """SQL for the numbers within the text's first brackets."""
    items = f"regexp_extract({text}, {sql_literal(_INNERMOST_LIST)}, 1)"
    without_type_names = rf"regexp_replace({items}, 'np\.\w+', '', 'g')"
    return rf"""regexp_extract_all({without_type_names}, '[^\s,()"'']+')"""


def _filled_in_sql(size: str, indices: str, values: str, item_type: str) -> str:
    """SQL for a sparse vector's items, zeros included. It stops just past the most that a list may give."""
    places = f"range(least(coalesce(TRY_CAST({size} AS BIGINT), 0), {limits.COLUMNS_PER_LIST + 1}))"
    position = f"list_position({indices}, CAST(place AS VARCHAR))"
    item = f"CASE WHEN {position} IS NULL THEN CAST('0.0' AS {item_type}) ELSE ({values})[{position}] END"
    return f"list_transform({places}, lambda place: {item})"
