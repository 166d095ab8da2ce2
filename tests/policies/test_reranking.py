"""A breakdown that follows a change of policy equals one that is built afresh."""

from dataclasses import fields, replace

import numpy as np
import pytest

from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.ranking.reranked import cases_to_rank_again
from misslens.evaluation.slices.breakdown import Breakdown
from tests.evaluation.building import grouping

ROWS = 400


def under_random_policy(generator, bare, *, has_bands):
    score = bare.score.copy()
    score[generator.random(ROWS) < 0.04] = np.inf
    score[generator.random(ROWS) < 0.04] = np.nan
    automatic_score = np.where(bare.score >= 0.97, score, np.nan) if has_bands else None
    return replace(bare, score=score, automatic_score=automatic_score)


@pytest.mark.parametrize("seed", range(8))
def test_successive_policies_give_the_tallies_of_a_fresh_breakdown(seed):
    generator = np.random.default_rng(seed)
    score = generator.random(ROWS).round(2)
    score[:5] = np.nan
    bare = Cases(score, positive=generator.random(ROWS) < 0.05, cost_fn=generator.lognormal(size=ROWS))
    groups = grouping("host", generator.integers(0, 6, ROWS))
    breakdown = Breakdown(bare, groups)
    for has_bands in (False, True, False):
        cases = under_random_policy(generator, bare, has_bands=has_bands)
        assert cases_to_rank_again(bare.score, cases) is not None
        breakdown = breakdown.rescored(cases)
        fresh = Breakdown(cases, groups)
        for cutoff in (-np.inf, 0.3, 0.5, 0.98, np.inf, np.nan):
            tally = breakdown.tally(cutoff)
            expected = fresh.tally(cutoff)
            for field in fields(tally):
                np.testing.assert_equal(getattr(tally, field.name), getattr(expected, field.name), field.name)


@pytest.mark.parametrize("amounts", ["weight", "cost_fp"])
def test_sums_of_amounts_are_never_found_by_subtraction(amounts):
    cases = Cases(np.linspace(0, 1, ROWS), np.zeros(ROWS, bool), **{amounts: np.full(ROWS, 0.1)})
    assert cases_to_rank_again(cases.score, cases) is None
