"""The one plot of the report's first page. The sections behind it ask which that is, so as not to show it again."""

from dataclasses import replace
from enum import Enum, auto

import numpy as np

from misslens.core.arrays import Floats
from misslens.core.text import shortened_in_middle
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.search.differences import NDCG
from misslens.reports.content.charts.chart import (
    Axis,
    Chart,
    Series,
    SeriesStyle,
    bar_outline,
    number_axis,
    round_axis_top,
)
from misslens.reports.content.charts.delay_charts import detected_chart
from misslens.reports.content.charts.detector_charts import DetectorCurves
from misslens.reports.content.charts.threshold_charts import ThresholdCharts
from misslens.reports.content.groups.search_runs import lead_difference, pair_title
from misslens.reports.content.words.wording import flags_by_decision

_MOST_NAMED_QUERIES = 12
_LONGEST_QUERY_NAME = 10
_MOST_SEPARATE_BARS = 100
_MOST_STEPS = 400
"""Any more could not be told apart across a page."""
_HALF_A_BAR = 0.35
"""Of the distance between two bars."""


class LeadPlot(Enum):
    """What page one plots."""

    QUERIES = auto()
    DETECTORS = auto()
    DELAYS = auto()
    COST = auto()
    PRECISION_RECALL = auto()
    SCORES = auto()
    NOTHING = auto()


def lead_plot(evaluation: ScoredEvaluation) -> LeadPlot:
    if evaluation.retrieval is not None and len(evaluation.retrieval.groups):
        return LeadPlot.QUERIES
    counts = evaluation.outcome.counts
    is_decision = flags_by_decision(evaluation)
    if not counts.positives or not counts.negatives:
        return LeadPlot.NOTHING if is_decision else LeadPlot.SCORES
    detection = evaluation.validation.detection
    if detection is not None and detection.has_times and evaluation.settings.unit == "incidents":
        return LeadPlot.DELAYS
    if is_decision:
        return LeadPlot.NOTHING if evaluation.ranking is None else LeadPlot.DETECTORS
    if evaluation.settings.costs_are_stated:
        return LeadPlot.COST
    return LeadPlot.PRECISION_RECALL if evaluation.ranking is None else LeadPlot.DETECTORS


def lead_chart(evaluation: ScoredEvaluation) -> Chart:
    """It is never of the held-out rows, whose curves would invite tuning on them."""
    chart = _chart(evaluation, lead_plot(evaluation))
    if evaluation.settings.has_held_out:
        return replace(chart, title=f"{chart.title}, on the validation data")
    return chart


def _chart(evaluation: ScoredEvaluation, plot: LeadPlot) -> Chart:
    if plot is LeadPlot.QUERIES:
        return _queries_chart(evaluation)
    if plot is LeadPlot.DELAYS:
        assert evaluation.validation.detection is not None
        return detected_chart(evaluation.validation.detection)
    if plot is LeadPlot.DETECTORS:
        ranking = evaluation.ranking
        assert ranking is not None
        return DetectorCurves(evaluation, ranking).precision_recall(ranking, ranking.best_other)
    charts = ThresholdCharts(evaluation, with_compared=False)
    if plot is LeadPlot.COST:
        return charts.cost(evaluation)
    if plot is LeadPlot.SCORES:
        return charts.distributions(evaluation)
    return charts.precision_recall(evaluation)


def _queries_chart(evaluation: ScoredEvaluation) -> Chart:
    """Each query's nDCG or, between two runs, its difference."""
    retrieval = evaluation.retrieval
    assert retrieval is not None
    measure = NDCG.title_at(retrieval.top)
    difference = lead_difference(evaluation)
    if difference is None:
        names = retrieval.groups.breakdown.names
        return _ranked_bars(f"{measure} by query", number_axis(measure, top=1), retrieval.ndcg, list(names))
    gains = difference.of(NDCG).by_query
    reach = round_axis_top(float(np.abs(gains).max(initial=0)))
    y_axis = number_axis(f"difference in {measure}", bottom=-reach, top=reach)
    return _ranked_bars(f"{pair_title(difference)}, by query", y_axis, gains, list(difference.pairing.names))


def _ranked_bars(title: str, y_axis: Axis, values: Floats, names: list[str]) -> Chart:
    order = np.argsort(values, kind="stable")
    x, y = _outline(values[order])
    series = (
        Series("", x, np.maximum(y, 0), "accent", SeriesStyle.AREA),
        Series("", x, np.minimum(y, 0), "fn", SeriesStyle.AREA),
    )
    x_axis = Axis("queries, worst first", span=(0.5, len(values) + 0.5))
    if len(values) <= _MOST_NAMED_QUERIES:
        labels = [shortened_in_middle(names[index], _LONGEST_QUERY_NAME) for index in order]
        x_axis = replace(x_axis, ticks=tuple(enumerate(labels, start=1)))
    return Chart(title, x_axis, y_axis, series)


def _outline(heights: Floats) -> tuple[Floats, Floats]:
    """Of bars at 1, 2, 3… Many bars touch, and are thinned."""
    if len(heights) > _MOST_SEPARATE_BARS:
        drawn = np.linspace(0, len(heights) - 1, min(len(heights), _MOST_STEPS)).astype(int)
        return bar_outline(np.append(drawn, len(heights)) + 0.5, heights[drawn])
    places = np.arange(1, len(heights) + 1)
    edges = np.column_stack([places - _HALF_A_BAR, places + _HALF_A_BAR]).ravel()
    bars_and_gaps = np.column_stack([heights, np.zeros(len(heights))]).ravel()
    return bar_outline(edges, bars_and_gaps[:-1])
