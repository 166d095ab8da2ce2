"""The dialog in which the analyst puts columns back into the search for patterns, or takes them out."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QGridLayout, QWidget

from misslens.analysis.explaining.describing_columns import columns_without_role
from misslens.analysis.explaining.weak_slices import TAKEN_OUT
from misslens.evaluation.slices.weak_slice_results import WeakSliceSearch
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.controls import box, button, column, label, menu_text, ok_and_cancel, row, scrolling

DEFAULT_COLUMNS = dict.fromkeys(("search_column", "search_also", "search_skip"))
_INTRO = (
    "Patterns are looked for in the ticked columns. Another detector's output, or a column that exists only "
    "because of the label, would explain every error and teach nothing."
)
# In pixels.
_WIDTH = 500
_MOST_LIST_HEIGHT = 380


class SearchColumnsDialog(QDialog):
    """A tick for each column that could be searched, with the reason beside those that were left out."""

    def __init__(self, parent: QWidget, workspace: Workspace, search: WeakSliceSearch) -> None:
        super().__init__(parent)
        self.setWindowTitle("Columns to search")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._workspace = workspace
        self._search = search
        assert workspace.loaded is not None, "a search is of data"
        other_outputs = workspace.loaded.score_columns - {workspace.settings.score}
        offered = {*columns_without_role(workspace.loaded), *other_outputs, *search.columns}
        self.ticks = {name: QCheckBox(menu_text(name, 36)) for name in workspace.loaded.columns if name in offered}

        ticks = box(self._lay_out_ticks())
        tick_area = scrolling(ticks)
        tick_area.setMinimumHeight(min(_MOST_LIST_HEIGHT, ticks.sizeHint().height()))
        buttons = ok_and_cancel("Search", self._apply, self.reject)
        self.ok = buttons.ok
        defaults = button("Use the &defaults", self._use_defaults)
        defaults.setAutoDefault(False)
        foot = row(defaults, None, buttons.button_box)
        self.setLayout(column(label(_INTRO, "muted", wrap=True), (tick_area, 1), foot, margin=16, spacing=10))
        self.setMinimumWidth(_WIDTH)
        workspace.opened.connect(self.reject)

    def _lay_out_ticks(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(20)
        grid.setColumnStretch(1, 1)
        for position, (name, tick) in enumerate(self.ticks.items()):
            reason = self._search.left_out.get(name, "")
            tick.setChecked(name in self._search.columns)
            tick.setAccessibleDescription(reason)
            tick.clicked.connect(self._enable_search)
            grid.addWidget(tick, position, 0)
            grid.addWidget(label(reason, "muted"), position, 1)
        grid.setRowStretch(len(self.ticks), 1)
        return grid

    def _enable_search(self) -> None:
        self.ok.setEnabled(any(tick.isChecked() for tick in self.ticks.values()))

    def _use_defaults(self) -> None:
        self._workspace.change(DEFAULT_COLUMNS)
        self.accept()

    def _apply(self) -> None:
        ticked = tuple(name for name, tick in self.ticks.items() if tick.isChecked())
        if ticked != self._search.columns:
            # The choice of columns is an option of the search, which a project must then ask for.
            self._workspace.change({**self._settings_for(ticked), "weak_slices": True})
        self.accept()

    def _settings_for(self, ticked: tuple[str, ...]) -> dict[str, tuple[str, ...] | None]:
        settings = self._workspace.settings
        if settings.search_column:
            return {**DEFAULT_COLUMNS, "search_column": ticked}
        put_back = {name.casefold() for name in settings.search_also}
        taken_out = [name for name, reason in self._search.left_out.items() if reason == TAKEN_OUT]
        by_default = [name for name in (*self._search.columns, *taken_out) if name.casefold() not in put_back]
        return {
            "search_also": tuple(name for name in ticked if name not in by_default),
            "search_skip": tuple(name for name in by_default if name not in ticked),
        }
