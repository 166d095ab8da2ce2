"""The export step: what the report says, its pages, and where it goes."""

from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QDialog, QLayout, QLineEdit, QWidget
from shiboken6 import isValid

from misslens.core.errors import InputError
from misslens.gui.dialogs.export_form import ExportForm
from misslens.gui.dialogs.export_preview import ExportPreview, PagesWanted
from misslens.gui.dialogs.fields import name_controls
from misslens.gui.state.exporter import ExportChoices, Exporter, draft_report
from misslens.gui.state.proposed_paths import proposed_path
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets import files
from misslens.gui.widgets.controls import box, button, column, ok_and_cancel, row, scrolling, with_accessible_name
from misslens.gui.widgets.question import QuestionBox
from misslens.typed_paths import typed_path

_LARGEST_SIZE = QSize(1320, 1000)
_WINDOW_MARGIN = QSize(60, 20)
_FORM_WIDTH_IN_CHARACTERS = 52
_CSV_PREFERENCE = "export_csv"


class ExportDialog(QDialog):
    """Shows the report as it will be, and hands it to the exporter. What was typed is kept, however it is closed."""

    def __init__(self, parent: QWidget, workspace: Workspace, exporter: Exporter) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export report")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        self._workspace = workspace
        self._exporter = exporter
        self._draft = draft_report(workspace)
        self._warned_of_replacing: list[Path] = []
        choices = exporter.choices or _proposed_choices(workspace)

        self.form = ExportForm(workspace.changes.latest)
        self.form.with_cases.setChecked(choices.with_cases)
        self.form.with_cases.setVisible(workspace.loaded is not None)
        questions = scrolling(self.form)
        questions.setFixedWidth(self.fontMetrics().averageCharWidth() * _FORM_WIDTH_IN_CHARACTERS)

        self.preview = ExportPreview(workspace.jobs, self._pages_wanted, paper=self.form.controls["paper"])
        self.form.edited.connect(self.preview.follow)
        self.form.sections.added.connect(self.preview.turn_to)
        self.preview.sections_found.connect(self.form.sections.offer)
        workspace.changed.connect(self._draft_anew)
        workspace.opened.connect(self._abandon)

        self.problem = QuestionBox()
        buttons, self.ok = ok_and_cancel("Export", self._export_when_evaluated, self.reject)
        # In a written conclusion, Enter begins a line.
        QShortcut(QKeySequence("Ctrl+Return"), self, self.ok.click)
        foot = row((self._build_destinations(choices), 1), buttons, spacing=24)
        body = row(questions, (self.preview, 1), spacing=16)
        self.setLayout(column((body, 1), self.problem, foot, margin=16, spacing=12))
        self.resize(_LARGEST_SIZE.boundedTo(parent.size() - _WINDOW_MARGIN))
        first = self.ok if self.form.wording["conclusion"] else self.form.controls["conclusion"]
        first.setFocus()

    def _build_destinations(self, choices: ExportChoices) -> QLayout:
        self.as_pdf = QCheckBox("PDF")
        self.as_pdf.setChecked(choices.as_pdf)
        self.pdf = with_accessible_name(QLineEdit(choices.pdf_text), "PDF file")
        browse_pdf = with_accessible_name(button("Browse…", self._browse_pdf), "Browse for the PDF file")

        self.as_csv = QCheckBox("&Tables as CSV")
        self.as_csv.setChecked(choices.as_csv)
        self.folder = with_accessible_name(QLineEdit(choices.folder_text), "CSV folder")
        browse_folder = with_accessible_name(button("Browse…", self._browse_folder), "Browse for the CSV folder")
        pdf = _destination(self.as_pdf, self.pdf, browse_pdf)
        folder = _destination(self.as_csv, self.folder, browse_folder)
        return row(pdf, folder, spacing=24)

    @property
    def _choices(self) -> ExportChoices:
        return ExportChoices(
            as_pdf=self.as_pdf.isChecked(),
            pdf_text=self.pdf.text(),
            as_csv=self.as_csv.isChecked(),
            folder_text=self.folder.text(),
            with_cases=self.form.with_cases.isChecked(),
        )

    def _pages_wanted(self) -> PagesWanted:
        return PagesWanted(self._draft, self.form.wording, self.form.with_cases.isChecked())

    def _draft_anew(self) -> None:
        """A change that was under way when the dialog opened has taken effect."""
        self._draft = draft_report(self._workspace)
        self.preview.follow()

    def _export_when_evaluated(self) -> None:
        if self._workspace.changes.pending:
            self.ok.setEnabled(False)
            self._workspace.change({}, self._export_unless_refused)
        else:
            self._export()

    def _export_unless_refused(self, error: InputError | None) -> None:
        if not isValid(self) or not self.isVisible():
            return
        self.ok.setEnabled(True)
        if error is None:
            self._export()
        else:
            self.problem.ask(name_controls(str(error)))

    def _export(self) -> None:
        choices = self._choices
        replaced = choices.holding_a_report()
        if not choices.destinations:
            self.problem.ask("Tick the PDF, the tables or both, and say where they go.")
        elif replaced and replaced != self._warned_of_replacing:
            self._warned_of_replacing = replaced
            self.problem.ask(f"Export again to replace {' and '.join(map(str, replaced))}, or choose another name.")
        elif self._exporter.is_busy:
            self.problem.ask("Another export is still under way. Wait for it, or cancel it.")
        else:
            self._workspace.preferences.set(_CSV_PREFERENCE, choices.as_csv)
            self._exporter.start(self._draft, self.form.wording, choices)
            self.accept()

    def _abandon(self) -> None:
        """Other data has finished opening, and what was typed is not about it."""
        self.preview.stop()
        super().done(QDialog.DialogCode.Rejected)

    def done(self, result: int) -> None:
        self.preview.stop()
        if self.isVisible():
            self._workspace.changed.disconnect(self._draft_anew)
            self._exporter.choices = self._choices
            self._workspace.change(self.form.wording)
        super().done(result)

    def _browse_pdf(self) -> None:
        typed = self.pdf.text()
        has_name = bool(typed.strip("./ "))
        proposal = typed_path(typed).with_suffix(".pdf") if has_name else Path("report.pdf")
        path = files.ask_file_to_save(self, "Save the PDF", proposal)
        if path is not None:
            self.pdf.setText(str(path))

    def _browse_folder(self) -> None:
        path = files.ask_folder(self, "Folder for the CSV files", typed_path(self.folder.text()))
        if path is not None:
            self.folder.setText(str(path))


def _destination(tick: QCheckBox, path: QLineEdit, browse: QWidget) -> QLayout:
    place = box(row((path, 1), browse))
    place.setEnabled(tick.isChecked())
    tick.toggled.connect(place.setEnabled)
    return row(tick, (place, 1))


def _proposed_choices(workspace: Workspace) -> ExportChoices:
    return ExportChoices(
        as_pdf=True,
        pdf_text=str(proposed_path(workspace, "-report.pdf")),
        as_csv=workspace.preferences.get(_CSV_PREFERENCE, False),
        folder_text=str(proposed_path(workspace, "-report")),
        with_cases=False,
    )
