"""The line that says what was just saved, on which case, and in which file."""

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QResizeEvent
from PySide6.QtWidgets import QWidget

from misslens.gui.state.history import Step
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.controls import elided_label, menu_text, row, tooltip_text

_OPENING = "Each review is saved at once."
_LONGEST_FILE_NAME = 24


class SavedLine(QWidget):
    """Offers to undo a review for as long as that is what Undo would do."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._step: Step | None = None
        self._saved = ""
        self.words = elided_label(tone="muted")
        self.undo = link("Undo", self._undo)
        self.file = link("", self._show_folder)
        self._row = row(self.words, self.undo, None, self.file, spacing=6)
        self.setLayout(self._row)
        project = workspace.analysis.project
        if project is not None:
            self.file.setText(menu_text(project.path.name, _LONGEST_FILE_NAME))
            self.file.setToolTip(tooltip_text(f"Reviews are saved in {project.path}\nClick to open its folder."))
        self.say(_OPENING)

    def say_saved(self, action: str) -> None:
        """`action` is the newest step of the history, such as "Saved “cash” on P17"."""
        self._step = self._workspace.history.upcoming(redo=False)
        self._saved = action
        self.redraw()

    def say(self, text: str) -> None:
        """Says why nothing was saved."""
        self._step = None
        self._show(text, can_undo=False)

    def _show(self, text: str, *, can_undo: bool) -> None:
        self.words.setText(text)
        self.undo.setVisible(can_undo)
        self._fit_file()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_file()

    def _fit_file(self) -> None:
        """The status bar names the file too, so here it only follows what was saved, and only if there is room."""
        needed = sum(widget.sizeHint().width() + self._row.spacing() for widget in (self.words, self.undo, self.file))
        self.file.setVisible(needed <= self.width() and not self.undo.isHidden())

    def redraw(self) -> None:
        if self._step is None:
            return
        history = self._workspace.history
        is_undone = any(step is self._step for step in history.undone)
        is_next = history.upcoming(redo=is_undone) is self._step
        if is_next:
            self.undo.setText("Redo" if is_undone else "Undo")
            self._show("Undone ·" if is_undone else f"{self._saved} ·", can_undo=True)
        else:
            self.say(_OPENING)

    def _undo(self) -> None:
        self._workspace.undo(redo=self._workspace.history.upcoming(redo=True) is self._step)

    def _show_folder(self) -> None:
        project = self._workspace.analysis.project
        if project is not None:
            QDesktopServices.openUrl(QUrl.fromLocalFile(project.path.parent))
