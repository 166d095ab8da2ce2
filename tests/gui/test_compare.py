"""The Compare page."""

from PySide6.QtCore import Qt

from misslens.gui.pages.ids import PageId
from tests.gui import data
from tests.gui.reviewer import cells

Key = Qt.Key


def compared_counts(analyst, panel):
    """The four counts in the second column of figures of a panel that sets two results side by side."""
    return tuple(row[2] for row in analyst.rows(panel.table)[:4])


def test_a_pinned_threshold_leads_to_the_newly_missed(analyst, loans):
    analyst.click("Pin as current")
    analyst.set_threshold("0.6")
    tile = analyst.analysis_view.summary_panel.matrix.tiles["tp"]
    assert tile.aside == f"current {data.count_cells(loans, 0.5).tp}"
    analyst.click("Newly missed")
    listed = set(cells(analyst.analysis_view.page(PageId.REVIEW), "id"))
    assert listed == set(data.misses(loans, 0.6).id) - set(data.misses(loans, 0.5).id)


def test_held_out_results_wait_for_the_lock_and_each_try_is_counted(analyst, loans):
    analyst.click("Lock")
    analyst.fill(analyst.dialog.form.controls["held_out_from"], "2025-04-01", Key.Key_Return)
    is_late = loans.day >= "2025-04-01"
    page = analyst.analysis_view.page(PageId.THRESHOLD)
    panel = page.panels["Held-out"]
    analyst.tab(page.details, "Held-out")
    assert analyst.matrix == data.format_counts(data.count_cells(loans[~is_late], 0.5))
    assert not panel.table.isVisible()
    analyst.click("Lock")
    assert compared_counts(analyst, panel) == data.format_counts(data.count_cells(loans[is_late], 0.5))
    analyst.drag(page.cost, (0.5, 100), (0.7, 100))
    assert "locked" in analyst.banner
    assert analyst.analysis_view.header.field.text() == "0.5"
    analyst.click("Unlock")
    analyst.set_threshold("0.6")
    assert not panel.table.isVisible()
    analyst.click("Lock")
    assert "2 thresholds were tried" in panel.words.text()


def test_a_second_detector_gets_its_paired_tests(analyst, loans):
    analyst.menu("Second detector")
    analyst.pick(analyst.dialog.form.controls["compare"], "rival")
    analyst.fill(analyst.dialog.form.controls["compare_threshold"], "0.5", Key.Key_Return)
    analyst.settle()
    panel = analyst.analysis_view.page(PageId.THRESHOLD).panels["Second detector"]
    assert compared_counts(analyst, panel) == data.format_counts(data.count_cells(loans, 0.5, "rival"))
    assert "McNemar" in panel.words.text()
    analyst.click("Only the second catches")
    listed = set(cells(analyst.analysis_view.page(PageId.REVIEW), "id"))
    assert listed == set(data.misses(loans, 0.5).query("rival >= 0.5").id)


def test_the_second_detector_raises_no_false_alarm_that_catches_nothing(analyst, tmp_path):
    rows = "0.9,0.9,1", "0.8,0.5,0", "0.7,0.4,0", "0.1,0.3,0", "0.2,0.1,1"
    (tmp_path / "d.csv").write_text("\n".join(["score,rival,label", *rows]))
    analyst.open(tmp_path / "d.csv", score="score", compare="rival")
    second = analyst.workspace.evaluation.comparison.second
    assert analyst.matrix[:2] == ("1", "2")
    assert second.threshold == 0.9
    assert second.outcome.counts.cells == (1, 0, 1, 3)
