"""Keeps a sheet that comes back late from landing on another run than the one that it was written from."""

from collections.abc import Sequence

from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.evaluation.data.case_ref import CaseRef
from misslens.review.identity.carrying import prove_same
from misslens.review.identity.evidence_columns import Kind
from misslens.review.identity.keys import CaseKeys
from misslens.review.identity.same_case import ComparedCase, compare_cells
from misslens.review.index import ReviewIndex
from misslens.review.sheet_checks import run_mark
from misslens.review.sheet_rows import ReturnedRow


def check_sheet_is_of_run(
    review_index: ReviewIndex, sheet_name: str, rows: Sequence[ReturnedRow], cases: Sequence[CaseRef | None]
) -> None:
    """A sheet of another run is taken only if its cells show that it is about cases of this one too."""
    project = review_index.project
    open_name = quoted(project.run.name)
    marks = {row.sent.run for row in rows if row.sent is not None}
    origin = next((run for run in project.runs if run.id != project.run.id and run_mark(run.id) in marks), None)
    if origin is not None and not _are_same_cases(review_index.keys, rows, cases):
        raise InputError(
            f"{sheet_name} was written from the run {quoted(origin.name)}, not from {open_name}. "
            "Nothing was imported. Import it into that run.",
            "Name it with --run.",
        )
    if len(project.runs) == 1 or not rows or marks:
        return
    if all(case is None for case in cases):
        raise InputError(
            f"No id in {sheet_name} names a case of the run {open_name}. "
            "Nothing was imported. Import it into the run that it is about.",
            "Name that with --run.",
        )
    if _show_other_cases(_compared(review_index.keys, rows, cases)):
        raise InputError(
            f"The cases in {sheet_name} are not those that have its ids in the run {open_name}. "
            "Nothing was imported. Import it into the run that it is about.",
            "Name that with --run. To go by the ids alone, delete the data's columns from the sheet.",
        )


def _show_other_cases(compared: Sequence[ComparedCase]) -> bool:
    """Between runs, another score is reason enough, unless the other cells prove that the case is the same."""
    other_count = 0
    for case, is_proved in zip(compared, prove_same(compared), strict=True):
        if case.changed(Kind.DEFINING, Kind.OUTPUT) and not (is_proved or case.is_recognised):
            other_count += 1
    return 2 * other_count > len(compared)


def _are_same_cases(keys: CaseKeys, rows: Sequence[ReturnedRow], cases: Sequence[CaseRef | None]) -> bool:
    if None in cases:
        return False
    proved_count = sum(prove_same(_compared(keys, rows, cases)))
    return 2 * proved_count > len(rows)


def _compared(keys: CaseKeys, rows: Sequence[ReturnedRow], cases: Sequence[CaseRef | None]) -> list[ComparedCase]:
    """The cells of each row that has a case here, against that case's."""
    found = [case for case in cases if case is not None]
    cells = [row.source_cells or {} for row, case in zip(rows, cases, strict=True) if case is not None]
    as_sent = [keys.evidence.from_cells(cells_of_row, version="") for cells_of_row in cells]
    todays = keys.evidence.to_compare(found, as_sent)
    return [
        ComparedCase(compare_cells(evidence, digests, keys.evidence.columns_of(case)), label_changed=False)
        for case, evidence, digests in zip(found, as_sent, todays, strict=True)
    ]
