"""The table of diagnostic accuracy, with a row for each figure of each marker."""

from misslens.evaluation.evaluation import Evaluation
from misslens.reports.content.paper.accuracy import figures_of
from misslens.reports.content.paper.cohorts import cohorts_of, suits_a_paper
from misslens.reports.content.report_data import ReportData
from misslens.reports.writers.csv.cells import CsvTable
from misslens.settings.report_sections import SectionName


def has_paper_section(report: ReportData) -> bool:
    settings = report.evaluation.settings
    is_wanted = SectionName.PAPER.is_wanted(settings.without_section, settings.with_section)
    return is_wanted and suits_a_paper(report.evaluation)


def diagnostic_accuracy_table(evaluation: Evaluation) -> CsvTable:
    yield "rows", "marker", "cutoff", "figure", "n", "out_of", "value", "low", "high", "method", "reason"
    for cohort in cohorts_of(evaluation):
        for marker in cohort.markers:
            for name, figure in figures_of(marker).items():
                fraction = figure.fraction or (None, None)
                value = "undefined" if figure.value is None else figure.value
                interval = (figure.low, figure.high, figure.method, figure.reason or figure.caveat)
                yield cohort.rows, marker.name, marker.cutoff, name, *fraction, value, *interval
