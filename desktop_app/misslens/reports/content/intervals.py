"""An interval in words: its two ends beside the figure, and its method and any caveat in the tooltip."""

from collections.abc import Callable, Sequence

from misslens.evaluation.metrics.spec import Metric

ROUGH_MARK = "≈"
"""Stands before an interval that has a caveat."""
ROUGH_NOTE = f"{ROUGH_MARK} marks a rough interval, which may hold the true value less than 95% of the time."

FormatEnds = Callable[[float, float], Sequence[str]]
"""Writes both ends with the same decimals."""


def range_text(figure: Metric, format_ends: FormatEnds) -> str:
    """Such as "49–94%" or "≈−3 to 12". Empty without an interval."""
    if figure.low is None or figure.high is None:
        return ""
    low, high = format_ends(figure.low, figure.high)
    mark = ROUGH_MARK if figure.caveat else ""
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
