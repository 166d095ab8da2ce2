"""How a table was counted in its engine, in the JSON."""

from misslens.evaluation.evaluation import DataEvaluation
from misslens.reports.content.words.counted_rows import area_errors
from misslens.reports.writers.json.values import Json


def warehouse_section(evaluation: DataEvaluation) -> Json:
    """The key "warehouse" with its content, or nothing when every row was fetched."""
    counted = evaluation.split.dataset.counted
    if counted is None:
        return {}
    errors = area_errors(evaluation)
    section = {
        "engine": counted.engine,
        "rows_fetched": counted.fetched,
        "whole_rows": counted.whole,
        "unlisted_false_alarms": evaluation.split.unlisted_false_alarms(evaluation.cutoff),
        "score_digits": None if counted.steps is None else counted.steps.digits,
        "roc_auc_error": errors.roc_auc,
        "average_precision_error": errors.average_precision,
    }
    return {"warehouse": section}
