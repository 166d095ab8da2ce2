"""The status bar."""

import time
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QProgressBar, QStatusBar, QWidget

from misslens.core.errors import InputError
from misslens.gui.state.exporter import ExportChoices, Exporter
from misslens.gui.state.jobs import Job
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.controls import box, elided_label, row, with_accessible_name

_SHOW_PROGRESS_AFTER_SECONDS = 0.3
_PROGRESS_INTERVAL_MS = 100
_PROGRESS_STEPS = 100
_MESSAGE_DURATION_MS = 12_000
_MAX_DESCRIPTION_LENGTH = 70


class _ExportLinks(QWidget):
    """Leads to the report that was exported last, until the settings change or other data is opened."""

    def __init__(self, workspace: Workspace, exporter: Exporter) -> None:
        super().__init__()
        self._workspace = workspace
        self._settings_at_export = workspace.settings
        self._pdf = Path()
        self._folder = Path()
        self._open_pdf = link("Open the PDF", lambda: self._open(self._pdf))
        self.setLayout(row(self._open_pdf, link("Show the folder", lambda: self._open(self._folder)), spacing=16))
        self.setContentsMargins(0, 0, 12, 0)
        self.hide()
        exporter.exported.connect(self._offer)
        workspace.opened.connect(self.hide)
        workspace.changed.connect(self._hide_if_outdated)

    def _offer(self, choices: ExportChoices) -> None:
        self._settings_at_export = self._workspace.settings
        first = choices.destinations[0]
        self._pdf = first
        self._folder = first.parent if choices.pdf else first
        self._open_pdf.setVisible(choices.pdf is not None)
        self.show()

    def _hide_if_outdated(self) -> None:
        if not self.isHidden() and self._workspace.settings != self._settings_at_export:
            self.hide()

    def _open(self, path: Path) -> None:
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
            self._workspace.refused.emit(InputError(f"The system has no program that opens {path}."))


class StatusBar(QStatusBar):
    """Shows where the project is saved, what was just done or exported, and the running job with its Cancel button."""

    def __init__(self, workspace: Workspace, exporter: Exporter) -> None:
        super().__init__()
        self._workspace = workspace

        self._job_label = elided_label()
        self._project_label = elided_label(tone="muted", scale=0.9)
        self._project_label.elide_mode = Qt.TextElideMode.ElideMiddle
        self._project_label.setContentsMargins(12, 0, 0, 0)
        self._progress_bar = with_accessible_name(QProgressBar(textVisible=False), "Progress")
        self._progress_bar.setFixedSize(180, 8)
        self.cancel = link("Cancel", workspace.jobs.cancel)
        self._job_panel = box(row(self._job_label, self._progress_bar, self.cancel))

        self._job_panel.setContentsMargins(0, 0, 12, 0)
        self._export_links = _ExportLinks(workspace, exporter)
        self.setSizeGripEnabled(False)
        self.setFixedHeight(self.cancel.sizeHint().height() + 6)
        self.addWidget(self._project_label, stretch=1)
        self.addPermanentWidget(self._export_links)
        self.addPermanentWidget(self._job_panel)

        self._progress_timer = QTimer(self, interval=_PROGRESS_INTERVAL_MS)
        self._progress_timer.timeout.connect(self._update_job_panel)
        workspace.jobs.changed.connect(self._update_job_panel)
        workspace.announced.connect(self._show_briefly)
        workspace.opened.connect(self._show_project_path)
        workspace.filled_in.connect(self._show_project_path)
        self._update_job_panel()

    def _show_briefly(self, message: str) -> None:
        self.showMessage(message, _MESSAGE_DURATION_MS)

    def _show_project_path(self) -> None:
        project = self._workspace.analysis.project
        self.clearMessage()
        self._project_label.setText(f"Settings and reviews are saved in {project.path}" if project else "")

    def _update_job_panel(self) -> None:
        awaited_jobs = self._workspace.jobs.awaited
        if not awaited_jobs:
            self._job_panel.hide()
            self._progress_timer.stop()
            return
        job = awaited_jobs[0]
        running_seconds = time.monotonic() - job.started
        self._job_panel.setVisible(running_seconds > _SHOW_PROGRESS_AFTER_SECONDS)
        self._progress_timer.start()
        self._show_progress(job)

    def _show_progress(self, job: Job) -> None:
        self._job_label.setText(f"{job.description[:_MAX_DESCRIPTION_LENGTH]}…")
        share_done = job.progress.share
        if share_done is None:
            # An empty range makes Qt draw a busy indicator.
            self._progress_bar.setRange(0, 0)
            self._progress_bar.setValue(0)
        else:
            self._progress_bar.setRange(0, _PROGRESS_STEPS)
            self._progress_bar.setValue(int(_PROGRESS_STEPS * share_done))
