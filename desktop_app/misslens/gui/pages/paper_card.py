"""The table for a paper, on the Threshold page and for a typed matrix."""

from html import escape

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from misslens.evaluation.evaluation import Evaluation
from misslens.gui.pages.short_table import ShortTable
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.cards import Card
from misslens.gui.widgets.changing_words import ChangingWords
from misslens.gui.widgets.controls import box, column, scrolling
from misslens.gui.widgets.table.clipboard import tab_separated
from misslens.reports.content.paper.accuracy import accuracy_halves, accuracy_table
from misslens.reports.content.paper.cohorts import cohorts_of
from misslens.reports.content.paper.footnote import footnote
from misslens.reports.content.table_spec import TableSpec
from misslens.reports.writers.csv.files import escape_formula

_TITLE = "Diagnostic accuracy"
_TABLE_NAMES = ("Sensitivity and specificity", "Predictive values and likelihood ratios")
_MOST_ROWS_IN_SIGHT = 12


class PaperCard(Card):
    """Each marker's sensitivity, specificity and the rest, with their methods."""

    def __init__(self, workspace: Workspace, switch: QWidget) -> None:
        copy = link("Copy table", self._copy, "With its footnote, for a word processor or a spreadsheet")
        super().__init__(_TITLE, copy, switch)
        self._workspace = workspace
        self.tables = [ShortTable(name, always_shows=_MOST_ROWS_IN_SIGHT) for name in _TABLE_NAMES]
        self.footnote = ChangingWords("muted")
        self.body.addWidget(scrolling(box(column(*self.tables, self.footnote, None))), 1)

    def draw(self, evaluation: Evaluation) -> None:
        """Any held-out rows are left to the Compare page."""
        cohort = cohorts_of(evaluation)[-1]
        self.set_title(cohort.titled(_TITLE))
        for table, half in zip(self.tables, accuracy_halves(cohort), strict=True):
            table.show_table(half)
        self.footnote.setText(footnote(evaluation, cohort))

    def _copy(self) -> None:
        """Any held-out rows have a table too."""
        evaluation = self._workspace.evaluation
        texts = []
        markups = []
        for cohort in cohorts_of(evaluation):
            title = cohort.titled(_TITLE)
            table = accuracy_table(cohort)
            note = footnote(evaluation, cohort)
            texts.append(f"{title}\n{tab_separated(table, range(table.size), range(len(table.columns)))}{note}\n")
            markups.append(f"<p><b>{title}</b></p>{_as_html(table)}<p><small>{escape(note)}</small></p>")
        copied = QMimeData()
        copied.setText("\n".join(texts))
        # Not every word processor takes the clipboard's HTML for UTF-8.
        copied.setHtml("".join(markups).encode("ascii", "xmlcharrefreplace").decode())
        QGuiApplication.clipboard().setMimeData(copied)
        self._workspace.announced.emit("Copied the table")


def _as_html(table: TableSpec) -> str:
    heading = "".join(f"<th>{escape(name)}</th>" for name in table.heading)
    rows = [f"<tr>{heading}</tr>"]
    for cells in table.shown(table.size):
        line = "".join(f"<td>{escape(escape_formula(text))}</td>" for text in table.texts(cells))
        rows.append(f"<tr>{line}</tr>")
    return f'<table border="1" cellspacing="0" cellpadding="4">{"".join(rows)}</table>'
