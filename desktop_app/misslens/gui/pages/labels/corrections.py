"""The Labels page's card for the labels that reviews have corrected."""

from functools import partial

from misslens.core.formatting import format_count
from misslens.evaluation.evaluation import DataEvaluation
from misslens.gui.pages.labels.finding_card import Finding, FindingCard
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.controls import button
from misslens.reports.content import outcome_tables
from misslens.review.queues import QueueKind, Selection

_HINT = "No label has been corrected. Mark a wrong one on the Review page, and its effect on the result shows here."


class CorrectionsCard(FindingCard):
    """The result as imported, beside the result after review."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Corrections")
        open_reviewed = partial(workspace.cases_wanted.emit, Selection(QueueKind.REVIEWED), None)
        self.tools.addWidget(button("Reviewed cases", open_reviewed))

    def describe(self, evaluation: DataEvaluation) -> Finding:
        reviewed = evaluation.reviewed
        corrected = 0 if reviewed is None else int(reviewed.corrections.sum())
        if reviewed is None or not corrected:
            return Finding(_HINT)
        cases = format_count(len(reviewed.reviews), "reviewed case")
        text = f"Corrected or put out of scope: {corrected:,} of {cases}."
        return Finding(text, outcome_tables.after_review_table(evaluation))
