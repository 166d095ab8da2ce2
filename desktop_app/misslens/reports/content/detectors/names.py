"""What a ranked detector and its threshold are called."""

from misslens.core.formatting import quoted
from misslens.core.text import shortened_in_middle
from misslens.evaluation.comparison.ranking import RankedDetector, Ranking
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.wording import compared_threshold_text, threshold_comparison, threshold_text
from misslens.settings.threshold_value import FLAG_NOTHING

_LONGEST_NAME = 40


def short_name(ranking: Ranking, row: RankedDetector, most: int = _LONGEST_NAME) -> str:
    """On one line, and cut in the middle unless two detectors would then look alike."""
    own = _cut(row.name, most)
    is_ambiguous = any(other.name != row.name and _cut(other.name, most) == own for other in ranking.in_order)
    return short_name(ranking, row, 2 * most) if is_ambiguous and most < len(row.name) else own


def _cut(name: str, most: int) -> str:
    return shortened_in_middle(" ".join(name.split()), most)


def quoted_name(ranking: Ranking, row: RankedDetector, most: int = _LONGEST_NAME) -> str:
    name = short_name(ranking, row, most)
    return quoted(name, len(name))


def own_threshold_text(evaluation: ScoredEvaluation, row: RankedDetector) -> str:
    """The number alone."""
    return threshold_text(row.point.threshold, evaluation) if row.is_main else compared_threshold_text(row.point)


def flagged_scores_text(evaluation: ScoredEvaluation, row: RankedDetector) -> str:
    """Such as "≥ 0.3" or "top 10"."""
    threshold = own_threshold_text(evaluation, row)
    if row.point.threshold is FLAG_NOTHING:
        return threshold
    detector = row.point.policy.detector
    return f"top {threshold}" if detector.by_rank else threshold_comparison(detector.direction, threshold)
