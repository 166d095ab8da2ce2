"""Costs, and the rules that choose a threshold, against brute force."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import binom

from misslens.core.errors import InputError
from misslens.evaluation.thresholds.rules import cutoff_for_count
from misslens.settings.threshold_value import FLAG_NOTHING
from tests.evaluation.brute_force import floats, tables
from tests.evaluation.building import DAY, dataset, evaluate, moved

PRICES = st.sampled_from(["0", "0.1", "0.3", "1", "10"])
SHARES = st.sampled_from(["0.1", "0.3", "0.5", "0.75", "1"])


def best_counts(table, merit):
    """The counts of greatest merit and, among equals, of fewest alerts. A merit of None rules a threshold out."""
    allowed = [threshold for threshold in table.thresholds() if merit(threshold) is not None]
    if not allowed:
        return None
    best = max(allowed, key=lambda threshold: (merit(threshold), -table.counts(threshold).alerts))
    return floats(table.counts(best))


def best_by_rule(table, merit_of_counts):
    return best_counts(table, lambda threshold: merit_of_counts(table.counts(threshold)))


@settings(max_examples=250)
@given(tables(per_case=True), PRICES, PRICES, st.sampled_from([None, "0", "2", "1/day", "0.5/day"]))
def test_every_cost_model_and_its_minimum_match_brute_force(table, cost_fp, cost_fn, capacity):
    model = {}
    if capacity:
        model["capacity"] = capacity
        model["overload_factor"] = 3
    if not table.cost_fp:
        model["cost_fp"] = cost_fp
    if not table.cost_fn:
        model["cost_fn"] = cost_fn
    evaluation = table.evaluation(choose="cost", **model)
    costs = {threshold: table.cost(threshold, **model) for threshold in table.thresholds()}
    for threshold, cost in costs.items():
        assert moved(evaluation, threshold).outcome.cost.total == approx(float(cost))

    cheapest = evaluation.threshold_analysis.cheapest
    assert cheapest.total == approx(float(min(costs.values())))
    assert evaluation.outcome.counts.cells == approx(best_counts(table, lambda threshold: -costs[threshold]))
    costs_are_flat = not (capacity or table.cost_fp or table.cost_fn)
    assert (cheapest.ratio_range is not None) == costs_are_flat


def test_a_free_alarm_on_a_quiet_day_does_not_cheapen_a_busy_one():
    data = dataset([0, 0, 0, 1], [4, 3, 2, 5], cost_fp=[10, 30, 0, 0], seconds=[0, 0, DAY, 0])
    evaluation = evaluate(data, capacity="1/day", overload_factor=3)
    assert [moved(evaluation, threshold).outcome.cost.total for threshold in (4, 3, 2)] == [10, 80, 80]


def test_costs_by_level_weigh_a_severe_miss_above_many_mild_ones():
    price = {"mild": 1, "severe": 50, "": 0}
    levels = ["mild", "", "", "severe", "", "", "mild"]
    label = [bool(level) for level in levels]
    data = dataset(label, range(7, 0, -1), cost_fn=[price[level] for level in levels])
    evaluation = evaluate(data, choose="cost")
    assert evaluation.threshold == 4
    assert evaluation.outcome.cost.total == 3


@given(tables(), st.sampled_from([1, 2, 10]))
def test_the_choice_is_cheapest_inside_its_ratio_range_and_not_outside(table, cost_fn):
    best = table.evaluation(cost_fn=cost_fn).threshold_analysis.cheapest

    def is_cheapest(ratio):
        least = min(table.cost(threshold, cost_fn=ratio) for threshold in table.thresholds())
        return table.cost(best.threshold, cost_fn=ratio) <= least + Fraction(1, 10**9)

    low, high = best.ratio_range
    assert low - 1e-9 <= cost_fn <= high + 1e-9
    assert is_cheapest(low)
    assert is_cheapest(min(high, 1e6))
    if low > 0:
        assert not is_cheapest(low * 0.99)
    if high < math.inf:
        assert not is_cheapest(high * 1.01 + 0.01)


def assert_rule_picks(table, merit_of_counts, **options):
    expected = best_by_rule(table, merit_of_counts)
    if expected is None:
        with pytest.raises(InputError, match="out of reach"):
            table.evaluation(**options)
    else:
        assert table.evaluation(**options).outcome.counts.cells == approx(expected)


WITH_POSITIVES = tables().filter(lambda table: table.counts(FLAG_NOTHING).positives)
WITH_BOTH_CLASSES = WITH_POSITIVES.filter(lambda table: table.counts(FLAG_NOTHING).negatives)


@given(WITH_POSITIVES)
def test_the_best_f1_matches_brute_force(table):
    assert_rule_picks(table, lambda counts: 2 * counts.tp / (counts.alerts + counts.positives), choose="f1")


@settings(max_examples=150)
@given(WITH_BOTH_CLASSES)
def test_the_best_youden_j_matches_brute_force(table):
    def youden_j(counts):
        return counts.tp / counts.positives - counts.fp / counts.negatives

    assert_rule_picks(table, youden_j, choose="youden")


@given(WITH_POSITIVES, SHARES)
def test_a_recall_floor_matches_brute_force(table, floor):
    def merit(counts):
        return 0 if counts.tp >= Fraction(floor) * counts.positives else None

    assert_rule_picks(table, merit, min_recall=floor)


@given(WITH_POSITIVES, SHARES)
def test_a_precision_floor_matches_brute_force(table, floor):
    def merit(counts):
        return counts.tp if counts.tp and counts.tp >= Fraction(floor) * counts.alerts else None

    assert_rule_picks(table, merit, min_precision=floor)


@settings(max_examples=150)
@given(WITH_BOTH_CLASSES, SHARES)
def test_a_specificity_floor_matches_brute_force(table, floor):
    def merit(counts):
        return counts.tp if counts.tn >= Fraction(floor) * counts.negatives else None

    assert_rule_picks(table, merit, min_specificity=floor)


@given(WITH_POSITIVES, SHARES)
def test_an_alert_budget_matches_brute_force(table, share):
    budget = 6 * Fraction(share)
    assert_rule_picks(table, lambda counts: counts.tp if counts.alerts <= budget else None, max_alerts=float(budget))


@given(WITH_POSITIVES, SHARES)
def test_an_alert_budget_in_percent_matches_brute_force(table, share):
    def merit(counts):
        return counts.tp if counts.alerts <= Fraction(share) * (counts.positives + counts.negatives) else None

    assert_rule_picks(table, merit, max_alerts=f"{100 * float(share):g} %")


def test_among_equal_youden_js_the_fewest_alerts_win():
    assert evaluate(dataset([1, 0, 1, 0, 1, 0], [6, 5, 4, 3, 2, 1]), choose="youden").threshold == 6


@pytest.mark.parametrize("rule", [{"choose": "youden"}, {"min_specificity": 0.9}])
@pytest.mark.parametrize(
    ("label", "weight", "message"),
    [([1, 1], None, "no negatives"), ([1, 0], [1, 0], "no negatives"), ([0, 0], None, "no positives")],
)
def test_rules_on_specificity_need_both_classes(rule, label, weight, message):
    with pytest.raises(InputError, match=message):
        evaluate(dataset(label, [0.9, 0.1], weight=weight), **rule)


def test_an_unreachable_goal_names_the_best_there_is():
    with pytest.raises(InputError, match=r"the best is 50\.0%, at 0\.8"):
        evaluate(dataset([0, 1, 0], [0.9, 0.8, 0.1]), min_precision=0.9)


@given(tables(), st.sampled_from(["tp", "fp", "fn", "tn"]), st.sampled_from(["0", "0.3", "1", "3", "100"]))
def test_asking_for_a_count_gives_it_at_the_least_price_or_comes_nearest(table, cell, wanted):
    sweep = table.evaluation().sweep

    def merit(counts):
        excess = getattr(counts, cell) - Fraction(wanted)
        shortfall = max(0, -excess if cell in ("tp", "tn") else excess)
        right_in_other_class = counts.tn if cell in ("tp", "fn") else counts.tp
        return -shortfall, right_in_other_class

    chosen = sweep.threshold(cutoff_for_count(sweep, cell, float(wanted)))
    best_merit = max(merit(table.counts(threshold)) for threshold in table.thresholds())
    assert merit(table.counts(chosen)) == best_merit


def test_the_default_threshold_is_a_half_or_flags_as_many_as_are_positive():
    assert evaluate(dataset([1, 0, 0], [0.2, 0.1, 1])).threshold == 0.5
    evaluation = evaluate(dataset([1, 0, 1, 0, 0], [90, 70, 50, 30, 10]))
    assert evaluation.threshold == 70
    assert not evaluation.threshold_is_chosen


@pytest.mark.parametrize(("recall", "needed"), [(0.8, 14), (0.9, 29), (0.95, 59)])
def test_a_recall_promise_needs_enough_positives(recall, needed):
    def guarantee_with(positives):
        return evaluate(dataset([1] * positives, range(positives)), min_recall=recall).guarantee

    assert guarantee_with(needed).positives_needed == needed
    assert guarantee_with(needed).cutoff == 0
    assert guarantee_with(needed - 1).cutoff is None


def test_the_promised_cutoff_is_the_strictest_that_the_binomial_tail_supports():
    cutoff = evaluate(dataset(np.ones(200), range(200)), min_recall=0.8).guarantee.cutoff
    caught = 200 - cutoff
    assert binom.sf(caught - 1, 200, 0.8) <= 0.05 < binom.sf(caught - 2, 200, 0.8)
