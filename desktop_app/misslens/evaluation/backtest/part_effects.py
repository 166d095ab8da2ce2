"""What each part of a policy does, all else kept.

The cases are built once with the part switched, and those that differ are ranked both ways. The part's effect at any
threshold is then the difference of two tallies.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Mask, difference_of, reaches
from misslens.core.progress import report_progress
from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.parts import Part, cases_under, parts_in_force, scores_under, with_part_switched
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.detector import Direction
from misslens.evaluation.data.ranking.ranked import RankedCases
from misslens.evaluation.data.tally import Tally
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.splits.split import Split
from misslens.settings.settings import Settings

TALLY_SUMS = tuple(field.name for field in fields(Tally) if field.name != "cutoff")


class Change(NamedTuple):
    """The policy with a part, less the policy without it."""

    tp: float
    fp: float
    cost: float


class CasesAtCutoff:
    """What one policy does with each case."""

    @visits_rows
    def __init__(self, cases: Cases, cutoff: float) -> None:
        self.cases = cases
        self.cutoff = cutoff
        self.flagged = cases.flagged(cutoff)
        self.unreviewed = reaches(cases.unreviewed_score, cutoff)
        """Flagged, and acted on without review."""

    @classmethod
    def of(cls, point: OperatingPoint) -> "CasesAtCutoff":
        """In the unit in force."""
        return cls(point.sweep.cases, point.cutoff)


class SwitchedCases(NamedTuple):
    """A split's cases under its policy with one part switched."""

    by_unit: dict[str, Cases]
    direction: Direction

    def at(self, point: OperatingPoint) -> CasesAtCutoff:
        """In the unit in force, and at the same threshold."""
        cases = self.by_unit[point.unit]
        return CasesAtCutoff(cases, self.direction.cutoff(point.threshold, cases.score.dtype))


class _DifferingCases(NamedTuple):
    """The cases that a part makes a difference to at some threshold."""

    in_force: RankedCases
    switched: RankedCases
    cases_in_force: Cases
    cases_switched: Cases


@dataclass(frozen=True, eq=False)
class PartEffect:
    """What one part does to a split at any threshold. Of a rule that is off, what switching it on would do."""

    part: Part
    is_in_force: bool
    _switched_direction: Direction
    _by_unit: Mapping[str, _DifferingCases]

    def change(self, point: OperatingPoint, unit: str) -> Change:
        """`point` is of the split that this was measured on. It takes only binary searches."""
        sweep = point.split.sweep(unit)
        differing = self._by_unit.get(unit, self._by_unit["rows"])
        in_force = sweep.tally(point.cutoff)
        switched_cutoff = self._switched_direction.cutoff(point.threshold, sweep.dtype)
        switched = _exchanged(
            in_force, taken=differing.in_force.tally(point.cutoff), given=differing.switched.tally(switched_cutoff)
        )
        with_part, without = (in_force, switched) if self.is_in_force else (switched, in_force)
        cost = point.cost_model.cost
        return Change(
            tp=difference_of(without.tp, with_part.tp),
            fp=difference_of(without.fp, with_part.fp),
            cost=difference_of(cost(without).total, cost(with_part).total),
        )

    def differing_cases(self, point: OperatingPoint) -> tuple[CasesAtCutoff, CasesAtCutoff]:
        """Under the policy in force, and with the part switched. It visits those cases."""
        differing = self._by_unit[point.unit]
        switched_cutoff = self._switched_direction.cutoff(point.threshold, differing.cases_switched.score.dtype)
        in_force = CasesAtCutoff(differing.cases_in_force, point.cutoff)
        return in_force, CasesAtCutoff(differing.cases_switched, switched_cutoff)


def _exchanged(whole: Tally, taken: Tally, given: Tally) -> Tally:
    """The whole tally with some of its cases counted in another way. An overload's price needs the whole."""
    sums = {}
    for name in TALLY_SUMS:
        total, old, new = (getattr(tally, name) for tally in (whole, taken, given))
        if total is not None:
            sums[name] = total + ((new or 0) - (old or 0))
    return replace(whole, **sums)


@visits_rows
def measure_parts(split: Split, settings: Settings) -> tuple[PartEffect, ...]:
    """Of each part in force, in the order in which they apply."""
    return tuple(measure_part(split, part, settings, {}) for part in parts_in_force(split.parts))


@visits_rows
def measure_part(split: Split, part: Part, settings: Settings, rows_meeting: Mapping[str, Mask]) -> PartEffect:
    """For a rule that is not in force, `rows_meeting` has the rows of its condition."""
    switched = switch_part(split, part, settings, rows_meeting)
    by_unit = {}
    for unit, sweep in split.sweeps.items():
        report_progress()
        other = switched.by_unit[unit]
        differs = _differing(sweep.cases, other)
        if switched.direction != split.direction:
            # The highest scores are flagged at other thresholds when they stand for a rule.
            differs |= other.score >= np.finfo(sweep.dtype).max
        cases = sweep.cases.subset(differs)
        switched_cases = other.subset(differs)
        by_unit[unit] = _DifferingCases(RankedCases(cases), RankedCases(switched_cases), cases, switched_cases)
    return PartEffect(part, part in parts_in_force(split.parts), switched.direction, by_unit)


@visits_rows
def switch_part(split: Split, part: Part, settings: Settings, rows_meeting: Mapping[str, Mask]) -> SwitchedCases:
    report_progress()
    effective = scores_under(split, with_part_switched(split.parts, part, settings), rows_meeting)
    return SwitchedCases(cases_under(split, effective, settings), effective.direction)


def _differing(first: Cases, second: Cases) -> Mask:
    differs = _unequal(first.score, second.score)
    if first.automatic_score is not None:
        differs |= _unequal(first.automatic_score, second.unreviewed_score)
    # Another row may stand for a quiet window, and a day's other alerts move against its capacity.
    for one, other in ((first.cost_fp, second.cost_fp), (first.overload, second.overload)):
        if one is not None and other is not None and one is not other:
            differs |= _unequal(one, other)
    return differs


def _unequal(first: Floats, second: Floats) -> Mask:
    unequal: Mask = (first != second) & ~(np.isnan(first) & np.isnan(second))
    return unequal
