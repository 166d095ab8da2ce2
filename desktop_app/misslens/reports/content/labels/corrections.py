"""The table of the cases that reviews corrected."""

from misslens.evaluation.evaluation import DataEvaluation
from misslens.reports.content.document import Table
from misslens.reports.content.report_data import Case, ReportData
from misslens.reports.content.table_spec import Column, ColumnKind, TableSpec

_MOST_CORRECTIONS = 40
_DATE_LENGTH = len("2000-01-01")
_CORRECTION_HEADING = ("Corrected case", "Verdict", "Given by", "On", "Note or cause")


def corrections_table(report: ReportData) -> Table:
    """The cases whose review changes their label or puts them out of scope. The report must be of a project."""
    evaluation = report.evaluation
    assert isinstance(evaluation, DataEvaluation) and evaluation.reviewed is not None
    corrected = evaluation.reviewed.cases.select(evaluation.reviewed.corrections).sorted()
    shown = corrected.select(slice(_MOST_CORRECTIONS))
    rows = [_correction_row(case) for case in report.cases(shown)]
    columns = tuple(Column(name, ColumnKind.TEXT) for name in _CORRECTION_HEADING)
    return Table(TableSpec(columns, size=len(corrected), row=rows.__getitem__), _MOST_CORRECTIONS)


def _correction_row(case: Case) -> list[str]:
    with_verdict = [review for review in case.reviews if review.verdict]
    authors = " | ".join(dict.fromkeys(review.verdict_author for review in with_verdict))
    latest_date = max((review.time[:_DATE_LENGTH] for review in with_verdict), default="")
    return [case.id, case.verdict, authors, latest_date, case.said("note") or case.said("cause")]
