"""Comparing with the policy in use today."""

from collections.abc import Callable
from functools import partial

from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.changed_links import ChangedLinks
from misslens.gui.pages.compare.source import Source
from misslens.gui.pages.compare.threshold_curve import ThresholdCurve
from misslens.gui.state.current_policy import pin_policy
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.controls import button, tooltip_text
from misslens.reports.content import comparisons
from misslens.reports.content.comparisons import Comparison
from misslens.reports.content.policy.headline import leading_verdict
from misslens.reports.content.policy.words import policy_line, policy_text
from misslens.reports.content.words.wording import proposal_name, threshold_text

_MAX_POLICY_LENGTH = 180


class CurrentPolicy(Source):
    """The policy in use today. While both are bare thresholds, nothing speaks of policies."""

    invitation = "Pin what is in use today. Then change it, and see what is gained and lost."
    dialog = DialogId.CURRENT_THRESHOLD
    setting_names = ("current",)

    def __init__(self, workspace: Workspace, on_counted: Callable[[], None]) -> None:
        super().__init__(workspace, "Current threshold", "Type another…")
        self._pin = button("", partial(pin_policy, workspace))
        self.starts.addWidget(self._pin)
        self.changed_links = ChangedLinks(workspace, Lane.CHANGES_ON_COMPARE, on_counted)
        self.summary.follow_ups.addWidget(self.changed_links)
        self.result.left.stretch(self.summary)
        self.curve = ThresholdCurve(workspace)
        self.result.right.add(self.curve, stretch=1)

    def draw(self, evaluation: ScoredEvaluation) -> None:
        super().draw(evaluation)
        change = evaluation.against_current
        self.title = "Current threshold" if change is None or change.is_of_thresholds else "Current policy"
        self.set_title(self.title)
        self._pin.setText(f"Pin this {proposal_name(evaluation)}")

    def draw_result(self, evaluation: ScoredEvaluation) -> None:
        super().draw_result(evaluation)
        verdict = leading_verdict(evaluation)
        self.summary.detail.setToolTip(tooltip_text(verdict.method if verdict else ""))
        self.curve.draw(evaluation)

    def has_result(self, evaluation: ScoredEvaluation) -> bool:
        return evaluation.against_current is not None

    def describe(self, evaluation: ScoredEvaluation) -> str:
        current = evaluation.current
        assert current is not None
        if current.split is evaluation.split.bare:
            return f"Pinned at {threshold_text(current.threshold, evaluation)}."
        in_full = policy_text(current.policy, evaluation)
        return (
            in_full if len(in_full) <= _MAX_POLICY_LENGTH else f"Pinned at {policy_line(current.policy, evaluation)}."
        )

    def compare(self, evaluation: ScoredEvaluation) -> Comparison | None:
        return comparisons.with_current(evaluation, self.changed_links.draw(evaluation))
