"""Two detectors on the same cases, and the paired tests against their definitions."""

import numpy as np
import pytest
from pytest import approx
from scipy.stats import binom, norm

from misslens.evaluation.metrics.significance import mcnemar_mid_p
from tests.evaluation.building import binormal, dataset, evaluate, log


def delong(label, *scores):
    """Areas and their covariance, from every pair of a positive and a negative."""
    wins = np.array([(np.sign(score[label][:, None] - score[~label]) + 1) / 2 for score in scores])
    from_positives = np.cov(wins.mean(axis=2)) / label.sum()
    from_negatives = np.cov(wins.mean(axis=1)) / (~label).sum()
    return wins.mean(axis=(1, 2)), from_positives + from_negatives


def flagged_by_one(discordant):
    """How many cases only the first detector flags, and how many only the second."""
    return discordant.only_first, discordant.only_second


@pytest.mark.parametrize("seed", range(12))
def test_delong_s_interval_and_test_match_the_pairwise_definition(seed):
    generator = np.random.default_rng(seed)
    label, exact_score = binormal(generator, 90, distance=1)
    decimals = seed % 3
    score = exact_score.round(decimals)
    compared = (exact_score + generator.normal(size=90)).round(decimals)
    weight = generator.integers(0, 4, 90) if seed % 2 else None
    evaluation = evaluate(dataset(label, score, compared=compared, weight=weight))
    copies = 1 if weight is None else weight
    areas, covariance = delong(label.repeat(copies), score.repeat(copies), compared.repeat(copies))

    area = evaluation.outcome.metrics.roc_auc
    half_width = norm.isf(0.025) * covariance[0, 0] ** 0.5
    assert area.value == approx(areas[0])
    assert area.delong.low == approx(areas[0] - half_width)
    assert area.delong.high == approx(areas[0] + half_width)

    difference = areas[0] - areas[1]
    standard_error = (covariance[0, 0] + covariance[1, 1] - 2 * covariance[0, 1]) ** 0.5
    paired_test = evaluation.comparison.roc_auc
    assert paired_test.difference == approx(difference)
    interval = evaluation.comparison.areas.intervals["roc_auc"]
    is_beyond_chance = not interval.low <= 0 <= interval.high
    delong_p = 2 * norm.sf(abs(difference) / standard_error)
    assert (paired_test.p < 0.05) == is_beyond_chance
    if (delong_p < 0.05) == is_beyond_chance:
        assert paired_test.p == approx(delong_p)
    assert interval.low < -difference - 1.96 * standard_error < -difference + 1.96 * standard_error < interval.high


def test_cases_that_are_never_flagged_tie_below_every_score():
    label, score = binormal(np.random.default_rng(0), 80)
    unscored = np.arange(80) % 7 == 0
    area = evaluate(dataset(label, np.where(unscored, np.nan, score)), unscored="unflagged").outcome.metrics.roc_auc
    areas, variance = delong(label, np.where(unscored, -99, score))
    assert area.value == approx(areas[0])
    assert area.delong.low == approx(areas[0] - norm.isf(0.025) * variance**0.5)


@pytest.mark.parametrize(
    ("only_first", "only_second"), [(0, 0), (0, 1), (0, 6), (7, 1), (5, 5), (40, 61), (0, 80), (3, 90)]
)
def test_mcnemar_s_mid_p_is_the_binomial_tail_less_half_the_observed_chance(only_first, only_second):
    fewer = min(only_first, only_second)
    trials = only_first + only_second
    expected = min(1, 2 * binom.cdf(fewer, trials, 0.5) - binom.pmf(fewer, trials, 0.5))
    assert mcnemar_mid_p(only_first, only_second) == approx(expected, rel=1e-9, abs=0)


def test_each_detector_is_judged_at_its_own_threshold_on_the_cases_both_scored():
    data = dataset([1, 1, 1, 0, 0, 1], [0.9, 0.8, 0.1, 0.7, 0.1, 0.9], compared=[10, 1, 30, 2, 3, np.nan])
    comparison = evaluate(data, compare_threshold=10).with_discordant_counts().comparison
    assert comparison.first.outcome.counts.cells == (2, 1, 1, 1)
    assert comparison.second.outcome.counts.cells == (2, 0, 1, 2)
    assert flagged_by_one(comparison.judgement.positives) == (1, 1)
    assert flagged_by_one(comparison.judgement.negatives) == (1, 0)
    assert evaluate(data).comparison.second.threshold == 3  # As many alerts, whatever the labels
    assert evaluate(data, min_recall=1).comparison.second.threshold == 1


def test_detectors_are_paired_by_incident_too():
    data = dataset([0] * 4, [9, 1, 1, 5], compared=[1, 2, 9, 5], seconds=range(4), log=log([(0, 1), (2, 2), (8, 9)]))
    evaluation = evaluate(data, unit="incidents", threshold=6, compare_threshold=2)
    comparison = evaluation.with_discordant_counts().comparison
    assert flagged_by_one(comparison.judgement.positives) == (0, 1)
    assert flagged_by_one(comparison.judgement.negatives) == (0, 1)
    assert comparison.roc_auc.difference == 0


def test_at_top_k_the_second_detector_is_ranked_too():
    data = dataset([1, 0, 0], [0.1, 0.5, 0.9], compared=[30, 20, 10], query="qqq")
    comparison = evaluate(data, top=1).comparison
    assert comparison.first.outcome.counts.tp == 0
    assert comparison.second.outcome.counts.tp == 1
    assert comparison.roc_auc.difference == -1
    assert comparison.second.threshold == 1
