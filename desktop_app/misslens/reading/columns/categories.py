"""Columns of names: labels, slices, entities and ids. Values stay as written, less outer spaces."""

import re
from collections.abc import Sequence

import numpy as np

from misslens.core.arrays import Ints
from misslens.core.errors import InputError
from misslens.core.progress import with_progress
from misslens.core.text import (
    MISSING_MARKS,
    clean_text,
    label_key,
    looks_like_limit,
    looks_like_number,
    name_key,
    with_plain_spaces,
)
from misslens.evaluation.data.grouping import (
    MOST_GROUPS,
    MOST_UNBANDED,
    Grouping,
    check_group_count,
    group_into_bands,
    narrow_codes,
)
from misslens.reading.columns.cells import filled_sample
from misslens.reading.columns.numbers import read_numbers
from misslens.reading.engine.column_cache import Key
from misslens.reading.engine.table import Table

_MOST_ENUMERATED = 50_000
"""A column with more values is coded by a join, because building a large enumeration cannot be cancelled."""
_FITS_IN_A_BYTE = 100
_DIGIT_RUN = re.compile(r"([0-9]{1,30})")
_NUMERIC_CODE = re.compile(r"0\d+|\d{16,}")


def read_categories(table: Table, column: int) -> Grouping:
    """Groups the rows by the text of their cell."""

    def read() -> Grouping:
        if estimate_distinct_values(table, column) > _MOST_ENUMERATED:
            return _group_by_join(table, column)
        return _group_by_enumeration(table, column)

    return table.cached(categories_cache_key(column), read)


def categories_cache_key(column: int) -> Key:
    return ("categories", column)


def is_grouped(table: Table, column: int) -> bool:
    """Whether `read_categories` would answer without reading the column."""
    return categories_cache_key(column) in table.cache


def read_incident_names(table: Table, column: int, missing: Sequence[str]) -> Grouping:
    """A row outside all incidents may say so with any word for no value, such as R's NA."""
    grouping = read_categories(table, column)
    missing_keys = {"", *MISSING_MARKS, *map(label_key, missing)}
    names = ["" if label_key(name) in missing_keys else name for name in with_progress(grouping.values)]
    return build_grouping(grouping.name, grouping.codes, names) if names.count("") > 1 else grouping


def estimate_distinct_values(table: Table, column: int) -> int:
    """Estimates how many different values the column has, to within some tens of percent."""

    def estimate() -> int:
        sql = f"SELECT approx_count_distinct(c{column}) FROM {table.hold([column])}"
        return int(table.database.scalar(sql))

    return table.cached(("distinct", column), estimate)


def _group_by_enumeration(table: Table, column: int) -> Grouping:
    database = table.database
    enum_type = database.new_name()
    text = f"coalesce({table.text_sql(column)}, '')"
    database.run(f"CREATE TYPE {enum_type} AS ENUM (SELECT DISTINCT {text} FROM {table.hold([column])})")
    raw_values = database.scalar(f"SELECT enum_range(NULL::{enum_type})")
    codes = table.select([f"enum_code(CAST({text} AS {enum_type}))"], [column])[0]
    database.run(f"DROP TYPE {enum_type}")
    return build_grouping(table.names[column], codes, raw_values)


def _group_by_join(table: Table, column: int) -> Grouping:
    database = table.database
    value_table = database.lease()
    cells = f"(SELECT rowid AS place, coalesce({table.text_sql(column)}, '') AS name FROM {table.hold([column])})"
    # Python sorts these again, which takes no time once they are nearly in order.
    database.run(f"CREATE TABLE {value_table.name} AS SELECT DISTINCT name FROM {cells} ORDER BY name")

    joined_rows, joined_codes = database.arrays(
        f"SELECT place, known.rowid AS code FROM {cells} JOIN {value_table.name} known USING (name)"
    )
    codes = np.empty(len(joined_rows), np.int32)
    codes[joined_rows] = joined_codes
    raw_values = database.arrays(f"FROM {value_table.name}")[0].tolist()
    return build_grouping(table.names[column], codes, raw_values)


def build_grouping(name: str, codes: Ints, raw_values: Sequence[str]) -> Grouping:
    """Builds a grouping whose values are clean and sorted, with the empty value first.

    `codes` are positions in `raw_values`. Raw values that differ only in outer spaces, or in the kind of an
    inner one, become one value.
    """
    cleaned = _with_spaces_alike([clean_text(value) for value in with_progress(raw_values)])
    values = ("", *_sorted_distinct(cleaned))
    code_by_value = {value: code for code, value in enumerate(with_progress(values))}

    new_codes = np.array([code_by_value[value] for value in with_progress(cleaned)], int)
    new_codes = narrow_codes(new_codes, len(values))
    if len(values) < _FITS_IN_A_BYTE:
        new_codes = new_codes.astype(np.int8)
    return Grouping(name, new_codes[codes], values)


def _with_spaces_alike(values: list[str]) -> list[str]:
    """Gives one spelling to values that look the same, preferring plain spaces.

    A value without such a twin stays as written, because reviews of incidents are filed under their names.
    """
    unusual = sorted({value for value in with_progress(values) if value != with_plain_spaces(value)})
    if not unusual:
        return values
    written = set(values)
    spelling_by_plain: dict[str, str] = {}
    spellings = {}
    for value in with_progress(unusual):
        plain = with_plain_spaces(value)
        spellings[value] = spelling_by_plain.setdefault(plain, plain if plain in written else value)
    return [spellings.get(value, value) for value in values]


def _sorted_distinct(values: Sequence[str]) -> list[str]:
    """Sorts the values that are not empty: naturally if they are few enough to be shown as groups."""
    distinct = list(dict.fromkeys(value for value in with_progress(values) if value))
    if len(distinct) > MOST_GROUPS:
        return sorted(distinct)
    return sorted(distinct, key=natural_sort_key)


def natural_sort_key(value: str) -> list[str | int]:
    """Puts B2 before B10."""
    # Splitting on a captured pattern leaves the runs of digits at the odd positions.
    pieces = _DIGIT_RUN.split(value)
    return [int(piece) if position % 2 == 1 else piece for position, piece in enumerate(pieces)]


def looks_numeric(table: Table, column: int, missing: Sequence[str] = ()) -> bool:
    """Whether the first rows hold quantities. Codes such as 007 and 19-digit ids are names, not quantities."""
    missing_keys = {name_key(word) for word in missing}
    cells = [cell for cell in filled_sample(table, column) if not missing or name_key(cell) not in missing_keys]
    # A column of nothing but <50 and ≥50 names classes.
    if all(map(looks_like_limit, cells)):
        return False
    return all(looks_like_number(cell) and not _NUMERIC_CODE.fullmatch(cell) for cell in cells)


def read_slices(table: Table, column: int, decimal: str | None, missing: Sequence[str] = ()) -> Grouping:
    """Groups the rows by value or, for a column of many different numbers, into bands."""

    def read() -> Grouping:
        if looks_numeric(table, column, missing) and _has_too_many_values_to_list(table, column):
            try:
                numbers = read_numbers(table, column, decimal, missing).astype(float, copy=False)
                return group_into_bands(table.names[column], numbers)
            except InputError:
                pass  # A word further down makes it a column of names after all.
        return _read_slices_by_value(table, column)

    return table.cached(("slices", column, decimal, tuple(missing)), read)


def _seems_to_exceed(table: Table, column: int, most: int) -> bool:
    """A column that is already grouped needs no estimate, for which its text would have to be held."""
    if is_grouped(table, column) and len(read_categories(table, column).values) <= most:
        return False
    return estimate_distinct_values(table, column) > most


def _has_too_many_values_to_list(table: Table, column: int) -> bool:
    # The estimate is rough, so it decides only when it is far above the limit.
    if _seems_to_exceed(table, column, 3 * MOST_UNBANDED):
        return True
    return _count_filled_values(read_categories(table, column)) > MOST_UNBANDED


def _read_slices_by_value(table: Table, column: int) -> Grouping:
    name = table.names[column]
    # Counting in the database refuses a column of ids without first bringing them all into Python.
    if _seems_to_exceed(table, column, 2 * MOST_GROUPS):
        sql = f"SELECT count(DISTINCT c{column}) FROM {table.hold([column])}"
        check_group_count(name, int(table.database.scalar(sql)))
    grouping = read_categories(table, column)
    check_group_count(name, _count_filled_values(grouping))
    return grouping


def _count_filled_values(grouping: Grouping) -> int:
    """Counts a grouping's values, less the empty one that it always has."""
    return len(grouping.values) - 1


def id_sql(table: Table, columns: Sequence[int]) -> str:
    """SQL for a case's id, which is empty when the case has none. The pieces of a compound id are joined by " | "."""
    pieces = [_id_piece_sql(table, column) for column in columns]
    if len(pieces) == 1:
        return pieces[0]
    all_are_empty = f"concat({', '.join(pieces)}) = ''"
    escaped_pieces = ", ".join(f"replace({piece}, '|', '||')" for piece in pieces)
    return f"CASE WHEN {all_are_empty} THEN '' ELSE concat_ws(' | ', {escaped_pieces}) END"


def _id_piece_sql(table: Table, column: int) -> str:
    text = table.trimmed_sql(column)
    if table.types[column] in ("DOUBLE", "FLOAT"):
        # pandas turns whole-number ids into floats as soon as one is missing.
        return rf"regexp_replace({text}, '\.0$', '')"
    return text


def id_hashes(table: Table, columns: Sequence[int]) -> Ints:
    """Hashes each row's id. A row without an id gets 0."""
    ids = f"SELECT {id_sql(table, columns)} AS id FROM {table.hold(columns)}"
    return table.database.arrays(f"SELECT CASE WHEN id = '' THEN 0::UBIGINT ELSE hash(id) END FROM ({ids})")[0]
