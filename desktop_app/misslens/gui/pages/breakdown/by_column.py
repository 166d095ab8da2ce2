"""The result by the values of one column or two, or inside and outside a condition."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from misslens.analysis.backtest.slice_threshold import can_have_own_threshold
from misslens.analysis.choices.condition_examples import example_condition
from misslens.analysis.explaining.first_breakdowns import break_down_by, count_spare_columns, suggest_slices
from misslens.core.errors import InputError
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.metrics.selection import default_metrics
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.slices.breakdown import Breakdown, GroupResults
from misslens.gui.pages.breakdown.measure_picker import MeasurePicker
from misslens.gui.pages.breakdown.other_columns import OtherColumns
from misslens.gui.pages.breakdown.own_threshold import offer_own_threshold
from misslens.gui.pages.breakdown.report_link import ReportLink
from misslens.gui.pages.groups import GroupTableView
from misslens.gui.pages.short_table import ALL_SPARE_ROOM
from misslens.gui.pages.view import View
from misslens.gui.state.jobs import Lane
from misslens.gui.state.kept_result import KeptResult
from misslens.gui.state.threshold import change_at_same_threshold
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.cards import card
from misslens.gui.widgets.condition_field import ConditionField
from misslens.gui.widgets.controls import (
    Picker,
    box,
    button,
    column,
    elided_label,
    label,
    row,
)
from misslens.reading.loading import LoadedData
from misslens.reports.content.groups.slice_findings import weakest_slice
from misslens.reports.content.groups.tables import order_note, slices_note, slices_table
from misslens.reports.content.outcomes.metric_tables import count_metrics_or_default
from misslens.reports.content.words.counted_rows import counting_invitation
from misslens.reports.content.words.intervals import ROUGH_MARK
from misslens.reports.content.words.wording import join_sentences
from misslens.settings.conditions import add_conditions
from misslens.settings.settings import Settings

_DEFAULT_METRICS = ("recall", "precision", "f1", "accuracy", "prevalence")
_NO_COLUMN = "No column groups these cases. Choose one above, or type a condition."
_MOST_ROWS_OF_SHORT_TABLE = 8


class ColumnView(View):
    """The slices of one breakdown. It starts on the most telling column, which is not in the report until added."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._name: str | None = None
        """The column or condition last shown."""
        self._exemplified: object = object()
        """The suggestions from which the field's example was made."""
        self._suggestions: KeptResult[list[str]] = KeptResult(
            workspace.jobs, Lane.SUGGESTED_SLICES, "Finding the most telling columns", self.refresh
        )
        self._preview: KeptResult[Breakdown] = KeptResult(
            workspace.jobs, Lane.SLICES, "Breaking the result down", self.refresh
        )

        self.column_picker = Picker("Column", self.show_slice, characters=16)
        self.second_column_picker = Picker("Second column", self._cross_with, characters=12)
        self.condition = ConditionField(workspace, "Condition to slice by", self.show_slice)
        self.toolbar = box(
            row(self.column_picker, label("and", "muted"), self.second_column_picker, (self.condition, 1))
        )

        self.metric_picker = MeasurePicker("Ranked by", self.refresh)
        self.report_link = ReportLink(self._add_to_report, self._leave_out_of_report)
        self.table = GroupTableView(workspace, "Slices")
        self._footnote = elided_label(tone="muted", scale=0.9)
        self._actions = self._build_actions()
        self.other_columns = OtherColumns(workspace.jobs, self.show_slice, self.refresh)
        self.card = card(
            "", (self.table, ALL_SPARE_ROOM), self._actions, self.other_columns, None, tools=[self.metric_picker]
        )
        self.setLayout(column(self.card))

    def _build_actions(self) -> QWidget:
        open_misses = button("Open its misses", self.table.open_misses)
        narrow = button("Narrow to this slice", self._narrow_to_slice, "Evaluate only these rows, on every page")
        hint = "Flag this slice at another threshold, by a rule"
        self.own_threshold = button("Give it its own threshold…", self._give_own_threshold, hint)
        return box(column(self._footnote, row(open_misses, narrow, self.own_threshold, None, self.report_link)))

    def show_slice(self, name: str | None) -> None:
        """Breaks the result down by a column or a condition, which then stays in the report."""
        if not name:
            return

        def show_unless_refused(error: InputError | None) -> None:
            if not isValid(self):
                return
            if error is None:
                self._name = name
                self.condition.clear()
            elif name == self.condition.text().strip():
                self.condition.show_mistake(error)
            else:
                self.workspace.refused.emit(error)
            self.refresh()

        kept = tuple(dict.fromkeys([*self.workspace.changes.latest.slice, name]))
        self.workspace.change({"cross": None, "slice": kept}, show_unless_refused)

    def look_at(self, name: str | None) -> None:
        self._name = name

    def redraw(self, evaluation: Evaluation) -> None:
        loaded = self.workspace.loaded
        if loaded is None or not isinstance(evaluation, ScoredEvaluation):
            return
        settings = evaluation.settings
        specs = count_metrics_or_default(settings, default_metrics(settings, _DEFAULT_METRICS))
        self.metric_picker.offer_measures({spec.name: spec.title for spec in specs})
        suggestions = self._suggestions.get(_cases_of(evaluation), partial(suggest_slices, loaded, evaluation))
        groups = self._find_groups(loaded, evaluation, suggestions)
        has_room = groups is not None and len(groups) <= _MOST_ROWS_OF_SHORT_TABLE
        self.other_columns.offer(loaded, suggestions or [], self._name, has_room=has_room)
        if suggestions != self._exemplified:
            self._exemplified = suggestions
            self.condition.invite("or type a condition", _example_from(loaded, suggestions or []))
        self._offer_columns(loaded, settings)
        self._actions.setVisible(groups is not None)
        self.own_threshold.setVisible(can_have_own_threshold(settings))
        if groups is None:
            self.card.heading.setText("Slices")
            self.table.placeholder = counting_invitation(evaluation, "column") or self._explain_absence(suggestions)
            self.table.show_no_groups()
            return
        spec = evaluation.metric_specs[self.metric_picker.key]
        # The page picks the most telling of all the columns, so each is a chance for noise to pass for a finding.
        seen = count_spare_columns(loaded)
        self.card.heading.setText(weakest_slice(evaluation, groups, spec, seen))
        self.other_columns.draw_findings(loaded, evaluation, spec, seen)
        self.table.show_groups(groups, slices_table(evaluation, groups, spec.name, columns_seen=seen))
        marks = slices_note(evaluation, [groups], spec.name, seen)
        rough = f"{ROUGH_MARK} Rough interval." if np.any(groups.bounds(spec.name).is_rough) else ""
        self._footnote.setText(join_sentences(order_note(spec), marks, rough))
        is_reported = bool(settings.cross) or self._name in settings.slice
        self.report_link.show_state(is_reported, is_removable=self._shows_condition(loaded, settings))

    def _explain_absence(self, suggestions: list[str] | None) -> str:
        if self._name is not None:
            return self._preview.excuse
        return self._suggestions.excuse if suggestions is None else _NO_COLUMN

    def _find_groups(
        self, loaded: LoadedData, evaluation: ScoredEvaluation, suggestions: list[str] | None
    ) -> GroupResults | None:
        """From the evaluation if the report has them, and else from a job."""
        settings = evaluation.settings
        if settings.cross:
            self._name = settings.cross[0]
            return evaluation.slices[" × ".join(settings.cross)]
        if loaded.dataset.hides_cases and self._name not in evaluation.slices:
            # Any other column takes a query, and none is sent unasked.
            self._name = None
            suggestions = None
        if self._name is None and settings.slice:
            self._name = settings.slice[0]
        if self._name in evaluation.slices:
            self._preview.clear()
            return evaluation.slices[self._name]
        if self._name is None and suggestions:
            self._name = suggestions[0]
        if self._name is None:
            return None
        breakdown = self._preview.get((_cases_of(evaluation), self._name), partial(break_down_by, loaded, self._name))
        return None if breakdown is None else evaluation.group_results(breakdown)

    def _shows_condition(self, loaded: LoadedData, settings: Settings) -> bool:
        return not settings.cross and self._name not in loaded.columns

    def _offer_columns(self, loaded: LoadedData, settings: Settings) -> None:
        first_column = self._name
        names = [*settings.slice, *loaded.columns, *settings.cross]
        if first_column is not None and first_column not in names:
            names.insert(0, first_column)
        prompt = {} if first_column else {None: "choose a column…"}
        self.column_picker.offer(prompt | {name: name for name in names}, first_column)
        other_columns = {name: name for name in names if name != first_column}
        second_column = settings.cross[1] if settings.cross else None
        self.second_column_picker.offer({None: "nothing else"} | other_columns, second_column)
        self.second_column_picker.setEnabled(first_column is not None)

    def _cross_with(self, name: str | None) -> None:
        self.workspace.change({"cross": (self._name, name) if name else None})

    def _add_to_report(self) -> None:
        self.show_slice(self._name)

    def _leave_out_of_report(self) -> None:
        """A column stays in sight. A condition is gone once it is removed."""
        settings = self.workspace.settings
        if settings.cross:
            self.workspace.change({"cross": None})
            return
        others = tuple(name for name in settings.slice if name != self._name)
        if self.workspace.loaded is not None and self._shows_condition(self.workspace.loaded, settings):
            self._name = others[0] if others else None
        self.workspace.change({"slice": others})

    def _give_own_threshold(self) -> None:
        group = self.table.current_group()
        if group is not None:
            offer_own_threshold(self, self.workspace, group)

    def _narrow_to_slice(self) -> None:
        group = self.table.current_group()
        loaded = self.workspace.loaded
        if group is not None and loaded is not None:
            added = group.grouping.conditions(group.code)
            change_at_same_threshold(
                self.workspace, {"where": add_conditions(self.workspace.settings.where, added, loaded.columns)}
            )


def _example_from(loaded: LoadedData, suggestions: list[str]) -> str:
    """A text is suggested as a condition already."""
    conditions = (text for text in suggestions if text not in loaded.columns)
    return example_condition(loaded, suggestions) or next(conditions, "")


def _cases_of(evaluation: ScoredEvaluation) -> object:
    """It changes whenever other cases are counted."""
    return evaluation.prepared, evaluation.settings.unit
