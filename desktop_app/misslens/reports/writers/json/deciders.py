"""The parts of the JSON that tell a policy's share in a result from the score's."""

from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.writers.json.outcomes import metric_json
from misslens.reports.writers.json.parts import kind_name
from misslens.reports.writers.json.values import Json, round_sum

MISSES_BY_PART_COLUMNS = ("kind", "condition", "misses", "cost")


def decider_sections(evaluation: ScoredEvaluation) -> Json:
    """The misses are in the unit in force. The areas are by row, like those that they stand beside."""
    if not evaluation.split.parts.changes_flags:
        return {}
    misses_by_part = [
        {
            "kind": kind_name(part.decider.kind),
            "condition": part.decider.condition or None,
            "misses": round_sum(part.misses),
            "cost": round_sum(part.cost),
        }
        for part in evaluation.misses_by_part
    ]
    own_areas = evaluation.split.row_sweep.bare.ranking_metrics
    return {
        "misses_by_part": misses_by_part,
        "score_alone": {name: metric_json(area) for name, area in own_areas.items()},
    }
