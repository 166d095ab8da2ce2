"""The interval of a cost and of the money caught, and the thresholds that could be as cheap as the cheapest."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import misslens
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.counts import Counts
from misslens.evaluation.data.dataset import NEGATIVE, POSITIVE
from misslens.evaluation.data.detector import Direction
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.thresholds.cheapest_range import cheapest_range
from misslens.evaluation.thresholds.cost import CostModel
from misslens.evaluation.thresholds.cost_parts import cost_parts
from misslens.evaluation.thresholds.expected_cost import cost_at, cost_band, cost_of_counts
from misslens.evaluation.thresholds.sweep import Sweep
from misslens.reports.content.words.as_cheap import as_cheap_sentence
from misslens.reports.content.words.intervals import brief_cost_range, cost_range
from tests.evaluation.building import binormal, dataset, evaluate, reviewed
from tests.policies.evaluating import evaluate_arrays
from tests.policies.scenarios import COMBINATIONS_THAT_FLAG, random_scenario

_GENERATOR = np.random.default_rng(0)
LABEL, SCORE = binormal(_GENERATOR, 1500, prevalence=0.1, distance=2)
AMOUNT = np.exp(_GENERATOR.normal(3, 0.8, len(LABEL))).round(2)
FRAME = pd.DataFrame({"label": LABEL.astype(int), "score": SCORE, "amount": AMOUNT})
PRICES = {"cost_fp": 3, "cost_fn_column": "amount"}


def ends(figure):
    return figure.low, figure.high


def width(evaluation):
    expected = evaluation.outcome.cost.expected
    return expected.high - expected.low


@pytest.mark.parametrize(("false_alarms", "misses"), [(0, 0), (0, 3), (40, 1), (300, 25)])
def test_typed_counts_have_the_interval_of_fay_and_feuer(false_alarms, misses):
    cost = cost_of_counts(Counts(10, false_alarms, misses, 10**9), CostModel(false_alarm=2, miss=50))
    mean = 2 * false_alarms + 50 * misses
    variance = 4 * false_alarms + 2500 * misses
    low = stats.gamma.ppf(0.025, mean**2 / variance, scale=variance / mean) if mean else 0
    high = stats.gamma.ppf(0.975, (mean + 50) ** 2 / (variance + 2500), scale=(variance + 2500) / (mean + 50))
    assert ends(cost.expected) == approx((low, high), rel=0.03)


def test_typed_fractions_have_no_interval():
    assert cost_of_counts(Counts(1.5, 2, 3, 4), CostModel()).expected is None


def test_the_squares_are_those_of_each_cases_cost_under_review_bands():
    weight = 1 + np.arange(len(LABEL)) % 3 / 2
    automatic = np.where(SCORE >= 2, SCORE, np.nan)
    sweep = Sweep(Cases(SCORE, LABEL, weight, cost_fp=AMOUNT, automatic_score=automatic, is_sample=True), Direction())
    parts = cost_parts(sweep, sweep.tally(0.5), CostModel(miss=90, review=4), one_more_miss=1)
    by_hand = [90 * LABEL * (SCORE < 0.5), AMOUNT * ~LABEL * (SCORE >= 2), 4 * (SCORE >= 0.5) * (SCORE < 2)]
    for part, costs in zip(parts, by_hand, strict=True):
        assert (part.value, part.squares) == approx((costs @ weight, costs**2 @ weight**2))


def test_a_frequency_weight_is_so_many_rows():
    repeats = np.arange(len(LABEL)) % 4
    options = {"cost_fp": 3, "threshold": 1}
    weighted = evaluate(dataset(LABEL, SCORE, cost_fn=AMOUNT, weight=repeats), **options)
    repeated = evaluate(
        dataset(LABEL.repeat(repeats), SCORE.repeat(repeats), cost_fn=AMOUNT.repeat(repeats)), **options
    )
    assert ends(weighted.outcome.cost.expected) == approx(ends(repeated.outcome.cost.expected))
    assert ends(weighted.outcome.metrics.value_recall) == approx(ends(repeated.outcome.metrics.value_recall))


def test_copies_within_a_cluster_say_no_more_than_one_row():
    options = {"cost_fn": 10, "threshold": 1}
    once = evaluate(dataset(LABEL, SCORE), **options)
    copied = evaluate(dataset(LABEL.repeat(5), SCORE.repeat(5), cluster=np.arange(len(LABEL)).repeat(5)), **options)
    assert 1 <= width(copied) / (5 * width(once)) < 1.5


def test_large_clusters_that_cost_alike_give_a_narrow_interval():
    cluster = np.arange(20_000) % 20
    label, score = binormal(np.random.default_rng(1), len(cluster), prevalence=0.01)
    evaluation = evaluate(dataset(label, score, cluster=cluster), threshold=0)
    assert width(evaluation) < 0.4 * evaluation.outcome.cost.total


def test_a_capacity_widens_the_interval_only_within_reach():
    def with_capacity(capacity):
        return evaluate(dataset(LABEL, SCORE), threshold=0, capacity=str(capacity), overload_factor=5)

    unlimited = evaluate(dataset(LABEL, SCORE), threshold=0)
    false_alarms = unlimited.outcome.counts.fp
    assert width(with_capacity(2 * false_alarms)) == approx(width(unlimited))
    assert width(with_capacity(false_alarms + 1)) > 4 * width(unlimited)


def test_corrections_give_the_intervals_of_the_corrected_labels():
    options = {"cost_fp": 3, "threshold": 1}
    found = np.flatnonzero(~LABEL & (SCORE < 1) & (AMOUNT > 40))[:30].tolist()
    cleared = np.flatnonzero(LABEL & (AMOUNT < 30))[:10].tolist()
    reviews = dict.fromkeys(found, POSITIVE) | dict.fromkeys(cleared, NEGATIVE)
    after = reviewed(evaluate(dataset(LABEL, SCORE, cost_fn=AMOUNT), **options), reviews).after_review
    label = LABEL.copy()
    label[list(reviews)] = list(reviews.values())
    corrected = evaluate(dataset(label, SCORE, cost_fn=AMOUNT), **options).outcome
    assert ends(after.cost.expected) == approx(ends(corrected.cost.expected), rel=0.03)
    assert ends(after.metrics.value_recall) == approx(ends(corrected.metrics.value_recall))


def test_a_positive_found_among_thinly_sampled_negatives_widens_the_intervals_after_review():
    def evaluated(label):
        data = dataset(label, SCORE, weight=np.where(LABEL, 1, 20))
        return evaluate(data, weight_kind="sampling", cost_fn=1000, threshold=SCORE[LABEL].min())

    found = int(np.argmax(~LABEL & (SCORE > 1)))
    after = reviewed(evaluated(LABEL), {found: POSITIVE}).after_review
    corrected = evaluated(LABEL | (np.arange(len(LABEL)) == found)).outcome
    assert after.metrics.recall.low == approx(corrected.metrics.recall.low, abs=0.01)
    assert after.cost.expected.high == approx(corrected.cost.expected.high, rel=0.03)


def test_money_caught_has_clopper_pearsons_interval_at_equal_amounts():
    outcome = evaluate(dataset(LABEL, SCORE, cost_fn=np.full(len(LABEL), 7)), threshold=1).outcome
    exact = stats.binomtest(outcome.counts.tp, outcome.counts.positives).proportion_ci()
    assert ends(outcome.metrics.value_recall) == approx(tuple(exact), abs=0.002)


@pytest.mark.parametrize(
    ("roles", "caveat"),
    [
        ({"cost_fn": AMOUNT}, None),
        (
            {"cost_fn": np.where(SCORE[LABEL].max() == SCORE, 5000, AMOUNT)},
            "a few positives hold most of what is at stake, and larger ones may come",
        ),
        ({"cluster": np.arange(len(LABEL)) % 2}, "the cases form only 2 clusters"),
        ({"cluster": np.where(LABEL, 0, np.arange(len(LABEL)))}, "very few clusters have positives"),
    ],
)
def test_an_interval_is_rough_where_the_cases_say_too_little(roles, caveat):
    assert evaluate(dataset(LABEL, SCORE, **roles), threshold=1).outcome.cost.expected.caveat == caveat


@pytest.mark.parametrize(
    ("low", "high", "in_full", "in_brief"),
    [
        (48_231.5, 123_442.1, "48,000–124,000", "48k–124k"),
        (4_310_000, 5_990_000, "4,300,000–6,000,000", "4.3M–6.0M"),
        (25.3, 5571.6, "20–5,600", "20–5,600"),
        (0, 3.67, "0.00–3.70", "0.00–3.70"),
    ],
)
def test_an_interval_is_rounded_outwards(low, high, in_full, in_brief):
    figure = Metric(low, low, high)
    assert (cost_range(figure), brief_cost_range(figure)) == (in_full, in_brief)


def test_the_json_the_api_the_csv_and_a_requirement_agree():
    result = misslens.evaluate(FRAME, threshold=1, require=["cost.high<1", "cost.best.range.low>-9"], **PRICES)
    cost = result.json["cost"]
    assert ends(result.expected_cost) == (cost["low"], cost["high"])
    assert cost["low"] < result.cost < cost["high"]
    assert [requirement.value for requirement in result.requirements] == [cost["high"], cost["best"]["range"][0]]
    figures = result.tables["summary"].set_index("figure")[["low", "high"]].astype(float)
    assert list(figures.loc["cost.total"]) == approx([cost["low"], cost["high"]])
    assert list(figures.loc["cost.best.range"]) == approx(cost["best"]["range"])


def test_the_range_narrows_with_more_cases_and_mirrors_a_lower_is_positive_score():
    def range_of(frame, **options):
        best = misslens.evaluate(frame, **PRICES, **options).json["cost"]["best"]
        assert best["range"][0] <= best["threshold"] <= best["range"][1]
        return best["range"]

    low, high = range_of(FRAME)
    assert range_of(FRAME.assign(score=-SCORE), lower_is_positive=True) == [-high, -low]
    inner_low, inner_high = range_of(FRAME.assign(n=20), weight="n", weight_kind="frequency")
    assert low < inner_low <= inner_high < high


def test_the_range_is_not_given_until_costs_are_stated():
    assert misslens.evaluate(FRAME).json["cost"]["best"]["range"] is None


@pytest.mark.parametrize(
    ("score", "options", "sentence"),
    [
        (LABEL * 1.0, {"cost_fn": 5}, "Any other threshold costs more, beyond chance."),
        (np.arange(len(LABEL)) % 3, {"cost_fn": 8}, "Any other threshold could be as cheap."),
        (SCORE.round(), {"cost_fn": 8}, "Thresholds from 1 to 2 could be as cheap."),
        (SCORE.round(), {"cost_fn": 0.01}, "Thresholds from 4 up could be as cheap."),
        (-SCORE.round(), {"cost_fn": 0.01, "lower_is_positive": True}, "Thresholds up to -4 could be as cheap."),
    ],
)
def test_the_range_in_words(score, options, sentence):
    assert as_cheap_sentence(evaluate(dataset(LABEL, score), **options)) == sentence


@pytest.mark.grid
@pytest.mark.parametrize("seed", range(0, 2 * COMBINATIONS_THAT_FLAG, 3))
def test_any_policy_has_an_interval_around_its_cost_and_a_range_around_its_cheapest(seed):
    evaluation = evaluate_arrays(random_scenario(seed))
    sweep = evaluation.sweep
    model = evaluation.cost_model
    band = cost_band(sweep, sweep.candidates, model)
    for index, cutoff in enumerate(sweep.candidates.cutoff):
        cost = cost_at(sweep, sweep.tally(cutoff), model)
        if cost.expected is not None:
            assert 0 <= cost.expected.low <= cost.total <= cost.expected.high < np.inf
            assert ends(cost.expected) == approx((band.low[index], band.high[index]))
    cheapest = evaluation.threshold_analysis.cheapest.cutoff
    as_cheap = cheapest_range(sweep, model, cheapest)
    cutoffs = [as_cheap.loosest, cheapest, as_cheap.strictest]
    assert np.array_equal(np.sort(cutoffs), cutoffs, equal_nan=True)
