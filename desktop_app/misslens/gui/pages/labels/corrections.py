"""The Labels page's card for the labels that reviews have corrected."""

from functools import partial

from PySide6.QtWidgets import QCheckBox

from misslens.core.formatting import format_count
from misslens.evaluation.evaluation import DataEvaluation
from misslens.gui.dialogs.review_exchange import write_labels
from misslens.gui.pages.labels.finding_card import Finding, FindingCard
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.controls import button, tooltip_text
from misslens.reports.content import findings
from misslens.reports.content.outcomes import outcome_tables
from misslens.reports.content.sections.rough_note import rough_note_of
from misslens.reports.content.words.wording import join_sentences
from misslens.review.selection import QueueKind, Selection
from misslens.settings.settings import SPECS

_HINT = "No label has been corrected. Mark a wrong one on the Review page, and its effect on the result shows here."
_SWITCH_HINT = "Curves, slices, patterns and threshold rules then go by the labels after review, and say so."
_EXPORT_HINT = "Writes every row as it stands, with its label after review."


class CorrectionsCard(FindingCard):
    """The result as imported beside the result after review, and the two ways to put the corrections to use."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Corrections")
        open_reviewed = partial(workspace.cases_wanted.emit, Selection(QueueKind.REVIEWED), None)
        self.export = button("Export corrected labels…", partial(write_labels, self, workspace), _EXPORT_HINT)
        self.switch = QCheckBox(SPECS["corrected_labels"].label)
        self.switch.setToolTip(tooltip_text(_SWITCH_HINT))
        self.switch.clicked.connect(lambda is_on: workspace.change({"corrected_labels": is_on}))
        for tool in (button("Reviewed cases", open_reviewed), self.export, self.switch):
            self.tools.addWidget(tool)

    def describe(self, evaluation: DataEvaluation) -> Finding:
        index = self.workspace.analysis.review_index
        corrected = 0 if index is None else len(index.reviewed.new_labels)
        is_on = self.workspace.changes.latest.corrected_labels
        self.export.setVisible(bool(corrected) and not evaluation.split.dataset.is_reduced)
        self.switch.setVisible(is_on or (bool(corrected) and not evaluation.settings.has_incidents))
        self.switch.setChecked(is_on)
        if index is None or not corrected:
            return Finding(_HINT)
        cases = format_count(len(index.reviews), "reviewed case")
        text = f"Corrected, newly labelled or put out of scope: {corrected:,} of {cases}."
        if evaluation.prepared.corrections is not None:
            text += " Every page goes by the labels after review."
        table = outcome_tables.after_review_table(evaluation)
        if table is None:
            return Finding(text)
        return Finding(text, table, join_sentences(findings.unlike_the_audit(evaluation), rough_note_of(table)))
