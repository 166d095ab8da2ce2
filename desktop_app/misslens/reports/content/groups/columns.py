"""The columns that the tables of slices, periods and queries are put together from."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Array, Mask, int_if_whole
from misslens.core.formatting import format_amount, money_format
from misslens.evaluation.metrics.spec import MetricSpec
from misslens.evaluation.slices.breakdown import GroupResults
from misslens.reports.content.outcomes.gauge_scale import fit_gauge_scale
from misslens.reports.content.outcomes.metric_tables import UNDEFINED, interval_text
from misslens.reports.content.table_spec import Cell, Column, ColumnKind, ExplainedText, Gauge, TableSpec
from misslens.reports.content.words.intervals import explain_interval
from misslens.reports.content.words.wording import CELL_TITLES, group_name


class FilledColumn(NamedTuple):
    """A column, with the function that gives its cell in the row of an index."""

    column: Column
    cell: Callable[[int], Cell]


def build_table(size: int, columns: Sequence[FilledColumn], order: Array | None = None) -> TableSpec:
    def row(index: int) -> list[Cell]:
        return [filled.cell(index) for filled in columns]

    return TableSpec(tuple(filled.column for filled in columns), size, row, order)


def _format_quantity(value: float) -> str:
    return format_amount(int_if_whole(value))


def number_column(
    title: str, values: Array, format_value: Callable[[float], str] = _format_quantity, *, opens: str | None = None
) -> FilledColumn:
    column = Column(title, ColumnKind.NUMBER, lambda: values, opens=opens)
    return FilledColumn(column, lambda index: format_value(values[index]))


def name_column(title: str, groups: GroupResults) -> FilledColumn:
    names = groups.breakdown.names
    column = Column(title, ColumnKind.TEXT, partial(np.arange, len(names)))
    return FilledColumn(column, lambda index: group_name(names[index]))


def count_columns(groups: GroupResults, cells: Sequence[str]) -> list[FilledColumn]:
    """One for each of these cells of the confusion matrix."""
    return [number_column(CELL_TITLES[cell], getattr(groups.tally, cell), opens=cell) for cell in cells]


def cost_column(groups: GroupResults) -> FilledColumn:
    return number_column("Cost", groups.costs.total, money_format(groups.costs.total))


def metric_column(groups: GroupResults, spec: MetricSpec) -> FilledColumn:
    """A value that rests on few cases has an asterisk."""
    values = groups.values(spec.name)
    is_small = groups.is_small(spec.name)

    def cell(index: int) -> str:
        if math.isnan(values[index]):
            return UNDEFINED
        text = spec.format(values[index])
        return f"{text}*" if is_small[index] else text

    return FilledColumn(Column(spec.title, ColumnKind.NUMBER, lambda: values), cell)


def interval_column(groups: GroupResults, spec: MetricSpec) -> FilledColumn:
    high = groups.interval(spec.name).high

    def cell(index: int) -> str:
        metric = groups.measured(spec.name, index)
        text = interval_text(spec, metric)
        return ExplainedText(text, explain_interval(metric)) if text else ""

    return FilledColumn(Column("95% interval", ColumnKind.NUMBER, lambda: high), cell)


def gauge_column(groups: GroupResults, spec: MetricSpec, overall: float | None, is_worse: Mask) -> FilledColumn:
    """Plots each group's interval against the overall value. One that is clearly worse has a miss's colour."""
    values = groups.values(spec.name)
    low, high = groups.interval(spec.name)
    scale = fit_gauge_scale(spec, np.concatenate([low, high]), overall)
    reference = None if overall is None else scale.position(overall)

    def cell(index: int) -> Cell:
        if math.isnan(values[index]):
            return ""
        return Gauge(
            value=scale.position(values[index]),
            interval=(scale.position(low[index]), scale.position(high[index])),
            reference=reference,
            colour="fn" if is_worse[index] else "accent",
        )

    return FilledColumn(Column("Against overall", ColumnKind.GAUGE, lambda: values), cell)
