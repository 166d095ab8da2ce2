"""The misses by cause under each policy, which shows the causes that the fix removes."""

from misslens.analysis.backtest.cause_changes import CauseChange, cause_changes
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.pages.short_table import ShortTable
from misslens.gui.pages.view import View
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.cards import card
from misslens.gui.widgets.controls import column
from misslens.reports.content.policy.change_table import cause_changes_table
from misslens.review.selection import Selection

_ROWS_IN_SIGHT = 5


class CausesCard(View):
    """Hidden until some miss has a cause, and there is a policy to compare with."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._causes: list[CauseChange] = []
        self.table = ShortTable("Misses by cause", always_shows=_ROWS_IN_SIGHT)
        self.table.tighten_rows()
        self.table.cell_opened.connect(self._open_cases)
        self.setLayout(column(card("Misses by cause", self.table)))

    def redraw(self, evaluation: Evaluation) -> None:
        change = None
        self._causes = []
        if isinstance(evaluation, ScoredEvaluation):
            change = evaluation.against_current
            self._causes = cause_changes(evaluation)
        self.setVisible(bool(self._causes))
        if change is not None and self._causes:
            self.table.show_table(cause_changes_table(change, self._causes))

    def _open_cases(self, index: int, queue: str) -> None:
        self.workspace.cases_wanted.emit(Selection(queue, cause=self._causes[index].cause), None)
