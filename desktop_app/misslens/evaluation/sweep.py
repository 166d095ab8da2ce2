"""Sort once, then search: the exact counts at any threshold in two binary searches."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from misslens.evaluation.arrays import Floats, Mask, pick, run_starts, sums_before, sums_from
from misslens.evaluation.cases import NOTHING, Cases, Direction
from misslens.evaluation.counts import Counts


class Ranked:
    """One class's scores in ascending order, with running sums of weight and cost beside them."""

    def __init__(
        self, score: Floats, weight: Floats | None = None, cost: Floats | None = None, excess: Floats | None = None
    ) -> None:
        """Sorts `score` in place when nothing travels with it."""
        if weight is None and cost is None and excess is None:
            score.sort()
        else:
            order = np.argsort(score)
            score, weight, cost, excess = score[order], pick(weight, order), pick(cost, order), pick(excess, order)
        if cost is not None and weight is not None:
            cost = cost * weight
        # NaN sorts last, but a case that is never flagged belongs below every score.
        scored = int(np.searchsorted(score, score.dtype.type(np.nan)))
        self.score = score[:scored]
        self.weight = None if weight is None else weight[:scored]
        self._weight_from = None if weight is None else sums_from(weight[:scored])
        self._cost_from = None if cost is None else sums_from(cost[:scored])
        # Summed from both ends, since a difference would lose a small side's digits to a large one.
        self._weight_before = None if weight is None else sums_before(weight[:scored])
        self._cost_before = None if cost is None else sums_before(cost[:scored])
        self._excess_from = None if excess is None else sums_from(excess[:scored])
        self.never = len(score) - scored if weight is None else float(weight[scored:].sum())
        self.total = float(self.weight_from(0) + self.never)
        self._never_cost = self.never if cost is None else float(cost[scored:].sum())

    def index(self, level: Any, side: Any = "left") -> Any:
        # A level of another type would make NumPy convert the whole array first.
        return np.searchsorted(self.score, np.asarray(level, self.score.dtype), side)

    def weight_from(self, index: Any) -> Any:
        return len(self.score) - index if self._weight_from is None else self._weight_from[index]

    def weight_below(self, index: Any) -> Any:
        return (index if self._weight_before is None else self._weight_before[index]) + self.never

    def cost_from(self, index: Any) -> Any:
        """The cases' own costs where they have them, else their weight."""
        return self.weight_from(index) if self._cost_from is None else self._cost_from[index]

    def cost_below(self, index: Any) -> Any:
        return self.weight_below(index) if self._cost_before is None else self._cost_before[index] + self._never_cost

    def excess_from(self, index: Any) -> Any:
        return None if self._excess_from is None else self._excess_from[index]


@dataclass(frozen=True, eq=False)
class Tally:
    """What lies on each side of one level, or of an array of them."""

    level: Any
    tp: Any
    fp: Any
    fn: Any
    tn: Any
    alarm_load: Any
    """The false alarms' own costs, or their number when costs are flat. `miss_load` is the same for misses."""
    miss_load: Any
    excess: Any = None

    def counts(self, index: int | None = None) -> Counts:
        cells = (self.tp, self.fp, self.fn, self.tn)
        return Counts.of(*(cells if index is None else (cell[index] for cell in cells)))


class Sweep:
    def __init__(self, cases: Cases, direction: Direction, no_intervals: str | None = None) -> None:
        self.cases = cases
        self.direction = direction
        self.no_intervals = no_intervals
        self.dtype = cases.score.dtype
        self.positives = self._ranked(cases.positive, cases.cost_fn, None)
        self.negatives = self._ranked(~cases.positive, cases.cost_fp, cases.excess)

    def _ranked(self, members: Mask, cost: Floats | None, excess: Floats | None) -> Ranked:
        weight = self.cases.weight
        if weight is not None:
            members = members & (weight > 0)
        return Ranked(self.cases.score[members], pick(weight, members), pick(cost, members), pick(excess, members))

    def tally(self, level: Any) -> Tally:
        positives, negatives = self.positives, self.negatives
        caught, alarmed = positives.index(level), negatives.index(level)
        return Tally(
            level,
            tp=positives.weight_from(caught),
            fp=negatives.weight_from(alarmed),
            fn=positives.weight_below(caught),
            tn=negatives.weight_below(alarmed),
            alarm_load=negatives.cost_from(alarmed),
            miss_load=positives.cost_below(caught),
            excess=negatives.excess_from(alarmed),
        )

    def counts(self, level: float) -> Counts:
        return self.tally(level).counts()

    @cached_property
    def steps(self) -> Tally:
        """Flagging nothing, then each distinct score of a positive, strictest first.

        Any other level adds false alarms and catches nothing more, so every optimum is among these.
        """
        scores = self.positives.score
        return self.tally(np.append(scores[run_starts(scores)], self.dtype.type(NOTHING))[::-1])

    @cached_property
    def reachable(self) -> int:
        """How many of the steps a threshold can give."""
        return len(self.steps.level) - (not self.reaches(self.steps.level[-1]))

    def reaches(self, level: Any) -> Any:
        """Whether a threshold can give this level: none lies strictly below minus infinity."""
        return np.not_equal(level, -np.inf) | (not self.direction.strict)

    @cached_property
    def finite_range(self) -> tuple[float, float] | None:
        ends = []
        for ranked in (self.positives, self.negatives):
            finite = ranked.score[ranked.index(-np.inf, "right") : ranked.index(np.inf)]
            ends += [float(end) for end in (*finite[:1], *finite[-1:])]
        return (min(ends), max(ends)) if ends else None

    @cached_property
    def holds_probabilities(self) -> bool:
        ends = [end for ranked in (self.positives, self.negatives) for end in (*ranked.score[:1], *ranked.score[-1:])]
        return all(0 <= self.direction.turned(end) <= 1 for end in ends)

    def level(self, threshold: float | None) -> float:
        return self.direction.level(threshold, self.dtype)

    def threshold(self, level: float) -> float | None:
        """The threshold, as the analyst writes it, that flags the same cases as this level."""
        if math.isnan(level):
            return None
        if self.direction.strict:
            below = self.next_below(level)
            if below is None:
                below = 0.0 if level == math.inf else level - max(1.0, abs(level))
            level = below
        return self.direction.written(level, self.dtype)

    def next_below(self, level: float) -> float | None:
        """The highest score that this level leaves unflagged."""
        found = [r.score[index - 1] for r in (self.positives, self.negatives) if (index := r.index(level)) > 0]
        return float(max(found)) if found else None

    def _lowest(self, level: float, side: str) -> float:
        found = [r.score[i] for r in (self.positives, self.negatives) if (i := r.index(level, side)) < len(r.score)]
        return float(min(found)) if found else NOTHING

    def lowest_flagged(self, level: float) -> float:
        return self._lowest(level, "left")

    def step(self, level: float, stricter: bool) -> float:
        """The neighbouring flagged set."""
        if stricter:
            return self._lowest(self.lowest_flagged(level), "right")
        below = self.next_below(level)
        return level if below is None or not self.reaches(below) else below

    def loosest_where(self, holds: Callable[[Counts], bool]) -> float:
        """The lowest score at which `holds` is true. It must stay true at every stricter level."""
        found = []
        for ranked in (self.positives, self.negatives):
            index = bisect_left(ranked.score, True, key=lambda score: self.reaches(score) and holds(self.counts(score)))
            found += list(ranked.score[index : index + 1])
        return float(min(found)) if found else NOTHING

    def nearest(self, measure: Callable[[Counts], float], wanted: float) -> float:
        """The level whose measure, which grows as more is flagged, is nearest to `wanted`."""
        within = self.loosest_where(lambda counts: measure(counts) <= wanted)
        return min((within, self.step(within, False)), key=lambda level: abs(measure(self.counts(level)) - wanted))
