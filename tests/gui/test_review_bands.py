"""The slider's second handle, and the card of review bands."""

import threading

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QScrollArea

from misslens.gui.pages.fix import review_card
from misslens.gui.pages.ids import PageId
from misslens.gui.shell.summary.summary_panel import SummaryPanel
from misslens.gui.state import changes, history
from misslens.settings.threshold_value import FLAG_NOTHING
from tests.gui.analyst import LEFT, NO_KEYS, SHIFT, as_the_window


def header_of(analyst):
    return analyst.analysis_view.header


@as_the_window()
def move_handle(analyst, share):
    """Moves the pressed mouse to this share of the slider's length."""
    header = header_of(analyst)
    target = QPoint(round(share * header.slider.width()), header.slider.height() // 2)
    QTest.mouseMove(header.automatic, header.automatic.mapFromParent(target))


def drag_handle(analyst, *shares):
    handle = header_of(analyst).automatic
    QTest.mousePress(handle, LEFT, NO_KEYS)
    for share in shares:
        move_handle(analyst, share)
        analyst.wait()
    QTest.mouseRelease(handle, LEFT, NO_KEYS)
    analyst.wait()


def test_a_drag_is_one_step_and_stops_at_the_threshold(analyst, loans, monkeypatch):
    monkeypatch.setattr(history, "_ONE_GESTURE_SECONDS", 0)
    handle = header_of(analyst).automatic
    assert not handle.isVisible()
    for options, towards_strict in (({}, 1), ({"lower_is_positive": True, "strict": True}, -1)):
        start = round(0.5 + 0.2 * towards_strict, 1)
        analyst.change(threshold=0.5, auto_threshold=start, **options)
        analyst.click(handle)
        assert analyst.workspace.settings.auto_threshold == start

        drag_handle(analyst, 0.5 + 0.3 * towards_strict, 0.5 + 0.45 * towards_strict)
        dragged_to = analyst.workspace.settings.auto_threshold
        assert (dragged_to - 0.5) * towards_strict > 0
        assert abs(handle.geometry().center().x() / handle.parent().width() - (0.5 + 0.45 * towards_strict)) < 0.02
        is_automatic = loans.score < dragged_to if options else loans.score >= dragged_to
        assert analyst.workspace.evaluation.validation.bands["automatic"].total == is_automatic.sum()

        drag_handle(analyst, 0.5 - 0.5 * towards_strict)
        assert analyst.workspace.settings.auto_threshold == analyst.workspace.settings.threshold == 0.5
        assert handle.value() == header_of(analyst).slider.value()
        drag_handle(analyst, 0.5 + 0.5 * towards_strict)
        assert analyst.workspace.settings.auto_threshold is FLAG_NOTHING
        assert handle.isVisible()
        for expected in (0.5, dragged_to, start):
            analyst.workspace.undo()
            analyst.wait()
            assert analyst.workspace.settings.auto_threshold == expected


def test_the_handle_leads_a_slow_evaluation_and_the_latest_move_wins(analyst, loans, monkeypatch):
    analyst.change(auto_threshold=0.7)
    may_go_on = threading.Semaphore(0)
    load = changes._load

    def load_when_allowed(*arguments):
        assert may_go_on.acquire(timeout=30)
        return load(*arguments)

    monkeypatch.setattr(changes, "_load", load_when_allowed)
    handle = header_of(analyst).automatic
    QTest.mousePress(handle, LEFT, NO_KEYS)
    move_handle(analyst, 0.8)
    move_handle(analyst, 0.95)
    place = handle.x()
    assert analyst.workspace.settings.auto_threshold == 0.7

    may_go_on.release()
    analyst.until(lambda: analyst.workspace.settings.auto_threshold != 0.7)
    on_the_way = analyst.workspace.settings.auto_threshold
    assert handle.x() == place
    QTest.mouseRelease(handle, LEFT, NO_KEYS)
    may_go_on.release()
    analyst.wait()
    assert analyst.workspace.settings.auto_threshold > on_the_way
    assert handle.x() == place


def test_the_keys_reach_the_handle_and_step_between_scores(analyst, loans):
    analyst.change(auto_threshold=0.7, held_out_share=0.3)
    header = header_of(analyst)
    header.slider.setFocus()
    analyst.press(Qt.Key.Key_Tab)
    assert header.automatic.hasFocus()
    automatic = analyst.workspace.evaluation.validation.bands["automatic"].total
    analyst.press(Qt.Key.Key_Left)
    assert analyst.workspace.evaluation.validation.bands["automatic"].total > automatic
    assert header.automatic.accessibleDescription().startswith("Act without review when score ≥ 0.69")
    analyst.press(Qt.Key.Key_Right)
    assert analyst.workspace.evaluation.validation.bands["automatic"].total == automatic
    analyst.press(Qt.Key.Key_Home)
    assert analyst.workspace.settings.auto_threshold == 0.5
    analyst.press(Qt.Key.Key_Tab, SHIFT)
    assert header.slider.hasFocus()
    analyst.click("Lock")
    assert not header.automatic.isEnabled()


def test_under_a_pinned_policy_the_left_column_fits_and_folds_its_second_warning(analyst, loans):
    analyst.change(cost_fn_column="amount", cost_fp=15, auto_threshold=0.7, cost_review=2, threshold=0.1, current=0.5)
    analyst.change(also_flag="amount>100")
    panel = analyst.window.findChild(SummaryPanel)
    assert len(panel.warnings.warnings) > 1
    assert panel.warnings.more.text() == f"{len(panel.warnings.warnings) - 1} more…"
    assert panel.findChild(QScrollArea).verticalScrollBar().maximum() == 0


def test_the_card_follows_the_threshold_and_its_counts_open_their_cases(analyst, loans):
    card = analyst.page(PageId.FIX).review
    assert not card.isVisible()
    analyst.change(auto_threshold=0.7, cost_review=2, cost_fn_column="amount")
    assert card.time_link.isVisible()
    assert not card.chart.isVisible()

    analyst.change(review_capacity="2/day")
    analyst.set_threshold("0.45")
    for_review = loans[(loans.score >= 0.45) & (loans.score < 0.7)].sort_values("score", ascending=False, kind="stable")
    place = for_review.groupby("day").cumcount()
    is_bad = for_review.outcome == "bad"
    third = for_review[place == 2]
    saving = third.amount[third.outcome == "bad"].sum() - 2 * len(third)
    caught = (third.outcome == "bad").sum()
    assert card.sentence.text().startswith(f"1 more review a day would catch {caught} more and save {saving:,}, over")
    assert card.chart.plot.chart.series[-1].y[0] == pytest.approx(analyst.workspace.evaluation.outcome.cost.total)
    analyst.pick(card.picker, "By day")
    assert f"peak at {place.max() + 1}" in card.sentence.text()

    automatic = loans[loans.score >= 0.7]
    members = [
        (automatic[automatic.outcome == "bad"], automatic[automatic.outcome == "good"]),
        (for_review[(place < 2) & is_bad], for_review[(place < 2) & ~is_bad]),
        (for_review[(place >= 2) & is_bad], for_review[(place >= 2) & ~is_bad]),
    ]
    for row, band in enumerate(members):
        for column, cases in enumerate(band, start=1):
            analyst.page(PageId.FIX)
            assert analyst.rows(card.table)[row][column] == f"{len(cases):,}"
            analyst.click_cell(card.table, row, column)
            queue = analyst.analysis_view.page(PageId.REVIEW).queue
            assert sorted(case.row for case in queue.cases) == sorted(cases.index)

    analyst.page(PageId.FIX)
    analyst.change(auto_threshold=None, cost_review=None, review_capacity=None)
    assert not card.isVisible()


def test_on_large_data_the_plot_waits_for_a_pause_and_ends_at_the_latest_threshold(analyst, loans, monkeypatch):
    monkeypatch.setattr(review_card, "_MOST_ROWS_TO_FOLLOW_A_DRAG", 0)
    card = analyst.page(PageId.FIX).review
    analyst.change(review_capacity="2/day", threshold=0.7)
    analyst.until(card.chart.isVisible)
    for threshold in (0.6, 0.4):
        analyst.change(threshold=threshold)
    caught = analyst.workspace.evaluation.outcome.counts.tp
    analyst.until(lambda: card.chart.plot.chart.series[-1].y[0] == caught)
    assert card.sentence.text().startswith("1 more review a day would catch")


def test_the_alert_budget_can_be_by_the_day(analyst, loans):
    analyst.choose(header_of(analyst).choose.menu(), "Alert budget")
    analyst.type("2/day")
    analyst.press(Qt.Key.Key_Return)
    assert analyst.dialog is None
    assert 1.8 < analyst.workspace.evaluation.outcome.counts.alerts / loans.day.nunique() <= 2
