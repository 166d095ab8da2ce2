"""Shows the first look at a large file, and reads the rest behind it."""

import threading
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer

from misslens.analysis.analysis import Analysis
from misslens.analysis.opening import FirstLook, PendingImport, open_rest
from misslens.core.errors import InputError
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace

_MOST_SECONDS_TO_DRAW = 0.3


class FillingIn:
    """A first look lasts only as long as its job: what stops that job also closes the data."""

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
        workspace.opened.connect(self._read_rest)

    def show(self, first_look: FirstLook) -> None:
        """The analyst may first be asked about work that could not be saved."""
        self._offered = first_look
        self._workspace.open(first_look.analysis)

    def _read_rest(self) -> None:
        first_look, self._offered = self._offered, None
        if first_look is None or first_look.analysis is not self._workspace.analysis:
            return
        description = f"Reading the rest of {first_look.inputs.source.name}"
        is_drawn = threading.Event()
        QTimer.singleShot(0, is_drawn.set)

        def work() -> Analysis | PendingImport:
            # Reading takes every core, and would slow the drawing of the first numbers.
            is_drawn.wait(_MOST_SECONDS_TO_DRAW)
            return open_rest(first_look)

        self._workspace.jobs.start(Lane.REST_OF_FILE, description, work, partial(self._fill_in, first_look), self._stop)

    def _fill_in(self, first_look: FirstLook, rest: Analysis | PendingImport) -> None:
        if isinstance(rest, PendingImport):
            self._workspace.open(None)
            self._begin_import(rest)
        else:
            self._on_whole(rest)
            self._workspace.fill_in(rest, first_look.analysis.settings)

    def _stop(self, error: InputError | None) -> None:
        self._workspace.open(None)
        self._workspace.report_error(error)
