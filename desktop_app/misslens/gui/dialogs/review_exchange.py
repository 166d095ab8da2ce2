"""Sending reviews to colleagues, and taking theirs in."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from misslens.gui.state.jobs import Lane
from misslens.gui.state.proposed_paths import proposed_path
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets import files
from misslens.reading.row_copy import SUFFIXES
from misslens.reports.content.report_data import ReportData
from misslens.reports.writers.labelled_rows import LabelledRows
from misslens.reports.writers.review_sheets import export_review_sheet
from misslens.reports.writers.workbook_sheet import WORKBOOK_SUFFIX
from misslens.review.exchange import read_sheet_reviews
from misslens.review.incoming import IncomingReviews
from misslens.review.index import ReviewIndex
from misslens.review.merging import read_project_reviews
from misslens.review.selection import Selection


def write_sheet(parent: QWidget, workspace: Workspace, selection: Selection) -> None:
    """Asks where to, and writes the selected cases as a review sheet."""
    proposed = proposed_path(workspace, f"-sheet{WORKBOOK_SUFFIX}")
    path = files.ask_file_to_save(parent, "Export for review", proposed, other_suffixes=[".csv"])
    if path is None:
        return

    report = ReportData.of(workspace.analysis, workspace.evaluation)
    work = partial(export_review_sheet, report, selection, path)
    workspace.jobs.start(Lane.REVIEW_SHEET, "Writing the sheet", work, workspace.announced.emit)


def write_labels(parent: QWidget, workspace: Workspace) -> None:
    """Asks where to, and writes every row with its label after review."""
    loaded = workspace.loaded
    if loaded is None or workspace.analysis.review_index is None:
        return
    suffixes = SUFFIXES[::-1] if loaded.name.lower().endswith(".parquet") else SUFFIXES
    proposed = proposed_path(workspace, f"-corrected{suffixes[0]}")
    path = files.ask_file_to_save(parent, "Export the corrected labels", proposed, other_suffixes=suffixes[1:])
    if path is not None:
        rows = LabelledRows.of(ReportData.of(workspace.analysis, workspace.evaluation))
        work = partial(rows.write, path)
        workspace.jobs.start(Lane.LABELLED_ROWS, "Writing the labels", work, workspace.announced.emit)


def import_sheet(parent: QWidget, workspace: Workspace) -> None:
    path = files.ask_file_to_open(parent, "Import a review sheet", proposed_path(workspace, ".csv"))
    if path is not None:
        _import_reviews(workspace, path, read_sheet_reviews)


def merge_project(parent: QWidget, workspace: Workspace) -> None:
    beside_data = proposed_path(workspace, ".csv")
    path = files.ask_file_to_open(parent, "Merge a colleague's project", beside_data, files.PROJECT_FILTER)
    if path is not None:
        _import_reviews(workspace, path, read_project_reviews)


def _import_reviews(workspace: Workspace, path: Path, read: Callable[[ReviewIndex, Path], IncomingReviews]) -> None:
    """Reads the file in a job, and then writes its reviews to the journal."""
    review_index = workspace.analysis.review_index
    if review_index is None:
        return

    def write_reviews(incoming: IncomingReviews) -> None:
        def announce(was_written: bool) -> None:
            if was_written:
                workspace.announced.emit(incoming.summary(workspace.analysis.review_index or review_index))

        # The review index may have been replaced while the file was read.
        records = incoming.records
        workspace.journal.write_to_cases(
            len(records), lambda latest_index, _reviewer: latest_index.write(records), announce
        )

    workspace.jobs.start(Lane.JOURNAL, f"Reading {path.name}", partial(read, review_index, path), write_reviews)
