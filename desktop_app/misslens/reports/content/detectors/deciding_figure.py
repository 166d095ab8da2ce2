"""The figure that decides between two detectors, in words."""

from collections.abc import Callable

from misslens.evaluation.comparison.judgement import Decision
from misslens.evaluation.comparison.ranked_by import RankedBy
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.evaluation.metrics.spec import Style
from misslens.reports.content.outcomes.side_by_side import points_text, signed_range_text

FIGURE_NAMES = {
    "tp": "caught",
    "fp": "false alarms",
    "cost": "cost",
    "f1": "F1",
    "youden_j": "Youden's J",
    "roc_auc": "ROC area",
}
"""As they stand in a sentence."""


def deciding_format(by: RankedBy) -> Callable[[float], str] | None:
    """None for counts and money, whose intervals are rounded by their width."""
    spec = metric_specs().get(by.figure)
    if spec is None:
        return None
    return points_text if spec.style is Style.PERCENT else spec.format


def deciding_range_text(decision: Decision) -> str:
    return signed_range_text(decision.difference, deciding_format(decision.by))
