"""Whole weights of no stated kind: a sample's, or counts?"""

import numpy as np
import pandas as pd
import pytest

import misslens
from misslens.evaluation.data.sampled_weights import stratum_weights

DOWN_SAMPLED = pd.DataFrame({"label": [1] * 10 + [0] * 20, "score": [0.9] * 12 + [0.1] * 18, "w": [1] * 10 + [50] * 20})


def strata(weights):
    return stratum_weights(np.array(weights, float), (np.ones(len(weights), bool),))


@pytest.mark.parametrize(
    ("weights", "expected"),
    [
        ([50] * 5, [50]),
        ([2] * 300, [2]),
        ([1] * 40 + [5] * 10 + [20] * 30, [20, 5]),
        ([1] * 40, []),
        ([], []),
        ([0] * 40, []),
        ([2.5] * 40, []),
        ([4, 88, 9898], []),
        ([1] * 900 + [2] * 40 + [3], []),
        ([7] * 5 + [120, 300, 950], []),
    ],
)
def test_a_weight_that_many_rows_share_and_none_is_near_marks_a_stratum(weights, expected):
    assert strata(weights) == expected


@pytest.mark.parametrize("cases", [30, 300, 30_000])
def test_the_counts_of_a_group_by_are_no_sample(cases):
    generator = np.random.default_rng(0)
    for decimals in (1, 2, 3, 4):
        _, counts = np.unique(generator.beta(1, 4, cases).round(decimals), return_counts=True)
        assert strata(counts) == []


def test_a_fraction_in_one_class_leaves_nothing_to_ask_of_the_other():
    weight = np.array([1.5] * 10 + [50] * 20)
    assert stratum_weights(weight, (weight == 50, weight != 50)) == []


def test_until_the_kind_is_stated_the_intervals_are_those_of_a_sample():
    results = {
        kind: misslens.evaluate(DOWN_SAMPLED, label="label", score="score", weight="w", weight_kind=kind)
        for kind in (None, "sampling", "frequency")
    }
    assert results[None].json["metrics"] == results["sampling"].json["metrics"] != results["frequency"].json["metrics"]
    for kind, result in results.items():
        codes = [warning["code"] for warning in result.json["warnings"]]
        assert ("weights-look-sampled" in codes) == (kind is None)
