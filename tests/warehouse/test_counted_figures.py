"""What is worked out from an engine's counts, held to the full table by brute force and scikit-learn."""

import operator
from contextlib import contextmanager

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, brier_score_loss, roc_auc_score

from misslens.analysis.analysis import open_analysis
from misslens.analysis.backtest.slice_threshold import propose_slice_threshold
from misslens.core.errors import InputError
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.detector import Direction
from misslens.evaluation.data.unknown_cutoffs import UnknownCutoffs
from misslens.evaluation.slices.breakdown import GroupResults
from misslens.evaluation.splits.folds import FOLDS, deal_folds
from misslens.evaluation.thresholds.curve import build_curve
from misslens.evaluation.thresholds.rules import cutoff_for_count
from misslens.evaluation.thresholds.sweep import Sweep
from misslens.reading.engine import limits
from misslens.reports.content.charts.planning_charts import fixed_net_benefits
from misslens.reports.content.charts.score_axis import ScoreAxis
from misslens.reports.content.charts.score_histogram import ScoreHistogram
from misslens.reports.writers.csv.thresholds import thresholds_table
from misslens.settings.threshold_value import FLAG_NOTHING
from tests.warehouse.tables import in_duckdb, payments

ROWS = payments(5)
SCORED = ROWS.dropna(subset=["label", "score"])
FLAGS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}


@contextmanager
def grouped(rows=ROWS, **options):
    """An analysis whose scores are grouped coarsely."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "GROUPS", 300)
        options = {"label": "label", "score": "score", "keep_negatives": 40} | options
        with open_analysis(in_duckdb(rows), options) as analysis:
            assert analysis.loaded.dataset.counted.steps is not None
            yield analysis


def alerts_at(threshold, sign, rows=SCORED):
    if threshold in (FLAG_NOTHING, "none"):
        return 0, 0
    labels = rows.label.to_numpy(int)[FLAGS[sign](rows.score.to_numpy(), threshold)]
    return int(labels.sum()), int((1 - labels).sum())


@pytest.mark.grid
@pytest.mark.parametrize("sign", [">", ">=", "<", "<="])
def test_every_threshold_on_offer_gives_the_counts_of_the_full_table(sign):
    rows = ROWS if sign[0] == ">" else ROWS.assign(score=1 - ROWS.score)
    scored = rows.dropna(subset=["label", "score"])
    options = {"lower_is_positive": sign[0] == "<", "strict": "=" not in sign, "choose": "cost", "cost_fn": 9}
    with grouped(rows, slice="country", **options) as analysis:
        evaluation = analysis.evaluation()
        sweep = evaluation.sweep
        stops = evaluation.threshold_analysis.curve.stops.tolist()
        cheapest = evaluation.threshold_analysis.cheapest_range_by_unit["rows"]
        cutoffs = [*stops, *map(sweep.looser, stops), *map(sweep.stricter, stops), cheapest.loosest]
        cutoffs += [cutoff_for_count(sweep, cell, wanted) for cell in ("fp", "tp") for wanted in (7, 99, 555)]
        for cutoff in set(cutoffs):
            counts = sweep.counts(cutoff)
            for threshold in (sweep.threshold(cutoff), evaluation.shortest(sweep.threshold(cutoff))):
                assert alerts_at(threshold, sign, scored) == (counts.tp, counts.fp), threshold
        for threshold, tp, fp, *_ in list(thresholds_table(evaluation))[1:]:
            assert alerts_at(threshold, sign, scored) == (tp, fp), threshold

        slices = evaluation.slices["country"].breakdown
        proposal = propose_slice_threshold(analysis.loaded, evaluation, slices.grouping, slices.present[0])
        in_slice = scored[scored.country == slices.names[0]]
        tally = GroupResults(slices, sweep.cutoff(proposal.threshold), evaluation.cost_model, 1).tally
        assert alerts_at(proposal.threshold, sign, in_slice) == (tally.tp[0], tally.fp[0])


def test_what_rests_on_the_scores_themselves_is_exact_or_bounded():
    with grouped(threshold=0.31415) as analysis:
        evaluation = analysis.evaluation()
        steps = analysis.loaded.dataset.counted.steps
    counts = evaluation.outcome.counts
    assert alerts_at(0.31415, ">=") == (counts.tp, counts.fp)
    with pytest.raises(InputError, match="within a step"):
        evaluation.sweep.cutoff(float(steps.highest[5]))

    label = SCORED.label.to_numpy(int)
    for name, oracle in (("roc_auc", roc_auc_score), ("average_precision", average_precision_score)):
        error = abs(evaluation.outcome.metrics[name].value - oracle(label, SCORED.score))
        assert 0 < error <= getattr(evaluation.sweep.area_errors, name) < 0.03
    calibration = evaluation.prepared.calibration
    assert calibration.brier == pytest.approx(brier_score_loss(label, SCORED.score), rel=1e-9)
    by_tenth = SCORED.score.groupby(SCORED.score // 0.1)
    assert calibration.predicted == pytest.approx(by_tenth.mean().to_numpy(), rel=1e-9)

    benefits = fixed_net_benefits(evaluation)
    assert len(benefits.risks) > 40
    for risk, benefit in zip(benefits.risks, benefits.of_scores, strict=True):
        tp, fp = alerts_at(risk, ">=")
        assert benefit == pytest.approx((tp - fp * risk / (1 - risk)) / len(SCORED))


@pytest.mark.parametrize("lower", [False, True])
def test_no_bar_of_the_histogram_has_more_steps_than_its_neighbours(lower):
    lowest = np.arange(100) / 100
    direction = Direction(lower=lower)
    ends = direction.oriented(np.array([lowest + 0.001, lowest + 0.009]))
    direction = Direction(lower=lower, unknown=UnknownCutoffs.of_steps(ends))
    sweep = Sweep(Cases(direction.unknown.lowest, np.zeros(100, bool), np.full(100, 50.0)), direction)
    curve = build_curve(sweep)
    bars = ScoreHistogram(sweep, curve, ScoreAxis(sweep, curve, "score")).negatives.following
    assert bars.sum() == 5000
    assert set(np.trim_zeros(bars)[1:-1]) == {100}


@pytest.mark.parametrize("order", ["by chance", "positives first", "negatives first", "positives tied"])
def test_the_areas_and_their_intervals_allow_for_any_order_within_the_steps(order):
    random = np.random.default_rng(0)
    steps = np.arange(6.0)
    for _ in range(12):
        positive = np.append([True, False], random.random(random.integers(4, 60)) < random.random())
        weight = random.integers(1, 4, len(positive)).astype(float)
        step = random.choice(steps, len(positive))
        within = random.random(len(positive)) * 0.4
        offsets = {
            "by chance": within,
            "positives first": within + 0.5 * positive,
            "negatives first": within + 0.5 * ~positive,
            "positives tied": np.where(positive, 0.9, within),
        }
        direction = Direction(unknown=UnknownCutoffs(steps, steps + 0.9))
        sweep = Sweep(Cases(step, positive, weight), direction)
        ungrouped = Sweep(Cases(step, positive, weight), Direction())
        for name, oracle in (("roc_auc", roc_auc_score), ("average_precision", average_precision_score)):
            area = sweep.ranking_metrics[name]
            error = getattr(sweep.area_errors, name)
            assert abs(area.value - oracle(positive, step + offsets[order], sample_weight=weight)) <= error + 1e-12
            if area.low is not None:
                assert area.low == pytest.approx(max(0, ungrouped.ranking_metrics[name].low - error))


def test_cross_validation_spreads_even_a_small_group_over_the_folds():
    weight = np.full(2000, 200.0)
    cases = Cases(np.arange(2000.0), np.zeros(2000, bool), weight)
    folds = deal_folds({"rows": cases}, "rows", 0, spreads_all=True)["rows"]
    assert (np.bincount(folds.positions) == FOLDS).all()
    assert np.array_equal(np.bincount(folds.positions, folds.weight), weight)
