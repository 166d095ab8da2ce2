"""What a search for rules finds."""

from dataclasses import dataclass
from typing import NamedTuple

from misslens.evaluation.backtest.part_effects import Change
from misslens.evaluation.metrics.spec import Metric
from misslens.settings.policy_parts import FlagRule
from misslens.settings.threshold_value import Threshold

FEWEST_ERRORS = 10
"""A rule must put five errors right in the half that suggests it, and needs about as many to be borne out."""


class ThresholdMove(NamedTuple):
    """Another threshold, and what moving to it changes in all the validation cases."""

    threshold: Threshold
    change: Change


@dataclass(frozen=True)
class SuggestedRule:
    """A rule that held in the cases that did not suggest it. Each change is from adding it alone to the policy."""

    rule: FlagRule
    judged: Change
    """In the cases that did not suggest it."""
    judged_saving: Metric | None
    """With the interval of the saving in as many such cases. None until costs are stated."""
    overall: Change
    """In all the validation cases."""
    by_threshold: ThresholdMove | None
    """The least move that puts as many errors right. None if no threshold does."""


@dataclass(frozen=True)
class RuleSuggestions:
    """The rules to try at one threshold, and what was searched to find them."""

    threshold: Threshold
    rules: tuple[SuggestedRule, ...]
    """The best first."""
    judged_share: float
    """The share of the cases that were kept from the search, to judge its rules."""
    has_enough_errors: bool
    threshold_move: ThresholdMove | None
    """What to weigh the rules against: the threshold of least cost or, without stated costs, one that catches more."""
    columns: tuple[str, ...]
    """Those that were searched."""
    left_out: dict[str, str]
    """The reason for each column that describes the cases, but is unfit for a rule."""
