"""The chart of one measure, period by period. A measure is a metric of the counts, the alerts or the cost."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Mask
from misslens.core.formatting import format_amount
from misslens.evaluation.metrics.selection import shown_count_metrics
from misslens.evaluation.metrics.spec import MetricSpec, Style
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.slices.breakdown import GroupResults
from misslens.evaluation.slices.periods import PeriodResults
from misslens.evaluation.thresholds.outcome import Outcome
from misslens.reports.content.charts.chart import (
    Axis,
    AxisKind,
    Chart,
    Probe,
    Series,
    SeriesStyle,
    Span,
    horizontal_line,
    number_axis,
    round_axis_top,
    share_axis,
)
from misslens.reports.content.outcomes.metric_tables import UNDEFINED, count_metrics_or_default, title_in_sentence
from misslens.reports.content.words.cost_wording import total_cost
from misslens.settings.settings import Settings

_DEFAULT_METRICS = ("recall", "precision", "prevalence")
_BY_INCIDENT = {"fp": "False alarms", "fn": "Missed incidents"}
"""A period has so few incidents that the interval of a rate runs from 0 to 100%."""
_AMOUNT_TITLES = {"alerts": "Alerts", "cost": "Cost"} | _BY_INCIDENT
_MOST_MARKED_PERIODS = 120
"""Beyond this many, dots and whiskers would run together."""
_MARGIN_IN_PERIODS = 0.6
_MOST_REPORTED_METRICS = 5


class _DatedPeriods(NamedTuple):
    """The periods on the x axis. Each lies at its code, so that periods without cases leave their gap."""

    is_dated: Mask
    """For each group. The rows without a time are a group too, which is not drawn."""
    x: Floats
    span: Span


class _Measure(NamedTuple):
    """One measure's values for the dated periods, and how they are shown."""

    title: str
    values: Floats
    axis: Axis
    background: list[Series]
    """What the values are seen against: the overall figure, and any intervals."""
    format: Callable[[float], str]


def period_measures(settings: Settings) -> dict[str, str]:
    """The title of each measure on offer, by its name."""
    specs = shown_count_metrics(settings, _DEFAULT_METRICS)
    amounts = ("alerts", "cost") if settings.costs_are_stated else ("alerts",)
    counts = _BY_INCIDENT if settings.unit == "incidents" else {}
    return counts | {spec.name: spec.title for spec in specs} | {name: _AMOUNT_TITLES[name] for name in amounts}


def opening_measure(settings: Settings) -> str:
    return "fp" if settings.unit == "incidents" else "recall"


def reported_measures(settings: Settings) -> list[str]:
    """The measures that a report plots: the first few of the chosen metrics, and the alerts."""
    if settings.unit == "incidents" and not settings.metric:
        return list(_BY_INCIDENT)
    specs = count_metrics_or_default(settings, _DEFAULT_METRICS)
    return [*(spec.name for spec in specs[:_MOST_REPORTED_METRICS]), "alerts"]


def period_chart(evaluation: ScoredEvaluation, periods: PeriodResults, measure: str) -> Chart:
    """`measure` is "alerts", "cost", "fp", "fn" or the name of any metric of the counts."""
    dated = _dated_periods(periods.groups)
    if measure in _AMOUNT_TITLES:
        shown = _amount_by_period(measure, periods.groups, evaluation.outcome, dated)
    else:
        shown = _metric_by_period(evaluation.metric_specs[measure], periods.groups, evaluation.outcome, dated)

    series = [*shown.background, _line("", dated.x, shown.values, "accent"), _dots(dated.x, shown.values)]
    series.append(_unusual_marks(periods.unusual.get(measure), dated, shown.values))

    # The same method at every threshold, so that the window need not draw the axis again.
    period_name = periods.calendar.name_at

    def read_out(index: int) -> str:
        value = shown.values[index]
        value_text = UNDEFINED if np.isnan(value) else shown.format(value)
        return f"{period_name(dated.x[index])}: {shown.axis.label} {value_text}"

    return Chart(
        title=f"{shown.title} by {periods.calendar.period}",
        x=Axis("", dated.span, period_name, AxisKind.WHOLE),
        y=shown.axis,
        series=tuple(series),
        probe=Probe(dated.x, None, read_out),
    )


def _dated_periods(groups: GroupResults) -> _DatedPeriods:
    codes = groups.breakdown.present
    is_dated = codes > 0
    x = codes[is_dated].astype(float)
    first = x.min(initial=len(groups.breakdown.grouping.values))
    last = x.max(initial=1)
    return _DatedPeriods(is_dated, x, span=(first - _MARGIN_IN_PERIODS, last + _MARGIN_IN_PERIODS))


def _amount_by_period(name: str, groups: GroupResults, overall: Outcome, dated: _DatedPeriods) -> _Measure:
    if name == "cost":
        amounts = groups.costs.total
        total = total_cost(overall) or 0
    else:
        amounts = getattr(groups.tally.all_counts, name)
        total = getattr(overall.counts, name)
    values = np.asarray(amounts, float)[dated.is_dated]
    top = round_axis_top(float(values.max(initial=0)))
    return _Measure(
        title=_AMOUNT_TITLES[name],
        values=values,
        axis=number_axis(_AMOUNT_TITLES[name].lower(), top=top),
        background=[horizontal_line("mean", dated.span, total / max(1, len(values)))],
        format=format_amount,
    )


def _metric_by_period(spec: MetricSpec, groups: GroupResults, overall: Outcome, dated: _DatedPeriods) -> _Measure:
    values = groups.values(spec.name)[dated.is_dated]
    interval = groups.interval(spec.name)
    low = interval.low[dated.is_dated]
    high = interval.high[dated.is_dated]
    overall_line = horizontal_line("overall", dated.span, overall.metrics[spec.name].value)
    return _Measure(
        title=spec.title,
        values=values,
        axis=metric_axis(spec, values, low, high),
        background=[overall_line, *interval_series(dated.x, low, high)],
        format=spec.format,
    )


def metric_axis(spec: MetricSpec, values: Floats, low: Floats, high: Floats) -> Axis:
    label = title_in_sentence(spec)
    if spec.style is Style.RATIO:
        # A ratio's interval can reach a hundred times as far as any value, and would flatten them all.
        return number_axis(label, top=round_axis_top(min(_largest(high), 2 * _largest(values))))
    top = min(1, round_axis_top(_largest(high)))
    if spec.style is Style.PERCENT:
        return share_axis(label, top)
    depth = _largest(-low)
    bottom = -round_axis_top(depth) if depth else 0
    return number_axis(label, bottom=bottom, top=top)


def _largest(values: Floats) -> float:
    """The largest finite value, and at least 0."""
    return float(values[np.isfinite(values)].max(initial=0))


def interval_series(x: Floats, low: Floats, high: Floats) -> list[Series]:
    if len(x) <= _MOST_MARKED_PERIODS:
        ends = np.column_stack([low, high]).ravel()
        return [Series("95% interval", np.repeat(x, 2), ends, "muted", SeriesStyle.WHISKERS)]
    return [_line("95% interval", x, low, "tn"), _line("", x, high, "tn")]


def _line(name: str, x: Floats, values: Floats, colour: str) -> Series:
    """It breaks wherever a period has no cases."""
    after_gaps = np.flatnonzero(np.diff(x) > 1) + 1
    x_with_gaps = np.insert(x, after_gaps, x[after_gaps] - 1)
    return Series(name, x_with_gaps, np.insert(values, after_gaps, np.nan), colour, SeriesStyle.THIN)


def _dots(x: Floats, values: Floats) -> Series:
    """Among many periods, only those are marked that no line reaches."""
    if len(x) <= _MOST_MARKED_PERIODS:
        return Series("", x, values, "accent", SeriesStyle.DOT)
    drawn = x[~np.isnan(values)]
    is_alone = ~np.isin(x - 1, drawn) & ~np.isin(x + 1, drawn)
    return Series("", x[is_alone], values[is_alone], "accent", SeriesStyle.DOT)


def _unusual_marks(is_unusual: Mask | None, dated: _DatedPeriods, values: Floats) -> Series:
    """`is_unusual` is None for a measure that is not tested, which gets an empty series with no legend entry."""
    if is_unusual is None:
        return Series("", dated.x[:0], values[:0], "fn", SeriesStyle.DIAMOND)
    marked = is_unusual[dated.is_dated]
    return Series("beyond noise", dated.x[marked], values[marked], "fn", SeriesStyle.DIAMOND)
