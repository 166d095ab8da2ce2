"""The intervals of the two areas, and of the plots that go with them."""

import csv

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import beta
from sklearn.metrics import average_precision_score, roc_auc_score
from statsmodels.stats.proportion import proportion_confint

import misslens
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.detector import Direction
from misslens.evaluation.metrics.influence import AreaSteps, precision_influence, roc_influence
from misslens.evaluation.thresholds.calibration import measure_calibration
from misslens.evaluation.thresholds.curve import build_curve
from misslens.evaluation.thresholds.sweep import Sweep
from misslens.reports.content.charts.precision_band import precision_band

AREAS = ("roc_auc", "average_precision")


def sweep_of(label, score, **roles):
    return Sweep(Cases(np.asarray(score, float), np.asarray(label, bool), **roles), Direction())


def draw(seed, size=30, decimals=1):
    generator = np.random.default_rng(seed)
    label = np.arange(size) % 3 == 0
    score = (1 / (1 + np.exp(1 - 1.5 * label - generator.normal(size=size)))).round(decimals)
    return generator, label, score


def roc_oracle(label, score, weight):
    return roc_auc_score(label, np.nan_to_num(score, nan=-1), sample_weight=weight)


def precision_oracle(label, score, weight):
    scored = ~np.isnan(score)
    scored_share = weight[label & scored].sum() / weight[label].sum()
    return scored_share * average_precision_score(label[scored], score[scored], sample_weight=weight[scored])


@pytest.mark.parametrize("design", ["repeats", "sample", "clusters"])
@pytest.mark.parametrize(("measure", "oracle"), [(roc_influence, roc_oracle), (precision_influence, precision_oracle)])
def test_influence_is_the_slope_of_the_area_and_its_squares_are_the_variance(measure, oracle, design):
    generator, label, score = draw(1)
    score[[0, 1, 5]] = np.nan
    weight = generator.integers(1, 4, 30).astype(float)
    weight[[3, 4]] = 0
    cluster = generator.integers(8, size=30) if design == "clusters" else None
    sweep = sweep_of(label, score, weight=weight, cluster=cluster, is_sample=design == "sample")
    steps = AreaSteps(sweep, sweep.cases)
    influence = measure(steps)

    area = oracle(label, score, weight)
    slopes = np.array([oracle(label, score, weight + nudge) - area for nudge in 1e-6 * np.eye(30)]) / 1e-6
    assert influence.area == approx(area)
    assert steps.of_each_case(influence)[weight > 0] == approx(slopes[weight > 0], abs=1e-6)

    if design == "repeats":
        label, slopes, weight = (values.repeat(weight.astype(int)) for values in (label, slopes, np.ones(30)))
    rows = pd.DataFrame({"label": label, "weight": weight})
    rows["cluster"] = rows.index if cluster is None else cluster
    totals = rows.groupby(["label", "cluster"]).weight.sum()
    kish = totals.groupby("label").sum() ** 2 / (totals**2).groupby("label").sum()
    moves = rows.weight * slopes * rows.label.map(np.sqrt(kish / (kish - 1)))
    assert steps.variance(influence) == approx((moves.groupby(rows.cluster).sum() ** 2).sum(), rel=1e-4)


def test_five_positives_above_all_negatives_prove_little():
    metrics = sweep_of(np.arange(500) >= 495, np.arange(500)).ranking_metrics
    assert metrics["roc_auc"].delong == (1, 1)
    assert metrics["roc_auc"].low == approx(beta.ppf(0.025, 5, 0.5), abs=0.02)
    assert metrics["average_precision"].low < metrics["roc_auc"].low


def test_on_many_cases_the_interval_is_all_but_delong_s():
    _, label, score = draw(0, size=6000, decimals=3)
    area = sweep_of(label, score).roc_area
    assert (area.low, area.high) == approx(area.delong, abs=5e-4)
    assert f"{area.delong.low:.3f}–{area.delong.high:.3f}" in area.method


@pytest.mark.parametrize("name", AREAS)
def test_copies_within_a_cluster_and_the_scale_of_sampling_weights_add_no_certainty(name):
    _, label, score = draw(2, size=300)
    alone = sweep_of(label, score).ranking_metrics[name]
    copied = sweep_of(label.repeat(10), score.repeat(10), cluster=np.arange(300).repeat(10)).ranking_metrics[name]
    assert (copied.low, copied.high) == approx((alone.low, alone.high), abs=0.01)
    for weight in (1e-200, 1e6):
        sampled = sweep_of(label, score, weight=np.full(300, weight), is_sample=True).ranking_metrics[name]
        assert (sampled.low, sampled.high) == approx((alone.low, alone.high))


@pytest.mark.parametrize("seed", range(60))
def test_every_interval_holds_its_figure_on_tiny_and_odd_data(seed):
    generator = np.random.default_rng(seed)
    size = generator.integers(1, 9)
    score = generator.choice([np.nan, 0, 0.5, 1], size)
    weight = generator.choice([0, 1, 1e9], size) if seed % 2 else None
    cluster = generator.integers(3, size=size) if seed % 3 == 0 else None
    sweep = sweep_of(generator.random(size) < 0.5, score, weight=weight, cluster=cluster, is_sample=seed % 4 == 1)
    for metric in sweep.ranking_metrics.values():
        assert metric.reason or 0 <= metric.low <= metric.value <= metric.high <= 1
    calibration = measure_calibration(sweep)
    if calibration is not None:
        share = calibration.positives / calibration.cases
        assert (calibration.interval.low <= share + 1e-9).all()
        assert (share - 1e-9 <= calibration.interval.high).all()
    for band in precision_band(sweep, build_curve(sweep).points):
        assert 0 <= np.nanmin(band.y) <= np.nanmax(band.y) <= 1


def test_the_band_holds_the_curve_and_narrows_with_more_cases():
    widths = []
    for size in (300, 30_000):
        _, label, score = draw(3, size, decimals=6)
        sweep = sweep_of(label, score)
        (band,) = precision_band(sweep, build_curve(sweep).points)
        low, high = (np.interp(0.5, band.x[::2], ends) for ends in (band.y[::2], band.y[1::2]))
        assert low < label[score >= np.median(score[label])].mean() < high
        widths.append(high - low)
    assert 7 < widths[0] / widths[1] < 13


def test_the_band_is_high_where_many_positives_outrank_every_negative():
    sweep = sweep_of(np.arange(400) >= 360, np.arange(400))
    (band,) = precision_band(sweep, build_curve(sweep).points)
    # Twenty caught, and at most five or so false alarms where none was seen.
    assert np.interp(0.5, band.x[::2], band.y[::2]) == approx(20 / 25.7, abs=0.02)


def test_the_band_of_tied_scores_begins_at_the_interval_of_the_strictest_recall():
    sweep = sweep_of(np.arange(400) % 8 < 5, np.arange(400) % 2)
    (band,) = precision_band(sweep, build_curve(sweep).points)
    assert band.x[0] == approx(proportion_confint(100, 250, alpha=0.025, method="wilson")[0], abs=0.003)


def test_copies_of_one_customer_do_not_make_a_score_clearly_reversed():
    label = np.isin(np.arange(40), [2, 12, 25]).repeat(30)
    score = np.arange(40).repeat(30)
    assert sweep_of(label, score).roc_area.differs_from_chance
    assert not sweep_of(label, score, cluster=score).roc_area.differs_from_chance


def test_calibration_has_exact_binomial_intervals_that_widen_for_clusters():
    _, label, score = draw(4, size=600, decimals=3)
    bins = pd.DataFrame(misslens.evaluate(label=label, score=score).json["calibration"]["bins"])
    low, high = proportion_confint(bins.positives, bins.cases, method="beta")
    assert bins.low.to_numpy() == approx(low.to_numpy(), abs=0.01)
    assert bins.high.to_numpy() == approx(high.to_numpy(), abs=0.01)
    copied = measure_calibration(sweep_of(label.repeat(9), score.repeat(9), cluster=np.arange(600).repeat(9)))
    assert (copied.interval.high - copied.interval.low > 0.95 * (bins.high - bins.low)).all()


def test_delong_s_interval_can_be_required_of_independent_cases_only():
    _, label, score = draw(5, size=90)
    frame = pd.DataFrame({"label": label, "score": score, "customer": np.arange(90) // 3})
    required = {"label": "label", "score": "score", "require": ["roc_auc.delong.low>0.5"]}
    result = misslens.evaluate(frame, **required)
    assert result.requirements[0].value == result.metrics.roc_auc.delong.low
    clustered = misslens.evaluate(frame, cluster="customer", **required)
    assert clustered.metrics.roc_auc.delong is None
    assert "without clusters" in clustered.requirements[0].reason


@pytest.mark.parametrize(
    ("ranks", "headline"), [([0, 1, 2], "The scores seem reversed"), ([10, 40, 80], "The scores may tell nothing")]
)
def test_reversing_is_advised_only_beyond_chance(ranks, headline):
    label = np.isin(np.arange(100), ranks)
    result = misslens.evaluate(label=label, score=np.arange(100) / 100, lower_is_positive=False)
    assert [warning.headline for warning in result.warnings if warning.code == "worse-than-chance"] == [headline]


def test_the_decision_curve_s_file_has_vickers_and_elkin_s_net_benefit(tmp_path):
    _, label, score = draw(6, size=200, decimals=2)
    misslens.evaluate(label=label, score=score, threshold=0.4).to_csv(tmp_path)
    with (tmp_path / "decision_curve.csv").open(encoding="utf-8-sig") as stream:
        rows = list(csv.DictReader(stream))
    assert len(rows) == 100
    for row in rows:
        risk = float(row["risk"])
        worth = np.where(label, 1, -risk / (1 - risk))
        for column, flagged in {"in_force": score >= 0.4, "flag_all": True, "score_as_risk": score >= risk}.items():
            assert float(row[column]) == approx(np.mean(worth * flagged))
