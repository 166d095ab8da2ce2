"""Writes the open project to the cache, in the background."""

from functools import partial

from misslens.analysis.analysis import Analysis
from misslens.analysis.cache.reopening import keep
from misslens.gui.state.jobs import Jobs


class CacheKeeper:
    """It writes once the project is open, and again when it is left. Each change between would rewrite too much."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._has_kept = False

    def keep_once(self, analysis: Analysis) -> None:
        if analysis.review_index is not None and not self._has_kept:
            self._has_kept = True
            self.keep(analysis)

    def keep(self, analysis: Analysis) -> None:
        if analysis.review_index is not None:
            self._jobs.run_after_current_jobs(partial(keep, analysis.loaded, analysis.review_index))
