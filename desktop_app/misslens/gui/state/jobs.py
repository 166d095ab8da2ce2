"""Runs all the work that leaves the GUI thread."""

import gc
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from misslens.core.errors import Cancelled, InputError
from misslens.core.progress import Progress

Result = TypeVar("Result")


class Lane(StrEnum):
    """A kind of background work, of which only the newest job matters."""

    OPEN = "open"
    """Opens a file or a project."""
    REST_OF_FILE = "rest of the file"
    """Reads what the first look at a large file left out."""
    CLEAN_UP = "clean-up"
    """Closes data that is no longer shown."""
    PREVIEW = "preview"
    """Reads a file for the import dialog."""
    DATABASE = "database"
    """Connects, and lists a database's tables."""
    NEXT_RUN = "next run"
    """Proposes the files of the next run, and adds it."""
    SETTINGS = "settings"
    """Evaluates changed settings."""
    CORRECTIONS = "corrections"
    """Evaluates again on the corrected labels, after a review has changed one."""
    LABELLED_ROWS = "labelled rows"
    """Writes the rows with their labels after review."""
    COUNTING = "counting"
    """Counts the pages, and tests the difference between two detectors."""
    GATE = "gate"
    """Checks the requirements whose figures visit the rows."""
    FIGURE_NAMES = "figure names"
    """Finds what can follow in a requirement that is being typed."""
    FIGURE_CASES = "figure cases"
    """Finds the slice that a requirement is about."""
    WEAK_SLICE_SEARCH = "search"
    """Searches for weak slices."""
    RULE_SEARCH = "rule search"
    """Searches for rules to suggest."""
    EARLY_ALARMS = "early alarms"
    """Finds the cases at the beginning of each series."""
    CASE_KEYS = "case keys"
    """Prepares the keys by which reviews find their cases."""
    OTHER_SCORES = "other scores"
    """Finds the columns that the Compare page offers as a second detector."""
    SCORE_COLUMNS = "score columns"
    """Finds the columns that the header offers to flag by."""
    SCORE_CHOICE = "score choice"
    """Reads the column that was picked there."""
    CHANGES_ON_FIX = "changes on the Fix page"
    """Ranks the cases on which the current policy and the proposed one can differ."""
    CHANGES_ON_COMPARE = "changes on the Compare page"
    """The same, for the Compare page."""
    COLUMNS_ON_COMPARE = "columns on the Compare page"
    """Finds the column by which the difference between two detectors is first broken down."""
    SLICES_ON_COMPARE = "slices on the Compare page"
    """Breaks that difference down by a column that is not in the report."""
    SUGGESTED_SLICES = "suggested slices"
    """Finds the columns that the Breakdown page starts on."""
    SLICES = "slices"
    """Breaks the result down by a column that is not in the report."""
    OTHER_COLUMNS = "other columns"
    """Breaks the result down by the telling columns that are listed under the slices."""
    PERIODS = "periods"
    """Breaks the result down by a period that is not in the report."""
    PART_EFFECTS = "part effects"
    """Measures what each part of the policy changes."""
    CHANGED_CASES = "changed cases"
    """Finds the cases behind one of those figures."""
    SLICE_THRESHOLD = "slice threshold"
    """Proposes a threshold for one slice."""
    CLASS_CAUSES = "class causes"
    """Counts the causes of the cases in one part of the matrix of classes."""
    TIMELINE = "timeline"
    """Prepares the timeline on the incidents page."""
    ALERT_RULES = "alert rules"
    """Tries a few holds and cool-downs."""
    SIGNAL = "signal"
    """Prepares the signal and the score around the case under review."""
    PICTURES = "pictures"
    """Loads the pictures of the case under review."""
    THUMBNAILS = "thumbnails"
    """Loads the thumbnails that are in view."""
    RANKED_LIST = "ranked list"
    """Ranks the documents of the query under review."""
    SEARCH_TEXTS = "search texts"
    """Reads the texts that the Queries page shows beside the ids."""
    TEXTS = "texts"
    """Finds the cases' texts in other files."""
    REVIEW_LOAD = "review load"
    """Works out the daily load, and the result at each review capacity."""
    SAVE_PLOT = "save plot"
    """Draws a plot for print, and writes its file."""
    COPY_PLOT = "copy plot"
    """Draws one for the clipboard."""
    QUEUE = "queue"
    """Lists the cases of a review queue."""
    TELLING_COLUMNS = "telling columns"
    """Finds the columns to show in a queue of large data, which is listed without them first."""
    CONDITION_CHECK = "condition check"
    """Counts the rows that meet a condition being typed, or finds its mistake."""
    CONDITION_COMPLETIONS = "condition completions"
    """Finds the names or values that could go on a condition being typed."""
    RUN_HISTORY = "run history"
    CASE_PROFILES = "case profiles"
    """Sums up each column of the caught, the missed and the negatives, to set a case against."""
    NARROWING = "narrowing"
    """Puts what narrows a review queue as a condition."""
    JOURNAL = "journal"
    """Prepares events for the review journal: an import, a merge or an audit sample."""
    WRITING = "writing"
    """Saves the reviews of many cases, or undoes them."""
    CAUSE_RULES = "cause rules"
    """Matches the new condition of a cause."""
    OTHER_WINDOW = "other window"
    """Finds the cases that were reviewed in another window."""
    REVIEW_SHEET = "sheet"
    """Writes a review sheet."""
    POLICY_SQL = "policy SQL"
    """Writes the policy as SQL."""
    REPORT_PAGES = "report pages"
    """Sets the pages that the export step shows."""
    EXPORT = "export"
    """Writes the report."""


_WRITING_LANES = (Lane.EXPORT, Lane.SAVE_PLOT, Lane.REVIEW_SHEET, Lane.LABELLED_ROWS)
"""The analyst has named a file for these, and expects it even after turning to other data or quitting."""


@dataclass(eq=False)
class Job:
    """One piece of background work, and whom to tell when it ends."""

    lane: Lane
    description: str
    """What the status bar says. It is empty for work that nobody waits for."""
    on_done: Callable[[Any], None]
    on_failed: Callable[[InputError | None], None]
    """Called with None when the user cancelled, or after an unexpected error."""
    progress: Progress = field(default_factory=Progress)
    started: float = field(default_factory=time.monotonic)
    result: Any = None
    error: Exception | None = None


class Jobs(QObject):
    """Runs jobs on worker threads, and delivers their results on the GUI thread.

    A lane runs one job at a time. A new job cancels its predecessor, whose result is then never delivered.
    """

    changed = Signal()
    refused = Signal(object)
    """Carries the InputError of a job that has no failure handler of its own."""
    _finished = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._current_jobs: dict[Lane, Job] = {}
        # A cancelled job is no longer current, but stays here until its thread has ended.
        self._threads: dict[Job, threading.Thread] = {}
        self._lane_locks: dict[Lane, threading.Lock] = defaultdict(threading.Lock)
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def awaited(self) -> list[Job]:
        """The jobs that the user is waiting for."""
        return [job for job in self._current_jobs.values() if job.description]

    @property
    def idle(self) -> bool:
        return not self._threads

    def is_running(self, lane: Lane) -> bool:
        return lane in self._current_jobs

    def start(
        self,
        lane: Lane,
        description: str,
        work: Callable[[], Result],
        done: Callable[[Result], None],
        failed: Callable[[InputError | None], None] | None = None,
    ) -> None:
        """Runs `work` on a new thread, and then calls `done` or `failed` on the GUI thread."""
        self.drop(lane)
        job = Job(lane, description, on_done=done, on_failed=failed or self._announce_error)
        self._current_jobs[lane] = job
        self._start_thread(job, work, self._lane_locks[lane])
        self.changed.emit()

    def run_after_current_jobs(self, work: Callable[[], None]) -> None:
        """Runs `work` once the jobs now running have ended, so that it can close what they may still use."""
        running_threads = list(self._threads.values())

        def wait_then_work() -> None:
            for thread in running_threads:
                thread.join()
            work()

        # It is never its lane's current job, so nothing can cancel it.
        job = Job(lane=Lane.CLEAN_UP, description="", on_done=lambda _: None, on_failed=self._announce_error)
        self._start_thread(job, wait_then_work, threading.Lock())

    def wait_for(self, lane: Lane) -> None:
        """Holds the GUI thread until the lane's job, if any, has ended and its handler has been called."""
        job = self._current_jobs.get(lane)
        if job is not None:
            self._deliver(job)

    def drop(self, *lanes: Lane) -> None:
        """Stops these lanes' jobs without calling their handlers."""
        for lane in lanes:
            job = self._current_jobs.pop(lane, None)
            if job is not None:
                job.progress.cancel()
                self.changed.emit()

    def drop_all_but_writing(self) -> None:
        self.drop(*[lane for lane in self._current_jobs if lane not in _WRITING_LANES])

    def cancel(self, *, but: Lane | None = None) -> None:
        """Stops what the user is waiting for. It takes effect at once; the threads end in their own time."""
        for job in self.awaited:
            if job.lane != but:
                self.drop(job.lane)
                job.on_failed(None)

    def finish(self) -> None:
        """Lets files be written to their end, cancels the rest, and waits for every thread."""
        self.drop_all_but_writing()
        while self._threads:
            _, thread = self._threads.popitem()
            thread.join()
        self._current_jobs.clear()
        gc.enable()

    def _start_thread(self, job: Job, work: Callable[[], Any], lane_lock: threading.Lock) -> None:
        # A collection started by a worker would destroy Qt objects on the wrong thread.
        gc.disable()
        thread = threading.Thread(target=self._run, args=(job, work, lane_lock), name=job.lane)
        self._threads[job] = thread
        thread.start()

    def _run(self, job: Job, work: Callable[[], Any], lane_lock: threading.Lock) -> None:
        """Does the work. This is the only method that runs on a worker thread."""
        try:
            with lane_lock, job.progress.watching():
                # This raises Cancelled if the job was dropped while it waited for its lane.
                job.progress.report()
                job.result = work()
        except Exception as raised:
            job.error = raised
        self._finished.emit(job)

    def _deliver(self, job: Job) -> None:
        self._release_thread(job)
        # An error's traceback refers to the job, and the cycle would keep the work's arrays alive.
        error, job.error = job.error, None
        is_current = self._current_jobs.get(job.lane) is job
        if is_current:
            del self._current_jobs[job.lane]
        self.changed.emit()
        if not is_current:
            return
        if error is None:
            job.on_done(job.result)
        elif isinstance(error, InputError):
            job.on_failed(error)
        else:
            job.on_failed(None)
            if not isinstance(error, Cancelled):
                raise error

    def _release_thread(self, job: Job) -> None:
        thread = self._threads.pop(job, None)
        if thread is not None:
            thread.join()
        if not self._threads:
            gc.enable()

    def _announce_error(self, error: InputError | None) -> None:
        if error is not None:
            self.refused.emit(error)
