"""A review belongs to its run, and carries to another only with its case."""

import shutil

import pandas as pd
import pytest

from misslens.analysis.runs.next_run import add_run
from misslens.project.store import Project
from tests.change.scenes import saved
from tests.project.months import (
    command,
    month,
    notes_by_row,
    reviews_of,
    start_project,
    two_runs,
    write_notes,
)
from tests.project.scenes import FIRST_REVIEWER

REVIEWED = range(30, 40)
BARE = ["id", "label", "score"]


def overlapping(september):
    """Its last five cases again, scored anew, and then others."""
    return pd.concat([september.tail(5).assign(score=0.45), month(10, first_id=2000)])


@pytest.mark.grid
@pytest.mark.parametrize("columns", [[*BARE, "time", "amount"], [*BARE, "amount"], [*BARE, "channel"], BARE])
def test_ids_that_start_again_carry_nothing_and_leave_nothing_unmatched(tmp_path, columns):
    october = month(10)
    october.loc[31, ["amount", "score"]] = month(9).loc[31, ["amount", "score"]]
    path = two_runs(tmp_path, month(9)[columns], october[columns])
    write_notes(path, "sept", REVIEWED, "old")
    assert notes_by_row(path, "oct") == {}
    write_notes(path, "oct", [30], "new")
    assert notes_by_row(path, "oct") == {30: "new"}
    assert notes_by_row(path, "sept") == dict.fromkeys(REVIEWED, "old")


def test_a_case_in_both_runs_has_one_review_that_names_its_run(tmp_path):
    october = overlapping(month(9))
    october.iloc[4, october.columns.get_loc("amount")] += 1
    path = two_runs(tmp_path, month(9), october)
    write_notes(path, "sept", REVIEWED, "old")
    assert notes_by_row(path, "oct") == dict.fromkeys(range(4), "old")
    write_notes(path, "oct", [0], "new")
    with reviews_of(path, "oct") as review_index:
        origins = [review_index.run_name_of(review) for review, _ in review_index.all_standing()]
    assert origins == ["sept", "sept", "sept", ""]
    assert notes_by_row(path, "sept") == dict.fromkeys(REVIEWED, "old") | {35: "new"}


@pytest.mark.parametrize(("columns", "carried"), [(["time", "label", "score"], 5), (["label", "score"], 0)])
def test_rows_without_ids_carry_only_when_their_content_identifies_them(tmp_path, columns, carried):
    october = pd.concat([month(9).tail(5), month(10)])
    path = two_runs(tmp_path, month(9)[columns], october[columns])
    write_notes(path, "sept", REVIEWED, "old")
    assert notes_by_row(path, "oct") == dict.fromkeys(range(carried), "old")


def test_each_run_has_its_own_audit_and_all_share_the_causes(tmp_path, capsys):
    frames = [month(number).astype({"label": "Int64"}) for number in (9, 10)]
    for frame in frames:
        frame.loc[:19, "label"] = None
    path = two_runs(tmp_path, *frames)
    command(capsys, "reviews", "audit", path, tmp_path / "audit.csv", "--size", "3", "--run", "sept")
    command(capsys, "reviews", "cause", path, "web", "--misses", "channel=web", "--run", "sept")
    with reviews_of(path, "oct") as review_index:
        assert (review_index.sample, review_index.audit_lapsed) == (None, False)
        assert [criterion.condition for criterion in review_index.criteria_of("web")] == ["channel=web"]
    with reviews_of(path, "sept") as review_index:
        assert len(review_index.sample.cases) == 3


@pytest.mark.parametrize(("origin", "other"), [("sept", "oct"), ("oct", "sept")])
def test_a_sheet_goes_only_to_the_run_that_it_came_from(tmp_path, capsys, origin, other):
    path = two_runs(tmp_path, month(9)[BARE], month(10)[BARE])
    sheet = tmp_path / "sheet.csv"
    command(capsys, "reviews", "sheet", path, sheet, "--run", origin)
    filled = pd.read_csv(sheet).assign(note="seen")
    saved(filled, sheet)
    refusal = command(capsys, "reviews", "import", path, sheet, "--run", other, status=2)
    assert f"written from the run “{origin}”" in refusal
    command(capsys, "reviews", "import", path, sheet, "--run", origin)
    assert len(notes_by_row(path, origin)) == len(filled)
    assert notes_by_row(path, other) == {}


@pytest.mark.parametrize("columns", [BARE, list(month(9))])
def test_a_sheet_without_checks_is_told_by_its_cells(tmp_path, capsys, columns):
    path = two_runs(tmp_path, month(9)[columns], month(10)[columns])
    sheet = saved(month(9)[columns].head(5).assign(note="seen"), tmp_path / "sheet.csv")
    assert "are not those" in command(capsys, "reviews", "import", path, sheet, status=2)
    assert "5 reviews to the run “sept”" in command(capsys, "reviews", "import", path, sheet, "--run", "sept")


def test_a_runs_exported_reviews_add_nothing_to_it(tmp_path, capsys):
    path = two_runs(tmp_path, month(9), month(10))
    write_notes(path, "oct", [1, 2, 3], "seen")
    command(capsys, "report", path, "--csv", tmp_path / "out", "--with-cases")
    for name in ("reviews.csv", "cases.csv"):
        assert command(capsys, "reviews", "import", path, tmp_path / "out" / name).startswith("Added 0 reviews")


def test_a_project_that_is_like_no_run_is_merged_only_into_a_named_one(tmp_path, capsys):
    path = two_runs(tmp_path, month(9)[BARE], month(10)[BARE])
    theirs = tmp_path / "theirs.misslens"
    Project.create(theirs, saved(month(9)[BARE], tmp_path / "copy.csv"), Project(path).settings)
    write_notes(theirs, None, [3], "seen")
    assert "--run" in command(capsys, "reviews", "merge", path, theirs, status=2)
    command(capsys, "reviews", "merge", path, theirs, "--run", "sept")
    assert notes_by_row(path, "sept") == {3: "seen"}


def test_a_delivery_that_overwrites_a_removed_run_gets_none_of_its_reviews(tmp_path):
    path = two_runs(tmp_path, month(9)[BARE], month(10)[BARE])
    write_notes(path, "oct", [3], "seen")
    Project(path).remove_run(Project(path).run)
    add_run(path, saved(month(11)[BARE], tmp_path / "oct.csv"), name="nov")
    assert notes_by_row(path, "nov") == {}


def test_a_typed_sheet_about_no_case_of_the_run_is_refused(tmp_path, capsys):
    path = two_runs(tmp_path, month(9), month(10, first_id=2000))
    sheet = saved(pd.DataFrame({"id": ["P1001"], "note": ["late"]}), tmp_path / "sheet.csv")
    assert "--run" in command(capsys, "reviews", "import", path, sheet, status=2)


def test_merging_files_each_review_under_the_same_delivery(tmp_path, capsys):
    path = start_project(month(9)[BARE], tmp_path, threshold=0.5)
    theirs = shutil.copy(path, tmp_path / "theirs.misslens")
    october = saved(month(10)[BARE], tmp_path / "oct.csv")
    november = saved(month(11)[BARE], tmp_path / "nov.csv")
    add_run(path, october)
    add_run(theirs, october, name="Oktober")
    add_run(theirs, november)
    for row, run in enumerate(["sept", "Oktober", "nov"]):
        write_notes(theirs, run, [row], run)

    assert "“nov” were left out" in command(capsys, "reviews", "merge", path, theirs)
    add_run(path, november)
    assert "1 review to the run “nov”; 2 already there" in command(capsys, "reviews", "merge", path, theirs)
    assert [notes_by_row(path, run) for run in ("sept", "oct", "nov")] == [{0: "sept"}, {1: "Oktober"}, {2: "nov"}]


def test_a_project_that_began_with_a_later_month_merges_into_that_run(tmp_path, capsys):
    path = two_runs(tmp_path, month(9)[BARE], month(10)[BARE])
    theirs = tmp_path / "oct.misslens"
    Project.create(theirs, tmp_path / "oct.csv", Project(path).settings)
    write_notes(theirs, "oct", [2], "theirs")
    command(capsys, "reviews", "merge", path, theirs, "--run", "sept")
    assert (notes_by_row(path, "sept"), notes_by_row(path, "oct")) == ({}, {2: "theirs"})
    with reviews_of(path, "oct") as review_index:
        assert review_index.all_standing()[0].review.reviewer == FIRST_REVIEWER


def test_a_document_keeps_its_review_in_another_search_run_on_the_same_judgements(tmp_path, capsys):
    (tmp_path / "qrels").write_text("1 0 a 1\n1 0 b 0\n")
    (tmp_path / "old.run").write_text("1 Q0 a 1 9 old\n1 Q0 b 2 8 old\n")
    (tmp_path / "new.run").write_text("1 Q0 b 1 5 new\n1 Q0 a 2 4 new\n")
    path = tmp_path / "search.misslens"
    command(capsys, "evaluate", tmp_path / "old.run", "--qrels", tmp_path / "qrels", "--top", 1, "--save-project", path)
    add_run(path, tmp_path / "new.run")
    write_notes(path, "old", [0], "about a")
    assert notes_by_row(path, "new") == {1: "about a"}
