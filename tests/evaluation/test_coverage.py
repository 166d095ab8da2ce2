import pytest

from tests.evaluation import simulations


@pytest.mark.parametrize("prevalence", [0.05, 0.3])
def test_intervals_cover_about_95_percent(prevalence):
    coverage = simulations.interval_coverage(1000, prevalence, 1500)
    # DeLong's interval is known to run narrow with few positives.
    floors = dict.fromkeys(coverage, 0.93) | {"roc_auc": 0.91}
    assert {name: share for name, share in coverage.items() if not floors[name] <= share <= 0.97} == {}


def test_a_promised_recall_is_kept_at_least_94_percent_of_the_time():
    assert simulations.promises_kept(1000) >= 0.94


@pytest.mark.parametrize(("hidden", "bands", "near"), simulations.AUDITS)
def test_the_audit_covers_the_truth_at_least_94_percent_of_the_time(hidden, bands, near):
    assert simulations.audit_coverage(hidden, bands, near, 1000 if bands == 1 else 200) >= 0.94


def test_at_most_5_percent_of_searches_in_pure_noise_report_anything():
    assert simulations.noise_reported(300) <= 0.05


def test_a_planted_weak_slice_comes_first():
    assert simulations.planted_first(40) == 1
