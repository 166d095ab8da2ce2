"""An interval in words: its two ends beside the figure, and its method and any caveat in the tooltip."""

import math
from collections.abc import Callable, Sequence

from misslens.core.formatting import money_format
from misslens.evaluation.metrics.spec import Metric

ROUGH_MARK = "≈"
"""Stands before an interval that has a caveat."""
ROUGH_NOTE = f"{ROUGH_MARK} marks a rough interval, which may hold the true value less than 95% of the time."
_LARGE_UNITS = ((1e9, "B"), (1e6, "M"), (1e3, "k"))

FormatEnds = Callable[[float, float], Sequence[str]]
"""Writes both ends with the same decimals."""


def mark_of(caveat: str | None) -> str:
    return ROUGH_MARK if caveat else ""


def range_text(figure: Metric, format_ends: FormatEnds) -> str:
    """Such as "49–94%" or "≈−3 to 12". Empty without an interval."""
    if figure.low is None or figure.high is None:
        return ""
    low, high = format_ends(figure.low, figure.high)
    mark = mark_of(figure.caveat)
    if figure.low < 0:
        # A dash would be taken for a minus sign.
        return f"{mark}{low} to {high}"
    return f"{mark}{low.removesuffix('%')}–{high}"


def explain_interval(figure: Metric) -> str:
    """For a tooltip. Empty without an interval."""
    if figure.low is None or figure.method is None:
        return ""
    method = f"Method: {figure.method}."
    return method if figure.caveat is None else f"{method}\nThe interval is rough: {figure.caveat}."


def cost_range(figure: Metric | None) -> str:
    """The interval of an amount, such as "58,000–86,000". Empty without one."""
    return "" if figure is None else range_text(figure, rounded_outwards)


def brief_cost_range(figure: Metric) -> str:
    """The same for where room is short, such as "58k–86k" or "4.3M–6.0M"."""
    return range_text(figure, _write_brief_ends)


def _write_brief_ends(low: float, high: float) -> list[str]:
    ends = _round_ends(low, high)
    for size, letter in _LARGE_UNITS:
        if ends[0] >= size or (not ends[0] and ends[1] >= size):
            texts = [f"{end / size:.10g}" for end in ends]
            decimals = max(len(text.partition(".")[2]) for text in texts)
            return [f"{end / size:,.{decimals}f}{letter}" for end in ends]
    return rounded_outwards(low, high)


def rounded_outwards(low: float, high: float) -> list[str]:
    """The two ends of an amount's interval, with the same decimals."""
    ends = _round_ends(low, high)
    write = money_format(ends)
    return [write(end).replace("-", "−") for end in ends]


def _round_ends(low: float, high: float) -> list[float]:
    """To two digits of the width, since more would say nothing."""
    if not 0 < high - low < math.inf:
        return [low, high]
    step = _power_of_ten(high - low) / 10
    low_step = _step_at(low, step)
    high_step = _step_at(high, step)
    return [math.floor(low / low_step) * low_step, math.ceil(high / high_step) * high_step]


def _step_at(end: float, step: float) -> float:
    """An end that is near zero keeps a digit, down to whole units."""
    if not end:
        return step
    return min(step, max(_power_of_ten(abs(end)), 1))


def _power_of_ten(number: float) -> float:
    return float(10.0 ** math.floor(math.log10(number)))
