"""Keeps what follows a short table close under it."""

from misslens.gui.widgets.table.view import TableView


def height_of_rows(table: TableView, row_count: int) -> int:
    """With the heading, and any bar for scrolling sideways."""
    scroll_bar = table.horizontalScrollBar()
    scroll_bar_height = scroll_bar.sizeHint().height() if scroll_bar.maximum() else 0
    return table.horizontalHeader().sizeHint().height() + row_count * table.row_height + scroll_bar_height


def fit_height_to_rows(table: TableView, most_rows: int) -> None:
    table.setFixedHeight(height_of_rows(table, min(table.table_spec.size, most_rows)))
