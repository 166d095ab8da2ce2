"""Comparing with an earlier run: what changed, why and where."""

from collections.abc import Callable
from functools import partial

from misslens.core.formatting import quoted
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.compare.change.evidence import Evidence
from misslens.gui.pages.compare.change.run_table import RunTable
from misslens.gui.pages.compare.source import Source
from misslens.gui.pages.next_run_link import NextRunLink
from misslens.gui.pages.short_table import ShortTable
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.cards import card
from misslens.gui.widgets.controls import button
from misslens.reports.content.change import tables
from misslens.reports.content.change.verdict import change_verdict
from misslens.reports.content.comparisons import Comparison
from misslens.review.selection import Selection

_MOST_ROWS = 24
_COLUMN_SHARES = (2, 3)


class EarlierRun(Source):
    """The project's run before, or a file in its place."""

    invitation = "Did it hold? Take this policy to the next data, and see what changed and why."
    dialog = DialogId.EARLIER_RUN
    setting_names = ("against", "against_labels")

    def __init__(self, workspace: Workspace, redraw: Callable[[], None]) -> None:
        super().__init__(workspace, "Earlier run", "Against an earlier file…")
        add_next_run = partial(workspace.dialog_wanted.emit, DialogId.NEXT_RUN)
        self._next_run = NextRunLink(workspace, "See what changed in")
        self.starts.addWidget(self._next_run)
        self.starts.addWidget(button("Add next run…", add_next_run))
        self.tools.addWidget(link("Add next run…", add_next_run))

        self.overview = RunTable(workspace, "Before and now", _MOST_ROWS, lambda _index, queue: Selection(queue))
        self.why = ShortTable("Why it changed", always_shows=_MOST_ROWS)
        self.why.tighten_rows()
        self.evidence = Evidence(workspace, redraw)
        self.result.span(self.summary, _COLUMN_SHARES)
        self.result.left.add(card("", self.overview))
        self.result.left.add(card("", self.why))
        self.result.right.add(self.evidence, stretch=1)

    def is_set(self, evaluation: ScoredEvaluation) -> bool:
        return evaluation.change is not None

    def draw(self, evaluation: ScoredEvaluation) -> None:
        super().draw(evaluation)
        self._next_run.draw()
        is_against_file = evaluation.settings.against is not None
        self.change.setText("Change…" if is_against_file else "Against a file…")
        self.remove.setVisible(is_against_file)

    def describe(self, evaluation: ScoredEvaluation) -> str:
        """The verdict names a run."""
        change = evaluation.change
        return f"The file {quoted(change.earlier.name)}." if change and change.earlier.run_name is None else ""

    def compare(self, evaluation: ScoredEvaluation) -> Comparison | None:
        if evaluation.change is None:
            return None
        verdict = change_verdict(evaluation.change)
        return Comparison(verdict.sentence, verdict.detail)

    def draw_result(self, evaluation: ScoredEvaluation) -> None:
        super().draw_result(evaluation)
        change = evaluation.change
        assert change is not None
        self.overview.show_runs(tables.overview_table(change), change)
        self.why.show_table(tables.why_table(change))
        self.why.tips = lambda _index: tables.why_note(change)
        self.evidence.draw(evaluation, change)
