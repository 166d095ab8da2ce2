"""The base of the Labels page's cards."""

from typing import NamedTuple

from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.gui.pages.short_table import ShortTable
from misslens.gui.pages.view import View
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.cards import card
from misslens.gui.widgets.controls import column, label, row
from misslens.reports.content.table_spec import TableSpec

_MOST_ROWS_IN_SIGHT = 14


class Finding(NamedTuple):
    """What a card shows: a few sentences, and perhaps a table."""

    text: str
    table_spec: TableSpec | None = None
    note: str = ""
    """It stands under the table."""


class FindingCard(View):
    """A finding, and a row of tools that act on it."""

    def __init__(self, workspace: Workspace, title: str) -> None:
        super().__init__(workspace)
        self.words = label(wrap=True)
        self.table = ShortTable(title, always_shows=_MOST_ROWS_IN_SIGHT)
        self.note = label(tone="muted", wrap=True)
        self.tools = row(spacing=12)
        self.setLayout(column(card(title, self.words, self.table, self.note, row(self.tools, None), None)))

    def redraw(self, evaluation: Evaluation) -> None:
        if not isinstance(evaluation, DataEvaluation):
            return
        finding = self.describe(evaluation)
        self.words.setText(finding.text)
        self.table.setVisible(finding.table_spec is not None)
        self.table.show_table(finding.table_spec)
        self.note.setText(finding.note)
        self.note.setVisible(bool(finding.note))

    def describe(self, evaluation: DataEvaluation) -> Finding:
        raise NotImplementedError
