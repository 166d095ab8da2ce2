"""The card of causes: the misses or the false alarms by cause, and the menus that make and change causes."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, Signal
from PySide6.QtWidgets import QMenu

from misslens.core.formatting import quoted
from misslens.core.row_work import visits_rows
from misslens.core.text import shortened_in_middle
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.labels.cause_rules import ERROR_CELLS
from misslens.evaluation.labels.causes import ErrorsByCause
from misslens.evaluation.labels.reviewed_cases import VERDICT_REASONS
from misslens.evaluation.scored_evaluation import ScoredEvaluation, can_have_rules
from misslens.gui.dialogs.messages import ask_name
from misslens.gui.pages.review.explaining.cause_conditions import ConditionsDialog
from misslens.gui.pages.review.explaining.cause_list import CauseList, CauseRow
from misslens.gui.pages.review.explaining.cause_rows import counted_rows, rows_among, rows_without_counts
from misslens.gui.pages.review.explaining.trying_rules import TRY_AS_A_RULE, try_cause
from misslens.gui.pages.view import View
from misslens.gui.state.causes import cause_names, criteria_of, delete_cause, make_cause, rename_cause
from misslens.gui.state.history import ReviewStep
from misslens.gui.state.jobs import Lane
from misslens.gui.state.kept_result import KeptResult
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.cards import Card
from misslens.gui.widgets.controls import column, label, menu_text, popup_menu, tooltip_text
from misslens.reading.loading import LoadedData
from misslens.reports.content.errors.causes import count_errors, overlap_sentence
from misslens.reports.content.words.counted_rows import counted_false_alarms_sentence
from misslens.reports.content.words.wording import join_sentences
from misslens.review.queues import list_cases
from misslens.review.selection import QueueKind, QueueOrder, Selection

_LONGEST_RUN_NAME = 12
_TITLES = {"fn": "Causes", "fp": "False-alarm causes"}
_HOW_TO_BEGIN = "Press A to give this case a cause."


class CausesCard(View):
    """A row for each cause, which opens its cases. Its key cap asks that the cause be given to the selected cases."""

    cause_picked = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.side = "fn"
        self._class_cases: Selection | None = None
        """A part of the matrix of classes, which is counted instead of the side."""
        self._class_counts: KeptResult[dict[str, int]] = KeptResult(workspace.jobs, Lane.CLASS_CAUSES, "", self.refresh)
        self.list = CauseList("Causes")
        self.unexplained = CauseList("Unexplained")
        """It stays in sight while the causes scroll."""
        self.remark = label("", "muted", wrap=True, scale=0.9)
        self.remark.setContentsMargins(0, 4, 0, 0)
        self.menu_button = link("Edit", self._open_menu, "Make, rename, merge or delete a cause, or give it a rule")
        self.menu_button.setAccessibleName("Edit causes")
        self.card = Card(_TITLES[self.side], self.menu_button)
        self.card.body.addLayout(column(self.list, self.unexplained, self.remark, None, spacing=0))
        self.setLayout(column(self.card))

        self.list.opened.connect(self._open_cases)
        self.unexplained.opened.connect(self._open_cases)
        self.list.picked.connect(self._pick)
        self.list.action_clicked.connect(self._try_as_rule)
        self.list.customContextMenuRequested.connect(self._open_context_menu)

    @property
    def rows(self) -> list[CauseRow]:
        return [*self.list.rows, *self.unexplained.rows]

    def show_side(self, cell: str) -> None:
        """Shows the misses ("fn") or the false alarms ("fp"). Any other queue leaves the side as it is."""
        if cell in ERROR_CELLS and cell != self.side:
            self.side = str(cell)
            self.refresh()

    def count_within(self, selection: Selection) -> None:
        """One class taken for another need be no error of the class under study, so such a queue is counted itself."""
        is_of_classes = selection.kind == QueueKind.CLASSIFIED and selection.group is not None
        class_cases = Selection(selection.kind, selection.group) if is_of_classes else None
        if class_cases != self._class_cases:
            self._class_cases = class_cases
            self._show_rows([])
            self.refresh()

    def redraw(self, evaluation: Evaluation) -> None:
        causes = cause_names(self.workspace)
        if self._class_cases is not None and isinstance(evaluation, ScoredEvaluation):
            self._draw_class_cases(evaluation, self._class_cases, causes)
            return
        title = _TITLES["fn"]
        by_cause = None
        if isinstance(evaluation, ScoredEvaluation) and evaluation.reviewed is not None:
            by_cause = evaluation.by_cause(self.side)
            rows = counted_rows(evaluation, by_cause, causes) if causes or by_cause.shares else []
            if can_have_rules(evaluation):
                rows = [_offering_rule(row, causes) for row in rows]
            title = _TITLES[self.side] + (", by cost" if rows and evaluation.settings.costs_are_stated else "")
            if evaluation.compared_search_runs and self.side == "fn":
                # The queue beside it is often of what another run lost, which these counts leave out.
                title = f"Causes in {shortened_in_middle(evaluation.split.detector.title, _LONGEST_RUN_NAME)}"
        else:
            rows = rows_without_counts(causes)
        self.card.set_title(title)
        self._show_rows(rows)
        self._show_remark(by_cause, has_causes=bool(causes))

    def _draw_class_cases(self, evaluation: ScoredEvaluation, selection: Selection, causes: list[str]) -> None:
        self.card.set_title("Causes of these cases")
        self._show_remark(None, has_causes=bool(causes))
        loaded = self.workspace.loaded
        if not causes or loaded is None or evaluation.reviewed is None:
            self._show_rows([])
            return
        key = (selection, evaluation.reviewed.case_causes, evaluation.cutoff, causes)
        counts = self._class_counts.get(key, partial(_count_by_cause, loaded, evaluation, selection, causes))
        if counts is not None:
            self._show_rows(rows_among(counts, causes))

    def _show_rows(self, rows: list[CauseRow]) -> None:
        if rows == self.rows:
            return
        longest_cost = max((row.cost for row in rows), key=len, default="")
        longest_action = max((row.action for row in rows), key=len, default="")
        self.list.show_rows([row for row in rows if row.cause], longest_cost, longest_action)
        self.unexplained.show_rows([row for row in rows if not row.cause], longest_cost, longest_action)

    def _show_remark(self, by_cause: ErrorsByCause | None, *, has_causes: bool) -> None:
        text = "" if has_causes else _HOW_TO_BEGIN
        explanation = ""
        if by_cause is not None and by_cause.with_several:
            verb = "counts" if by_cause.with_several == 1 else "count"
            text = f"{count_errors(by_cause.with_several, by_cause.cell)} {verb} under several causes."
            explanation = overlap_sentence(by_cause)
        if has_causes:
            text = join_sentences(text, counted_false_alarms_sentence(self.workspace.evaluation, self.side))
        self.remark.setText(text)
        self.remark.setToolTip(tooltip_text(explanation))
        self.remark.setVisible(bool(text))

    def _open_cases(self, cause: str) -> None:
        selection = self._class_cases or Selection(self.side)
        self.workspace.cases_wanted.emit(replace(selection, cause=cause), None)

    def _pick(self, cause: str) -> None:
        if cause in cause_names(self.workspace):
            self.cause_picked.emit(cause)

    def _try_as_rule(self, cause: str) -> None:
        try_cause(self, self.workspace, cause, self.side)

    # Menus

    def _open_menu(self) -> None:
        menu = popup_menu(self)
        for cause in cause_names(self.workspace):
            self._add_actions_on(menu.addMenu(menu_text(cause)), cause)
        self._add_general_actions(menu)
        menu.popup(self.menu_button.mapToGlobal(self.menu_button.rect().bottomLeft()))

    def _open_context_menu(self, point: QPoint) -> None:
        menu = popup_menu(self)
        row = self.list.row_at(point)
        if row is not None and row.cause in cause_names(self.workspace):
            self._add_actions_on(menu, row.cause)
        self._add_general_actions(menu)
        menu.popup(self.list.viewport().mapToGlobal(point))

    def _add_actions_on(self, menu: QMenu, cause: str) -> None:
        menu.addAction("Rename or merge…", partial(self._ask_for_new_name, cause))
        if isinstance(self.workspace.evaluation, ScoredEvaluation):
            text = "Edit the condition…" if criteria_of(self.workspace, cause) else "Add a condition…"
            menu.addAction(text, partial(self._ask_for_conditions, cause))
        if can_have_rules(self.workspace.evaluation):
            menu.addAction(TRY_AS_A_RULE, partial(self._try_as_rule, cause))
        menu.addAction("Delete", partial(delete_cause, self.workspace, cause))

    def _add_general_actions(self, menu: QMenu) -> None:
        menu.addSeparator()
        menu.addAction("New cause…", self._ask_for_new_cause)
        last_step = self.workspace.history.upcoming(redo=False)
        if isinstance(last_step, ReviewStep):
            menu.addAction(f"Undo {menu_text(last_step.description)}", lambda: self.workspace.undo())

    def _ask_for_new_cause(self) -> None:
        ask_name(self, "New cause", "Its name:", partial(make_cause, self.workspace), [])

    def _ask_for_new_name(self, cause: str) -> None:
        question = f"A new name for {quoted(cause)}, or a cause to merge it into:"
        suggestions = list(dict.fromkeys([cause, *cause_names(self.workspace)]))
        ask_name(self, "Rename or merge", question, partial(rename_cause, self.workspace, cause), suggestions)

    def _ask_for_conditions(self, cause: str) -> None:
        ConditionsDialog(self, self.workspace, cause, self.side).open()


def _offering_rule(row: CauseRow, causes: list[str]) -> CauseRow:
    """A cause without errors has nothing to fix."""
    return row._replace(action=TRY_AS_A_RULE) if row.cause in causes and row.bar is not None else row


@visits_rows
def _count_by_cause(
    loaded: LoadedData, evaluation: ScoredEvaluation, selection: Selection, causes: list[str]
) -> dict[str, int]:
    assert evaluation.reviewed is not None
    cases = list_cases(loaded, evaluation, replace(selection, order=QueueOrder.FILE))
    have_cause = evaluation.reviewed.case_causes.have_cause
    counts = {
        cause: int(have_cause(cases, cause, evaluation.cutoff).sum()) for cause in (*causes, *VERDICT_REASONS, "")
    }
    return {cause: count for cause, count in counts.items() if count or cause not in VERDICT_REASONS}
