"""The parts of a policy beside its detector and threshold, parsed from the settings."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from misslens.core.parsing import parse_duration
from misslens.settings.parsers import daily_amount
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import FLAG_NOTHING, Threshold


class RuleKind(StrEnum):
    """What a rule does to the rows that meet it. The value is the name of the setting that holds such rules."""

    ALSO_FLAG = "also_flag"
    NEVER_FLAG = "never_flag"


class FlagRule(NamedTuple):
    """A condition that flags rows, or keeps them from being flagged, whatever their score."""

    kind: RuleKind
    condition: str


@dataclass(frozen=True)
class PolicyParts:
    """With none of them, a policy is a bare threshold."""

    rules: tuple[FlagRule, ...] = ()
    """Those that are switched on: the also-flag rules, and then the never-flag rules."""
    auto_threshold: Threshold | None = None
    """None without review bands. FLAG_NOTHING when every alert is reviewed."""
    review_capacity: float | None = None
    """Alerts a day."""
    hold: int = 0
    """In microseconds, as is the cool-down."""
    cooldown: int = 0

    @classmethod
    def from_settings(cls, settings: Settings) -> "PolicyParts":
        auto_threshold = settings.auto_threshold
        if auto_threshold is None and settings.cost_review is not None:
            auto_threshold = FLAG_NOTHING
        return cls(
            rules=tuple(rule for rule in all_rules(settings) if rule.condition not in settings.rule_off),
            auto_threshold=auto_threshold,
            review_capacity=daily_amount(settings.review_capacity) if settings.review_capacity else None,
            hold=parse_duration(settings.hold or "0") or 0,
            cooldown=parse_duration(settings.cooldown or "0") or 0,
        )

    @property
    def is_bare(self) -> bool:
        return self == NO_PARTS

    @property
    def changes_flags(self) -> bool:
        """Whether any case can be flagged otherwise than by its score and the threshold."""
        return bool(self.rules or self.hold or self.review_capacity is not None)

    def flags_like(self, other: "PolicyParts") -> bool:
        """A cool-down changes no flag, and an automatic threshold does so only by sparing a capacity."""
        if (set(self.rules), self.hold, self.review_capacity) != (set(other.rules), other.hold, other.review_capacity):
            return False
        return self.review_capacity is None or self.auto_threshold == other.auto_threshold

    @property
    def has_alert_rules(self) -> bool:
        return bool(self.hold or self.cooldown)

    @property
    def acts_without_review(self) -> bool:
        """Whether it has an automatic threshold that a score can reach."""
        return self.auto_threshold not in (None, FLAG_NOTHING)

    @property
    def has_reviews(self) -> bool:
        """Whether alerts are told apart as automatic, reviewed and unreached."""
        return self.auto_threshold is not None or self.review_capacity is not None

    def conditions(self, kind: RuleKind) -> list[str]:
        return [rule.condition for rule in self.rules if rule.kind is kind]


NO_PARTS = PolicyParts()


def all_rules(settings: Settings) -> list[FlagRule]:
    """With those that are switched off."""
    return [FlagRule(kind, condition) for kind in RuleKind for condition in getattr(settings, kind.value)]
