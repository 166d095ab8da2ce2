"""The sums of squares that intervals rest on, and the quantiles that turn them into intervals."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.ranking.ranked import RankedCases
from misslens.evaluation.data.sorting import GroupCodes, sort_keys
from misslens.evaluation.metrics import quantiles

SIZE = 120
GROUPS = 4


def random_cases(generator, design):
    score = generator.integers(8, size=SIZE).astype(float)
    score[generator.random(SIZE) < 0.1] = np.nan
    cases = Cases(score, generator.random(SIZE) < 0.4, cost_fn=generator.random(SIZE), cost_fp=generator.random(SIZE))
    if "weights" in design:
        cases = replace(cases, weight=generator.integers(4, size=SIZE).astype(float), is_sample="sampling" in design)
    if "clusters" in design:
        cases = replace(cases, cluster=generator.integers(15, size=SIZE))
    return cases


def squares_by_hand(cases, members, cutoff, amount):
    weight = np.ones(SIZE) if cases.weight is None else cases.weight
    cluster = np.arange(SIZE) if cases.cluster is None else cases.cluster
    rows = pd.DataFrame({"cluster": cluster, "value": amount * weight, "is_flagged": cases.score >= cutoff})[members]
    if cases.are_counts:
        rows = rows.assign(value=amount[members]).loc[rows.index.repeat(weight[members].astype(int))]
        rows["cluster"] = np.arange(len(rows))
    rows["flagged"] = rows.value * rows.is_flagged
    rows["unflagged"] = rows.value - rows.flagged
    totals = rows.groupby("cluster")[["flagged", "unflagged", "value"]].sum()
    return [*(totals**2).sum(), totals.value.max()]


@pytest.mark.parametrize("design", ["plain", "weights", "sampling weights", "clusters", "clusters, sampling weights"])
def test_squares_are_those_of_the_clusters_totals(design):
    generator = np.random.default_rng(1)
    cases = random_cases(generator, design)
    codes = generator.integers(GROUPS, size=SIZE)
    ranked = RankedCases(cases)
    grouped = RankedCases(cases, GroupCodes(codes, GROUPS + 1))
    ones = np.ones(SIZE)
    for cutoff in (0, 3, 7, 9):
        for name, members, cost in [
            ("positives", cases.positive, cases.cost_fn),
            ("negatives", ~cases.positive, cases.cost_fp),
        ]:
            assert getattr(ranked.spread(cutoff), name) == pytest.approx(squares_by_hand(cases, members, cutoff, ones))
            of_amounts = getattr(ranked.amount_spread(cutoff), name)
            assert of_amounts == pytest.approx(squares_by_hand(cases, members, cutoff, cost))
            of_groups = np.array(np.broadcast_arrays(*getattr(grouped.spread(cutoff), name)))
            for group in range(GROUPS):
                expected = squares_by_hand(cases, members & (codes == group), cutoff, ones)
                assert of_groups[:, group] == pytest.approx(expected)


SHAPES = np.array([1, 1.5, 3, 10, 200, 1e6])


def test_gamma_and_beta_points_leave_about_the_right_tails():
    first, second = np.meshgrid(SHAPES, SHAPES)
    tails = [
        stats.gamma.cdf(quantiles.gamma_low(SHAPES, SHAPES), SHAPES),
        stats.gamma.sf(quantiles.gamma_high(SHAPES, SHAPES), SHAPES),
        stats.beta.cdf(quantiles.beta_low(first, second), first, second),
        stats.beta.sf(quantiles.beta_high(first, second), first, second),
    ]
    for tail in tails:
        assert tail.min() > 0.01
        assert tail.max() < 0.026


def test_students_t_is_within_a_percent_from_two_degrees_of_freedom():
    degrees = np.array([2, 3.5, 9, 100])
    assert quantiles.student_t(degrees) == pytest.approx(stats.t.ppf(0.975, degrees), rel=0.01)


@pytest.mark.parametrize("highest", [200, 2**20, 2**62])
def test_keys_of_any_size_are_sorted_stably(highest):
    generator = np.random.default_rng(3)
    keys = generator.choice(generator.integers(highest, size=15), SIZE)
    members = generator.permutation(SIZE)[:100]
    order, ascending = sort_keys(keys[members])
    assert order.tolist() == np.argsort(keys[members], kind="stable").tolist()
    assert ascending.tolist() == sorted(keys[members])
