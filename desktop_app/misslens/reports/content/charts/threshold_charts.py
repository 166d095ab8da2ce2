"""The charts on which the threshold is chosen."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from misslens.core.arrays import Floats, safe_divide
from misslens.core.text import shortened_in_middle
from misslens.evaluation.data.tally import Tally
from misslens.evaluation.metrics.intervals import Interval
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.thresholds.cost import Costs
from misslens.evaluation.thresholds.curve import build_curve
from misslens.evaluation.thresholds.expected_cost import cost_band
from misslens.evaluation.thresholds.outcome import Outcome
from misslens.reports.content.charts.calibration_chart import calibration_chart, diagonal_line
from misslens.reports.content.charts.chart import (
    Axis,
    Chart,
    Probe,
    Series,
    SeriesStyle,
    band,
    bar_outline,
    horizontal_line,
    number_axis,
    round_axis_top,
    shaded_range,
    share_axis,
    single_point,
)
from misslens.reports.content.charts.curve_points import metric_values, point_text, precision_steps, roc_points
from misslens.reports.content.charts.detector_charts import DetectorCurves
from misslens.reports.content.charts.planning_charts import DecisionCurve, projection_chart
from misslens.reports.content.charts.precision_band import precision_band
from misslens.reports.content.charts.score_axis import ScoreAxis
from misslens.reports.content.charts.score_histogram import ScoreHistogram
from misslens.reports.content.words.as_cheap import as_cheap_range
from misslens.reports.content.words.cost_wording import cost_title, errors_name, total_cost
from misslens.reports.content.words.intervals import mark_of
from misslens.reports.content.words.wording import (
    class_names,
    least_name,
    score_name,
    threshold_text,
    written_threshold,
)
from misslens.settings.threshold_value import FLAG_NOTHING

_LONGEST_CLASS_NAME = 12
_COST_AXIS_IN_LEAST_COSTS = 3
_COST_AXIS_MULTIPLES = (1, 1.5, 2, 3, 4, 6, 8, 10)


class ThresholdCharts:
    """The charts of one threshold analysis. Thresholds share their curves, so the window need not redraw them."""

    def __init__(self, evaluation: ScoredEvaluation, *, with_compared: bool = True) -> None:
        """`with_compared` lays the curves of any compared detectors over the main one's."""
        analysis = evaluation.threshold_analysis
        self.threshold_analysis = analysis
        self._first_evaluation = evaluation
        self._settings = evaluation.settings
        self._sweep = analysis.sweep
        self.scores = ScoreAxis(self._sweep, analysis.curve, score_name(self._settings))

        cheapest_cutoff = self._sweep.dtype.type(analysis.cheapest.cutoff)
        cutoffs = np.unique(np.append(analysis.curve.points.cutoff, cheapest_cutoff))
        self._points = self._sweep.tally(cutoffs)
        self._changes_flags = analysis.split.parts.changes_flags
        ranking = evaluation.ranking if with_compared else None
        self._detectors = None if ranking is None else DetectorCurves(evaluation, ranking, self._points)

    def serves(self, evaluation: ScoredEvaluation) -> bool:
        """Whether these curves are still right for the evaluation."""
        if evaluation.threshold_analysis is not self.threshold_analysis:
            return False
        return evaluation.settings.cost_unit == self._settings.cost_unit

    def precision_recall(self, evaluation: ScoredEvaluation) -> Chart:
        return Chart(
            title="Precision and recall",
            x=share_axis("recall (sensitivity)"),
            y=share_axis("precision"),
            series=(*self._precision_curves, *self._marks(evaluation, x_metric="recall", y_metric="precision")),
            probe=Probe(self._recall, self._precision, self._read_out, self._points.cutoff),
        )

    def roc(self, evaluation: ScoredEvaluation) -> Chart:
        return Chart(
            title="ROC curve",
            x=share_axis("false-positive rate"),
            y=share_axis("recall (sensitivity)"),
            series=(*self._roc_curves, *self._marks(evaluation, x_metric="false_positive_rate", y_metric="recall")),
            probe=Probe(self._false_positive_rate, self._recall, self._read_out, self._points.cutoff),
            is_square=True,
        )

    @cached_property
    def calibration(self) -> Chart | None:
        """None when the scores are not probabilities."""
        calibration = self.threshold_analysis.prepared.calibration
        return None if calibration is None else calibration_chart(calibration, under_policy=self._changes_flags)

    def projection(self, evaluation: ScoredEvaluation) -> Chart:
        return projection_chart(evaluation)

    def decision_curve(self, evaluation: ScoredEvaluation) -> Chart:
        return self._decision_curve.chart(evaluation)

    def cost(self, evaluation: ScoredEvaluation) -> Chart:
        """Until costs are stated, it is a chart of the number of errors."""
        cost_in_force = total_cost(evaluation.outcome) or 0
        mark = single_point("", self._place_in_force(evaluation), cost_in_force, "ink", SeriesStyle.POINT)
        top = _cost_axis_top(self._total_costs, cost_in_force, self._cost_band)
        title = "Errors by threshold"
        label = errors_name(evaluation)
        if self._settings.costs_are_stated:
            title = "Cost by threshold"
            label = cost_title("cost", self._settings)
        y_axis = number_axis(label, top=top)
        return self._chart_along_scores(title, y_axis, (*self._cost_curves, mark), evaluation)

    def sensitivity_and_specificity(self, evaluation: ScoredEvaluation) -> Chart:
        edges = np.append(self.scores.loosest, self._places)
        series = (
            Series("sensitivity", *bar_outline(edges, self._recall), "accent"),
            Series("specificity", *bar_outline(edges, 1 - self._false_positive_rate), "second", SeriesStyle.DASHED),
        )
        return self._chart_along_scores("Sensitivity and specificity", share_axis(""), series, evaluation)

    def distributions(self, evaluation: ScoredEvaluation) -> Chart:
        positive_name, negative_name = (
            shortened_in_middle(name, _LONGEST_CLASS_NAME) for name in class_names(evaluation)
        )
        ticks = ((0.5, positive_name), (-0.5, negative_name))
        y_axis = Axis("square-root scale", span=(-1.05, 1.05), ticks=ticks, has_grid=False)
        series = self._histogram.series(evaluation.cutoff)
        chart = self._chart_along_scores("Scores of each class", y_axis, series, evaluation)
        return replace(chart, x=self._histogram_axis)

    @cached_property
    def _histogram_axis(self) -> Axis:
        axis = self.scores.axis
        if not self.threshold_analysis.split.parts.hold:
            return axis
        return replace(axis, label=f"held {axis.label}")

    def _place_in_force(self, evaluation: ScoredEvaluation) -> float:
        """A chosen score of 0.22 may be written as 0.2, and the line stands at the number that the reader is given."""
        threshold = written_threshold(evaluation.threshold, evaluation)
        return self.scores.place(evaluation.split.row_sweep.cutoff(threshold))

    def _chart_along_scores(
        self, title: str, y_axis: Axis, series: tuple[Series, ...], evaluation: ScoredEvaluation
    ) -> Chart:
        return Chart(
            title=title,
            x=self.scores.axis,
            y=y_axis,
            series=(*series, *self._automatic_threshold_line(y_axis)),
            probe=Probe(self._places, None, self._read_out),
            threshold_at=("x", self._place_in_force(evaluation)),
            cutoff_at=self.scores.cutoff,
        )

    def _automatic_threshold_line(self, y_axis: Axis) -> list[Series]:
        threshold = self.threshold_analysis.split.parts.auto_threshold
        if threshold is None or threshold is FLAG_NOTHING:
            return []
        place = self.scores.place(self._sweep.cutoff(threshold))
        return [Series("automatic", np.full(2, place), np.array(y_axis.span), "ink", SeriesStyle.DOTTED)]

    def _read_out(self, index: int) -> str:
        threshold = self._sweep.threshold(float(self._points.cutoff[index]))
        where = f"At {threshold_text(threshold, self._first_evaluation)}"
        if threshold is FLAG_NOTHING and self._sweep.direction.flags_by_rule:
            where = "When only the rules flag"
        return f"{where}: {point_text(self._points, index, float(self._total_costs[index]), self._settings)}"

    @cached_property
    def _places(self) -> Floats:
        return self.scores.places(self._points.cutoff)

    @cached_property
    def _recall(self) -> Floats:
        return metric_values("recall", self._points)

    @cached_property
    def _precision(self) -> Floats:
        return metric_values("precision", self._points)

    @cached_property
    def _false_positive_rate(self) -> Floats:
        return metric_values("false_positive_rate", self._points)

    @cached_property
    def _costs(self) -> Costs:
        costs = self.threshold_analysis.cost_model.costs(self._points)
        return Costs(*(np.asarray(part, float) for part in costs if part is not None))

    @cached_property
    def _total_costs(self) -> Floats:
        return np.asarray(self._costs.total)

    @cached_property
    def _cost_band(self) -> Interval | None:
        """None until costs are stated."""
        if not self._settings.costs_are_stated:
            return None
        return cost_band(self._sweep, self._points, self.threshold_analysis.cost_model)

    @cached_property
    def _decision_curve(self) -> DecisionCurve:
        return DecisionCurve(self._first_evaluation)

    @cached_property
    def _histogram(self) -> ScoreHistogram:
        analysis = self.threshold_analysis
        return ScoreHistogram(self._sweep, analysis.curve, self.scores, analysis.trace)

    @cached_property
    def _precision_curves(self) -> tuple[Series, ...]:
        positives = self._sweep.positives.total
        prevalence = float(safe_divide(positives, positives + self._sweep.negatives.total))
        # Among several detectors' curves, a band would invite a comparison that ignores their shared cases.
        shading = precision_band(self._sweep, self._points) if self._detectors is None else []
        curves = self._curve_of_each_detector(precision_steps)
        return (*curves, *shading, horizontal_line("prevalence", (0, 1), prevalence))

    @cached_property
    def _roc_curves(self) -> tuple[Series, ...]:
        return (*self._curve_of_each_detector(roc_points), diagonal_line("chance"))

    @cached_property
    def _cost_curves(self) -> tuple[Series, ...]:
        edges = np.append(self.scores.loosest, self._places)
        cheapest = self.threshold_analysis.cheapest
        cheapest_place = self.scores.place(cheapest.cutoff)
        reviews = []
        if self._costs.reviews is not None and self._costs.reviews.any():
            reviews.append(Series("reviews", *bar_outline(edges, self._costs.reviews), "second", SeriesStyle.DOTTED))
        return (
            Series("false alarms", *bar_outline(edges, self._costs.false_alarms), "fp", SeriesStyle.DASHED),
            Series("misses", *bar_outline(edges, self._costs.misses), "fn", SeriesStyle.THIN),
            *reviews,
            Series("total", *bar_outline(edges, self._total_costs), "ink"),
            single_point(least_name(self._settings), cheapest_place, cheapest.total, "best", SeriesStyle.DIAMOND),
            *self._cost_shading(edges),
        )

    def _cost_shading(self, edges: Floats) -> list[Series]:
        """The thresholds that could be as cheap as the cheapest, and the interval of the total."""
        as_cheap = as_cheap_range(self._first_evaluation)
        interval = self._cost_band
        if as_cheap is None or interval is None:
            return []
        # Down to the next score, a threshold flags the same cases.
        next_score = self._sweep.highest_unflagged(as_cheap.loosest)
        loosest = self.scores.loosest if next_score is None else self.scores.place(next_score)
        x, low = bar_outline(edges, interval.low)
        _, high = bar_outline(edges, interval.high)
        mark = mark_of(as_cheap.caveat)
        return [
            shaded_range("as cheap", (loosest, self.scores.place(as_cheap.strictest)), "best"),
            band(f"{mark}95% band", x, low, high, "muted"),
        ]

    def _curve_of_each_detector(self, coordinates: Callable[[Tally], tuple[Floats, Floats]]) -> tuple[Series, ...]:
        if self._detectors is not None:
            return self._detectors.lines(coordinates)
        if self._changes_flags:
            own_points = build_curve(self._sweep.bare).points
            return (
                Series("score alone", *coordinates(own_points), "muted", SeriesStyle.THIN),
                Series("whole policy", *coordinates(self._points), "accent"),
            )
        return (Series("", *coordinates(self._points), "accent"),)

    def _marks(self, evaluation: ScoredEvaluation, *, x_metric: str, y_metric: str) -> list[Series]:
        own_marks = _outcome_marks(evaluation, x_metric=x_metric, y_metric=y_metric)
        if self._detectors is None or evaluation.ranking is None:
            return own_marks
        *of_others, _of_main = self._detectors.marks(evaluation.ranking, x_metric, y_metric)
        return [*of_others, *own_marks]


def _outcome_marks(evaluation: ScoredEvaluation, *, x_metric: str, y_metric: str) -> list[Series]:
    """A mark for each outcome. The one in force comes last, so that it is drawn on top."""

    def mark(name: str, outcome: Outcome, colour: str, style: SeriesStyle) -> Series:
        return single_point(name, outcome.metrics[x_metric].value, outcome.metrics[y_metric].value, colour, style)

    marks = []
    if evaluation.current is not None:
        marks.append(mark("current", evaluation.current.outcome, "muted", SeriesStyle.SQUARE))
    if evaluation.held_out is not None:
        marks.append(mark("held-out", evaluation.held_out.outcome, "accent", SeriesStyle.DIAMOND))
    if evaluation.what_if is not None:
        marks.append(mark("what-if", evaluation.what_if, "muted", SeriesStyle.CROSS))
    marks.append(mark("this threshold", evaluation.outcome, "ink", SeriesStyle.POINT))
    return marks


def _cost_axis_top(total_costs: Floats, cost_in_force: float, interval: Interval | None) -> float:
    """Either extreme can cost a thousand times the least, and would flatten the part that matters."""
    cheaper_extreme = min(total_costs[0], total_costs[-1])
    around_least = max(_COST_AXIS_IN_LEAST_COSTS * total_costs.min(), cheaper_extreme / 10)
    highest = total_costs.max()
    if interval is not None:
        # The band's upper edge stays in sight, unless that would flatten the curve too.
        around_least = max(around_least, min(1.2 * interval.high.min(), 2 * around_least))
        highest = interval.high.max()
    round_top = round_axis_top(max(around_least, 1.1 * cost_in_force), _COST_AXIS_MULTIPLES)
    return float(min(round_top, 1.05 * highest)) or 1
