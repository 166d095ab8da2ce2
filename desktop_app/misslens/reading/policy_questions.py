"""The ways out that are offered when a policy does not fit the data."""

from misslens.core.errors import Question
from misslens.settings.policy_parts import FlagRule
from misslens.settings.settings import Settings
from misslens.settings.spec import option_name

UNPIN = ("Unpin the current policy", {"current": None})


def unfit_rule_question(cause: str, rule: FlagRule, settings: Settings) -> Question:
    """A rule that no longer fits the data must not keep a project from opening."""
    switch_off = ("Switch the rule off", {"rule_off": (*settings.rule_off, rule.condition)})
    remedy = f"Correct {option_name(rule.kind.value)}, or switch the rule off with --rule-off."
    return Question(cause, remedy, [switch_off])


def unfit_current_policy_question(cause: str) -> Question:
    return Question(f"In the current policy: {cause}", "Correct --current-with.", [UNPIN])
