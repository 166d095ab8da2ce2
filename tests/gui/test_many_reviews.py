"""Reviews of many cases, which a job saves while the window goes on."""

import sqlite3
import threading

import pytest
from PySide6.QtTest import QTest

from misslens.gui.state import journal_keeper
from misslens.gui.state.history import SettingsStep
from misslens.project import project_file
from misslens.project.store import Project
from tests.gui.analyst import pump

MISSES = 30
SELECTED = 20


@pytest.fixture
def page(analyst, tmp_path, monkeypatch):
    monkeypatch.setattr(journal_keeper, "MOST_CASES_AT_ONCE", 5)
    rows = [f"m{row},1,0.{row + 10}" for row in range(MISSES)] + ["a,1,0.9", "b,0,0.1", "c,0,0.2"]
    path = tmp_path / "scores.csv"
    path.write_text("\n".join(["id,label,score", *rows]))
    analyst.open(path, label="label", score="score", id="id", threshold=0.5)
    page = analyst.open_cases("fn")
    page.table.go_to(0)
    page.table.go_to(SELECTED - 1, extend=True)
    return page


def verdicts_on_disk(analyst):
    journal = Project(analyst.workspace.analysis.project.path).journal
    return sorted(review.verdict for key in journal.by_key for review in journal.standing([key]))


def test_the_window_draws_while_many_are_saved_and_keeps_the_order_of_actions(analyst, page, monkeypatch):
    review_index = analyst.workspace.analysis.review_index
    summarise = review_index._summarise
    is_midway = threading.Event()
    may_go_on = threading.Event()

    def summarise_later(case):
        is_midway.set()
        may_go_on.wait()
        summarise(case)

    monkeypatch.setattr(review_index, "_summarise", summarise_later)
    QTest.keyClick(page.table, "c")
    try:
        assert is_midway.wait(30)
        page.table.go_to(3)
        analyst.workspace.journal.refresh()
        analyst.workspace.change({"threshold": 0.6})
        analyst.window.grab()
        pump()
        assert page.saved_line.words.text() == "Saving the review of 20 cases…"
    finally:
        may_go_on.set()
    analyst.press("u")
    assert verdicts_on_disk(analyst) == ["confirmed"] * (SELECTED - 1) + ["unsure"]
    assert page.table.place == 4

    analyst.workspace.undo()
    analyst.workspace.undo()
    analyst.wait()
    assert verdicts_on_disk(analyst) == []
    assert not review_index.reviews
    analyst.menu("Redo")
    assert page.queue.count_reviewed() == SELECTED


def test_a_change_during_a_long_undo_or_redo_leaves_the_history_true(analyst, page):
    workspace = analyst.workspace
    analyst.press("c")
    workspace.undo()
    analyst.wait()
    workspace.undo(redo=True)
    workspace.change({"threshold": 0.6})
    analyst.wait()
    assert len(verdicts_on_disk(analyst)) == SELECTED

    workspace.undo()
    workspace.change({"threshold": 0.7})
    analyst.wait()
    assert verdicts_on_disk(analyst) == []
    assert [type(step) for step in workspace.history.done] == [SettingsStep, SettingsStep]


def test_closing_waits_for_the_reviews(analyst, page):
    QTest.keyClick(page.table, "c")
    analyst.window.close()
    assert verdicts_on_disk(analyst) == ["confirmed"] * SELECTED


def test_a_failure_midway_saves_none(analyst, page, monkeypatch):
    insert_rows = project_file._insert_rows

    def fail_midway(database, state_rows, record_rows):
        insert_rows(database, state_rows, record_rows[:SELECTED])
        if record_rows:
            raise sqlite3.OperationalError("disk I/O error")

    monkeypatch.setattr(project_file, "_insert_rows", fail_midway)
    analyst.press("c")
    assert "disk I/O error" in analyst.banner
    assert page.saved_line.words.text() == "Not saved."
    assert verdicts_on_disk(analyst) == []
    assert page.table.selection_size == SELECTED
