"""Fixtures that start a window, and open a small file in it."""

import os

import pytest

from misslens.gui.pages.ids import PageId

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(autouse=True)
def own_folders(tmp_path_factory, monkeypatch):
    """Keeps the preferences and projects of a test out of the real home folder."""
    home = tmp_path_factory.mktemp("home")
    for name in ("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(home))
    return home


@pytest.fixture
def new_analyst(qtbot):
    """Each call starts another window. pytest-qt fails the test if any slot raises."""
    from tests.gui.analyst import Analyst

    started = []

    def start():
        started.append(Analyst())
        return started[-1]

    yield start
    for analyst in started:
        analyst.close()


@pytest.fixture
def analyst(new_analyst):
    return new_analyst()


@pytest.fixture
def picks(monkeypatch):
    """Paths put here answer the system's file dialogs, in order. One that takes several files takes them all."""
    from misslens.gui.widgets import files

    answers = []
    for name in ("ask_file_to_open", "ask_file_to_save", "ask_folder"):
        monkeypatch.setattr(files, name, lambda *_, **__: answers.pop(0) if answers else None)
    monkeypatch.setattr(files, "ask_files_to_open", lambda *_: [answers.pop(0) for _ in list(answers)])
    return answers


@pytest.fixture
def loans(analyst, tmp_path):
    """A file of loans, open at threshold 0.5; the fixture's value is its DataFrame."""
    from tests.gui import data

    frame = data.write_loans(tmp_path / "loans.csv")
    analyst.open(tmp_path / "loans.csv", **data.ROLES)
    return frame


@pytest.fixture
def page(analyst, loans):
    """The Review page, on the loans' misses."""
    analyst.click(analyst.analysis_view.summary_panel.matrix.tiles["fn"])
    return analyst.analysis_view.page(PageId.REVIEW)


@pytest.fixture(autouse=True)
def no_report_pages(monkeypatch):
    """The export step's pages take a second, so they are set only in the tests that shorten this pause."""
    monkeypatch.setattr("misslens.gui.dialogs.export_preview.PAUSE_MS", 3_600_000)
