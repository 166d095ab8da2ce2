"""Keeps a sheet that comes back late from landing on another run than the one that it was written from."""

from collections.abc import Sequence

from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.evaluation.data.case_ref import CaseRef
from misslens.review.identity.carrying import prove_same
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
    if len(project.runs) > 1 and rows and not marks and all(case is None for case in cases):
        raise InputError(
            f"No id in {sheet_name} names a case of the run {open_name}. "
            "Nothing was imported. Import it into the run that it is about.",
            "Name that with --run.",
        )


def _are_same_cases(keys: CaseKeys, rows: Sequence[ReturnedRow], cases: Sequence[CaseRef | None]) -> bool:
    found = [case for case in cases if case is not None]
    if len(found) < len(rows):
        return False
    as_sent = [keys.evidence.from_cells(row.source_cells or {}, version="") for row in rows]
    todays = keys.evidence.to_compare(found, as_sent)
    compared = [
        ComparedCase(compare_cells(evidence, digests, keys.evidence.columns_of(case)), label_changed=False)
        for case, evidence, digests in zip(found, as_sent, todays, strict=True)
    ]
    return 2 * sum(prove_same(compared)) > len(rows)
