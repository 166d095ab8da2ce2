"""The header: what is open, the threshold, and the row filters."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from misslens.core.formatting import format_count
from misslens.core.text import shortened_in_middle
from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.ids import PageId
from misslens.gui.pages.view import View
from misslens.gui.shell.header.automatic_handle import AutomaticHandle
from misslens.gui.shell.header.choose_button import ChooseButton
from misslens.gui.shell.header.data_line import describe_data
from misslens.gui.shell.header.filter_row import FilterRow
from misslens.gui.shell.header.gate_chip import GateChip
from misslens.gui.shell.header.policy_chip import PolicyChip
from misslens.gui.shell.header.policy_controls import PinButton, ScorePicker
from misslens.gui.shell.header.run_picker import RunPicker
from misslens.gui.shell.header.threshold_controls import ThresholdField, ThresholdSlider
from misslens.gui.shell.samples import awaits_next_run
from misslens.gui.state.threshold import move_threshold, step_threshold
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import Chip, link, primary_button
from misslens.gui.widgets.cards import PAGE_MARGIN
from misslens.gui.widgets.controls import (
    Picker,
    box,
    button,
    column,
    elided_label,
    label,
    row,
    tooltip_text,
)
from misslens.reports.content.words import wording
from misslens.reports.content.words.counted_rows import counted_paragraph, counted_phrase
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import FLAG_NOTHING

_UNIT_TITLES = {"rows": "Count rows", "incidents": "Count incidents"}
_NOT_CHOSEN = "default, not chosen"
_ROOMY_WIDTH_IN_DIGITS = 155
# In characters.
_MAX_NAME_LENGTH = 24
# In pixels.
_MAX_FILE_NAME_WIDTH = 380
_MAX_CONDITION_WIDTH = 280


class Header(View):
    """The rows above the pages: the data, the threshold's controls, and a button for each row filter."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._file_name = elided_label(scale=1.15, bold=True)
        self._file_name.elide_mode = Qt.TextElideMode.ElideMiddle
        self._file_name.setMaximumWidth(_MAX_FILE_NAME_WIDTH)
        self.runs = RunPicker(workspace)
        self.about = elided_label(tone="muted")
        self.counted = label(tone="muted")
        self.unit = Picker("Unit", lambda unit: workspace.change({"unit": unit}), characters=15)
        self.data = button("&Data…", self._opens(DialogId.COLUMNS), "Columns, labels, filters and layout")
        self.export = primary_button("Export report…", self._opens(DialogId.EXPORT))
        turn_to_labels = partial(workspace.page_wanted.emit, PageId.LABELS)
        self.corrected = Chip("", "warning", turn_to_labels, "Every figure uses the labels as reviewers corrected them")
        self.gate = GateChip(workspace)
        next_run_hint = "See whether the policy holds on the months that follow"
        self.next_run = link("Add the sample's next run…", self._opens(DialogId.NEXT_RUN), next_run_hint)
        what_is_open = (self._file_name, self.runs, self.about, self.counted, self.corrected, self.next_run)
        data_row = row(*what_is_open, None, self.gate, self.unit, self.data, self.export)

        self._threshold_row = self._build_threshold_row()

        self._filter_row = FilterRow(workspace)

        self.setLayout(column(data_row, self._filter_row, self._threshold_row, spacing=6))
        self.setContentsMargins(PAGE_MARGIN + 2, 5, PAGE_MARGIN, 4)

    def take_focus(self) -> None:
        """Gives the keyboard to the slider or, where there is none to move, to a button."""
        target = self.slider if self.slider.isVisibleTo(self) and self.slider.isEnabled() else self.export
        target.setFocus(Qt.FocusReason.OtherFocusReason)

    def _build_threshold_row(self) -> QWidget:
        workspace = self.workspace
        self._condition = elided_label()
        self._condition.setMaximumWidth(_MAX_CONDITION_WIDTH)
        self.score = ScorePicker(workspace, self.refresh)
        self._symbol = label()

        self.field = ThresholdField("Threshold", lambda text: workspace.change({"threshold": text}), characters=11)
        self.field.setToolTip("A score, or none to flag nothing by its score. Up and Down step between scores.")
        self.field.stepped.connect(partial(step_threshold, workspace))
        self.slider = ThresholdSlider()
        self.slider.valueChanged.connect(self._follow_slider)
        self.slider.stepped.connect(partial(step_threshold, workspace))
        self.automatic = AutomaticHandle(self.slider, workspace)
        self.slider.sliderReleased.connect(self._fit_around_slider)
        self.automatic.sliderReleased.connect(self._fit_around_slider)

        # Its width is fixed, so that the slider keeps its length during a drag.
        self._origin = elided_label(tone="muted")
        self._origin.setFixedWidth(self.fontMetrics().horizontalAdvance(_NOT_CHOSEN) + 6)

        self.choose = ChooseButton(workspace)
        self.pin = PinButton(workspace)
        lock_hint = "Fix what is flagged, and reveal the held-out result. The report counts each try."
        self.lock = button("Lock", self._toggle_lock, lock_hint, checkable=True)
        self._room_of_slider = QWidget()
        self.policy_chip = PolicyChip(workspace)
        condition = (self._condition, self.score, self._symbol, self.field)
        threshold = ((self.slider, 1), (self._room_of_slider, 1), self.policy_chip, self._origin)
        return box(row(*condition, *threshold, self.choose, self.pin, self.lock))

    def _opens(self, dialog_id: DialogId) -> Callable[[], None]:
        return partial(self.workspace.dialog_wanted.emit, dialog_id)

    def _follow_slider(self) -> None:
        evaluation = self.workspace.evaluation
        if isinstance(evaluation, ScoredEvaluation):
            move_threshold(self.workspace, self.slider.cutoff_in(evaluation), "drag")

    def _toggle_lock(self) -> None:
        self.workspace.set_locked(self.lock.isChecked())

    def redraw(self, evaluation: Evaluation) -> None:
        settings = evaluation.settings
        loaded = self.workspace.loaded
        self._draw_name(settings)
        self.about.setText(describe_data(evaluation))
        self._draw_counted(evaluation)
        self._draw_corrections(evaluation)
        self.data.setVisible(loaded is not None)
        self.unit.setVisible(settings.has_incidents)
        self.unit.offer(_UNIT_TITLES, settings.unit)
        self._filter_row.draw(settings)
        self._threshold_row.setVisible(isinstance(evaluation, ScoredEvaluation))
        if isinstance(evaluation, ScoredEvaluation):
            self._draw_threshold(evaluation)
            self._draw_pin_and_lock(evaluation)

    def _draw_name(self, settings: Settings) -> None:
        """Among several runs the picker names the data, after any title that they share."""
        loaded = self.workspace.loaded
        project = self.workspace.analysis.project
        self.runs.draw()
        self.next_run.setVisible(project is not None and awaits_next_run(project))
        name = loaded.name if loaded else "Typed matrix"
        if not self.runs.isHidden():
            name = settings.title or ""
        self._file_name.setText(name)
        self._file_name.setVisible(bool(name))

    def _draw_counted(self, evaluation: Evaluation) -> None:
        phrase = counted_phrase(evaluation) if isinstance(evaluation, DataEvaluation) else ""
        self.counted.setVisible(bool(phrase))
        if phrase:
            self.counted.setText(f"·  {phrase}")
            self.counted.setToolTip(tooltip_text(counted_paragraph(evaluation)))

    def _draw_corrections(self, evaluation: Evaluation) -> None:
        corrections = evaluation.prepared.corrections if isinstance(evaluation, DataEvaluation) else None
        if corrections is not None:
            self.corrected.setText(f"Using {format_count(len(corrections), 'corrected label')}")
        self.corrected.setVisible(corrections is not None)

    def _draw_threshold(self, evaluation: ScoredEvaluation) -> None:
        has_choice = not wording.flags_by_decision(evaluation) or self.slider.isSliderDown()
        for control in (self.field, self.slider, self.choose):
            control.setVisible(has_choice)
        self.pin.setVisible(not wording.flags_predicted_class(evaluation) or evaluation.current is not None)
        self._room_of_slider.setVisible(not has_choice)
        self.field.show_text(wording.threshold_text(evaluation.threshold, evaluation))
        self.slider.show_cutoff_of(evaluation)
        self.automatic.show_threshold_of(evaluation)
        self._fit_around_slider()
        self._origin.setText(_threshold_origin(evaluation))
        self.choose.draw(evaluation.settings)

    def _fit_around_slider(self) -> None:
        """Whatever takes room from the slider waits for the end of a drag, and is brief in a narrow window."""
        evaluation = self.workspace.evaluation
        is_dragging = self.slider.isSliderDown() or self.automatic.isSliderDown()
        if is_dragging or not isinstance(evaluation, ScoredEvaluation):
            return
        has_choice = not wording.flags_by_decision(evaluation)
        is_narrow = self.width() < self.fontMetrics().horizontalAdvance("0") * _ROOMY_WIDTH_IN_DIGITS
        self._draw_condition(evaluation, has_choice=has_choice)
        self.field.make_room_for_text()
        self.policy_chip.draw(evaluation, is_brief=is_narrow)
        self._origin.setVisible(has_choice and (not is_narrow or self.policy_chip.isHidden()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_around_slider()

    def _draw_condition(self, evaluation: ScoredEvaluation, *, has_choice: bool) -> None:
        self.score.draw(evaluation)
        has_picker = not self.score.isHidden()
        self._symbol.setVisible(has_picker)
        self._symbol.setText(evaluation.policy.detector.direction.symbol if has_choice else "says so")
        if has_picker:
            self._condition.setText("Flag when")
        else:
            self._condition.setText(
                _describe_condition(evaluation) if has_choice else wording.flagging_sentence(evaluation)
            )

    def _draw_pin_and_lock(self, evaluation: ScoredEvaluation) -> None:
        self.pin.draw(evaluation)
        is_locked = self.workspace.locked
        self.lock.setVisible(evaluation.settings.has_held_out)
        self.lock.setChecked(is_locked)
        self.lock.setText("Unlock" if is_locked else "Lock")
        for control in (self.field, self.slider, self.choose):
            control.setEnabled(not is_locked)


def _describe_condition(evaluation: ScoredEvaluation) -> str:
    name = shortened_in_middle(wording.score_name(evaluation.settings), _MAX_NAME_LENGTH)
    return f"Flag when {name} {evaluation.policy.detector.direction.symbol}"


def _threshold_origin(evaluation: ScoredEvaluation) -> str:
    if evaluation.held_out is not None:
        return "locked"
    if evaluation.threshold is FLAG_NOTHING and evaluation.split.direction.flags_by_rule:
        return "only the rules flag"
    if evaluation.settings.has_threshold_rule:
        return "chosen by rule"
    if evaluation.fixed_for_run is not None:
        return "fixed for all runs"
    if evaluation.threshold_is_chosen:
        return "set by hand"
    return _NOT_CHOSEN
