"""What the threshold in force would give in other circumstances: at another prevalence, or other stakes."""

import math

import numpy as np

from misslens.core.arrays import safe_divide
from misslens.core.formatting import format_percent
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.thresholds.net_benefit import NetBenefits, net_benefit, net_benefits
from misslens.reports.content.charts.chart import (
    Axis,
    Chart,
    Probe,
    Series,
    SeriesStyle,
    horizontal_line,
    share_axis,
    share_text,
    single_point,
)
from misslens.reports.content.words.wording import flagger_name, rate_text

_POINTS_PER_DECADE = 20
_RAREST_EXPONENT = -3
"""The axis of prevalence reaches at least down to ten to this power."""
_MOST_DECADES = 12
_MOST_DECADE_TICKS = 5


def projection_chart(evaluation: Evaluation) -> Chart:
    """Precision at every prevalence, with recall and the false-positive rate as they were measured."""
    counts = evaluation.outcome.counts
    measured = evaluation.outcome.metrics["prevalence"].value
    projected = evaluation.projection
    first_exponent = _first_exponent(measured, projected.prevalence if projected else None)
    places = np.linspace(first_exponent, 0, -first_exponent * _POINTS_PER_DECADE + 1)
    prevalences = 10**places
    caught = prevalences * safe_divide(counts.tp, counts.positives)
    false_alarms = (1 - prevalences) * safe_divide(counts.fp, counts.negatives)
    precision = safe_divide(caught, caught + false_alarms)

    series = [Series("", places, precision, "accent")]
    if projected is not None:
        place = _log_place(projected.prevalence)
        series.append(single_point("projected", place, projected.precision, "accent", SeriesStyle.DIAMOND))
    measured_precision = evaluation.outcome.metrics["precision"].value
    series.append(single_point("measured", _log_place(measured), measured_precision, "ink", SeriesStyle.POINT))

    def read_out(index: int) -> str:
        return f"At a prevalence of {format_percent(prevalences[index])}, precision is {rate_text(precision[index])}"

    return Chart(
        title="Precision at another prevalence",
        x=_prevalence_axis(first_exponent),
        y=share_axis("precision"),
        series=tuple(series),
        probe=Probe(places, None, read_out),
    )


def _first_exponent(*prevalences: float | None) -> int:
    exponents = [math.floor(math.log10(prevalence)) - 1 for prevalence in prevalences if prevalence]
    return max(-_MOST_DECADES, min([_RAREST_EXPONENT, *exponents]))


def _log_place(prevalence: float | None) -> float | None:
    return math.log10(prevalence) if prevalence else None


def _prevalence_axis(first_exponent: int) -> Axis:
    decades_per_tick = math.ceil(-first_exponent / _MOST_DECADE_TICKS)
    exponents = range(0, first_exponent - 1, -decades_per_tick)
    ticks = tuple((float(exponent), share_text(10.0**exponent)) for exponent in exponents)
    return Axis("prevalence (log scale)", span=(1.02 * first_exponent, -0.02 * first_exponent), ticks=ticks)


class DecisionCurve:
    """The net benefit of acting on the detector, against acting on everything and on nothing."""

    def __init__(self, evaluation: ScoredEvaluation) -> None:
        fixed = fixed_net_benefits(evaluation)
        self._prevalence = evaluation.outcome.metrics["prevalence"].value or 0
        self._risks = fixed.risks
        self._of_everything = fixed.of_flagging_all
        self._of_scores = fixed.of_scores
        self._fixed_series = [
            Series("flag all", self._risks, self._of_everything, "muted", SeriesStyle.THIN),
            horizontal_line("flag none", (0, self._risks[-1]), 0),
        ]
        if self._of_scores is not None:
            self._fixed_series.append(Series("score as the risk", self._risks, self._of_scores, "accent"))

    def chart(self, evaluation: ScoredEvaluation) -> Chart:
        in_force = net_benefit(evaluation.outcome.counts, self._risks)
        in_force_name = f"this {flagger_name(evaluation)}"

        def read_out(index: int) -> str:
            benefits = {in_force_name: in_force, "flag all": self._of_everything}
            if self._of_scores is not None:
                benefits["score as the risk"] = self._of_scores
            lines = [f"{name}: {1000 * benefit[index]:,.1f}" for name, benefit in benefits.items()]
            return "\n".join([f"At a risk of {share_text(self._risks[index])}, net positives per 1,000 cases", *lines])

        top = self._prevalence or 1
        return Chart(
            title="Decision curve",
            x=Axis("risk worth acting on", span=(0, self._risks[-1] + self._risks[1]), text=share_text),
            y=Axis("net benefit", span=(-0.2 * top, 1.05 * top)),
            series=(*self._fixed_series, Series(in_force_name, self._risks, in_force, "ink", SeriesStyle.DASHED)),
            probe=Probe(self._risks, None, read_out),
        )


def fixed_net_benefits(evaluation: ScoredEvaluation) -> NetBenefits:
    scores_are_risks = evaluation.prepared.calibration is not None and evaluation.settings.unit == "rows"
    return net_benefits(evaluation.sweep, scores_are_risks=scores_are_risks)
