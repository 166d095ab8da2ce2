import pytest

from misslens.core.errors import InputError
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.thresholds.policy import Policy
from misslens.project.locks import lock
from misslens.project.store import Project
from misslens.review.exchange import read_sheet_reviews
from misslens.review.identity.keys import key_text
from misslens.review.merging import read_project_reviews
from misslens.review.sheet_columns import SHEET_COLUMNS
from tests.project.scenes import (
    FIRST_REVIEWER,
    HEADER,
    ROWS,
    SECOND_REVIEWER,
    A,
    B,
    C,
    D,
    corrected_counts,
    map_notes_to_cells,
    open_for_review,
    write_csv,
)


@pytest.fixture
def colleague(data):
    """The review index of a colleague's project on a copy of the data."""
    copy = write_csv(data.with_name("theirs.csv"), HEADER, ROWS)
    with open_for_review(copy, "theirs.misslens") as analysis:
        yield analysis.review_index


def take_in(review_index, incoming):
    """Writes what arrived, and returns the message for the analyst."""
    review_index.write(incoming.records)
    return incoming.summary(review_index)


def import_sheet(review_index, *rows, header=SHEET_COLUMNS, name="sheet.csv"):
    sheet = write_csv(review_index.project.path.with_name(name), header, rows)
    return take_in(review_index, read_sheet_reviews(review_index, sheet))


def merge_project(review_index, other):
    return take_in(review_index, read_project_reviews(review_index, other.project.path))


def standing_fields(review_index, case):
    """The reviewer, verdict, cause and note of each of the case's reviews in force."""
    current_cause = review_index.journal.current_cause
    reviews = review_index.standing(case)
    return [(review.reviewer, review.verdict, current_cause(review), review.note) for review in reviews]


SHEET = [
    ["c", "Label wrong", "refund", 'said "no",\ntwice', SECOND_REVIEWER],
    ["d", "confirmed", "REFUND", "'=1+1", SECOND_REVIEWER],
    ["e", "", "", "", ""],
    ["gone", "unsure", "", "elsewhere", SECOND_REVIEWER],
]


def test_a_sheet_is_imported_as_typed(analysis, review_index):
    summary = import_sheet(review_index, *SHEET)
    assert summary == "Added 3 reviews. 1 id matches no single case; the reviews are kept and listed."
    assert standing_fields(review_index, C) == [(SECOND_REVIEWER, "label-wrong", "refund", 'said "no",\ntwice')]
    assert standing_fields(review_index, D) == [(SECOND_REVIEWER, "confirmed", "refund", "=1+1")]
    assert corrected_counts(analysis) == (1, 1, 1, 2)
    assert map_notes_to_cells(review_index)["elsewhere"] is None
    assert review_index.standing(C)[0].sheet == "sheet.csv"


def test_a_row_of_words_that_look_like_column_names_is_not_the_header(review_index):
    row = ["c", "label-wrong", "bad label", "low score", SECOND_REVIEWER]
    assert import_sheet(review_index, row) == "Added 1 review."
    assert standing_fields(review_index, C) == [(SECOND_REVIEWER, "label-wrong", "bad label", "low score")]


@pytest.mark.parametrize("columns", [5, 4], ids=["named", "anonymous"])
def test_importing_twice_adds_nothing_even_renamed_reordered_or_after_a_cause_was_renamed(review_index, columns):
    rows = [row[:columns] for row in SHEET]
    header = SHEET_COLUMNS[:columns]
    import_sheet(review_index, *rows, header=header)
    review_index.rename_cause(FIRST_REVIEWER, "refund", "returned")
    before = list(review_index.journal.by_uid)
    assert import_sheet(review_index, *rows, header=header) == "Added 0 reviews; 3 already there."
    assert (
        import_sheet(review_index, *rows[::-1], header=header, name="copy.csv") == "Added 0 reviews; 3 already there."
    )
    assert list(review_index.journal.by_uid) == before


@pytest.mark.parametrize("reviewer", [SECOND_REVIEWER, FIRST_REVIEWER, ""])
def test_a_sheet_never_overwrites_a_review_made_in_the_window(analysis, review_index, reviewer):
    review_index.review([C], FIRST_REVIEWER, verdict="confirmed")
    assert "1 case has conflicting reviews" in import_sheet(review_index, ["c", "label-wrong", "", "", reviewer])
    assert [review.verdict for review in review_index.standing(C)] == ["confirmed", "label-wrong"]
    assert review_index.reviewed.disputed == 1
    assert corrected_counts(analysis) == (1, 1, 2, 1)


def test_a_settled_dispute_is_not_reopened_by_a_longer_sheet(review_index):
    row = ["c", "label-wrong", "", "", SECOND_REVIEWER]
    import_sheet(review_index, row)
    review_index.review([C], FIRST_REVIEWER, verdict="confirmed")
    assert (
        import_sheet(review_index, row, ["d", "unsure", "", "", SECOND_REVIEWER]) == "Added 1 review; 1 already there."
    )
    assert standing_fields(review_index, C) == [(FIRST_REVIEWER, "confirmed", "", "")]


def test_a_reviewers_later_sheet_replaces_their_earlier_one_and_erases_nothing(review_index):
    first = ["c", "confirmed", "drift", "why", SECOND_REVIEWER]
    import_sheet(review_index, first)
    import_sheet(review_index, ["c", "label-wrong", "", "", SECOND_REVIEWER])
    import_sheet(review_index, first)
    assert standing_fields(review_index, C) == [(SECOND_REVIEWER, "label-wrong", "drift", "why")]
    import_sheet(review_index, ["c", "confirmed", "", "", SECOND_REVIEWER])
    assert standing_fields(review_index, C) == [(SECOND_REVIEWER, "confirmed", "drift", "why")]


def test_an_old_export_of_ones_own_reviews_adds_nothing(review_index):
    import_sheet(review_index, ["d", "confirmed", "", "", SECOND_REVIEWER])
    review_index.review([C], FIRST_REVIEWER, verdict="confirmed", note=" two\nlines ")
    export = [
        [key_text(review.key), review.verdict, review.cause, review.note, review.reviewer, review.time]
        for review, _case in review_index.all_standing()
    ]
    import_sheet(review_index, ["d", "unsure", "", "", SECOND_REVIEWER])
    review_index.review([C], FIRST_REVIEWER, verdict="unsure")
    assert import_sheet(review_index, *export, header=[*SHEET_COLUMNS, "time"]) == "Added 0 reviews; 2 already there."


def test_an_import_that_was_undone_can_be_made_again(review_index):
    for _ in range(3):
        assert import_sheet(review_index, SHEET[0]) == "Added 1 review."
        review_index.retract(FIRST_REVIEWER, [review.uid for review in review_index.standing(C)])
        assert not review_index.reviews


def test_two_rows_that_disagree_both_stand(review_index):
    import_sheet(
        review_index, ["c", "confirmed", "", "", SECOND_REVIEWER], ["c", "label-wrong", "", "", SECOND_REVIEWER]
    )
    assert len(review_index.standing(C)) == 2
    assert review_index.reviews[C].disputed


def test_reviewers_who_say_the_same_in_other_words_are_not_in_dispute(review_index):
    import_sheet(review_index, ["c", "confirmed", "", "", FIRST_REVIEWER], ["c", "positive", "", "", SECOND_REVIEWER])
    assert not review_index.reviews[C].disputed
    assert dict(review_index.reviews[C].opinions) == {FIRST_REVIEWER: 1, SECOND_REVIEWER: 1}


@pytest.mark.parametrize(
    ("header", "row", "message"),
    [
        (SHEET_COLUMNS, ["d", "maybe", "", "", SECOND_REVIEWER], "row 2, has the verdict “maybe”"),
        (SHEET_COLUMNS, ["", "confirmed", "", "", SECOND_REVIEWER], "row 2, has a review but no id"),
        (SHEET_COLUMNS, ["f", "label-wrong", "", "", SECOND_REVIEWER], "row 2: case “f” has no label"),
        (["case", *SHEET_COLUMNS[1:]], SHEET[1], "not a review sheet"),
    ],
)
def test_a_bad_sheet_is_refused_whole(review_index, header, row, message):
    with pytest.raises(InputError, match=message):
        import_sheet(review_index, SHEET[0], row, header=header)
    assert not Project(review_index.project.path).journal.by_uid


def test_a_sheet_saved_by_a_european_spreadsheet_is_read(review_index, tmp_path):
    sheet = tmp_path / "sheet.csv"
    sheet.write_text("ID;Verdict;Note\r\nc;confirmed;geprüft, gut\r\n", "utf-8-sig", newline="")
    take_in(review_index, read_sheet_reviews(review_index, sheet))
    assert standing_fields(review_index, C) == [("sheet.csv", "confirmed", "", "geprüft, gut")]


def test_a_sheet_of_rows_without_ids_comes_back_to_data_that_gained_a_column(tmp_path):
    rows = [row[1:] for row in ROWS]
    data = write_csv(tmp_path / "data.csv", HEADER[1:], rows)
    with open_for_review(data) as analysis:
        analysis.review_index.review([A], FIRST_REVIEWER, note="mine")
        (key,) = analysis.review_index.keys.for_filing([C])
        with pytest.raises(InputError, match="has no id column"):
            import_sheet(analysis.review_index, SHEET[0])

    write_csv(data, [*HEADER[1:], "batch"], [[*row, "x"] for row in rows[::-1]])
    with open_for_review(data) as analysis:
        import_sheet(analysis.review_index, [key_text(key), "", "", "theirs", SECOND_REVIEWER])
        assert map_notes_to_cells(analysis.review_index) == {"mine": [*rows[A.row], "x"], "theirs": [*rows[C.row], "x"]}


def test_a_sheet_names_compound_ids_and_incidents(data):
    case_by_id = {"c | atm": C, "incident: atm": CaseRef.of_incident(0), "shop": CaseRef.of_incident(1)}
    rows_noting_their_id = [[case_id, "", "", case_id, SECOND_REVIEWER] for case_id in case_by_id]
    with open_for_review(data, id=["id", "channel"], incident="channel") as analysis:
        import_sheet(analysis.review_index, *rows_noting_their_id)
        assert {review.note: case for review, case in analysis.review_index.all_standing()} == case_by_id


def test_merging_keeps_both_sides_of_a_conflict_and_merging_twice_adds_nothing(analysis, review_index, colleague):
    review_index.review([A, C], FIRST_REVIEWER, verdict="confirmed")
    colleague.review([A], SECOND_REVIEWER, verdict="confirmed")
    colleague.review([C, D], SECOND_REVIEWER, verdict="label-wrong")
    undone_uids = colleague.review([B], SECOND_REVIEWER, verdict="label-wrong")
    colleague.retract(SECOND_REVIEWER, undone_uids)
    source = colleague.project.path.read_bytes()
    assert (
        merge_project(review_index, colleague)
        == "Added 4 reviews. 1 case has conflicting reviews; all are kept, as disputed."
    )
    assert {case: review.disputed for case, review in review_index.reviews.items()} == {A: False, C: True, D: False}
    assert corrected_counts(analysis) == (1, 1, 1, 2)
    assert list(review_index.reviewed.by_reviewer) == [FIRST_REVIEWER, SECOND_REVIEWER]
    before = list(review_index.journal.by_uid)
    assert merge_project(review_index, colleague) == "Added 0 reviews; 4 already there."
    assert list(review_index.journal.by_uid) == before
    assert colleague.project.path.read_bytes() == source


def test_projects_merged_both_ways_agree(review_index, colleague):
    review_index.review([C], FIRST_REVIEWER, cause="drift")
    colleague.review([C, D], SECOND_REVIEWER, cause="typo")
    colleague.rename_cause(SECOND_REVIEWER, "typo", "noise")
    merge_project(review_index, colleague)
    merge_project(colleague, review_index)
    assert review_index.reviews == colleague.reviews
    assert review_index.journal.causes() == colleague.journal.causes()
    assert review_index.reviewed.causes == {"drift": 1, "noise": 1}


def test_one_sheet_imported_on_both_sides_is_there_once_after_merging(review_index, colleague):
    import_sheet(review_index, SHEET[0])
    import_sheet(colleague, SHEET[0])
    assert merge_project(review_index, colleague) == "Added 0 reviews; 1 already there."


def test_a_merge_can_be_undone_and_made_again(review_index, colleague):
    colleague.review([C], SECOND_REVIEWER, verdict="label-wrong")
    undone_uids = colleague.review([B], SECOND_REVIEWER, verdict="label-wrong")
    colleague.retract(SECOND_REVIEWER, undone_uids)
    for _ in range(3):
        incoming = read_project_reviews(review_index, colleague.project.path)
        uids = review_index.write(incoming.records)
        assert incoming.summary(review_index) == "Added 2 reviews."
        assert list(review_index.reviews) == [C]
        review_index.retract(FIRST_REVIEWER, uids)
        assert not review_index.reviews
        review_index.retract(FIRST_REVIEWER, uids, redo=True)
        assert list(review_index.reviews) == [C]
        review_index.retract(FIRST_REVIEWER, uids)


def test_a_colleague_who_undid_merging_our_project_takes_none_of_our_reviews_away(review_index, colleague):
    review_index.review([C], FIRST_REVIEWER, verdict="confirmed")
    colleague.review([D], SECOND_REVIEWER, verdict="confirmed")
    merge_uids = colleague.write(read_project_reviews(colleague, review_index.project.path).records)
    colleague.retract(SECOND_REVIEWER, merge_uids)
    assert merge_project(review_index, colleague) == "Added 1 review."
    assert set(review_index.reviews) == {C, D}


def test_a_merge_does_not_bring_back_what_was_undone_here(review_index, colleague):
    uids = review_index.review([C], FIRST_REVIEWER, verdict="confirmed")
    merge_project(colleague, review_index)
    review_index.retract(FIRST_REVIEWER, uids)
    merge_project(review_index, colleague)
    assert not review_index.reviews


def test_a_merge_brings_no_lock_and_displaces_no_audit(review_index, colleague):
    review_index.write([review_index.audit_event(FIRST_REVIEWER, 0.5, size=1, bands=1, seed=1)])
    colleague.write([colleague.audit_event(SECOND_REVIEWER, 0.5, size=1, bands=1, seed=2)])
    lock(colleague.project, SECOND_REVIEWER, Policy(colleague.loaded.validation.detector, 0.5), todays_names={})
    merge_project(review_index, colleague)
    assert review_index.sample.seed == 1
    assert review_index.journal.events("lock") == []


def test_a_merge_brings_an_audit_when_there_is_none(review_index, colleague):
    colleague.write([colleague.audit_event(SECOND_REVIEWER, 0.5, size=1, bands=1, seed=2)])
    merge_project(review_index, colleague)
    assert colleague.sample is not None
    assert review_index.sample == colleague.sample
