"""A comparison's verdict, table and tests."""

import numpy as np
import pytest
from statsmodels.stats.proportion import confint_proportions_2indep

from misslens.reports.content import comparisons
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
