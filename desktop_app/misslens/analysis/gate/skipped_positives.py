"""A count of what only one detector catches must not pass because the other skipped those cases."""

from misslens.analysis.gate.cases import QUEUES_AGAINST_MAIN
from misslens.analysis.gate.names import Keys
from misslens.core.arrays import difference_of
from misslens.core.formatting import format_count
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation


def why_incomplete(evaluation: Evaluation, keys: Keys) -> str | None:
    if keys[0] != "detectors" or keys[2:] not in QUEUES_AGAINST_MAIN:
        return None
    if not isinstance(evaluation, ScoredEvaluation) or evaluation.ranking is None:
        return None
    skipped = difference_of(evaluation.ranking.main.outcome.counts.positives, evaluation.outcome.counts.positives)
    if evaluation.settings.unit != "incidents":
        skipped += evaluation.split.positives_left_out
    if skipped <= 0:
        return None
    subject = format_count(skipped, "positive lacks", "positives lack")
    return f"{subject} a score of some detector; count that as a miss with --unscored unflagged"
