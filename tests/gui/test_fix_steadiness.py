"""Trying fixes: the ways to a rule are in sight, and what was aimed at stays under the pointer."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from misslens.gui.pages.breakdown.by_column import ColumnView
from misslens.gui.pages.ids import PageId
from misslens.gui.state import counting
from misslens.gui.state.causes import make_cause_from
from tests.gui.analyst import LEFT, as_the_window, pump


def test_a_cause_has_its_link_and_the_queue_is_whole_again_afterwards(analyst, loans):
    page = analyst.page(PageId.REVIEW)
    with as_the_window():
        make_cause_from(analyst.workspace, "region=south", "fn")
    analyst.wait()
    causes = page.causes.list
    causes.opened.emit(causes.rows[0].cause)
    analyst.wait()
    assert [row.action for row in page.causes.rows] == ["Try as a rule", ""]
    analyst.click(causes.viewport(), causes.action_area(0).center())
    assert analyst.workspace.settings.also_flag == ("region=south",)
    analyst.page(PageId.REVIEW)
    assert len(page.queue.cases) == len(loans.query("outcome == 'bad' and score < 0.5 and region != 'south'"))


def test_the_patterns_do_not_find_the_rules_again(analyst, loans):
    analyst.change(also_flag="region=north", never_flag="amount>800")
    analyst.page(PageId.REVIEW)
    analyst.settle()
    search = analyst.workspace.patterns.search
    assert not [finding for finding in search.findings_of("fp") if "north" in finding.condition]
    assert not [finding for finding in search.findings_of("fn") if "amount" in finding.condition]


def test_entering_a_value_moves_no_button_and_says_why_nothing_is_blocked(analyst, loans):
    analyst.change(cost_fp=20, cost_fn_column="amount")
    page = analyst.page(PageId.FIX)
    analyst.click("+ Act without review above…")
    place = page.policy.buttons.geometry()
    analyst.fill(page.policy.settings["cost_review"].entry, "3", Qt.Key.Key_Return)
    assert page.policy.buttons.geometry() == place
    blocked = next(cells for cells in analyst.rows(page.result.table) if cells[0] == "Good money blocked")
    assert blocked[2] == "0, all reviewed"


def test_the_smallest_window_has_a_usable_slider_and_a_whole_table(analyst, loans):
    options = {"also_flag": "region=south", "auto_threshold": 0.8, "held_out_share": 0.3}
    analyst.change(cost_fp=20, cost_fn_column="amount", threshold=0.5, **options)
    page = analyst.page(PageId.FIX)
    analyst.window.resize(analyst.window.minimumSize())
    analyst.settle()
    header = analyst.analysis_view.header
    place = header.slider.geometry()
    assert place.width() > 250
    QTest.mousePress(header.slider, LEFT, pos=QPoint(100, 10))
    header.field.setText("0.12345678901234567")
    header.field.setModified(True)
    header.refresh()
    pump()
    assert header.slider.geometry() == place
    QTest.mouseRelease(header.slider, LEFT, pos=QPoint(100, 10))
    analyst.click("Lock")
    analyst.settle()
    assert page.result.table.table_spec.heading[-1] == "On held-out"
    assert page.result.table.horizontalScrollBar().maximum() == 0
    table = analyst.page(PageId.BREAKDOWN).findChild(ColumnView).table
    analyst.settle()
    names = [table.table_spec.columns[number].name for number in table.shown_columns]
    assert names[-2:] == ["False alarms", "Cost"]


def test_the_table_stays_in_place_while_an_interval_is_being_counted(analyst, loans, monkeypatch):
    monkeypatch.setattr(counting, "_MOST_STEPS_AT_ONCE", 0)
    analyst.change(cost_fp=20, cost_fn=60, also_flag="region=south", current=0.5, threshold=0.5)
    card = analyst.page(PageId.FIX).result
    analyst.settle()
    assert card.verdict.text().startswith(("Better", "Worse", "Too few"))
    place = card.table.geometry()
    with as_the_window():
        analyst.workspace.change({"threshold": 0.51})
    pump()
    assert "95% interval is …" in card.detail.text()
    assert card.table.geometry() == place
    analyst.settle()
    assert "…" not in card.detail.text()
