"""Good money blocked, in the JSON."""

from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.reports.writers.json.values import Json, round_sum


def blocked_section(evaluation: ScoredEvaluation, point: OperatingPoint) -> Json:
    """The key "blocked" with its content, or nothing when the rows have no amounts."""
    blocked = evaluation.blocked_money(point)
    if blocked is None:
        return {}
    section = {
        "column": blocked.column,
        "amount": round_sum(blocked.amount),
        "without_amount": round_sum(blocked.without_amount),
    }
    return {"blocked": section}
