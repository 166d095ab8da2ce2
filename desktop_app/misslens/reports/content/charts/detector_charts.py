"""The curves of several detectors, overlaid."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats
from misslens.evaluation.comparison.ranking import RankedDetector, Ranking
from misslens.evaluation.data.tally import Tally
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.thresholds.curve import build_curve
from misslens.reports.content.charts.chart import (
    Axis,
    Chart,
    Probe,
    Series,
    SeriesStyle,
    number_axis,
    round_axis_top,
    share_axis,
    single_point,
)
from misslens.reports.content.charts.curve_points import metric_values, point_text, precision_steps, roc_points
from misslens.reports.content.words.cost_wording import cost_title
from misslens.reports.content.words.detector_names import short_name

Coordinates = Callable[[Tally], tuple[Floats, Floats]]


class _Look(NamedTuple):
    """No two looks share a line style, so that they can be told apart without their colours."""

    colour: str
    line: SeriesStyle


class _LowestPoint(NamedTuple):
    """Of a cost curve."""

    alerts: float
    cost: float


LOOKS = (
    _Look("accent", SeriesStyle.LINE),
    _Look("second", SeriesStyle.DASHED),
    _Look("third", SeriesStyle.THIN),
    _Look("fourth", SeriesStyle.DOTTED),
)
_LOOK_OF_THE_REST = _Look("faint", SeriesStyle.THIN)
_LONGEST_NAME_IN_LEGEND = 22
_AXIS_MULTIPLES = (1, 1.5, 2, 3, 4, 6, 8, 10)
_ALERTS_SHOWN = 2.5
"""As a multiple of the most that matter: those in force, or at a detector's least cost."""
_COSTS_SHOWN = 1.6
_NEAR_PERFECT = 0.97
_SHORTEST_STRETCH_LEFT_OUT = 0.4


class DetectorCurves:
    """The curves of one threshold analysis. More than four lines cannot be told apart, so the rest are a backdrop."""

    def __init__(self, evaluation: ScoredEvaluation, ranking: Ranking, main_points: Tally | None = None) -> None:
        """`main_points` are for a chart of the main detector on all its cases, and not only the common ones."""
        self._threshold_analysis = evaluation.threshold_analysis
        self._settings = evaluation.settings
        self._names = [row.name for row in ranking.in_order]
        self._legend_names = [short_name(ranking, row, _LONGEST_NAME_IN_LEGEND) for row in ranking.in_order]
        self._points = [main_points or build_curve(ranking.main.sweep).points]
        self._points += [build_curve(row.sweep).points for row in ranking.in_order[1:]]
        # An order that no threshold changes, so that a line keeps its look during a drag.
        areas = [row.outcome.metrics["average_precision"].value or 0 for row in ranking.in_order]
        self._others_by_area = sorted(range(1, len(areas)), key=lambda index: -areas[index])
        self._lines: dict[tuple[Coordinates, int | None], tuple[Series, ...]] = {}
        self._probes: dict[Coordinates, Probe] = {}

    def serves(self, evaluation: ScoredEvaluation) -> bool:
        """Whether these curves are still right for the evaluation."""
        is_same_analysis = evaluation.threshold_analysis is self._threshold_analysis
        return is_same_analysis and evaluation.settings.cost_unit == self._settings.cost_unit

    def precision_recall(self, ranking: Ranking, focus: RankedDetector | None = None) -> Chart:
        """`focus` gets a line of its own, however many detectors there are."""
        series = (*self.lines(precision_steps, focus), *self.marks(ranking, "recall", "precision", focus))
        x_axis = self._recall_axis(ranking)
        return Chart("Precision and recall", x_axis, share_axis("precision"), series, self._probe(_precision_points))

    def _recall_axis(self, ranking: Ranking) -> Axis:
        """Good detectors differ only at high recall, so it leaves out a long stretch in which all are near perfect."""
        recalls = [row.outcome.metrics["recall"].value or 0 for row in ranking.in_order]
        start = math.floor(10 * min(self._first_imprecise_recall, *recalls) - 0.5) / 10
        axis = share_axis("recall (sensitivity)")
        if start < _SHORTEST_STRETCH_LEFT_OUT:
            return axis
        return replace(axis, span=(start - 0.02 * (1 - start), 1 + 0.03 * (1 - start)))

    @cached_property
    def _first_imprecise_recall(self) -> float:
        recalls = [recall[precision < _NEAR_PERFECT] for recall, precision in map(_precision_points, self._points)]
        return float(np.nan_to_num(np.concatenate(recalls)).min(initial=1))

    def roc(self, ranking: Ranking, focus: RankedDetector | None = None) -> Chart:
        series = (*self.lines(roc_points, focus), *self.marks(ranking, "false_positive_rate", "recall", focus))
        x_axis = share_axis("false-positive rate")
        y_axis = share_axis("recall (sensitivity)")
        return Chart("ROC curves", x_axis, y_axis, series, self._probe(roc_points), is_square=True)

    def cost(self, ranking: Ranking, focus: RankedDetector | None = None) -> Chart:
        """Thresholds are on different scales, so the curves are laid along the alerts that they raise."""
        alerts = [row.outcome.counts.alerts for row in ranking.in_order]
        costs = [row.cost for row in ranking.in_order]
        marks = [
            single_point("", alerts[index], costs[index], look.colour, SeriesStyle.POINT)
            for index, look in reversed(self._looks(focus).items())
        ]
        # A detector that is no better than chance can be cheapest when it flags everything.
        most_alerts = max(*alerts, float(np.median([point.alerts for point in self._cheapest])))
        all_cases = ranking.main.outcome.counts.total
        right = min(round_axis_top(_ALERTS_SHOWN * most_alerts or all_cases, _AXIS_MULTIPLES), all_cases) or 1
        highest_least_cost = max(point.cost for point in self._cheapest)
        top = round_axis_top(max(1.1 * max(costs), _COSTS_SHOWN * highest_least_cost), _AXIS_MULTIPLES)
        return Chart(
            title="Cost by alerts",
            x=number_axis("alerts", top=right),
            y=number_axis(cost_title("cost", self._settings), top=top),
            series=(*self.lines(self._cost_points, focus), *marks),
            probe=self._probe(self._cost_points),
        )

    def lines(self, coordinates: Coordinates, focus: RankedDetector | None = None) -> tuple[Series, ...]:
        key = (coordinates, None if focus is None else self._names.index(focus.name))
        if key not in self._lines:
            looks = self._looks(focus)
            rest = [coordinates(points) for index, points in enumerate(self._points) if index not in looks]
            lines = [
                Series(self._legend_names[index], *coordinates(self._points[index]), *look)
                for index, look in looks.items()
            ]
            if rest:
                only_name = next(name for index, name in enumerate(self._legend_names) if index not in looks)
                name = only_name if len(rest) == 1 else f"{len(rest)} others"
                lines.insert(0, Series(name, *_joined(rest), *_LOOK_OF_THE_REST))
            self._lines[key] = tuple(lines)
        return self._lines[key]

    def marks(
        self, ranking: Ranking, x_metric: str, y_metric: str, focus: RankedDetector | None = None
    ) -> list[Series]:
        """Where each line's threshold is. The main detector's comes last, so that it is drawn on top."""
        marks = []
        for index, look in reversed(self._looks(focus).items()):
            metrics = ranking.in_order[index].outcome.metrics
            marks.append(
                single_point("", metrics[x_metric].value, metrics[y_metric].value, look.colour, SeriesStyle.POINT)
            )
        return marks

    def _looks(self, focus: RankedDetector | None) -> dict[int, _Look]:
        """By place in `ranking.in_order`."""
        told_apart = [0, *self._others_by_area][: len(LOOKS)]
        if focus is not None and self._names.index(focus.name) not in told_apart:
            told_apart[-1] = self._names.index(focus.name)
        return dict(zip(told_apart, LOOKS, strict=False))

    def _cost_points(self, points: Tally) -> tuple[Floats, Floats]:
        costs = self._threshold_analysis.cost_model.costs(points)
        return np.asarray(points.tp + points.fp, float), np.asarray(costs.total, float)

    @cached_property
    def _cheapest(self) -> list[_LowestPoint]:
        curves = map(self._cost_points, self._points)
        return [_LowestPoint(float(alerts[costs.argmin()]), float(costs.min())) for alerts, costs in curves]

    def _probe(self, coordinates: Coordinates) -> Probe:
        """Hovering names any curve, also one of the backdrop."""
        if coordinates not in self._probes:
            x, y = zip(*map(coordinates, self._points), strict=True)
            self._probes[coordinates] = Probe(np.concatenate(x), np.concatenate(y), self._read_out)
        return self._probes[coordinates]

    def _read_out(self, place: int) -> str:
        """`place` counts the points of all the curves, one curve after another."""
        index = 0
        while place >= np.size(self._points[index].tp):
            place -= np.size(self._points[index].tp)
            index += 1
        points = self._points[index]
        _, costs = self._cost_points(points)
        return f"{self._legend_names[index]}: {point_text(points, place, float(costs[place]), self._settings)}"


def _precision_points(points: Tally) -> tuple[Floats, Floats]:
    return metric_values("recall", points), metric_values("precision", points)


def _joined(curves: list[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    """As one series, with a gap after each."""
    x = np.concatenate([np.append(x, np.nan) for x, _ in curves])
    y = np.concatenate([np.append(y, np.nan) for _, y in curves])
    return x, y
