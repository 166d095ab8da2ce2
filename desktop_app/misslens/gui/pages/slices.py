"""The Slices page: where does the detector fail?"""

import re
from collections.abc import Iterable, Sequence
from functools import partial

from PySide6.QtWidgets import QBoxLayout, QWidget

from misslens.evaluation.evaluation import ScoredEvaluation
from misslens.evaluation.slices.weak_slice_results import WeakSlice
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.groups import GroupTableView
from misslens.gui.pages.measure_picker import MeasurePicker
from misslens.gui.pages.view import ScoredPage
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.controls import Picker, box, button, column, elided_label, label, row
from misslens.gui.widgets.table.view import TableView
from misslens.reports.content import findings
from misslens.reports.content.group_tables import slices_table, small_groups_note, weak_slices_table
from misslens.reports.content.metric_tables import count_metrics_or_default
from misslens.review.queues import Selection
from misslens.settings.settings import Settings

_DEFAULT_METRICS = ("prevalence", "recall", "precision", "f1", "accuracy")
_COLUMN_AND_EQUALS_SIGN = re.compile(r"[^<>!=]*=")
_WEAK_TABLE_PADDING = 8


class SlicesPage(ScoredPage):
    """The result broken down by one column or two, and the weak slices that a search has found."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._picked_column: str | None = None
        self.column_picker = Picker("Column", self._slice_by, characters=14)
        self.second_column_picker = Picker("Second column", self._cross_with, characters=12)
        self.metric_picker = MeasurePicker("Worst first by", self.refresh)

        self.table = GroupTableView(workspace, "Slices")
        self.table.placeholder = "Pick a column to break the result down, or let MissLens find the weak slices."
        self._footnote = elided_label(tone="muted", scale=0.9)
        self._slice_actions = self._build_slice_actions()

        self.weak = TableView("Weak slices")
        self.weak.row_activated.connect(self._open_weak_slice)
        self._search_summary = label(wrap=True, bold=True)
        self._weak_slice_actions = self._build_weak_slice_actions()
        self._search_results = self._build_search_results()

        toolbar = self._build_toolbar()
        self.content.setLayout(column(toolbar, self._search_results, (self.table, 1), self._slice_actions, margin=8))

    def _build_toolbar(self) -> QBoxLayout:
        search_hint = "Search columns and pairs for where errors concentrate"
        return row(
            label("By"),
            self.column_picker,
            label("and"),
            self.second_column_picker,
            label("Plot"),
            self.metric_picker,
            None,
            button("Find weak slices", self.workspace.find_weak_slices, search_hint),
        )

    def _build_slice_actions(self) -> QWidget:
        narrow_hint = "Evaluate only these rows, on every page"
        leave_out_hint = "Every column you look at is in the report until you leave it out"
        actions = row(
            button("Open its misses", self.table.open_misses),
            button("Narrow to this slice", self._narrow_to_slice, narrow_hint),
            button("Leave out of report", self._leave_out_of_report, leave_out_hint),
            (self._footnote, 1),
        )
        return box(actions)

    def _build_weak_slice_actions(self) -> QWidget:
        open_cases = button("Open cases", lambda: self._open_weak_slice(self.weak.index or 0))
        narrow = button("Narrow", self._narrow_to_weak_slice)
        return box(row(open_cases, narrow))

    def _build_search_results(self) -> QWidget:
        heading = row(
            (self._search_summary, 1),
            self._weak_slice_actions,
            self.build_dialog_button("Columns…", DialogId.SEARCH_COLUMNS),
            button("Hide", partial(self.workspace.change, {"weak_slices": None})),
        )
        return box(column(heading, self.weak, spacing=4))

    def draw(self, evaluation: ScoredEvaluation) -> None:
        self._offer_columns(evaluation.settings)
        self._offer_metrics(evaluation.settings)
        self._draw_slices(evaluation)
        self._draw_search_results(evaluation)

    def _first_column(self, settings: Settings) -> str | None:
        """The column, or the first of the two, whose slices are shown."""
        if settings.cross:
            return settings.cross[0]
        if self._picked_column in settings.slice:
            return self._picked_column
        return settings.slice[0] if settings.slice else None

    def _offer_columns(self, settings: Settings) -> None:
        loaded = self.workspace.loaded
        columns_in_file = () if loaded is None else loaded.columns
        names = (*columns_in_file, *settings.slice, *settings.cross)
        first_column = self._first_column(settings)
        second_column = settings.cross[1] if settings.cross else None

        prompt = {} if first_column else {None: "choose a column…"}
        self.column_picker.offer(prompt | {name: name for name in names}, first_column)
        other_columns = {name: name for name in names if name != first_column}
        self.second_column_picker.offer({None: "nothing else"} | other_columns, second_column)
        self.second_column_picker.setEnabled(first_column is not None)

    def _offer_metrics(self, settings: Settings) -> None:
        specs = count_metrics_or_default(settings, _DEFAULT_METRICS)
        self.metric_picker.offer_measures({spec.name: spec.title for spec in specs})

    def _draw_slices(self, evaluation: ScoredEvaluation) -> None:
        settings = evaluation.settings
        breakdown_name = " × ".join(settings.cross) or self._first_column(settings)
        if breakdown_name:
            table_spec = slices_table(evaluation, evaluation.slices[breakdown_name], self.metric_picker.key)
            self.table.show_groups(evaluation.slices[breakdown_name], table_spec)
        else:
            self.table.show_no_groups()
        self._footnote.setText(small_groups_note(settings))
        self._slice_actions.setVisible(breakdown_name is not None)

    def _draw_search_results(self, evaluation: ScoredEvaluation) -> None:
        search = evaluation.search
        self._search_results.setVisible(search is not None)
        if search is None:
            return
        self._search_summary.setText(findings.weak_slices(evaluation))
        has_findings = bool(search.findings)
        self.weak.setVisible(has_findings)
        self._weak_slice_actions.setVisible(has_findings)
        rows_with_heading = len(search.findings) + 1
        self.weak.setFixedHeight(rows_with_heading * self.weak.row_height + _WEAK_TABLE_PADDING)
        self.weak.show_table(weak_slices_table(search))

    def _slice_by(self, name: str | None) -> None:
        self._picked_column = name
        reported_columns = self.workspace.settings.slice
        if name:
            reported_columns = _without_repeats([*reported_columns, name])
        self.workspace.change({"cross": None, "slice": reported_columns})

    def _cross_with(self, name: str | None) -> None:
        pair = (self.column_picker.key, name) if name else None
        self.workspace.change({"cross": pair})

    def _leave_out_of_report(self) -> None:
        settings = self.workspace.settings
        if settings.cross:
            self.workspace.change({"cross": None})
            return
        other_columns = tuple(name for name in settings.slice if name != self.column_picker.key)
        self.workspace.change({"slice": other_columns})

    def _narrow_to_slice(self) -> None:
        group = self.table.current_group()
        if group is not None:
            self._narrow_to(group.grouping.conditions(group.code))

    def _find_weak_slice(self, index: int) -> WeakSlice | None:
        evaluation = self.workspace.evaluation
        if not isinstance(evaluation, ScoredEvaluation):
            return None
        if evaluation.search is None or not evaluation.search.findings:
            return None
        return evaluation.search.findings[index]

    def _open_weak_slice(self, index: int) -> None:
        weak_slice = self._find_weak_slice(index)
        if weak_slice is not None:
            self.workspace.cases_wanted.emit(Selection(weak_slice.cell, where=weak_slice.where), None)

    def _narrow_to_weak_slice(self) -> None:
        weak_slice = self._find_weak_slice(self.weak.index or 0)
        if weak_slice is not None:
            self._narrow_to(weak_slice.where)

    def _narrow_to(self, conditions: Sequence[str]) -> None:
        self.workspace.narrow({"where": _add_conditions(self.workspace.settings.where, conditions)})


def _add_conditions(existing: Sequence[str], added: Sequence[str]) -> tuple[str, ...]:
    """A new `column=value` replaces the old ones of its column, since two values would mean either of them."""
    matches = [_COLUMN_AND_EQUALS_SIGN.match(condition) for condition in added]
    replaced_prefixes = tuple(match.group() for match in matches if match)
    kept = [condition for condition in existing if not condition.startswith(replaced_prefixes)]
    return _without_repeats([*kept, *added])


def _without_repeats(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts))
