"""Review sheets that pass through a spreadsheet, whose changes are imitated here."""

import openpyxl
import pytest

from misslens.core.errors import InputError
from misslens.project.store import Project
from misslens.reports.writers import workbook_sheet
from tests.project.scenes import FIRST_REVIEWER, write_csv
from tests.reports.scenes import read_csv

CHECK = "misslens_check"
SAVED_BY_EXCEL = {
    "1.1": "1.1",
    "1.10": "1.1",
    "7": "7",
    "007": "7",
    "1-2": "2-Jan",
    "2-Jan": "2-Jan",
    "1234567890123456781": "1.23457E+18",
    "1234567890123456782": "1234567890123450000",
    "plain": "plain",
}
AWKWARD_TEXTS = ["=1+1", "'=x", "{=A1}", "https://example.org/a", "<r>a & b</r>", "_x0041_", "a\x01b", "two\nlines"]


def write_data(folder, ids=tuple(SAVED_BY_EXCEL), mended=(), text="x"):
    """These cases are misses, unless their label is mended. Five more have no label."""
    rows = [[case_id, 0.1, int(case_id not in mended), text] for case_id in ids]
    rows += [["caught", 0.9, 1, ""], ["quiet", 0.2, 0, ""]]
    rows += [[f"u{number}", 0.3 + number / 100, "", ""] for number in range(5)]
    write_csv(folder / "d.csv", ["id", "score", "label", "text"], rows)


@pytest.fixture
def start(run, tmp_path):
    """Writes the data, and saves p.misslens."""

    def save_project(*options, **data):
        write_data(tmp_path, **data)
        roles = ["--id", "id", "--score", "score", "--label", "label", "--threshold", "0.5"]
        assert run("evaluate", "d.csv", *roles, *options, "--save-project", "p.misslens").status == 0

    return save_project


@pytest.fixture
def rows(run, start, tmp_path):
    """The rows of a CSV sheet of the misses, by their ids."""
    start()
    run("reviews", "sheet", "p.misslens", "s.csv")
    return {row["id"]: row for row in read_csv(tmp_path / "s.csv")}


@pytest.fixture
def send_back(run, tmp_path):
    def import_rows(*rows):
        write_csv(tmp_path / "back.csv", list(rows[0]), [row.values() for row in rows])
        return run("reviews", "import", "p.misslens", "back.csv")

    return import_rows


def stored_notes(folder):
    reviews_by_key = Project(folder / "p.misslens").journal.by_key
    return {key.text: reviews[-1].note for key, reviews in reviews_by_key.items()}


def misses_after_review(run):
    report = run("evaluate", "p.misslens", "--json").json
    return (report["review"]["counts"] or report["counts"])["fn"]


def without_check(row):
    return {name: cell for name, cell in row.items() if name != CHECK}


def test_the_check_follows_the_released_columns(rows):
    released = ["id", "verdict", "cause", "note", "reviewer", "outcome", "source_id", "score", "label", "text"]
    assert list(rows["7"]) == [*released, "other_causes", CHECK]


def test_respelled_ids_find_their_cases_after_sorting_deleting_and_moving_columns(rows, send_back, tmp_path):
    del rows["plain"]
    filled = [row | {"id": SAVED_BY_EXCEL[case_id], "note": f"on {case_id}"} for case_id, row in rows.items()]
    rearranged = [dict(reversed(row.items())) for row in reversed(filled)]
    assert send_back(*rearranged).out == "Added 8 reviews.\n"
    assert stored_notes(tmp_path) == {case_id: f"on {case_id}" for case_id in rows}
    assert send_back(*filled).out == "Added 0 reviews; 8 already there.\n"


@pytest.mark.parametrize(("sent", "returned"), [("7", "plain"), ("7", "007"), ("1234567890123456781", "1.1")])
def test_a_row_under_another_id_refuses_the_sheet(rows, send_back, tmp_path, sent, returned):
    result = send_back(rows["1-2"] | {"note": "fine"}, rows[sent] | {"id": returned, "note": "astray"})
    assert f"has the id “{returned}”, but was sent as case “{sent}”" in result.refusal
    assert stored_notes(tmp_path) == {}


@pytest.mark.parametrize("change", [str.upper, lambda check: check[:-3], lambda check: "é", lambda check: "12"])
def test_a_changed_check_refuses_the_sheet(rows, send_back, change):
    row = rows["7"]
    assert f"changed {CHECK}" in send_back(row | {"note": "n", CHECK: change(row[CHECK])}).refusal


def test_a_sheet_finds_its_cases_after_another_column_became_the_id(run, send_back, tmp_path):
    write_csv(tmp_path / "d.csv", ["a", "b", "score", "label"], [["x", "y", 0.1, 1], ["y", "x", 0.9, 0]])
    run("evaluate", "d.csv", "--id", "a", "--threshold", "0.5", "--save-project", "p.misslens")
    run("reviews", "sheet", "p.misslens", "s.csv")
    run("evaluate", "d.csv", "--id", "b", "--threshold", "0.5", "--save-project", "p.misslens")
    (row,) = read_csv(tmp_path / "s.csv")
    send_back(row | {"verdict": "label-wrong"})
    assert misses_after_review(run) == 0


@pytest.mark.parametrize("original", ["1.10", "007", "1-2", "1234567890123456781", "1234567890123456782"])
def test_without_a_check_an_id_that_may_be_anothers_is_refused(rows, send_back, tmp_path, original):
    result = send_back({"id": "plain", "note": "fine"}, {"id": SAVED_BY_EXCEL[original], "note": "whose?"})
    assert f"“{SAVED_BY_EXCEL[original]}”, which a spreadsheet may have made out of" in result.refusal
    assert stored_notes(tmp_path) == {}


@pytest.mark.parametrize(("original", "saved"), [("1,000", "1000"), ("(5)", "-5"), ("$5", "5"), ("7%", "0.07")])
def test_without_a_check_an_id_that_may_have_been_an_amount_is_refused(start, send_back, original, saved):
    start(ids=[original, saved])
    assert f"may have made out of “{original}”" in send_back({"id": saved, "note": "whose?"}).refusal


def test_without_a_check_ids_that_can_be_no_others_are_imported(start, send_back, tmp_path):
    ids = ["1.10", "007", "8", "10", "1-2", "2-1", "1234567890123456781", "2020-03-04", "2020-04-03"]
    start(ids=[*ids, "1.1", "7", "1_0", "1234567890123456782"])
    send_back(*({"id": case_id, "note": f"on {case_id}"} for case_id in ids))
    assert stored_notes(tmp_path) == {case_id: f"on {case_id}" for case_id in ids}


def test_a_projects_own_export_is_accepted_though_its_ids_look_alike(run, rows, send_back):
    send_back(rows["1.1"] | {"note": "n"})
    run("report", "p.misslens", "--csv", "out")
    assert run("reviews", "import", "p.misslens", "out/reviews.csv").out.startswith("Added 0 reviews")


@pytest.mark.parametrize("as_returned", [dict, without_check])
def test_a_late_label_wrong_leaves_a_mended_label_alone(run, rows, send_back, tmp_path, as_returned):
    write_data(tmp_path, mended=["plain"])
    assert send_back(as_returned(rows["plain"]) | {"verdict": "label-wrong"}).out == "Added 1 review.\n"
    assert misses_after_review(run) == len(rows) - 1


def test_without_a_check_a_label_cell_that_the_reviewer_corrected_is_not_the_one_shown(run, rows, send_back):
    send_back(without_check(rows["plain"]) | {"verdict": "label-wrong", "label": "0"})
    assert misses_after_review(run) == len(rows) - 1


def test_the_same_verdict_on_the_mended_label_is_a_new_review(run, rows, send_back, tmp_path):
    review = {"verdict": "label-wrong", "reviewer": FIRST_REVIEWER}
    send_back(rows["plain"] | review)
    write_data(tmp_path, mended=["plain"])
    run("reviews", "sheet", "p.misslens", "tn.csv", "--queue", "tn")
    (row,) = [row for row in read_csv(tmp_path / "tn.csv") if row["id"] == "plain"]
    assert send_back(row | review).out == "Added 1 review.\n"
    assert misses_after_review(run) == len(rows)


def test_a_late_verdict_keeps_its_meaning_when_the_other_class_is_made_positive(run, start, rows, send_back):
    start("--positive", "0")
    send_back(rows["plain"] | {"verdict": "label-wrong"})
    assert misses_after_review(run) == 2


def test_the_checks_of_an_audit_do_not_depend_on_the_scores(run, start, tmp_path):
    start()
    run("reviews", "audit", "p.misslens", "first.csv", "--size", "5")
    data = tmp_path / "d.csv"
    data.write_text(data.read_text().replace("0.3", "0.0"))
    run("reviews", "audit", "p.misslens", "second.csv", "--size", "5")
    assert len(read_csv(tmp_path / "first.csv")) == 5
    assert read_csv(tmp_path / "first.csv") == read_csv(tmp_path / "second.csv")


def test_a_workbook_holds_only_text_and_comes_back(run, start, tmp_path):
    start(ids=[*SAVED_BY_EXCEL, *AWKWARD_TEXTS[:5]], text="😀" * 20_000)
    run("reviews", "sheet", "p.misslens", "s.XLSX")
    book = openpyxl.load_workbook(tmp_path / "s.XLSX")
    sheet = book.active
    cells = [cell for row in sheet for cell in row if cell.value is not None]
    assert {(cell.data_type, cell.number_format, cell.hyperlink) for cell in cells} == {("s", "@", None)}
    assert sheet.freeze_panes == "B2"
    assert sheet.column_dimensions["A"].width > len("1234567890123456781")
    assert sheet["K2"].value == "😀" * 16_383 + "…"

    ids = [cell.value for cell in sheet["A"][1:]]
    assert sorted(ids) == sorted([*SAVED_BY_EXCEL, *AWKWARD_TEXTS[:5]])
    for row, case_id in enumerate(ids, 2):
        sheet.cell(row, 4, f"on {case_id}")
    own_sheet = book.create_sheet("Mine")
    for row in (["kind", "count"], ["a", 1], ["b", 2], ["c", 3]):
        own_sheet.append(row)
    book.save(tmp_path / "s.XLSX")
    assert run("reviews", "import", "p.misslens", "s.XLSX").out == f"Added {len(ids)} reviews.\n"
    assert stored_notes(tmp_path) == {case_id: f"on {case_id}" for case_id in ids}


def test_awkward_text_is_read_back_from_a_workbook_as_it_was(run, start, tmp_path):
    from python_calamine import CalamineWorkbook

    start(ids=AWKWARD_TEXTS)
    run("reviews", "sheet", "p.misslens", "s.xlsx")
    _header, *rows = CalamineWorkbook.from_path(tmp_path / "s.xlsx").get_sheet_by_index(0).to_python()
    assert sorted(row[0] for row in rows) == sorted(AWKWARD_TEXTS)


def test_ids_that_became_numbers_in_a_workbook_find_their_cases(run, start, tmp_path):
    ids = ["1.1", "1.10", "007", "1234567890123456781", "1234567890123456782"]
    start(ids=ids)
    run("reviews", "sheet", "p.misslens", "s.xlsx")
    book = openpyxl.load_workbook(tmp_path / "s.xlsx")
    for id_cell, _verdict, _cause, note, *_others in book.active.iter_rows(min_row=2):
        note.value = f"on {id_cell.value}"
        id_cell.value = float(f"{float(id_cell.value):.15g}")
    book.save(tmp_path / "s.xlsx")
    assert run("reviews", "import", "p.misslens", "s.xlsx").out == "Added 5 reviews.\n"
    assert stored_notes(tmp_path) == {case_id: f"on {case_id}" for case_id in ids}


@pytest.mark.parametrize(
    ("command", "verdicts"),
    [
        (["sheet"], "confirmed,label-wrong,unsure,out-of-scope"),
        (["audit", "--size", "3"], "positive,negative,unsure,out-of-scope"),
    ],
)
def test_the_drop_down_fits_the_queue(run, start, tmp_path, command, verdicts):
    start()
    run("reviews", *command, "p.misslens", "s.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "s.xlsx").active
    (drop_down,) = sheet.data_validations.dataValidation
    assert drop_down.formula1 == f'"{verdicts}"'
    assert drop_down.sqref == f"B2:B{sheet.max_row}"


def test_what_a_workbook_cannot_hold_is_refused(run, start, tmp_path, monkeypatch):
    start(ids=["a", "x" * 30_000])
    assert "too long for a workbook" in run("reviews", "sheet", "p.misslens", "s.xlsx").refusal
    monkeypatch.setattr(workbook_sheet, "_MAX_CASES", 1)
    assert "at most 1 of these 2 cases" in run("reviews", "sheet", "p.misslens", "s.xlsx").refusal
    assert sorted(path.name for path in tmp_path.iterdir() if path.is_file()) == ["d.csv", "p.misslens"]


@pytest.mark.parametrize("command", [["sheet"], ["audit", "--size", "3"]])
@pytest.mark.parametrize("name", ["s.csv", "s.xlsx", "unreadable.xlsx"])
def test_a_filled_in_sheet_is_never_overwritten(run, rows, tmp_path, command, name):
    write_csv(tmp_path / "s.csv", list(rows["7"]), [(rows["7"] | {"verdict": "not even valid"}).values()])
    run("reviews", "sheet", "p.misslens", "s.xlsx")
    book = openpyxl.load_workbook(tmp_path / "s.xlsx")
    book.active["D5"] = "a note"
    book.save(tmp_path / "s.xlsx")
    (tmp_path / "unreadable.xlsx").write_bytes(b"\xd0\xcf\x11\xe0 as with a password")

    before = (tmp_path / name).read_bytes()
    assert "may hold someone's work" in run("reviews", *command, "p.misslens", name).refusal
    assert (tmp_path / name).read_bytes() == before
    assert Project(tmp_path / "p.misslens").journal.events("audit") == []


@pytest.mark.parametrize("name", ["s.csv", "s.xlsx"])
def test_a_blank_sheet_is_replaced_even_if_it_has_no_cases(run, start, tmp_path, name):
    start()
    (tmp_path / name).touch()
    for queue, written in [("fn", "9 cases"), ("disputed", "0 cases"), ("tp", "1 case"), ("fn", "9 cases")]:
        assert f"Wrote {written}" in run("reviews", "sheet", "p.misslens", name, "--queue", queue).out


def test_an_audit_and_its_sheet_come_together_or_not_at_all(run, start, tmp_path, monkeypatch):
    start()
    assert "cannot be written" in run("reviews", "audit", "p.misslens", "nowhere/s.xlsx", "--size", "3").refusal
    assert Project(tmp_path / "p.misslens").journal.events("audit") == []

    def refuse(*_arguments):
        raise InputError("The project is read-only.")

    monkeypatch.setattr(Project, "append", refuse)
    assert "read-only" in run("reviews", "audit", "p.misslens", "s.xlsx", "--size", "3").refusal
    assert not (tmp_path / "s.xlsx").exists()


def test_a_bad_row_of_a_workbook_is_named_by_the_number_that_excel_shows(run, start, tmp_path):
    start()
    run("reviews", "sheet", "p.misslens", "s.xlsx")
    book = openpyxl.load_workbook(tmp_path / "s.xlsx")
    book.active["B4"] = "maybe"
    book.save(tmp_path / "s.xlsx")
    assert "row 4, has the verdict “maybe”" in run("reviews", "import", "p.misslens", "s.xlsx").refusal
