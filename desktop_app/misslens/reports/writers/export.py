"""Writes reports to disk: all files or none, and never over a source."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

from misslens.core.errors import InputError
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.project.atomic import atomic_writes, explaining_os_errors
from misslens.reports.content.report_data import ReportData
from misslens.reports.writers.csv.cells import CsvTable
from misslens.reports.writers.csv.files import write_csv
from misslens.reports.writers.csv.manifest import MANIFEST_NAME, SQL_NAME, build_manifest, find_stale_files
from misslens.reports.writers.csv.tables import csv_tables
from misslens.reports.writers.gate import with_gate
from misslens.reports.writers.pdf.matplotlib_setup import import_matplotlib
from misslens.reports.writers.plots import plot_writers
from misslens.reports.writers.targets import check_targets

_Writer = Callable[[Path], object]


def export_report(
    report: ReportData, pdf: Path | None, csv_folder: Path | None, plot_folder: Path | None = None
) -> list[Path]:
    """Writes the report and returns its files. Every one is drafted in full before any takes its place."""
    report = with_gate(report)
    tables = _in_folder(csv_folder, _file_writers(report)) if csv_folder else {}
    plots = _in_folder(plot_folder, plot_writers(report)) if plot_folder else {}
    if plot_folder and not plots:
        raise InputError("This report has no plots.", "Export it without them, or add the section “paper”.")
    writers: dict[Path, _Writer] = {pdf: partial(_write_pdf, report)} if pdf else {}
    writers |= plots | tables
    manifest = csv_folder / MANIFEST_NAME if csv_folder else None
    targets = [*writers, manifest] if manifest else list(writers)
    folders = [folder for folder in (csv_folder, plot_folder) if folder]

    for folder in folders:
        _check_is_not_a_file(folder)
    check_targets(report.files, targets)
    if pdf:
        _check_pdf_is_separate(pdf, filter(None, (*folders, *plots, *tables, manifest)))
    stale_files = []
    if csv_folder:
        with explaining_os_errors(csv_folder):
            stale_files = find_stale_files(csv_folder, [path.name for path in tables], report.files)
    # Hashing raises an error if a source has changed since it was read, so it comes before any writing.
    source_hashes = report.hashes
    report.check_sources()

    with ExitStack() as pending:
        for folder in folders:
            pending.enter_context(_provisional_folder(folder))
        drafts = pending.enter_context(atomic_writes(targets, deleting=stale_files))
        for path, write in writers.items():
            with explaining_os_errors(path):
                write(drafts[path])
        if manifest:
            with explaining_os_errors(manifest):
                drafts_by_name = {path.name: drafts[path] for path in tables}
                write_csv(build_manifest(source_hashes, drafts_by_name), drafts[manifest])
    return targets


def _in_folder(folder: Path, writers_by_name: dict[str, _Writer]) -> dict[Path, _Writer]:
    return {folder / name: write for name, write in writers_by_name.items()}


def _check_pdf_is_separate(pdf: Path, other_paths: Iterable[Path]) -> None:
    """Neither need exist yet, and most drives take names that differ only in case for one name."""
    real_paths = [os.path.realpath(path).casefold() for path in other_paths]
    if os.path.realpath(pdf).casefold() in real_paths:
        raise InputError(f"{pdf} cannot be both the PDF and another part of the report. Choose another name.")


def _check_is_not_a_file(folder: Path) -> None:
    with explaining_os_errors(folder):
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file. Name a folder.")


@contextmanager
def _provisional_folder(path: Path) -> Iterator[None]:
    """Makes the folder if need be, and takes it away again if the export fails."""
    with explaining_os_errors(path):
        new_folders = [folder for folder in (path, *path.parents) if not folder.exists()]
        path.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except BaseException:
        with suppress(OSError):
            for folder in new_folders:
                folder.rmdir()
        raise


def _write_pdf(report: ReportData, path: Path) -> None:
    # matplotlib and Typst are slow to import, and only a PDF needs them.
    import_matplotlib()
    from misslens.reports.writers.pdf.report import render_pdf

    path.write_bytes(render_pdf(report))


def _file_writers(report: ReportData) -> dict[str, _Writer]:
    """By file name: the tables and, for a policy that is more than a threshold, its SQL."""

    def write_table(build_table: Callable[[], CsvTable], path: Path) -> None:
        write_csv(build_table(), path)

    writers: dict[str, _Writer] = {
        f"{name}.csv": partial(write_table, build_table) for name, build_table in csv_tables(report).items()
    }
    evaluation = report.evaluation
    if isinstance(evaluation, ScoredEvaluation) and evaluation.policy_sql and not evaluation.policy.parts.is_bare:
        sql = f"{evaluation.policy_sql}\n".encode(errors="backslashreplace")
        writers[SQL_NAME] = lambda path: path.write_bytes(sql)
    return writers
