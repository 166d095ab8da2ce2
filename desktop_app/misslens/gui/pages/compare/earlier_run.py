"""Comparing with an earlier run: what changed, why and where."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from misslens.core.formatting import quoted
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.compare.change.evidence import Evidence
from misslens.gui.pages.compare.change.run_table import RunTable
from misslens.gui.pages.compare.change.side_or_stack import SideOrStack
from misslens.gui.pages.compare.source import Source
from misslens.gui.pages.ids import PageId
from misslens.gui.pages.next_run_link import NextRunLink
from misslens.gui.pages.short_table import ShortTable
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.cards import card
from misslens.gui.widgets.controls import button
from misslens.reports.content.change import tables
from misslens.reports.content.change.overview import overview_table
from misslens.reports.content.change.section import proposal_sentence
from misslens.reports.content.change.verdict import change_verdict
from misslens.reports.content.comparisons import Comparison
from misslens.reports.content.table_spec import TableSpec
from misslens.reports.content.words.wording import join_sentences
from misslens.review.selection import Selection

_MOST_ROWS = 24
_TIGHT_PADDING = 6
_FIGURES_WIDTH_IN_DIGITS = 78
_LONGEST_HEADING = 15


class EarlierRun(Source):
    """The project's run before, or a file in its place."""

    invitation = "Did it hold? Take this policy to the next data, and see what changed and why."
    dialog = DialogId.EARLIER_RUN
    setting_names = ("against", "against_labels")

    def __init__(self, workspace: Workspace, redraw: Callable[[], None]) -> None:
        super().__init__(workspace, "Earlier run", "Against an earlier file…")
        add_next_run = partial(workspace.dialog_wanted.emit, DialogId.NEXT_RUN)
        self._next_run = NextRunLink(workspace, "See what changed in")
        self._to_unread_run = link("Open that run", self._open_run_before, "To locate its data, or mend its settings")
        self.summary.follow_ups.addWidget(self._to_unread_run)
        self.starts.addWidget(self._next_run)
        self.starts.addWidget(button("Add next run…", add_next_run))
        self.tools.addWidget(link("Add next run…", add_next_run))

        self._to_queries = link("Query by query", partial(workspace.page_wanted.emit, PageId.QUERIES))
        self.summary.follow_ups.addWidget(self._to_queries)
        self.overview = RunTable(workspace, "Before and now", _MOST_ROWS, lambda _index, queue: Selection(queue))
        self.why = ShortTable("Why it changed", always_shows=_MOST_ROWS)
        self.why.tighten_rows()
        self.evidence = Evidence(workspace, redraw)
        figures = card("", self.overview, self.why)
        figures.set_vertical_padding(_TIGHT_PADDING)
        figures.setMinimumWidth(self.fontMetrics().horizontalAdvance("0") * _FIGURES_WIDTH_IN_DIGITS)
        self._account = SideOrStack(figures, self.evidence)
        self.result.left.add(self._account, stretch=1)

    def is_set(self, evaluation: ScoredEvaluation) -> bool:
        """Also when it cannot be read, which the page must say."""
        return evaluation.change is not None or bool(_why_unread(evaluation))

    def draw(self, evaluation: ScoredEvaluation) -> None:
        super().draw(evaluation)
        self._next_run.draw()
        is_against_file = evaluation.settings.against is not None
        self.change.setText("Change…" if is_against_file else "Against a file…")

    def can_be_removed(self, evaluation: ScoredEvaluation) -> bool:
        return evaluation.settings.against is not None

    def _open_run_before(self) -> None:
        project = self.workspace.analysis.project
        if project is not None and project.run_before is not None:
            self.workspace.run_wanted.emit(project.run_before, None)

    def describe(self, evaluation: ScoredEvaluation) -> str:
        """The verdict names a run."""
        change = evaluation.change
        return f"The file {quoted(change.earlier.name)}." if change and change.earlier.run_name is None else ""

    def compare(self, evaluation: ScoredEvaluation) -> Comparison | None:
        if evaluation.change is None:
            return Comparison("The earlier run cannot be read", _why_unread(evaluation))
        verdict = change_verdict(evaluation.change, with_interval=False)
        return Comparison(verdict.sentence, join_sentences(verdict.detail, proposal_sentence(evaluation)))

    def draw_result(self, evaluation: ScoredEvaluation) -> None:
        super().draw_result(evaluation)
        change = evaluation.change
        self._to_unread_run.setVisible(change is None and evaluation.settings.against is None)
        self._to_queries.setVisible(change is not None and evaluation.retrieval is not None)
        self._account.setVisible(change is not None)
        if change is None:
            return
        self.overview.show_runs(_with_short_headings(overview_table(change, is_brief=True)), change)
        self.why.show_table(tables.why_table(change, with_total=False))
        self.why.tips = lambda _index: tables.why_note(change)
        self.evidence.draw(change)


def _why_unread(evaluation: ScoredEvaluation) -> str:
    return " ".join(warning.text for warning in evaluation.opening_warnings if warning.code == "earlier-run-unread")


def _with_short_headings(overview: TableSpec) -> TableSpec:
    """Long names would push the differences out of sight, and the verdict above has them in full."""
    title, before, now, *others = overview.columns
    if max(len(before.name), len(now.name)) <= _LONGEST_HEADING:
        return overview
    return replace(overview, columns=(title, replace(before, name="Before"), replace(now, name="Now"), *others))
