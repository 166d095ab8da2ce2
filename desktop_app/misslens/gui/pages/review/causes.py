"""Misses and cost by cause, and the making, renaming and merging of causes."""

from functools import partial

from misslens.core.formatting import quoted
from misslens.evaluation.evaluation import Evaluation, ScoredEvaluation
from misslens.gui.dialogs.messages import ask_name
from misslens.gui.pages.view import View
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.controls import button, column, elided_label, row
from misslens.gui.widgets.table.view import TableView
from misslens.reports.content.causes import causes_table, unexplained_sentence
from misslens.review.queues import QueueKind, Selection

_RENAME_TITLE = "Rename or merge"


class Causes(View):
    """The table of misses by cause. A row opens the misses that have its cause."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.unexplained = elided_label(bold=True)
        self.table = TableView("Misses by cause")
        self.table.row_activated.connect(self._open_misses)
        self.table.cell_opened.connect(lambda index, _cell: self._open_misses(index))
        new_button = button("New…", self._ask_for_new_cause, "Make a cause before any case has it")
        rename_button = button("Rename…", self._start_renaming, "Renaming a cause to another's name merges the two")
        tools = row((self.unexplained, 1), new_button, rename_button)
        self.setLayout(column(tools, (self.table, 1), spacing=4))

    def redraw(self, evaluation: Evaluation) -> None:
        # Data with only labels has no misses. The page hides this panel then, but Qt shows children first.
        if not isinstance(evaluation, ScoredEvaluation):
            return
        self.unexplained.setText(unexplained_sentence(evaluation.by_cause("fn")))
        self.table.show_table(causes_table(evaluation.by_cause("fn"), with_cost=True))

    def _cause_in_row(self, index: int | None) -> str | None:
        evaluation = self.workspace.evaluation
        if index is None or not isinstance(evaluation, ScoredEvaluation):
            return None
        return evaluation.by_cause("fn").ranked(by_cost=True)[index].cause

    def _open_misses(self, index: int) -> None:
        self.workspace.cases_wanted.emit(Selection(QueueKind.MISSED, cause=self._cause_in_row(index)), None)

    def _ask_for_new_cause(self) -> None:
        ask_name(self, "New cause", "Its name:", self._make_cause, [])

    def _make_cause(self, name: str) -> None:
        self.workspace.write(lambda review_index, reviewer: review_index.make_cause(reviewer, name))

    def _start_renaming(self) -> None:
        """Renames the selected cause, or asks which one if none is selected."""
        review_index = self.workspace.analysis.review_index
        causes = [] if review_index is None else review_index.journal.causes()
        selected_cause = self._cause_in_row(self.table.index)
        if selected_cause is not None and selected_cause in causes:
            self._ask_for_new_name(causes, selected_cause)
        elif causes:
            ask_name(self, _RENAME_TITLE, "Which cause?", partial(self._ask_for_new_name, causes), causes, free=False)
        else:
            self.workspace.announced.emit("There are no causes yet.")

    def _ask_for_new_name(self, causes: list[str], old_name: str) -> None:
        question = f"A new name for {quoted(old_name)}, or a cause to merge it into:"
        suggestions = list(dict.fromkeys([old_name, *causes]))
        ask_name(self, _RENAME_TITLE, question, partial(self._rename_cause, old_name), suggestions)

    def _rename_cause(self, old_name: str, new_name: str) -> None:
        self.workspace.write(lambda review_index, reviewer: review_index.rename_cause(reviewer, old_name, new_name))
