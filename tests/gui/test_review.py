import csv

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from misslens.gui.state.causes import rename_cause
from misslens.reports.content.report_data import ReportData
from misslens.reports.writers.csv.cases import review_sheet
from tests.gui import data
from tests.gui.analyst import CTRL, SHIFT
from tests.gui.reviewer import cells, click_heading, enter, reviewed_ids, search

Key = Qt.Key


def test_the_detail_shows_every_column_once_as_text_and_the_price_of_catching(analyst, loans, page):
    search(analyst, page, "EAST")
    east = data.misses(loans, 0.5).query("region == '<b>east</b>'")
    assert set(cells(page, "id")) == set(east.id)
    analyst.press(Key.Key_End)
    more_false_alarms = data.count_cells(loans, east.score.min())[1] - data.count_cells(loans, 0.5)[1]
    assert f"take {more_false_alarms:,} more false alarms" in page.detail.standing.text()
    listed = page.detail.text.toPlainText().split()
    differing = [row[:2] for row in analyst.rows(page.detail.differences.table)[1:]]
    said = [*listed, *(text for row in differing for text in row)]
    assert all(said.count(text) == 1 for text in ("id", "day", "rival", "amount", "region", "<b>east</b>"))
    assert page.detail.standing.text().startswith(f"Score {east.score.min():g}.")


def test_the_queue_is_filtered_and_sorted_by_any_column(analyst, loans, page):
    search(analyst, page, "amount>500")
    costly_misses = data.misses(loans, 0.5).query("amount > 500")
    analyst.pick(page.order, "By amount")
    assert cells(page, "id") == list(costly_misses.sort_values("amount", kind="stable").id)
    by_region = list(costly_misses.sort_values("region", kind="stable").id)
    for expected in (by_region, by_region[::-1]):
        click_heading(analyst, page, "region")
        assert cells(page, "id") == expected


def test_a_correction_stands_beside_the_imported_counts(analyst, loans, page):
    tp, fp, fn, tn = data.count_cells(loans, 0.5)
    enter(analyst, "erepaid in full")
    analyst.type("w")
    assert page.table.place == 1
    analyst.page("Threshold")
    assert analyst.matrix[2] == str(fn)
    assert analyst.analysis_view.summary_panel.matrix.tiles["fn"].aside == f"after review {fn - 1}"
    assert "can only flatter" in analyst.warnings
    analyst.page("Review")
    analyst.press(Key.Key_Backspace)
    assert "label wrong; “repaid in full”" in page.detail.text.toPlainText()
    after = [row[2] for row in analyst.rows(analyst.page("Labels").corrections.table)[:4]]
    assert tuple(after) == data.format_counts((tp, fp, fn - 1, tn + 1))


def test_undo_goes_back_to_the_case_and_redo_restores_it(analyst, page):
    analyst.type("cu")
    analyst.press(Key.Key_Z, CTRL)
    assert cells(page, "Verdict")[:2] == ["confirmed", ""]
    assert page.table.place == 1
    analyst.press(Key.Key_Z, CTRL | SHIFT)
    assert cells(page, "Verdict")[:2] == ["confirmed", "unsure"]


def test_a_note_stays_with_its_case_when_another_is_clicked(analyst, page):
    analyst.type("efirst case")
    analyst.click_cell(page.table, 3, 2)
    assert cells(page, "Verdict")[:4] == ["noted", "", "", ""]
    assert page.verdicts.note.text() == ""


def test_a_selection_is_tagged_at_once_and_causes_merge(analyst, loans, page):
    analyst.click_cell(page.table, 2, 2, SHIFT)
    enter(analyst, "athin file")
    analyst.press(Key.Key_Return)
    enter(analyst, "ano history")
    rest = str(data.count_cells(loans, 0.5)[2] - 4)
    counts = {row.name: row.errors for row in page.causes.rows}
    assert counts == {"thin file": "3", "no history": "1", "unexplained": rest}
    rename_cause(analyst.workspace, "no history", "thin file")
    assert {row.name: row.errors for row in page.causes.rows} == {"thin file": "4", "unexplained": rest}
    analyst.click(page.causes.list.viewport(), page.causes.list.row_area(0).center())
    assert page.progress.text() == "4 of 4 reviewed"


def test_reviews_survive_a_move_of_the_threshold(analyst, loans, page):
    first = cells(page, "id")[0]
    analyst.type("c")
    analyst.set_threshold("0.7")
    analyst.settle()
    assert set(cells(page, "id")) == set(data.misses(loans, 0.7).id)
    assert reviewed_ids(page) == [first]


def test_rows_are_copied_with_their_heading(analyst, page):
    analyst.press(Key.Key_A, CTRL)
    analyst.press(Key.Key_C, CTRL)
    copied = [line.split("\t") for line in QGuiApplication.clipboard().text().splitlines()]
    rows = [page.table.table_spec.heading, *analyst.rows(page.table)]
    assert copied == [[row[number] for number in page.table.shown_columns] for row in rows]


def test_a_colleagues_sheet_conflicts_without_overwriting(analyst, page, picks, tmp_path):
    sheet = tmp_path / "sheet.csv"
    analyst.type("c")
    picks += [sheet] * 3
    analyst.click("Export for review…")
    rows = list(csv.reader(sheet.read_text(encoding="utf-8-sig").splitlines()))
    for row in rows[1:3]:
        row[1], row[4] = "label-wrong", "second-reader"
    with sheet.open("w", newline="") as stream:
        csv.writer(stream).writerows(rows)
    for added in ("Added 2 reviews", "Added 0 reviews"):
        analyst.menu("Import a review sheet")
        assert added in analyst.window.status.currentMessage()
    analyst.pick(page.kind, "Disputed")
    assert cells(page, "Verdict") == ["confirmed | label-wrong"]


def test_two_windows_on_one_project_see_each_others_reviews(analyst, new_analyst, page, tmp_path):
    other = new_analyst()
    other.open(tmp_path / "loans.csv")
    other.click(other.analysis_view.summary_panel.matrix.tiles["fn"])
    other.type("uu")
    analyst.activate()
    analyst.wait()
    assert cells(page, "Verdict")[:3] == ["unsure", "unsure", ""]


def test_an_audit_is_blind_and_gives_a_bound(analyst, tmp_path):
    frame = data.write_loans(tmp_path / "alerts.csv")
    frame.assign(outcome=frame.outcome.where(frame.score >= 0.5)).to_csv(tmp_path / "alerts.csv", index=False)
    analyst.open(tmp_path / "alerts.csv", positive="bad")
    assert "recall has no evidence" in analyst.warnings
    panel = analyst.page("Labels").audit
    analyst.fill(panel.sample_size, "40")
    assert "If a random 40 hold no positive" in panel.words.text()
    analyst.click("Draw the sample")
    page = analyst.analysis_view.page("Review")
    in_sight = " ".join([*page.table.table_spec.heading, page.detail.text.toPlainText(), page.search.placeholderText()])
    assert not {"score", "peak"} & set(in_sight.lower().split())
    assert not any(character.isdigit() for character in page.detail.headline.text() + page.detail.standing.text())
    assert not any(part.isVisible() for part in (page.causes, page.order, page.detail.differences.table))
    analyst.type("n" * 38 + "pp")
    analyst.page("Labels")
    assert "2 of 40 reviewed cases in the sample proved positive" in panel.words.text()
    assert "The audit puts recall between" in analyst.warnings
    note = analyst.page("Labels").corrections.note.text()
    assert note.startswith("This table leaves out any misses that still have no label.")
    assert "≈ marks a rough interval" in note


def test_raters_without_a_score_get_agreement_and_a_disputed_queue(analyst, tmp_path):
    (tmp_path / "d.csv").write_text("id,a,b\nx1,1,1\nx2,1,0\nx3,0,0\nx4,0,0\n")
    analyst.open(tmp_path / "d.csv", rater=("a", "b"))
    labels = analyst.analysis_view.page("Labels")
    assert "Cohen's kappa 0.500" in labels.raters.words.text()
    analyst.click("Disputed cases")
    assert cells(analyst.analysis_view.page("Review"), "id") == ["x2"]


def test_search_finds_notes(analyst, page):
    analyst.type("ezebra")
    analyst.press(Key.Key_Return)
    search(analyst, page, "zebra")
    assert page.table.table_spec.size == 1


def test_incidents_sort_by_a_column_of_the_log(analyst):
    analyst.open_sample("Server incidents")
    analyst.set_threshold("none")
    page = analyst.open_cases("fn")
    severity_column = page.table.table_spec.heading.index("severity")
    page.table.sort_by(severity_column)
    analyst.wait()
    values = [row[severity_column] for row in analyst.rows(page.table)]
    assert values == sorted(values)


def test_an_audit_is_blind_whatever_the_case_of_the_name(analyst, tmp_path):
    options = {"score": "risk", "compare": "OTHER"}
    frame = data.write_loans(tmp_path / "d.csv")
    frame = frame.assign(outcome=frame.outcome.where(frame.score >= 0.5))
    frame.rename(columns={"score": "risk", "rival": "other"}).to_csv(tmp_path / "d.csv", index=False)
    analyst.open(tmp_path / "d.csv", **data.ROLES | options)
    analyst.page("Labels")
    analyst.click("Draw the sample")
    assert not {name.lower() for name in options.values()} & set(
        analyst.analysis_view.page("Review").table.table_spec.heading
    )


def test_an_audit_and_its_sheet_hide_whatever_else_tells_the_score(analyst, tmp_path):
    frame = data.write_loans(tmp_path / "d.csv")
    frame["outcome"] = frame.outcome.where(frame.score >= 0.5)
    frame["acme"] = 1000 * frame.score
    frame["rationale"] = [f"The model gave this loan a value of {score}" for score in frame.score]
    frame["extra"] = [f'{{"name": "fraud model", "score": {score}}}' for score in frame.score]
    frame.to_csv(tmp_path / "d.csv", index=False)
    analyst.open(tmp_path / "d.csv", **data.ROLES)
    analyst.page("Labels")
    analyst.click("Draw the sample")
    queue = analyst.analysis_view.page("Review").queue
    report = ReportData.of(analyst.workspace.analysis, analyst.workspace.evaluation)
    for names in ([cell.name for cell in queue.source_of(0)], next(review_sheet(report, queue.cases, blind=True))):
        assert "amount" in names
        assert not {"score", "acme", "rationale", "extra"} & set(names)


def test_a_miss_with_a_wrong_label_is_not_unexplained(analyst, loans, page):
    analyst.click("Pin as current")
    analyst.type("w")
    misses = data.count_cells(loans, 0.5)[2]
    assert {row.name: row.errors for row in page.causes.rows} == {"(label wrong)": "1", "unexplained": str(misses - 1)}
    analyst.page("Threshold")
    matrix = analyst.analysis_view.summary_panel.matrix
    assert matrix.tiles["fn"].aside == f"current {misses}"
    assert f"{misses - 1} missed" in matrix.note.text()
    analyst.page("Review")
    analyst.click(page.causes.list.viewport(), page.causes.list.row_area(0).center())
    assert page.progress.text() == "1 of 1 reviewed"


def test_the_page_stays_usable_in_the_smallest_window(analyst, page):
    analyst.window.resize(analyst.window.minimumSize())
    analyst.settle()
    assert page.search.width() >= page.fontMetrics().horizontalAdvance("amount>900")
    assert page.table.horizontalScrollBar().maximum() == 0
    for button in (*page.verdicts.verdicts.values(), page.verdicts.next_button):
        if button.isVisible():
            assert button.visibleRegion().boundingRect().size().width() >= button.sizeHint().width()
