"""Warnings about the compared detectors."""

from collections.abc import Iterator

from misslens.core.formatting import format_coefficient, quoted
from misslens.core.result_warning import ResultWarning
from misslens.evaluation.comparison.ranking import RankedDetector
from misslens.evaluation.scored_evaluation import ScoredEvaluation

_CHANCE = 0.5


def reversed_detectors(evaluation: ScoredEvaluation) -> list[RankedDetector]:
    """The compared detectors that rank worse than chance."""
    if evaluation.ranking is None or evaluation.prepared.queries is not None:
        return []
    return [row for row in evaluation.ranking.in_order[1:] if _roc_area(row) < _CHANCE]


def detector_warnings(evaluation: ScoredEvaluation) -> Iterator[ResultWarning]:
    for row in reversed_detectors(evaluation):
        other_end = "high" if row.detector.lower_is_positive else "low"
        text = (
            f"{quoted(row.name)} ranks worse than chance (ROC area {format_coefficient(_roc_area(row))}), "
            f"so its {other_end} scores may be the suspicious ones."
        )
        yield ResultWarning("compared-worse-than-chance", text)


def _roc_area(row: RankedDetector) -> float:
    area = row.sweep.bare.ranking_metrics["roc_auc"].value
    return _CHANCE if area is None else area
