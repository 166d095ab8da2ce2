"""Reading and working the Review page."""

from PySide6.QtCore import Qt


def cells(page, name):
    """A column of the queue from top to bottom, whether it is on screen or not."""
    table_spec = page.table.table_spec
    number = table_spec.heading.index(name)
    return [row[number] for row in table_spec.shown(table_spec.size)]


def marks(page):
    return cells(page, "")


def reviewed_ids(page):
    return [case_id for case_id, mark in zip(cells(page, "id"), marks(page), strict=True) if mark]


def shown_headings(page):
    return [page.table.table_spec.heading[number] for number in page.table.shown_columns]


def click_heading(analyst, page, name):
    analyst.click_cell(page.table, -1, page.table.table_spec.heading.index(name))


def enter(analyst, keys):
    """Types, and then presses Enter."""
    analyst.type(keys)
    analyst.press(Qt.Key.Key_Return)


def search(analyst, page, text):
    analyst.fill(page.search, text, Qt.Key.Key_Return)


def texts_of(flow):
    return [widget.text() for widget in flow.widgets]
