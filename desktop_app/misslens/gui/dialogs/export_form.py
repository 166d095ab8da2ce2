"""What the export step asks about the report's content."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLayout, QLineEdit, QPlainTextEdit, QWidget

from misslens.gui.dialogs.fields import PROVENANCE, REPORT
from misslens.gui.widgets.controls import Picker, column, label, row, tooltip_text, with_accessible_name
from misslens.settings.kinds import Control
from misslens.settings.settings import SPECS, Settings
from misslens.settings.spec import SettingSpec

_CONCLUSION_LINES = (3, 9)
"""The least and the most that its box shows."""
_CASES_HINT = "Their texts, pictures and fields, which may be confidential. The CSV folder then lists every error."


class ExportForm(QWidget):
    """The analyst's words, and ticks for what the report holds. It tells of every key, so that the pages can follow."""

    edited = Signal()

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.controls: dict[str, Any] = {}
        for spec in (*REPORT, *PROVENANCE):
            control = self._build_control(spec, getattr(settings, spec.name))
            self.controls[spec.name] = with_accessible_name(control, spec.label)

        self.with_cases = QCheckBox("Example cases (may be confidential)")
        self.with_cases.setToolTip(tooltip_text(_CASES_HINT))
        self.with_cases.toggled.connect(self.edited)

        independence = self.controls["labels_independent"]
        self.setLayout(
            column(
                (self._labelled("conclusion"), 100),
                row((self._labelled("title"), 3), (self._labelled("author"), 2)),
                self._labelled("positive_means"),
                self._labelled("label_source"),
                row(label(SPECS["labels_independent"].label, "muted"), independence, None),
                self.with_cases,
                None,
                spacing=10,
            )
        )

    @property
    def wording(self) -> dict[str, Any]:
        """The settings as they stand in the controls."""
        return {name: _value_in(control) for name, control in self.controls.items()}

    def _labelled(self, name: str) -> QLayout:
        return column(label(SPECS[name].label, "muted"), self.controls[name], spacing=3)

    def _build_control(self, spec: SettingSpec, value: str | None) -> QWidget:
        if spec.kind.control is Control.PICKER:
            picker = Picker(spec.label, lambda _: self.edited.emit(), flat=True)
            unstated = {None: spec.hint} if spec.default is None else {}
            picker.offer({**unstated, **spec.kind.choices}, value)
            return picker
        if spec.kind.control is Control.PARAGRAPH:
            paragraph = QPlainTextEdit(value or "", placeholderText=spec.hint, tabChangesFocus=True)
            least_lines, most_lines = _CONCLUSION_LINES
            paragraph.setMinimumHeight(least_lines * self.fontMetrics().height())
            paragraph.setMaximumHeight(most_lines * self.fontMetrics().height())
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
