import pytest

from misslens.analysis.exchange import SHEET_COLUMNS, from_project, from_sheet
from misslens.analysis.keys import shown
from misslens.evaluation.refusal import Refusal
from misslens.evaluation.review import incident_handle
from misslens.project.locks import lock
from misslens.project.store import Project
from tests.project.scenes import FIRST, HEADER, ROWS, SECOND, A, B, C, D, corrected, noted, reviewing, written


@pytest.fixture
def data(tmp_path):
    return written(tmp_path / "data.csv")


@pytest.fixture
def analysis(data):
    with reviewing(data) as analysis:
        yield analysis


@pytest.fixture
def book(analysis):
    return analysis.book


@pytest.fixture
def theirs(data):
    with reviewing(written(data.with_name("theirs.csv"), HEADER, ROWS), "theirs.misslens") as analysis:
        yield analysis.book


def taken(book, arrival):
    book.write(arrival.records)
    return arrival.summary(book)


def imported(book, *rows, header=SHEET_COLUMNS, name="sheet.csv"):
    return taken(book, from_sheet(book, written(book.project.path.with_name(name), header, rows)))


def merged(book, other):
    return taken(book, from_project(book, other.project.path))


def words(book, handle):
    return [(r.reviewer, r.verdict, book.journal.cause(r), r.note) for r in book.standing(handle)]


SHEET = [
    ["c", "Label wrong", "refund", 'said "no",\ntwice', SECOND],
    ["d", "confirmed", "REFUND", "'=1+1", SECOND],
    ["e", "", "", "", ""],
    ["gone", "unsure", "", "elsewhere", SECOND],
]


def test_a_sheet_is_imported_as_typed(analysis, book):
    summary = imported(book, *SHEET)
    assert summary == "Added 3 reviews. 1 id matches no single case; the reviews are kept and listed."
    assert words(book, C) == [(SECOND, "label-wrong", "refund", 'said "no",\ntwice')]
    assert words(book, D) == [(SECOND, "confirmed", "refund", "=1+1")]
    assert (corrected(analysis), noted(book)["elsewhere"], book.standing(C)[0].sheet) == (
        (1, 1, 1, 2),
        None,
        "sheet.csv",
    )


@pytest.mark.parametrize("columns", [5, 4], ids=["named", "anonymous"])
def test_importing_twice_adds_nothing_even_renamed_reordered_or_after_a_cause_was_renamed(book, columns):
    rows, header = [row[:columns] for row in SHEET], SHEET_COLUMNS[:columns]
    imported(book, *rows, header=header)
    book.rename_cause(FIRST, "refund", "returned")
    before = list(book.journal.by_uid)
    assert imported(book, *rows, header=header) == "Added 0 reviews; 3 already there."
    assert imported(book, *rows[::-1], header=header, name="copy.csv") == "Added 0 reviews; 3 already there."
    assert list(book.journal.by_uid) == before


@pytest.mark.parametrize("who", [SECOND, FIRST, ""])
def test_a_sheet_never_overwrites_a_review_made_in_the_window(analysis, book, who):
    book.review([C], FIRST, verdict="confirmed")
    assert "1 case has conflicting reviews" in imported(book, ["c", "label-wrong", "", "", who])
    assert [verdict for _, verdict, *_ in words(book, C)] == ["confirmed", "label-wrong"]
    assert (book.reviewed.disputed, corrected(analysis)) == (1, (1, 1, 2, 1))


def test_a_settled_dispute_is_not_reopened_by_a_longer_sheet(book):
    row = ["c", "label-wrong", "", "", SECOND]
    imported(book, row)
    book.review([C], FIRST, verdict="confirmed")
    assert imported(book, row, ["d", "unsure", "", "", SECOND]) == "Added 1 review; 1 already there."
    assert words(book, C) == [(FIRST, "confirmed", "", "")]


def test_a_reviewers_later_sheet_replaces_their_earlier_one_and_erases_nothing(book):
    first = ["c", "confirmed", "drift", "why", SECOND]
    imported(book, first)
    imported(book, ["c", "label-wrong", "", "", SECOND])
    imported(book, first)
    assert words(book, C) == [(SECOND, "label-wrong", "drift", "why")]
    imported(book, ["c", "confirmed", "", "", SECOND])
    assert words(book, C) == [(SECOND, "confirmed", "drift", "why")]


def test_an_old_export_of_ones_own_reviews_adds_nothing(book):
    imported(book, ["d", "confirmed", "", "", SECOND])
    book.review([C], FIRST, verdict="confirmed", note=" two\nlines ")
    export = [[shown(r.key), r.verdict, r.cause, r.note, r.reviewer, r.time] for r, _ in book.all_standing()]
    imported(book, ["d", "unsure", "", "", SECOND])
    book.review([C], FIRST, verdict="unsure")
    assert imported(book, *export, header=[*SHEET_COLUMNS, "time"]) == "Added 0 reviews; 2 already there."


def test_an_import_that_was_undone_can_be_made_again(book):
    for _ in range(3):
        assert imported(book, SHEET[0]) == "Added 1 review."
        book.retract(FIRST, [review.uid for review in book.standing(C)])
        assert not book.reviews


def test_two_rows_that_disagree_both_stand(book):
    imported(book, ["c", "confirmed", "", "", SECOND], ["c", "label-wrong", "", "", SECOND])
    assert (len(book.standing(C)), book.reviews[C].disputed) == (2, True)


def test_reviewers_who_say_the_same_in_other_words_are_not_in_dispute(book):
    imported(book, ["c", "confirmed", "", "", FIRST], ["c", "positive", "", "", SECOND])
    assert (book.reviews[C].disputed, dict(book.reviews[C].opinions)) == (False, {FIRST: 1, SECOND: 1})


@pytest.mark.parametrize(
    ("header", "row", "message"),
    [
        (SHEET_COLUMNS, ["d", "maybe", "", "", SECOND], "row 2, has the verdict “maybe”"),
        (SHEET_COLUMNS, ["", "confirmed", "", "", SECOND], "row 2, has a review but no id"),
        (SHEET_COLUMNS, ["f", "label-wrong", "", "", SECOND], "row 2: case “f” has no label"),
        (["case", *SHEET_COLUMNS[1:]], SHEET[1], "not a review sheet"),
    ],
)
def test_a_bad_sheet_is_refused_whole(book, header, row, message):
    with pytest.raises(Refusal, match=message):
        imported(book, SHEET[0], row, header=header)
    assert not Project(book.project.path).journal.by_uid


def test_a_sheet_saved_by_a_european_spreadsheet_is_read(book, tmp_path):
    (sheet := tmp_path / "sheet.csv").write_text(
        "ID;Verdict;Note\r\nc;confirmed;geprüft, gut\r\n", "utf-8-sig", newline=""
    )
    taken(book, from_sheet(book, sheet))
    assert words(book, C) == [("sheet.csv", "confirmed", "", "geprüft, gut")]


def test_a_sheet_of_rows_without_ids_comes_back_to_data_that_gained_a_column(tmp_path):
    rows = [row[1:] for row in ROWS]
    with reviewing(data := written(tmp_path / "data.csv", HEADER[1:], rows)) as analysis:
        analysis.book.review([A], FIRST, note="mine")
        name = shown(analysis.book.keys.of([C])[0])
        with pytest.raises(Refusal, match="has no id column"):
            imported(analysis.book, SHEET[0])
    with reviewing(written(data, [*HEADER[1:], "batch"], [[*row, "x"] for row in rows[::-1]])) as analysis:
        imported(analysis.book, [name, "", "", "theirs", SECOND])
        assert noted(analysis.book) == {"mine": [*rows[A], "x"], "theirs": [*rows[C], "x"]}


def test_a_sheet_names_compound_ids_and_incidents(data):
    with reviewing(data, id=["id", "channel"], incident="channel") as analysis:
        names = ["c | atm", "incident: atm", "shop"]
        imported(analysis.book, *([name, "", "", name, SECOND] for name in names))
        found = {review.note: at for review, at in analysis.book.all_standing()}
        assert [found[name] for name in names] == [C, incident_handle(0), incident_handle(1)]


def test_merging_keeps_both_sides_of_a_conflict_and_merging_twice_adds_nothing(analysis, book, theirs):
    book.review([A, C], FIRST, verdict="confirmed")
    theirs.review([A], SECOND, verdict="confirmed")
    theirs.review([C, D], SECOND, verdict="label-wrong")
    theirs.retract(SECOND, theirs.review([B], SECOND, verdict="label-wrong"))
    source = theirs.project.path.read_bytes()
    assert merged(book, theirs) == "Added 4 reviews. 1 case has conflicting reviews; all are kept, as disputed."
    assert {handle: review.disputed for handle, review in book.reviews.items()} == {A: False, C: True, D: False}
    assert (corrected(analysis), list(book.reviewed.by_reviewer)) == ((1, 1, 1, 2), [FIRST, SECOND])
    before = list(book.journal.by_uid)
    assert merged(book, theirs) == "Added 0 reviews; 4 already there."
    assert (list(book.journal.by_uid), theirs.project.path.read_bytes()) == (before, source)


def test_projects_merged_both_ways_agree(book, theirs):
    book.review([C], FIRST, cause="drift")
    theirs.review([C, D], SECOND, cause="typo")
    theirs.rename_cause(SECOND, "typo", "noise")
    for mine, other in ((book, theirs), (theirs, book)):
        merged(mine, other)
    assert (book.reviews, book.journal.causes()) == (theirs.reviews, theirs.journal.causes())
    assert book.reviewed.causes == {"drift": 1, "noise": 1}


def test_one_sheet_imported_on_both_sides_is_there_once_after_merging(book, theirs):
    for side in (book, theirs):
        imported(side, SHEET[0])
    assert merged(book, theirs) == "Added 0 reviews; 1 already there."


def test_a_merge_can_be_undone_and_made_again(book, theirs):
    theirs.review([C], SECOND, verdict="label-wrong")
    theirs.retract(SECOND, theirs.review([B], SECOND, verdict="label-wrong"))
    for _ in range(3):
        arrival = from_project(book, theirs.project.path)
        uids = book.write(arrival.records)
        assert arrival.summary(book) == "Added 2 reviews."
        assert list(book.reviews) == [C]
        book.retract(FIRST, uids)
        assert not book.reviews
        book.retract(FIRST, uids, redo=True)
        assert list(book.reviews) == [C]
        book.retract(FIRST, uids)


def test_a_colleague_who_undid_merging_our_project_takes_none_of_our_reviews_away(book, theirs):
    book.review([C], FIRST, verdict="confirmed")
    theirs.review([D], SECOND, verdict="confirmed")
    theirs.retract(SECOND, theirs.write(from_project(theirs, book.project.path).records))
    assert merged(book, theirs) == "Added 1 review."
    assert sorted(book.reviews) == [C, D]


def test_a_merge_does_not_bring_back_what_was_undone_here(book, theirs):
    uids = book.review([C], FIRST, verdict="confirmed")
    merged(theirs, book)
    book.retract(FIRST, uids)
    merged(book, theirs)
    assert not book.reviews


def test_a_merge_brings_no_lock_and_displaces_no_audit(book, theirs):
    book.write([book.audit_event(FIRST, 0.5, 1, 1, 1)])
    theirs.write([theirs.audit_event(SECOND, 0.5, 1, 1, 2)])
    lock(theirs.project, SECOND, theirs.loaded.settings, 0.5)
    merged(book, theirs)
    assert (book.sample.seed, book.journal.events("lock")) == (1, [])


def test_a_merge_brings_an_audit_when_there_is_none(book, theirs):
    theirs.write([theirs.audit_event(SECOND, 0.5, 1, 1, 2)])
    merged(book, theirs)
    assert book.sample == theirs.sample is not None
