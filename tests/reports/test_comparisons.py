"""A comparison's verdict, table and tests."""

import numpy as np
import pytest
from statsmodels.stats.proportion import confint_proportions_2indep

from misslens.evaluation.metrics.spec import Metric
from misslens.reports.content import comparisons
from misslens.reports.content.policy.verdict import saving_range
from tests.evaluation.building import dataset, evaluate

LABEL = [1, 1, 1, 1, 0, 0, 0, 0]
SCORE = [0.9, 0.7, 0.4, 0.2, 0.8, 0.35, 0.1, 0.1]


def rows_of(comparison):
    return {title: cells for title, *cells in comparison.table.shown(100)}


@pytest.mark.parametrize(
    ("options", "verdict"),
    [
        ({"threshold": 0.3}, "catches 1 more than the current threshold, for 1 more false alarm."),
        ({"threshold": 0.85}, "catches 1 fewer than the current threshold, with 1 fewer false alarm."),
        ({"threshold": 0.6}, "catches as many as the current threshold, with as many false alarms."),
        ({"threshold": 0.5}, "The proposed threshold is the current one."),
        ({"threshold": 0.3, "cost_fn": 10, "cost_unit": "EUR"}, "saves 9 EUR against the current threshold."),
        ({"threshold": 0.3, "cost_fp": 4}, "costs 3 more than the current threshold."),
        ({"threshold": 0.3, "cost_fp": 1}, "costs the same as the current threshold."),
    ],
)
def test_the_verdict_speaks_of_cost_only_once_it_is_stated(options, verdict):
    evaluation = evaluate(dataset(LABEL, SCORE), current=0.5, **options)
    comparison = comparisons.with_current(evaluation)
    assert comparison.verdict.endswith(verdict)
    assert ("Cost" in rows_of(comparison)) == (len(options) > 1)


def of_overlapping_classes(**options):
    random = np.random.default_rng(0)
    label = np.arange(2000) % 10 == 0
    data = dataset(label, random.normal(1.5 * label).round(3), held_out=options.pop("held_out", None))
    return evaluate(data, cost_fn=10, **options).counted()


def test_the_table_ends_with_the_figures_that_the_verdict_rests_on():
    tuned = of_overlapping_classes(choose="cost", current=2.5)
    unseen = tuned.cross_validation.outcome
    current = tuned.current.outcome
    comparison = comparisons.with_current(tuned)
    saving = current.cost.total - unseen.cost.total
    assert f"cross-validated, it saves {saving:,.0f} " in comparison.verdict
    in_sample, cross_validated = rows_of(comparison)["Cost"][-2:]
    assert cross_validated == f"−{saving:,.0f}" != in_sample
    assert rows_of(comparison)["Missed"][-1] == f"−{current.counts.fn - unseen.counts.fn:,.0f}"

    held_out = of_overlapping_classes(choose="cost", current=2.5, held_out=np.arange(2000) >= 1000)
    saving = held_out.held_out_current.outcome.cost.total - held_out.held_out.outcome.cost.total
    assert rows_of(comparisons.with_current(held_out))["Cost"][-1] == f"−{saving:,.0f}"


@pytest.mark.parametrize(("beyond_least", "is_warned"), [(0.03, True), (1.2, False)])
def test_a_threshold_set_by_eye_near_the_least_cost_is_warned_of(beyond_least, is_warned):
    least = of_overlapping_classes(choose="cost").threshold
    comparison = comparisons.with_current(of_overlapping_classes(threshold=least + beyond_least, current=3))
    assert comparison.verdict.startswith("Better: saves")
    assert any(text.endswith("expect less.") for text in comparison.tests) == is_warned


@pytest.mark.parametrize(
    ("saving", "text"),
    [
        (Metric(50, 20, 90), "20–90"),
        (Metric(-50, -90, -20), "20–90"),
        (Metric(-10, -60, 30), "from 60 lost to 30 saved"),
        (Metric(10, -30, 60, caveat="few"), "from ≈30 lost to 60 saved"),
    ],
)
def test_an_interval_across_zero_says_which_end_is_the_loss(saving, text):
    assert saving_range(saving) == text


@pytest.mark.parametrize("caught", [120, 150, 165, 200])
def test_a_held_out_rate_falls_only_when_its_interval_says_so(caught):
    score = np.repeat([0.9, 0.1, 0.9, 0.1], [160, 40, caught, 200 - caught])
    evaluation = evaluate(dataset(np.ones(400), score, held_out=np.arange(400) >= 200), threshold=0.5)
    comparison = comparisons.with_held_out(evaluation)
    lowest_change, highest_change = confint_proportions_2indep(caught, 200, 160, 200, method="newcomb")
    assert ("recall falls from 80.0%" in comparison.verdict) == (highest_change < 0)
    assert comparison.verdict.startswith("No drop") == (highest_change >= 0)
    assert rows_of(comparison)["Caught"] == ["160", str(caught), "", ""]
    low, high = (float(end.replace("−", "-")) for end in rows_of(comparison)["Recall"][-1].split(" to "))
    # The continuity correction adds at most half a case on each side.
    assert 0 < 100 * lowest_change - low < 0.5 and 0 < high - 100 * highest_change < 0.5
    assert comparison.tests[0].startswith("On the held-out rows alone, the 95% interval is ")
