from itertools import count

import pytest

from misslens.analysis.analysis import open_analysis
from misslens.core.errors import InputError
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.labels.case_review import SILENT
from misslens.project import records
from misslens.project.store import Project
from misslens.review.index import MOST_AT_ONCE
from misslens.settings.threshold_value import FLAG_NOTHING
from tests.project.scenes import (
    FIRST_REVIEWER,
    HEADER,
    ROWS,
    SECOND_REVIEWER,
    THIRD_REVIEWER,
    A,
    B,
    C,
    D,
    E,
    F,
    corrected_counts,
    open_for_review,
    write_csv,
)

AS_IMPORTED = (1, 1, 2, 1)
"""TP, FP, FN and TN before any review."""


@pytest.fixture(params=["right", "stopped", "running backwards"])
def any_clock(request, monkeypatch):
    """Runs a test under the real clock, and under two faulty ones."""
    if request.param == "right":
        return
    step = -1 if request.param == "running backwards" else 0
    microseconds = count(999_999, step)
    monkeypatch.setattr(records, "now", lambda: f"2025-01-01T00:00:00.{next(microseconds):06}+00:00")


def second_window(analysis):
    """The review index of another window on the same project."""
    return analysis.with_project(Project(analysis.project.path)).review_index


def standing_fields(review_index, case):
    """The verdict, cause and note of each of the case's reviews in force."""
    reviews = review_index.standing(case)
    return [(review.verdict, review_index.journal.current_cause(review), review.note) for review in reviews]


def asserted_labels(analysis, cases):
    return [analysis.review_index.reviews[case].asserted_label for case in cases]


def opinions_on(review_index, case):
    return dict(review_index.reviews[case].opinions)


def test_reviews_survive_a_restart_and_a_change_of_threshold(analysis, review_index):
    review_index.review([C], FIRST_REVIEWER, verdict="label-wrong", cause="bad label", note="refunded")
    review_index.review([D], FIRST_REVIEWER, cause="new pattern")
    assert corrected_counts(analysis) == (1, 1, 1, 2)
    with open_analysis(analysis.project.path, {"threshold": 0.35}) as again:
        assert standing_fields(again.review_index, C) == [("label-wrong", "bad label", "refunded")]
        assert tuple(again.evaluation().outcome.counts.cells) == (2, 1, 1, 1)
        assert corrected_counts(again) == (1, 2, 1, 1)
        shares = again.evaluation().by_cause("fn").ranked(by_cost=True)
        assert [(share.cause, share.errors) for share in shares] == [("new pattern", 1), ("", 0)]


@pytest.mark.parametrize(
    ("case", "changes", "cells"),
    [
        (C, {"note": "seen", "cause": "odd"}, AS_IMPORTED),
        (C, {"verdict": "confirmed"}, AS_IMPORTED),
        (C, {"verdict": "unsure"}, AS_IMPORTED),
        (B, {"verdict": "label-wrong"}, (2, 0, 2, 1)),
        (E, {"verdict": "out-of-scope"}, (1, 1, 2, 0)),
        (F, {"verdict": "positive"}, (1, 1, 3, 1)),
        (F, {"verdict": "negative"}, (1, 1, 2, 2)),
    ],
)
def test_what_each_verdict_does_to_the_counts(analysis, review_index, case, changes, cells):
    review_index.review([case], FIRST_REVIEWER, **changes)
    assert corrected_counts(analysis) == cells


def test_a_change_keeps_the_other_fields_and_a_repeat_adds_nothing(review_index):
    assert len(review_index.review([C, C], FIRST_REVIEWER, verdict="confirmed")) == 1
    review_index.review([C], FIRST_REVIEWER, cause=" odd ")
    assert review_index.review([C], FIRST_REVIEWER, cause="odd", verdict="confirmed") == []
    assert review_index.review([D], FIRST_REVIEWER, note="") == []
    assert standing_fields(review_index, C) == [("confirmed", "odd", "")]
    assert len(review_index.history(C)) == 2

    review_index.review([C], FIRST_REVIEWER, verdict="", cause="")
    assert review_index.reviews == {}
    assert len(review_index.history(C)) == 3


def test_nonsense_is_refused_and_nothing_is_written(review_index):
    too_many = [CaseRef.of_row(row) for row in range(MOST_AT_ONCE + 1)]
    with pytest.raises(InputError, match="no verdict"):
        review_index.review([C], FIRST_REVIEWER, verdict="maybe")
    with pytest.raises(InputError, match="At most"):
        review_index.review(too_many, FIRST_REVIEWER, note="x")
    with pytest.raises(InputError, match="needs a name"):
        review_index.make_cause(FIRST_REVIEWER, " ")
    with pytest.raises(InputError, match="needs a name"):
        review_index.rename_cause(FIRST_REVIEWER, "odd", "")
    assert not review_index.journal.by_uid


def test_a_review_that_was_not_saved_is_not_shown(analysis, review_index):
    analysis.project.path.unlink()
    with pytest.raises(InputError, match="Nothing was saved"):
        review_index.review([C], FIRST_REVIEWER, verdict="label-wrong")
    assert review_index.reviews == {}
    assert corrected_counts(analysis) == AS_IMPORTED


def test_undo_and_redo_only_append(any_clock, analysis, review_index):
    review_index.review([C], FIRST_REVIEWER, verdict="confirmed")
    uids = review_index.review([C, D], FIRST_REVIEWER, verdict="label-wrong")
    for step, redo in enumerate([False, True, False, True, False], 1):
        review_index.retract(FIRST_REVIEWER, uids, redo=redo)
        assert corrected_counts(analysis) == ((1, 1, 0, 3) if redo else AS_IMPORTED)
        assert len(review_index.journal.by_uid) == 3 + step
    again = second_window(analysis)
    assert standing_fields(again, C) == [("confirmed", "", "")]
    assert standing_fields(again, D) == []
    assert [review.verdict for review in again.history(C)] == ["confirmed", "label-wrong"]


def test_undoing_an_earlier_change_does_not_bring_back_the_one_before(review_index):
    review_index.review([C], FIRST_REVIEWER, cause="one")
    middle_uids = review_index.review([C], FIRST_REVIEWER, cause="two")
    review_index.review([C], FIRST_REVIEWER, cause="three")
    review_index.retract(FIRST_REVIEWER, middle_uids)
    assert standing_fields(review_index, C) == [("", "three", "")]


def test_causes_are_made_renamed_merged_and_unmerged(any_clock, analysis, review_index):
    review_index.make_cause(FIRST_REVIEWER, "unused")
    review_index.review([C], FIRST_REVIEWER, cause="typo")
    review_index.review([D], FIRST_REVIEWER, cause="drift")
    review_index.rename_cause(FIRST_REVIEWER, "typo", "noise")
    assert review_index.reviewed.causes == {"noise": 1, "drift": 1}
    merge = review_index.rename_cause(FIRST_REVIEWER, "noise", "drift")
    assert review_index.reviewed.causes == {"drift": 2}
    assert second_window(analysis).reviewed.causes == {"drift": 2}
    assert sorted(review_index.journal.causes()) == ["drift", "unused"]
    review_index.retract(FIRST_REVIEWER, merge)
    review_index.review([A], FIRST_REVIEWER, cause="typo")
    assert review_index.reviewed.causes == {"noise": 1, "drift": 1, "typo": 1}
    assert sorted(review.cause for review, _ in review_index.all_standing()) == ["drift", "noise", "typo"]


def test_causes_keep_their_order_through_a_rename(review_index):
    review_index.review([A], FIRST_REVIEWER, cause="z")
    review_index.review([B], FIRST_REVIEWER, cause="m")
    review_index.review([C], FIRST_REVIEWER, cause="a")
    review_index.rename_cause(FIRST_REVIEWER, "m", "zz")
    assert review_index.journal.causes() == ["z", "zz", "a"]


@pytest.fixture
def disputed(analysis, review_index):
    """The review index after two windows gave case C opposite verdicts."""
    other = second_window(analysis)
    review_index.review([C], FIRST_REVIEWER, verdict="confirmed", note="first's")
    other.review([C], SECOND_REVIEWER, verdict="label-wrong", cause="refund", note="second's")
    assert review_index.refresh()
    assert not review_index.refresh()
    return review_index


def test_two_windows_that_disagree_both_stand_and_change_no_count(analysis, disputed):
    assert [review.reviewer for review in disputed.standing(C)] == [FIRST_REVIEWER, SECOND_REVIEWER]
    assert disputed.reviews[C].disputed
    assert disputed.reviews[C].asserted_label == SILENT
    assert corrected_counts(analysis) == AS_IMPORTED


@pytest.mark.parametrize("reviewer", [FIRST_REVIEWER, THIRD_REVIEWER])
@pytest.mark.parametrize("change", [{"note": "to discuss"}, {"cause": "refund"}])
def test_only_a_verdict_settles_a_dispute_over_the_verdict(analysis, disputed, reviewer, change):
    disputed.review([C], reviewer, **change)
    assert disputed.reviews[C].disputed
    assert opinions_on(disputed, C) == {FIRST_REVIEWER: 1, SECOND_REVIEWER: 0}
    assert corrected_counts(analysis) == AS_IMPORTED


def test_settling_keeps_both_notes_and_each_reviewers_opinion(analysis, disputed):
    disputed.review([C], THIRD_REVIEWER, verdict="label-wrong")
    assert standing_fields(disputed, C) == [("label-wrong", "refund", "first's\nsecond's")]
    assert opinions_on(disputed, C) == {FIRST_REVIEWER: 1, SECOND_REVIEWER: 0, THIRD_REVIEWER: 0}
    assert not disputed.reviews[C].disputed
    assert corrected_counts(analysis) == (1, 1, 1, 2)


def test_a_dispute_over_the_cause_is_settled_by_giving_one(analysis, review_index):
    second_window(analysis).review([C], SECOND_REVIEWER, cause="drift")
    review_index.review([C], FIRST_REVIEWER, cause="noise")
    assert review_index.reviews[C].disputed
    review_index.review([C], FIRST_REVIEWER, cause="drift")
    assert not review_index.reviews[C].disputed
    assert standing_fields(review_index, C) == [("", "drift", "")]


def test_a_note_on_anothers_verdict_is_no_second_opinion(analysis, review_index):
    review_index.review([C], FIRST_REVIEWER, verdict="label-wrong")
    review_index.review([C], SECOND_REVIEWER, note="passing by")
    assert opinions_on(review_index, C) == {FIRST_REVIEWER: 0}
    assert review_index.standing(C)[0].verdict_author == FIRST_REVIEWER
    assert corrected_counts(analysis) == (1, 1, 1, 2)
    review_index.review([C], SECOND_REVIEWER, verdict="label-wrong")
    assert opinions_on(review_index, C) == {FIRST_REVIEWER: 0, SECOND_REVIEWER: 0}


def test_a_verdict_taken_back_is_no_opinion(review_index):
    review_index.review([C], FIRST_REVIEWER, verdict="confirmed", note="hmm")
    review_index.review([C], FIRST_REVIEWER, verdict="")
    assert review_index.reviews[C].opinions == ()


def test_an_index_misses_nothing_that_another_reader_of_its_project_took_first(analysis, review_index):
    analysis.with_project(analysis.project).review_index.review([C], FIRST_REVIEWER, verdict="confirmed")
    review_index.review([C], FIRST_REVIEWER, note="later")
    assert standing_fields(review_index, C) == [("confirmed", "", "later")]


def test_a_correction_is_not_applied_twice_once_the_data_is_mended(data, review_index):
    review_index.review([C], FIRST_REVIEWER, verdict="label-wrong")
    mended_rows = list(ROWS)
    mended_rows[C.row] = ["c", "0.4", "0", "atm"]
    write_csv(data, HEADER, mended_rows)
    with open_for_review(data) as mended:
        mended.review_index.review([C], FIRST_REVIEWER, note="mended at source")
        assert tuple(mended.evaluation().outcome.counts.cells) == (1, 1, 1, 2)
        assert corrected_counts(mended) == (1, 1, 1, 2)


def test_verdicts_keep_their_meaning_when_the_other_class_is_made_positive(data, review_index):
    review_index.review([A], FIRST_REVIEWER, verdict="confirmed")
    review_index.review([C], FIRST_REVIEWER, verdict="label-wrong")
    review_index.review([F], FIRST_REVIEWER, verdict="positive")
    with open_for_review(data) as same:
        tp, fp, fn, tn = corrected_counts(same)
    with open_for_review(data, positive="0", negative="1") as turned:
        assert corrected_counts(turned) == (fp, tp, tn, fn)
        assert corrected_counts(turned) == (1, 1, 2, 2)
        assert asserted_labels(turned, [A, C, F]) == [0, 1, 0]


@pytest.mark.parametrize(("positive", "labels"), [(["dog"], [0, 1, SILENT]), (["cat", "dog"], [1, 1, 1])])
def test_a_confirmed_label_is_no_correction_under_another_question(tmp_path, positive, labels):
    rows = [["a", 0.9, "cat"], ["b", 0.8, "dog"], ["c", 0.1, ""], ["d", 0.2, "owl"]]
    data = write_csv(tmp_path / "data.csv", HEADER[:3], rows)
    with open_for_review(data, positive="cat", rest_negative=True) as analysis:
        analysis.review_index.review([A, B], FIRST_REVIEWER, verdict="confirmed")
        analysis.review_index.review([C], FIRST_REVIEWER, verdict="positive")
    with open_for_review(data, positive=positive, rest_negative=True) as analysis:
        assert asserted_labels(analysis, [A, B, C]) == labels


UNFLAGGED_UNLABELLED = [[f"u{number}", number / 1000, ""] for number in range(200)]
AUDITED = [["hit", 0.9, 1], ["alarm", 0.8, 0], ["flagged", 0.7, ""], *UNFLAGGED_UNLABELLED]


@pytest.fixture
def audited(tmp_path):
    """An analysis whose audit of 20 cases is reviewed, and found 2 positives."""
    data = write_csv(tmp_path / "audit.csv", HEADER[:3], AUDITED)
    with open_for_review(data) as analysis:
        review_index = analysis.review_index
        review_index.write([review_index.audit_event(FIRST_REVIEWER, 0.5, size=20, bands=2, seed=7)])
        cases = [sampled.case for sampled in review_index.sample.cases]
        review_index.review(cases[:2], FIRST_REVIEWER, verdict="positive")
        review_index.review(cases[2:], FIRST_REVIEWER, verdict="negative")
        yield analysis


def test_an_audit_is_a_seeded_sample_of_the_unflagged_and_unlabelled(audited):
    review_index = audited.review_index
    rows = {sampled.case.row for sampled in review_index.sample.cases}
    assert len(rows) == 20
    assert min(rows) >= 3

    audit = audited.evaluation().audit
    assert audit.total("population") == 200
    assert audit.total("reviewed") == 20
    assert audit.total("found") == 2

    drawn = review_index.journal.events("audit")[0].detail["cases"]
    assert review_index.audit_event(FIRST_REVIEWER, 0.5, size=20, bands=2, seed=7).detail["cases"] == drawn
    assert review_index.audit_event(FIRST_REVIEWER, 0.5, size=20, bands=2, seed=8).detail["cases"] != drawn


def test_an_audit_survives_reordering_and_another_threshold(audited):
    with open_for_review(write_csv(audited.loaded.path, HEADER[:3], AUDITED[::-1]), threshold=0.1) as again:
        assert again.evaluation().audit == audited.evaluation().audit
        assert not again.review_index.audit_lapsed


@pytest.mark.parametrize(("new_rows", "options"), [([["new", 0.01, ""]], {}), ([], {"lower_is_positive": True})])
def test_an_audit_of_other_cases_gives_no_figures_but_its_reviews_stay(audited, new_rows, options):
    data = write_csv(audited.loaded.path, HEADER[:3], AUDITED + new_rows)
    with open_for_review(data, **options) as again:
        assert again.evaluation().audit is None
        assert again.review_index.audit_lapsed
        assert len(again.review_index.reviews) == 20


def test_undoing_an_audit_returns_to_the_one_before(audited):
    review_index = audited.review_index
    first_sample = review_index.sample
    uids = review_index.write([review_index.audit_event(FIRST_REVIEWER, FLAG_NOTHING, size=5, bands=1, seed=1)])
    assert review_index.sample.threshold is FLAG_NOTHING
    assert review_index.sample.populations == (201,)
    review_index.retract(FIRST_REVIEWER, uids)
    assert review_index.sample == first_sample
