"""The chip beside the slider, which says what else decides a flag."""

from functools import partial

from misslens.core.formatting import format_amount, format_count
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.pages.ids import PageId
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import Chip
from misslens.gui.widgets.controls import menu_text, tooltip_text
from misslens.reports.content.policy.words import policy_text
from misslens.settings.policy_parts import PolicyParts, RuleKind
from misslens.settings.settings import Settings

_MOST_PHRASES = 2


class PolicyChip(Chip):
    """It shows only while the policy is more than a threshold, and leads to the Fix page."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("", "accent", partial(workspace.page_wanted.emit, PageId.FIX))
        self.hide()

    def draw(self, evaluation: ScoredEvaluation, *, is_brief: bool) -> None:
        parts = evaluation.split.parts
        self.setVisible(not parts.is_bare)
        if not parts.is_bare:
            summary = _summary(parts, evaluation.settings)
            first_phrase, *others = summary.split(", ")
            self.setText(menu_text(f"{first_phrase}, …" if is_brief and others else summary))
            self.setToolTip(tooltip_text(policy_text(evaluation.policy, evaluation)))


def _summary(parts: PolicyParts, settings: Settings) -> str:
    """It does not depend on either threshold, so that the slider keeps its length during a drag."""
    rules = format_count(len(parts.rules), "rule")
    phrases = []
    if parts.hold:
        phrases.append(f"hold {settings.hold}")
    if parts.review_capacity is not None:
        phrases.append(f"review {format_amount(parts.review_capacity)} a day")
    elif parts.auto_threshold is not None:
        phrases.append("review bands")
    if parts.cooldown:
        phrases.append(f"cool-down {settings.cooldown}")
    if not phrases:
        kinds = {rule.kind for rule in parts.rules}
        if len(kinds) > 1:
            return f"with {rules}"
        return f"or {rules}" if RuleKind.ALSO_FLAG in kinds else f"except by {rules}"
    if parts.rules:
        phrases.insert(0, rules)
    if len(phrases) > _MOST_PHRASES:
        return f"{phrases[0]}, {len(phrases) - 1} more parts"
    return ", ".join(phrases)
