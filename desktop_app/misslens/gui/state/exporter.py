"""Exports the report in a job, and remembers where it was to go."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from misslens.core.errors import InputError, Question
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.reading.engine.file_signatures import FileChanged
from misslens.reports.content.report_data import ReportData
from misslens.reports.writers.csv.manifest import MANIFEST_NAME
from misslens.reports.writers.draft import ReportDraft
from misslens.reports.writers.export import export_report
from misslens.typed_paths import typed_path

_WAYS_ON = (("Try again", {"export_again": True}), ("Export elsewhere…", {"export_elsewhere": True}))


class ExportChoices(NamedTuple):
    """What the export step asks that is no setting. The paths are as they were typed."""

    as_pdf: bool
    pdf_text: str
    as_csv: bool
    folder_text: str
    with_cases: bool

    @property
    def pdf(self) -> Path | None:
        return _entered_path(self.pdf_text) if self.as_pdf else None

    @property
    def folder(self) -> Path | None:
        return _entered_path(self.folder_text) if self.as_csv else None

    @property
    def destinations(self) -> list[Path]:
        return [path for path in (self.pdf, self.folder) if path is not None]

    def holding_a_report(self) -> list[Path]:
        """The destinations where the export would replace something."""
        # Unlike Path.exists, os.path.exists never raises.
        taken = []
        if self.pdf is not None and os.path.exists(self.pdf):  # noqa: PTH110
            taken.append(self.pdf)
        if self.folder is not None and os.path.exists(self.folder / MANIFEST_NAME):  # noqa: PTH110
            taken.append(self.folder)
        return taken


def _entered_path(text: str) -> Path | None:
    if not text.strip():
        return None
    return typed_path(text.strip()).absolute()


def draft_report(workspace: Workspace) -> ReportDraft:
    """Of what the window shows now, with the searches that the analyst has seen."""
    analysis = workspace.analysis
    evaluation = workspace.evaluation
    for search in workspace.searches:
        analysis, evaluation = search.to_report(analysis, evaluation)
    return ReportDraft(ReportData.of(analysis, evaluation))


class Exporter(QObject):
    """Outlives the export step, so that the analyst can work on during an export, and try a refused one again."""

    exported = Signal(object)
    """Carries the ExportChoices of a report that was written."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.choices: ExportChoices | None = None
        """Those last made for the data that is open."""
        self._workspace = workspace
        workspace.opened.connect(self._forget_choices)

    @property
    def is_busy(self) -> bool:
        return self._workspace.jobs.is_running(Lane.EXPORT)

    def start(self, draft: ReportDraft, wording: Mapping[str, Any], choices: ExportChoices) -> None:
        def write() -> None:
            report = draft.version(wording, with_cases=choices.with_cases)
            export_report(report, choices.pdf, choices.folder)

        def announce(_: None) -> None:
            self._workspace.announced.emit(f"Exported {' and '.join(map(str, choices.destinations))}")
            self.exported.emit(choices)

        self.choices = choices
        self._workspace.jobs.start(Lane.EXPORT, "Exporting", write, announce, partial(self._report_failure, choices))

    def try_again(self) -> None:
        if self.choices is not None and not self.is_busy:
            self.start(draft_report(self._workspace), {}, self.choices)

    def _report_failure(self, choices: ExportChoices, error: InputError | None) -> None:
        if error is None:
            error = InputError("The export was stopped, and nothing was written.")
        elif choices == self.choices and not isinstance(error, FileChanged):
            error = Question(str(error), "", _WAYS_ON)
        self._workspace.refused.emit(error)

    def _forget_choices(self) -> None:
        self.choices = None
