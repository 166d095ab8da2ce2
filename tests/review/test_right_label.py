"""A wrong label's right class, among several classes."""

import pytest

import misslens
from misslens.core.errors import InputError
from misslens.evaluation.labels.case_review import SILENT
from misslens.reports.content.report_data import ReportData
from misslens.reports.writers.review_sheets import export_review_sheet
from misslens.review.exchange import read_sheet_reviews
from misslens.review.selection import Selection
from tests.project.scenes import FIRST_REVIEWER, HEADER, SECOND_REVIEWER, A, B, C, D, open_for_review, write_csv
from tests.review.test_causes import fill_in
from tests.review.test_exchange import import_sheet, merge_project, take_in

DIGITS = [["a", 0.9, "3"], ["b", 0.8, "5"], ["c", 0.4, "8"], ["d", 0.3, "8"], ["e", 0.2, "6"]]
WITH_RIGHT_LABEL = ["id", "verdict", "right_label"]


def open_digits(folder, name="data", positive="8"):
    data = write_csv(folder / f"{name}.csv", HEADER[:3], DIGITS)
    return open_for_review(data, f"{name}.misslens", positive=positive, rest_negative=True)


@pytest.fixture
def analysis(tmp_path):
    with open_digits(tmp_path) as analysis:
        yield analysis


def test_the_asserted_label_follows_the_right_class_whichever_class_is_positive(tmp_path, review_index):
    review_index.review([A, C], FIRST_REVIEWER, right_label="5.0")
    review_index.review([B, D], FIRST_REVIEWER, verdict="label-wrong")
    # Without a class, the 5 was said to be an 8, and the 8 only to be something else.
    expected = {"8": [0, 1, 0, 0], "5": [1, 0, 1, SILENT], "3": [0, 0, 0, SILENT]}
    for positive, labels in expected.items():
        with open_digits(tmp_path, positive=positive) as turned:
            assert [turned.review_index.reviews[case].asserted_label for case in (A, B, C, D)] == labels
            assert turned.review_index.right_label(A) == "5"


def test_it_lasts_through_other_changes_but_not_through_another_verdict(analysis, review_index):
    review_index.review([A], FIRST_REVIEWER, right_label="5")
    review_index.review([A], SECOND_REVIEWER, note="seen")
    review_index.review([A], FIRST_REVIEWER, verdict="label-wrong")
    assert review_index.right_label(A) == "5"
    assert analysis.evaluation().by_cause("fp").unexplained.errors == 2
    review_index.review([A], FIRST_REVIEWER, verdict="confirmed")
    assert review_index.right_label(A) == ""
    with pytest.raises(InputError, match="The labels are “3”, “5”, “6”"):
        review_index.review([A], FIRST_REVIEWER, right_label="7")
    with pytest.raises(InputError, match="Only the verdict label-wrong"):
        review_index.review([A], FIRST_REVIEWER, verdict="unsure", right_label="5")


def test_reviewers_who_name_other_classes_dispute(tmp_path, review_index):
    review_index.review([A, B, C, D], FIRST_REVIEWER, right_label="6")
    with open_digits(tmp_path, "theirs") as theirs:
        theirs.review_index.review([A], SECOND_REVIEWER, verdict="confirmed")
        theirs.review_index.review([B], SECOND_REVIEWER, right_label="6")
        theirs.review_index.review([C], SECOND_REVIEWER, right_label="5")
        theirs.review_index.review([D], SECOND_REVIEWER, verdict="label-wrong")
        merge_project(review_index, theirs.review_index)
    reviews = [review_index.reviews[case] for case in (A, B, C, D)]
    assert [(review.disputed, review.right_label) for review in reviews] == [(True, ""), (False, "6")] * 2
    assert reviews[2].asserted_label == 0

    review_index.review([C], FIRST_REVIEWER, note="no settlement")
    assert review_index.reviews[C].disputed
    review_index.review([C], FIRST_REVIEWER, right_label="5")
    assert (review_index.reviews[C].disputed, review_index.right_label(C)) == (False, "5")


def test_it_goes_through_sheets_and_exports(tmp_path, analysis, review_index):
    path = tmp_path / "sheet.xlsx"
    export_review_sheet(ReportData.of(analysis, analysis.evaluation()), Selection(), path)
    fill_in(path, [{"right_label": "3"}])
    take_in(review_index, read_sheet_reviews(review_index, path))
    assert review_index.right_label(C) == "3"
    for row, message in (
        (["a", "", "7"], "row 1: There is no label “7”"),
        (["a", "confirmed", "5"], "has the verdict"),
    ):
        with pytest.raises(InputError, match=message):
            import_sheet(review_index, row, header=WITH_RIGHT_LABEL)

    tables = misslens.evaluate(review_index.project.path, with_cases=True).tables
    assert tables["cases"].set_index("id").right_label["c"] == "3"
    export = tables["reviews"].fillna("")
    with open_digits(tmp_path, "theirs") as theirs:
        import_sheet(theirs.review_index, *export.values, header=export.columns)
        assert theirs.review_index.reviews == review_index.reviews
