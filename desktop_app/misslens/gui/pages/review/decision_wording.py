"""The sentences that say which part of a policy decided a case, where that is not simply the threshold."""

from misslens.core.formatting import format_count
from misslens.core.text import shortened_in_middle
from misslens.evaluation.evaluation import DataEvaluation
from misslens.evaluation.policies.deciding import Decider, DeciderKind, Decision
from misslens.reports.content.policy.words import duration_text
from misslens.settings.policy_parts import PolicyParts

_LONGEST_CONDITION = 120


def decision_sentence(evaluation: DataEvaluation, decision: Decision | None) -> str:
    if decision is None:
        return ""
    sentence = _decider_sentence(evaluation.split.parts, decision.decider)
    if decision.meets_also_flag and not decision.is_flagged:
        # Or a low score would seem reason enough.
        return f"An also-flag rule raised an alert. {sentence}"
    return sentence


def _decider_sentence(parts: PolicyParts, decider: Decider) -> str:
    if decider.kind is DeciderKind.ALSO_FLAG:
        return f"Flagged by {_rule_phrase(decider)}."
    if decider.kind is DeciderKind.NEVER_FLAG:
        return f"Let through by {_rule_phrase(decider)}."
    if decider.kind is DeciderKind.HOLD:
        return f"Let through by the hold: the alert had not lasted {duration_text(parts.hold)}."
    if decider.kind is DeciderKind.CAPACITY:
        return f"Its alert was not reached within the day's {format_count(parts.review_capacity or 0, 'review')}."
    return ""


def overruling_sentence(decision: Decision | None) -> str:
    """Why no threshold mends an error, if a part of the policy is the reason. A part is named only once."""
    if decision is None or decision.overruled_by is None or decision.overruled_by.kind is DeciderKind.NO_SCORE:
        return ""
    opening = "No threshold silences it" if decision.is_flagged else "No threshold catches it"
    overruler = decision.overruled_by
    if overruler == decision.decider:
        return f"{opening}."
    if overruler.kind is DeciderKind.HOLD:
        return f"{opening}, since the hold cannot be met there."
    if overruler.kind is DeciderKind.CAPACITY:
        return f"{opening}, since higher-ranked alerts would fill that day's reviews."
    return f"{opening}, because of {_rule_phrase(overruler)}."


def _rule_phrase(rule: Decider) -> str:
    kind = "also-flag" if rule.kind is DeciderKind.ALSO_FLAG else "never-flag"
    return f"the {kind} rule {shortened_in_middle(rule.condition, _LONGEST_CONDITION)}"
