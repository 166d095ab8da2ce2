"""Reviews to and from colleagues."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from misslens.analysis.book import Book
from misslens.analysis.exchange import Arrival, from_project, from_sheet
from misslens.analysis.queues import Selection
from misslens.evaluation.numerals import counted
from misslens.gui.dialogs.export_dialog import proposed_path
from misslens.gui.widgets import files
from misslens.gui.workspace import Workspace
from misslens.reports.dossier import Dossier
from misslens.reports.export import export_sheet


def write_sheet(parent: QWidget, workspace: Workspace, selection: Selection) -> None:
    if path := files.to_save(parent, "Export a review sheet", proposed_path(workspace, "-sheet.csv")):
        work = partial(export_sheet, Dossier.of(workspace.analysis, workspace.evaluation), selection, path)
        workspace.jobs.start(
            "sheet",
            "Writing the sheet",
            work,
            lambda size: workspace.said.emit(f"Wrote {counted(size, 'case')} to {path}"),
        )


def _take_in(workspace: Workspace, path: Path | None, read: Callable[[Book, Path], Arrival]) -> None:
    book = workspace.analysis.book
    if path is None or book is None:
        return

    def done(arrival: Arrival) -> None:
        if workspace.write(lambda present, _: present.write(arrival.records)):
            workspace.said.emit(arrival.summary(workspace.analysis.book or book))

    workspace.jobs.start("journal", f"Reading {path.name}", partial(read, book, path), done)


def import_sheet(parent: QWidget, workspace: Workspace) -> None:
    _take_in(workspace, files.to_open(parent, "Import a review sheet", proposed_path(workspace, ".csv")), from_sheet)


def merge_project(parent: QWidget, workspace: Workspace) -> None:
    path = files.to_open(parent, "Merge a colleague's project", proposed_path(workspace, ".csv"), files.PROJECTS)
    _take_in(workspace, path, from_project)
