"""The columns in which sheets and exports hold a review, and how a cell lists several causes."""

import re
from collections.abc import Iterable, Sequence

from misslens.core.text import clean_text, name_key

SHEET_COLUMNS = ("id", "verdict", "cause", "note", "reviewer")
"""`cause` holds one cause, whatever signs its name has."""
OUTCOME_COLUMN = "outcome"

_LISTED_CAUSE = re.compile(r'\s*"(?P<quoted>(?:[^"]|"")*)"\s*(?=;|$)|(?P<plain>[^;]+)')


def review_column_name(name: str, source_columns: Iterable[str]) -> str:
    """The name of a column that is not among `SHEET_COLUMNS`. Unlike those, it gives way to the data's own column."""
    taken_keys = {name_key(column) for column in source_columns}
    while name in taken_keys:
        name = f"review_{name}"
    return name


def join_causes(causes: Sequence[str]) -> str:
    """With semicolons between them. A name that has one, or a quotation mark, is quoted as in CSV."""
    return "; ".join(map(_quoted_if_need_be, causes))


def split_causes(cell: str) -> list[str]:
    causes = [found["plain"] or found["quoted"].replace('""', '"') for found in _LISTED_CAUSE.finditer(cell)]
    return [cause for cause in map(clean_text, causes) if cause]


def _quoted_if_need_be(cause: str) -> str:
    if ";" not in cause and '"' not in cause:
        return cause
    doubled = cause.replace('"', '""')
    return f'"{doubled}"'
