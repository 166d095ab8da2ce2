"""A project's figures, run by run: as a table, and as a chart of one measure."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from misslens.analysis.runs.run_history import RunFigures
from misslens.core.formatting import format_amount, quoted, quoted_list
from misslens.core.text import shortened_in_middle
from misslens.evaluation.change.outcome_differences import figure_of
from misslens.evaluation.metrics.selection import shown_count_metrics
from misslens.evaluation.metrics.spec import Metric, MetricSpec
from misslens.evaluation.thresholds.outcome import Outcome
from misslens.reports.content.charts.chart import (
    Axis,
    AxisKind,
    Chart,
    Probe,
    Series,
    SeriesStyle,
    number_axis,
    round_axis_top,
)
from misslens.reports.content.charts.period_charts import interval_series, metric_axis
from misslens.reports.content.document import Block, Figure, Table, build_blocks, note
from misslens.reports.content.outcomes.metric_tables import value_text
from misslens.reports.content.table_spec import LinkedCount, TableSpec
from misslens.reports.content.words.cost_wording import cost_text
from misslens.reports.content.words.intervals import FormatEnds, range_text, rounded_outwards
from misslens.reports.content.words.wording import PENDING, join_sentences
from misslens.settings.settings import Settings

JUDGED_ALIKE = "Every run is judged by the policy and the costs in force now."
WHOLE_RUN = "run"
"""What a run's name opens."""
_QUEUES = {"misses": "fn", "false_alarms": "fp"}
_DEFAULT_METRICS = ("recall", "precision", "prevalence")
_MARGIN_IN_RUNS = 0.5
_LONGEST_TICK = 16
_MOST_REPORTED_RUNS = 120
_MOST_METRICS_IN_TABLE = 3


class _Amount(NamedTuple):
    """A measure that is no metric."""

    title: str
    write: Callable[[float], str]


def _amounts(settings: Settings) -> dict[str, _Amount]:
    amounts = {
        "misses": _Amount("Missed", format_amount),
        "false_alarms": _Amount("False alarms", format_amount),
    }
    if settings.costs_are_stated:
        write = partial(cost_text, settings=settings)
        amounts["cost"] = _Amount("Cost", write)
        amounts["cost_per_thousand"] = _Amount("Cost per 1,000 cases", write)
    return amounts


def _metrics(settings: Settings) -> dict[str, MetricSpec]:
    return {spec.name: spec for spec in shown_count_metrics(settings, _DEFAULT_METRICS)}


def run_measures(settings: Settings) -> dict[str, str]:
    """The title of each measure on offer, by its name."""
    measures: dict[str, MetricSpec | _Amount] = {**_metrics(settings), **_amounts(settings)}
    return {name: measure.title for name, measure in measures.items()}


def leading_measures(settings: Settings) -> tuple[str, str]:
    """The two that are plotted unasked: how well it detects, and at what price."""
    return next(iter(run_measures(settings))), "cost_per_thousand" if settings.costs_are_stated else "false_alarms"


def run_chart(results: Sequence[RunFigures], measure: str, settings: Settings) -> Chart:
    """A run that cannot be read leaves a gap."""
    x = np.arange(len(results), dtype=float)
    figures = [Metric() if result.outcome is None else figure_of(result.outcome, measure) for result in results]
    values, low, high = np.array([(figure.value, figure.low, figure.high) for figure in figures], float).T
    spec = _metrics(settings).get(measure)
    format_ends: FormatEnds
    if spec is None:
        title, write = _amounts(settings)[measure]
        format_ends = rounded_outwards
        y_axis = number_axis(title.lower(), top=round_axis_top(float(np.nanmax(np.fmax(high, values), initial=0))))
    else:
        title = spec.title
        write = spec.format
        format_ends = spec.format_interval
        y_axis = metric_axis(spec, values, np.fmin(low, values), np.fmax(high, values))
    intervals = interval_series(x, low, high) if np.isfinite(low).any() else []

    def read_out(index: int) -> str:
        value = "no figure" if np.isnan(values[index]) else write(values[index])
        interval = range_text(figures[index], format_ends)
        return f"{results[index].name}: {value} ({interval})" if interval else f"{results[index].name}: {value}"

    line = Series("", x, values, "accent", SeriesStyle.THIN)
    dots = Series("", x, values, "accent", SeriesStyle.DOT)
    span = (-_MARGIN_IN_RUNS, len(results) - 1 + _MARGIN_IN_RUNS)
    x_axis = Axis("", span, _RunNames(tuple(result.name for result in results)), AxisKind.WHOLE)
    return Chart(f"{title} by run", x_axis, y_axis, (*intervals, line, dots), Probe(x, None, read_out))


@dataclass(frozen=True)
class _RunNames:
    """The text of a tick. Equal names compare equal, so that the window need not draw the axis again."""

    names: tuple[str, ...]

    def __call__(self, position: float) -> str:
        place = round(position)
        return shortened_in_middle(self.names[place], _LONGEST_TICK) if 0 <= place < len(self.names) else ""


def run_table(results: Sequence[RunFigures], settings: Settings, open_run: str = "") -> TableSpec:
    """Row i is `results[i]`. A count leads to its cases, and a name to its run unless that is the `open_run`."""
    specs = list(_metrics(settings).values())[:_MOST_METRICS_IN_TABLE]
    amounts = _amounts(settings)
    amounts.pop("cost_per_thousand", None)
    names = ["Run", "Cases", *(spec.title for spec in specs), *(amount.title for amount in amounts.values())]
    rows = []
    for result in results:
        outcome = result.outcome
        name = result.name if result.name == open_run else LinkedCount(result.name, WHOLE_RUN)
        if outcome is None:
            rows.append([name, "not read" if result.fault else PENDING, *[""] * (len(names) - 2)])
            continue
        metric_texts = [value_text(spec, outcome.metrics[spec.name], with_reason=False) for spec in specs]
        amount_texts = [_amount_cell(measure, amount, outcome) for measure, amount in amounts.items()]
        rows.append([name, format_amount(outcome.counts.total), *metric_texts, *amount_texts])
    return TableSpec.from_rows(names, rows)


def _amount_cell(measure: str, amount: _Amount, outcome: Outcome) -> str:
    text = amount.write(figure_of(outcome, measure).value or 0)
    return LinkedCount(text, _QUEUES[measure]) if measure in _QUEUES else text


def run_remarks(results: Sequence[RunFigures], settings: Settings) -> str:
    """What keeps the runs from being compared as they stand. It is usually empty."""
    faults = [f"{quoted(result.name)} is left out. {result.fault}" for result in results if result.fault]
    divided = [result.name for result in results if result.has_rows_held_out]
    held_out = f"Held-out rows are not counted in {quoted_list(divided)}." if divided else ""
    tuned = "The rule chooses a threshold anew on each run." if settings.has_threshold_rule else ""
    return join_sentences(tuned, held_out, *faults)


def history_blocks(results: Sequence[RunFigures], settings: Settings) -> list[Block]:
    if not results:
        return []
    charts = tuple(run_chart(results, measure, settings) for measure in leading_measures(settings))
    remarks = join_sentences(JUDGED_ALIKE, run_remarks(results, settings))
    return build_blocks(Figure(charts), Table(run_table(results, settings), _MOST_REPORTED_RUNS), note(remarks))
