"""The ways to add a detector: the columns that look like scores, and files."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QBoxLayout, QMenu, QWidget

from misslens.analysis.explaining.describing_columns import columns_without_role
from misslens.analysis.explaining.other_scores import other_score_columns
from misslens.core.formatting import quoted
from misslens.evaluation.comparison.names import MAIN_FILE, column_in
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.state.adding_detectors import add_column, add_file
from misslens.gui.state.jobs import Lane
from misslens.gui.state.kept_result import KeptResult
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets import files
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.controls import button, clear_layout, menu_text, popup_menu

_MOST_BUTTONS = 3
_MAX_NAME_LENGTH = 24


class DetectorAdding:
    """Buttons for the first detector, and a link with a menu for each further one."""

    def __init__(self, workspace: Workspace, starts: QBoxLayout, on_columns_found: Callable[[], None]) -> None:
        self._workspace = workspace
        self._starts = starts
        self._columns: KeptResult[list[str]] = KeptResult(workspace.jobs, Lane.OTHER_SCORES, "", on_columns_found)
        self._score_columns: list[str] = []
        self._other_columns: list[str] = []
        self.link = link("Add…", self._show_menu, "Add a detector, from a column or a file")
        self._build_buttons()

    def draw(self, evaluation: ScoredEvaluation) -> None:
        loaded = self._workspace.loaded
        if loaded is None:
            return
        found = self._columns.get(loaded.dataset, partial(other_score_columns, loaded)) or []
        in_use = _columns_in_use(evaluation)
        unused = [name for name in found if name not in in_use]
        others = [name for name in columns_without_role(loaded) if name not in in_use and name not in found]
        if (unused, others) != (self._score_columns, self._other_columns):
            self._score_columns = unused
            self._other_columns = others
            self._build_buttons()

    def _build_buttons(self) -> None:
        clear_layout(self._starts)
        names = self._score_columns
        for name in names[:_MOST_BUTTONS]:
            text = menu_text(f"Compare with {quoted(name, _MAX_NAME_LENGTH)}")
            self._starts.addWidget(button(text, partial(add_column, self._workspace, name), name))
        if len(names) > 1:
            text = "Compare with both" if len(names) == 2 else f"Compare with all {len(names)}"
            self._starts.addWidget(button(text, self._add_all_columns, ", ".join(names)))
        if not names and self._other_columns:
            picker = button("Compare with a column…", lambda: self._show_columns(picker))
            self._starts.addWidget(picker)
        self._starts.addWidget(button("Compare with a file…", self._add_file))

    def _show_menu(self) -> None:
        menu = popup_menu(self.link)
        self._offer(self._score_columns, menu)
        if self._other_columns:
            self._offer(self._other_columns, menu.addMenu("Another column" if self._score_columns else "A column"))
        menu.addAction("A file…", self._add_file)
        menu.popup(self.link.mapToGlobal(self.link.rect().bottomLeft()))

    def _show_columns(self, picker: QWidget) -> None:
        # The buttons are built anew when a detector is added, so the menu belongs to the link.
        menu = popup_menu(self.link)
        self._offer(self._other_columns, menu)
        menu.popup(picker.mapToGlobal(picker.rect().bottomLeft()))

    def _offer(self, columns: list[str], menu: QMenu) -> None:
        for name in columns:
            menu.addAction(menu_text(name), partial(add_column, self._workspace, name))

    def _add_all_columns(self) -> None:
        """The main detector may be in a file of its own, whose columns could have the same names."""
        names = self._score_columns
        if self._workspace.settings.compare_file:
            names = [column_in(name, MAIN_FILE) for name in names]
        self._workspace.change({"compare": names})

    def _add_file(self) -> None:
        loaded = self._workspace.loaded
        near = loaded.path if loaded else None
        for path in files.ask_files_to_open(self.link.window(), "Other detectors' scores", near):
            add_file(self._workspace, path)


def _columns_in_use(evaluation: ScoredEvaluation) -> set[str | None]:
    """Those of the main file."""
    detectors = [scores.detector for scores in evaluation.split.dataset.detectors]
    return {detector.score for detector in detectors if detector.file is None}
