"""Copying the policy in force, in words or as SQL."""

from functools import partial

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from misslens.analysis.sql.policy import can_be_sql, parts_left_out, policy_sql
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.controls import row
from misslens.reports.content.policy.words import policy_text


class HandOver(QWidget):
    """A link for each way to copy the policy."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.in_words = link("Copy in words", partial(copy_in_words, workspace), "For a message or a ticket")
        self.as_sql = link("Copy as SQL", partial(copy_as_sql, workspace), "The thresholds and rules, as one CASE")
        self.setLayout(row(self.in_words, self.as_sql, spacing=12))


def copy_in_words(workspace: Workspace) -> None:
    evaluation = workspace.evaluation
    if isinstance(evaluation, ScoredEvaluation):
        QGuiApplication.clipboard().setText(policy_text(evaluation.policy, evaluation))
        workspace.announced.emit("Copied the policy in words.")


def copy_as_sql(workspace: Workspace) -> None:
    """It is written in a job, since what a condition means depends on what its column holds."""
    evaluation = workspace.evaluation
    if workspace.loaded is None or not isinstance(evaluation, ScoredEvaluation):
        return
    if not can_be_sql(evaluation):
        workspace.announced.emit("A rank within each query cannot be written as one SQL expression.")
        return
    left_out = " and ".join(parts_left_out(evaluation))

    def copy(sql: str) -> None:
        QGuiApplication.clipboard().setText(sql)
        remark = f", without {left_out}, which one row cannot decide" if left_out else ""
        workspace.announced.emit(f"Copied the policy as SQL{remark}.")

    workspace.jobs.start(Lane.POLICY_SQL, "Writing the SQL", partial(policy_sql, workspace.loaded, evaluation), copy)
