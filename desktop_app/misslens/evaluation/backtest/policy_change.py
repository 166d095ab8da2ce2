"""The proposed policy against the current one, on the same cases."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Mask, difference_of, take_optional
from misslens.core.row_work import visits_rows
from misslens.core.times import DAY
from misslens.evaluation.backtest.at_stake import Moves, Scope, moves_by_score
from misslens.evaluation.backtest.gains import Gains, gains_by_case, gains_of_threshold
from misslens.evaluation.backtest.part_effects import CasesAtCutoff
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.ranking.ranked import RankedCases
from misslens.evaluation.splits.operating_point import OperatingPoint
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
        """The current cost less the proposed, in the unit in force. None if either is undefined."""
        current = self.current.outcome.cost
        proposed = self.proposed.outcome.cost
        return None if current is None or proposed is None else difference_of(proposed.total, current.total)

    def key(self, unit: str) -> tuple[object, ...]:
        """Under one cost model, changes with the same key have the same gains."""
        return self.current.split, self.current.threshold, self.proposed.split, self.proposed.threshold, unit

    def follows_by_search(self, unit: str) -> bool:
        """Whether its gains take only binary searches: no case differs, or each has one price and stands alone."""
        if not self.shares_ranking:
            return False
        sweep = self.proposed.split.sweep(unit)
        has_plain_prices = sweep.automatic is None and self.proposed.cost_model.capacity is None
        return self.current.threshold == self.proposed.threshold or (has_plain_prices and sweep.cases.cluster is None)

    def gains_by_search(self, unit: str) -> Gains | None:
        """None where they must be counted."""
        if not self.follows_by_search(unit):
            return None
        sweep = self.proposed.split.sweep(unit)
        return gains_of_threshold(sweep, self.proposed.cost_model, self.current.cutoff, self.proposed.cutoff)

    @visits_rows
    def count_gains(self, unit: str) -> Gains:
        by_search = self.gains_by_search(unit)
        if by_search is not None:
            return by_search
        before = self.current.split.sweep(unit)
        after = self.proposed.split.sweep(unit)
        return gains_by_case(
            CasesAtCutoff(before.cases, self.current.cutoff),
            CasesAtCutoff(after.cases, self.proposed.cutoff),
            (before.tally(self.current.cutoff), after.tally(self.proposed.cutoff)),
            self.scope(unit, Moves.between_cutoffs(self.current.cutoff, self.proposed.cutoff)),
        )

    @visits_rows
    def scope(self, unit: str, moves_by_cutoff: Moves) -> Scope:
        split = self.proposed.split
        sweep = split.sweep(unit)
        model = self.proposed.cost_model
        moves = moves_by_cutoff
        if not self.shares_ranking:
            by_score = moves_by_score(self.current.split.sweep(unit), sweep)
            if split.detector != self.current.split.detector and any(by_score):
                # Unlike a rule, a detector that scores no higher on these cases may do so on the next.
                by_score = Moves(adds=True, drops=True)
            moves = moves.combined_with(by_score)
        day = None
        if model.daily and split.dataset.times is not None:
            day = split.dataset.times.wall[sweep.cases.rows(np.arange(len(sweep.cases)))] // DAY
        return Scope(sweep, model, moves, day)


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
