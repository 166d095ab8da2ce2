"""The proposed policy against the current one, on the same cases."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Mask, difference_of, take_optional
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.ranked import RankedCases
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.thresholds.outcome import Outcome
from misslens.settings.policy_parts import FlagRule


class ChangedCounts(NamedTuple):
    """The cases that only one of two policies flags. A difference of counts hides those that cancel out."""

    newly_caught: float
    newly_missed: float
    new_false_alarms: float
    spared_false_alarms: float


@dataclass(frozen=True, eq=False)
class PolicyChange:
    """One split under both policies."""

    current: OperatingPoint
    proposed: OperatingPoint
    is_pinned: bool
    """If not, `current` is the proposed threshold without the other parts, and moves with it."""

    @property
    def is_of_thresholds(self) -> bool:
        """Whether both are bare thresholds on one detector."""
        return self.shares_ranking and self.proposed.split.parts.is_bare

    @property
    def shares_ranking(self) -> bool:
        """Whether they differ in their threshold at most."""
        return self.current.split is self.proposed.split

    @property
    def has_cooldown(self) -> bool:
        """Whether either has one."""
        return bool(self.current.split.parts.cooldown or self.proposed.split.parts.cooldown)

    @property
    def new_rules(self) -> list[FlagRule]:
        return [rule for rule in self.proposed.split.parts.rules if rule not in self.current.split.parts.rules]

    @property
    def saving(self) -> float | None:
        """In the unit in force."""
        return saving_of(self.current.outcome, self.proposed.outcome)


def saving_of(current: Outcome, proposed: Outcome) -> float | None:
    """The current cost less the proposed. None if either is undefined."""
    if current.cost is None or proposed.cost is None:
        return None
    return difference_of(proposed.cost.total, current.cost.total)


class SharedFlags:
    """The cases on which two policies can differ, ranked so that a new threshold takes only binary searches."""

    @staticmethod
    def key(change: PolicyChange, unit: str) -> tuple[object, ...]:
        """One serves every change with the same key."""
        return change.current.split, change.proposed.split, unit, change.is_pinned and (change.current.threshold,)

    @visits_rows
    def __init__(self, change: PolicyChange, unit: str) -> None:
        self._unit = unit
        current = change.current.split.sweep(unit).cases
        proposed = change.proposed.split.sweep(unit).cases
        if change.is_pinned:
            may_be_dropped = current.flagged(change.current.cutoff)
        else:
            # At one threshold, a case can lose its flag only where the other parts lower its score.
            may_be_dropped = ~(proposed.score >= current.score) & ~np.isnan(current.score)
        self._under_current = _ranked(current, may_be_dropped, current.score[may_be_dropped])
        self._under_both = _ranked(current, may_be_dropped, proposed.score[may_be_dropped])

    def changed_cases(self, change: PolicyChange) -> ChangedCounts:
        flagged = self._under_current.tally(change.current.cutoff)
        still_flagged = self._under_both.tally(change.proposed.cutoff)
        newly_missed = max(0, difference_of(still_flagged.tp, flagged.tp))
        spared = max(0, difference_of(still_flagged.fp, flagged.fp))
        return _with_gains(change, self._unit, newly_missed, spared)


def changed_by_threshold(change: PolicyChange, unit: str) -> ChangedCounts:
    """Where the policies share their ranking, the looser flags all that the stricter does."""
    sweep = change.proposed.split.sweep(unit)
    before = sweep.counts(change.current.cutoff)
    after = sweep.counts(change.proposed.cutoff)
    newly_missed = max(0, difference_of(after.tp, before.tp))
    spared = max(0, difference_of(after.fp, before.fp))
    return _with_gains(change, unit, newly_missed, spared)


@visits_rows
def count_changed_cases(change: PolicyChange, unit: str) -> ChangedCounts:
    if change.shares_ranking:
        return changed_by_threshold(change, unit)
    return SharedFlags(change, unit).changed_cases(change)


def _with_gains(change: PolicyChange, unit: str, newly_missed: float, spared: float) -> ChangedCounts:
    before = change.current.split.sweep(unit).counts(change.current.cutoff)
    after = change.proposed.split.sweep(unit).counts(change.proposed.cutoff)
    return ChangedCounts(
        newly_caught=difference_of(before.tp, after.tp + newly_missed),
        newly_missed=newly_missed,
        new_false_alarms=difference_of(before.fp, after.fp + spared),
        spared_false_alarms=spared,
    )


def _ranked(cases: Cases, which: Mask, score: Floats) -> RankedCases:
    return RankedCases(Cases(score, cases.positive[which], take_optional(cases.weight, which)))
