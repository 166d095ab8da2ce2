"""A search that the window runs unasked, and that so changes no setting."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

from PySide6.QtCore import QObject, Signal

from misslens.analysis.analysis import Analysis
from misslens.core.errors import InputError
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.state.jobs import Jobs, Lane
from misslens.reading.loading import LoadedData
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import Threshold

Result = TypeVar("Result")

_STOPPED = "The search was stopped."


class SearchNames(NamedTuple):
    """Where one kind of search runs, and where its request and its result are kept."""

    lane: Lane
    setting: str
    """The flag that asks for it on the command line."""
    section: str
    """The field of `ScoredEvaluation` that holds its result."""


class UnaskedSearch(QObject, Generic[Result]):
    """The latest search of one kind, and whether it still holds."""

    changed = Signal()

    def __init__(self, jobs: Jobs, names: SearchNames, work: Callable[[LoadedData, Any], Result]) -> None:
        super().__init__(jobs)
        self.search: Result | None = None
        """It stays while the threshold moves, so that the screen does not jump."""
        self.is_current = False
        self.problem = ""
        """Why there will be no search until something changes."""
        self._jobs = jobs
        self._names = names
        self._work = work
        self._subject: tuple[Analysis, Evaluation] | None = None
        self._is_requested = False
        self._was_shown = False
        jobs.changed.connect(self._start_if_free)

    def is_possible(self, evaluation: Evaluation) -> bool:
        raise NotImplementedError

    def is_worth_reporting(self, search: Result) -> bool:
        raise NotImplementedError

    def inputs(self, evaluation: ScoredEvaluation) -> tuple[object, ...]:
        """What a search rests on besides the threshold, for comparison."""
        settings = evaluation.settings
        columns = (settings.search_column, settings.search_also, settings.search_skip)
        return evaluation.sweep, evaluation.cost_model, columns

    def forget(self) -> None:
        """Other data is being opened."""
        self.search = None
        self._subject = None
        self._was_shown = False
        self._invalidate()

    def follow(self, analysis: Analysis, evaluation: Evaluation) -> None:
        """Takes note of what is shown now. It is quick enough for every step of a drag."""
        earlier = None if self._subject is None else self._subject[1]
        self._subject = (analysis, evaluation)
        if self._inputs_of(earlier) != self._inputs_of(evaluation):
            self.search = None
            self._invalidate()
        elif _threshold_of(earlier) != _threshold_of(evaluation):
            self._invalidate()

    def request(self) -> None:
        """Searches, unless that is done, under way, or was stopped."""
        self._is_requested = not (self.is_current or self.problem or self._jobs.is_running(self._names.lane))
        self._start_if_free()

    def stop(self) -> None:
        self._invalidate()
        self._fail(None)

    def try_again(self) -> None:
        self.problem = ""
        self.request()
        self.changed.emit()

    def without_vain_request(self, settings: Settings, evaluation: Evaluation) -> Settings:
        """Left in force where there can be no search, the request would be out of sight and refuse the export."""
        if getattr(settings, self._names.setting) and not self.is_possible(evaluation):
            return settings.changed(**{self._names.setting: None})
        return settings

    def settings_to_report(self, settings: Settings) -> Settings:
        """Once the analyst has seen a search, it is part of the report and of the command that repeats it."""
        if self._was_shown and self._subject is not None and self.is_possible(self._subject[1]):
            return settings.changed(**{self._names.setting: True})
        return settings

    def to_report(self, analysis: Analysis, evaluation: Evaluation) -> tuple[Analysis, Evaluation]:
        """These two with the search. If that is out of date, `Analysis.completed` searches again."""
        settings = self.settings_to_report(analysis.settings)
        if not getattr(settings, self._names.setting) or not isinstance(evaluation, ScoredEvaluation):
            return analysis, evaluation
        section: dict[str, Any] = {self._names.section: self.search if self.is_current else None}
        return replace(analysis, settings=settings), replace(evaluation, settings=settings, **section)

    def _inputs_of(self, evaluation: Evaluation | None) -> object:
        return self.inputs(evaluation) if isinstance(evaluation, ScoredEvaluation) else None

    def _invalidate(self) -> None:
        self._is_requested = False
        self.is_current = False
        self.problem = ""
        self._jobs.drop(self._names.lane)

    def _start_if_free(self) -> None:
        """The queue goes first: the analyst is waiting for it, and both would read the same columns."""
        if not self._is_requested or self._subject is None or self._jobs.is_running(Lane.QUEUE):
            return
        self._is_requested = False
        analysis, evaluation = self._subject
        if analysis.loaded is not None and self.is_possible(evaluation):
            work = partial(self._work, analysis.loaded, evaluation)
            self._jobs.start(self._names.lane, "", work, self._finish, self._fail)

    def _finish(self, search: Result) -> None:
        self.search = search
        self.is_current = True
        self._was_shown = self.is_worth_reporting(search)
        self.changed.emit()

    def _fail(self, error: InputError | None) -> None:
        self.search = None
        self._was_shown = False
        self.problem = _STOPPED if error is None else error.cause
        self.changed.emit()


def _threshold_of(evaluation: Evaluation | None) -> Threshold | None:
    return evaluation.threshold if isinstance(evaluation, ScoredEvaluation) else None
