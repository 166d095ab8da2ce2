"""The import step: a live preview of the file under the settings, in which an ambiguity is a question."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QProgressBar, QScrollArea, QSizePolicy, QSplitter, QTabWidget, QWidget

from misslens.analysis.choices.condition_help import scope_of_filter
from misslens.analysis.choices.preview import (
    Preview,
    begin_preview,
    preview_all_rows,
    preview_clusters,
    preview_first_rows,
    with_edit,
)
from misslens.analysis.choices.proposals import Origin
from misslens.core.errors import InputError
from misslens.gui.dialogs.fields import DATA_TAB_PAIRS, DATA_TABS, tab_named_in
from misslens.gui.dialogs.form import Form
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.dialogs.importing.encoding_line import EncodingLine
from misslens.gui.dialogs.importing.label_values import LabelValues
from misslens.gui.dialogs.importing.preview_content import (
    account_text,
    classes_origin,
    first_rows_table,
    names_in_files,
    notes_text,
    origins_in_force,
    settings_to_show,
)
from misslens.gui.dialogs.importing.preview_offers import OfferLines, offers_for
from misslens.gui.dialogs.importing.preview_questions import BROWSE_FOR, import_question
from misslens.gui.dialogs.unfit_settings import unfit_settings
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets import files
from misslens.gui.widgets.controls import (
    box,
    column,
    label,
    ok_and_cancel,
    row,
    scrolling,
    tooltip_text,
    with_accessible_name,
)
from misslens.gui.widgets.question import QuestionBox
from misslens.gui.widgets.table.view import TableView
from misslens.reading.inputs import Inputs
from misslens.settings.settings import SPECS, Settings

_WIDTH = 1060
_HEIGHT = 680
_ROOM_BESIDE = 40
_ROOM_ABOVE_AND_BELOW = 30
_PROGRESS_WIDTH = 160
_ACCOUNT_LINES = 3
_FIRST_ROWS_HEIGHT = 250
_SETTINGS_HEIGHT = 320
_LEAST_WIDTH = 720
_LEAST_PART_HEIGHT = 170
_ROOM_BETWEEN_PARTS = 10
_TABS_OF_ONE_USE = {DialogId.INCIDENTS: "incident", DialogId.RETRIEVAL: "query"}
"""Each is of no use where that setting does not fit."""


class DataDialog(QDialog):
    """Reads the data again after each edit: the first rows at once, and then all of them."""

    chosen = Signal(object, bool)
    """Carries the `LoadedData` that the analyst accepted, and whether they gave its direction."""

    def __init__(
        self,
        parent: QWidget,
        workspace: Workspace,
        inputs: Inputs,
        settings: Settings,
        *,
        is_new: bool,
        tab: DialogId = DialogId.COLUMNS,
    ) -> None:
        """For a new file, roles are proposed."""
        super().__init__(parent)
        self.preview = begin_preview(settings, is_new=is_new)
        self._workspace = workspace
        self._inputs = inputs
        self._is_new = is_new
        self._accept_when_read = False
        self._is_edited = False

        self.rows = TableView("First rows")
        self.rows.placeholder = "The first rows appear here."
        self.notes = label(tone="muted", wrap=True)
        self.encoding_line = EncodingLine(on_change=self._go_to_encoding_picker)
        self.question = QuestionBox()
        self.question.answered.connect(self._answer)
        self.offers = OfferLines()
        self.offers.answered.connect(self.edit)
        self.tabs = with_accessible_name(QTabWidget(), "Settings")
        self.forms: dict[DialogId, Form] = {}
        self._add_tabs()
        self.row_filter = next(form.controls["where"] for form in self.forms.values() if "where" in form.controls)
        self.values = LabelValues()
        self.values.assigned.connect(self.edit)
        self.account = label(wrap=True)
        self._progress = with_accessible_name(QProgressBar(maximum=0, textVisible=False), "Reading")
        self._progress.setMaximumWidth(_PROGRESS_WIDTH)
        is_already_open = workspace.loaded is not None and workspace.loaded.inputs is inputs
        buttons, self.ok = ok_and_cancel("Apply" if is_already_open else "Open", self._try_to_accept, self.reject)

        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(f"Data: {inputs.source.name}")
        self._lay_out(buttons)
        self.resize(min(_WIDTH, parent.width() - _ROOM_BESIDE), min(_HEIGHT, parent.height() - _ROOM_ABOVE_AND_BELOW))
        self._select_tab(tab)
        self.ok.setFocus()
        self._read()

    def edit(self, given: Mapping[str, Any]) -> None:
        self._accept_when_read = False
        self._is_edited = True
        try:
            self.preview = with_edit(self.preview, given)
        except InputError as error:
            self._show(self.preview)
            self.question.ask(error.cause)
            return
        self._read()

    def done(self, result: int) -> None:
        # A field reports its text as it loses the focus, which would start another reading.
        for form in self.forms.values():
            form.blockSignals(True)
        self._workspace.jobs.drop(Lane.PREVIEW)
        super().done(result)

    def _add_tabs(self) -> None:
        for tab, specs in DATA_TABS.items():
            form = Form(specs, DATA_TAB_PAIRS[tab], marks=list(Origin), workspace=self._workspace)
            form.near = self._inputs.source.path
            form.edited.connect(self.edit)
            self.forms[tab] = form
            self.tabs.addTab(scrolling(box(column(form, None, margin=10))), tab)

    def _lay_out(self, buttons: QWidget) -> None:
        """Questions and notes take their room from the first rows, so that no control moves as they come and go."""
        top_row = row(label("First rows", bold=True), None, self.encoding_line)
        self.rows.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        changing_part = box(column((self.rows, 1), self.notes, self.offers, self.question))
        settings_part = box(row((self.tabs, 7), (self.values, 3), spacing=16))
        for side in (self.tabs, self.values):
            side.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.account.setFixedHeight(_ACCOUNT_LINES * self.fontMetrics().lineSpacing())
        self.account.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        bottom_row = row((self.account, 1), self._progress, buttons)
        # A splitter gives each part its share, whatever the part's content asks for.
        parts = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=_ROOM_BETWEEN_PARTS)
        for part in (changing_part, settings_part):
            part.setMinimumSize(_LEAST_WIDTH, _LEAST_PART_HEIGHT)
            parts.addWidget(part)
        parts.setSizes([_FIRST_ROWS_HEIGHT, _SETTINGS_HEIGHT])
        self.setLayout(column(top_row, (parts, 1), bottom_row, margin=14, spacing=6))

    def _select_tab(self, tab: DialogId) -> None:
        self.tabs.setCurrentIndex(list(DATA_TABS).index(tab))

    def _go_to_encoding_picker(self) -> None:
        self._select_tab(DialogId.LAYOUT)
        picker = self.forms[DialogId.LAYOUT].controls["encoding"]
        page = self.tabs.currentWidget()
        if isinstance(page, QScrollArea):
            page.ensureWidgetVisible(picker)
        picker.setFocus()

    def _answer(self, options: Mapping[str, Any]) -> None:
        if BROWSE_FOR not in options:
            self.edit(options)
            return
        spec = SPECS[options[BROWSE_FOR]]
        path = files.ask_file_for_setting(self, spec, self._inputs.source.path)
        if path:
            self.edit({spec.name: str(path)})

    def _read(self) -> None:
        self._show(self.preview.unread())
        recall_mapping = self._workspace.preferences.mapping if self._is_new else None
        work = partial(preview_first_rows, self._inputs, self.preview, recall_mapping)
        self._workspace.jobs.start(Lane.PREVIEW, "Reading", work, self._on_first_rows, self._on_failed)

    def _on_first_rows(self, preview: Preview) -> None:
        self._show(preview)
        if preview.error is not None:
            return
        work = partial(preview_all_rows, self._inputs, preview, self._workspace.loaded)
        self._workspace.jobs.start(Lane.PREVIEW, "Reading", work, self._on_all_rows, self._on_failed)

    def _on_all_rows(self, preview: Preview) -> None:
        self._show(preview)
        if preview.question is None and self.isVisible():
            work = partial(preview_clusters, preview)
            # The data can be opened without a guess, so a failure is not worth a word.
            self._workspace.jobs.start(Lane.PREVIEW, "Reading", work, self._on_clusters, lambda _error: None)

    def _on_clusters(self, preview: Preview) -> None:
        """The forms are left alone, since the analyst may be typing in one."""
        self.preview = replace(self.preview, likely_cluster=preview.likely_cluster)
        self.offers.show_offers(offers_for(self.preview))

    def _on_failed(self, error: InputError | None) -> None:
        if error is None:
            error = InputError("Reading stopped. Change a setting to read again.")
        self._show(replace(self.preview, error=error))

    def _show(self, preview: Preview) -> None:
        self.preview = preview
        self._show_table_and_settings(preview)
        self.notes.setText(notes_text(preview))
        self.offers.show_offers(offers_for(preview))
        self.account.setText(account_text(preview))
        self.account.setToolTip(tooltip_text(self.account.text()))
        is_reading = preview.loaded is None and preview.error is None
        self._progress.setVisible(is_reading)
        self.ok.setEnabled(preview.question is None)
        if not is_reading:
            self.values.show_values(preview.label_values)
        self.values.show_mark(classes_origin(preview))

        if preview.question is not None:
            self._accept_when_read = False
            self._ask_about(preview.question)
            return
        self.question.hide()
        if preview.loaded is not None and self._accept_when_read:
            self._try_to_accept()

    def _show_table_and_settings(self, preview: Preview) -> None:
        table = preview.table
        settings = settings_to_show(preview)
        unfit = unfit_settings(self._inputs.source, table, preview.loaded)
        for tab, setting in _TABS_OF_ONE_USE.items():
            is_shown = setting not in unfit or settings.has_incidents or settings.is_ranking
            self.tabs.setTabVisible(list(DATA_TABS).index(tab), is_shown)
        for form in self.forms.values():
            form.unfit = unfit
            form.show_settings(settings, table.names if table else (), names_in_files(preview))
            form.show_marks(origins_in_force(preview))
        if table is not None:
            self.row_filter.use_scope(scope_of_filter(self._inputs, table, settings))
        self.rows.show_table(first_rows_table(table, settings) if table else None)
        self.encoding_line.show_encoding(table.encoding if table else None)

    def _ask_about(self, error: InputError) -> None:
        question = import_question(self.preview, error)
        self.question.ask(question.text, question.choices, question.other_ways)
        if question.choices or self._is_edited or self.preview.label_values:
            return
        tab = tab_named_in(error)
        if tab is not None:
            self._select_tab(tab)

    def _try_to_accept(self) -> None:
        """Accepts now, or as soon as the rows have been read, unless there is a question."""
        for form in self.forms.values():
            form.commit()
        self._accept_when_read = not self.question.isVisible()
        if self.preview.loaded is not None and self._accept_when_read:
            self.chosen.emit(self.preview.loaded, self.preview.has_analysts_direction)
            self.accept()
