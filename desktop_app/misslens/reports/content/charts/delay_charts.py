"""The charts of how soon incidents are detected."""

from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, safe_divide
from misslens.core.formatting import format_amount, format_count, format_duration
from misslens.evaluation.evaluation import DataEvaluation
from misslens.evaluation.incidents.delay_trade import DelayTrade
from misslens.evaluation.incidents.detection import Detection
from misslens.reports.content.charts.chart import (
    Axis,
    Chart,
    Probe,
    Series,
    SeriesStyle,
    bar_outline,
    round_axis_top,
    share_axis,
    single_point,
)
from misslens.reports.content.words.wording import rate_text, threshold_text

_MICROSECONDS_PER_SECOND = 1e6
_MOST_STEPS = 200
_FEWEST_UNITS_ON_AN_AXIS = 3
_MOST_DECADE_TICKS = 5


class _TimeUnit(NamedTuple):
    """A unit for an axis of delays."""

    name: str
    seconds: float


_SECONDS = _TimeUnit("seconds", 1)
_LONGER_UNITS = (_TimeUnit("days", 86400), _TimeUnit("hours", 3600), _TimeUnit("minutes", 60))


def detected_chart(detection: Detection) -> Chart:
    """The share of the incidents that are detected within each time since their onset."""
    all_delays = detection.sorted_delays
    ranks = np.unique(np.linspace(0, len(all_delays) - 1, min(len(all_delays), _MOST_STEPS)).astype(int))
    delays = all_delays[ranks]
    shares_detected = safe_divide(ranks + 1, len(detection.incidents))

    deadline = None
    if detection.incidents.deadline is not None:
        deadline = detection.incidents.deadline / _MICROSECONDS_PER_SECOND
    start = min(0, all_delays.min(initial=0))
    end = round_axis_top(max(all_delays.max(initial=0), 1.2 * (deadline or 0), 1))
    unit = _choose_time_unit(end - start)

    edges = np.concatenate([[start], delays, [end]]) / unit.seconds
    series = [Series("", *bar_outline(edges, np.append(0, shares_detected)), "tp")]
    if deadline is not None:
        deadline_x = np.full(2, deadline / unit.seconds)
        series.append(Series("deadline", deadline_x, np.array([0.0, 1.0]), "muted", SeriesStyle.DOTTED))

    def read_out(index: int) -> str:
        return f"{rate_text(shares_detected[index])} within {format_duration(delays[index])}"

    margin = 0.02 * (end - start)
    return Chart(
        title="Detected by time since onset",
        x=Axis(f"{unit.name} since onset", span=((start - margin) / unit.seconds, end / unit.seconds)),
        y=share_axis("incidents"),
        series=tuple(series),
        probe=Probe(delays / unit.seconds, None, read_out),
    )


def trade_chart(evaluation: DataEvaluation, detection: Detection, trade: DelayTrade) -> Chart:
    """The median delay against the false alarms at each threshold, with a mark at the one in force."""
    longest_delay = float(np.nanmax(np.abs(trade.median_delay), initial=1))
    unit = _choose_time_unit(longest_delay)
    x = _false_alarm_places(trade.false_alarms)
    y = trade.median_delay / unit.seconds

    median_delay = detection.delay(0.5)
    x_in_force = float(_false_alarm_places(detection.false_alarms))
    y_in_force = None if median_delay is None else median_delay / unit.seconds

    def read_out(index: int) -> str:
        never_detected = len(detection.incidents) - trade.detected[index]
        threshold = threshold_text(float(trade.thresholds[index]), evaluation)
        return (
            f"At {threshold}: {format_count(trade.false_alarms[index], 'false alarm')}\n"
            f"median delay {format_duration(trade.median_delay[index])}, {never_detected:,} never detected"
        )

    bottom = float(np.nanmin(y, initial=0))
    top = longest_delay / unit.seconds
    return Chart(
        title="Delay against false alarms",
        x=_false_alarm_axis(furthest_place=max(x.max(initial=1), x_in_force)),
        y=Axis(f"median delay ({unit.name})", span=(bottom - 0.05 * (top - bottom), top * 1.05)),
        series=(Series("", x, y, "accent"), single_point("", x_in_force, y_in_force, "ink", SeriesStyle.POINT)),
        probe=Probe(x, y, read_out, trade.cutoffs),
    )


def _choose_time_unit(axis_seconds: float) -> _TimeUnit:
    for unit in _LONGER_UNITS:
        if axis_seconds >= _FEWEST_UNITS_ON_AN_AXIS * unit.seconds:
            return unit
    return _SECONDS


def _false_alarm_places(false_alarms: Floats | float) -> Floats:
    """On a logarithmic axis that has room for zero."""
    places: Floats = np.log10(1 + np.asarray(false_alarms, float))
    return places


def _false_alarm_axis(furthest_place: float) -> Axis:
    decades = int(np.ceil(furthest_place))
    decades_per_tick = 1 + decades // _MOST_DECADE_TICKS
    powers_of_ten = [10**exponent for exponent in range(1, decades + 1, decades_per_tick)]
    ticks = tuple((float(_false_alarm_places(count)), format_amount(count)) for count in [0, *powers_of_ten])
    return Axis("false alarms", span=(-0.05, decades + 0.2), ticks=ticks)
