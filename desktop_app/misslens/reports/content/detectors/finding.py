"""Better, worse, or too few cases to tell: the words that lead a comparison of detectors or of search runs."""

from collections.abc import Callable

from misslens.evaluation.comparison.judgement import Decision
from misslens.evaluation.comparison.ranked_by import RankedBy
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.evaluation.metrics.spec import Style
from misslens.reports.content.side_by_side import points_text, signed_range_text

FIGURE_NAMES = {
    "tp": "caught",
    "fp": "false alarms",
    "cost": "cost",
    "f1": "F1",
    "youden_j": "Youden's J",
    "roc_auc": "ROC area",
}
"""As they stand in a sentence."""
_MOST_TIMES_AS_MANY = 100
"""Beyond this, the estimate of the difference is too rough to plan on."""


def deciding_format(by: RankedBy) -> Callable[[float], str] | None:
    """None for counts and money, whose intervals are rounded by their width."""
    spec = metric_specs().get(by.figure)
    if spec is None:
        return None
    return points_text if spec.style is Style.PERCENT else spec.format


def deciding_range_text(decision: Decision) -> str:
    return signed_range_text(decision.difference, deciding_format(decision.by))


def what_would_settle(decision: Decision, noun: str = "") -> str:
    """Such as "about 12,000 more would settle it". Empty when it is settled, or there is no difference."""
    more = decision.more_cases
    if not more:
        return ""
    if more > _MOST_TIMES_AS_MANY * decision.cases:
        return f"so small a gap would take over {_MOST_TIMES_AS_MANY} times as many"
    amount = f"about {round(more, 2 - len(str(more))):,} more {noun}"
    return f"{amount.strip()} would settle it"
