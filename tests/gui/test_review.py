import csv

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from misslens.gui.state.causes import rename_cause
from tests.gui import data
from tests.gui.analyst import CTRL, SHIFT

Key = Qt.Key


def shown_ids(analyst, page):
    id_column = page.table.table_spec.heading.index("id")
    return [row[id_column] for row in analyst.rows(page.table)]


def shown_verdicts(analyst, page, row_count):
    """The verdict column of the queue's first rows."""
    return [row[0] for row in analyst.rows(page.table, row_count)]


def give_cause(analyst, cause):
    analyst.type(f"a{cause}")
    analyst.press(Key.Key_Return)


def test_the_detail_shows_every_column_as_text_and_the_price_of_catching(analyst, loans, page):
    analyst.fill(page.search, "EAST", Key.Key_Return)
    analyst.until(lambda: page.queue and page.queue.selection.search)
    east = data.misses(loans, 0.5).query("region == '<b>east</b>'")
    assert set(shown_ids(analyst, page)) == set(east.id)
    analyst.press(Key.Key_End)
    more_false_alarms = data.count_cells(loans, east.score.min())[1] - data.count_cells(loans, 0.5)[1]
    assert f"take {more_false_alarms:,} more false alarms" in page.detail.headline.text()
    assert all(text in page.detail.text.toPlainText() for text in (*loans.columns, "<b>east</b>"))


def test_the_queue_is_filtered_and_sorted_by_any_column(analyst, loans, page):
    analyst.fill(page.search, "amount>500", Key.Key_Return)
    analyst.until(lambda: page.queue and page.queue.selection.search)
    costly_misses = data.misses(loans, 0.5).query("amount > 500")
    analyst.pick(page.order, "By amount")
    assert shown_ids(analyst, page) == list(costly_misses.sort_values("amount", kind="stable").id)
    for expected in (sorted(costly_misses.id), sorted(costly_misses.id, reverse=True)):
        analyst.click_cell(page.table, -1, 2)
        assert shown_ids(analyst, page) == expected


def test_a_correction_asks_why_and_stands_beside_the_imported_counts(analyst, loans, page):
    tp, fp, fn, tn = data.count_cells(loans, 0.5)
    analyst.type("wrepaid in full")
    analyst.press(Key.Key_Return)
    assert page.table.place == 1
    assert analyst.matrix[2] == str(fn)
    assert analyst.analysis_view.summary_panel.matrix.tiles["fn"].aside == f"after review {fn - 1}"
    assert "Only errors were re-reviewed" in analyst.warnings
    analyst.press(Key.Key_Backspace)
    assert "label-wrong; repaid in full" in page.detail.text.toPlainText()
    after = [row[2] for row in analyst.rows(analyst.page("Labels").corrections.table)[:4]]
    assert tuple(after) == data.format_counts((tp, fp, fn - 1, tn + 1))


def test_undo_goes_back_to_the_case_and_redo_restores_it(analyst, page):
    analyst.type("cu")
    analyst.press(Key.Key_Z, CTRL)
    assert shown_verdicts(analyst, page, 2) == ["confirmed", ""]
    assert page.table.place == 1
    analyst.press(Key.Key_Z, CTRL | SHIFT)
    assert shown_verdicts(analyst, page, 2) == ["confirmed", "unsure"]


def test_a_note_stays_with_its_case_when_another_is_clicked(analyst, page):
    analyst.type("efirst case")
    analyst.click_cell(page.table, 3, 2)
    assert shown_verdicts(analyst, page, 4) == ["noted", "", "", ""]
    assert page.verdicts.note.text() == ""


def test_a_selection_is_tagged_at_once_and_causes_merge(analyst, loans, page):
    analyst.click_cell(page.table, 2, 2, SHIFT)
    give_cause(analyst, "thin file")
    give_cause(analyst, "no history")
    rest = str(data.count_cells(loans, 0.5)[2] - 4)
    counts = {row.name: row.errors for row in page.causes.rows}
    assert counts == {"thin file": "3", "no history": "1", "unexplained": rest}
    rename_cause(analyst.workspace, "no history", "thin file")
    assert {row.name: row.errors for row in page.causes.rows} == {"thin file": "4", "unexplained": rest}
    analyst.click(page.causes.list.viewport(), page.causes.list.row_area(0).center())
    assert page.progress.text() == "4 of 4 reviewed"


def test_reviews_survive_a_move_of_the_threshold(analyst, loans, page):
    first = shown_ids(analyst, page)[0]
    analyst.type("c")
    analyst.set_threshold("0.7")
    analyst.settle()
    assert set(shown_ids(analyst, page)) == set(data.misses(loans, 0.7).id)
    assert [row[2] for row in analyst.rows(page.table) if row[0]] == [first]


def test_rows_are_copied_with_their_heading(analyst, page):
    analyst.press(Key.Key_A, CTRL)
    analyst.press(Key.Key_C, CTRL)
    copied = [line.split("\t") for line in QGuiApplication.clipboard().text().splitlines()]
    assert copied == [page.table.table_spec.heading, *analyst.rows(page.table)]


def test_a_colleagues_sheet_conflicts_without_overwriting(analyst, page, picks, tmp_path):
    sheet = tmp_path / "sheet.csv"
    analyst.type("c")
    picks += [sheet] * 3
    analyst.click("Sheet…")
    rows = list(csv.reader(sheet.read_text(encoding="utf-8-sig").splitlines()))
    for row in rows[1:3]:
        row[1], row[4] = "label-wrong", "second-reader"
    with sheet.open("w", newline="") as stream:
        csv.writer(stream).writerows(rows)
    for added in ("Added 2 reviews", "Added 0 reviews"):
        analyst.menu("Import a review sheet")
        assert added in analyst.window.status.currentMessage()
    analyst.pick(page.kind, "Disputed")
    assert [row[0] for row in analyst.rows(page.table)] == ["confirmed | label-wrong"]


def test_two_windows_on_one_project_see_each_others_reviews(analyst, new_analyst, page, tmp_path):
    other = new_analyst()
    other.open(tmp_path / "loans.csv")
    other.click(other.analysis_view.summary_panel.matrix.tiles["fn"])
    other.type("uu")
    analyst.activate()
    analyst.wait()
    assert shown_verdicts(analyst, page, 3) == ["unsure", "unsure", ""]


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
    assert "score" not in page.table.table_spec.heading + page.detail.text.toPlainText().split()
    analyst.type("n" * 38 + "pp")
    analyst.page("Labels")
    assert "40 are reviewed, and 2 proved positive" in panel.words.text()
    assert "The audit puts recall between" in analyst.warnings


def test_raters_without_a_score_get_agreement_and_a_disputed_queue(analyst, tmp_path):
    (tmp_path / "d.csv").write_text("id,a,b\nx1,1,1\nx2,1,0\nx3,0,0\nx4,0,0\n")
    analyst.open(tmp_path / "d.csv", rater=("a", "b"))
    labels = analyst.analysis_view.page("Labels")
    assert "Cohen's kappa 0.500" in labels.raters.words.text()
    analyst.click("Disputed cases")
    assert shown_ids(analyst, analyst.analysis_view.page("Review")) == ["x2"]


def test_search_finds_notes(analyst, page):
    analyst.type("ezebra")
    analyst.press(Key.Key_Return)
    analyst.fill(page.search, "zebra", Key.Key_Return)
    analyst.until(lambda: page.queue and page.queue.selection.search)
    assert page.table.table_spec.size == 1


def test_incidents_sort_by_a_column_of_the_log(analyst):
    analyst.open_sample("Server incidents")
    analyst.set_threshold("none")
    analyst.click(analyst.analysis_view.summary_panel.matrix.tiles["fn"])
    page = analyst.analysis_view.page("Review")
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


def test_a_miss_with_a_wrong_label_is_not_unexplained(analyst, loans, page):
    analyst.click("Pin as current")
    page.setFocus()
    analyst.type("wpaid in full")
    analyst.press(Key.Key_Return)
    misses = data.count_cells(loans, 0.5)[2]
    assert {row.name: row.errors for row in page.causes.rows} == {"(label wrong)": "1", "unexplained": str(misses - 1)}
    matrix = analyst.analysis_view.summary_panel.matrix
    assert matrix.tiles["fn"].aside == f"current {misses}"
    assert f"{misses - 1} missed" in matrix.note.text()
    analyst.click(page.causes.list.viewport(), page.causes.list.row_area(0).center())
    assert page.progress.text() == "1 of 1 reviewed"


def test_a_filter_on_no_column_says_so(analyst, page):
    analyst.fill(page.search, "amuont>900")
    analyst.until(lambda: "no column “amuont”" in page.table.placeholder)
    assert page.table.table_spec.size == 0


def test_the_search_field_stays_usable_in_the_smallest_window(analyst, page):
    analyst.window.resize(analyst.window.minimumSize())
    analyst.settle()
    assert page.search.width() >= page.fontMetrics().horizontalAdvance("amount>900")
    assert page.order.geometry().right() < page.search.x() < page.search.geometry().right() < page.progress.x()
