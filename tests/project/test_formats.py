"""Saved projects of every released format. They are never made again: later versions must open them as they are."""

import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

from misslens.analysis.analysis import open_analysis
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.splits.locks import Locks
from misslens.evaluation.thresholds.policy import Policy
from misslens.project.layout import FORMAT
from misslens.project.records import Event
from misslens.project.store import Project
from misslens.review.identity.keys import key_text
from tests.project.scenes import FIRST_REVIEWER, SECOND_REVIEWER, THIRD_REVIEWER, corrected_counts

SAVED_PROJECTS = Path(__file__).parent / "formats"


class StandingReview(NamedTuple):
    """What a review in force says, and the case that it is on today."""

    case: CaseRef | None
    reviewer: str
    verdict: str = ""
    cause: str = ""
    note: str = ""


FORMAT_1_REVIEWS = [
    StandingReview(
        CaseRef.of_row(2), FIRST_REVIEWER, verdict="confirmed", cause="new pattern", note="Première\nligne 漏"
    ),
    StandingReview(CaseRef.of_row(3), SECOND_REVIEWER, verdict="label-wrong", note="refunded"),
    StandingReview(CaseRef.of_row(4), FIRST_REVIEWER, verdict="out-of-scope"),
    StandingReview(CaseRef.of_row(6), FIRST_REVIEWER, note="second twin"),
    StandingReview(CaseRef.of_incident(0), FIRST_REVIEWER, note="named incident"),
    StandingReview(CaseRef.of_incident(2), FIRST_REVIEWER, note="repeated name"),
    StandingReview(CaseRef.of_row(7), FIRST_REVIEWER, verdict="positive"),
    StandingReview(CaseRef.of_row(8), FIRST_REVIEWER, verdict="negative"),
    StandingReview(CaseRef.of_row(1), SECOND_REVIEWER, verdict="confirmed"),
    StandingReview(None, SECOND_REVIEWER, verdict="unsure", note="no such case"),
    StandingReview(CaseRef.of_row(1), THIRD_REVIEWER, verdict="label-wrong"),
]


@pytest.fixture
def format_1_path(tmp_path):
    """A copy of the format 1 project, beside copies of its data."""
    folder = shutil.copytree(SAVED_PROJECTS, tmp_path.resolve() / "formats")
    return folder / "format-1.misslens"


def standing_reviews(review_index):
    return [
        StandingReview(case, review.reviewer, review.verdict, review.cause, review.note)
        for review, case in review_index.all_standing()
    ]


def assert_format_1_state(analysis, path):
    assert analysis.loaded.files == [path.with_suffix(".csv"), path.with_name("format-1-incidents.csv")]
    assert analysis.settings.id == ("id", "host")
    assert analysis.settings.threshold == 0.5
    assert analysis.settings.cost_fn == 10
    assert analysis.project.view == {"page": "review"}


def assert_format_1_reviews(review_index):
    records = review_index.journal.by_uid.values()
    event_kinds = {record.kind for record in records if isinstance(record, Event)}
    assert event_kinds == {"undo", "redo", "cause", "rename", "audit", "merge", "lock", "unlock"}
    assert standing_reviews(review_index) == FORMAT_1_REVIEWS
    assert [key_text(key) for key in review_index.unmatched] == ["gone | web"]
    assert [review.verdict for review in review_index.history(CaseRef.of_row(0))] == ["unsure"]
    assert review_index.standing(CaseRef.of_row(3))[0].verdict_author == FIRST_REVIEWER
    assert review_index.standing(CaseRef.of_row(1))[0].sheet == "sheet.csv"
    assert review_index.journal.causes() == ["unused", "new pattern"]
    assert review_index.reviewed.disputed == 1


def assert_format_1_figures(analysis):
    evaluation = analysis.evaluation()
    assert tuple(evaluation.outcome.counts.cells) == (1, 1, 3, 3)
    assert corrected_counts(analysis) == (1, 1, 3, 4)
    assert evaluation.audit.seed == 3
    assert evaluation.audit.hidden == (1, 1)
    first_tried = Policy(evaluation.policy.detector, 0.6)
    locked = Policy(evaluation.policy.detector, 0.5)
    assert evaluation.locks == Locks(locked, tried=(first_tried, locked), unlocks=1)
    assert tuple(evaluation.held_out.outcome.counts.cells) == (1, 0, 0, 1)


def test_every_format_has_a_saved_project():
    saved_names = {path.stem for path in SAVED_PROJECTS.glob("*.misslens")}
    assert saved_names == {f"format-{number}" for number in range(1, FORMAT + 1)}


def test_format_1_opens_whole_and_opening_changes_nothing(format_1_path):
    with open_analysis(format_1_path, {}) as analysis:
        assert_format_1_state(analysis, format_1_path)
        assert_format_1_reviews(analysis.review_index)
        assert_format_1_figures(analysis)
    original_path = SAVED_PROJECTS / format_1_path.name
    assert format_1_path.read_bytes() == original_path.read_bytes()


def test_format_1_takes_new_reviews(format_1_path):
    with open_analysis(format_1_path, {}) as analysis:
        analysis.review_index.review([CaseRef.of_row(9)], FIRST_REVIEWER, note="new")
        reopened = analysis.with_project(Project(format_1_path))
        expected_reviews = {*FORMAT_1_REVIEWS, StandingReview(CaseRef.of_row(9), FIRST_REVIEWER, note="new")}
        assert set(standing_reviews(reopened.review_index)) == expected_reviews


def test_format_2_opens_whole_and_opening_changes_nothing(format_1_path):
    """It began as the format 1 project, which is its first run."""
    path = format_1_path.with_name("format-2.misslens")
    with open_analysis(path, {}) as analysis:
        project = analysis.project
        review_index = analysis.review_index
        evaluation = analysis.evaluation()
        assert [run.name for run in project.runs] == ["format-1", "February"]
        assert project.run.was_added_under(analysis.settings)
        assert analysis.settings.compare_file == (str(path.with_name("format-2-vendor.csv")),)
        assert (analysis.settings.require, analysis.settings.conclusion) == (("recall>=0.3",), "It held.")
        assert tuple(evaluation.outcome.counts.cells) == (1, 1, 2, 1)
        assert (evaluation.audit.seed, evaluation.locks.unlocks, evaluation.locks.locked.threshold) == (5, 0, 0.5)
        assert review_index.journal.causes() == ["unused", "new pattern", "large", "late"]
        assert [criterion.condition for criterion in review_index.criteria] == ["amount>200"]
        assert [
            (case.row, review_index.run_name_of(review), review.causes, review.declined, review.right_label)
            for review, case in review_index.all_standing()
        ] == [
            (0, "format-1", ("new pattern",), (), ""),
            (4, "mistake", (), (), ""),
            (3, "", ("new pattern", "late"), ("large",), ""),
            (2, "", (), (), "fraud"),
        ]
    with open_analysis(path, {"run": "format-1"}) as analysis:
        assert standing_reviews(analysis.review_index) == FORMAT_1_REVIEWS
        assert_format_1_figures(analysis)
    assert path.read_bytes() == (SAVED_PROJECTS / path.name).read_bytes()
