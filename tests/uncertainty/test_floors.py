"""What it takes to promise a recall or a precision on new data."""

import numpy as np
import pytest
from scipy import stats

import misslens
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.detector import Direction
from misslens.evaluation.thresholds.guarantee import guarantee_precision, guarantee_recall
from misslens.evaluation.thresholds.sweep import Sweep
from tests.evaluation.building import dataset, evaluate, warnings_of
from tests.uncertainty.test_rates import customers


def test_a_precision_that_is_everywhere_just_short_is_seldom_promised():
    """Nearly every draw meets the floor at some threshold."""
    generator = np.random.default_rng(0)
    sweeps = [Sweep(Cases(generator.random(400), generator.random(400) < 0.699), Direction()) for _ in range(150)]
    assert np.mean([guarantee_precision(sweep, 0.7).cutoff is not None for sweep in sweeps]) <= 0.05


def test_the_threshold_that_is_offered_for_precision_clears_the_floor_beyond_chance():
    rows = customers(0, 400)
    result = misslens.evaluate(rows, label="label", score="score", min_precision=0.6)
    promise = result.json["precision_promise"]
    assert not promise["supported"]
    assert "precision-not-promised" in [warning.code for warning in result.warnings]
    alerts = rows.label[rows.score >= promise["threshold"]]
    assert 0.001 < stats.binomtest(alerts.sum(), len(alerts), 0.6, "greater").pvalue < 0.05
    clustered = misslens.evaluate(rows, label="label", score="score", min_precision=0.6, cluster="customer")
    assert clustered.json["precision_promise"]["threshold"] > promise["threshold"]


@pytest.mark.parametrize("options", [{}, {"strict": True}, {"lower_is_positive": True}])
@pytest.mark.parametrize(("positives", "is_supported"), [(15, False), (29, True), (300, True)])
def test_a_flawless_detector_needs_enough_alerts(positives, is_supported, options):
    score = np.arange(400) * (1 if options.get("lower_is_positive") else -1)
    evaluation = evaluate(dataset(np.arange(400) < positives, score), min_precision=0.9, **options)
    assert evaluation.guarantee.holds_at(evaluation.cutoff) == is_supported
    assert ("precision-not-promised" in warnings_of(evaluation)) != is_supported


def test_repeats_promise_what_their_rows_would():
    score = np.array([3.0, 3, 2, 2, 1, 1])
    positive = np.arange(6) % 2 == 0
    repeats = np.array([190, 10, 60, 40, 5, 900])
    grouped = Sweep(Cases(score, positive, repeats.astype(float)), Direction())
    spelt_out = Sweep(Cases(score.repeat(repeats), positive.repeat(repeats)), Direction())
    assert guarantee_precision(grouped, 0.8).cutoff == guarantee_precision(spelt_out, 0.8).cutoff == 3
    assert guarantee_recall(grouped, 0.9) == guarantee_recall(spelt_out, 0.9)


def test_copies_of_a_positive_promise_no_more_recall_than_it_does():
    def guarantee_of(clusters):
        cluster = np.arange(clusters).repeat(10)
        return guarantee_recall(Sweep(Cases(cluster.astype(float), cluster >= 0, cluster=cluster), Direction()), 0.9)

    few = guarantee_of(20)
    assert few.cutoff is None
    assert 290 <= few.positives_needed <= 500
    assert guarantee_of(few.positives_needed // 10 + 1).cutoff == 0
