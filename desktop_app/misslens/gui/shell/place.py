"""Where the analyst is in the window, as far as that means the same in another run."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QWidget

from misslens.gui.pages.breakdown.page import BreakdownPage
from misslens.gui.pages.compare.page import ComparePage
from misslens.gui.pages.review.page import ReviewPage


def place_on(page: QWidget) -> Callable[[Any], None]:
    """Returns what brings a new page of the same kind to where this one is. It holds on to none of the data."""
    if isinstance(page, ReviewPage):
        # A group is numbered within its run.
        selection = replace(page.selection, group=None)
        return lambda new_page: new_page.select(selection)
    if isinstance(page, BreakdownPage):
        by = page.switch.key
        column = page.by_column.column_picker.key
        return lambda new_page: new_page.look_at(by, column)
    if isinstance(page, ComparePage) and page.shown_source is not None:
        kind = type(page.shown_source)
        return lambda new_page: new_page.show_source(kind)
    return lambda _new_page: None
