"""The rule that gives a slice its own threshold flags the slice as that threshold would."""

import operator

import numpy as np
import pandas as pd
import pytest

from misslens.analysis.analysis import open_analysis
from misslens.analysis.backtest.slice_threshold import propose_slice_threshold, slice_rule
from misslens.reading.loading import load_data
from misslens.settings.threshold_value import FLAG_NOTHING

SHOP = 'Tom\'s "bits" and bobs'
COMPARISONS = {
    (False, False): operator.ge,
    (False, True): operator.gt,
    (True, False): operator.le,
    (True, True): operator.lt,
}


def draw_rows():
    generator = np.random.default_rng(3)
    label = generator.integers(0, 2, 200)
    shop = generator.choice([SHOP, "other"], 200)
    score = (generator.integers(0, 7, 200) + 3 * label * (shop != SHOP)) / 10
    return pd.DataFrame({"the score": score.astype(np.float32), "label": label, "shop name": shop})


def propose(analysis):
    grouping = analysis.loaded.grouping("shop name")
    return propose_slice_threshold(analysis.loaded, analysis.evaluation(), grouping, grouping.values.index(SHOP))


@pytest.mark.parametrize(("lower", "strict"), COMPARISONS)
def test_the_rule_flags_as_the_threshold_would_in_either_direction(lower, strict):
    rows = draw_rows()
    options = {"score": "the score", "label": "label", "threshold": 0.4, "lower_is_positive": lower, "strict": strict}
    with open_analysis(rows, options) as analysis:
        condition = propose(analysis).condition
        for threshold in (0.1, 0.3, 0.6, FLAG_NOTHING):
            rule = slice_rule(analysis.evaluation(), condition, threshold)
            settings = analysis.settings.changed(**{rule.kind.value: rule.condition})
            sweep = load_data(analysis.loaded.inputs, settings, analysis.loaded).validation.row_sweep
            own = np.nan if threshold is FLAG_NOTHING else threshold
            thresholds = np.where(rows["shop name"] == SHOP, own, 0.4).astype(np.float32)
            expected = COMPARISONS[lower, strict](rows["the score"], thresholds)
            assert list(sweep.cases.flagged(sweep.cutoff(0.4))) == list(expected)


def test_without_costs_the_slice_is_given_the_recall_of_the_whole():
    rows = draw_rows()
    with open_analysis(rows, {"score": "the score", "label": "label", "threshold": 0.4}) as analysis:
        proposed = propose(analysis).threshold
    positives = rows[rows.label == 1]
    recall = (positives["the score"] >= np.float32(0.4)).mean()
    in_shop = positives["the score"][positives["shop name"] == SHOP]
    assert np.float32(proposed) == max(score for score in in_shop if (in_shop >= score).mean() >= recall)


@pytest.mark.parametrize("in_force", [0.2, 0.4, 0.6])
def test_the_proposal_is_the_cheapest_although_a_stricter_one_overrules_the_other_rules(in_force):
    rows = draw_rows()
    rows["amount"] = np.where((rows.label == 1) & (rows.index % 2 == 0), 50, 1)
    options = {"score": "the score", "label": "label", "cost_fp": 2, "cost_fn_column": "amount"}
    with open_analysis(rows, options | {"threshold": in_force, "also_flag": "amount>10"}) as analysis:
        proposed = propose(analysis).threshold
    shop = rows[rows["shop name"] == SHOP]

    def cost_at(threshold):
        is_flagged = shop["the score"] >= np.float32(9 if threshold is FLAG_NOTHING else threshold)
        if threshold is not FLAG_NOTHING and threshold <= in_force:
            is_flagged |= shop.amount > 10
        return 2 * (is_flagged & (shop.label == 0)).sum() + shop.amount[~is_flagged & (shop.label == 1)].sum()

    assert cost_at(proposed) == min(cost_at(tenths / 10) for tenths in range(8))
