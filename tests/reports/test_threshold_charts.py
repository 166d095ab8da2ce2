"""The threshold's charts: their figures against plain arithmetic, and what their axes frame."""

import numpy as np
import pytest
from pytest import approx

from misslens.reports.content.charts.threshold_charts import ThresholdCharts
from tests.evaluation.building import dataset, evaluate, moved

_GENERATOR = np.random.default_rng(0)
LABEL = _GENERATOR.random(4000) < 0.05
PILED_NEAR_ZERO = 1 / (1 + np.exp(5 - 5 * LABEL - _GENERATOR.normal(0, 1.7, 4000)))


def series_named(chart, name):
    return next(series for series in chart.series if series.name == name)


def charts_of(score=PILED_NEAR_ZERO, **options):
    evaluation = evaluate(dataset(LABEL, score), **options)
    return ThresholdCharts(evaluation), evaluation


def test_the_decision_curve_is_the_net_benefit_at_each_risk():
    charts, evaluation = charts_of(threshold=0.2)
    chart = charts.decision_curve(evaluation)
    rules = {
        "score as the risk": lambda risk: risk <= PILED_NEAR_ZERO,
        "this threshold": lambda risk: PILED_NEAR_ZERO >= 0.2,
        "flag all": lambda risk: True,
    }
    for name, flags in rules.items():
        curve = series_named(chart, name)
        expected = [np.mean(flags(risk) * np.where(LABEL, 1, -risk / (1 - risk))) for risk in curve.x]
        assert curve.y == approx(expected)


def test_a_score_that_is_no_probability_is_not_read_as_a_risk():
    charts, evaluation = charts_of(100 * PILED_NEAR_ZERO)
    assert [series.name for series in charts.decision_curve(evaluation).series] == [
        "flag all",
        "flag none",
        "this threshold",
    ]


def test_the_projection_is_the_precision_of_the_reweighted_cases():
    charts, evaluation = charts_of(threshold=0.2, prevalence=0.001)
    chart = charts.projection(evaluation)
    curve = chart.series[0]
    flagged = PILED_NEAR_ZERO >= 0.2
    for place, precision in zip(curve.x, curve.y, strict=True):
        weight = np.where(LABEL, 10**place / LABEL.sum(), (1 - 10**place) / (~LABEL).sum())
        assert precision == approx(np.average(LABEL[flagged], weights=weight[flagged]))
    for name in ("measured", "projected"):
        mark = series_named(chart, name)
        assert np.interp(mark.x, curve.x, curve.y) == approx(mark.y, abs=0.002)


@pytest.mark.parametrize("lower", [False, True])
def test_piled_up_probabilities_are_spread_out_with_round_ticks(lower):
    score = 1 - PILED_NEAR_ZERO if lower else PILED_NEAR_ZERO
    charts, evaluation = charts_of(score, lower_is_positive=lower)
    axis = charts.scores.axis
    assert axis.label == "score (log-odds scale)"
    assert 0.2 < charts.scores.place(evaluation.sweep.cutoff(float(np.median(score)))) < 0.8
    ticks = [axis.text(place) for place in axis.round_places(axis.span, 6)]
    assert {"0.1", "0.5", "0.9", "0.99" if lower else "0.01"} <= set(ticks)


def test_the_cost_chart_frames_the_least_cost_and_the_threshold_in_force():
    charts, evaluation = charts_of(choose="cost", cost_fn=5, cost_unit="EUR")
    chart = charts.cost(evaluation)
    assert (chart.title, chart.y.label) == ("Cost by threshold", "cost (EUR)")
    assert 0.2 < evaluation.outcome.cost.total / chart.y.span[1] < 0.5
    loose = moved(evaluation, 0.001)
    assert 0.5 < loose.outcome.cost.total / charts.cost(loose).y.span[1] < 1


def test_without_stated_costs_it_is_a_chart_of_errors():
    charts, evaluation = charts_of()
    chart = charts.cost(evaluation)
    words = [chart.title, chart.y.label, chart.probe.text(5), *(series.name for series in chart.series)]
    assert "cost" not in " ".join(words).lower()
    assert series_named(chart, "fewest errors").y[0] == min(
        np.sum((threshold <= PILED_NEAR_ZERO) != LABEL) for threshold in PILED_NEAR_ZERO[LABEL]
    )


@pytest.mark.parametrize("lower", [False, True])
def test_the_cost_plot_shades_the_interval_and_the_thresholds_that_could_be_as_cheap(lower):
    score = 1 - PILED_NEAR_ZERO if lower else PILED_NEAR_ZERO
    charts, evaluation = charts_of(score, lower_is_positive=lower, cost_fn=20, choose="cost")
    chart = charts.cost(evaluation)
    least = series_named(chart, "least cost").x[0]
    start, end = series_named(chart, "as cheap").x
    assert start < least < end
    assert end - start < 0.3
    band = series_named(chart, "95% band")
    expected = evaluation.outcome.cost.expected
    assert approx([expected.low, expected.high]) in band.y[band.x == least].reshape(-1, 2).tolist()
