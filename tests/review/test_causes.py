"""Several causes on a case, and causes that keep a condition: through sheets, merges, disputes and changed data."""

import csv

import openpyxl
import pytest

import misslens
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.evaluation.labels.cause_rules import CauseRule, Criterion
from misslens.reports.content.report_data import ReportData
from misslens.reports.writers.review_sheets import export_review_sheet
from misslens.review.cause_names import name_after, unused_name
from misslens.review.exchange import read_sheet_reviews
from misslens.review.selection import Selection
from misslens.review.sheet_columns import join_causes, split_causes
from misslens.settings.conditions import parse_condition
from tests.project.scenes import FIRST_REVIEWER, HEADER, ROWS, SECOND_REVIEWER, B, C, D, open_for_review, write_csv
from tests.review.test_exchange import import_sheet, merge_project, take_in

AWKWARD_NAMES = ("late; refunded", 'a, "b" | c', "=drift", '"')
AT_ATM = Criterion("fn", "channel=atm")


@pytest.fixture
def analysis(tmp_path):
    with open_for_review(write_csv(tmp_path / "data.csv")) as analysis:
        yield analysis


@pytest.fixture
def colleague(tmp_path):
    with open_for_review(write_csv(tmp_path / "theirs.csv"), "theirs.misslens") as analysis:
        yield analysis.review_index


def misses_by_cause(analysis):
    return {share.cause: share.errors for share in analysis.evaluation().by_cause("fn").shares}


def test_an_export_brings_every_cause_back_whole_whatever_is_in_its_name(review_index, colleague):
    assert split_causes(join_causes(AWKWARD_NAMES)) == list(AWKWARD_NAMES)
    review_index.set_conditions(FIRST_REVIEWER, "cash", [AT_ATM])
    review_index.review([B], FIRST_REVIEWER, cause=AWKWARD_NAMES[::-1])
    review_index.review([C], FIRST_REVIEWER, cause=AWKWARD_NAMES[0])
    review_index.review([D], FIRST_REVIEWER, remove_cause="cash")
    for name in ("late", "refunded"):
        colleague.make_cause(SECOND_REVIEWER, name)

    export = misslens.evaluate(review_index.project.path).tables["reviews"].fillna("")
    assert list(export.cause) == ['"', "late; refunded", ""]
    assert import_sheet(review_index, *export.values, header=export.columns) == "Added 0 reviews; 3 already there."
    import_sheet(colleague, *export.values, header=export.columns)
    assert colleague.reviews == review_index.reviews


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
def test_a_sheet_takes_several_causes_and_splits_no_name(analysis, review_index, tmp_path, name):
    for cause in ("late", "refunded", "drift", "late; refunded"):
        review_index.make_cause(FIRST_REVIEWER, cause)
    path = tmp_path / name
    export_review_sheet(ReportData.of(analysis, analysis.evaluation()), Selection(), path)
    filled = [{"cause": "Late; refunded", "other_causes": 'new, odd; "x; y"'}, {"cause": "drift;late"}]
    fill_in(path, filled)
    take_in(review_index, read_sheet_reviews(review_index, path))
    assert review_index.causes_of(C) == ("late; refunded", "new, odd", "x; y")
    assert review_index.causes_of(D) == ("drift", "late")
    assert read_sheet_reviews(review_index, path).records == []
    import_sheet(review_index, ["b", "", "drift; unheard of", "", ""])
    assert review_index.causes_of(B) == ("drift; unheard of",)


def fill_in(path, cells_by_row):
    if path.suffix == ".csv":
        rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
        write_csv(path, list(rows[0]), [(row | cells).values() for row, cells in zip(rows, cells_by_row, strict=False)])
        return
    book = openpyxl.load_workbook(path)
    header = [cell.value for cell in book.active[1]]
    for row, cells in enumerate(cells_by_row, 2):
        for column, text in cells.items():
            book.active.cell(row, header.index(column) + 1, text)
    book.save(path)


def test_a_column_of_the_data_is_never_taken_for_a_review(tmp_path):
    data = write_csv(
        tmp_path / "data.csv", [*HEADER, "other_causes", "right_label"], [[*row, "x", "0"] for row in ROWS]
    )
    with open_for_review(data, label="label") as analysis:
        path = tmp_path / "sheet.csv"
        for _ in range(2):
            export_review_sheet(ReportData.of(analysis, analysis.evaluation()), Selection(), path)
        fill_in(path, [{"review_other_causes": "drift"}, {}])
        (review,) = read_sheet_reviews(analysis.review_index, path).records
    assert (review.causes, review.verdict) == (("drift",), "")


def test_only_other_sets_of_causes_are_a_dispute_and_editing_them_loses_none(review_index, colleague):
    review_index.review([C, D], FIRST_REVIEWER, cause=["drift", "noise"])
    colleague.review([C], SECOND_REVIEWER, cause=["noise", "drift"])
    colleague.review([D], SECOND_REVIEWER, cause=["typo"])
    merge_project(review_index, colleague)
    assert [review_index.reviews[case].disputed for case in (C, D)] == [False, True]
    assert review_index.review([C, D], FIRST_REVIEWER, remove_cause="unheard of") == []
    review_index.review([D], FIRST_REVIEWER, remove_cause="noise")
    assert review_index.causes_of(D) == ("drift", "typo")
    assert not review_index.reviews[D].disputed


def test_a_colleagues_deletion_and_condition_reach_only_what_they_saw(analysis, review_index, colleague):
    review_index.review([C], FIRST_REVIEWER, cause="drift")
    review_index.set_conditions(FIRST_REVIEWER, "cash", [AT_ATM])
    colleague.review([D], SECOND_REVIEWER, cause="drift")
    colleague.delete_cause(SECOND_REVIEWER, "drift")
    colleague.set_conditions(SECOND_REVIEWER, "cash", [Criterion("fp", "channel=shop")])
    assert "1 condition" in merge_project(review_index, colleague)
    assert misses_by_cause(analysis) == {"drift": 1, "cash": 1}
    assert list(review_index.reviews) == [C]
    assert len(review_index.criteria_of("cash")) == 2

    edit = review_index.set_conditions(FIRST_REVIEWER, "cash", [])
    merge_project(colleague, review_index)
    assert colleague.criteria_of("cash") == []
    review_index.retract(FIRST_REVIEWER, edit)
    assert len(review_index.criteria_of("cash")) == 2


def test_a_rule_tags_only_errors_and_keeps_its_key(analysis, review_index):
    review_index.set_conditions(FIRST_REVIEWER, "cash", [AT_ATM])
    review_index.review([B], FIRST_REVIEWER, cause=["z", "a"])
    review_index.set_conditions(FIRST_REVIEWER, "cash", [AT_ATM, Criterion("fp", "channel=web")])
    assert review_index.journal.causes() == ["cash", "z", "a"]
    assert review_index.reviewed.case_causes.by_rule(CaseRefs.of([C, D]), 0.35) == [(), ("cash",)]
    review_index.review([D], FIRST_REVIEWER, remove_cause="cash")
    review_index.rename_cause(FIRST_REVIEWER, "cash", "machines")
    assert misses_by_cause(analysis) == {"machines": 1}
    assert review_index.reviewed.case_causes.rules[0] == CauseRule("machines", AT_ATM)


def test_a_condition_that_no_longer_fits_says_so_and_tags_nothing(review_index):
    review_index.set_conditions(FIRST_REVIEWER, "gone", [Criterion("fn", "id!=x and channel!=web")])
    review_index.set_conditions(FIRST_REVIEWER, "half gone", [Criterion("fn", "id=c or id=d")])
    review_index.set_conditions(FIRST_REVIEWER, "value gone", [Criterion("fn", "id=d")])
    write_csv(review_index.loaded.path, HEADER[:3], [row[:3] for row in ROWS if row[0] != "d"])
    result = misslens.evaluate(review_index.project.path)
    assert list(result.json["review"]["misses_by_cause"]) == ["half gone", ""]
    (warning,) = [warning.text for warning in result.warnings if warning.code == "cause-condition"]
    assert "“gone” tags nothing" in warning
    assert "no column “channel”" in warning
    assert "No row has “d”" in warning


@pytest.mark.parametrize(
    ("condition", "name"),
    [
        ('category="gift card" and channel=phone', "gift card, phone"),
        ("amount>=300 and (channel=DE or channel=yes)", "amount≥300, (channel=DE or channel=yes)"),
        ("text~refund or category~refund", "mentions refund"),
        ("not text~call and length(text)<100", "without call, text length<100"),
        ("channel!=web and category=", "not web, no category"),
    ],
)
def test_a_cause_is_named_after_its_condition(condition, name):
    assert name_after(parse_condition(condition, ["category", "channel", "amount", "text"])) == name
    assert unused_name(name, [name.upper(), f"{name} (2)"]) == f"{name} (3)"
