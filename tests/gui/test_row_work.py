"""No work over the rows runs on the GUI thread. Memory stands in for time, which no machine measures alike."""

import re
import shutil
import threading
import time
import tracemalloc
from contextlib import contextmanager

import duckdb
import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from misslens.core.row_work import RowWorkForbidden, visits_rows
from misslens.gui.pages.ids import PageId
from misslens.gui.state.jobs import Jobs
from misslens.reading.engine.database import Database
from tests.gui.analyst import LEFT, NO_KEYS, as_the_window, pump

ROWS = 600_000
BYTES_OF_ONE_MASK = ROWS
QUERY_OF_LISTED_ROWS = re.compile(r"WHERE rowid (=|IN) ")


class GuiThreadMeter:
    """Measures what the GUI thread allocates and asks of the database.

    tracemalloc cannot tell threads apart, so it starts once the workers have ended, and new ones are held back.
    """

    def __init__(self, jobs, monkeypatch):
        self._jobs = jobs
        self.peak_bytes = 0
        self.whole_column_queries = []
        self._workers_may_run = threading.Event()
        self._workers_may_run.set()
        self._hold_workers(monkeypatch)
        for method_name in ("run", "rows", "arrays"):
            self._record_queries(monkeypatch, method_name)

    def _hold_workers(self, monkeypatch):
        run_job = Jobs._run

        def run_when_allowed(*arguments):
            self._workers_may_run.wait()
            run_job(*arguments)

        monkeypatch.setattr(Jobs, "_run", run_when_allowed)

    def _record_queries(self, monkeypatch, method_name):
        run_query = getattr(Database, method_name)

        def record_and_run(database, sql, **frames):
            if tracemalloc.is_tracing() and not QUERY_OF_LISTED_ROWS.search(sql):
                self.whole_column_queries.append(sql)
            return run_query(database, sql, **frames)

        monkeypatch.setattr(Database, method_name, record_and_run)

    @contextmanager
    def measuring(self):
        for thread in self._jobs._threads.values():
            thread.join()
        self._workers_may_run.clear()
        tracemalloc.start()
        try:
            yield
            self.peak_bytes = max(self.peak_bytes, tracemalloc.get_traced_memory()[1])
        finally:
            tracemalloc.stop()
            self._workers_may_run.set()


def write_events(path):
    """Half the rows are positive, in runs of 5,000, so that neither class is small."""
    generator = np.random.default_rng(0)
    row_numbers = np.arange(ROWS)
    label = row_numbers // 5_000 % 2
    columns = {
        "id": row_numbers,
        "time": pd.Timestamp("2025-01-01") + pd.to_timedelta(row_numbers, unit="s"),
        "label": label,
        "score": generator.normal(label, 1),
        "second": generator.normal(label, 2),
        "kind": generator.integers(0, 3, ROWS),
    }
    with duckdb.connect() as connection:
        connection.from_df(pd.DataFrame(columns)).write_parquet(str(path))


@pytest.fixture(scope="module")
def events(tmp_path_factory):
    path = tmp_path_factory.mktemp("events") / "events.parquet"
    write_events(path)
    return path


@as_the_window()
def drag_slider(analyst, meter):
    """Measures the drag, the pause after it, and the showing of what the jobs then bring."""
    slider = analyst.analysis_view.header.slider
    middle = slider.height() // 2
    start = QPoint(slider.width() // 5, middle)
    end = QPoint(slider.width() // 2, middle)
    with meter.measuring():
        QTest.mousePress(slider, LEFT, NO_KEYS, start)
        pump()
    with meter.measuring():
        QTest.mouseMove(slider, end)
        QTest.mouseRelease(slider, LEFT, NO_KEYS, end)
        pump()
    while not analyst.workspace.idle:
        time.sleep(0.005)
        with meter.measuring():
            pump()


def test_a_marked_function_fails_in_a_slot(analyst, loans, qtbot):
    @visits_rows
    def count_rows():
        return len(loans)

    analyst.analysis_view.header.pin.clicked.connect(lambda: count_rows())
    with qtbot.captureExceptions() as exceptions:
        analyst.click("Pin as current")
    assert [kind for kind, _error, _traceback in exceptions] == [RowWorkForbidden]


def test_the_meter_sees_unmarked_work_in_a_slot(analyst, loans, monkeypatch):
    def work_over_rows():
        np.ones(ROWS, bool)
        analyst.workspace.loaded.table.database.scalar("SELECT 1")

    analyst.workspace.changed.connect(work_over_rows)
    meter = GuiThreadMeter(analyst.workspace.jobs, monkeypatch)
    drag_slider(analyst, meter)
    assert meter.peak_bytes >= BYTES_OF_ONE_MASK
    assert "SELECT 1" in meter.whole_column_queries


@pytest.mark.parametrize(
    ("options", "page_ids"),
    [
        pytest.param(
            {"compare": "second"},
            [
                PageId.THRESHOLD,
                PageId.REVIEW,
                PageId.BREAKDOWN,
                "By time",
                PageId.COMPARE,
                PageId.QUERIES,
                PageId.LABELS,
            ],
            id="rows",
        ),
        pytest.param(
            {"incident_runs": True, "unit": "incidents"},
            [PageId.THRESHOLD, PageId.REVIEW, PageId.INCIDENTS],
            id="incidents",
        ),
    ],
)
def test_a_drag_does_no_work_over_the_rows_on_any_page(analyst, events, tmp_path, monkeypatch, options, page_ids):
    path = shutil.copy(events, tmp_path / events.name)
    roles = {"id": "id", "time": "time", "label": "label", "score": "score"}
    analyst.open(path, **roles, **options, slice="kind", period="day", current=1, threshold=9)
    analyst.open_cases("fn")
    analyst.type("cu")
    assert len(analyst.workspace.analysis.review_index.reviews) == 2

    meter = GuiThreadMeter(analyst.workspace.jobs, monkeypatch)
    for page_id in page_ids:
        turn_to = analyst.page if isinstance(page_id, PageId) else analyst.click
        turn_to(page_id)
        analyst.choose(analyst.analysis_view.header.choose.menu(), "Best F1")
        analyst.settle()
        assert analyst.workspace.settings.has_threshold_rule
        drag_slider(analyst, meter)
        assert not analyst.workspace.settings.has_threshold_rule
        assert meter.peak_bytes < BYTES_OF_ONE_MASK, page_id
        assert meter.whole_column_queries == [], page_id
