"""Intervals and tests keep their promises on synthetic data."""

import pytest

from tests.evaluation import simulations


@pytest.mark.grid
@pytest.mark.parametrize("prevalence", [0.05, 0.3])
def test_intervals_cover_about_95_percent(prevalence):
    for name, share in simulations.interval_coverage(1000, prevalence, 1500).items():
        # A continuity correction runs wide, and so does the adverse case that the areas allow for.
        most = 0.98 if name in (*simulations.TWO_SAMPLE_METRICS, "roc_auc", "average_precision") else 0.97
        assert 0.93 <= share <= most, name


@pytest.mark.parametrize("positives", simulations.POSITIVE_COUNTS)
@pytest.mark.parametrize(
    ("name", "fewest_false_alarms"),
    [("youden_j", 1), ("positive_likelihood_ratio", 1), ("negative_likelihood_ratio", 0)],
)
def test_two_sample_intervals_cover_at_least_95_percent_exactly(name, fewest_false_alarms, positives):
    design = simulations.worst_design(name, positives, fewest_false_alarms)
    assert simulations.exact_coverage(name, design) >= 0.95, design


def test_a_promised_recall_is_kept_at_least_94_percent_of_the_time():
    assert simulations.promises_kept(1000) >= 0.94


@pytest.mark.parametrize(("hidden", "bands", "near"), simulations.AUDITS)
@pytest.mark.grid
def test_the_audit_covers_the_truth_at_least_94_percent_of_the_time(hidden, bands, near):
    assert simulations.audit_coverage(hidden, bands, near, 1000 if bands == 1 else 200) >= 0.94


def test_searches_in_pure_noise_of_every_kind_report_nothing():
    assert simulations.noise_reported(8, rows=300) == 0


def test_a_planted_weak_slice_comes_first():
    assert simulations.planted_first(1) == 1
