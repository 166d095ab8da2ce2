"""Takes the analysis to new settings: at once if no row must be visited, and else through a job."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from misslens.analysis.analysis import Analysis
from misslens.analysis.opening import reloaded
from misslens.core.errors import InputError
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.state.jobs import Jobs, Lane
from misslens.reading.loading import LoadedData, load_data
from misslens.settings.settings import HELD_OUT_SOURCES, Settings, names_at
from misslens.settings.spec import Stage

Reply = Callable[[InputError | None], None]
"""Is told how a change ended: with None when it took effect."""
Recorder = Callable[[Settings, Settings], None]
"""Is told the settings before and after a change, just before they are shown."""

_LIVE_SETTINGS = names_at(Stage.LIVE)
_HELD_OUT_ROW_SETTINGS = (*HELD_OUT_SOURCES, "held_out_value", "held_out_labels", "keep_together", "seed")
_CLASS_SETTINGS = ("predicted", "positive")
"""Among several classes, they decide what is flagged and which rows are drawn, though the score stays the same."""


@dataclass(frozen=True)
class _PendingChange:
    """Settings that are not yet in force, and whom to tell when they are."""

    settings: Settings
    record: Recorder
    replies: tuple[Reply, ...]

    def send_replies(self, error: InputError | None) -> None:
        """Tells each once, however many of the merged changes it asked for."""
        for reply in dict.fromkeys(self.replies):
            reply(error)


class Changes:
    """Applies changes of settings. One that arrives while another is pending builds on it, and both end together."""

    def __init__(self, jobs: Jobs, get_analysis: Callable[[], Analysis], show: Callable[[Analysis], None]) -> None:
        self._jobs = jobs
        self._get_analysis = get_analysis
        self._show = show
        self._pending: _PendingChange | None = None
        self.last_refused: Settings | None = None
        """The settings that were last refused, for when the error was a question."""

    @property
    def pending(self) -> bool:
        return self._pending is not None

    @property
    def latest(self) -> Settings:
        """The settings that will be in force once the pending change, if any, has taken effect."""
        if self._pending is not None:
            return self._pending.settings
        return self._get_analysis().settings

    def apply(self, wanted: Settings, reply: Reply, record: Recorder, already_read: LoadedData | None = None) -> None:
        """`already_read` is the data under the wanted settings, if the caller has it."""
        analysis = self._get_analysis()
        loaded = analysis.loaded
        if loaded is not None and not wanted.has_threshold_rule:
            loaded = loaded.without_rule()

        earlier = self._pending
        earlier_replies = earlier.replies if earlier else ()
        self._pending = _PendingChange(wanted, record, (*earlier_replies, reply))

        if loaded is None or (already_read is None and loaded.serves(wanted)):
            self._jobs.drop(Lane.SETTINGS)
            self._finish(replace(analysis, settings=wanted, loaded=loaded))
            return
        if earlier is None or earlier.settings.key(Stage.ANALYSIS) != wanted.key(Stage.ANALYSIS):
            self._start_loading(analysis, already_read or loaded, wanted)
        if earlier is not None and wanted.threshold not in (None, earlier.settings.threshold):
            self._follow_threshold(analysis, loaded, wanted, record)

    def _start_loading(self, analysis: Analysis, reusable: LoadedData, wanted: Settings) -> None:
        work = partial(_load, analysis, reusable, wanted)
        self._jobs.start(Lane.SETTINGS, "Evaluating", work, self._finish, self._fail)

    def after_pending(self, action: Callable[[], None]) -> None:
        """Does this once the pending change has taken effect, and not if it fails or is cancelled."""
        pending = self._pending
        assert pending is not None

        def act_on_success(error: InputError | None) -> None:
            if error is None:
                action()

        self._pending = replace(pending, replies=(*pending.replies, act_on_success))

    def cancel(self) -> None:
        """Gives up the pending change, and tells those who asked for it."""
        self._jobs.drop(Lane.SETTINGS)
        self._fail(None)

    def forget(self) -> None:
        """Gives up the pending change, and tells nobody."""
        self._jobs.drop(Lane.SETTINGS)
        self._pending = None
        self.last_refused = None

    def _follow_threshold(self, analysis: Analysis, loaded: LoadedData, wanted: Settings, record: Recorder) -> None:
        """Lets the data at hand follow a drag while the job runs."""
        settings = analysis.settings.changed(threshold=wanted.threshold)
        moved = replace(analysis, settings=settings, loaded=loaded)
        if not moved.lacks_counts and not _breaks_lock(analysis, moved):
            record(analysis.settings, settings)
            self._show(moved)

    def _fail(self, error: InputError | None) -> None:
        pending = self._pending
        if pending is None:
            return
        self._pending = None
        self.last_refused = pending.settings
        pending.send_replies(error or InputError("The change was cancelled."))

    def _finish(self, evaluated: Analysis) -> None:
        pending = self._pending
        assert pending is not None
        before = self._get_analysis()
        # These may have changed again while the job ran.
        live_values = {name: getattr(pending.settings, name) for name in _LIVE_SETTINGS}
        after = replace(evaluated, settings=replace(evaluated.settings, **live_values))
        if after.loaded is not None and after.lacks_counts:
            # The threshold came while an engine was counting, or splits a step of the earlier run.
            self._start_loading(before, after.loaded, after.settings)
            return
        try:
            _check_change(before, after)
        except InputError as error:
            self._fail(error)
            return
        self._pending = None
        pending.record(before.settings, after.settings)
        self._show(after)
        pending.send_replies(None)


def _load(earlier: Analysis, reusable: LoadedData, wanted: Settings) -> Analysis:
    return reloaded(earlier, load_data(reusable.inputs, wanted, reusable))


def _check_change(before: Analysis, after: Analysis) -> None:
    if after.loaded is None:
        after.settings.check_for_typed_matrix()
    else:
        after.settings.check()
    if _breaks_lock(before, after):
        raise InputError("The policy and the held-out rows are locked. Unlock first; the report counts each try.")


def _breaks_lock(before: Analysis, after: Analysis) -> bool:
    if not before.settings.has_held_out or not _shows_held_out_result(before):
        return False
    has_classes = before.loaded is not None and before.loaded.class_names
    names = [*_HELD_OUT_ROW_SETTINGS, *(_CLASS_SETTINGS if has_classes else ())]
    if before.settings.held_out_share is not None and not before.settings.keep_together:
        names.append("cluster")
    for name in names:
        if getattr(before.settings, name) != getattr(after.settings, name):
            return True
    return not _shows_held_out_result(after)


def _shows_held_out_result(analysis: Analysis) -> bool:
    evaluation = analysis.evaluation()
    return isinstance(evaluation, ScoredEvaluation) and evaluation.held_out is not None
