"""Warnings about the compared detectors."""

from collections.abc import Iterator

from misslens.core.formatting import format_coefficient, quoted
from misslens.core.result_warning import ResultWarning
from misslens.evaluation.comparison.ranking import RankedDetector
from misslens.evaluation.metrics.areas import CHANCE
from misslens.evaluation.scored_evaluation import ScoredEvaluation


def reversed_detectors(evaluation: ScoredEvaluation) -> list[RankedDetector]:
    """The compared detectors that rank clearly worse than chance. Half of all useless scores fall just below it."""
    if evaluation.ranking is None or evaluation.prepared.queries is not None:
        return []
    return [row for row in evaluation.ranking.in_order[1:] if _is_reversed(row)]


def detector_warnings(evaluation: ScoredEvaluation) -> Iterator[ResultWarning]:
    for row in reversed_detectors(evaluation):
        other_end = "high" if row.detector.lower_is_positive else "low"
        text = (
            f"{quoted(row.name)} ranks worse than chance (ROC area {format_coefficient(_roc_area(row))}), "
            f"so its {other_end} scores may be the suspicious ones."
        )
        yield ResultWarning("compared-worse-than-chance", text)


def _is_reversed(row: RankedDetector) -> bool:
    return _roc_area(row) < CHANCE and row.sweep.bare.roc_area.differs_from_chance


def _roc_area(row: RankedDetector) -> float:
    area = row.sweep.bare.roc_area.value
    return CHANCE if area is None else area
