"""Warnings about scores that are known only to lie beyond a limit."""

from collections.abc import Iterator, Sequence

from misslens.core.formatting import format_count, quoted, quoted_list
from misslens.core.result_warning import ResultWarning
from misslens.evaluation.data.dataset import DetectorScores
from misslens.evaluation.data.detection_limits import DetectionLimit
from misslens.evaluation.data.detector import Direction
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.splits.operating_point import OperatingPoint


def limit_warnings(evaluation: ScoredEvaluation) -> Iterator[ResultWarning]:
    """For every detector, on the validation data and on any held-out data."""
    points = [evaluation.validation, *(comparison.second for comparison in evaluation.comparisons)]
    if evaluation.held_out is not None:
        points.append(evaluation.held_out)
    warnings = [warning for point in points for warning in _about_threshold(point, "threshold")]
    if evaluation.current is not None:
        warnings += _about_threshold(evaluation.current, "current threshold")
    warnings += [warning for point in points for warning in _about_ties(point.split.dataset.detectors[0])]
    yield from dict.fromkeys(warnings)


def undecided_limits(point: OperatingPoint) -> list[DetectionLimit]:
    """The limits whose scores could lie on either side of the threshold."""
    scores = point.split.dataset.detectors[0]
    detector = scores.detector
    # Then the threshold is not on the scale of the column.
    if detector.by_rank or detector.confidence_of:
        return []
    cutoff = detector.direction.cutoff(point.threshold, point.split.row_sweep.dtype)
    return [limit for limit in scores.limits if _is_undecided(limit, detector.direction, cutoff)]


def _about_threshold(point: OperatingPoint, threshold_name: str) -> Iterator[ResultWarning]:
    undecided = undecided_limits(point)
    if undecided:
        yield ResultWarning(
            "threshold-beyond-limit",
            f"The counts cannot be known at this {threshold_name}: in {quoted(point.split.detector.name)}, "
            f"{_describe(undecided)} could lie on either side of it.",
        )


def _is_undecided(limit: DetectionLimit, direction: Direction, cutoff: float) -> bool:
    flags_nearest = direction.oriented(limit.nearest_value) >= cutoff
    flags_farthest = direction.oriented(limit.farthest_value) >= cutoff
    return bool(flags_nearest != flags_farthest)


def _about_ties(scores: DetectorScores) -> Iterator[ResultWarning]:
    if not scores.limits:
        return
    text = f"{quoted(scores.detector.name)} has {_describe(scores.limits)}, ranked as ties just beyond the limit."
    overtaken = [limit.text for limit in scores.limits if limit.has_values_beyond]
    if overtaken:
        text += (
            f" There are different limits, or measured scores, beyond {quoted_list(overtaken)}. "
            "Their order is unknown, so the curves and their areas are approximate."
        )
    yield ResultWarning("scores-beyond-limit", text)


def _describe(limits: Sequence[DetectionLimit]) -> str:
    scores = format_count(sum(limit.rows for limit in limits), "score")
    return f"{scores} written as {quoted_list([limit.text for limit in limits])}"
