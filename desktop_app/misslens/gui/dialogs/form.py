"""A form of settings, made from their specs."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QBoxLayout, QCheckBox, QFormLayout, QLabel, QWidget

from misslens.core.formatting import format_exact
from misslens.gui.dialogs.form_controls import (
    ColumnMenu,
    EditablePicker,
    TextBox,
    keep_room_when_hidden,
    take_width_from_layout,
)
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets import files
from misslens.gui.widgets.condition_field import ConditionField
from misslens.gui.widgets.controls import Entry, Picker, box, button, label, row, tooltip_text
from misslens.settings.conditions.writing import filters_as_one
from misslens.settings.kinds import Control, FileNames
from misslens.settings.settings import Settings
from misslens.settings.spec import SettingSpec

NamesInFiles = Mapping[FileNames, Sequence[str]]
_TERM_WIDTH_IN_CHARACTERS = 11


class Form(QWidget):
    """A row for each setting. It reports each edit as a mapping, and shows the settings that it is given."""

    edited = Signal(object)

    def __init__(
        self,
        specs: Sequence[SettingSpec],
        pairs: Sequence[tuple[str, str]] = (),
        marks: Collection[str] = (),
        workspace: Workspace | None = None,
    ) -> None:
        """Each of `pairs` shares a row. Room is kept after each control for any of the words in `marks`.

        A form with a condition needs the `workspace`, whose jobs check it.
        """
        super().__init__()
        self._workspace = workspace
        self.near: Path | None = None
        """The file in whose folder browsing begins."""
        self.unfit: Collection[str] = ()
        """The settings that are shown only while they are stated."""
        self.controls: dict[str, Any] = {spec.name: self._build_control(spec) for spec in specs}
        self.marks: dict[str, QLabel] = {}
        self._specs = specs
        self._partners = dict(pairs)
        self._mark_width = max((self.fontMetrics().horizontalAdvance(word) for word in marks), default=0)
        self._rows: dict[str, QWidget] = {}
        self._terms: dict[str, QWidget] = {}
        self._layout = QFormLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setLabelAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for spec in specs:
            if spec.name not in self._partners.values() and spec.term is None:
                self._add_row(spec)
        if marks:
            self._fix_label_width()

    def show_settings(self, settings: Settings, columns: Sequence[str] = (), names: NamesInFiles | None = None) -> None:
        """`names` has the lists that are not simply the table's columns."""
        stated = settings.stated()
        names = {FileNames.COLUMNS: columns, **(names or {})}
        for spec in self._specs:
            if spec.name in self._rows:
                self._layout.setRowVisible(self._rows[spec.name], self._is_shown(spec, stated))
            else:
                self._terms.get(spec.name, self.controls[spec.name]).setVisible(self._is_shown(spec, stated))
            listed = names.get(spec.kind.lists, ()) if spec.kind.lists else ()
            if spec.kind.control is Control.CONDITION:
                listed = columns
            self._show_value(spec, getattr(settings, spec.name), listed)

    def show_marks(self, words: Mapping[str, str]) -> None:
        """Puts a word beside each of these settings, which the analyst did not give."""
        for name, mark in self.marks.items():
            mark.setText(words.get(name, ""))
        for name, control in self.controls.items():
            if isinstance(control, ColumnMenu):
                control.is_proposal = name in words

    def commit(self) -> None:
        """Reports typing that is still under way."""
        for control in self.controls.values():
            if isinstance(control, Entry | TextBox | EditablePicker):
                control.commit()

    def keep_typed(self, names: Iterable[str]) -> None:
        """Leaves refused text in its field to be corrected. `commit` reports it again."""
        for name in names:
            control = self.controls.get(name)
            if isinstance(control, Entry):
                control.setModified(True)

    @property
    def has_pending_text(self) -> bool:
        """Whether a visible field holds text that has not been accepted."""
        entries = [control for control in self.controls.values() if isinstance(control, Entry)]
        return any(entry.isVisible() and entry.isModified() for entry in entries)

    def _is_shown(self, spec: SettingSpec, stated: Collection[str]) -> bool:
        if spec.hidden_by in stated:
            return False
        return spec.name in stated or (spec.has_its_parents(stated) and spec.name not in self.unfit)

    def _add_row(self, spec: SettingSpec) -> None:
        control = self.controls[spec.name]
        cells = row((control, 1))
        if spec.kind.control in (Control.FILE, Control.FILES):
            browse = button("Browse…", partial(self._browse, spec))
            browse.setAccessibleName(f"Browse for {spec.label}")
            cells.addWidget(browse)
        self._add_terms(spec.name, cells)
        self._add_mark(spec.name, cells)
        if self._partners:
            # A row without a partner keeps the room for one, so that the controls line up.
            partner_name = self._partners.get(spec.name)
            partner = self.controls[partner_name] if partner_name else QWidget()
            keep_room_when_hidden(partner)
            take_width_from_layout(partner)
            take_width_from_layout(control)
            cells.addWidget(partner, 1)
            self._add_mark(partner_name, cells)
        self._rows[spec.name] = box(cells)
        self._rows[spec.name].setFocusProxy(control)
        row_label = "" if isinstance(control, QCheckBox) else spec.label
        self._layout.addRow(row_label, self._rows[spec.name])

    def _add_terms(self, name: str, cells: QBoxLayout) -> None:
        for spec in self._specs:
            if spec.term is not None and spec.term.row_of == name:
                control = self.controls[spec.name]
                control.setFixedWidth(self.fontMetrics().averageCharWidth() * _TERM_WIDTH_IN_CHARACTERS)
                control.setToolTip(tooltip_text(spec.label))
                self._terms[spec.name] = box(row(label(spec.term.sign), control))
                cells.addWidget(self._terms[spec.name])

    def _add_mark(self, name: str | None, cells: QBoxLayout) -> None:
        if not self._mark_width:
            return
        mark = label(tone="muted")
        mark.setFixedWidth(self._mark_width)
        cells.addWidget(mark)
        if name:
            self.marks[name] = mark

    def _fix_label_width(self) -> None:
        """Otherwise a row that appears with a longer label pushes every control sideways."""
        row_labels = [self._layout.labelForField(row_widget) for row_widget in self._rows.values()]
        texts = [row_label for row_label in row_labels if isinstance(row_label, QLabel)]
        width = max((text.sizeHint().width() for text in texts), default=0)
        for text in texts:
            text.setMinimumWidth(width)
            text.setAlignment(self._layout.labelAlignment())

    def _build_control(self, spec: SettingSpec) -> QWidget:
        report = partial(self._report, spec.name)
        text_control: Entry | TextBox
        match spec.kind.control:
            case Control.CHECK_BOX if spec.opposite:
                return Picker(f"{spec.opposite}, or {spec.label}", report)
            case Control.CHECK_BOX:
                check = QCheckBox(spec.label)
                check.clicked.connect(lambda: report(check.isChecked()))
                return check
            case Control.PICKER:
                return Picker(spec.label, report)
            case Control.EDITABLE_PICKER:
                return EditablePicker(spec.label, report)
            case Control.COLUMN_MENU:
                suffix = " in the labels file" if spec.kind.lists is FileNames.LABELS_FILE_COLUMNS else ""
                return ColumnMenu(spec.label, report, hint=spec.hint, suffix=suffix)
            case Control.LINES:
                text_control = TextBox(spec.label, lambda text: report(_filled_lines(text)), lines=3)
            case Control.CONDITION:
                assert self._workspace is not None
                text_control = ConditionField(self._workspace, spec.label, report)
            case Control.FILES:
                text_control = TextBox(spec.label, lambda text: report(_filled_lines(text)), lines=2)
            case Control.PARAGRAPH:
                text_control = TextBox(spec.label, report, lines=4)
            case Control.ENTRY | Control.FILE:
                text_control = Entry(spec.label, report)
        text_control.setPlaceholderText(spec.hint)
        return text_control

    def _show_value(self, spec: SettingSpec, value: Any, listed: Sequence[str]) -> None:
        control = self.controls[spec.name]
        match spec.kind.control:
            case Control.CHECK_BOX if spec.opposite:
                control.offer({False: spec.opposite, True: spec.label}, value)
            case Control.CHECK_BOX:
                control.setChecked(value)
            case Control.PICKER:
                control.offer(_picker_titles(spec, value, listed), value)
            case Control.EDITABLE_PICKER:
                control.show_choices(_picker_titles(spec, value, listed), value)
            case Control.COLUMN_MENU:
                control.show_columns(value, listed)
            case Control.LINES | Control.FILES:
                control.show_text("\n".join(value))
            case Control.CONDITION:
                control.show_text(filters_as_one(value, listed))
            case Control.ENTRY | Control.FILE | Control.PARAGRAPH:
                control.show_text(_entry_text(spec, value))

    def _report(self, name: str, value: Any) -> None:
        self.edited.emit({name: value or None})

    def _browse(self, spec: SettingSpec) -> None:
        path = files.ask_file_for_setting(self, spec, self.near)
        if path and spec.kind.control is Control.FILES:
            self._report(spec.name, [*_filled_lines(self.controls[spec.name].toPlainText()), str(path)])
        elif path:
            self._report(spec.name, str(path))


def _picker_titles(spec: SettingSpec, value: str | None, listed: Sequence[str]) -> dict[str | None, str]:
    """The values that a picker offers, each with its title. None stands for leaving the setting unstated."""
    titles: dict[str | None, str] = {}
    if spec.default is None:
        titles[None] = spec.hint or "none"
    titles.update(spec.kind.choices.items())
    titles.update(spec.suggestions.items())
    for name in (*listed, value):
        if name:
            titles.setdefault(name, name)
    return titles


def _entry_text(spec: SettingSpec, value: Any) -> str:
    if value == spec.default:
        return ""
    if isinstance(value, float):
        return format_exact(value)
    return str(value)


def _filled_lines(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.strip()]
