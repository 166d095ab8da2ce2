"""The coordinates of the curves that a sweep's points make, and what is said of one under the pointer."""

import numpy as np

from misslens.core.arrays import Floats
from misslens.core.formatting import format_amount, format_count
from misslens.evaluation.data.tally import Tally
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.reports.content.charts.chart import bar_outline
from misslens.reports.content.words.cost_wording import cost_text
from misslens.reports.content.words.wording import rate_text
from misslens.settings.settings import Settings


def metric_values(name: str, points: Tally) -> Floats:
    return metric_specs()[name].count_formula.values(points.all_counts)


def roc_points(points: Tally) -> tuple[Floats, Floats]:
    return metric_values("false_positive_rate", points), metric_values("recall", points)


def precision_steps(points: Tally) -> tuple[Floats, Floats]:
    """The steps whose area is the average precision, from the strictest threshold that flags anything."""
    rules_flag_some = points.tp[-1] + points.fp[-1] > 0
    strictest_first = slice(-1 if rules_flag_some else -2, None, -1)
    recall = metric_values("recall", points)[strictest_first]
    precision = metric_values("precision", points)[strictest_first]
    return bar_outline(np.append(recall[:1], recall), precision)


def point_text(points: Tally, index: int, cost: float, settings: Settings) -> str:
    """The rates, and on a second line the errors."""
    recall = rate_text(metric_values("recall", points)[index])
    precision = rate_text(metric_values("precision", points)[index])
    counts = points.counts(index)
    errors = f"{format_amount(counts.fn)} missed, {format_count(counts.fp, 'false alarm')}"
    if settings.costs_are_stated:
        errors += f", cost {cost_text(cost, settings)}"
    return f"recall {recall}, precision {precision}\n{errors}"
