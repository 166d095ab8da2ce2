"""Recognising columns of ids and of row numbers."""

import re

from misslens.core.text import looks_like_date
from misslens.reading.columns.candidates import best_candidates
from misslens.reading.columns.column_profile import ColumnProfile, profile_columns
from misslens.reading.columns.role_names import (
    ID_WORDS,
    NUMBERED_CASE,
    SCORE_WORDS,
    SUBSTANCE_WORDS,
)
from misslens.reading.engine.table import Table

_PANDAS_INDEX_NAME = re.compile(r"Unnamed: \d+|__index_level_\d+__")
_PATH_OR_URL = re.compile(r"\w+://\S+|.*\w\.[A-Za-z][A-Za-z0-9]{1,4}|[^\s/\\]*([/\\][^\s/\\]+)+")
_DECIMAL = re.compile(r"-?\d*\.\d*[1-9]\d*")
_LEAST_DISTINCT_SHARE_OF_IDS = 0.95
_LONGEST_PATH = 2000


def guess_id(table: Table) -> str | None:
    """The name of the first id column. Row numbers are no id: they name another case once the data is reordered."""
    eligible = [column for column in profile_columns(table) if not is_row_index(table, column.index)]
    candidates = best_candidates(eligible, [_holds_ids_and_is_named_id, _holds_ids, _holds_case_numbers])
    if not candidates and not table.has_column("id"):
        candidates = best_candidates(eligible, [_holds_distinct_paths])
    if not candidates:
        return None
    return table.names[candidates[0]]


def is_id_like(table: Table, column: int) -> bool:
    """Whether the column holds ids or row numbers."""
    profile = ColumnProfile(table, column)
    return is_row_index(table, column) or _holds_ids(profile) or _holds_case_numbers(profile)


def is_row_index(table: Table, column: int) -> bool:
    """Whether the column holds the row numbers that R and pandas write ahead of the data."""
    name = table.names[column]
    if _PANDAS_INDEX_NAME.fullmatch(name):
        return True
    is_only_unnamed_column = column == 0 and table.unnamed_columns == {0}
    if not is_only_unnamed_column and name != "index":
        return False
    return all(cell.strip().isdigit() for cell in table.column_sample(column))


def _holds_ids_and_is_named_id(column: ColumnProfile) -> bool:
    return column.name_is("id") and _holds_ids(column)


def _holds_ids(column: ColumnProfile) -> bool:
    if not column.name_has(ID_WORDS) or column.name_has(SCORE_WORDS):
        return False
    is_measured = column.name_has(SUBSTANCE_WORDS) and any(_DECIMAL.fullmatch(cell.strip()) for cell in column.cells)
    return not is_measured and _is_mostly_distinct(column)


def _holds_case_numbers(column: ColumnProfile) -> bool:
    return column.name_is(NUMBERED_CASE) and _is_mostly_distinct(column)


def _is_mostly_distinct(column: ColumnProfile) -> bool:
    return len(set(column.cells)) >= _LEAST_DISTINCT_SHARE_OF_IDS * len(column.cells)


def _holds_distinct_paths(column: ColumnProfile) -> bool:
    """File names, paths or URLs, and a different one on every row."""
    cells = column.cells
    if len(set(cells)) < max(2, len(cells)):
        return False
    return all(_is_path_or_url(cell.strip()) for cell in cells)


def _is_path_or_url(text: str) -> bool:
    if len(text) > _LONGEST_PATH or looks_like_date(text) or "@" in text.partition("/")[0]:
        return False
    return any(character.isalpha() for character in text) and bool(_PATH_OR_URL.fullmatch(text))
