"""The window's search for patterns, which runs unasked and so changes no setting."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from misslens.analysis.analysis import Analysis
from misslens.analysis.explaining.weak_slices import can_search, find_weak_slices
from misslens.core.errors import InputError
from misslens.evaluation.evaluation import Evaluation, ScoredEvaluation
from misslens.evaluation.slices.weak_slice_results import WeakSliceSearch
from misslens.gui.state.jobs import Jobs, Lane
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import Threshold

_STOPPED = "The search was stopped."


class Patterns(QObject):
    """The latest search for patterns, and whether it still holds."""

    changed = Signal()

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.search: WeakSliceSearch | None = None
        """It stays while the threshold moves, so that the screen does not jump."""
        self.is_current = False
        self.problem = ""
        """Why there will be no search until something changes."""
        self._jobs = jobs
        self._subject: tuple[Analysis, Evaluation] | None = None
        self._is_requested = False
        self._were_shown = False
        jobs.changed.connect(self._start_if_free)

    def forget(self) -> None:
        """Other data is being opened."""
        self.search = None
        self._subject = None
        self._were_shown = False
        self._invalidate()

    def follow(self, analysis: Analysis, evaluation: Evaluation) -> None:
        """Takes note of what is shown now. It is quick enough for every step of a drag."""
        earlier = None if self._subject is None else self._subject[1]
        self._subject = (analysis, evaluation)
        if _search_inputs(earlier) != _search_inputs(evaluation):
            self.search = None
            self._invalidate()
        elif _threshold_of(earlier) != _threshold_of(evaluation):
            self._invalidate()

    def request(self) -> None:
        """Searches, unless that is done, under way, or was stopped."""
        self._is_requested = not (self.is_current or self.problem or self._jobs.is_running(Lane.WEAK_SLICE_SEARCH))
        self._start_if_free()

    def stop(self) -> None:
        self._invalidate()
        self._fail(None)

    def try_again(self) -> None:
        self.problem = ""
        self.request()
        self.changed.emit()

    def settings_to_report(self, settings: Settings) -> Settings:
        """Once the analyst has been shown patterns, they are part of the report and of the command that repeats it."""
        if self._were_shown and self._subject is not None and can_search(self._subject[1]):
            return settings.changed(weak_slices=True)
        return settings

    def to_report(self, analysis: Analysis, evaluation: Evaluation) -> tuple[Analysis, Evaluation]:
        """These two with the patterns. If those are out of date, `Analysis.completed` searches again."""
        settings = self.settings_to_report(analysis.settings)
        if not settings.weak_slices or not isinstance(evaluation, ScoredEvaluation):
            return analysis, evaluation
        search = self.search if self.is_current else None
        return replace(analysis, settings=settings), replace(evaluation, settings=settings, search=search)

    def _invalidate(self) -> None:
        self._is_requested = False
        self.is_current = False
        self.problem = ""
        self._jobs.drop(Lane.WEAK_SLICE_SEARCH)

    def _start_if_free(self) -> None:
        """The queue goes first: the analyst is waiting for it, and both would read the same columns."""
        if not self._is_requested or self._subject is None or self._jobs.is_running(Lane.QUEUE):
            return
        self._is_requested = False
        analysis, evaluation = self._subject
        if analysis.loaded is not None and can_search(evaluation):
            work = partial(find_weak_slices, analysis.loaded, evaluation)
            self._jobs.start(Lane.WEAK_SLICE_SEARCH, "", work, self._finish, self._fail)

    def _finish(self, search: WeakSliceSearch) -> None:
        self.search = search
        self.is_current = True
        self._were_shown = bool(search.columns)
        self.changed.emit()

    def _fail(self, error: InputError | None) -> None:
        self.search = None
        self._were_shown = False
        self.problem = _STOPPED if error is None else error.cause
        self.changed.emit()


def _threshold_of(evaluation: Evaluation | None) -> Threshold | None:
    return evaluation.threshold if isinstance(evaluation, ScoredEvaluation) else None


def _search_inputs(evaluation: Evaluation | None) -> object:
    """What a search rests on besides the threshold, for comparison."""
    if not isinstance(evaluation, ScoredEvaluation):
        return None
    settings = evaluation.settings
    columns = (settings.search_column, settings.search_also, settings.search_skip)
    return evaluation.sweep, evaluation.cost_model, columns
