"""What the readers of both kinds of list share."""

from misslens.reading.engine.table import Table


def is_typed_list(table: Table, column: int) -> bool:
    """Whether the column holds lists as such, and not as text."""
    return table.types[column].endswith("]")


def item_or_stray_sql(parsed: str, item: str, cell: str) -> str:
    """SQL for an item's text, or for the whole cell where that is no list, so that it is reported and not dropped.

    A lone number is marked, or it would pass for each of the items.
    """
    stray = f"CASE WHEN regexp_matches({cell}, '[0-9]') THEN {cell} || ' (not a list)' ELSE {cell} END"
    return f"CASE WHEN {parsed} IS NULL THEN {stray} ELSE {item} END"
