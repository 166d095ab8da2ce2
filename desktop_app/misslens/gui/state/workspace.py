"""The one home of the window's state. Panels ask it and redraw; they never know each other."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from misslens.analysis.analysis import Analysis
from misslens.analysis.plan import with_options
from misslens.core.errors import InputError
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.state.cache_keeper import CacheKeeper
from misslens.gui.state.changes import Changes, Reply
from misslens.gui.state.corrected_labels import follow_corrections
from misslens.gui.state.counting import start_counting, with_quick_pages
from misslens.gui.state.history import Gesture, History, ReviewStep, SettingsStep
from misslens.gui.state.jobs import Jobs
from misslens.gui.state.journal_keeper import JournalKeeper
from misslens.gui.state.preferences import Preferences
from misslens.gui.state.prefetcher import Prefetcher
from misslens.gui.state.saved_state import SavedState
from misslens.gui.state.searches import Patterns, Suggestions
from misslens.project import locks
from misslens.reading.loading import LoadedData
from misslens.review.index import ReviewIndex
from misslens.settings.settings import Settings

_SETTLE_MS = 250


class Workspace(QObject):
    """The open analysis, its evaluation, and every action that changes them."""

    leaving = Signal()
    """The cases are about to be replaced. It is the last moment to save anything that holds a CaseRef."""
    leaving_questioned = Signal(object, object)
    """Carries the InputError that kept work from being saved, and a function to tell whether to leave anyway."""
    opened = Signal()
    """Other data is open, or none."""
    filled_in = Signal()
    """A first look has given way to the whole analysis."""
    changed = Signal()
    settled = Signal()
    """Nothing has changed for a moment, so it is time to start jobs that visit the rows."""
    refused = Signal(object)
    """Carries an InputError for the banner."""
    announced = Signal(str)
    """Carries a message for the status bar."""
    cases_wanted = Signal(object, object)
    """Carries a Selection to review, or None for the present one; and a CaseRef to go to, or None."""
    dialog_wanted = Signal(object)
    """Carries a DialogId."""
    page_wanted = Signal(object)
    """Carries a PageId."""
    policy_wanted = Signal()
    """A rule was added on another page, and its effect is to be shown."""
    slice_wanted = Signal(str)
    """Carries a column's name or a condition, for the Breakdown page."""
    run_wanted = Signal(object, object)
    """Carries a Run of the project to open; and a Selection to review there, or None to keep the place."""
    run_unwanted = Signal(object)
    """Carries a Run to remove, if the analyst confirms it."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs = Jobs(self)
        self.jobs.refused.connect(self.refused)
        self.preferences = Preferences()
        self.history = History()
        self.analysis = Analysis(Settings())
        self.evaluation: Evaluation = self.analysis.evaluation()
        self.is_open = False
        self.keeps_data_open = False
        """Whether whoever showed the window goes on to use the data, and will close it."""
        self.changes = Changes(self.jobs, lambda: self.analysis, self._show)
        self.journal = JournalKeeper(
            self.jobs, self.preferences, lambda: self.analysis.review_index, self._show_reviews, self.refused.emit
        )
        self.patterns = Patterns(self.jobs)
        self.suggestions = Suggestions(self.jobs)
        self.searches = (self.patterns, self.suggestions)
        self._prefetcher = Prefetcher(self.jobs)
        self._cache_keeper = CacheKeeper(self.jobs)
        self._saved = SavedState(self.analysis)
        self._waiting_action: Callable[[], object] | None = None
        self._settle_timer = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settle_timer.timeout.connect(self._settle)

    @property
    def settings(self) -> Settings:
        return self.analysis.settings

    @property
    def loaded(self) -> LoadedData | None:
        return self.analysis.loaded

    @property
    def locked(self) -> bool:
        return isinstance(self.evaluation, ScoredEvaluation) and self.evaluation.held_out is not None

    @property
    def idle(self) -> bool:
        return self.jobs.idle and not self._settle_timer.isActive()

    def attempt(self, action: Callable[[], Any]) -> bool:
        """Runs the action and says whether it succeeded. An InputError goes to the banner."""
        try:
            action()
        except InputError as error:
            self.refused.emit(error)
            return False
        return True

    # Opening and saving

    def open(self, analysis: Analysis | None) -> None:
        """Replaces what is open, after asking if that would lose work. None returns to the start page."""
        error = self.save_before_leaving(carried_over=analysis.settings if analysis else None)
        if error is None:
            self._replace(analysis)
        else:
            self.leaving_questioned.emit(error, partial(self._open_if_agreed, analysis))

    def _open_if_agreed(self, analysis: Analysis | None, is_agreed: bool) -> None:
        incoming = analysis.loaded if analysis else None
        if is_agreed:
            self._replace(analysis)
        elif incoming is not None and (self.loaded is None or incoming.inputs is not self.loaded.inputs):
            self.jobs.run_after_current_jobs(incoming.inputs.close)

    def _replace(self, analysis: Analysis | None) -> None:
        self.changes.forget()
        for search in self.searches:
            search.forget()
        self.jobs.drop_all_but_writing()
        self._cache_keeper.keep(self.analysis)
        self._cache_keeper = CacheKeeper(self.jobs)
        previous = self.loaded
        self._prefetcher = Prefetcher(self.jobs)
        self._waiting_action = None
        self.history = History()
        self.is_open = analysis is not None
        self.analysis = analysis or Analysis(Settings())
        self.evaluation = self.analysis.evaluation()
        self._saved = SavedState(self.analysis)
        if previous is not None and (self.loaded is None or self.loaded.inputs is not previous.inputs):
            self.jobs.run_after_current_jobs(previous.inputs.close)
        self.opened.emit()
        self._show(self.analysis)
        self.journal.refresh()

    def when_whole(self, action: Callable[[], None]) -> None:
        """Does this once all reviews are saved, and after any first look. Only the last action waits for that."""
        self.journal.finish_writing()
        if self.analysis.is_first_look:
            self._waiting_action = action
            self.announced.emit("That will open as soon as the rest is read.")
        else:
            action()

    def puts_off_leaving(self, leave: Callable[[], object]) -> bool:
        """Changes to a first look can be saved only with the rest. If there are any, `leave` is called then."""
        is_changed = self.changes.pending or self._saved.lacks_settings_of(self.analysis)
        if not self.analysis.is_first_look or not is_changed:
            return False
        self._waiting_action = leave
        self.announced.emit("Your changes will be saved as soon as the rest is read. Cancel leaves without them.")
        return True

    def close_data(self) -> None:
        if not self.puts_off_leaving(self.close_data):
            self.open(None)

    def fill_in(self, whole: Analysis, saved: Analysis) -> None:
        """Ends a first look. `whole` is what the project has `saved`, with the changes that were made meanwhile."""
        self.changes.forget()
        self.history = History()
        if whole.settings != saved.settings:
            self.history.add(SettingsStep(saved.settings, whole.settings))
        self._saved = SavedState(saved)
        self._show(whole)
        self.filled_in.emit()
        action, self._waiting_action = self._waiting_action, None
        if action is not None:
            action()

    def close(self) -> None:
        """Ends all work. It saves nothing: `save_before_leaving` comes first."""
        if self.analysis.is_first_look:
            self._replace(None)
        self._settle_timer.stop()
        for search in self.searches:
            search.forget()
        self._cache_keeper.keep(self.analysis)
        self.jobs.finish()
        if self.loaded is not None and not self.keeps_data_open:
            self.loaded.inputs.close()

    def save(self) -> None:
        """Saves the settings and the reviewer's place, if this window changed them. Reviews never wait for this."""
        self.attempt(self._save)

    def _save(self) -> None:
        self.journal.finish_writing()
        self._saved.save_changes(self.analysis)

    def save_before_leaving(
        self, commit_typing: Callable[[], None] | None = None, carried_over: Settings | None = None
    ) -> InputError | None:
        """Saves what is being typed, and the settings. Returns the error, if leaving now would lose any of it.

        `carried_over` is the settings of what is opened next. If they are these, as in a saved copy, none is lost.
        """
        self.journal.last_error = None
        if commit_typing is not None:
            commit_typing()
        self.leaving.emit()
        try:
            self._save()
        except InputError as error:
            if carried_over != self.settings:
                return self.journal.last_error or error
        return self.journal.last_error

    # Showing an analysis, and the work that follows after a pause

    def _show(self, analysis: Analysis) -> None:
        self._catch_up_reviews(analysis)
        evaluation = analysis.evaluation()
        settings = analysis.settings
        for search in self.searches:
            settings = search.without_vain_request(settings, evaluation)
        if settings is not analysis.settings:
            analysis = replace(analysis, settings=settings)
            evaluation = analysis.evaluation()
        evaluation = with_quick_pages(evaluation, earlier=self.evaluation)
        self.analysis = analysis
        self.evaluation = evaluation
        for search in self.searches:
            search.follow(analysis, evaluation)
        self._settle_timer.start()
        self.changed.emit()

    def _catch_up_reviews(self, incoming: Analysis) -> None:
        """A job builds its review index from the project's file, so it lacks what was written meanwhile."""
        review_index = incoming.review_index
        if review_index is None or review_index is self.analysis.review_index:
            return
        if incoming.project is None or self.analysis.project is None:
            return
        self.leaving.emit()
        self.journal.finish_writing()
        incoming.project.view = self.analysis.project.view
        self.attempt(review_index.refresh)

    def _settle(self) -> None:
        start_counting(self.jobs, self.evaluation, partial(self._show_counted, self.evaluation))
        if self.analysis.is_first_look or self.journal.is_writing:
            return
        self.save()
        self._cache_keeper.keep_once(self.analysis)
        follow_corrections(self.jobs, self.changes, lambda: self.analysis, self._show)
        self._prefetcher.start(self.analysis.review_index)
        self.settled.emit()

    def _show_counted(self, uncounted: Evaluation, counted: ScoredEvaluation) -> None:
        if self.evaluation is uncounted:
            self.evaluation = counted
            self.changed.emit()

    # Changing settings

    def change(self, given: Mapping[str, Any], reply: Reply | None = None, gesture: Gesture | None = None) -> None:
        """Changes settings: at once if that visits no row, and else when its job ends. An error changes nothing."""
        reply = reply or self.report_error
        try:
            wanted = with_options(self.changes.latest, given)
        except InputError as error:
            reply(error)
            return
        self.put(wanted, reply, gesture)

    def put(
        self,
        wanted: Settings,
        reply: Reply | None = None,
        gesture: Gesture | None = None,
        loaded: LoadedData | None = None,
    ) -> None:
        """Like `change`, with whole settings, which must build on `changes.latest`."""

        def record(before: Settings, after: Settings) -> None:
            if before != after:
                self.history.add(SettingsStep(before, after, gesture))

        self.changes.apply(wanted, reply or self.report_error, record, already_read=loaded)

    def answer(self, given: Mapping[str, Any]) -> None:
        """Tries the change that raised a question again, with its answer."""
        questioned = self.changes.last_refused or self.settings
        self.attempt(lambda: self.put(with_options(questioned, given)))

    def report_error(self, error: InputError | None) -> None:
        if error is not None:
            self.refused.emit(error)
            # Controls that show what was asked for must go back to what is in force.
            self.changed.emit()

    def set_locked(self, locked: bool) -> None:
        def write_lock(review_index: ReviewIndex, reviewer: str) -> list[str]:
            if locked:
                self.analysis.lock_policies(review_index.project, reviewer)
            else:
                locks.unlock(review_index.project, reviewer)
            return []

        if not self.journal.write(write_lock):
            self.changed.emit()

    # Undoing

    def undo(self, *, redo: bool = False) -> None:
        self.journal.finish_writing()
        step = self.history.upcoming(redo=redo)
        if self.changes.pending:
            self.changes.cancel()
        elif isinstance(step, SettingsStep):
            wanted = step.after if redo else step.before
            self.changes.apply(wanted, self.report_error, lambda *_: self.history.mark_taken(step, redo=redo))
        elif isinstance(step, ReviewStep):
            self._undo_review(step, redo=redo)

    def _undo_review(self, step: ReviewStep, *, redo: bool) -> None:
        def show() -> None:
            self.history.mark_taken(step, redo=redo)
            self._show(self.analysis)
            self.cases_wanted.emit(None, step.case)

        self.journal.retract(step, show, redo=redo)

    def _show_reviews(self, step: ReviewStep | None) -> None:
        if step is not None:
            self.history.add(step)
        self._show(self.analysis)
