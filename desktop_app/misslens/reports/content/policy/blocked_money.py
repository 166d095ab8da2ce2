"""Good money blocked, in a sentence and as a row of a table."""

from collections.abc import Sequence
from functools import partial

from misslens.core.formatting import format_count, quoted
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.reports.content.outcomes.side_by_side import figure_row
from misslens.reports.content.words.cost_wording import cost_text
from misslens.reports.content.words.wording import PENDING
from misslens.settings.threshold_value import FLAG_NOTHING

TITLE = "Good money blocked"
ALL_REVIEWED = "0, all reviewed"


def has_blocked_money(evaluation: ScoredEvaluation, point: OperatingPoint) -> bool:
    """It is a sum over rows, so it does not go with counts of incidents."""
    money = evaluation.threshold_analysis.blocked_money.get(point.split)
    return money is not None and money.has_amounts and evaluation.settings.unit == "rows"


def blocked_figure(evaluation: ScoredEvaluation, point: OperatingPoint) -> str:
    blocked = evaluation.blocked_money(point)
    if blocked is None:
        return PENDING
    amount = cost_text(blocked.amount, evaluation.settings)
    return f"at least {amount}" if blocked.without_amount else amount


def blocked_explanation(evaluation: ScoredEvaluation, point: OperatingPoint) -> str:
    """Completes the figure: what was summed, and what could not be."""
    blocked = evaluation.blocked_money(point)
    if blocked is None:
        return ""
    false_alarms = "false alarms" if point.split.parts.auto_threshold is None else "false alarms that are not reviewed"
    explanation = f"the {quoted(blocked.column)} of the {false_alarms}"
    if blocked.without_amount:
        explanation += f", of which {format_count(blocked.without_amount, 'has', 'have')} none"
    return explanation


def blocked_fact(evaluation: ScoredEvaluation, point: OperatingPoint) -> str:
    """Empty where there are no amounts."""
    if not has_blocked_money(evaluation, point):
        return ""
    figure = blocked_figure(evaluation, point)
    return f"{figure[0].upper()}{figure[1:]}: {blocked_explanation(evaluation, point)}."


def blocked_rows(evaluation: ScoredEvaluation, points: Sequence[OperatingPoint]) -> list[list[str]]:
    """One row for two points side by side, or none. Lower bounds have no difference."""
    if not any(has_blocked_money(evaluation, point) for point in points):
        return []
    sums = [evaluation.blocked_money(point) for point in points]
    if any(blocked is not None and blocked.without_amount for blocked in sums):
        return [[TITLE, *(blocked_figure(evaluation, point) for point in points), ""]]
    amounts = [None if blocked is None else blocked.amount for blocked in sums]
    cells = figure_row(TITLE, amounts, partial(cost_text, settings=evaluation.settings, beside=amounts))
    for place, point in enumerate(points, start=1):
        if reviews_every_alert(point):
            cells[place] = ALL_REVIEWED
    return [cells]


def reviews_every_alert(point: OperatingPoint) -> bool:
    """A review clears a false alarm, so nothing is then blocked."""
    return point.split.parts.auto_threshold is FLAG_NOTHING
