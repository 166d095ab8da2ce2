"""Comparing with held-out rows."""

from functools import partial

from misslens.core.formatting import format_count
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.compare.source import Source
from misslens.gui.pages.compare.threshold_curve import ThresholdCurve
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import primary_button
from misslens.gui.widgets.controls import button
from misslens.reports.content import comparisons
from misslens.reports.content.comparisons import Comparison
from misslens.reports.content.outcomes.outcome_tables import unrevealed_held_out_table
from misslens.reports.content.words.wording import proposal_name
from misslens.settings.settings import HELD_OUT_SOURCES

_HELD_OUT_SHARE = 0.3


class HeldOutRows(Source):
    """Rows that had no say in the choice of threshold."""

    invitation = "A threshold looks better on the rows it was chosen on. Set some aside, choose, and judge it on those."
    dialog = DialogId.HELD_OUT
    setting_names = tuple(HELD_OUT_SOURCES)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Held-out rows", "By date, column or file…")
        hold_out = partial(workspace.change, {"held_out_share": _HELD_OUT_SHARE})
        self._at_random = button(f"Hold out {_HELD_OUT_SHARE:.0%} at random", hold_out)
        self.starts.addWidget(self._at_random)
        self._lock = primary_button("Lock and reveal", partial(workspace.set_locked, True))
        self.summary.follow_ups.addWidget(self._lock)
        self.result.left.stretch(self.summary)
        self.curve = ThresholdCurve(workspace)
        self.result.right.add(self.curve, stretch=1)

    def draw(self, evaluation: ScoredEvaluation) -> None:
        super().draw(evaluation)
        self._at_random.setVisible(not evaluation.hides_cases)
        self._lock.setVisible(evaluation.held_out is None)

    def can_be_removed(self, evaluation: ScoredEvaluation) -> bool:
        return evaluation.held_out is None

    def draw_result(self, evaluation: ScoredEvaluation) -> None:
        super().draw_result(evaluation)
        self.curve.draw(evaluation)

    def describe(self, evaluation: ScoredEvaluation) -> str:
        assert evaluation.prepared.held_out is not None
        rows = format_count(evaluation.prepared.held_out.row_counts.read, "row is", "rows are")
        return f"{rows} set aside."

    def compare(self, evaluation: ScoredEvaluation) -> Comparison | None:
        comparison = comparisons.with_held_out(evaluation)
        if comparison is None or evaluation.held_out is not None:
            return comparison
        advice = f"Settle on a {proposal_name(evaluation)} first: the report counts each one that is tried."
        return Comparison(comparison.verdict, advice, unrevealed_held_out_table(evaluation))
