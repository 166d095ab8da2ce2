"""The cross-validation of a threshold rule, against a loop over the folds and every threshold."""

import numpy as np
import pytest

import misslens
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.splits.folds import FOLDS, deal_folds
from misslens.settings.threshold_value import FLAG_NOTHING
from tests.evaluation import building

SIZE = 300
COST_FP = 4
CURRENT = 1.5
RULES = [
    {"choose": "cost"},
    {"choose": "cost", "capacity": "12", "overload_factor": 3},
    {"choose": "f1"},
    {"choose": "youden"},
    {"min_recall": 0.8},
    {"min_precision": 0.6},
    {"min_specificity": 0.9},
    {"max_alerts": 40},
]
DESIGNS = ["plain", "clusters", "counts", "sample"]


def workload(seed, design):
    generator = np.random.default_rng(seed)
    label, score = building.binormal(generator, SIZE, prevalence=0.2)
    score = score.round(1)
    score[:5] = np.nan
    roles = {"cost_fn": generator.integers(1, 30, SIZE)}
    options = {"cost_fp": COST_FP, "current": CURRENT, "unscored": "unflagged", "seed": seed}
    if design == "clusters":
        roles["cluster"] = generator.integers(40, size=SIZE)
    if design in ("counts", "sample"):
        roles["weight"] = generator.integers(3, size=SIZE) * (0.7 if design == "sample" else 1)
    return building.dataset(label, score, **roles), options


def cells(cases, members, flagged, scale=1):
    """The caught, the false alarms, the positives, the negatives and the missed amount."""
    weight = scale * members * cases.weights(np.arange(len(cases)))
    positive = cases.positive
    masks = (flagged & positive, flagged & ~positive, positive, ~positive)
    return *(weight @ mask for mask in masks), weight @ (cases.cost_fn * (positive & ~flagged))


def cost_of(rule, false_alarms, missed_amount):
    beyond = max(false_alarms - 12, 0) if "capacity" in rule else 0
    return missed_amount + COST_FP * (false_alarms + 2 * beyond)


def merit(rule, tp, fp, positives, negatives, missed_amount):
    """Higher is better, and minus infinity breaks the rule."""
    slack = 1e-9
    if "choose" in rule:
        by_name = {"f1": 2 * tp / (tp + fp + positives), "youden": tp / positives - fp / negatives}
        return by_name.get(rule["choose"], -cost_of(rule, fp, missed_amount))
    if "min_recall" in rule:
        return 0 if tp / positives >= rule["min_recall"] - slack else -np.inf
    if "min_precision" in rule:
        return tp if tp and tp / (tp + fp) >= rule["min_precision"] - slack else -np.inf
    if "min_specificity" in rule:
        return tp if 1 - fp / negatives >= rule["min_specificity"] - slack else -np.inf
    return tp if tp + fp <= rule["max_alerts"] + slack else -np.inf


def flags_by_hand(cases, fold, rule):
    flagged = np.zeros(len(cases), bool)
    weight = cases.weights(np.arange(len(cases)))
    for left_out in range(FOLDS):
        training = fold != left_out
        scale = weight.sum() / weight[training].sum()
        scores = cases.score[training & cases.positive & (weight > 0)]
        thresholds = [np.inf, *np.unique(scores[~np.isnan(scores)])[::-1]]
        merits = [merit(rule, *cells(cases, training, cases.score >= each, scale)) for each in thresholds]
        flagged |= ~training & (cases.score >= thresholds[np.argmax(np.round(merits, 8))])
    return flagged


@pytest.mark.grid
@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("rule", RULES, ids=str)
def test_each_fold_is_flagged_as_the_others_would_have_it(rule, design):
    seed = RULES.index(rule)
    data, options = workload(seed, design)
    evaluation = building.evaluate(data, **options, **rule).with_gains()
    folds = deal_folds({"rows": evaluation.sweep.cases}, "rows", seed)["rows"]
    cases = folds.pieces(evaluation.sweep.cases)
    tp, fp, positives, negatives, missed_amount = cells(cases, True, flags_by_hand(cases, folds.fold, rule))

    validation = evaluation.cross_validation
    assert validation.outcome.counts.cells == pytest.approx((tp, fp, positives - tp, negatives - fp))
    assert validation.outcome.cost.total == pytest.approx(cost_of(rule, fp, missed_amount))
    saving = validation.gains["rows"].saving
    assert saving.value == pytest.approx(evaluation.current.outcome.cost.total - validation.outcome.cost.total)
    assert saving.low <= evaluation.against_current.saving <= saving.high
    assert validation.outcome.metrics["roc_auc"] == evaluation.outcome.metrics["roc_auc"]


@pytest.mark.parametrize("design", DESIGNS)
def test_the_order_of_the_rows_makes_no_difference_and_the_seed_does(design):
    data, options = workload(1, design)
    cases = building.evaluate(data, **options).sweep.cases

    def contents(cases, seed):
        folds = deal_folds({"rows": cases}, "rows", seed)["rows"]
        pieces = folds.pieces(cases)
        columns = (folds.fold, pieces.positive, np.nan_to_num(pieces.score), pieces.cost_fn)
        return sorted(zip(*columns, pieces.weights(np.arange(len(pieces))), strict=True))

    assert contents(cases.at(np.random.default_rng(0).permutation(SIZE)), 3) == contents(cases, 3)
    assert contents(cases, 4) != contents(cases, 3)


def test_folds_keep_clusters_whole_and_share_out_those_with_positives():
    cluster = np.arange(600) // 3
    cases = Cases(np.random.default_rng(0).random(600), np.arange(600) < 60, cluster=cluster)
    fold = deal_folds({"rows": cases}, "rows", 0)["rows"].fold.reshape(-1, 3)
    assert (fold == fold[:, :1]).all()
    assert np.bincount(fold[:20, 0]).tolist() == [2] * FOLDS
    assert np.bincount(fold[:, 0]).tolist() == [20] * FOLDS


def test_a_row_that_counts_many_cases_is_spread_over_the_folds():
    data = building.dataset([1, 1, 0, 0], [0.9, 0.1, 0.9, 0.1], weight=[800, 200, 100, 9000])
    evaluation = building.evaluate(data, choose="f1").with_gains()
    assert evaluation.cross_validation.thresholds == (0.9,) * FOLDS
    assert evaluation.cross_validation.outcome.counts == evaluation.outcome.counts


def test_a_fold_that_cannot_meet_the_rule_takes_the_nearest_threshold():
    data = building.dataset([1, 0, 0, 1, 1, *[0] * 15], np.linspace(1, 0, 20))
    validation = building.evaluate(data, min_precision=1).with_gains().cross_validation
    assert validation.out_of_reach == 1
    assert validation.outcome.counts.tp == 1


def test_one_cluster_cannot_be_divided_and_one_positive_is_missed():
    label = [1, 0, 0, 0]
    score = [0.9, 0.3, 0.2, 0.1]
    one_cluster = building.evaluate(building.dataset(label, score, cluster="aaaa"), choose="f1", current=0.2)
    assert one_cluster.with_gains().cross_validation is None
    assert one_cluster.with_gains().evidence.basis.value == "same-rows"
    validation = building.evaluate(building.dataset(label, score), choose="f1").with_gains().cross_validation
    assert FLAG_NOTHING in validation.thresholds
    assert validation.outcome.counts.cells == (0, 0, 1, 3)


def test_the_least_cost_is_cross_validated_however_it_was_reached():
    label, score = building.binormal(np.random.default_rng(2), SIZE, prevalence=0.1)
    options = {"label": label, "score": score, "cost_fn": 10, "current": CURRENT}
    by_rule = misslens.evaluate(**options, choose="cost", require="cross_validated.saving.low>=0")
    by_hand = misslens.evaluate(**options, threshold=by_rule.threshold)
    assert by_hand.json["cross_validated"] == by_rule.json["cross_validated"]
    assert by_rule.saving.basis == "cross-validated"
    assert by_rule.requirements[0].value == by_rule.saving.low == by_rule.json["cross_validated"]["saving"]["low"]
    assert by_rule.cross_validated.cost > by_rule.cost
    (warning,) = [warning for warning in by_rule.warnings if warning.code == "tuned-on-same-data"]
    assert f"Cross-validated, it costs {by_rule.cross_validated.cost} ({by_rule.cost} as tuned)." in warning.text

    elsewhere = misslens.evaluate(**options, threshold=0)
    assert elsewhere.cross_validated is None
    assert elsewhere.saving.basis == "same-rows"


def test_incidents_and_their_rows_are_left_out_together():
    generator = np.random.default_rng(5)
    incident = np.where(np.arange(1200) % 40 < 3, (np.arange(1200) // 40).astype(str), "")
    label = incident != ""
    seconds = np.arange(1200) * building.HOUR
    data = building.dataset(label, generator.normal(size=1200) + label, incident=incident, seconds=seconds)
    evaluation = building.evaluate(data, unit="incidents", min_recall=0.8, current=3).with_gains()
    cases = {unit: sweep.cases for unit, sweep in evaluation.split.sweeps.items()}
    folds = deal_folds(cases, "incidents", 0)
    fold_of_rows = folds["rows"].fold[label].reshape(30, 3)
    assert (fold_of_rows == folds["incidents"].fold[:30, None]).all()
    validation = evaluation.cross_validation
    flagged = data.score >= np.array(validation.thresholds)[folds["rows"].fold]
    assert validation.outcomes["rows"].counts.tp == flagged[label].sum()
    assert validation.outcome.counts.tp == flagged[label].reshape(30, 3).any(axis=1).sum()


def test_review_bands_keep_their_prices_in_every_fold():
    label, score = building.binormal(np.random.default_rng(3), SIZE)
    costs = {"cost_fn": 9, "cost_fp": 5, "cost_review": 1}
    result = misslens.evaluate(label=label, score=score, choose="cost", auto_threshold=1.5, **costs)
    counts = result.cross_validated.counts
    automatic = score >= 1.5
    reviewed = counts.tp + counts.fp - automatic.sum()
    assert result.cross_validated.cost == 9 * counts.fn + 5 * (automatic & ~label).sum() + reviewed
