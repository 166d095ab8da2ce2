"""Writes reports to disk: all files or none, and never over a source."""

import csv
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from misslens.analysis.plan import is_project
from misslens.core.errors import InputError
from misslens.core.formatting import format_count, format_exact
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.evaluation.data.dataset import POSITIVE, UNKNOWN
from misslens.evaluation.labels.case_review import FINDINGS, VERDICTS
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.project.atomic import atomic_write, atomic_writes, check_can_replace, explaining_os_errors
from misslens.reading.loading import LoadedData
from misslens.reports.content.report_data import ReportData
from misslens.reports.content.words.counted_rows import unlisted_sentence
from misslens.reports.content.words.wording import join_sentences
from misslens.reports.writers.csv.cases import review_sheet
from misslens.reports.writers.csv.cells import CsvTable
from misslens.reports.writers.csv.manifest import MANIFEST_NAME, SQL_NAME, build_manifest, find_stale_files
from misslens.reports.writers.csv.tables import csv_tables
from misslens.reports.writers.gate import with_gate
from misslens.reports.writers.pdf.matplotlib_setup import import_matplotlib
from misslens.reports.writers.plots import plot_writers
from misslens.reports.writers.workbook_sheet import WORKBOOK_SUFFIX, write_workbook
from misslens.review.queues import count_unlisted, list_cases
from misslens.review.selection import Selection
from misslens.review.sheet_rows import is_blank_sheet

_FORMULA_START = re.compile(r"'*[-=+@\t\r]")
_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?%?", re.ASCII)


def export_report(
    report: ReportData, pdf: Path | None, csv_folder: Path | None, plot_folder: Path | None = None
) -> list[Path]:
    """Writes the report and returns its files. Every one is drafted in full before any takes its place."""
    report = with_gate(report)
    writers = {}
    csv_paths = []
    if csv_folder:
        writers = {csv_folder / name: write for name, write in _file_writers(report).items()}
        csv_paths = [*writers, csv_folder / MANIFEST_NAME]
    plots = {}
    if plot_folder:
        plots = {plot_folder / name: write for name, write in plot_writers(report).items()}
        if not plots:
            raise InputError("This report has no plots.", "Export it without them, or add the section “paper”.")
    folders = [folder for folder in (csv_folder, plot_folder) if folder]
    targets = [pdf, *plots, *csv_paths] if pdf else [*plots, *csv_paths]

    for folder in folders:
        with explaining_os_errors(folder):
            _check_is_not_a_file(folder)
    check_targets(report.files, targets)
    if pdf:
        _check_pdf_is_separate(pdf, [*folders, *plots, *csv_paths])
    stale_files = []
    if csv_folder:
        with explaining_os_errors(csv_folder):
            stale_files = find_stale_files(csv_folder, [path.name for path in writers], report.files)
    # Hashing raises an error if a source has changed since it was read, so it comes before any writing.
    source_hashes = report.hashes
    report.check_sources()

    with ExitStack() as pending:
        for folder in folders:
            pending.enter_context(_provisional_folder(folder))
        drafts = pending.enter_context(atomic_writes(targets, deleting=stale_files))
        if pdf:
            writers = {pdf: partial(_write_pdf, report), **writers}
        for path, write in (writers | plots).items():
            with explaining_os_errors(path):
                write(drafts[path])
        if csv_folder:
            *tables, manifest = csv_paths
            with explaining_os_errors(manifest):
                drafts_by_name = {path.name: drafts[path] for path in tables}
                _write_csv(build_manifest(source_hashes, drafts_by_name), drafts[manifest])
    return targets


def export_review_sheet(report: ReportData, selection: Selection, path: Path) -> str:
    """Writes a queue as a review sheet, and returns the sentences that say what was written."""
    assert report.analysis.loaded is not None
    cases = list_cases(report.analysis.loaded, report.evaluation, selection, report.reviews)
    write_review_sheet(report, cases, path, blind=selection.kind == "audit")
    unlisted = count_unlisted(report.analysis.loaded, report.evaluation, selection)
    written = f"Wrote {format_count(len(cases), 'case')} to {path}."
    return join_sentences(written, unlisted_sentence(len(cases), unlisted, selection))


def write_review_sheet(report: ReportData, cases: CaseRefs, path: Path, *, blind: bool) -> None:
    """Writes a workbook or CSV, by the ending of the name. It replaces no file but a sheet that is still blank."""
    loaded = report.analysis.loaded
    assert loaded is not None
    check_targets(report.files, [path])
    with explaining_os_errors(path):
        replaces_a_file = path.exists()
        if replaces_a_file and not is_blank_sheet(path, loaded):
            raise InputError(f"{path} is not a blank review sheet, and may hold someone's work. Choose another name.")

    is_workbook = path.suffix.lower() == WORKBOOK_SUFFIX
    sheet = review_sheet(report, cases, blind=blind, blanks_together=is_workbook)
    with atomic_write(path, overwrite=replaces_a_file) as draft:
        if is_workbook:
            write_workbook(sheet, len(cases), _verdicts_for(loaded, cases), draft)
        else:
            _write_csv(sheet, draft)


def _verdicts_for(loaded: LoadedData, cases: CaseRefs) -> tuple[str, ...]:
    """A case without a label needs a finding, and has no label to confirm or to call wrong."""
    labels = np.where(cases.is_incident, POSITIVE, loaded.prepared.imported_labels[cases.rows(for_incidents=0)])
    is_unlabelled = labels == UNKNOWN
    if not is_unlabelled.any():
        return VERDICTS
    if is_unlabelled.all():
        return (*FINDINGS, "unsure", "out-of-scope")
    return (*VERDICTS, *FINDINGS)


def check_targets(sources: Iterable[Path], targets: Iterable[Path]) -> None:
    """Raises an InputError unless each target can be written now, and without harm to the data or a project."""
    existing_sources = [source for source in sources if source.exists()]
    for target in targets:
        with explaining_os_errors(target):
            if target.exists() and not target.is_file():
                description = "a folder" if target.is_dir() else "not an ordinary file"
                raise InputError(f"{target} is {description}. Name a file.")
            if _would_change_data_or_project(target, existing_sources):
                raise InputError(f"Writing {target} would change the data or a project. Choose another name or folder.")
            check_can_replace(target)


def _would_change_data_or_project(target: Path, sources: Sequence[Path]) -> bool:
    """Files and folders are told by their identity, since one can have many names and spellings."""
    real_target = Path(os.path.realpath(target))
    places = [place for place in (real_target, *real_target.parents) if place.exists()]
    return is_project(target) or any(place.samefile(source) for place in places for source in sources)


def _check_pdf_is_separate(pdf: Path, other_paths: Iterable[Path]) -> None:
    """Neither need exist yet, and most drives take names that differ only in case for one name."""
    real_paths = [os.path.realpath(path).casefold() for path in other_paths]
    if os.path.realpath(pdf).casefold() in real_paths:
        raise InputError(f"{pdf} cannot be both the PDF and another part of the report. Choose another name.")


def _check_is_not_a_file(folder: Path) -> None:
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


def _file_writers(report: ReportData) -> dict[str, Callable[[Path], object]]:
    """By file name: the tables and, for a policy that is more than a threshold, its SQL."""

    def write_table(build_table: Callable[[], CsvTable], path: Path) -> None:
        _write_csv(build_table(), path)

    writers: dict[str, Callable[[Path], object]] = {
        f"{name}.csv": partial(write_table, build_table) for name, build_table in csv_tables(report).items()
    }
    evaluation = report.evaluation
    if isinstance(evaluation, ScoredEvaluation) and evaluation.policy_sql and not evaluation.policy.parts.is_bare:
        sql = f"{evaluation.policy_sql}\n".encode(errors="backslashreplace")
        writers[SQL_NAME] = lambda path: path.write_bytes(sql)
    return writers


def _write_csv(table: CsvTable, path: Path) -> None:
    escaped_rows = (map(escape_formula, row) for row in table)
    # Excel takes a file for UTF-8 only if it begins with a byte-order mark.
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as stream:
        csv.writer(stream).writerows(escaped_rows)


def escape_formula(value: Any) -> str:
    """Returns the value as a cell that no spreadsheet runs as a formula. Numbers stay numbers."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and math.isfinite(value):
        return format_exact(value)
    text = str(value)
    if _FORMULA_START.match(text) and not _NUMBER.fullmatch(text):
        return f"'{text}"
    return text
