"""Writes cases as a sheet for a colleague to review."""

from pathlib import Path

import numpy as np

from misslens.core.errors import InputError
from misslens.core.formatting import format_count
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.evaluation.data.dataset import POSITIVE, UNKNOWN
from misslens.evaluation.labels.case_review import FINDINGS, VERDICTS
from misslens.project.atomic import atomic_write, explaining_os_errors
from misslens.reading.loading import LoadedData
from misslens.reports.content.report_data import ReportData
from misslens.reports.content.words.counted_rows import unlisted_sentence
from misslens.reports.content.words.wording import join_sentences
from misslens.reports.writers.csv.cases import review_sheet
from misslens.reports.writers.csv.files import write_csv
from misslens.reports.writers.targets import check_targets
from misslens.reports.writers.workbook_sheet import WORKBOOK_SUFFIX, write_workbook
from misslens.review.queues import count_unlisted, list_cases
from misslens.review.selection import Selection
from misslens.review.sheet_rows import is_blank_sheet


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
            write_csv(sheet, draft)


def _verdicts_for(loaded: LoadedData, cases: CaseRefs) -> tuple[str, ...]:
    """A case without a label needs a finding, and has no label to confirm or to call wrong."""
    labels = np.where(cases.is_incident, POSITIVE, loaded.prepared.imported_labels[cases.rows(for_incidents=0)])
    is_unlabelled = labels == UNKNOWN
    if not is_unlabelled.any():
        return VERDICTS
    if is_unlabelled.all():
        return (*FINDINGS, "unsure", "out-of-scope")
    return (*VERDICTS, *FINDINGS)
