"""The queue: its columns, its order, and what a search can become."""

import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from misslens.gui.pages.ids import PageId
from misslens.gui.pages.review.case_record import CaseRecord
from misslens.gui.pages.review.queues.queue import NamedText
from misslens.reports.content.words.score_format import score_format
from misslens.settings.threshold_value import FLAG_NOTHING
from tests.gui import data
from tests.gui.analyst import LEFT, NO_KEYS, SHIFT
from tests.gui.reviewer import cells, click_heading, enter, marks, reviewed_ids, search, shown_headings, texts_of

Key = Qt.Key


def tick_columns(analyst, page, *names):
    QTest.mouseClick(page.queue_card.columns_button, LEFT)
    menu = QApplication.activePopupWidget()
    for action in menu.actions():
        if action.text() in names:
            QTest.mouseClick(menu, LEFT, NO_KEYS, menu.actionGeometry(action).center())
    menu.close()
    analyst.wait()


def test_the_columns_that_tell_come_first_and_the_project_remembers_others(analyst, loans, page, tmp_path):
    assert shown_headings(page)[:3] == ["", "Score", "region"]
    assert not {"Cost", "Cause", "Verdict", "rival", "outcome"} & set(shown_headings(page))
    analyst.change(cost_fn_column="amount")
    enter(analyst, "athin file")
    assert shown_headings(page)[:4] == ["", "Cost", "Score", "region"]
    assert shown_headings(page)[-1] == "Cause"
    assert page.table.horizontalScrollBar().maximum() == 0

    misses = data.misses(loans, 0.5)
    assert page.detail.headline.text() == f"Missed · costs {misses.amount.max()}"
    click_heading(analyst, page, "Cost")
    assert list(map(int, cells(page, "Cost"))) == sorted(misses.amount)
    for descending in (False, True):
        click_heading(analyst, page, "Score")
        assert list(map(float, cells(page, "Score"))) == sorted(misses.score, reverse=descending)
    click_heading(analyst, page, "Cause")
    assert cells(page, "Cause")[:2] == ["thin file", ""]
    analyst.pick(page.order, "Unreviewed first")
    assert marks(page)[-2:] == ["", "✓"]

    tick_columns(analyst, page, "rival", "region")
    chosen = shown_headings(page)
    assert "rival" in chosen
    assert "region" not in chosen
    page.table.horizontalHeader().resizeSection(1, 77)
    analyst.menu("Close")
    analyst.open(tmp_path / "loans.csv")
    page = analyst.page(PageId.REVIEW)
    assert shown_headings(page) == chosen
    assert page.table.columnWidth(1) == 77


def test_a_mistake_keeps_the_list_and_a_search_becomes_a_cause_or_a_slice(analyst, loans, page):
    south = data.misses(loans, 0.5).query("region == 'south' and amount > 500")
    search(analyst, page, "region=south and amount>500")
    assert set(cells(page, "id")) == set(south.id)
    search(analyst, page, "amuont>900")
    assert "“amount”" in page.search.problem
    assert page.search.hasFocus()
    assert set(cells(page, "id")) == set(south.id)
    assert texts_of(page.queue_card.narrowing) == []

    search(analyst, page, "region=south and amount>500")
    analyst.click(page.queue_card.narrowing.widgets[0])
    (cause,) = page.queue.review_index.journal.causes()
    assert cells(page, "Cause") == [f"rule: {cause}"] * len(south)
    assert not any(marks(page))
    analyst.click(page.verdicts.chips.widgets[0])
    assert cells(page, "Cause")[:2] == ["", f"rule: {cause}"]

    search(analyst, page, "nort")
    analyst.click(page.queue_card.narrowing.widgets[1])
    assert analyst.workspace.settings.slice == ("region~nort",)


def test_pictures_start_as_a_grid_and_text_takes_the_spare_width(analyst, tmp_path):
    frame = data.write_loans(tmp_path / "d.csv", rows=200)
    picture = QImage(4, 4, QImage.Format.Format_RGB32)
    picture.fill(0)
    picture.save(str(tmp_path / "scan.png"))
    texts = [f"the applicant wrote {number} words about why the loan was needed" for number in range(len(frame))]
    frame.assign(image="scan.png", text=texts).to_csv(tmp_path / "d.csv", index=False)
    analyst.open(tmp_path / "d.csv", **data.ROLES)
    page = analyst.page(PageId.REVIEW)
    assert page.queue_card.grid.hasFocus()
    analyst.type("c")
    analyst.press(Key.Key_Right)
    analyst.click("List")
    analyst.type("x")
    assert marks(page)[:4] == ["✓", "", "–", ""]

    widths = {name: page.table.columnWidth(page.table.table_spec.heading.index(name)) for name in shown_headings(page)}
    assert max(widths, key=widths.get) == "text"
    assert sum(widths.values()) == page.table.viewport().width()
    assert "applicant" not in page.detail.text.toPlainText()


def test_a_case_with_many_columns_shows_the_rest_on_request(qtbot):
    record = CaseRecord()
    qtbot.addWidget(record)
    record.show_sections({"Details": [NamedText(f"column{number}", "<b>") for number in range(60)]})
    record.show()
    assert record.toPlainText().count("<b>") == 50
    link_point = record.cursorRect(record.document().find("Show 10")).center()
    QTest.mouseClick(record.viewport(), LEFT, NO_KEYS, link_point)
    assert record.toPlainText().count("<b>") == 60


@pytest.mark.parametrize(
    ("scores", "threshold", "expected"),
    [
        ([0.011234, 0.45, None], 0.5, ["0.011", "0.450", ""]),
        ([0.49996, 0.1001], 0.5, ["0.499", "0.100"]),
        ([0.4004, 0.1001, 0.40041], 0.4004, ["0.4004", "0.100", "0.401"]),
        ([0.99991, 0.99912], FLAG_NOTHING, ["0.99991", "0.99912"]),
        ([3, 250], 300, ["3", "250"]),
        ([1e-12, 3e-9, float("inf")], 1, ["1e-12", "3e-09", "inf"]),
    ],
)
def test_scores_line_up_and_never_seem_to_reach_a_threshold_that_they_miss(scores, threshold, expected):
    assert list(map(score_format(scores, threshold), scores)) == expected


def test_a_queue_of_large_data_is_worked_before_its_telling_columns_come(analyst, loans, monkeypatch):
    release = threading.Event()

    def slow_telling_columns(*_):
        assert release.wait(60)
        return ["region"]

    monkeypatch.setattr("misslens.gui.pages.review.page.MOST_ROWS_TO_WAIT_FOR", 10)
    monkeypatch.setattr("misslens.gui.pages.review.page.telling_columns", slow_telling_columns)
    analyst.analysis_view.turn_to("Review")
    page = analyst.analysis_view.page("Review")
    analyst.until(lambda: page.queue is not None)
    order = cells(page, "id")
    QTest.keyClick(page.table, Qt.Key.Key_C)
    QTest.keyClick(page.table, Qt.Key.Key_Down, SHIFT)
    release.set()
    analyst.settle()
    assert page.queue.telling_names == ["region"]
    assert "region" in shown_headings(page)
    assert list(page.table.selected()) == [1, 2]
    analyst.type("u")
    assert reviewed_ids(page) == order[:3]
