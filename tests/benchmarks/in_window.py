"""Measures the real window. Each scene runs in a process of its own, and prints its figures as JSON.

Usage: python -m tests.benchmarks.in_window SCENE DATA_FILE SCRATCH_FOLDER [OTHER_FILE or POLICY_VARIANT]
"""

import json
import resource
import sys
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from misslens.evaluation.labels.cause_rules import Criterion
from misslens.gui.pages.breakdown.page import By
from misslens.gui.state.jobs import Lane
from misslens.gui.state.pacing import REST_MS, paced
from misslens.review.selection import Selection
from tests.benchmarks.drags import time_every_drag
from tests.gui.analyst import CTRL, LEFT, Analyst, pump

ROLES = {"label": "label", "score": "score"}
REAL_JOB = ROLES | {"id": "id", "time": "time", "period": "week", "slice": "source"}
REAL_JOB |= {"cost_fn_column": "amount", "cost_fp": 12}
POLICY_ROLES = ROLES | {"id": "id", "time": "time", "entity": "source", "cost_fn_column": "amount", "threshold": 0.5}
POLICY_VARIANTS = {
    "usual": {"cost_fp": 12},
    "sliced": {"cost_fp": 12, "slice": "country", "period": "week"},
    "weighted": {"cost_fp_column": "amount", "weight": "weight"},
}
TIMEOUT_SECONDS = 900
HEARTBEAT_MS = 2
PERCENTILE = 95

WARM_UP_FRAMES = 20
TIMED_FRAMES = 440
FRAMES_EACH_WAY = 220
# As shares of the slider's width.
RIGHTMOST_DRAG = 0.96
DRAG_PER_FRAME = 0.003

STORED_REVIEWS = 10_000
REVIEW_KEYS = "cu1x" * 25
MS_BEFORE_CANCELLING = (100, 300, 500)
REOPENINGS = 20


class StallMeter:
    """Finds the GUI thread's longest stall, as the longest gap between the beats of a fast timer."""

    def __init__(self):
        self.restart()
        self._timer = QTimer(interval=HEARTBEAT_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self.beat)
        self._timer.start()

    def restart(self):
        self._last_beat = time.perf_counter()
        self.longest_seconds = 0.0

    def beat(self):
        now = time.perf_counter()
        self.longest_seconds = max(self.longest_seconds, now - self._last_beat)
        self._last_beat = now


class Bench:
    """A window, the steps that can be timed in it, and the figures so far."""

    def __init__(self):
        self.analyst = Analyst()
        self.workspace = self.analyst.workspace
        self.analysis_view = self.analyst.analysis_view
        self.figures = {}
        self._stalls = StallMeter()

    def time_step(self, name, action, is_done=None):
        """Records how long the action takes to finish, and the GUI thread's longest stall meanwhile."""
        start = time.perf_counter()
        self._stalls.restart()
        action()
        self.analyst.until(is_done or self._jobs_are_done, TIMEOUT_SECONDS)
        self._stalls.beat()
        assert not self.analyst.banner, self.analyst.banner
        self.figures[f"{name} s"] = time.perf_counter() - start
        self.figures[f"{name} stall ms"] = 1000 * self._stalls.longest_seconds

    def _jobs_are_done(self):
        return self.workspace.jobs.idle

    def is_at_rest(self):
        return self.workspace.idle

    def has_queue(self):
        return self.analysis_view.page("Review").queue is not None

    def rest(self):
        self.analyst.until(self.is_at_rest, TIMEOUT_SECONDS)

    def open(self, path, options=None):
        """Starts to open a file, and does not wait."""
        self.analyst.window.opener.open(path, options or {})

    def turn_to(self, title):
        self.analysis_view.turn_to(title)
        self.rest()

    def time_drag(self, title, name=None):
        """Drags the slider to and fro, a pixel or two at a time. Each move is timed until it is painted."""
        self.turn_to(title)
        slider = self.analysis_view.header.slider
        point = slider.rect().center()
        frame_times = []
        QTest.mousePress(slider, LEFT, pos=point)
        for frame in range(WARM_UP_FRAMES + TIMED_FRAMES):
            point.setX(int(slider.width() * slider_share(frame)))
            frame_times.append(ms_until_painted(partial(QTest.mouseMove, slider, point)))
        QTest.mouseRelease(slider, LEFT, pos=point)
        self.workspace.change({"threshold": 0.5})
        self.figures[f"drag {name or title} ms"] = float(np.percentile(frame_times[WARM_UP_FRAMES:], PERCENTILE))

    def time_first_numbers(self, path, name="first numbers", **edits):
        def accept_import_until_open():
            dialog = self.analyst.dialog
            if dialog:
                if not edits.keys() <= dialog.preview.decided:
                    dialog.edit(edits)
                dialog.ok.click()
            return self.workspace.is_open

        self.time_step(name, partial(self.open, path), accept_import_until_open)

    def time_typed_rule(self, name, condition):
        """From Enter until the counts are new, and then until each part has its figures."""
        self.analyst.activate()
        self.analyst.click("+ Rule")
        self.analyst.type(condition)
        self._time_policy_change(name, partial(QTest.keyClick, QApplication.focusWidget(), Qt.Key.Key_Return))
        assert condition in self.workspace.settings.also_flag

    def time_part(self, name, **options):
        self._time_policy_change(name, partial(self.workspace.change, options))

    def _time_policy_change(self, name, action):
        jobs = self.workspace.jobs
        self.time_step(name, action, lambda: not self.workspace.changes.pending)
        self.time_step(f"{name}, then its effects", pump, lambda: not jobs.is_running(Lane.PART_EFFECTS))
        self.time_step(f"{name}, then all else", pump, self.is_at_rest)

    def store_reviews(self):
        self.turn_to("Review")
        cases = self.analysis_view.page("Review").queue.cases.select(slice(-STORED_REVIEWS, None))
        self.workspace.journal.write(
            lambda index, reviewer: index.review(cases, reviewer, verdict="confirmed", cause="known")
        )

    def time_reviewing(self):
        self.store_reviews()
        page = self.analysis_view.page("Review")
        page.table.go_to(0)
        self.rest()
        self.analyst.activate()
        key_times = [ms_until_painted(partial(QTest.keyClick, page.table, key)) for key in REVIEW_KEYS]
        reviews_made = min(STORED_REVIEWS + len(REVIEW_KEYS), len(page.queue.cases))
        assert page.queue.count_reviewed() == reviews_made, page.queue.count_reviewed()
        self.figures["save and advance ms"] = float(np.percentile(key_times, PERCENTILE))

    def time_browsing(self):
        page = self.analysis_view.page("Review")
        table = page.table

        def sort_by(name):
            table.sort_by(table.table_spec.heading.index(name))

        self.time_step("list every negative", self.analysis_view.summary_panel.matrix.tiles["tn"].click)
        self.time_step("sort by number", lambda: sort_by("amount"))
        self.time_step("sort by text", lambda: sort_by("country"))
        self.time_step("sort by id", lambda: sort_by("id"))
        self.time_step("select all", lambda: QTest.keyClick(table, Qt.Key.Key_A, CTRL))
        self.time_step("search", lambda: page.select(Selection("fn", search="country-7")))
        self.time_step("filter", lambda: page.select(Selection("fn", search="amount>100")))
        page.select(Selection("fn"))

    def time_export(self, folder):
        def has_pages():
            return self.analyst.dialog.preview.is_at_rest

        self.time_step("the report's first pages", partial(self.workspace.dialog_wanted.emit, "Export"), has_pages)
        dialog = self.analyst.dialog
        conclusion = dialog.form.controls["conclusion"]
        self.time_step("its pages after an edit", partial(conclusion.setPlainText, "Keep the threshold."), has_pages)
        self.time_step("its pages with example cases", dialog.form.with_cases.click, has_pages)
        dialog.pdf.setText(str(folder / "report.pdf"))
        dialog.as_csv.setChecked(True)
        dialog.folder.setText(str(folder / "report"))
        self.time_step("export", dialog.ok.click)

    def time_cancelling(self, name, start_job, cancel=None):
        """Cancels the job at several stages, and records the slowest answer."""
        delays = []
        for wait_ms in MS_BEFORE_CANCELLING:
            start_job()
            QTest.qWait(wait_ms)
            self.time_step(name, cancel or self.workspace.jobs.cancel)
            delays.append(self.figures[f"{name} s"])
        self.figures[f"{name} s"] = max(delays)


def slider_share(frame):
    frames_from_rightmost = abs(frame % (2 * FRAMES_EACH_WAY) - FRAMES_EACH_WAY)
    return RIGHTMOST_DRAG - DRAG_PER_FRAME * frames_from_rightmost


def ms_until_painted(action):
    start = time.perf_counter()
    action()
    pump()
    return 1000 * (time.perf_counter() - start)


def play_usual(bench, path, scratch):
    bench.time_first_numbers(path)
    bench.time_step("first queue", lambda: bench.analysis_view.turn_to("Review"), bench.has_queue)
    bench.time_step("telling columns, differences and patterns", lambda: None, bench.is_at_rest)
    bench.time_browsing()
    bench.time_step("20 slices", lambda: bench.workspace.change({"slice": "source"}))
    bench.time_step("periods", lambda: bench.workspace.change({"period": "week"}))
    for title in ("Threshold", "Review", "Breakdown", "Labels"):
        bench.time_drag(title)
    bench.analysis_view.page("Breakdown").switch.buttons[By.TIME].click()
    bench.time_drag("Breakdown", name="Breakdown by time")
    bench.workspace.change({"current": 0.5})
    bench.time_drag("Compare")
    bench.workspace.change({"current": None})
    bench.time_reviewing()
    bench.time_export(scratch)
    bench.figures["peak MB"] = peak_megabytes()


def play_real_job(bench, path, _scratch):
    workspace = bench.workspace
    bench.time_step("first numbers with options", partial(bench.open, path, REAL_JOB), lambda: workspace.is_open)
    bench.time_step("then the rest", pump, lambda: not workspace.analysis.is_first_look)
    bench.time_step("then the first queue", partial(bench.analysis_view.turn_to, "Review"), bench.has_queue)
    bench.rest()
    for title in ("Breakdown", "Fix", "Compare", "Labels", "Review"):
        bench.turn_to(title)
    bench.figures["peak MB"] = peak_megabytes()

    table = bench.analysis_view.page("Review").table
    table.go_to(0)
    table.go_to(STORED_REVIEWS - 1, extend=True)
    bench.analyst.activate()
    bench.time_step("tag", partial(QTest.keyClick, table, "c"))
    assert workspace.analysis.review_index.reviews
    bench.time_step("undo", workspace.undo)


def play_real_job_import(bench, path, _scratch):
    """The import step takes the id, which it proposes, and the time. Costs and breakdowns are stated afterwards."""
    bench.time_first_numbers(path, "first numbers through the import step", time="time")


def play_real_job_drags(bench, path, _scratch):
    bench.open(path, REAL_JOB)
    bench.rest()
    time_every_drag(bench)


def play_incidents(bench, path, _scratch, incident_log):
    bench.open(path, ROLES | {"time": "time"})
    bench.rest()
    options = {"incidents": incident_log, "deadline": "1m", "unit": "incidents"}
    bench.time_step("incidents", lambda: bench.workspace.change(options))
    bench.time_drag("Incidents")


def play_queries(bench, path, _scratch):
    bench.open(path, ROLES | {"query": "source"})
    bench.rest()
    bench.time_drag("Queries")


def play_search(bench, path, _scratch):
    bench.time_cancelling("cancel opening", lambda: bench.open(path, ROLES | {"slice": "country"}))
    bench.open(path, ROLES)
    bench.rest()
    patterns = bench.workspace.patterns
    bench.time_cancelling("cancel search", patterns.try_again, patterns.stop)
    bench.time_step("weak slices", patterns.try_again)
    assert len(patterns.search.columns) >= 5


def play_policies(bench, path, _scratch, variant):
    bench.open(path, POLICY_ROLES | POLICY_VARIANTS[str(variant)])
    bench.rest()
    bench.store_reviews()
    bench.workspace.journal.write(
        lambda index, reviewer: index.set_conditions(reviewer, "dear", [Criterion("fn", "amount>50")])
    )
    bench.time_drag("Threshold", name="Threshold without a policy")
    bench.turn_to("Fix")
    bench.figures["MB without a policy"] = peak_megabytes()

    bench.time_typed_rule("first rule", "country=country-7 and amount>100")
    bench.time_typed_rule("second rule", "source=source-3 and score>=0.3")
    bench.time_drag("Fix", name="Fix with rules")
    bench.time_drag("Threshold", name="Threshold with rules")
    bench.figures["MB with rules"] = peak_megabytes()
    bench.turn_to("Fix")
    bench.time_part("automatic threshold", auto_threshold=0.9, cost_review=3)
    bench.time_part("review capacity", review_capacity="500/day")
    bench.time_drag("Fix", name="Fix with bands")
    bench.time_part("hold", hold="1m", auto_threshold=None, cost_review=None, review_capacity=None)
    bench.time_part("another hold", hold="20s")
    bench.time_part("cool-down", cooldown="4h")
    bench.time_drag("Fix", name="Fix with alert rules")
    bench.figures["peak MB"] = peak_megabytes()


def play_comparing(bench, path, _scratch, earlier):
    bench.open(path, ROLES | {"id": "id", "cost_fn_column": "amount", "cost_fp": 12, "threshold": 0.5})
    bench.rest()
    bench.turn_to("Compare")
    steps = {
        "three detectors": {"compare": ["second", "third"]},
        "an earlier run": {"compare": None, "against": earlier},
    }
    for name, options in steps.items():
        change = partial(bench.workspace.change, options)
        bench.time_step(name, change, lambda: not bench.workspace.changes.pending)
        bench.time_step(f"{name}, the rest", lambda: None, bench.is_at_rest)
        bench.time_drag("Compare", name=name)
        bench.rest()
        bench.figures[f"{name} peak MB"] = peak_megabytes()


def play_clusters(bench, path, _scratch):
    costs = {"cost_fn_column": "amount", "cost_fp": 12}
    bench.open(path, ROLES | costs | {"threshold": 0.5, "current": 0.4, "slice": "source"})
    bench.rest()
    change = partial(bench.workspace.change, {"cluster": "customer"})
    bench.time_step("clusters", change, lambda: not bench.workspace.changes.pending)
    for title in ("Threshold", "Breakdown", "Compare"):
        bench.time_drag(title)
    bench.figures["peak MB"] = peak_megabytes()


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


class Footprint(NamedTuple):
    """What the process holds at one moment."""

    megabytes: float
    threads: int


def measure_footprint():
    import psutil

    process = psutil.Process()
    return Footprint(megabytes=process.memory_info().rss / 2**20, threads=process.num_threads())


def play_leaks(bench, path, _scratch):
    footprints = []
    for _ in range(1 + REOPENINGS):
        bench.open(path, ROLES | {"slice": "source"})
        bench.rest()
        bench.turn_to("Review")
        bench.workspace.open(None)
        bench.rest()
        QTest.qWait(2 * REST_MS)
        footprints.append(measure_footprint())
    bench.figures["first MB"] = footprints[0].megabytes
    bench.figures["tenth MB"] = footprints[10].megabytes
    bench.figures["last MB"] = footprints[-1].megabytes
    bench.figures["threads gained"] = footprints[-1].threads - footprints[0].threads


SCENES = {
    "usual": play_usual,
    "real_job": play_real_job,
    "real_job_import": play_real_job_import,
    "real_job_drags": play_real_job_drags,
    "incidents": play_incidents,
    "queries": play_queries,
    "search": play_search,
    "policies": play_policies,
    "comparing": play_comparing,
    "clusters": play_clusters,
    "leaks": play_leaks,
}


def main(scene_name, *paths):
    bench = Bench()
    with paced(bench.workspace):
        SCENES[scene_name](bench, *map(Path, paths))
    bench.analyst.close()
    print(json.dumps(bench.figures))


if __name__ == "__main__":
    application = QApplication([])
    main(*sys.argv[1:])
