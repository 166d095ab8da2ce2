"""The warning about scores that rank worse than chance."""

from collections.abc import Iterator

from misslens.core.formatting import format_coefficient
from misslens.core.result_warning import ResultWarning, WarningKind
from misslens.evaluation.metrics.areas import CHANCE
from misslens.evaluation.thresholds.sweep import Sweep

_NO_BETTER_THAN_CHANCE = WarningKind(
    "The scores may tell nothing", "Check the score column. Reverse it only if you know that it runs the other way."
)


def chance_warnings(sweep: Sweep) -> Iterator[ResultWarning]:
    """Half of all useless scores fall below chance, and reversing them would pass off luck as skill."""
    area = sweep.roc_area
    if area.value is None or area.value >= CHANCE:
        return
    value = format_coefficient(area.value)
    if area.differs_from_chance:
        yield ResultWarning("worse-than-chance", f"Scores rank worse than chance (ROC area {value}).")
    else:
        text = f"Scores rank no better than chance (ROC area {value}), but not clearly worse."
        yield ResultWarning("worse-than-chance", text, _NO_BETTER_THAN_CHANCE)
