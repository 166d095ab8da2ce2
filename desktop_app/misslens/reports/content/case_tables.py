"""The tables of a report that have a row for each case."""

from collections.abc import Callable

from misslens.core.formatting import format_exact, money_format
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.evaluation.evaluation import DataEvaluation
from misslens.reports.content.counted_rows import counted_false_alarms_sentence
from misslens.reports.content.document import Block, Table, build_blocks, heading, note
from misslens.reports.content.policy.deciders import decision_text
from misslens.reports.content.report_data import Case, ReportData
from misslens.reports.content.table_spec import Column, ColumnKind, TableSpec

_MOST_CASES = 100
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
    return [case.id, _verdict_text(case), authors, latest_date, case.said("note") or case.said("cause")]


def case_blocks(report: ReportData) -> list[Block]:
    """The reviewed cases have a table of their own, so that thousands of errors cannot crowd them out."""
    cases = report.errors_and_reviewed
    if len(cases) == 0:
        return build_blocks("There are none.")
    reviewed_cases = CaseRefs.of(case for _review, case in report.reviews if case is not None)
    is_reviewed = cases.is_among(reviewed_cases)
    order = "Misses come first, then false alarms."
    if report.evaluation.settings.costs_are_stated:
        order = "Misses come first, then false alarms, each costliest first. Cost is that of calling the case wrongly."
    return build_blocks(
        note(order),
        note(counted_false_alarms_sentence(report.evaluation)),
        heading("Reviewed cases"),
        _case_table(report, cases.select(is_reviewed)),
        heading("Errors not reviewed"),
        _case_table(report, cases.select(~is_reviewed)),
    )


def _case_table(report: ReportData, cases: CaseRefs) -> Table:
    columns = (
        Column("Case", ColumnKind.TEXT),
        Column("Outcome", ColumnKind.TEXT),
        Column("Rank" if report.evaluation.settings.top else "Score", ColumnKind.NUMBER),
        Column("Cost", ColumnKind.NUMBER),
        Column("Decided by", ColumnKind.TEXT),
        Column("Verdict", ColumnKind.TEXT),
        Column("Cause", ColumnKind.TEXT),
        Column("Note", ColumnKind.TEXT),
    )
    shown = list(report.cases(cases.select(slice(_MOST_CASES))))
    write_cost = None
    if report.evaluation.settings.costs_are_stated:
        write_cost = money_format([case.standing.cost or 0 for case in shown])
    rows = [_case_row(case, write_cost) for case in shown]
    return Table(TableSpec(columns, size=len(cases), row=rows.__getitem__), _MOST_CASES)


def _case_row(case: Case, write_cost: Callable[[float], str] | None) -> list[str]:
    """Without `write_cost` the cost is blank, and so the report leaves its column out."""
    standing = case.standing
    score = "" if standing.score is None else format_exact(standing.score)
    cost = "" if standing.cost is None or write_cost is None else write_cost(standing.cost)
    causes = f"{'; '.join(case.rule_causes)} (by rule)" if case.rule_causes else case.said("cause")
    decision = decision_text(standing.decision)
    return [case.id, standing.outcome, score, cost, decision, _verdict_text(case), causes, case.said("note")]


def _verdict_text(case: Case) -> str:
    right_label = case.said("right_label")
    return f"{case.said('verdict')}, should be {right_label}" if right_label else case.said("verdict")
