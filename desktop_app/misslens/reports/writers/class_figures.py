"""Several classes in the JSON and in the CSV files."""

from misslens.evaluation.data.counts import CELLS
from misslens.evaluation.evaluation import ScoredEvaluation
from misslens.reports.writers.csv_cells import CsvTable
from misslens.reports.writers.csv_groups import metric_cells, metric_columns
from misslens.reports.writers.json_outcomes import outcome_json
from misslens.reports.writers.json_values import Json, round_sum
from misslens.reports.writers.metric_columns import count_formulas


def classes_section(evaluation: ScoredEvaluation) -> Json:
    """The key "classes" with its content, or nothing."""
    matrix = evaluation.prepared.classes
    if matrix is None:
        return {}
    cells = {}
    by_class = {}
    for place, name in enumerate(matrix.names):
        counts = (round_sum(cell) if cell else 0 for cell in matrix.cells[place].tolist())
        cells[name] = dict(zip(matrix.names, counts, strict=True))
        by_class[name] = outcome_json(evaluation.outcome_of(matrix.counts(place)))
    section = {
        "accuracy": matrix.accuracy.value,
        "macro": matrix.macro,
        "without_prediction": matrix.without_prediction,
        "matrix": cells,
        "by_class": by_class,
    }
    return {"classes": section}


def by_class_table(by_class: Json, beta: float) -> CsvTable:
    metric_names = list(count_formulas(beta))
    yield "class", *CELLS, *metric_columns(metric_names)
    for name, outcome in by_class.items():
        yield name, *outcome["counts"].values(), *metric_cells(outcome, metric_names)


def class_matrix_table(matrix: Json) -> CsvTable:
    yield "true \\ predicted", *matrix
    for name, cells in matrix.items():
        yield name, *cells.values()
