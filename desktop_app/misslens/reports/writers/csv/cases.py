"""The tables with a row for each case or review."""

from collections.abc import Sequence
from typing import NamedTuple

from misslens.analysis.explaining.blind_columns import hidden_when_blind
from misslens.core.text import name_key
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.evaluation.evaluation import DataEvaluation
from misslens.project.records import Review
from misslens.reports.content.policy.deciders import decision_text
from misslens.reports.content.report_data import ReportData
from misslens.reports.writers.csv.cells import CsvTable
from misslens.review.identity.keys import key_text
from misslens.review.sheet_checks import CHECK_COLUMN, SentCase, positive_label_values
from misslens.review.sheet_columns import OUTCOME_COLUMN, SHEET_COLUMNS, join_causes, review_column_name


class _LeadingCells(NamedTuple):
    """The cells of a review that come before the source's."""

    verdict: str = ""
    cause: str = ""
    note: str = ""
    reviewer: str = ""
    time: str = ""

    @classmethod
    def of(cls, review: Review) -> "_LeadingCells":
        first_cause = review.causes[0] if review.causes else ""
        return cls(review.verdict, first_cause, review.note, review.reviewer, review.time)


class _FurtherCells(NamedTuple):
    """The cells of a review that come last, so that no column that scripts rely on has moved."""

    other_causes: str = ""
    right_label: str = ""
    declined_causes: str = ""

    @classmethod
    def of(cls, review: Review) -> "_FurtherCells":
        return cls(join_causes(review.causes[1:]), review.right_label, join_causes(review.declined))


LEADING_CASE_COLUMNS = ("id", "outcome", *_LeadingCells._fields)
"""Those before the source's own."""


def reviews_table(report: ReportData) -> CsvTable:
    loaded = report.analysis.loaded
    source_columns = () if loaded is None else loaded.columns
    yield "id", *_LeadingCells._fields, *_name_further_columns(_FurtherCells._fields, source_columns)
    for review, _ in report.reviews:
        yield key_text(review.key), *_LeadingCells.of(review), *_FurtherCells.of(review)


def cases_table(report: ReportData) -> CsvTable:
    """The errors and the reviewed cases, with every source column."""
    loaded = report.analysis.loaded
    assert loaded is not None
    decision_columns = _decision_columns(report)
    further_fields = (*_FurtherCells._fields, "causes_by_rule", *decision_columns)
    further_columns = _name_further_columns(further_fields, loaded.columns)
    yield *join_column_names(LEADING_CASE_COLUMNS, loaded.columns), *further_columns
    for case in report.cases(report.errors_and_reviewed):
        leading = _combine([_LeadingCells.of(review) for review in case.reviews]) or _LeadingCells()
        further = _combine([_FurtherCells.of(review) for review in case.reviews]) or _FurtherCells()
        decision = [decision_text(case.standing.decision)] if decision_columns else []
        yield case.id, case.standing.outcome, *leading, *case.cells, *further, join_causes(case.rule_causes), *decision


def _decision_columns(report: ReportData) -> tuple[str, ...]:
    """There is none while the threshold alone decides."""
    evaluation = report.evaluation
    is_traced = isinstance(evaluation, DataEvaluation) and evaluation.threshold_analysis.trace is not None
    return ("decided_by",) if is_traced else ()


def _combine(cells_by_review: Sequence[Sequence[str]]) -> list[str]:
    """Where a case's reviews conflict, all are shown."""
    return [" | ".join(dict.fromkeys(filter(None, texts))) for texts in zip(*cells_by_review, strict=True)]


def review_sheet(report: ReportData, cases: CaseRefs, *, blind: bool, blanks_together: bool = False) -> CsvTable:
    """A sheet to be filled in, with each row's check last. A blind one leaves out the scores and the decisions.

    The further columns to fill in follow the source's, unless `blanks_together` puts them beside the others.
    """
    loaded = report.analysis.loaded
    review_index = report.analysis.review_index
    assert loaded is not None and review_index is not None
    hidden_columns = hidden_when_blind(loaded) if blind else ()
    shown_indexes = [index for index, name in enumerate(loaded.columns) if name not in hidden_columns]
    leading_columns = SHEET_COLUMNS if blind else (*SHEET_COLUMNS, OUTCOME_COLUMN)
    shown_columns = [loaded.columns[index] for index in shown_indexes]
    _check_column, *other_columns = join_column_names((CHECK_COLUMN, *leading_columns), shown_columns)
    further_fields = ("right_label", "other_causes") if loaded.class_names else ("other_causes",)
    further_columns = _name_further_columns(further_fields, loaded.columns)
    place = len(SHEET_COLUMNS) if blanks_together else len(other_columns)
    decision_columns = [] if blind else _name_further_columns(_decision_columns(report), loaded.columns)
    yield *other_columns[:place], *further_columns, *other_columns[place:], *decision_columns, CHECK_COLUMN

    positive_values = positive_label_values(loaded)
    blanks_after_id = [""] * (len(SHEET_COLUMNS) - 1)
    further_blanks = [""] * len(further_columns)
    for case_ref, case in zip(cases, report.cases(cases), strict=True):
        outcome = [] if blind else [case.standing.outcome]
        cells = [case.id, *blanks_after_id, *outcome, *(case.cells[index] for index in shown_indexes)]
        positives = () if case_ref.is_incident else positive_values
        sent = SentCase.of(case.key, review_index.label(case_ref), positives, review_index.project.run.id)
        decision = [decision_text(case.standing.decision)] if decision_columns else []
        yield *cells[:place], *further_blanks, *cells[place:], *decision, sent.check


def _name_further_columns(names: Sequence[str], source_columns: Sequence[str]) -> list[str]:
    return [review_column_name(name, source_columns) for name in names]


def join_column_names(leading_columns: Sequence[str], source_columns: Sequence[str]) -> list[str]:
    """A source column whose name is taken gets the prefix `source_`, as often as it needs to be unique."""
    names = list(leading_columns)
    taken_keys = {name_key(name) for name in leading_columns}
    source_keys = {name_key(name) for name in source_columns}
    for name in source_columns:
        if name_key(name) in taken_keys:
            name = _prefix_until_free(name, taken_keys | source_keys)
        names.append(name)
        taken_keys.add(name_key(name))
    return names


def _prefix_until_free(name: str, taken_keys: set[str]) -> str:
    while name_key(name) in taken_keys:
        name = f"source_{name}"
    return name
