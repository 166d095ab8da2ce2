"""Scores with the same decimals all down a column, so that they can be compared at a glance."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from misslens.core.formatting import format_brief
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.settings.threshold_value import FLAG_NOTHING, Threshold

Format = Callable[[float | None], str]

_SCORE_DIGITS = 3
_MOST_SCORE_DECIMALS = 6
_LARGEST_PLAIN_SCORE = 1e9


def has_graded_scores(evaluation: Evaluation) -> bool:
    """A predicted class is scored 0 or 1, which says no more than the outcome does."""
    settings = evaluation.settings
    is_decision = settings.predicted is not None and settings.score == settings.predicted
    return isinstance(evaluation, ScoredEvaluation) and not is_decision


def score_format(sample: Sequence[float | None], threshold: Threshold) -> Format:
    """Three digits of the range that the scores span, or four if it is 1 or more."""
    scores = [score for score in sample if score is not None and math.isfinite(score)]
    if all(score == int(score) for score in scores):
        return partial(_write_score, None, threshold)
    span = (max(scores) - min(scores)) or abs(scores[0])
    digits = _SCORE_DIGITS if span < 1 else _SCORE_DIGITS + 1
    decimals = max(0, digits - 1 - math.floor(math.log10(span))) if math.isfinite(span) else math.inf
    if decimals > _MOST_SCORE_DECIMALS:
        return partial(_write_score, None, threshold)
    written_decimals = max(_decimals_needed(score, int(decimals)) for score in scores)
    return partial(_write_score, written_decimals, threshold)


def _decimals_needed(score: float, most: int) -> int:
    return next((decimals for decimals in range(most) if round(score, decimals) == score), most)


def _write_score(decimals: int | None, threshold: Threshold, score: float | None) -> str:
    if score is None:
        return ""
    if decimals is None or abs(score) >= _LARGEST_PLAIN_SCORE:
        return format_brief(score)
    rounded = round(score, decimals) + 0.0
    if threshold is not FLAG_NOTHING and _side(rounded, threshold) != _side(score, threshold):
        # A miss must not seem to have reached the threshold, so it is rounded the other way.
        if score == threshold:
            return format_brief(score)
        rounded += _side(score, threshold) * 10**-decimals
    return f"{rounded:.{decimals}f}"


def _side(score: float, threshold: float) -> int:
    return (score > threshold) - (score < threshold)
