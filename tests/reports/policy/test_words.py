import pytest

from misslens.evaluation.data.detector import Detector
from misslens.evaluation.thresholds.policy import Policy
from misslens.reports.content.policy.words import duration_text, policy_line, policy_sentences, policy_text
from misslens.settings.policy_parts import FlagRule, PolicyParts, RuleKind
from misslens.settings.threshold_value import FLAG_NOTHING

MINUTE = 60_000_000
RULES = (FlagRule(RuleKind.ALSO_FLAG, "amount>900"), FlagRule(RuleKind.NEVER_FLAG, "country=DE"))


def test_every_part_is_said_in_the_order_in_which_it_applies():
    parts = PolicyParts(RULES, auto_threshold=0.9, review_capacity=40, hold=10 * MINUTE, cooldown=240 * MINUTE)
    policy = Policy(Detector("risk"), 0.08, parts)
    assert policy_sentences(policy) == [
        "Flag when risk ≥ 0.08.",
        "Also flag when amount>900.",
        "Never flag when country=DE.",
        "Flag only once that has held for 10 minutes without a break.",
        "Act on an alert without review when risk ≥ 0.9, and review the others.",
        "Review at most 40 a day, those of a rule and then the highest score first; the rest are not flagged.",
        "After a page, do not page again for 4 hours.",
    ]
    line = "risk ≥ 0.08, 2 rules, hold 10 minutes, automatic ≥ 0.9, 40 reviews a day, cool-down 4 hours"
    assert policy_line(policy) == line


def test_a_bare_threshold_is_one_sentence():
    assert policy_text(Policy(Detector("p", lower_is_positive=True, strict=True), 0.05)) == "Flag when p < 0.05."
    assert policy_text(Policy(Detector("p"), FLAG_NOTHING)) == "Flag nothing."


def test_without_a_threshold_only_the_rules_flag():
    policy = Policy(Detector("risk"), FLAG_NOTHING, PolicyParts(RULES))
    assert policy_text(policy) == "1. Flag when amount>900.\n2. Never flag when country=DE."
    assert policy_line(policy) == "no threshold, 2 rules"


@pytest.mark.parametrize(
    ("minutes", "text"), [(1440, "1 day"), (90, "90 minutes"), (1.5, "90 seconds"), (0.025, "1.5 seconds")]
)
def test_a_duration_is_exact(minutes, text):
    assert duration_text(round(minutes * MINUTE)) == text
