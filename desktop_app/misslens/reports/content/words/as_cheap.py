"""The words for the thresholds whose cost cannot be told from the least."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

from misslens.evaluation.evaluation import DataEvaluation
from misslens.evaluation.thresholds.cheapest_range import CheapestRange
from misslens.reports.content.words.intervals import mark_of
from misslens.reports.content.words.wording import join_sentences, threshold_text
from misslens.settings.threshold_value import FLAG_NOTHING, Threshold


def as_cheap_range(evaluation: DataEvaluation) -> CheapestRange | None:
    """In the unit in force. None until costs are stated."""
    analysis = evaluation.threshold_analysis
    return analysis.cheapest_range_by_unit.get(analysis.unit)


def as_cheap_sentence(evaluation: DataEvaluation) -> str:
    """Empty until costs are stated."""
    as_cheap = as_cheap_range(evaluation)
    if as_cheap is None or evaluation.threshold_analysis.sweep.finite_range is None:
        return ""
    low, high = as_cheap.thresholds
    if low == high:
        return "" if as_cheap.caveat else "Any other threshold costs more, beyond chance."
    mark = mark_of(as_cheap.caveat)
    sweep = evaluation.threshold_analysis.sweep
    flags_all = sweep.looser(as_cheap.loosest) == as_cheap.loosest
    flags_least = sweep.direction.is_strictest(as_cheap.strictest)
    is_open_below = flags_least if sweep.direction.lower else flags_all
    is_open_above = flags_all if sweep.direction.lower else flags_least
    lowest = _end_text(low, ROUND_FLOOR, evaluation)
    highest = _end_text(high, ROUND_CEILING, evaluation)
    if is_open_below and is_open_above:
        return "Any other threshold could be as cheap."
    if is_open_below:
        return f"Thresholds up to {mark}{highest} could be as cheap."
    if is_open_above:
        return f"Thresholds from {mark}{lowest} up could be as cheap."
    return f"Thresholds from {mark}{lowest} to {highest} could be as cheap."


def as_cheap_hint(evaluation: DataEvaluation) -> str:
    """For a tooltip: the same, with how it was found."""
    as_cheap = as_cheap_range(evaluation)
    if as_cheap is None:
        return ""
    method = "Method: each threshold is set against the cheapest, on the cases between the two."
    if evaluation.split.dataset.has_steps:
        method += " The scores are grouped, so a threshold within a group could be a little cheaper."
    caveat = f"The range is rough: {as_cheap.caveat}." if as_cheap.caveat else ""
    return f"{as_cheap_sentence(evaluation)}\n{join_sentences(method, caveat)}".strip()


def _end_text(end: Threshold, rounding: str, evaluation: DataEvaluation) -> str:
    """Rounded outwards, to two digits of its distance from the cheapest, or from 0 or 1 if they are nearer."""
    cheapest = evaluation.threshold_analysis.cheapest.threshold
    if end is FLAG_NOTHING or end in (cheapest, 0, 1) or not math.isfinite(end):
        return threshold_text(end, evaluation)
    landmarks = [0, 1] if cheapest is FLAG_NOTHING else [0, 1, cheapest]
    distance = min(abs(end - landmark) for landmark in landmarks)
    last_digit = Decimal(1).scaleb(math.floor(math.log10(distance)) - 1)
    return threshold_text(float(Decimal(repr(float(end))).quantize(last_digit, rounding)))
