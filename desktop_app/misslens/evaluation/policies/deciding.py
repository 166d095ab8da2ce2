"""Which part of a policy decided a case: the one that flagged it, or the first at which its alert was lost."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask, reaches
from misslens.evaluation.data.detector import BY_RULE
from misslens.evaluation.policies.effective import EffectiveScores
from misslens.settings.policy_parts import RuleKind


class DeciderKind(StrEnum):
    """What can decide a case. The JSON has the values."""

    THRESHOLD = "threshold"
    ALSO_FLAG = "also_flag"
    NEVER_FLAG = "never_flag"
    HOLD = "hold"
    CAPACITY = "review_capacity"
    NO_SCORE = "no_score"


class Decider(NamedTuple):
    """One part of a policy."""

    kind: DeciderKind
    condition: str = ""
    """Of a rule."""


THRESHOLD = Decider(DeciderKind.THRESHOLD)
NO_SCORE = Decider(DeciderKind.NO_SCORE)


class Decision(NamedTuple):
    """What a policy did with one case, and which part did it."""

    is_flagged: bool
    decider: Decider
    is_automatic: bool | None = None
    """None unless the case is flagged, and the policy has reviews."""
    overruled_by: Decider | None = None
    """The part that keeps every threshold from changing the outcome, if one does."""
    meets_also_flag: bool = False


@dataclass(frozen=True, eq=False)
class Passage:
    """How some cases pass through a policy, at every cutoff. Each array has an oriented score for each case."""

    passing: dict[Decider, Floats]
    """In the order in which an alert meets the parts: it is still alive after one when this reaches the cutoff."""
    flagging: dict[Decider, Floats]
    """The threshold and then each also-flag rule: it raised the alert when this reaches the cutoff."""
    automatic: Floats | None
    """As `Cases.automatic_score`. None without reviews."""

    @property
    def effective(self) -> Floats:
        return next(reversed(self.passing.values()))

    def map(self, change: Callable[[Floats], Floats]) -> "Passage":
        """For other cases that follow from these, such as some of them or the incidents that they make up."""
        return Passage(
            passing={decider: change(score) for decider, score in self.passing.items()},
            flagging={decider: change(score) for decider, score in self.flagging.items()},
            automatic=None if self.automatic is None else change(self.automatic),
        )

    def put(self, which: Mask, other: "Passage") -> None:
        """Gives some of these cases the scores of `other`, which is under the same policy."""
        for mine, theirs in ((self.passing, other.passing), (self.flagging, other.flagging)):
            for decider, score in mine.items():
                score[which] = theirs[decider]
        if self.automatic is not None:
            self.automatic[which] = other.automatic

    @property
    def deciders(self) -> list[Decider]:
        return list(dict.fromkeys([NO_SCORE, *self.passing, *self.flagging]))

    def decider_codes(self, cutoff: float) -> Ints:
        """Each case's place among `deciders`."""
        deciders = self.deciders
        is_flagged = reaches(self.effective, cutoff)
        codes = np.zeros(len(is_flagged), np.int32)
        # Backwards, so that the first part that applies has the last word.
        for decider, score in reversed(self.passing.items()):
            codes[~reaches(score, cutoff)] = deciders.index(decider)
        codes[np.isnan(self.passing[THRESHOLD])] = deciders.index(NO_SCORE)
        for decider, score in reversed(self.flagging.items()):
            codes[is_flagged & reaches(score, cutoff)] = deciders.index(decider)
        return codes

    def decided_by(self, decider: Decider, cutoff: float) -> Mask:
        deciders = self.deciders
        code = deciders.index(decider) if decider in deciders else -1
        is_decided: Mask = self.decider_codes(cutoff) == code
        return is_decided

    def decisions(self, cutoff: float) -> list[Decision]:
        deciders = self.deciders
        flags = reaches(self.effective, cutoff).tolist()
        automatic = None if self.automatic is None else reaches(self.automatic, cutoff).tolist()
        has_rules = len(self.flagging) > 1
        decisions = []
        for place, code in enumerate(self.decider_codes(cutoff).tolist()):
            is_automatic = automatic[place] if automatic is not None and flags[place] else None
            meets_also_flag = has_rules and bool(self.passing[THRESHOLD][place] == BY_RULE)
            overruled_by = self._overruled_by(place)
            decisions.append(Decision(flags[place], deciders[code], is_automatic, overruled_by, meets_also_flag))
        return decisions

    def _overruled_by(self, place: int) -> Decider | None:
        if np.isnan(self.passing[THRESHOLD][place]):
            return NO_SCORE
        for decider, score in self.passing.items():
            if np.isnan(score[place]):
                return decider
        for decider, score in self.flagging.items():
            if decider != THRESHOLD and score[place] == BY_RULE:
                return decider
        return None


def passage_of_rows(effective: EffectiveScores, rows: Ints | slice, *, counts_unscored: bool) -> Passage:
    """Its work grows with `rows` alone.

    A row that the threshold would not have flagged anyway is put down to the threshold, and not to a later part.
    Likewise a rule gets no credit for a row that the threshold flags.
    """
    parts = effective.parts
    direction = effective.direction
    own = direction.below_rules(direction.oriented(effective.inputs.scores.score[rows]))
    before_capacity = effective.before_capacity[rows]
    final = effective.score[rows]
    never = own.dtype.type(np.nan)

    # As in `effective_scores`.
    rules_may_flag = ~np.isnan(own) | (counts_unscored and not parts.hold)
    alive = own.copy()
    flagging = {THRESHOLD: np.minimum(own, final)}
    for condition in parts.conditions(RuleKind.ALSO_FLAG):
        meets = effective.inputs.rows_meeting[condition][rows]
        alive[meets & rules_may_flag] = BY_RULE
        flagging[Decider(DeciderKind.ALSO_FLAG, condition)] = np.where(meets, final, never)

    passing = {THRESHOLD: alive}
    for condition in parts.conditions(RuleKind.NEVER_FLAG):
        alive = np.where(effective.inputs.rows_meeting[condition][rows], never, alive)
        passing[Decider(DeciderKind.NEVER_FLAG, condition)] = alive
    if parts.hold:
        passing[Decider(DeciderKind.HOLD)] = before_capacity
    if parts.review_capacity is not None:
        passing[Decider(DeciderKind.CAPACITY)] = final

    automatic = None
    if parts.has_reviews:
        is_automatic = False if effective.is_automatic is None else effective.is_automatic[rows]
        automatic = np.where(is_automatic, final, never)
    return Passage(passing, flagging, automatic)
