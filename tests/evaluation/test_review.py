import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import cohen_kappa_score

from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.labels.case_review import DROPPED, SILENT, CaseReview, label_asserted_by
from misslens.settings.threshold_value import FLAG_NOTHING
from tests.evaluation.building import dataset, evaluate, moved, reviewed


@pytest.mark.parametrize(
    ("verdict", "label_seen", "asserted"),
    [
        ("confirmed", 1, 1),
        ("label-wrong", 1, 0),
        ("label-wrong", 0, 1),
        ("label-wrong", -1, SILENT),
        ("unsure", 1, SILENT),
        ("out-of-scope", 0, DROPPED),
        ("positive", -1, 1),
    ],
)
def test_a_verdict_asserts_a_label(verdict, label_seen, asserted):
    assert label_asserted_by(verdict, label_seen) == asserted


@pytest.mark.parametrize("seed", range(16))
def test_corrected_counts_are_those_of_the_file_with_its_labels_changed(seed):
    generator = np.random.default_rng(seed)
    labels = generator.choice([1, 0, -1], 40)
    scores = generator.choice([0.1, 0.5, 0.9, np.nan], 40)
    # Each bit of the seed turns on one option, so that the 16 seeds try every combination.
    roles = {"weight": generator.integers(1, 4, 40) if seed & 1 else None, "matching": generator.random(40) < 0.8}
    options = {
        "lower_is_positive": bool(seed & 2),
        "strict": bool(seed & 4),
        "unscored": "unflagged" if seed & 8 else "left-out",
    }
    asserted_by_row = {int(row): int(generator.choice([0, 1, DROPPED, SILENT])) for row in generator.choice(40, 25)}
    changed_labels = labels.copy()
    for row, asserted in asserted_by_row.items():
        if asserted == DROPPED:
            changed_labels[row] = -1
        elif asserted != SILENT:
            changed_labels[row] = asserted

    original = evaluate(dataset(labels, scores, **roles), **options)
    relabelled = evaluate(dataset(changed_labels, scores, **roles), **options)
    for threshold in (FLAG_NOTHING, 0.1, 0.5, 0.9):
        with_reviews = reviewed(moved(original, threshold), asserted_by_row)
        assert with_reviews.after_review.counts == moved(relabelled, threshold).outcome.counts
        assert with_reviews.outcome == moved(original, threshold).outcome


def test_misses_by_cause_follow_the_threshold_and_add_up():
    data = dataset([1, 1, 1, 1, 0], [0.1, 0.2, 0.3, 0.4, 0.1], cost_fn=[5, 7, 100, 1, 0])
    causes = {0: "drift", 1: "drift", 2: "no signal", 4: "noise"}
    reviews = {row: CaseReview(SILENT, (cause,), False, ()) for row, cause in causes.items()}
    for threshold, expected in (
        (0.5, [("no signal", 1, 100), ("drift", 2, 12), ("", 1, 1)]),
        (0.2, [("drift", 1, 5), ("", 0, 0)]),
    ):
        shares = reviewed(evaluate(data, threshold=threshold), reviews).by_cause("fn").ranked(by_cost=True)
        assert [(share.cause, share.errors, share.cost) for share in shares] == expected


def test_reviews_of_incidents_correct_the_incident_matrix():
    data = dataset([1, 1, 0, 1, 0, 1], [0.1, 0.2, 0.9, 0.9, 0.1, 0.3])
    reviews = {
        CaseRef.of_incident(0): DROPPED,
        2: 1,
        3: 0,
        CaseRef.of_incident(2): CaseReview(1, ("drift",), False, ()),
    }
    evaluation = reviewed(evaluate(data, incident_runs=True, unit="incidents", cost_fn=10), reviews)
    assert evaluation.outcome.counts.cells == (1, 1, 2, 1)
    assert evaluation.after_review.counts.cells == (2, 0, 1, 1)
    assert [(share.cause, share.cost) for share in evaluation.by_cause("fn").ranked(by_cost=True)] == [
        ("(out of scope)", 10),
        ("drift", 10),
        ("", 0),
    ]


def test_reviewers_agreement_leaves_out_what_one_did_not_judge():
    opinions = [(1, 1), (1, 0), (0, 0), (0, 0), (1, SILENT), (DROPPED, 1)]
    reviews = {}
    for row, (first, second) in enumerate(opinions):
        reviews[row] = CaseReview(
            SILENT, causes=(), disputed=first != second, opinions=(("ann", first), ("bo", second))
        )
    evaluation = reviewed(evaluate(dataset([1] * 6, [0.1] * 6)), reviews)
    agreement = evaluation.reviewed.agreement
    assert agreement.rated_twice == 4
    assert agreement.cohen_kappa == approx(cohen_kappa_score([1, 1, 0, 0], [1, 0, 0, 0]))
