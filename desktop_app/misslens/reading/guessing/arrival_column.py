"""Tells a column that says when each label arrived from one that says when each row happened."""

from misslens.reading.columns import roles
from misslens.reading.columns.column_profile import ColumnProfile
from misslens.reading.columns.role_names import TIME_WORDS
from misslens.reading.engine.table import Table

_ARRIVAL_WORDS = r"label(l?ed)?|chargeback|cb|disputed?|annotated|outcome|verdict"
_POSSIBLE_ARRIVAL_WORDS = rf"{_ARRIVAL_WORDS}|reported|confirmed|reviewed"
"""Some of these can also date the row itself."""


def guess_label_time(table: Table, row_time: str | None) -> str | None:
    """The only column that is named like chargeback_date or labelled_at, if another can date the rows."""
    columns = [column for column in table.all_columns if _is_time_named(table, column, _POSSIBLE_ARRIVAL_WORDS)]
    names = [table.names[column] for column in columns if table.names[column] != row_time]
    if len(names) != 1 or not (row_time or row_time_candidates(table, names[0])):
        return None
    return names[0]


def row_time_candidates(table: Table, label_time: str | None) -> list[int]:
    """The columns that could be the time of each row."""
    candidates = [column for column in roles.time_candidates(table) if table.names[column] != label_time]
    return [column for column in candidates if not _is_time_named(table, column, _ARRIVAL_WORDS)] or candidates


def _is_time_named(table: Table, column: int, words: str) -> bool:
    """Positives are rare, so the first rows may have no date to go by."""
    profile = ColumnProfile(table, column)
    if not profile.name_has(words):
        return False
    return roles.is_time_like(table, column) or (not profile.values and profile.name_has(TIME_WORDS, "on"))
