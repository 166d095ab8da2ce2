"""The header's control for a project's runs."""

from functools import partial

from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy

from misslens.core.formatting import quoted
from misslens.core.text import shortened_in_middle
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.controls import menu_text, scaled_font, tooltip_text

_MAX_NAME_LENGTH = 32


class RunPicker(QPushButton):
    """Names the open run, and its menu leads to the others. It shows once there are two."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.setAccessibleName("Run")
        self.setAutoDefault(False)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.runs_menu = QMenu(self)
        self.runs_menu.setFont(self.font())
        self.runs_menu.aboutToShow.connect(self._list_runs)
        self._one_of_them = QActionGroup(self)
        self.removal_menu = QMenu("Remove a run", self)
        self.removal_menu.setFont(self.font())
        self.setFont(scaled_font(self.font(), bold=True))
        self.setMenu(self.runs_menu)
        self.hide()

    def draw(self) -> None:
        project = self._workspace.analysis.project
        loaded = self._workspace.loaded
        self.setVisible(project is not None and loaded is not None and len(project.runs) > 1)
        if project is not None and loaded is not None:
            self.setText(menu_text(shortened_in_middle(project.run.name, _MAX_NAME_LENGTH)))
            self.setToolTip(tooltip_text(f"This run is {loaded.path or loaded.name}"))

    def _list_runs(self) -> None:
        workspace = self._workspace
        project = workspace.analysis.project
        assert project is not None
        menu = self.runs_menu
        menu.clear()
        self.removal_menu.clear()
        for run in reversed(project.runs):
            title = menu_text(run.name)
            action = menu.addAction(title, partial(workspace.run_wanted.emit, run, None))
            self._one_of_them.addAction(action)
            action.setCheckable(True)
            action.setChecked(run.id == project.run.id)
            self.removal_menu.addAction(f"{title}…", partial(workspace.run_unwanted.emit, run))
        menu.addSeparator()
        menu.addAction("Add next run…", partial(workspace.dialog_wanted.emit, DialogId.NEXT_RUN))
        rename = menu_text(f"Rename {quoted(project.run.name, _MAX_NAME_LENGTH)}…")
        menu.addAction(rename, partial(workspace.dialog_wanted.emit, DialogId.RUN_NAME))
        menu.addMenu(self.removal_menu)
