"""The first look at a large file, and all that an analyst can do before the rest is read."""

import threading

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from misslens.analysis import first_look, opening
from misslens.analysis.opening import FirstLook, open_for_window, open_rest
from misslens.gui.dialogs.export_dialog import ExportDialog
from misslens.gui.dialogs.importing.data_dialog import DataDialog
from misslens.gui.pages.ids import PageId
from misslens.gui.shell import filling_in
from misslens.project.store import Project
from misslens.reading.sources import FileSource
from misslens.reports.writers.json.report import as_json
from tests.gui.analyst import LEFT, pump

ROLES = {"label": "label", "score": "score"}
JOB = ROLES | {"id": "id", "time": "time", "period": "week", "slice": "source", "cost_fn_column": "amount"}
ROWS = 400


@pytest.fixture
def payments(tmp_path, monkeypatch):
    monkeypatch.setattr(first_look, "LEAST_BYTES", 0)
    random = np.random.default_rng(3)
    label = (random.random(ROWS) < 0.2).astype(int)
    columns = {
        "id": [f"p{row}" for row in range(ROWS)],
        "time": pd.Timestamp("2025-01-01") + pd.to_timedelta(np.sort(random.integers(0, 3_000_000, ROWS)), "s"),
        "score": (0.3 * label + 0.7 * random.random(ROWS)).round(3),
        "label": label,
        "amount": random.integers(1, 500, ROWS),
        "source": random.choice(list("abcdefghijkl"), ROWS),
    }
    path = tmp_path / "payments.csv"
    pd.DataFrame(columns).to_csv(path, index=False)
    return path


@pytest.fixture
def let_rest_be_read(analyst, monkeypatch):
    """Holds back the rest of the file until it is called."""
    may_read = threading.Event()

    def open_later(look):
        may_read.wait()
        return opening.open_rest(look)

    monkeypatch.setattr(filling_in, "open_rest", open_later)
    yield may_read.set
    may_read.set()


def look_first(analyst, path, options=JOB):
    analyst.window.opener.open(path, options)
    analyst.until(lambda: analyst.workspace.analysis.is_first_look)


@pytest.mark.grid
@pytest.mark.parametrize(
    ("options", "has_first_look"),
    [
        ({"cost_fp": 12, "choose": "cost", "current": 0.4}, True),
        ({"where": "hour(time)<12", "timezone": "Asia/Tokyo"}, True),
        ({"capacity": "2/day", "choose": "cost"}, True),
        ({"time": None, "max_alerts": "1/day"}, True),
        ({"entity": "source"}, False),
        ({"held_out_share": 0.3}, False),
        ({"require": "slices.source.a.recall>=0.5"}, False),
    ],
)
def test_a_first_look_has_the_figures_of_the_whole(payments, options, has_first_look):
    look = open_for_window(FileSource(payments), JOB | options, defaults={}, moved_to=None)
    assert isinstance(look, FirstLook) == has_first_look
    if has_first_look:
        assert not list(payments.parent.glob("*.misslens"))
        analyses = (look.analysis, open_rest(look).with_project(None))
        first, whole = (as_json(analysis, analysis.evaluation().counted()) for analysis in analyses)
        assert {"slices", "periods"} <= whole.keys() - first.keys()
        for section in first.keys() - {"settings", "warnings"}:
            assert first[section] == whole[section], section
    (look.analysis if has_first_look else look).loaded.inputs.close()


def test_what_is_done_during_a_first_look_is_kept_or_waits(analyst, payments, let_rest_be_read):
    look_first(analyst, payments)
    view = analyst.analysis_view
    QTest.mouseClick(view.header.slider, LEFT)
    threshold = analyst.workspace.settings.threshold
    matrix = analyst.matrix
    QTest.mouseClick(view.tabs.bar, LEFT, pos=view.tabs.bar.tabRect(list(PageId).index(PageId.BREAKDOWN)).center())
    QTest.mouseClick(view.header.export, LEFT)
    pump()
    assert threshold is not None
    assert "as soon as the rest" in view.stack.currentWidget().text()
    assert analyst.dialog is None
    assert not analyst.window.menus.actions["Copy the command"].isEnabled()

    let_rest_be_read()
    analyst.settle()
    assert analyst.matrix == matrix
    assert view.stack.currentWidget() is view.page(PageId.BREAKDOWN)
    assert isinstance(analyst.dialog, ExportDialog)
    saved = Project(analyst.workspace.analysis.project.path).settings
    assert (saved.threshold, saved.period, saved.slice, saved.time) == (threshold, "week", ("source",), "time")
    assert analyst.workspace.preferences.recent == [payments]


@pytest.mark.parametrize("change", [{"choose": "f1"}, {"lower_is_positive": True}])
def test_no_figure_goes_back_while_the_rest_follows_a_change(analyst, payments, let_rest_be_read, change):
    workspace = analyst.workspace
    look_first(analyst, payments)
    as_opened = workspace.evaluation.outcome.counts
    workspace.change(change)
    analyst.until(lambda: not workspace.changes.pending)
    shown = [workspace.evaluation.outcome.counts]
    workspace.changed.connect(lambda: shown.append(workspace.evaluation.outcome.counts))
    let_rest_be_read()
    analyst.settle()
    assert set(shown) == {shown[0]} != {as_opened}
    saved = workspace.analysis.project.reopened().settings
    assert saved == workspace.settings == saved.changed(**JOB, **change)
    analyst.menu("Undo")
    assert (workspace.evaluation.outcome.counts, workspace.settings.period) == (as_opened, "week")


@pytest.mark.parametrize("way_out", ["cancel", "quit", "close", "matrix"])
def test_leaving_a_first_look_saves_its_changes_unless_it_is_cancelled(analyst, payments, let_rest_be_read, way_out):
    project = Project.create(payments.with_suffix(".misslens"), payments, analyst.workspace.settings.changed(**JOB))
    look_first(analyst, project.path, {})
    QTest.mouseClick(analyst.analysis_view.header.slider, LEFT)
    threshold = analyst.workspace.settings.threshold
    assert threshold is not None
    ways_out = {
        "cancel": lambda: QTest.keyClick(analyst.window, Qt.Key.Key_Escape),
        "quit": analyst.window.close,
        "close": analyst.workspace.close_data,
        "matrix": analyst.window.opener.type_matrix,
    }
    ways_out[way_out]()
    let_rest_be_read()
    analyst.until(lambda: analyst.workspace.jobs.idle)
    assert analyst.window.isVisible() == (way_out != "quit")
    assert way_out == "quit" or analyst.workspace.loaded is None
    expected = project.settings if way_out == "cancel" else project.settings.changed(threshold=threshold)
    saved = project.reopened().settings
    assert (saved.threshold, saved.slice, saved.period) == (expected.threshold, expected.slice, expected.period)


def test_a_fault_in_the_rest_leads_to_the_import_step(analyst, payments):
    payments.write_text(payments.read_text() + "late,not a time,0.5,0,1,a\n")
    analyst.open(payments, **JOB)
    assert not analyst.workspace.is_open
    assert isinstance(analyst.dialog, DataDialog)
    assert "not a time" in str(analyst.dialog.preview.error)
