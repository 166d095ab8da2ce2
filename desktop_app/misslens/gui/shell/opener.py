"""From a path, a sample, the clipboard or a DataFrame to an open analysis. Until then the old one stays."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QWidget

from misslens.analysis.analysis import Analysis
from misslens.analysis.choices.proposals import mapping_to_remember
from misslens.analysis.connecting import Unconfirmed
from misslens.analysis.opening import (
    FirstLook,
    PendingImport,
    open_for_window,
    open_typed_matrix,
    save_pasted_table,
    with_own_project,
)
from misslens.core.addresses import DatabaseTable, Login
from misslens.core.errors import InputError
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.dialogs.importing.data_dialog import DataDialog
from misslens.gui.dialogs.importing.database_dialog import ask_for_table, ask_to_confirm
from misslens.gui.shell.filling_in import FillingIn
from misslens.gui.shell.recent_files import recent_entry
from misslens.gui.shell.samples import Sample
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets import files
from misslens.gui.widgets.controls import commit_typing
from misslens.project.runs import Location, Run, resolved
from misslens.project.store import Project
from misslens.reading.inputs import Inputs
from misslens.reading.loading import LoadedData
from misslens.reading.locations import location_of
from misslens.reading.sources import DataSource, FileSource, FrameSource, SourceLike, as_source
from misslens.reading.warehouse.databases import DatabaseSource
from misslens.resources import resource
from misslens.settings.settings import FILE_LISTS, FILES

_COMPARED_STEM_LENGTH = 80


class Opener(QObject):
    """The window's commands that replace the open analysis, or take it back to the import step."""

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent)
        self._window = parent
        self._workspace = workspace
        self._asked_run: object = None
        """The run that was last asked for, which is the one to locate if its data has moved."""
        self._frames: dict[tuple[Path, str], SourceLike] = {}
        """By project and run id. A project has no way back to a DataFrame."""
        self._filling_in = FillingIn(workspace, self._add_to_recent, self._begin_import)

    def open(
        self,
        data: SourceLike,
        options: Mapping[str, Any] | None = None,
        *,
        defaults: Mapping[str, Any] | None = None,
        moved_to: Location = None,
        then: Callable[[], None] | None = None,
    ) -> None:
        """`defaults` serve only when there is no project yet. `moved_to` is where a project's data is now.

        `then` is called once the data is shown, unless it needed the import step or a first look.
        """
        self._asked_run = (options or {}).get("run")
        commit_typing()
        open_later = partial(self.open, data, options, defaults=defaults, moved_to=moved_to, then=then)
        if self._workspace.puts_off_leaving(open_later):
            return
        self._workspace.save()
        source = as_source(data)
        description = "Opening the DataFrame" if isinstance(source, FrameSource) else f"Opening {source.name}"
        if source.path is not None:
            description = f"Opening {recent_entry(source.path).name}"
            source = FileSource(source.path.absolute())
        recall = self._workspace.preferences.mapping
        work = partial(
            open_for_window, source, options or {}, defaults=defaults or {}, moved_to=moved_to, recall_mapping=recall
        )
        confirm = partial(self._confirm_or_refuse, source, options or {}, then)
        self._workspace.jobs.start(Lane.OPEN, description, work, partial(self._on_opened, then=then), confirm)

    def open_database(
        self, login: Login | None = None, table_name: str | None = None, options: Mapping[str, Any] | None = None
    ) -> None:
        dialog = ask_for_table(self._window, self._workspace, login, table_name)
        dialog.chosen.connect(partial(self.open, options=options))

    def _confirm_or_refuse(
        self, project: DataSource, options: Mapping[str, Any], then: Callable[[], None] | None, error: InputError | None
    ) -> None:
        """If the analyst names another table than the project's, that is where its data is now."""

        def open_confirmed(source: DatabaseSource) -> None:
            self.open(project, {**options, "connect": source.login}, moved_to=source.place, then=then)

        if isinstance(error, Unconfirmed):
            ask_to_confirm(self._window, self._workspace, error.table).chosen.connect(open_confirmed)
        elif error is not None:
            self._workspace.refused.emit(error)

    def open_run(self, project: Project, run: Run, then: Callable[[], None]) -> None:
        frame = self._frames.get((project.path, run.id))
        if frame is None:
            self.open(project.path, {"run": run, "connect": project.login}, then=then)
        else:
            self.open(frame, {"project": project.path, "run": run}, then=then)

    def open_read(self, loaded: LoadedData, project: Project | None, then: Callable[[], None] | None = None) -> None:
        """Opens data that has been read already, and takes over its inputs."""

        def on_failed(error: InputError | None) -> None:
            self._abandon(loaded.inputs)
            if error is not None:
                self._workspace.refused.emit(error)

        work = partial(with_own_project, loaded, project)
        on_opened = partial(self._on_opened, then=then)
        self._workspace.jobs.start(Lane.OPEN, f"Opening {loaded.name}", work, on_opened, on_failed)

    def browse(self, *, folder: bool = False) -> None:
        last_opened = next(iter(self._workspace.preferences.recent), None)
        if folder:
            path = files.ask_folder(self._window, title="Open a folder of part files", near=last_opened)
        else:
            path = files.ask_file_to_open(self._window, title="Open", near=last_opened)
        if path:
            self.open(path)

    def reload(self) -> None:
        """Reads the data anew, for when it has been exported again."""
        project = self._workspace.analysis.project
        loaded = self._workspace.loaded
        if project is None or loaded is None:
            return
        options: dict[str, Any] = {"run": project.run} if len(project.runs) > 1 else {}
        location = resolved(location_of(loaded.source))
        if project.login is not None:
            options["connect"] = project.login
        if location is not None and location == project.run.location:
            self.open(project.path, options)
        else:
            self.open(loaded.source, {**options, "project": project.path})

    def locate(self, project: Path) -> None:
        path = files.ask_file_to_open(self._window, "Where is the data now?", project)
        if path:
            self.open(project, {"run": self._asked_run}, moved_to=path)

    def open_sample(self, sample: Sample) -> None:
        folder = resource("samples")
        options = sample.options
        one_file = {name: folder / options[name] for name in FILES if name in options}
        several_files = {name: [folder / each for each in options[name]] for name in FILE_LISTS if name in options}
        self.open(folder / sample.file, defaults=options | one_file | several_files)

    def paste(self) -> None:
        text = QGuiApplication.clipboard().text()
        self._workspace.attempt(lambda: self.open(save_pasted_table(text)))

    def type_matrix(self, options: Mapping[str, Any] | None = None) -> None:
        if not self._workspace.puts_off_leaving(partial(self.type_matrix, options)):
            self._workspace.attempt(lambda: self._workspace.open(open_typed_matrix(options or {})))

    def save_as(self, path: Path) -> None:
        commit_typing()

        def save_and_open() -> None:
            copy = self._workspace.analysis.save_copy(path)
            self.open(path, {"run": copy.run, "connect": copy.login})

        self._workspace.attempt(save_and_open)

    def revise(self, tab: DialogId) -> None:
        """Shows the import step again, for the open data."""
        workspace = self._workspace
        if workspace.loaded is None:
            return
        inputs = workspace.loaded.inputs
        dialog = DataDialog(self._window, workspace, inputs, workspace.changes.latest, is_new=False, tab=tab)
        dialog.chosen.connect(self._apply_revision)
        dialog.open()

    def _apply_revision(self, loaded: LoadedData, is_direction_given: bool) -> None:
        self._remember_mapping(loaded, with_direction=is_direction_given)
        self._workspace.put(loaded.settings, loaded=loaded)

    def _on_opened(self, result: Analysis | FirstLook | PendingImport, then: Callable[[], None] | None = None) -> None:
        # A dialog opened while this was loading is about the data that is now replaced.
        for dialog in self._window.findChildren(QDialog):
            if dialog.isVisible():
                dialog.reject()
        if isinstance(result, PendingImport):
            self._begin_import(result)
            return
        if isinstance(result, FirstLook):
            self._filling_in.show(result)
            return
        if result.project is not None and result.loaded is not None and location_of(result.loaded.source) is None:
            self._frames[result.project.path, result.project.run.id] = result.loaded.source
        self._add_to_recent(result)
        self._workspace.open(result)
        # The analyst may first be asked about work that could not be saved.
        if then is not None and self._workspace.analysis.project is result.project:
            then()

    def _add_to_recent(self, analysis: Analysis) -> None:
        recent_path = _path_for_recent_list(analysis)
        if recent_path is not None:
            self._workspace.preferences.add_recent(recent_path)

    def _begin_import(self, pending: PendingImport) -> None:
        is_new = pending.project is None
        dialog = DataDialog(self._window, self._workspace, pending.inputs, pending.settings, is_new=is_new)
        dialog.chosen.connect(partial(self._finish_import, pending))
        dialog.rejected.connect(partial(self._abandon, pending.inputs))
        dialog.open()

    def _finish_import(self, pending: PendingImport, loaded: LoadedData, is_direction_given: bool) -> None:
        self._remember_mapping(loaded, with_direction=is_direction_given)
        self.open_read(loaded, pending.project)

    def _abandon(self, inputs: Inputs) -> None:
        self._workspace.jobs.run_after_current_jobs(inputs.close)

    def _remember_mapping(self, loaded: LoadedData, *, with_direction: bool) -> None:
        if loaded.settings.qrels:
            return
        mapping = mapping_to_remember(loaded, with_direction=with_direction)
        self._workspace.preferences.remember_mapping(mapping.columns, mapping.settings)


def _path_for_recent_list(analysis: Analysis) -> Path | None:
    """The data file, or else its project if that has several runs or a name of its own.

    None for samples and DataFrames.
    """
    project = analysis.project
    if project is not None and isinstance(project.run.location, DatabaseTable):
        return project.path
    data_path = analysis.loaded.path if analysis.loaded else None
    if data_path is None or data_path.is_relative_to(resource("samples")):
        return None
    if project is not None and len(project.runs) > 1:
        return project.path
    if project is None or project.path.stem.startswith(data_path.stem[:_COMPARED_STEM_LENGTH]):
        return data_path
    return project.path
