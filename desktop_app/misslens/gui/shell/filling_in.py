"""Shows the first look at a large file, and reads the rest behind it."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QTimer

from misslens.analysis.analysis import Analysis
from misslens.analysis.opening import FirstLook, PendingImport, open_rest, reloaded
from misslens.core.errors import InputError
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.project.setting_changes import with_changes
from misslens.reading.loading import load_data
from misslens.settings.settings import Settings

_MOST_SECONDS_TO_DRAW = 0.3
"""The wait must end by itself, since a window that is closing draws nothing."""


class FillingIn:
    """A first look lasts only as long as its jobs: what stops the reading of the rest also closes the data."""

    def __init__(
        self,
        workspace: Workspace,
        on_whole: Callable[[Analysis], None],
        begin_import: Callable[[PendingImport], None],
    ) -> None:
        self._workspace = workspace
        self._on_whole = on_whole
        self._begin_import = begin_import
        self._offered: FirstLook | None = None
        self._description = ""
        workspace.opened.connect(self._read_rest)

    def show(self, first_look: FirstLook) -> None:
        """The analyst may first be asked about work that could not be saved."""
        self._offered = first_look
        self._workspace.open(first_look.analysis)

    def _read_rest(self) -> None:
        first_look, self._offered = self._offered, None
        if first_look is None or first_look.analysis is not self._workspace.analysis:
            return
        is_drawn = threading.Event()
        QTimer.singleShot(0, is_drawn.set)

        def work() -> Analysis | PendingImport:
            # Reading takes every core, and would slow the drawing of the first numbers.
            is_drawn.wait(_MOST_SECONDS_TO_DRAW)
            return open_rest(first_look)

        self._description = f"Reading the rest of {first_look.inputs.source.name}"
        take_rest = partial(self._take_rest, first_look.analysis.settings)
        self._workspace.jobs.start(Lane.REST_OF_FILE, self._description, work, take_rest, self._stop)

    def _take_rest(self, first_settings: Settings, rest: Analysis | PendingImport) -> None:
        if isinstance(rest, PendingImport):
            self._workspace.open(None)
            self._begin_import(rest)
        else:
            self._on_whole(rest)
            self._catch_up(rest, first_settings, rest)

    def _catch_up(self, saved: Analysis, followed: Settings, whole: Analysis) -> None:
        """The first look stays until `whole` has the analyst's changes, so that no figure goes back meanwhile.

        `followed` is the first look's settings, as far as `whole` has followed them.
        """
        workspace = self._workspace
        latest = workspace.changes.latest
        # In this order, a conflict costs the analyst's last change, and never the settings that had to wait.
        wanted = with_changes(latest, before=followed, after=whole.settings)
        loaded = whole.loaded
        assert loaded is not None
        if not wanted.has_threshold_rule:
            loaded = loaded.without_rule()
        if loaded.serves(wanted):
            workspace.fill_in(replace(whole, settings=wanted, loaded=loaded), saved)
            return

        def work() -> Analysis:
            return reloaded(whole, load_data(loaded.inputs, wanted, loaded))

        def give_up(error: InputError | None) -> None:
            workspace.fill_in(whole, saved)
            workspace.report_error(error or InputError("The change was cancelled."))

        go_on = partial(self._catch_up, saved, latest)
        workspace.jobs.start(Lane.REST_OF_FILE, self._description, work, go_on, give_up)

    def _stop(self, error: InputError | None) -> None:
        self._workspace.open(None)
        self._workspace.report_error(error)
