"""The one home of the window's state. Panels ask it and redraw; they never know each other."""

from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from misslens.analysis.analysis import Analysis, check_typed, with_options
from misslens.analysis.book import Book
from misslens.analysis.loading import Loaded, load
from misslens.analysis.opening import reloaded
from misslens.analysis.weak_slices import find_weak_slices
from misslens.evaluation.evaluation import Evaluation, as_setting
from misslens.evaluation.refusal import Refusal
from misslens.evaluation.settings import Settings, Stage
from misslens.evaluation.weak_slices import Search
from misslens.gui.history import History, ReviewStep, SettingsStep
from misslens.gui.jobs import Jobs
from misslens.gui.preferences import Preferences
from misslens.project import locks

Reply = Callable[[Refusal | None], None]
"""Told how a change ended: None when it took effect."""
_LIVE = [spec.name for spec in fields(Settings) if spec.metadata["stage"] == Stage.LIVE]
_SETTLE_MS = 250
_PREFETCH_CELLS = 100_000_000
_LOCKED = "The threshold is locked, and this would move it. Unlock it first; the report counts each try."


class Workspace(QObject):
    opened = Signal()
    """Other data is open, or none."""
    changed = Signal()
    settled = Signal()
    """Nothing has changed for a moment: time for work that visits the rows."""
    refused = Signal(object)
    said = Signal(str)
    cases_wanted = Signal(object, object)
    """A selection to review, or None for the present one; and a handle to go to, or None."""
    dialog_wanted = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs, self.preferences, self.history = Jobs(self), Preferences(), History()
        self.jobs.refused.connect(self.refused)
        self.analysis = Analysis(Settings())
        self.evaluation = self.analysis.evaluation()
        self.is_open = False
        self._wanted: Settings | None = None
        self._questioned: Settings | None = None
        self._prepared: Book | None = None
        self._search: Search | None = None
        self._settling = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settling.timeout.connect(self._settle)

    @property
    def settings(self) -> Settings:
        return self.analysis.settings

    @property
    def loaded(self) -> Loaded | None:
        return self.analysis.loaded

    @property
    def locked(self) -> bool:
        return self.evaluation.held_out is not None

    @property
    def idle(self) -> bool:
        return self.jobs.idle and not self._settling.isActive()

    def open(self, analysis: Analysis | None) -> None:
        self.save()
        self.jobs.drop_all(but="export")
        old, self._wanted, self._search, self.history = self.loaded, None, None, History()
        self._questioned = self._prepared = None
        self.is_open, self.analysis = analysis is not None, analysis or Analysis(Settings())
        self.evaluation = self.analysis.evaluation()
        if old is not None and (self.loaded is None or self.loaded.inputs is not old.inputs):
            self.jobs.after_running(old.inputs.close)
        self.opened.emit()
        self._show(self.analysis)

    def close(self) -> None:
        self._settling.stop()
        self.save()
        self.jobs.finish()
        if self.loaded is not None:
            self.loaded.inputs.close()

    def save(self) -> None:
        """Settings and the reviewer's place. Reviews never wait for this."""
        if project := self.analysis.project:
            self.attempt(lambda: project.save(self.loaded.path if self.loaded else None, self.settings))

    def attempt(self, action: Callable[[], Any]) -> bool:
        try:
            action()
        except Refusal as refusal:
            self.refused.emit(refusal)
            return False
        return True

    def _show(self, analysis: Analysis) -> None:
        before, after = self.loaded, analysis.loaded
        if before and after and (before.study.basis is not after.study.basis or not analysis.settings.weak_slices):
            self._search = None
            self.jobs.drop(*(["search"] if before.study.basis is not after.study.basis else []))
        self.analysis, self.evaluation = analysis, replace(analysis.evaluation(), search=self._search)
        self._settling.start()
        self.changed.emit()

    def _settle(self) -> None:
        self.save()
        evaluation, book = self.evaluation, self.analysis.book
        if evaluation.comparison and evaluation.discord is None:
            self.jobs.start("tests", "", evaluation.with_discord, partial(self._take_tests, evaluation))
        if book and book is not self._prepared:
            self._prepared = book
            cells = len(book.loaded.table.names) * len(book.loaded.study.part.dataset)
            if cells <= _PREFETCH_CELLS:
                self.jobs.start("columns", "", book.keys.prepare, lambda _: None, lambda _: None)
        self.settled.emit()

    def _take_tests(self, asked: Evaluation, tested: Evaluation) -> None:
        if asked is self.evaluation:
            self.evaluation = tested
            self.changed.emit()

    def change(self, given: Mapping[str, Any], reply: Reply | None = None, gesture: str | None = None) -> None:
        """Takes effect at once if it visits no row, and else when its job ends. A refusal changes nothing."""
        try:
            wanted = with_options(self._wanted or self.settings, given)
        except Refusal as refusal:
            (reply or self._report)(refusal)
            return
        self.put(wanted, reply, gesture)

    def answer(self, given: Mapping[str, Any]) -> None:
        """Tries the change that raised a question again, with its answer."""
        self.attempt(lambda: self.put(with_options(self._questioned or self.settings, given)))

    def put(
        self, wanted: Settings, reply: Reply | None = None, gesture: str | None = None, loaded: Loaded | None = None
    ) -> None:
        """As `change`, with whole settings. `loaded` is a reading of them that need not be done again."""
        self._reach(wanted, reply or self._report, partial(self._record, gesture), loaded)

    def _record(self, gesture: str | None, before: Settings, after: Settings) -> None:
        if before != after:
            self.history.add(SettingsStep(before, after, gesture))

    def _report(self, refusal: Refusal | None) -> None:
        if refusal is not None:
            self.refused.emit(refusal)
            self.changed.emit()

    def _reach(
        self, wanted: Settings, reply: Reply, note: Callable[[Settings, Settings], None], ready: Loaded | None = None
    ) -> None:
        def arrive(analysis: Analysis) -> None:
            before = self.settings
            try:
                check_typed(analysis.settings) if analysis.loaded is None else analysis.settings.check()
                if self.locked and analysis.settings.has_held_out and analysis.evaluation().held_out is None:
                    raise Refusal(_LOCKED)
            except Refusal as refusal:
                reply(refusal)
                return
            note(before, analysis.settings)
            self._show(analysis)
            reply(None)

        earlier, loaded = self.analysis, self.loaded
        if loaded is not None and not wanted.has_rule and self._wanted is None:
            loaded = loaded.without_rule()
        if loaded is None or (loaded.serves(wanted) and ready is None):
            self._wanted = None
            self.jobs.drop("settings")
            arrive(replace(earlier, settings=wanted, loaded=loaded))
        elif self._wanted is not None and self._wanted.key(Stage.STUDY) == wanted.key(Stage.STUDY):
            # The job under way will do; meanwhile the present data follows what it can.
            self._wanted = wanted
            if loaded.serves(live := _with_live(self.settings, wanted)):
                arrive(replace(earlier, settings=live))
        else:
            self._wanted, base = wanted, ready or loaded

            def done(analysis: Analysis) -> None:
                latest, self._wanted = self._wanted or wanted, None
                arrive(replace(analysis, settings=_with_live(analysis.settings, latest)))

            def failed(refusal: Refusal | None) -> None:
                self._wanted, self._questioned = None, wanted
                reply(refusal or Refusal("The change was cancelled."))

            work = partial(_load, earlier, base, wanted)
            self.jobs.start("settings", "Evaluating", work, done, failed)

    def move_to(self, level: float, gesture: str | None = None) -> None:
        if basis := self.evaluation.basis:
            self.change({"threshold": as_setting(basis.sweep.threshold(level))}, gesture=gesture)

    def step(self, higher: bool) -> None:
        """To the next distinct score, as scores are written."""
        if basis := self.evaluation.basis:
            self.move_to(basis.sweep.step(self.evaluation.level, higher != basis.sweep.direction.lower), "step")

    @property
    def _journal_in_use(self) -> bool:
        """By a worker that reads the cases again, or takes in a colleague's reviews."""
        return self._wanted is not None or self.jobs.running("journal")

    def _book(self) -> Book:
        """For writing."""
        if self._journal_in_use or self.analysis.book is None:
            raise Refusal("Nothing was saved, because the data is still being read. Try again when it is done.")
        return self.analysis.book

    def write(self, action: Callable[[Book, str], list[str]], handle: int | None = None) -> bool:
        """`action` gets the book and the reviewer's name. What it wrote is on disk before it is shown."""

        def run() -> None:
            if uids := action(self._book(), self.preferences.reviewer):
                self.history.add(ReviewStep(uids, handle))
            self._show(self.analysis)

        return self.attempt(run)

    def refresh(self) -> None:
        """Takes in what another window has written to the same project."""
        if (book := self.analysis.book) and not self._journal_in_use:
            self.attempt(lambda: book.refresh() and self._show(self.analysis))  # type: ignore[func-returns-value]

    def set_locked(self, locked: bool) -> None:
        def run(book: Book, who: str) -> list[str]:
            if locked:
                locks.lock(book.project, who, self.settings, self.evaluation.threshold)
            else:
                locks.unlock(book.project, who)
            return []

        if not self.write(run):
            self.changed.emit()

    def undo(self, *, redo: bool = False) -> None:
        step = self.history.upcoming(redo=redo)
        if isinstance(step, SettingsStep):
            self._reach(
                step.after if redo else step.before, self._report, lambda *_: self.history.moved(step, redo=redo)
            )
        elif step and self.attempt(lambda: self._book().retract(self.preferences.reviewer, step.uids, redo=redo)):
            self.history.moved(step, redo=redo)
            self._show(self.analysis)
            self.cases_wanted.emit(None, step.handle)

    def find_weak_slices(self) -> None:
        def done(search: Search) -> None:
            self._search = search
            self.change({"weak_slices": True})

        if loaded := self.loaded:
            self.jobs.start(
                "search", "Searching for weak slices", partial(find_weak_slices, loaded, self.evaluation), done
            )


def _load(earlier: Analysis, base: Loaded, wanted: Settings) -> Analysis:
    return reloaded(earlier, load(base.inputs, wanted, base))


def _with_live(settings: Settings, source: Settings) -> Settings:
    return replace(settings, **{name: getattr(source, name) for name in _LIVE})
