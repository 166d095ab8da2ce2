"""The words for costs: what errors are priced at, what they come to, and where that is least."""

import math
from collections.abc import Sequence

from misslens.core.formatting import (
    format_amount,
    format_amounts,
    format_count,
    money_format,
    quoted,
)
from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.thresholds.cost import Cost
from misslens.evaluation.thresholds.outcome import Outcome
from misslens.reports.content.words.as_cheap import as_cheap_sentence
from misslens.reports.content.words.intervals import cost_range
from misslens.reports.content.words.wording import join_sentences, threshold_text
from misslens.settings.own_cost import OwnCost
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import FLAG_NOTHING

COST_INVITATION = "Say what a miss and a false alarm cost, to weigh one against the other."


def cost_title(title: str, settings: Settings) -> str:
    return f"{title} ({settings.cost_unit})" if settings.cost_unit else title


def cost_text(value: float | None, settings: Settings, beside: Sequence[float | None] = ()) -> str:
    """A cost with its unit. It has the same decimals as the costs `beside` it."""
    if value is None:
        return "undefined (needs cases)"
    write = money_format([value, *(cost for cost in beside if cost is not None)])
    return f"{write(value)} {settings.cost_unit or ''}".strip()


def total_text(outcome: Outcome, settings: Settings) -> str:
    """What the errors come to: their cost or, until costs are stated, their number."""
    if not settings.costs_are_stated:
        return format_count(outcome.counts.errors, "error")
    return cost_text(total_cost(outcome), settings)


def with_interval(outcome: Outcome, settings: Settings, beside: Sequence[float | None] = ()) -> str:
    """Such as "70,212 USD (95% interval 58,000–86,000)"."""
    total = cost_text(total_cost(outcome), settings, beside)
    interval = cost_range(expected_cost(outcome))
    return f"{total} (95% interval {interval})" if interval else total


def expected_cost(outcome: Outcome) -> Metric | None:
    return outcome.cost.expected if outcome.cost else None


def errors_name(evaluation: Evaluation) -> str:
    """What is counted in place of a cost. A review clears the false alarms that it sees."""
    return "errors after review" if evaluation.cost_model.has_bands else "errors"


def total_cost(outcome: Outcome) -> float | None:
    return outcome.cost.total if outcome.cost else None


def cost_sentence(evaluation: Evaluation) -> str:
    """Says what each kind of error costs, or invites the analyst to."""
    settings = evaluation.settings
    if not settings.costs_are_stated:
        return COST_INVITATION
    model = evaluation.cost_model
    false_alarm = _price_phrase("fp", model.false_alarm, settings)
    miss = _price_phrase("fn", model.miss, settings)
    sentences = [f"A false alarm costs {false_alarm}; a miss costs {miss}."]
    if model.has_bands:
        review = f"Each review costs {cost_text(model.review, settings)}, and a reviewed false alarm no more than that."
        automatic = "" if model.reviews_all else f"; an automatic false alarm costs {false_alarm}"
        sentences = [f"A miss costs {miss}{automatic}.", review]
    if model.capacity is not None:
        capacity = format_amount(model.capacity)
        if model.daily:
            capacity += " a day"
        factor = format_amount(model.overload_factor)
        sentences.append(f"Each false alarm beyond {capacity} costs {factor} times as much.")
    return join_sentences(*sentences)


def cost_parts_phrase(cost: Cost) -> str:
    """The parts that add up to the total."""
    write = money_format([cost.total, cost.misses, cost.false_alarms, cost.reviews or 0])
    misses = f"{write(cost.misses)} for the misses"
    if cost.reviews is None:
        return f"{misses} and {write(cost.false_alarms)} for the false alarms"
    return f"{misses}, {write(cost.false_alarms)} for automatic false alarms and {write(cost.reviews)} for reviews"


def _price_phrase(cell: str, flat_cost: float, settings: Settings) -> str:
    price = OwnCost.from_settings(settings, cell)
    if price is None:
        return cost_text(flat_cost, settings)
    amount = f"its {quoted(price.column)}"
    if price.levels:
        priced_levels = f"{amount} ({', '.join(price.levels)})"
        if price.is_plain:
            return f"according to {priced_levels}"
        amount = f"the price of {priced_levels}"
    formula = price.formula(amount)
    return f"{formula} {settings.cost_unit}" if price.extra and settings.cost_unit else formula


def cheapest_phrase(evaluation: DataEvaluation) -> str:
    """The least cost, or the fewest errors, and where that is."""
    cheapest = evaluation.threshold_analysis.cheapest
    settings = evaluation.settings
    total = cost_text(cheapest.total, settings) if settings.costs_are_stated else format_amount(cheapest.total)
    if cheapest.threshold is FLAG_NOTHING:
        flags_by_rule = evaluation.split.direction.flags_by_rule
        return f"{total}, when only the rules flag" if flags_by_rule else f"{total}, by flagging nothing"
    if evaluation.is_at_least_cost:
        return f"{total}, at the threshold in force"
    return f"{total}, at {threshold_text(cheapest.threshold, evaluation)}"


def cheapest_sentence(evaluation: DataEvaluation) -> str:
    """Says where the cost is least, and how far flat costs may be wrong without moving that threshold."""
    if not evaluation.settings.costs_are_stated:
        caveat = "That takes reviews to be free, so it is no advice." if evaluation.cost_model.has_bands else ""
        return join_sentences(f"The fewest {errors_name(evaluation)} are {cheapest_phrase(evaluation)}.", caveat)
    ratio_range = evaluation.threshold_analysis.cheapest.ratio_range
    robustness = "" if ratio_range is None else _ratio_range_sentence(ratio_range)
    least = f"{_scope_of_least(evaluation)} the least cost is {cheapest_phrase(evaluation)}."
    return join_sentences(least, robustness, as_cheap_sentence(evaluation))


def least_cost_fact(evaluation: DataEvaluation) -> str:
    """The same in brief. Empty until costs are stated, and where the threshold in force has it."""
    if not evaluation.settings.costs_are_stated or evaluation.is_at_least_cost:
        return ""
    return f"{_scope_of_least(evaluation)} {cheapest_phrase(evaluation)}."


def _scope_of_least(evaluation: DataEvaluation) -> str:
    return "On these rows, among the grouped scores," if evaluation.split.dataset.has_steps else "On these rows"


def _ratio_range_sentence(ratio_range: tuple[float, float]) -> str:
    low, high = ratio_range
    if math.isinf(high) and not low:
        return "It stays best at any costs."
    if math.isinf(high):
        return f"It stays best while a miss costs as much as {format_count(low, 'false alarm')} or more."
    if not low:
        return f"It stays best while a miss costs no more than {format_count(high, 'false alarm')}."
    return f"It stays best while a miss costs as much as {' to '.join(format_amounts(low, high))} false alarms."
