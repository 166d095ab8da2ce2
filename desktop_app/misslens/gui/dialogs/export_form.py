"""What the export step asks about the report's content."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLayout, QLineEdit, QPlainTextEdit, QWidget

from misslens.gui.dialogs.fields import PROVENANCE, REPORT
from misslens.gui.widgets.controls import Picker, column, label, row, tooltip_text, with_accessible_name
from misslens.settings.kinds import Control
from misslens.settings.report_sections import ON_REQUEST, OPTIONAL_SECTIONS, SectionName
from misslens.settings.settings import SPECS, Settings
from misslens.settings.spec import SettingSpec

_CONCLUSION_LINES = 7
_TICKS_PER_ROW = 2
_CASES_HINT = "Their texts, pictures and fields, which may be confidential. The CSV folder then lists every error."


class _Paragraph(QPlainTextEdit):
    """While it is empty, Enter goes to the dialog's button."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.document().isEmpty():
            event.ignore()
        else:
            super().keyPressEvent(event)


class SectionTicks(QWidget):
    """A tick for each section that this report can have. What was chosen for the others stays as it is."""

    edited = Signal()
    added = Signal(object)
    """Carries the name of a section that has just been ticked."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.ticks: dict[SectionName, QCheckBox] = {}
        self._grid = QGridLayout()
        self._grid.setVerticalSpacing(4)
        self.setLayout(column(label("Sections", "muted"), self._grid, spacing=5))
        for name in OPTIONAL_SECTIONS:
            tick = QCheckBox(name.heading, self)
            tick.setChecked(name.is_wanted(settings.without_section, settings.with_section))
            tick.toggled.connect(partial(self._announce, name))
            self.ticks[name] = tick
        self.offer([])

    @property
    def chosen(self) -> dict[str, list[str]]:
        """As the two settings."""
        unticked = [name.value for name, tick in self.ticks.items() if not tick.isChecked()]
        return {
            "without_section": [name for name in unticked if name not in ON_REQUEST],
            "with_section": [name.value for name in ON_REQUEST if name not in unticked],
        }

    def _announce(self, name: SectionName, is_ticked: bool) -> None:
        if is_ticked:
            self.added.emit(name)
        self.edited.emit()

    def offer(self, names: Sequence[SectionName]) -> None:
        for name, tick in self.ticks.items():
            self._grid.removeWidget(tick)
            tick.setVisible(name in names)
        for place, name in enumerate(names):
            self._grid.addWidget(self.ticks[name], *divmod(place, _TICKS_PER_ROW))
        self.setVisible(bool(names))


class ExportForm(QWidget):
    """The analyst's words, and ticks for what the report holds. It tells of every key, so that the pages can follow."""

    edited = Signal()

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.controls: dict[str, Any] = {}
        for spec in (*REPORT, *PROVENANCE):
            control = self._build_control(spec, getattr(settings, spec.name))
            self.controls[spec.name] = with_accessible_name(control, spec.label)

        self.sections = SectionTicks(settings)
        self.sections.edited.connect(self.edited)
        self.with_cases = QCheckBox("Show example cases, which may be confidential")
        self.with_cases.setToolTip(tooltip_text(_CASES_HINT))
        self.with_cases.toggled.connect(self.edited)

        independence = self.controls["labels_independent"]
        self.setLayout(
            column(
                self._labelled("conclusion"),
                row((self._labelled("title"), 3), (self._labelled("author"), 2)),
                self._labelled("positive_means"),
                self._labelled("label_source"),
                row(label(SPECS["labels_independent"].label, "muted"), independence, None),
                self.with_cases,
                self.sections,
                None,
                spacing=10,
            )
        )

    @property
    def wording(self) -> dict[str, Any]:
        """The settings as they stand in the controls."""
        return {name: _value_in(control) for name, control in self.controls.items()} | self.sections.chosen

    def _labelled(self, name: str) -> QLayout:
        return column(label(SPECS[name].label, "muted"), self.controls[name], spacing=3)

    def _build_control(self, spec: SettingSpec, value: str | None) -> QWidget:
        if spec.kind.control is Control.PICKER:
            picker = Picker(spec.label, lambda _: self.edited.emit(), flat=True)
            unstated = {None: spec.hint} if spec.default is None else {}
            picker.offer({**unstated, **spec.kind.choices}, value)
            return picker
        if spec.kind.control is Control.PARAGRAPH:
            paragraph = _Paragraph(value or "", placeholderText=spec.hint, tabChangesFocus=True)
            paragraph.setFixedHeight(_CONCLUSION_LINES * self.fontMetrics().height())
            paragraph.textChanged.connect(self.edited)
            return paragraph
        line = QLineEdit(value or "", placeholderText=spec.hint)
        line.setCursorPosition(0)
        line.textChanged.connect(self.edited)
        return line


def _value_in(control: Picker | QPlainTextEdit | QLineEdit) -> Any:
    if isinstance(control, Picker):
        return control.key
    text = control.toPlainText() if isinstance(control, QPlainTextEdit) else control.text()
    return text.strip() or None
