"""Every detector on the same cases, each at its own threshold, from best to worst."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from misslens.core.arrays import ROUNDING, Mask, difference_of
from misslens.evaluation.comparison.detectors import DetectorComparison
from misslens.evaluation.comparison.judgement import Decision, Judgement
from misslens.evaluation.comparison.ranked_by import RankedBy, figure_to_rank_by
from misslens.evaluation.data.detector import Detector
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.thresholds.outcome import Outcome
from misslens.evaluation.thresholds.sweep import Sweep


class Gap(NamedTuple):
    """A detector's figures less the main one's."""

    caught: float
    false_alarms: float
    cost: float


@dataclass(frozen=True, eq=False)
class RankedDetector:
    """One row of a ranking."""

    point: OperatingPoint
    comparison: DetectorComparison | None
    """With the main detector. None for that one itself."""
    rank: int = 1
    """Detectors that do equally well share one."""
    decision: Decision | None = None
    """Against the main detector. None for that one, and until the cases are counted."""

    @property
    def judgement(self) -> Judgement | None:
        return None if self.comparison is None else self.comparison.judgement

    @property
    def detector(self) -> Detector:
        return self.point.split.detector

    @property
    def name(self) -> str:
        return self.detector.name

    @property
    def is_main(self) -> bool:
        return self.comparison is None

    @property
    def outcome(self) -> Outcome:
        return self.point.outcome

    @property
    def cost(self) -> float:
        assert self.outcome.cost is not None, "only a typed matrix can lack one"
        return self.outcome.cost.total

    @property
    def sweep(self) -> Sweep:
        return self.point.sweep

    def in_cell(self, cell: str) -> Mask:
        """Among the common cases. It visits them."""
        return self.sweep.cases.in_cell(cell, self.point.cutoff)

    @property
    def how_set(self) -> str:
        """Completes "Its threshold is set …". Empty for the main detector."""
        return "" if self.comparison is None else self.comparison.match.how_set

    @property
    def has_given_threshold(self) -> bool:
        """Whether --compare-threshold sets it."""
        return self.comparison is not None and self.comparison.match.is_given

    @property
    def is_matched(self) -> bool:
        """False when it cannot match the main detector, or meet the rule. It then ranks below those that can."""
        return self.comparison is None or self.comparison.match.is_met

    @property
    def caveat(self) -> str:
        return "" if self.comparison is None else self.comparison.match.caveat


@dataclass(frozen=True, eq=False)
class Ranking:
    """Two detectors or more."""

    in_order: tuple[RankedDetector, ...]
    """The main one, and then the others as they were given."""
    ranked_by: RankedBy

    @property
    def rows(self) -> list[RankedDetector]:
        """Best first. Among equals, the main one comes first."""
        return sorted(self.in_order, key=lambda row: row.rank)

    @property
    def main(self) -> RankedDetector:
        return self.in_order[0]

    @property
    def best(self) -> RankedDetector:
        return self.rows[0]

    @property
    def best_other(self) -> RankedDetector:
        """The one to set against the main detector in a verdict."""
        return next(row for row in self.rows if not row.is_main)

    def named(self, name: str) -> RankedDetector | None:
        return next((row for row in self.in_order if row.name == name), None)

    def gap_of(self, row: RankedDetector) -> Gap:
        main = self.main
        return Gap(
            caught=difference_of(main.outcome.counts.tp, row.outcome.counts.tp),
            false_alarms=difference_of(main.outcome.counts.fp, row.outcome.counts.fp),
            cost=difference_of(main.cost, row.cost),
        )


def rank_detectors(comparisons: Sequence[DetectorComparison], by_ndcg: Sequence[Decision] = ()) -> Ranking:
    """Search runs go `by_ndcg`, which has a decision for each comparison."""
    decisions: Sequence[Decision | None] = by_ndcg or [comparison.decision for comparison in comparisons]
    rows = [RankedDetector(comparisons[0].first, None)]
    for comparison, decision in zip(comparisons, decisions, strict=True):
        rows.append(RankedDetector(comparison.second, comparison, decision=decision))
    shortcomings: list[tuple[float, ...]]
    if by_ndcg:
        ranked_by = RankedBy.NDCG
        gains = [0.0, *(decision.difference.value or 0 for decision in by_ndcg)]
        shortcomings = [(-gain,) for gain in gains]
    else:
        ranked_by = figure_to_rank_by(comparisons[0].first.settings, (each.match for each in comparisons))
        shortcomings = [_shortcomings(row, ranked_by) for row in rows]
    ranks = [1 + sum(_is_better(other, own) for other in shortcomings) for own in shortcomings]
    return Ranking(tuple(replace(row, rank=rank) for row, rank in zip(rows, ranks, strict=True)), ranked_by)


def _shortcomings(row: RankedDetector, ranked_by: RankedBy) -> tuple[float, ...]:
    """Less is better, and each decides only where those before it are equal."""
    counts = row.outcome.counts
    if not row.is_matched:
        # The nearest to matching comes first.
        distance = {"cost": row.cost, "alerts": counts.alerts}.get(row.point.settings.compare_at or "", counts.fn)
        return (1, distance, counts.fp)
    if ranked_by is RankedBy.COST:
        return (0, row.cost, counts.fn)
    if ranked_by is RankedBy.CAUGHT:
        return (0, counts.fn, row.cost)
    if ranked_by is RankedBy.FALSE_ALARMS:
        return (0, counts.fp, counts.fn)
    return (0, -(row.outcome.metrics[ranked_by.value].value or 0), counts.fn)


def _is_better(own: tuple[float, ...], other: tuple[float, ...]) -> bool:
    for own_value, other_value in zip(own, other, strict=True):
        if not math.isclose(own_value, other_value, rel_tol=ROUNDING):
            return own_value < other_value
    return False
