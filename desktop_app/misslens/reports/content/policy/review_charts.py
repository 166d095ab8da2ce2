"""The charts of the review: each day's load, and the result at each capacity."""

import numpy as np

from misslens.core.arrays import Floats
from misslens.core.formatting import format_amount, format_count
from misslens.core.times import DAY, SECOND
from misslens.evaluation.backtest.review_load import ReviewLoad
from misslens.evaluation.data.period_calendar import PeriodCalendar
from misslens.reports.content.charts.chart import (
    Axis,
    AxisKind,
    Chart,
    Probe,
    Series,
    SeriesStyle,
    round_axis_top,
    short_number,
    single_point,
    thousands_text,
)
from misslens.reports.content.policy.review_bands import change_phrase
from misslens.reports.content.words.cost_wording import cost_text, cost_title
from misslens.settings.settings import Settings

_SECONDS_A_DAY = DAY // SECOND
_AXIS_MULTIPLES = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)
_WIDEST_AXIS_IN_CAPACITIES = 20
"""A low threshold can raise a thousand times the capacity, which would squeeze the part that matters."""


def load_chart(load: ReviewLoad) -> Chart:
    """A bar for each day, of which the part beyond the capacity stands above its line."""
    starts = load.days.astype(float) * _SECONDS_A_DAY
    edges = np.column_stack([starts, starts + _SECONDS_A_DAY]).ravel()
    span = (float(edges[0]), float(edges[-1]))
    series = [Series("", edges, np.repeat(load.load, 2), "accent", SeriesStyle.AREA)]
    if load.capacity is not None:
        within = np.minimum(load.load, load.capacity)
        beyond = np.where(load.load > within, load.load, 0)
        series = [
            Series("over capacity", edges, np.repeat(beyond, 2), "tn", SeriesStyle.AREA),
            Series("within it", edges, np.repeat(within, 2), "accent", SeriesStyle.AREA),
            Series("capacity", np.array(span), np.full(2, load.capacity), "ink", SeriesStyle.DASHED),
        ]

    calendar = PeriodCalendar("day")
    period = f"{calendar.name(int(load.days[0]))} to {calendar.name(int(load.days[-1]))}"

    def read_out(index: int) -> str:
        day = calendar.name(int(load.days[index]))
        text = f"{day}: {format_count(load.load[index], 'alert')} for review"
        if load.capacity is None or load.load[index] <= load.capacity:
            return text
        return f"{text}, {format_amount(load.load[index] - load.capacity)} over capacity"

    top = round_axis_top(max(load.peak, 1.05 * (load.capacity or 0)), _AXIS_MULTIPLES)
    return Chart(
        title="Daily load",
        x=Axis(period, span=span, kind=AxisKind.TIME),
        y=Axis("alerts for review", span=(0, 1.03 * top)),
        series=tuple(series),
        probe=Probe(starts + _SECONDS_A_DAY / 2, None, read_out),
    )


def capacity_chart(load: ReviewLoad, settings: Settings) -> Chart:
    """The cost or, without costs, the positives caught."""
    values = np.asarray(load.tally.tp if load.costs is None else load.costs.total, float)
    label = "incidents caught" if settings.unit == "incidents" else "caught"
    if load.costs is not None:
        label = cost_title("cost", settings)

    def mark(name: str, index: int, colour: str, style: SeriesStyle) -> Series:
        return single_point(name, load.capacities[index], values[index], colour, style)

    series = [Series("", load.capacities, values, "tp" if load.costs is None else "ink")]
    if load.cheapest is not None:
        series.append(mark("least cost", load.cheapest, "best", SeriesStyle.DIAMOND))
    series.append(mark("all reached" if load.capacity is None else "in force", load.in_force, "ink", SeriesStyle.POINT))

    def read_out(index: int) -> str:
        text = f"At {format_amount(load.capacities[index])} a day: {format_amount(load.tally.tp[index])} caught"
        if load.costs is not None:
            text += f", cost {cost_text(float(values[index]), settings)}"
        if index == load.in_force:
            return text
        return f"{text}\nThat would {change_phrase(load.change_to(index), settings)}"

    right = _highest_capacity_shown(load)
    return Chart(
        title="Caught by capacity" if load.costs is None else "Cost by capacity",
        x=Axis("reviews a day", span=(-0.02 * right, 1.03 * right), kind=AxisKind.WHOLE),
        y=_result_axis(label, values[load.capacities <= right]),
        series=tuple(series),
        probe=Probe(load.capacities, None, read_out),
    )


def _highest_capacity_shown(load: ReviewLoad) -> float:
    highest = float(load.capacities[-1])
    if load.capacity:
        cheapest = 0 if load.cheapest is None else load.capacities[load.cheapest]
        highest = min(highest, max(_WIDEST_AXIS_IN_CAPACITIES * load.capacity, cheapest))
    return round_axis_top(highest, _AXIS_MULTIPLES)


def _result_axis(label: str, values: Floats) -> Axis:
    top = round_axis_top(float(values.max()), _AXIS_MULTIPLES)
    return Axis(label, span=(-0.02 * top, 1.05 * top), text=thousands_text if top >= 1e4 else short_number)
