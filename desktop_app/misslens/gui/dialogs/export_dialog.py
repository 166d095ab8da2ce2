"""Exporting the report: its title and conclusion, its formats, and where it goes."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QCheckBox, QWidget

from misslens.core.errors import InputError
from misslens.gui.dialogs.fields import REPORT
from misslens.gui.dialogs.settings_dialog import SettingsDialog
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets import files
from misslens.gui.widgets.controls import Entry, button, column, row
from misslens.project.places import user_folder
from misslens.reading.warehouse.databases import DatabaseSource
from misslens.reports.content.report_data import ReportData
from misslens.reports.writers.csv.manifest import MANIFEST_NAME
from misslens.reports.writers.export import export_report
from misslens.resources import resource


def proposed_path(workspace: Workspace, ending: str) -> Path:
    """A path beside the data, or in the home folder when the data is in one of MissLens's own folders."""
    loaded = workspace.loaded
    if loaded is not None and isinstance(loaded.source, DatabaseSource):
        return Path.home() / (re.sub(r"\W+", "-", loaded.name) + ending)
    data_path = loaded.path if loaded else None
    if data_path is None:
        return Path.home() / f"misslens{ending}"
    name = data_path.stem + ending
    if data_path.is_relative_to(resource("samples")) or data_path.is_relative_to(user_folder()):
        return Path.home() / name
    return data_path.with_name(name)


class _Destinations(NamedTuple):
    """Where the report goes. A format that is not wanted has None."""

    pdf: Path | None
    folder: Path | None

    @property
    def wanted(self) -> list[Path]:
        return [path for path in self if path is not None]

    def holding_a_report(self) -> list[Path]:
        """Those where the export would replace something."""
        # Unlike Path.exists, os.path.exists never raises.
        taken = []
        if self.pdf is not None and os.path.exists(self.pdf):  # noqa: PTH110
            taken.append(self.pdf)
        if self.folder is not None and os.path.exists(self.folder / MANIFEST_NAME):  # noqa: PTH110
            taken.append(self.folder)
        return taken


class ExportDialog(SettingsDialog):
    """Applies the report's settings, and then starts the export as a job."""

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, workspace, "Export report", "The report shows what the window shows now.", REPORT)
        self.ok.setText("Export")
        self._warned_of_replacing: list[Path] = []

        self.as_pdf = QCheckBox("PDF file")
        self.as_pdf.setChecked(True)
        self.pdf = Entry("PDF file", lambda _: None)
        self.pdf.setText(str(proposed_path(workspace, "-report.pdf")))
        pdf_row = row(self.as_pdf, (self.pdf, 1), button("Browse…", self._browse_pdf))

        self.as_csv = QCheckBox("CSV folder")
        self.as_csv.setChecked(True)
        self.folder = Entry("CSV folder", lambda _: None)
        self.folder.setText(str(proposed_path(workspace, "-report")))
        folder_row = row(self.as_csv, (self.folder, 1), button("Browse…", self._browse_folder))
        self.as_pdf.setMinimumWidth(self.as_csv.sizeHint().width())

        self.with_cases = QCheckBox("Include the errors and reviewed cases row by row (they may be confidential)")
        self.body.addLayout(column(pdf_row, folder_row, self.with_cases))
        self.with_cases.setVisible(workspace.loaded is not None)

    def reject(self) -> None:
        """Keeps what was written for the report, for next time."""
        self.form.commit()
        self.workspace.change({spec.name: getattr(self.settings, spec.name) for spec in REPORT})
        super().reject()

    def applied(self) -> None:
        destinations = _Destinations(
            pdf=_path_if_ticked(self.as_pdf, self.pdf),
            folder=_path_if_ticked(self.as_csv, self.folder),
        )
        replaced = destinations.holding_a_report()
        if not destinations.wanted:
            self.problem.ask("Tick the PDF, the CSV files or both, and say where they go.")
        elif replaced and replaced != self._warned_of_replacing:
            self._warned_of_replacing = replaced
            self.problem.ask(f"{replaced[0]} exists. Export again to replace it, or rename.")
        elif self.workspace.jobs.is_running(Lane.EXPORT):
            self.problem.ask("Another export is still under way. Wait for it, or cancel it.")
        else:
            _start_export(self.workspace, destinations, with_cases=self.with_cases.isChecked())
            self.accept()

    def _browse_pdf(self) -> None:
        typed = self.pdf.text()
        has_name = bool(typed.strip("./ "))
        proposal = Path(typed).with_suffix(".pdf") if has_name else Path("report.pdf")
        path = files.ask_file_to_save(self, "Save the PDF", proposal)
        if path is not None:
            self.pdf.setText(str(path))

    def _browse_folder(self) -> None:
        path = files.ask_folder(self, "Folder for the CSV files", Path(self.folder.text()))
        if path is not None:
            self.folder.setText(str(path))


def _path_if_ticked(tick: QCheckBox, entry: Entry) -> Path | None:
    typed = entry.text().strip()
    if not tick.isChecked() or not typed:
        return None
    return Path(typed).expanduser().absolute()


def _start_export(workspace: Workspace, destinations: _Destinations, *, with_cases: bool) -> None:
    analysis = workspace.analysis
    evaluation = workspace.evaluation
    for search in workspace.searches:
        analysis, evaluation = search.to_report(analysis, evaluation)
    report = ReportData.of(analysis, evaluation, with_cases=with_cases)

    def write_report() -> list[Path]:
        completed = replace(report, evaluation=analysis.completed(evaluation))
        return export_report(completed, destinations.pdf, destinations.folder)

    def announce(_written: list[Path]) -> None:
        workspace.announced.emit(f"Exported {' and '.join(map(str, destinations.wanted))}")

    def report_failure(error: InputError | None) -> None:
        workspace.refused.emit(error or InputError("The export was stopped, and nothing was written."))

    workspace.jobs.start(Lane.EXPORT, "Exporting", write_report, announce, report_failure)
