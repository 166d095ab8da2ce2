"""Several classes in the JSON."""

from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.writers.json.outcomes import outcome_json
from misslens.reports.writers.json.values import Json, round_sum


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
        by_class[name] = outcome_json(evaluation.outcome_of(matrix.counts(place), matrix.spread.select(place)))
    section = {
        "accuracy": matrix.accuracy.value,
        "macro": matrix.macro,
        "without_prediction": matrix.without_prediction,
        "matrix": cells,
        "by_class": by_class,
    }
    return {"classes": section}
