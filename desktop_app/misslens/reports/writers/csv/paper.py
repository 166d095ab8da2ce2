"""The table of diagnostic accuracy, with a row for each figure of each marker."""

from misslens.evaluation.evaluation import Evaluation
from misslens.reports.content.paper.accuracy import figures_of
from misslens.reports.content.paper.cohorts import cohorts_of
from misslens.reports.writers.csv.cells import CsvTable


def diagnostic_accuracy_table(evaluation: Evaluation) -> CsvTable:
    yield "rows", "marker", "cutoff", "figure", "n", "out_of", "value", "low", "high", "method", "reason"
    for cohort in cohorts_of(evaluation):
        for marker in cohort.markers:
            for name, figure in figures_of(marker).items():
                fraction = figure.fraction or (None, None)
                value = "undefined" if figure.value is None else figure.value
                interval = (figure.low, figure.high, figure.method, figure.reason or figure.caveat)
                yield cohort.rows, marker.name, marker.cutoff, name, *fraction, value, *interval
