"""The fields for a next run's files: its data, and one for each file that the run before joins to its own."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from misslens.analysis.runs.file_series import next_in_series
from misslens.gui.state.jobs import Jobs, Lane
from misslens.gui.widgets import files
from misslens.gui.widgets.controls import button, row, with_accessible_name
from misslens.project.runs import INHERITED_SETTINGS
from misslens.project.store import Project
from misslens.settings.settings import FILE_LISTS
from misslens.typed_paths import typed_path

_JOINED_FILES = {"labels": "Labels", "incidents": "Incident log", "qrels": "Judgements", "compare_file": "Other scores"}
"""The title of each setting's field."""


class FileField(QWidget):
    """A path to type or to browse for, which takes the place of a file of the run before."""

    def __init__(self, title: str, before: Path | None, on_edited: Callable[[], None]) -> None:
        super().__init__()
        self.before = before
        self.is_proposal = False
        """Whether its file was guessed, and so goes only with the data that was guessed with it."""
        self._title = title
        self._on_edited = on_edited
        self.entry = with_accessible_name(QLineEdit(), title)
        self.entry.setPlaceholderText(f"in place of {before.name}" if before else "")
        self.entry.textEdited.connect(self._report)
        self.browse = with_accessible_name(button("Browse…", self._browse), f"Browse for {title}")
        self.setLayout(row((self.entry, 1), self.browse))

    @property
    def path(self) -> Path | None:
        typed = self.entry.text().strip()
        if not typed:
            return None
        # A bare name means a file beside the last one.
        folder = self.before.parent if self.before else Path()
        return (folder / typed_path(typed)).absolute()

    def show_path(self, path: Path | str | None, *, is_proposal: bool = False) -> None:
        self.entry.setText(str(path or ""))
        self.is_proposal = is_proposal

    def _browse(self) -> None:
        path = files.ask_file_to_open(self, self._title, self.path or self.before)
        if path is not None:
            self.show_path(path)
            self._report()

    def _report(self) -> None:
        self.is_proposal = False
        self._on_edited()


class RunFiles:
    """Adds its rows to a form, and reports each edit."""

    def __init__(self, form: QFormLayout, project: Project, on_edited: Callable[[], None]) -> None:
        latest = project.runs[-1]
        self._on_edited = on_edited
        self._taken = [run.data_path for run in project.runs if run.data_path is not None]
        self.data_field = FileField("Data", latest.data_path, self._take_other_data)
        form.addRow("Data", self.data_field)

        self.joined: dict[str, list[FileField]] = {}
        """By the name of the setting."""
        settings = project.settings_of(latest)
        for name, title in _JOINED_FILES.items():
            stated = getattr(settings, name)
            paths = stated if name in FILE_LISTS else [stated]
            for before in filter(None, paths):
                field = FileField(title, Path(before), on_edited)
                if name in INHERITED_SETTINGS:
                    field.show_path(before)
                self.joined.setdefault(name, []).append(field)
                form.addRow(title, field)

    @property
    def data(self) -> Path | None:
        return self.data_field.path

    @property
    def options(self) -> dict[str, Any]:
        """An empty field states nothing, which leaves it to `add_run` to ask."""
        options: dict[str, Any] = {}
        for name, fields in self.joined.items():
            paths = [str(field.path) for field in fields if field.path is not None]
            if paths:
                options[name] = paths if name in FILE_LISTS else paths[0]
        return options

    @property
    def _fields(self) -> list[FileField]:
        return [self.data_field, *(field for fields in self.joined.values() for field in fields)]

    def show_options(self, options: Mapping[str, Any]) -> None:
        """Shows a file that an answer has named."""
        for name, fields in self.joined.items():
            if name in options and name not in FILE_LISTS:
                fields[0].show_path(options[name])

    def set_enabled(self, is_enabled: bool) -> None:
        for field in self._fields:
            field.setEnabled(is_enabled)

    def propose(self, jobs: Jobs, data: Path | None) -> None:
        """Fills in the files that follow the last ones by their names, unless `data` is some other file."""
        if data is not None:
            self.data_field.show_path(data)
            self._on_edited()
        last_files = [field.before for field in self._fields]
        jobs.start(Lane.NEXT_RUN, "", partial(_find_successors, last_files, self._taken), self._show_proposals)

    def _show_proposals(self, successors: list[Path | None]) -> None:
        if successors[0] is None or self.data not in (None, successors[0]):
            return
        for field, successor in zip(self._fields, successors, strict=True):
            if field.path is None:
                field.show_path(successor, is_proposal=True)
        self._on_edited()

    def _take_other_data(self) -> None:
        for field in self._fields:
            if field.is_proposal:
                field.show_path(None)
        self._on_edited()


def _find_successors(last_files: list[Path | None], taken: list[Path]) -> list[Path | None]:
    return [None if path is None else next_in_series(path, but=taken) for path in last_files]
