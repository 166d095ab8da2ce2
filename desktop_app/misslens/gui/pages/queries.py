"""The Queries page: which queries fail?"""

from functools import partial

from misslens.evaluation.retrieval import QueryResults
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.figure_strip import FigureStrip
from misslens.gui.pages.groups import GroupTableView
from misslens.gui.pages.short_table import ALL_SPARE_ROOM
from misslens.gui.pages.view import SectionPage
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.cards import card
from misslens.gui.widgets.controls import Entry, box, button, label, row
from misslens.reports.content.group_tables import queries_table
from misslens.reports.content.headline_figures import query_figures

_NOTICE = "See which queries of a search fail, and what they miss. This needs a query column, or TREC judgements."


class QueriesPage(SectionPage[QueryResults]):
    """The result of each query, worst first."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, _NOTICE)
        self.add_remedy(self.build_dialog_button("Pick the query column…", DialogId.RETRIEVAL))
        self.figures = FigureStrip(link("Settings…", partial(workspace.dialog_wanted.emit, DialogId.RETRIEVAL)))
        self.table = GroupTableView(workspace, "Queries")
        self.top_entry = Entry("Documents to flag for each query", self._flag_top, characters=9)
        self.top_entry.setPlaceholderText("by score")

        depth = box(row(label("Flag the top", "muted"), self.top_entry))
        open_misses = button("Open its missed documents", self.table.open_misses)
        table_card = card(
            "Queries, worst first", (self.table, ALL_SPARE_ROOM), row(open_misses, None), None, tools=[depth]
        )
        self.fill(self.figures, (table_card, 1))

    def find_section(self, evaluation: ScoredEvaluation) -> QueryResults | None:
        return evaluation.retrieval

    def draw(self, evaluation: ScoredEvaluation, retrieval: QueryResults) -> None:
        self.figures.show_figures(query_figures(retrieval))
        self.top_entry.show_text("" if retrieval.top is None else str(retrieval.top))
        self.table.show_groups(retrieval.groups, queries_table(retrieval))

    def _flag_top(self, text: str) -> None:
        # A threshold on scores means nothing for ranks, nor one on ranks for scores.
        self.workspace.change({"top": text, "threshold": None, "current": None})
