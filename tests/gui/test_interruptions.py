"""What happens when one thing interrupts another: typing, jobs, dialogs, locks and second windows."""

import threading
from contextlib import contextmanager

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from misslens.core.progress import report_progress
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.ids import PageId
from misslens.gui.state import changes, exporter
from misslens.project.store import Project
from misslens.review.identity.row_finder import RowFinder
from tests.gui import data
from tests.gui.analyst import CTRL, LEFT, as_the_window, pump
from tests.gui.reviewer import reviewed_ids

Key = Qt.Key
LONGEST_HOLD_SECONDS = 20


@contextmanager
def held_worker(monkeypatch, module=changes, name="_load"):
    """Holds the worker that calls this function until the block ends, as a large file would."""
    gate = threading.Event()
    function = getattr(module, name)

    def wait_then_call(*arguments):
        gate.wait(LONGEST_HOLD_SECONDS)
        # This raises if the job was cancelled meanwhile.
        report_progress()
        return function(*arguments)

    monkeypatch.setattr(module, name, wait_then_call)
    try:
        with as_the_window():
            yield
    finally:
        gate.set()


def saved_notes(path):
    """The notes in a project's file, by the id of their case."""
    journal = Project(path).journal
    notes = {}
    for key in journal.by_key:
        for review in journal.standing([key]):
            if review.note:
                notes[review.key.text] = review.note
    return notes


def shown_id(page):
    return dict(page.queue.source_of(page.table.place))["id"]


def test_a_note_after_a_clicked_verdict_goes_to_the_case_shown(analyst, page, tmp_path):
    first = shown_id(page)
    analyst.type("efirst")
    analyst.click(page.verdicts.verdicts["confirmed"])
    second = shown_id(page)
    analyst.click(page.verdicts.note)
    analyst.type("second")
    analyst.press(Key.Key_Return)
    assert saved_notes(tmp_path / "loans.misslens") == {first: "first", second: "second"}


def test_a_note_after_a_requeue_goes_to_the_case_shown(analyst, page, tmp_path):
    first = shown_id(page)
    analyst.type("e")
    analyst.menu("Lower the threshold")
    analyst.menu("Lower the threshold")
    analyst.settle()
    second = shown_id(page)
    assert second != first
    analyst.type("mine")
    analyst.press(Key.Key_Return)
    assert saved_notes(tmp_path / "loans.misslens") == {second: "mine"}


def test_a_note_being_typed_keeps_its_case_over_a_reload(analyst, loans, page, tmp_path):
    first = shown_id(page)
    analyst.type("emine")
    loans[::-1].to_csv(tmp_path / "loans.csv", index=False)
    analyst.press(Key.Key_F5)
    assert saved_notes(tmp_path / "loans.misslens") == {first: "mine"}


def test_a_note_being_typed_does_not_land_in_the_next_file(analyst, page, tmp_path):
    first = shown_id(page)
    data.write_loans(tmp_path / "other.csv", seed=1)
    analyst.type("emine")
    analyst.open(tmp_path / "other.csv", **data.ROLES)
    assert saved_notes(tmp_path / "loans.misslens") == {first: "mine"}
    assert saved_notes(tmp_path / "other.misslens") == {}


def test_a_note_being_typed_survives_close(analyst, page, tmp_path):
    first = shown_id(page)
    analyst.type("emine")
    analyst.menu("Close")
    assert saved_notes(tmp_path / "loans.misslens") == {first: "mine"}


def test_a_note_being_typed_survives_quitting_during_a_job(analyst, page, tmp_path, monkeypatch):
    first = shown_id(page)
    analyst.type("emine")
    with held_worker(monkeypatch):
        analyst.workspace.change({"cost_fn": 5})
    analyst.window.close()
    assert saved_notes(tmp_path / "loans.misslens") == {first: "mine"}


def test_a_verdict_goes_to_the_case_shown_after_ctrl_click(analyst, page):
    analyst.click_cell(page.table, 3, 2, CTRL)
    analyst.click_cell(page.table, 3, 2, CTRL)
    shown = shown_id(page)
    assert shown in page.detail.text.toPlainText()
    analyst.type("c")
    assert reviewed_ids(page) == [shown]


def test_the_queue_follows_a_threshold_moved_on_another_page(analyst, loans, page):
    analyst.page(PageId.THRESHOLD)
    analyst.set_threshold("0.3")
    analyst.settle()
    analyst.page(PageId.REVIEW)
    analyst.settle()
    assert page.table.table_spec.size == len(data.misses(loans, 0.3))


def test_export_keeps_a_cost_typed_just_before(analyst, loans, tmp_path):
    analyst.analysis_view.summary_panel.costs["cost_fn"].setFocus()
    analyst.type("10")
    analyst.click("Export report")
    analyst.click(analyst.dialog.as_pdf)
    analyst.click(analyst.dialog.as_csv)
    analyst.click(analyst.dialog.ok)
    assert analyst.workspace.settings.cost_fn == 10


def test_the_data_dialog_keeps_a_cost_typed_just_before(analyst, loans):
    analyst.analysis_view.summary_panel.costs["cost_fn"].setFocus()
    analyst.type("10")
    analyst.click("Data")
    analyst.click(analyst.dialog.ok)
    assert analyst.workspace.settings.cost_fn == 10


def test_export_keeps_a_threshold_typed_just_before(analyst, loans):
    analyst.fill(analyst.analysis_view.header.field, "0.7", Key.Key_End)
    analyst.press(Key.Key_E, CTRL)
    assert analyst.workspace.evaluation.threshold == 0.7
    analyst.click(analyst.dialog.as_pdf)
    analyst.click(analyst.dialog.as_csv)
    analyst.click(analyst.dialog.ok)
    assert analyst.workspace.evaluation.threshold == 0.7


@pytest.mark.parametrize("then", ["cancel", "quit"])
def test_a_drag_during_a_job_leaves_a_project_that_opens(analyst, loans, tmp_path, monkeypatch, then):
    analyst.click("Go to fewest errors")
    with held_worker(monkeypatch):
        analyst.workspace.change({"slice": ("region",)})
        for _ in range(2):
            QTest.keyClick(analyst.analysis_view.header.slider, Key.Key_Left)
        if then == "cancel":
            QTest.keyClick(analyst.window, Key.Key_Escape)
    if then == "cancel":
        analyst.settle()
    else:
        analyst.window.close()
    saved = Project(tmp_path / "loans.misslens").settings
    assert saved.choose is None
    assert saved.threshold == analyst.workspace.evaluation.threshold


def test_another_split_under_the_lock_is_refused(analyst, tmp_path):
    data.write_loans(tmp_path / "d.csv")
    analyst.open(tmp_path / "d.csv", **data.ROLES, held_out_share=0.3, threshold=0.5)
    analyst.click("Lock")
    before = analyst.workspace.evaluation.settings
    analyst.change(seed=1)
    assert "locked" in analyst.banner
    assert analyst.workspace.evaluation.settings == before


def test_undo_under_the_lock_does_not_show_held_out_rows_at_other_thresholds(analyst, loans):
    analyst.set_threshold("0.5")
    analyst.change(held_out_from="2025-04-01", time="day")
    analyst.click("Lock")
    analyst.menu("Undo")
    analyst.change(threshold=0.7)
    evaluation = analyst.workspace.evaluation
    assert evaluation.threshold == 0.5
    assert evaluation.settings.has_held_out


def test_a_second_window_does_not_save_its_threshold_over_a_lock(analyst, new_analyst, tmp_path):
    data.write_loans(tmp_path / "d.csv")
    analyst.open(tmp_path / "d.csv", **data.ROLES, held_out_share=0.3, threshold=0.5)
    analyst.settle()
    other = new_analyst()
    other.open(tmp_path / "d.csv")
    other.set_threshold("0.6")
    other.click("Lock")
    other.settle()
    other.close()
    analyst.activate()
    analyst.settle()
    assert Project(tmp_path / "d.misslens").settings.threshold == 0.6


def test_held_out_rows_stay_out_of_the_reviewed_queue(analyst, loans, page):
    analyst.type("c" * 12)
    analyst.change(held_out_share=0.5)
    analyst.settle()
    analyst.pick(page.kind, "Reviewed")
    assert analyst.workspace.evaluation.split.included[[case.row for case in page.queue.cases]].all()


def test_escape_on_a_banner_leaves_the_export_running(analyst, loans, tmp_path, monkeypatch):
    analyst.click("Export report")
    analyst.click(analyst.dialog.as_pdf)
    analyst.click(analyst.dialog.as_csv)
    with held_worker(monkeypatch, exporter, "export_report"):
        QTest.mouseClick(analyst.dialog.ok, LEFT)
        analyst.workspace.change({"threshold": "abc"})
        assert analyst.banner
        QTest.keyClick(analyst.window, Key.Key_Escape)
    analyst.wait()
    assert (tmp_path / "loans-report" / "summary.csv").exists()


def test_cancelling_a_dialog_leaves_the_export_running(analyst, loans, tmp_path, monkeypatch):
    analyst.click("Export report")
    analyst.click(analyst.dialog.as_pdf)
    analyst.click(analyst.dialog.as_csv)
    with held_worker(monkeypatch, exporter, "export_report"), held_worker(monkeypatch):
        QTest.mouseClick(analyst.dialog.ok, LEFT)
        analyst.workspace.dialog_wanted.emit(DialogId.COSTS)
        analyst.dialog.form.edited.emit({"cost_fn": 3})
        QTest.mouseClick(analyst.dialog.ok, LEFT)
        analyst.dialog.reject()
    analyst.wait()
    assert (tmp_path / "loans-report" / "summary.csv").exists()


def test_undo_during_a_job_takes_back_only_that_change(analyst, loans, monkeypatch):
    analyst.set_threshold("0.7")
    with held_worker(monkeypatch):
        analyst.workspace.change({"cost_fn": 5})
        analyst.workspace.undo()
    analyst.wait()
    assert analyst.workspace.evaluation.threshold == 0.7


def test_a_note_typed_while_the_cases_are_read_again_is_kept(analyst, page, tmp_path, monkeypatch):
    first = shown_id(page)
    with held_worker(monkeypatch):
        analyst.workspace.change({"cost_fn_column": "amount"})
        QTest.keyClick(page.table, "e")
        QTest.keyClicks(page.verdicts.note, "mine")
        QTest.keyClick(page.verdicts.note, Key.Key_Return)
        QTest.keyClick(page.table, Key.Key_Down)
        assert shown_id(page) != first
        assert page.verdicts.note.text() == ""
    analyst.settle()
    assert saved_notes(tmp_path / "loans.misslens") == {first: "mine"}
    assert len(analyst.workspace.analysis.review_index.reviews) == 1


def test_another_windows_reviews_are_looked_up_off_the_gui_thread(analyst, new_analyst, page, tmp_path, monkeypatch):
    other = new_analyst()
    other.open(tmp_path / "loans.csv")
    other.click(other.analysis_view.summary_panel.matrix.tiles["fn"])
    other.type("u")
    threads = []
    look_up = RowFinder.find_rows

    def note_thread_and_look_up(*arguments):
        threads.append(threading.current_thread())
        return look_up(*arguments)

    monkeypatch.setattr(RowFinder, "find_rows", note_thread_and_look_up)
    analyst.activate()
    analyst.wait()
    assert threads
    assert threading.main_thread() not in threads


def test_the_timeline_recovers_from_a_cancel(analyst, monkeypatch):
    from misslens.gui.pages import timeline

    analyst.open_sample("Server incidents")
    with held_worker(monkeypatch, timeline, "TimelineChart"):
        analyst.analysis_view.turn_to(PageId.INCIDENTS)
        pump()
        QTest.keyClick(analyst.window, Key.Key_Escape)
    analyst.page(PageId.THRESHOLD)
    page = analyst.page(PageId.INCIDENTS)
    analyst.set_threshold("0.6")
    analyst.settle()
    assert page.timeline.chart.plot.chart is not None
