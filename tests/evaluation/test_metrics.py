"""The metrics of a confusion matrix and their intervals, against other libraries."""

import math
from itertools import product

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import binomtest
from sklearn import metrics as sk
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from misslens.evaluation.data.counts import Counts
from misslens.evaluation.evaluation import TypedEvaluation
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.evaluation.metrics.measured import Metrics
from misslens.settings.settings import Settings
from tests.evaluation.building import binormal, dataset, evaluate

CELL = st.sampled_from([0, 1, 2, 7, 92, 10**6, 10**18])
COUNT_METRICS = [name for name, spec in metric_specs().items() if not spec.needs_scores]


def typed(counts, **options):
    return TypedEvaluation(Settings().changed(counts=counts, **options))


def ends(metric):
    return metric.low, metric.high


def wilson(hits, trials):
    return proportion_confint(hits, trials, method="wilson")


def corrected_wilson(hits, trials):
    return binomtest(hits, trials).proportion_ci(method="wilsoncc")


@given(st.integers(0, 500), st.integers(1, 500), st.integers(0, 500))
def test_intervals_match_statsmodels(tp, fp, fn):
    tn = 50
    metrics = Metrics(Counts(tp, fp, fn, tn), beta=2)
    assert ends(metrics.precision) == approx(wilson(tp, tp + fp))
    assert ends(metrics.false_positive_rate) == approx(wilson(fp, fp + tn))
    assert ends(metrics.alert_rate) == approx(wilson(tp + fp, tp + fp + fn + tn))
    jaccard_ends = wilson(tp, tp + fp + fn)
    assert ends(metrics.f1) == approx(tuple(2 * end / (1 + end) for end in jaccard_ends))


@pytest.mark.parametrize("seed", range(6))
def test_the_rates_youden_s_j_and_the_likelihood_ratios_match_scikit_learn(seed):
    generator = np.random.default_rng(seed)
    label, score = binormal(generator, 150)
    weight = (None, generator.integers(0, 5, 150), generator.random(150))[seed % 3]
    metrics = evaluate(dataset(label, score, weight=weight), threshold=1).outcome.metrics
    flagged = score >= 1

    rates = sk.confusion_matrix(label, flagged, sample_weight=weight, normalize="true")
    assert metrics.false_positive_rate.value == approx(rates[0, 1])
    assert metrics.alert_rate.value == approx(np.average(flagged, weights=weight))
    youden_j = sk.balanced_accuracy_score(label, flagged, sample_weight=weight, adjusted=True)
    assert metrics.youden_j.value == approx(youden_j)
    positive_ratio, negative_ratio = sk.class_likelihood_ratios(label, flagged, sample_weight=weight)
    assert metrics.positive_likelihood_ratio.value == approx(positive_ratio)
    assert metrics.negative_likelihood_ratio.value == approx(negative_ratio)


def newcombe(first, second, scale=1):
    """The interval of first − scale × second, from SciPy's. Each proportion is its hits and its trials."""
    first_value = first[0] / first[1]
    second_value = second[0] / second[1]
    of_first = corrected_wilson(*first)
    of_second = corrected_wilson(*second)
    difference = first_value - scale * second_value
    reach_down = math.hypot(first_value - of_first.low, scale * (of_second.high - second_value))
    reach_up = math.hypot(of_first.high - first_value, scale * (second_value - of_second.low))
    return difference - reach_down, difference + reach_up


@given(st.integers(0, 60), st.integers(1, 60), st.integers(0, 60), st.integers(1, 5000))
def test_the_two_sample_intervals_follow_from_scipy_s_wilson_intervals(tp, fp, fn, tn):
    assume(tp + fn)
    metrics = Metrics(Counts(tp, fp, fn, tn), beta=2)
    assert ends(metrics.youden_j) == approx(newcombe((tp, tp + fn), (fp, fp + tn)))
    for ratio, top, bottom in (
        (metrics.positive_likelihood_ratio, (tp, tp + fn), (fp, fp + tn)),
        (metrics.negative_likelihood_ratio, (fn, tp + fn), (tn, fp + tn)),
    ):
        assert newcombe(top, bottom, scale=ratio.low)[0] == approx(0, abs=1e-9)
        assert newcombe(top, bottom, scale=ratio.high)[1] == approx(0, abs=1e-9)


@pytest.mark.parametrize(
    ("name", "of_positives", "of_negatives", "compare", "method"),
    [
        ("youden_j", 8000, 3000, "diff", "newcomb"),
        ("positive_likelihood_ratio", 8000, 3000, "ratio", "log"),
        ("negative_likelihood_ratio", 2000, 47_000, "ratio", "log"),
    ],
)
def test_with_many_cases_the_two_sample_intervals_agree_with_statsmodels(
    name, of_positives, of_negatives, compare, method
):
    metric = Metrics(Counts(8000, 3000, 2000, 47_000), beta=2)[name]
    low, high = confint_proportions_2indep(of_positives, 10_000, of_negatives, 50_000, method=method, compare=compare)
    assert ends(metric) == approx((low, high), abs=0.01 * (high - low))


@pytest.mark.parametrize("name", COUNT_METRICS)
def test_the_formula_for_arrays_equals_that_for_one_matrix(name):
    matrices = list(product([0, 1, 7, 10**10], repeat=4))
    arrays = Counts(*np.array(matrices).T)
    formula = metric_specs()[name].count_formula
    interval = formula.intervals(arrays).interval
    from_arrays = np.column_stack([formula.values(arrays), interval.low, interval.high])

    metrics = [Metrics(Counts(*cells), beta=2)[name] for cells in matrices]
    one_by_one = np.array([(metric.value, metric.low, metric.high) for metric in metrics], float)
    np.testing.assert_allclose(from_arrays, one_by_one, rtol=1e-9)
    for metric in metrics:
        if metric.value is None:
            assert metric.reason
        else:
            assert np.isfinite([metric.value, metric.low, metric.high]).all()


@given(st.tuples(*[CELL | st.sampled_from([1e-300, 0.5])] * 4), st.sampled_from([1e-200, 0.5, 2, 999]))
def test_a_metric_lies_within_its_interval_or_says_why_not(cells, beta):
    for metric in Metrics(Counts(*cells), beta).values():
        if metric.low is None:
            assert metric.reason
        else:
            assert metric.low - 1e-9 * abs(metric.low) <= metric.value <= metric.high + 1e-9 * abs(metric.high)
        if metric.value is not None:
            assert not math.isnan(metric.value)


def test_a_silent_detector_has_no_precision_and_an_f1_of_zero():
    metrics = typed("0,0,10,9990").outcome.metrics
    assert metrics.precision.value is None
    assert metrics.precision.reason == "no alerts"
    assert metrics.f1.value == 0
    assert metrics.recall.value == 0
    assert metrics.accuracy.value == 0.999


def test_a_projection_is_the_matrix_at_that_prevalence():
    projected = typed("80,10,20,90", prevalence=0.01, cost_fn=10).projection
    assert projected.precision == approx(8 / 107)
    assert projected.alerts == approx(8 + 99)
    assert projected.cost == approx(99 + 2 * 10)


def test_a_what_if_leaves_the_measured_counts_alone():
    evaluation = evaluate(dataset([1, 0], [0.9, 0.1]), counts="5,6,7,8", capacity="4")
    assert evaluation.outcome.counts.cells == (1, 0, 0, 1)
    assert evaluation.what_if.counts.cells == (5, 6, 7, 8)
    assert evaluation.what_if.cost.total == 4 + 2 * 2 + 7


@pytest.mark.parametrize("cells", [(8, 92, 2, 900), (0, 0, 3, 5), (0, 4, 0, 5), (1.5, 2, 3, 4)])
def test_an_estimate_has_the_value_of_its_metric(cells):
    for name in metric_specs():
        estimate = Metrics(Counts(*cells), beta=2).estimate(name)
        metric = Metrics(Counts(*cells), beta=2)[name]
        assert estimate.value == metric.value
        assert estimate.value is not None or estimate.reason == metric.reason
