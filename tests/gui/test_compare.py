"""The Compare page."""

from PySide6.QtCore import Qt

from misslens.gui.pages.ids import PageId
from tests.gui import data
from tests.gui.reviewer import cells

Key = Qt.Key


def rows_by_title(analyst, page):
    return {title: cells for title, *cells in analyst.rows(page.shown_source.summary.table)}


def compared_counts(analyst, page):
    """The four counts of the second of the two results."""
    rows = rows_by_title(analyst, page)
    return tuple(rows[title][1] for title in ("Caught", "False alarms", "Missed", "Rightly ignored"))


def listed_ids(analyst):
    return set(cells(analyst.analysis_view.page(PageId.REVIEW), "id"))


def test_a_pinned_threshold_gets_its_verdict_and_leads_to_the_newly_missed(analyst, loans):
    page = analyst.page(PageId.COMPARE)
    assert not any(source.result.isVisible() for source in page.sources)
    analyst.click("Pin this threshold")
    analyst.set_threshold("0.6")
    before = data.count_cells(loans, 0.5)
    after = data.count_cells(loans, 0.6)
    lost = before.tp - after.tp
    spared = before.fp - after.fp
    assert (
        f"catches {lost} fewer than the current threshold, with {spared} fewer false alarms"
        in page.shown_source.summary.verdict.text()
    )
    assert compared_counts(analyst, page) == data.format_counts(after)
    assert "Cost" not in rows_by_title(analyst, page)

    analyst.change(cost_fn=10, cost_fp=1)
    assert f"costs {10 * lost - spared:,} more than the current threshold" in page.shown_source.summary.verdict.text()
    rows = rows_by_title(analyst, page)
    assert rows["Missed"] == [str(before.fn), str(after.fn), f"+{lost}"]
    analyst.click_cell(page.shown_source.summary.table, list(rows).index("Missed"), 3)
    assert listed_ids(analyst) == set(data.misses(loans, 0.6).id) - set(data.misses(loans, 0.5).id)

    analyst.page(PageId.COMPARE)
    analyst.click("Remove")
    assert analyst.workspace.settings.current is None
    assert not any(source.result.isVisible() for source in page.sources)


def test_held_out_results_wait_for_the_lock_and_each_try_is_counted(analyst, loans):
    page = analyst.page(PageId.COMPARE)
    analyst.click("Hold out 30%")
    assert analyst.workspace.settings.held_out_share == 0.3
    analyst.click("Change…")
    analyst.fill(analyst.dialog.form.controls["held_out_from"], "2025-04-01", Key.Key_Return)
    is_late = loans.day >= "2025-04-01"
    assert analyst.matrix == data.format_counts(data.count_cells(loans[~is_late], 0.5))
    assert {(held_out, difference) for _, _, held_out, difference in analyst.rows(page.shown_source.summary.table)} == {
        ("hidden", "")
    }
    analyst.click("Lock and reveal")
    assert compared_counts(analyst, page) == data.format_counts(data.count_cells(loans[is_late], 0.5))

    threshold_page = analyst.page(PageId.THRESHOLD)
    analyst.drag(threshold_page.cost, (0.5, 100), (0.7, 100))
    assert "locked" in analyst.banner
    assert analyst.analysis_view.header.field.text() == "0.5"
    analyst.click("Unlock")
    analyst.set_threshold("0.6")
    analyst.click("Lock")
    assert page.shown_source.summary.table.isVisible()
    assert "2 thresholds were tried" in page.shown_source.summary.detail.text()


def test_the_switch_keeps_each_comparison_and_offers_the_others(analyst, loans):
    analyst.change(current=0.4)
    page = analyst.page(PageId.COMPARE)
    analyst.click("+ Compare with…")
    assert not any(source.result.isVisible() for source in page.sources)
    analyst.click("Hold out 30%")
    assert page.shown_source.summary.table.table_spec.heading[1:3] == ["Validation", "Held-out"]
    analyst.click("Current threshold")
    assert rows_by_title(analyst, page)["Threshold"] == ["0.4", "0.5", ""]


def test_the_second_detector_raises_as_many_alerts_whatever_the_labels(analyst, tmp_path):
    rows = "0.9,0.9,1", "0.8,0.5,0", "0.7,0.4,0", "0.1,0.3,0", "0.2,0.1,1"
    (tmp_path / "d.csv").write_text("\n".join(["score,rival,label", *rows]))
    analyst.open(tmp_path / "d.csv", score="score", compare="rival")
    second = analyst.workspace.evaluation.comparison.second
    assert analyst.matrix[:2] == ("1", "2")
    assert second.threshold == 0.4
    assert second.outcome.counts.cells == (1, 2, 1, 1)
