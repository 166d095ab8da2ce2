"""The gate's tables."""

from misslens.reports.content.report_data import ReportData
from misslens.reports.writers.csv.cells import CsvTable
from misslens.reports.writers.gate import with_gate
from misslens.review.queues import list_cases

REQUIREMENT_COLUMNS = ("requirement", "value", "met", "reason")


def regressions_table(report: ReportData) -> CsvTable:
    """Every regressed case, costliest first."""
    yield "against", "id"
    gate = with_gate(report).gate
    loaded = report.analysis.loaded
    if gate is None or loaded is None:
        return
    for regression in gate.regressions:
        for case in report.cases(list_cases(loaded, report.evaluation, regression.selection)):
            yield regression.against, case.id
