"""Each warning about a result is raised when it is deserved, and only then."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import misslens
from misslens.core.result_warning import WARNING_KINDS
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.data.detector import Detector
from misslens.evaluation.evaluation import TypedEvaluation
from misslens.evaluation.labels.audit_sample import AuditedCase, AuditSample
from misslens.evaluation.splits.locks import Locks
from misslens.evaluation.thresholds.policy import Policy
from misslens.evaluation.warnings.result_warnings import result_warnings, shown_warnings
from misslens.settings.settings import Settings
from tests.evaluation.building import dataset, evaluate, log, moved, reviewed, warnings_of

# At 0.5: rows 0-39 are caught, 40-44 false alarms, 45-54 missed and the rest rightly ignored.
SIZES = [40, 5, 10, 145]
LABEL = np.repeat([1, 0, 1, 0], SIZES)
SCORE = np.repeat([0.9, 0.8, 0.3, 0.1], SIZES)
ROW = np.arange(200)


def sound(label=LABEL, score=SCORE, **roles):
    """Data that deserves no warning, until an argument spoils it."""
    return dataset(label, score, **roles)


def policy_at(threshold):
    return Policy(Detector("score"), threshold)


def with_held_out(label, score=SCORE, **options):
    return evaluate(sound(), second=sound(label, score), held_out="second", **options)


def alerts_only():
    return evaluate(sound(np.where(SCORE > 0.5, LABEL, -1)))


def audited():
    unflagged_rows = range(45, 200)
    sample = AuditSample(0.5, 0, (155,), tuple(AuditedCase(CaseRef.of_row(row), 0) for row in unflagged_rows))
    return reviewed(alerts_only(), {row: LABEL[row] for row in unflagged_rows}, sample)


def typed(counts):
    return TypedEvaluation(Settings().changed(counts=counts))


def held_out_at_two_thresholds():
    locks = Locks(policy_at(0.5), (policy_at(0.2), policy_at(0.5)), 1)
    return moved(with_held_out(LABEL), 0.5, locks=locks)


def with_unscored_positives(count, **options):
    return evaluate(sound(score=np.where(count > ROW, np.nan, SCORE)), **options)


def by_incident_with_an_unscored_row():
    return evaluate(sound(score=np.where(ROW == 45, np.nan, SCORE)), incident_runs=True, unit="incidents")


def noisy_pager():
    return evaluate(dataset([0] * 200, ROW % 2, seconds=ROW, log=log([(10, 30), (100, 120)])), unit="incidents")


CASES = [
    ("silent-as-accurate", lambda: evaluate(sound(), threshold=0), "more accurate (75.0%)"),
    ("silent-as-accurate", lambda: evaluate(sound(), threshold="none"), "every positive is missed"),
    ("silent-as-accurate", lambda: typed("8,8,2,82"), "as accurate (90.0%)"),
    ("silent-cheaper", lambda: evaluate(sound(), cost_fp=100), "costs 50 against 510"),
    ("few-positives", lambda: typed("8,2,2,88"), "only 10 positives, recall could be 49.0% to 94.3%"),
    ("few-positives", lambda: with_held_out(ROW < 5), "held-out positives"),
    ("few-positives", lambda: with_held_out(ROW < 0), "held-out data has no positives"),
    ("one-class", lambda: evaluate(sound(ROW < 0)), "no positives"),
    ("tuned-on-same-data", lambda: evaluate(sound(), choose="cost"), "tuned"),
    ("tuned-on-same-data", lambda: evaluate(sound(), threshold=0.3), "tuned"),
    ("held-out-prevalence", lambda: with_held_out(ROW < 120), "60.0% against 25.0%"),
    (
        "held-out-overlap",
        lambda: evaluate(sound(held_out=ROW % 2 == 0, identity=np.maximum(ROW, 5))),
        "3 held-out rows",
    ),
    ("held-out-reused", held_out_at_two_thresholds, "2 thresholds"),
    ("labels-only-for-alerts", alerts_only, "any of the 155 unflagged"),
    ("labels-only-for-alerts", lambda: moved(alerts_only(), 0.85), "no evidence"),
    ("labels-only-for-alerts", audited, "between 80.0% and 80.0%"),
    ("circular-labels", lambda: evaluate(sound(SCORE > 0.5)), "own decisions"),
    ("circular-labels", lambda: evaluate(sound(), labels_independent="no"), "depend on the detector"),
    ("worse-than-chance", lambda: evaluate(sound(), lower_is_positive=True), "ROC area 0.007"),
    ("unscored-positives", lambda: with_unscored_positives(5), "recall is 70.0%"),
    ("unscored-positives", lambda: with_unscored_positives(1, unscored="unflagged"), "1 positive has"),
    (
        "unscored-positives",
        by_incident_with_an_unscored_row,
        "recall by row is 80.0%",
    ),
    ("held-out-unscored", lambda: with_held_out(LABEL, np.where(ROW < 5, np.nan, SCORE)), "recall is 70.0%"),
    ("held-out-unlabelled", lambda: with_held_out(np.where(SCORE > 0.5, LABEL, -1)), "any of the 155 unflagged"),
    ("only-errors-reviewed", lambda: reviewed(evaluate(sound()), {40: 1, 45: 1}), "flatter"),
    ("unmatched-reviews", lambda: reviewed(evaluate(sound()), {}, unmatched=2), "2 reviews"),
    ("rows-not-independent", lambda: evaluate(sound(cluster=ROW % 7)), "only 7 clusters"),
    ("rows-not-independent", lambda: evaluate(sound(seconds=ROW * 60)), "50 positive rows come in 2 unbroken runs"),
    ("rows-not-independent", lambda: evaluate(sound(entity=ROW % 7)), "7 values of “entity”"),
    ("chosen-by-f1", lambda: evaluate(sound(), choose="f1"), "weighs a miss like a false alarm"),
    ("precision-not-promised", lambda: evaluate(sound(), min_precision=0.8), "Precision of 80.0%"),
    ("recall-not-promised", lambda: evaluate(sound(), min_recall=0.8), "80.0%"),
    ("no-intervals", lambda: typed("80.5,2,2,88"), "fractional"),
    ("no-better-than-random", noisy_pager, "would catch 2 incidents"),
]


@pytest.mark.parametrize(("code", "build_evaluation", "expected_text"), CASES, ids=[code for code, _, _ in CASES])
def test_a_warning_is_raised_with_its_figures(code, build_evaluation, expected_text):
    assert expected_text in warnings_of(build_evaluation())[code]


@pytest.mark.parametrize(
    "build_evaluation",
    [
        lambda: evaluate(sound()),
        lambda: evaluate(sound(np.where(ROW % 10 == 0, -1, LABEL))),
        lambda: with_held_out(LABEL, choose="cost"),
        lambda: reviewed(evaluate(sound()), {40: 1, 0: 1}),
        lambda: reviewed(evaluate(sound()), {40: 0}),
        lambda: evaluate(replace(sound(held_out=ROW % 2 == 0, identity=ROW), weight=np.full(200, 2.0))),
    ],
)
def test_a_sound_evaluation_has_no_warning(build_evaluation):
    assert warnings_of(build_evaluation()) == {}


def test_catching_every_incident_cleanly_does_not_make_the_labels_circular():
    label = ROW % 10 < 3
    evaluation = evaluate(dataset(label, np.where(ROW % 10 == 1, 0.9, 0.1)), incident_runs=True, unit="incidents")
    assert evaluation.outcome.metrics.roc_auc.value == 1
    assert "circular-labels" not in warnings_of(evaluation)


def test_ranking_worse_than_chance_is_judged_in_the_unit_in_force():
    data = dataset(ROW % 10 < 3, np.array([0, 0.9, 0, *[0.1] * 7] * 20))
    assert "worse-than-chance" in warnings_of(evaluate(data, incident_runs=True))
    assert "worse-than-chance" not in warnings_of(evaluate(data, incident_runs=True, unit="incidents"))


def test_every_code_in_the_source_has_a_rank_a_short_headline_and_a_remedy():
    source = "".join(path.read_text("utf-8") for path in Path(misslens.__file__).parent.rglob("*.py"))
    assert set(re.findall(r'ResultWarning\(\s*"([^"]+)"', source)) == set(WARNING_KINDS)
    for kind in WARNING_KINDS.values():
        assert len(kind.headline.split()) <= 8
        assert kind.remedy.endswith(".")


def test_the_warning_that_can_mislead_most_comes_first():
    evaluation = evaluate(sound(LABEL[:80], SCORE[:80], entity=ROW[:80] % 7), lower_is_positive=True, choose="f1")
    codes = [warning.code for warning in result_warnings(evaluation)]
    assert codes == ["worse-than-chance", "tuned-on-same-data", "rows-not-independent", "chosen-by-f1"]


def test_people_are_not_told_what_is_cheaper_until_costs_are_stated():
    unstated = evaluate(sound(), threshold=0)
    assert "silent-cheaper" in warnings_of(unstated)
    assert [warning.code for warning in shown_warnings(unstated)] == ["silent-as-accurate"]
    stated = evaluate(sound(), threshold=0, cost_fn=1)
    assert [warning.code for warning in shown_warnings(stated)] == ["silent-cheaper", "silent-as-accurate"]
