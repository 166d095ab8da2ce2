"""The difference between two figures that were measured on different cases."""

from misslens.evaluation.metrics.intervals import Fraction, Interval, Reach, corrected_wilson, mover_difference
from misslens.evaluation.metrics.rates import WILSON
from misslens.evaluation.metrics.spec import Metric

_METHOD = "MOVER, from the interval of each side"


def independent_difference(first: Metric, second: Metric) -> Metric:
    """The first less the second."""
    if first.value is None or second.value is None:
        return Metric(reason=first.reason if first.value is None else second.reason)
    difference = first.value - second.value
    if first.low is None or second.low is None:
        return Metric(difference, reason=first.reason or second.reason)
    caveats = [side.caveat for side in (first, second) if side.caveat and not _is_wilson_s(side)]
    interval = mover_difference(_reach(first), _reach(second))
    return Metric(difference, method=_METHOD, caveat=next(iter(caveats), None)).with_interval(interval)


def _is_wilson_s(figure: Metric) -> bool:
    """A continuity correction then makes it hold."""
    return figure.method == WILSON and figure.fraction is not None


def _reach(figure: Metric) -> Reach:
    if figure.method == WILSON and figure.fraction is not None:
        return corrected_wilson(Fraction(*figure.fraction))
    return Reach.of(figure.value, Interval(figure.low, figure.high))
