"""The way to the run after the open one, on which its policy can be checked."""

from misslens.core.formatting import quoted
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import Link
from misslens.gui.widgets.controls import menu_text
from misslens.project.runs import Run

_MAX_NAME_LENGTH = 24


class NextRunLink(Link):
    """It shows only when the project has a run after the open one."""

    def __init__(self, workspace: Workspace, words: str) -> None:
        """The words come before the run's name."""
        super().__init__("", self._open, "Open the next run, under the same policy")
        self._workspace = workspace
        self._words = words

    def draw(self) -> None:
        run = self._next_run()
        self.setVisible(run is not None)
        if run is not None:
            self.setText(menu_text(f"{self._words} {quoted(run.name, _MAX_NAME_LENGTH)}"))

    def _next_run(self) -> Run | None:
        project = self._workspace.analysis.project
        return None if project is None else project.run_after

    def _open(self) -> None:
        self._workspace.run_wanted.emit(self._next_run(), None)
