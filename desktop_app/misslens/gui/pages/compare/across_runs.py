"""Comparing all of a project's runs."""

from misslens.analysis.runs.run_history import has_history
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.compare.change.run_history import RunHistory
from misslens.gui.pages.compare.source import Source
from misslens.gui.state.workspace import Workspace
from misslens.reports.content.change.run_history import JUDGED_ALIKE


class AcrossRuns(Source):
    """It comes with a project's second run, whichever run is open, so it is never offered as a card."""

    invitation = ""
    dialog = DialogId.NEXT_RUN
    setting_names = ()
    comes_forward = False

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Across runs", "Add next run…")
        self.change.setText("Add next run…")
        self.summary.hide()
        self.history = RunHistory(workspace)
        self.result.left.add(self.history, stretch=1)

    def fits(self, evaluation: ScoredEvaluation) -> bool:
        return False

    def is_set(self, evaluation: ScoredEvaluation) -> bool:
        return has_history(self.workspace.analysis, evaluation)

    def describe(self, evaluation: ScoredEvaluation) -> str:
        return JUDGED_ALIKE

    def can_be_removed(self, evaluation: ScoredEvaluation) -> bool:
        return False

    def draw_result(self, evaluation: ScoredEvaluation) -> None:
        self.history.draw(evaluation)
