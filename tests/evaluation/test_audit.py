import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import hypergeom

from misslens.core.errors import InputError
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.labels.audit import (
    bound_if_none_found,
    draw_sample,
    hidden_bounds,
    hidden_misses,
    plan_bands,
    tally_bands,
)
from misslens.evaluation.labels.audit_sample import AuditedCase, AuditSample
from misslens.evaluation.labels.case_review import SILENT
from tests.evaluation.auditing import audited
from tests.evaluation.building import dataset, evaluate, moved, reviewed


def single_band_sample(population, rows):
    """An audit sample of these rows, drawn at a threshold of 0.5."""
    cases = tuple(AuditedCase(CaseRef.of_row(row), 0) for row in rows)
    return AuditSample(0.5, 0, (population,), cases)


@given(population=st.integers(1, 60), data=st.data())
def test_bounds_are_the_counts_that_neither_hypergeometric_tail_rejects(population, data):
    sample_size = data.draw(st.integers(0, population))
    sample_positives = data.draw(st.integers(0, sample_size))
    possible_counts = np.arange(population + 1)
    lower_tail = hypergeom.cdf(sample_positives, population, possible_counts, sample_size)
    upper_tail = hypergeom.sf(sample_positives - 1, population, possible_counts, sample_size)
    smaller_tail = np.minimum(lower_tail, upper_tail)

    low, high = hidden_bounds(population, sample_size, sample_positives)

    assert (smaller_tail[low : high + 1] > 0.025 - 1e-9).all()
    assert (smaller_tail[:low] < 0.025 + 1e-9).all()
    assert (smaller_tail[high + 1 :] < 0.025 + 1e-9).all()


@given(population=st.integers(1, 300), sample_size=st.integers(5, 400), band_count=st.integers(1, 5))
def test_a_sample_is_seeded_has_no_repeats_and_puts_suspicious_cases_in_the_first_band(
    population, sample_size, band_count
):
    scores = np.random.default_rng(0).permutation(population).astype(float)
    sample = draw_sample(scores, sample_size, band_count, seed=7)
    assert sample == draw_sample(scores, sample_size, band_count, seed=7)
    assert len({case.position for case in sample}) == min(sample_size, population)

    band_stops = np.cumsum([plan.population for plan in plan_bands(population, sample_size, band_count)])
    assert band_stops[-1] == population
    for case in sample:
        rank_from_top = population - 1 - scores[case.position]
        assert case.band == np.searchsorted(band_stops, rank_from_top, "right")


def test_finding_none_in_300_is_a_bound_and_not_full_recall():
    labels = [1] * 50 + [0] * 20 + [-1] * 10_000
    scores = [0.9] * 70 + [0.1] * 10_000
    evaluation = evaluate(dataset(labels, scores), cost_fn=10)
    population_rows = evaluation.split.unflagged_unlabelled_rows(0.5)
    drawn = draw_sample(np.zeros(len(population_rows)), sample_size=300, band_count=1, seed=0)
    sampled_rows = [int(population_rows[case.position]) for case in drawn]
    all_negative = dict.fromkeys(sampled_rows, 0)

    audit = reviewed(moved(evaluation, 0.95), all_negative, single_band_sample(10_000, sampled_rows)).audit

    most_hidden = bound_if_none_found(10_000, sample_size=300, band_count=1)
    assert hypergeom.pmf(0, 10_000, most_hidden, 300) > 0.025
    assert hypergeom.pmf(0, 10_000, most_hidden + 1, 300) <= 0.025
    assert audit.hidden == (0, most_hidden)
    assert audit.recall == (50 / (50 + most_hidden), 1)
    assert audit.cost == (20, 20 + 10 * most_hidden)


def test_cases_picked_by_hand_stay_out_and_skipped_ones_count_against_both_ends():
    evaluation = evaluate(dataset([1] + [-1] * 100, [0.9] + [0.1] * 100))
    sample = single_band_sample(100, rows=range(1, 11))
    # Row 3 is skipped, and rows 50 and 51 are not in the sample.
    audit = reviewed(evaluation, {1: 1, 2: SILENT, 4: 0, 50: 1, 51: 1}, sample).audit

    assert audit.total("drawn") == 10
    assert audit.total("reviewed") == 4
    assert audit.total("found") == 1
    assert audit.total("open") == 2
    low, _ = hidden_bounds(100, sample_size=4, sample_positives=1)
    _, high = hidden_bounds(100, sample_size=4, sample_positives=3)
    assert audit.hidden == (low, high)


def test_a_band_that_nobody_reviewed_is_unknown():
    bands = tally_bands(populations=[2, 500], sample=[(0, True), (0, False), (1, None)])
    assert hidden_misses(bands) == (1, 501)


def test_misses_found_with_no_labelled_positive_mean_a_recall_of_zero():
    evaluation = evaluate(dataset([0, -1, -1], [0.9, 0.1, 0.1]))
    sample = single_band_sample(2, rows=[1, 2])
    assert reviewed(evaluation, {1: 1, 2: 0}, sample).audit.recall == (0, 0)
    assert reviewed(evaluation, {1: 0, 2: 0}, sample).audit.recall is None


@pytest.mark.parametrize(("population", "sample_size", "band_count"), [(0, 10, 1), (100, 2, 3), (100, 10, 6)])
def test_an_impossible_audit_is_refused(population, sample_size, band_count):
    with pytest.raises(InputError, match="audit"):
        plan_bands(population, sample_size, band_count)


def audit_of_amounts(amounts, is_miss, **audit_options):
    """Beside one caught positive of 10."""
    scores = [0.9, *np.linspace(0.4, 0, len(amounts))]
    data = dataset([1] + [-1] * len(amounts), scores, cost_fn=np.nan_to_num([10, *amounts]), amount_fn=[10, *amounts])
    return audited(evaluate(data, threshold=0.5), [1, *is_miss], **audit_options).audit


@pytest.mark.parametrize(("bands", "answered"), [(1, None), (3, None), (3, 20), (1, 0)])
def test_equal_amounts_are_bounded_as_the_count_is(bands, answered):
    audit = audit_of_amounts([7] * 500, np.arange(500) % 9 == 0, size=60, bands=bands, answered=answered)
    assert audit.cost == tuple(7 * count for count in audit.hidden)


def test_a_sample_of_every_case_gives_the_very_cost():
    amounts = np.arange(50) ** 2
    is_miss = np.arange(50) % 7 == 0
    assert audit_of_amounts(amounts, is_miss, size=50).cost == (amounts[is_miss].sum(),) * 2


def test_the_cost_holds_when_the_misses_are_the_dearest_cases():
    amounts = np.random.default_rng(0).lognormal(4, 1.5, 1000)
    is_miss = amounts > np.quantile(amounts, 0.96)
    truth = amounts[is_miss].sum()
    costs = np.array([audit_of_amounts(amounts, is_miss, size=100, seed=seed).cost for seed in range(40)])
    assert np.mean((costs[:, 0] <= truth) & (truth <= costs[:, 1])) >= 0.95
    assert np.median(costs[:, 1]) < 2 * truth


def test_cases_without_an_amount_are_priced_as_the_labelled_positives_and_counted():
    audit = audit_of_amounts([np.nan] * 200, np.arange(200) % 9 == 0, size=50)
    assert audit.cost == tuple(10 * count for count in audit.hidden)
    assert audit.guessed_amounts == 200
