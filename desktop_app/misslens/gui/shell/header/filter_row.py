"""The row filters in force."""

from functools import partial

from PySide6.QtWidgets import QWidget

from misslens.gui.dialogs.ids import DialogId
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import Chip, link
from misslens.gui.widgets.controls import (
    clear_layout,
    elided_label,
    menu_text,
    row,
)
from misslens.reports.content.words import wording
from misslens.settings.settings import Settings

_MAX_FILTER_BUTTONS = 3
_MAX_FILTER_LENGTH = 40
"""In characters."""


class FilterRow(QWidget):
    """A button for each row filter, which removes it. Hidden when there is none."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._shown_filters: list[str] = []
        self._filter_buttons = row()
        self.setLayout(row(elided_label("Rows kept", "muted"), self._filter_buttons, None))

    def draw(self, settings: Settings) -> None:
        filters = wording.filters_in_force(settings)
        if filters != self._shown_filters:
            self._shown_filters = filters
            self._replace_filter_buttons(filters)
        self.setVisible(bool(filters))

    def _replace_filter_buttons(self, filters: list[str]) -> None:
        clear_layout(self._filter_buttons)
        for position, text in enumerate(filters[:_MAX_FILTER_BUTTONS]):
            title = f"{menu_text(text, _MAX_FILTER_LENGTH)}  ✕"
            chip = Chip(title, "accent", partial(self._remove_filter, position), f"Remove {text}")
            self._filter_buttons.addWidget(chip)
        left_out = len(filters) - _MAX_FILTER_BUTTONS
        if left_out > 0:
            self._filter_buttons.addWidget(
                link(f"{left_out} more…", partial(self._workspace.dialog_wanted.emit, DialogId.ROWS_AND_TIME))
            )

    def _remove_filter(self, position: int) -> None:
        """The position counts the conditions on columns first, and then the bounds on time."""
        settings = self._workspace.settings
        conditions = settings.where
        if position < len(conditions):
            self._workspace.change({"where": conditions[:position] + conditions[position + 1 :]})
        else:
            time_bounds = [name for name in ("from_", "until", "warm_up", "mature_after") if getattr(settings, name)]
            self._workspace.change({time_bounds[position - len(conditions)]: None})
