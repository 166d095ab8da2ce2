"""Adds, opens, renames and removes the runs of the open project."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from misslens.analysis.plan import is_project
from misslens.analysis.runs.file_series import in_same_series
from misslens.analysis.runs.next_run import AddedRun
from misslens.core.errors import InputError, Question
from misslens.core.formatting import quoted
from misslens.gui.dialogs import messages
from misslens.gui.dialogs.importing.next_run_dialog import NextRunDialog
from misslens.gui.pages.ids import PageId
from misslens.gui.shell.opener import Opener
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.controls import commit_typing
from misslens.project.runs import Run
from misslens.project.store import Project
from misslens.project.stored_paths import real_path
from misslens.review.selection import Selection

_REMOVAL = "Its files are not touched. Its reviews stay in the project, and count again if its file is added again."


class RunCommands(QObject):
    """Another run opens as other data does, so nothing that can be undone outlasts the switch."""

    def __init__(
        self, parent: QWidget, workspace: Workspace, opener: Opener, way_back: Callable[[], Callable[[], None]]
    ) -> None:
        """`way_back` notes the analyst's place, and returns what leads back there."""
        super().__init__(parent)
        self._window = parent
        self._workspace = workspace
        self._opener = opener
        self._way_back = way_back
        workspace.run_wanted.connect(self._open_run)
        workspace.run_unwanted.connect(self._ask_to_remove)

    @property
    def _project(self) -> Project:
        project = self._workspace.analysis.project
        assert project is not None, "the commands are offered only for open data"
        return project

    def add(self, data: Path | None = None) -> None:
        """Saves first, since the run is read under what the project holds."""
        commit_typing()
        error = self._workspace.save_before_leaving()
        if error is not None:
            self._workspace.refused.emit(error)
            return
        dialog = NextRunDialog(self._window, self._workspace, self._project, data)
        dialog.added.connect(self._open_added)
        dialog.open()

    def _open_added(self, added: AddedRun) -> None:
        def show_change() -> None:
            if self._workspace.settings.score:
                self._workspace.page_wanted.emit(PageId.COMPARE)
            self._workspace.announced.emit(" ".join([f"Added the run {quoted(added.project.run.name)}.", *added.notes]))

        self._opener.open_read(added.loaded, added.project, then=show_change)

    def open_or_offer(self, dropped: Path) -> None:
        """Asks first, if the file may well be meant as the next run."""
        if not self._could_follow(dropped):
            self._opener.open(dropped)
            return
        choices = [("Add it as the next run…", {"next_run": dropped}), ("Open it by itself", {"open": dropped})]
        self._workspace.refused.emit(Question(f"Is {dropped.name} the next run of this project?", "", choices))

    def _could_follow(self, path: Path) -> bool:
        project = self._workspace.analysis.project
        if project is None or self._workspace.loaded is None or is_project(path):
            return False
        known = [run.data_path for run in project.runs if run.data_path is not None]
        if real_path(path) in known:
            return False
        return len(project.runs) > 1 or any(in_same_series(path, data) for data in known)

    def _open_run(self, run: Run, selection: Selection | None) -> None:
        """It opens on these cases, or else where the analyst is now."""
        show_cases = partial(self._workspace.cases_wanted.emit, selection, None)
        if run.id != self._project.run.id:
            self._opener.open_run(self._project, run, self._way_back() if selection is None else show_cases)
        elif selection is not None:
            show_cases()

    def ask_for_name(self) -> None:
        rename = partial(self._change, partial(self._project.rename_run, self._project.run))
        messages.ask_name(self._window, "Rename the run", "Its name:", rename, [self._project.run.name])

    def _ask_to_remove(self, run: Run) -> None:
        text = f"Remove the run {quoted(run.name)} from this project?\n\n{_REMOVAL}"
        message = QMessageBox(QMessageBox.Icon.NoIcon, "Remove a run", text, parent=self._window)
        message.setTextFormat(Qt.TextFormat.PlainText)
        message.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        remove = message.addButton("Remove", QMessageBox.ButtonRole.DestructiveRole)
        message.setDefaultButton(message.addButton("Cancel", QMessageBox.ButtonRole.RejectRole))
        remove.clicked.connect(lambda: self._remove(run))
        message.open()

    def _remove(self, run: Run) -> None:
        project = self._project
        # A run that is left alone is opened anew, since its threshold may be free again.
        if run.id != project.run.id and len(project.runs) > 2:
            self._change(project.remove_run, run)
            return
        self._workspace.save()
        if self._workspace.attempt(partial(project.remove_run, run)):
            self._opener.open(project.path, then=self._way_back())

    def _change(self, write: Callable[..., None], argument: Run | str) -> None:
        """The open data stays, and is set against whichever run is now before it."""
        workspace = self._workspace
        try:
            write(argument)
        except InputError as error:
            messages.show_message(self._window, "Not changed", str(error))
        else:
            workspace.put(workspace.changes.latest, loaded=workspace.loaded)
