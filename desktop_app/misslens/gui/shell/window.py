"""The main window. It only puts the parts together."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import QByteArray, QEvent, QSize, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from misslens.core.errors import InputError
from misslens.gui.dialogs.export_dialog import ExportDialog
from misslens.gui.dialogs.fields import DATA_TABS, DIALOGS, as_question
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.dialogs.metrics_dialog import MetricsDialog
from misslens.gui.dialogs.settings_dialog import SettingsDialog
from misslens.gui.dialogs.unsaved_work import ask_to_leave
from misslens.gui.pages.ids import PageId
from misslens.gui.shell.menus import Menus
from misslens.gui.shell.opener import Opener
from misslens.gui.shell.run_commands import RunCommands
from misslens.gui.shell.start_page import StartPage
from misslens.gui.shell.status import StatusBar
from misslens.gui.state.exporter import Exporter
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets import theme
from misslens.gui.widgets.controls import Entry, box, column, commit_typing
from misslens.gui.widgets.question import QuestionBox
from misslens.reading.engine.file_signatures import FileChanged
from misslens.settings.settings import Settings

if TYPE_CHECKING:
    from misslens.gui.shell.analysis_view import AnalysisView

_MINIMUM_SIZE = QSize(1020, 560)
_FIRST_SIZE = QSize(1350, 690)
"""With its frame and a task bar, it fits a screen of 1366 by 768."""
_FRAME_SIZE = QSize(8, 36)


class _WorkDone(NamedTuple):
    """How far the analyst has got. An error on the banner is out of date once this changes."""

    settings: Settings
    undoable_steps: int


class Window(QMainWindow):
    """Holds the start page or the open analysis, with the menus, the error banner and the status bar."""

    def __init__(self) -> None:
        super().__init__()
        workspace = Workspace(self)
        self.workspace = workspace
        self._may_lose_work = False
        self._apply_colour_scheme()
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_colour_scheme)

        self.opener = Opener(self, workspace)
        self._runs = RunCommands(self, workspace, self.opener, lambda: self.analysis_view.way_back())
        self.start = StartPage(self.opener, workspace.preferences)
        self._analysis_view: AnalysisView | None = None
        self._stack = QStackedWidget()
        self._stack.addWidget(self.start)
        self.banner = QuestionBox(closable=True)
        self.banner.answered.connect(self._act_on_answer)
        self._work_done_at_error = self._work_done()
        self.setCentralWidget(box(column((self._stack, 1), self.banner, spacing=4)))
        self._exporter = Exporter(workspace)
        self.status = StatusBar(workspace, self._exporter)
        self.setStatusBar(self.status)
        self.menus = Menus(self, workspace, self.opener, self._turn_to)

        self.setAcceptDrops(True)
        self.setWindowTitle("MissLens")
        self._restore_size()
        workspace.opened.connect(self._show_what_is_open)
        workspace.refused.connect(self._show_error)
        workspace.changed.connect(self._hide_outdated_error)
        workspace.dialog_wanted.connect(self._open_dialog_when_whole)
        workspace.leaving_questioned.connect(self._ask_to_leave)

    @property
    def analysis_view(self) -> "AnalysisView":
        """It is made after the first paint, because importing pyqtgraph takes as long as all the rest of starting."""
        if self._analysis_view is None:
            from misslens.gui.shell.analysis_view import AnalysisView

            self._analysis_view = AnalysisView(self.workspace)
            self._stack.addWidget(self._analysis_view)
        return self._analysis_view

    def _restore_size(self) -> None:
        # Without a minimum, a layout that is wide for a moment would widen the window for good.
        self.setMinimumSize(_MINIMUM_SIZE)
        self.resize(_FIRST_SIZE.boundedTo(self.screen().availableSize() - _FRAME_SIZE))
        saved_geometry = self.workspace.preferences.get("geometry", "")
        self.restoreGeometry(QByteArray.fromBase64(saved_geometry.encode()))

    def _apply_colour_scheme(self) -> None:
        theme.apply(self.workspace.preferences.get("scheme", "System"))

    def _turn_to(self, page_id: PageId) -> None:
        self.analysis_view.turn_to(page_id)

    def _show_what_is_open(self) -> None:
        workspace = self.workspace
        self.banner.hide()
        # What is half typed was meant for the data that has just gone.
        for entry in self.findChildren(Entry):
            entry.setModified(False)
        self._stack.setCurrentWidget(self.analysis_view if workspace.is_open else self.start)
        self.setWindowTitle(f"{workspace.loaded.name} – MissLens" if workspace.loaded else "MissLens")
        if workspace.loaded:
            self.analysis_view.header.take_focus()
        elif workspace.is_open:
            self.analysis_view.summary_panel.matrix.edit("tp")

    def _work_done(self) -> _WorkDone:
        return _WorkDone(self.workspace.settings, len(self.workspace.history.done))

    def _show_error(self, error: InputError) -> None:
        self._work_done_at_error = self._work_done()
        if isinstance(error, FileChanged):
            self.banner.ask(error.cause, [("Read it again", {"reload": True})])
        else:
            question = as_question(error)
            self.banner.ask(question.text, question.choices)

    def _hide_outdated_error(self) -> None:
        if self.banner.isVisible() and self._work_done() != self._work_done_at_error:
            self.banner.hide()

    def _act_on_answer(self, answer: dict[str, Any]) -> None:
        self.banner.hide()
        if "locate" in answer:
            self.opener.locate(answer["locate"])
        elif "reload" in answer:
            self.opener.reload()
        elif "next_run" in answer:
            self._runs.add(answer["next_run"])
        elif "open" in answer:
            self.opener.open(answer["open"])
        elif "export_again" in answer:
            self._exporter.try_again()
        elif "export_elsewhere" in answer:
            self._open_dialog(DialogId.EXPORT)
        else:
            self.workspace.answer(answer)

    def _open_dialog_when_whole(self, dialog_id: DialogId) -> None:
        self.workspace.when_whole(partial(self._open_dialog, dialog_id))

    def _open_dialog(self, dialog_id: DialogId) -> None:
        commit_typing()
        if dialog_id in DATA_TABS:
            self.opener.revise(dialog_id)
        elif dialog_id == DialogId.EXPORT:
            ExportDialog(self, self.workspace, self._exporter).open()
        elif dialog_id == DialogId.REQUIREMENTS:
            self.analysis_view.header.gate.show_requirements()
        elif dialog_id == DialogId.NEXT_RUN:
            self._runs.add()
        elif dialog_id == DialogId.RUN_NAME:
            self._runs.ask_for_name()
        elif dialog_id == DialogId.METRICS:
            MetricsDialog(self, self.workspace).open()
        else:
            content = DIALOGS[dialog_id]
            SettingsDialog(self, self.workspace, dialog_id, content.intro, content.specs).open()

    def _ask_to_leave(self, error: InputError, answer: Callable[[bool], None]) -> None:
        ask_to_leave(self, error, "Close anyway", answer)

    def _close_if_agreed(self, is_agreed: bool) -> None:
        if is_agreed:
            self._may_lose_work = True
            # Qt does not close a window until its modal message has gone.
            QTimer.singleShot(0, self, self.close)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if len(paths) == 1:
            self._runs.open_or_offer(paths[0])
        else:
            error = InputError("Drop one file or folder. A second file, such as labels, is added in the import step.")
            self._show_error(error)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste) and not self.workspace.is_open:
            self.opener.paste()
        elif not event.matches(QKeySequence.StandardKey.Cancel):
            super().keyPressEvent(event)
        elif self.banner.isVisible():
            self.banner.hide()
        else:
            self.workspace.jobs.cancel(but=Lane.EXPORT)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.workspace.journal.refresh()
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        error = self.workspace.save_before_leaving(commit_typing)
        if self.workspace.puts_off_leaving(self.close):
            event.ignore()
            return
        if error is not None and not self._may_lose_work:
            event.ignore()
            self._ask_to_leave(error, self._close_if_agreed)
            return
        geometry = bytes(self.saveGeometry().toBase64().data())
        self.workspace.preferences.set("geometry", geometry.decode())
        self.workspace.close()
        super().closeEvent(event)
