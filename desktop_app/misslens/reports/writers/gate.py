"""The gate of a result, for the command line, the API, the window and the reports."""

from dataclasses import replace
from functools import partial

from misslens.analysis.analysis import Analysis
from misslens.analysis.gate.results import Gate
from misslens.evaluation.evaluation import Evaluation
from misslens.reports.content.report_data import ReportData
from misslens.reports.writers.json.figure_lookup import FigureReader
from misslens.reports.writers.json.report import as_json
from misslens.reports.writers.json.requirements import gate_of


def check_gate(analysis: Analysis, evaluation: Evaluation) -> Gate:
    """Of a completed evaluation, while its data is open. It visits the rows only if something is required."""
    return gate_of(analysis, evaluation, partial(as_json, analysis, evaluation, Gate()))


def with_gate(report: ReportData) -> ReportData:
    """The report with its requirements checked, which is done only once."""
    if report.gate is not None or not report.evaluation.settings.require:
        return report
    return replace(report, gate=check_gate(report.analysis, report.evaluation))


def completing_reader(analysis: Analysis, evaluation: Evaluation) -> FigureReader:
    """For the window, whose evaluation is completed only if a figure needs that."""
    return FigureReader(analysis, evaluation, lambda: as_json(analysis, analysis.completed(evaluation), Gate()))
