"""What the window saves beside another window, and what it says when it cannot save or match."""

import sqlite3

import pytest
from PySide6.QtCore import Qt

from misslens.analysis.opening import with_own_project
from misslens.gui.pages.ids import PageId
from misslens.project import project_file
from misslens.project.store import Project
from tests.gui import data


@pytest.fixture
def project_path(tmp_path):
    return tmp_path / "loans.misslens"


@pytest.fixture
def other(analyst, new_analyst, page, tmp_path):
    """A second window, which has saved a cost since the first was opened."""
    analyst.settle()
    other = new_analyst()
    other.open(tmp_path / "loans.csv")
    other.fill(other.analysis_view.summary_panel.costs["cost_fn"], "25")
    other.settle()
    analyst.activate()
    return other


def fill_disk(monkeypatch):
    insert_rows = project_file._insert_rows

    def refuse(database, state_rows, record_rows):
        if state_rows or record_rows:
            error = sqlite3.OperationalError("database or disk is full")
            error.sqlite_errorname = "SQLITE_FULL"
            raise error
        insert_rows(database, state_rows, record_rows)

    monkeypatch.setattr(project_file, "_insert_rows", refuse)


def test_moving_in_the_queue_and_closing_keep_another_windows_settings(analyst, page, other, project_path):
    analyst.click_cell(page.table, 3, 2)
    case = page.queue.cases[3]
    analyst.window.close()
    saved = Project(project_path)
    assert saved.settings.cost_fn == 25
    assert saved.view["review"]["case"] == case.code


def test_two_windows_that_change_different_settings_keep_both(analyst, other, project_path):
    analyst.set_threshold("0.7")
    analyst.settle()
    other.activate()
    other.fill(other.analysis_view.summary_panel.costs["cost_fp"], "3")
    other.window.close()
    analyst.window.close()
    saved = Project(project_path).settings
    assert (saved.threshold, saved.cost_fn, saved.cost_fp) == (0.7, 25, 3)


def test_a_slow_opening_does_not_write_the_settings_that_it_began_with(analyst, loans, project_path):
    as_opened = Project(project_path)
    loaded = analyst.workspace.loaded
    analyst.set_threshold("0.7")
    analyst.settle()
    with_own_project(loaded, as_opened)
    assert Project(project_path).settings.threshold == 0.7


def test_closing_on_a_full_disk_asks_and_staying_keeps_the_conclusion(analyst, loans, project_path, monkeypatch):
    with monkeypatch.context() as patch:
        fill_disk(patch)
        analyst.change(conclusion="Ship it")
        analyst.menu("Quit")
        assert "disk is full" in analyst.dialog.text()
        analyst.click("Stay")
        assert analyst.window.isVisible()
    analyst.menu("Lower the threshold")
    assert analyst.window.close()
    assert Project(project_path).settings.conclusion == "Ship it"


def test_the_window_can_be_closed_anyway(analyst, loans, monkeypatch):
    fill_disk(monkeypatch)
    analyst.change(conclusion="Ship it")
    analyst.menu("Quit")
    next(button for button in analyst.dialog.buttons() if button.text() == "Close anyway").click()
    analyst.until(lambda: not analyst.window.isVisible())


def test_a_note_that_cannot_be_saved_is_shown_before_closing(analyst, page, monkeypatch):
    analyst.type("emine")
    fill_disk(monkeypatch)
    analyst.menu("Quit")
    assert "The note was: mine" in analyst.dialog.text()
    analyst.press(Qt.Key.Key_Escape)
    assert analyst.window.isVisible()


def test_a_place_in_the_queue_is_not_worth_a_question(analyst, page, monkeypatch):
    analyst.settle()
    fill_disk(monkeypatch)
    analyst.click_cell(page.table, 3, 2)
    assert analyst.window.close()


def test_opening_other_data_asks_too(analyst, loans, project_path, tmp_path):
    data.write_loans(tmp_path / "other.csv", seed=1)
    project_path.unlink()
    analyst.change(conclusion="Ship it")
    analyst.open(tmp_path / "other.csv", **data.ROLES)
    analyst.click("Stay")
    assert analyst.workspace.settings.conclusion == "Ship it"
    analyst.open(tmp_path / "other.csv")
    analyst.click("Close anyway")
    assert analyst.workspace.loaded.name == "other.csv"


def test_saving_a_copy_is_a_way_out(analyst, loans, project_path, tmp_path, picks):
    project_path.unlink()
    analyst.change(conclusion="Ship it")
    picks.append(tmp_path / "copy.misslens")
    analyst.menu("Save project as")
    assert analyst.dialog is None
    assert analyst.workspace.analysis.project.path.name == "copy.misslens"
    assert Project(tmp_path / "copy.misslens").settings.conclusion == "Ship it"


def test_the_labels_page_says_why_reviews_lost_their_cases(analyst, page, tmp_path):
    analyst.type("cccc")
    data.write_loans(tmp_path / "loans.csv", seed=1)
    analyst.press(Qt.Key.Key_F5)
    labels = analyst.page(PageId.LABELS)
    assert labels.unmatched.isVisible()
    rows = analyst.rows(labels.unmatched.table)
    assert len(rows) == 4
    assert all("another case" in row[-1] and "amount" in row[-1] for row in rows)
    assert not analyst.workspace.analysis.review_index.reviews
