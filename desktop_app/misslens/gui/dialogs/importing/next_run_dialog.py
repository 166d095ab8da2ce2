"""Asks for the files of a project's next run, and adds it."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QFormLayout, QLayout, QLineEdit, QProgressBar, QWidget

from misslens.analysis.runs.next_run import AddedRun, add_run_from, chooses_its_threshold, suggested_run_name
from misslens.analysis.runs.next_run_settings import next_run_settings
from misslens.core.addresses import DatabaseTable
from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.gui.dialogs.fields import as_question, tab_named_in
from misslens.gui.dialogs.importing.data_dialog import DataDialog
from misslens.gui.dialogs.importing.database_dialog import ask_for_table
from misslens.gui.dialogs.importing.run_files import RunFiles
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.controls import column, label, ok_and_cancel, row, with_accessible_name
from misslens.gui.widgets.question import QuestionBox
from misslens.project.store import Project
from misslens.reading.inputs import Inputs
from misslens.reading.loading import LoadedData
from misslens.reading.sources import DataSource, FileSource
from misslens.reading.warehouse.databases import DatabaseSource
from misslens.settings.settings import Settings

_WIDTH_IN_CHARACTERS = 90
_PROGRESS_WIDTH = 160


class NextRunDialog(QDialog):
    """It stays open until the run is stored. Whatever reading the files asks is answered in it."""

    added = Signal(object)
    """Carries the `AddedRun`, whose inputs the receiver must close."""

    def __init__(self, parent: QWidget, workspace: Workspace, project: Project, data: Path | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Add next run")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._window = parent
        self._workspace = workspace
        self._project = project
        self._inputs: Inputs | None = None
        self._table: DatabaseSource | None = None
        """The next run's data, unless that is a file."""
        self._answers: dict[str, Any] = {}
        """They hold for the files that they were given about."""

        self._form = QFormLayout()
        self._form.setLabelAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.files = RunFiles(self._form, project, self._take_other_files)
        self.name = with_accessible_name(QLineEdit(), "Name")
        self._form.addRow("Name", self.name)
        self.question = QuestionBox()
        self.question.answered.connect(self._answer)
        self._progress = with_accessible_name(QProgressBar(maximum=0, textVisible=False), "Reading")
        self._progress.setFixedWidth(_PROGRESS_WIDTH)
        self.more = link("Data settings…", self._begin_import_step, "For another layout, other labels or a time span")
        self.database = link("A database table…", self._ask_for_table)
        buttons, self.ok = ok_and_cancel("Add", self._begin, self.reject)

        intro = label(_intro(project, workspace.settings), "muted", wrap=True)
        intro.setMinimumWidth(self.fontMetrics().averageCharWidth() * _WIDTH_IN_CHARACTERS)
        foot = row(self.more, self.database, None, self._progress, buttons)
        layout = column(intro, self._form, self.question, foot, margin=16, spacing=12)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        follows_table = isinstance(project.runs[-1].location, DatabaseTable)
        self.database.setVisible(follows_table)
        if follows_table:
            self.files.data_field.entry.setPlaceholderText("a file, or else choose a database table below")
        self._show_reading(False)
        self.files.propose(workspace.jobs, data)

    def done(self, result: int) -> None:
        self._workspace.jobs.drop(Lane.NEXT_RUN)
        self._close_inputs()
        super().done(result)

    @property
    def _source(self) -> DataSource | None:
        return self._table if self.files.data is None else FileSource(self.files.data)

    def _ask_for_table(self) -> None:
        dialog = ask_for_table(self, self._workspace, login=self._project.login)
        dialog.chosen.connect(self._take_table)

    def _take_table(self, table: DatabaseSource) -> None:
        self._table = table
        self.files.data_field.show_path(None)
        self.files.data_field.entry.setPlaceholderText(f"the table {table.name}")
        self._take_other_files()

    def _take_other_files(self) -> None:
        self._answers = {}
        self.question.hide()
        source = self._source
        self.name.setPlaceholderText(suggested_run_name(self._project, source) if source else "")
        self._show_reading(False)

    def _show_reading(self, is_reading: bool) -> None:
        self._progress.setVisible(is_reading)
        self.files.set_enabled(not is_reading)
        self.name.setEnabled(not is_reading)
        for control in (self.ok, self.more):
            control.setEnabled(not is_reading and self._source is not None)

    def _open_inputs(self) -> Inputs:
        """Afresh, since the file may have been mended after an error."""
        self._close_inputs()
        assert self._source is not None
        self._inputs = Inputs(self._source)
        return self._inputs

    def _close_inputs(self) -> None:
        if self._inputs is not None:
            self._workspace.jobs.run_after_current_jobs(self._inputs.close)
            self._inputs = None

    @property
    def _options(self) -> dict[str, Any]:
        return self.files.options | self._answers

    def _begin(self) -> None:
        """It asks about changed columns afresh, so that a wrong answer can be taken back."""
        self._answers.pop("renamed", None)
        self._open_inputs()
        self._add()

    def _answer(self, options: Mapping[str, Any]) -> None:
        self._answers |= options
        self.files.show_options(options)
        self._add()

    def _add(self) -> None:
        assert self._inputs is not None
        self.question.hide()
        self._show_reading(True)
        name = self.name.text().strip() or None
        work = partial(add_run_from, self._project.path, self._inputs, self._options, name=name)
        description = f"Adding {self._inputs.source.name}"
        self._workspace.jobs.start(Lane.NEXT_RUN, description, work, self._hand_over, self._ask_about)

    def _hand_over(self, added: AddedRun) -> None:
        self._inputs = None
        self.accept()
        self.added.emit(added)

    def _ask_about(self, error: InputError | None) -> None:
        self._show_reading(False)
        if error is None:
            return
        text, choices = as_question(error)
        if not choices and tab_named_in(error) is not None:
            text += " That is under “Data settings”."
        self.question.ask(text, choices)

    def _begin_import_step(self) -> None:
        inputs = self._open_inputs()
        path = self._project.path
        options = self._options
        self._show_reading(True)

        def find_settings() -> Settings:
            return next_run_settings(Project(path), inputs.source, options)

        show = partial(self._show_import_step, inputs)
        self._workspace.jobs.start(Lane.NEXT_RUN, "", find_settings, show, self._ask_about)

    def _show_import_step(self, inputs: Inputs, settings: Settings) -> None:
        self._show_reading(False)
        self.hide()
        dialog = DataDialog(self._window, self._workspace, inputs, settings, is_new=False)
        dialog.ok.setText("Add")
        dialog.chosen.connect(partial(self._take_settings, settings))
        dialog.finished.connect(self._come_back)
        dialog.open()

    def _take_settings(self, offered: Settings, loaded: LoadedData, _is_direction_given: bool) -> None:
        before = offered.stated()
        after = loaded.settings.stated()
        self._answer({name: after.get(name) for name in before | after if before.get(name) != after.get(name)})

    def _come_back(self) -> None:
        self.open()


def _intro(project: Project, settings: Settings) -> str:
    latest = quoted(project.runs[-1].name)
    intro = f"The next data is read with these roles, costs, policy and causes, and set against {latest}."
    if chooses_its_threshold(settings):
        return f"{intro} The threshold is first fixed at its value there, so that the new run tests it."
    return intro
