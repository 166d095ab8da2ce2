"""One detector's cases at every threshold."""

import math
from bisect import bisect_left
from collections.abc import Callable
from functools import cached_property
from typing import Literal, cast

import numpy as np

from misslens.core.arrays import Floats
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.counts import Counts
from misslens.evaluation.data.detector import Direction
from misslens.evaluation.data.false_alarm_amounts import false_alarm_amounts
from misslens.evaluation.data.ranking.ranked import RankedCases, RankedScores
from misslens.evaluation.data.tally import Numbers, Tally
from misslens.evaluation.metrics.area_errors import AreaErrors, allowing_for, bound_area_errors
from misslens.evaluation.metrics.areas import RocArea
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.evaluation.metrics.influence import AreaSteps
from misslens.evaluation.metrics.spec import Metric, RankingFormula
from misslens.settings.threshold_value import FLAG_NOTHING, Threshold


class Sweep(RankedCases):
    """Ranked cases together with their direction. Once it is built, none of its methods visits the rows."""

    @visits_rows
    def __init__(
        self, cases: Cases, direction: Direction, bare: "Sweep | None" = None, *, with_areas: bool = True
    ) -> None:
        super().__init__(cases)
        self._bare = bare
        self.cases = cases
        self.cluster_count = cases.count_clusters()
        self.false_alarm_amounts = false_alarm_amounts(cases)
        self.direction = direction
        self.dtype = cases.score.dtype
        self.candidates = self._candidates()
        """The recall steps that some threshold gives, strictest first. Every rule chooses among these."""
        self.ranking_metrics: dict[str, Metric] = {}
        self.area_errors = AreaErrors()
        if with_areas:
            self._measure_areas()

    def _measure_areas(self) -> None:
        steps = AreaSteps(self, self.cases)
        for name, spec in metric_specs().items():
            if isinstance(spec.formula, RankingFormula):
                self.ranking_metrics[name] = spec.formula.measure(steps)
        if self.direction.unknown is not None:
            self.area_errors = bound_area_errors(self, self.direction.unknown)
        for name, error in self.area_errors._asdict().items():
            self.ranking_metrics[name] = allowing_for(self.ranking_metrics[name], error)

    @property
    def roc_area(self) -> RocArea:
        return cast(RocArea, self.ranking_metrics["roc_auc"])

    def _candidates(self) -> Tally:
        steps = self.recall_steps
        if self.direction.flags_by_rule or self.automatic is not None:
            steps = self.tally(self._cutoffs_under_policy())
        if not self.is_reachable(steps.cutoff[-1]):
            return steps.select(slice(-1))
        return steps

    def _cutoffs_under_policy(self) -> Floats:
        """The strictest leaves the rules in force. A cost can also fall where an incident turns automatic."""
        cutoffs = self.recall_steps.cutoff[1:]
        automatic_score = self.cases.automatic_score
        if automatic_score is not None:
            cutoffs = np.append(cutoffs, automatic_score[automatic_score < self.cases.score])
        ascending: Floats = np.unique(np.append(cutoffs, self.dtype.type(self.direction.strictest_cutoff)))
        return ascending[::-1]

    @property
    def bare(self) -> "Sweep":
        """The same cases by the detector's own scores, which give the slider and the axes their range."""
        return self._bare or self

    def counts(self, cutoff: float) -> Counts:
        return self.tally(cutoff).counts()

    def cutoff(self, threshold: Threshold) -> float:
        return self.direction.cutoff(threshold, self.dtype)

    def threshold(self, cutoff: float) -> Threshold:
        """The threshold, as the analyst writes it, that flags the same cases as this cutoff."""
        if self.direction.is_strictest(cutoff):
            return FLAG_NOTHING
        if not self.direction.strict:
            return self.direction.as_written(cutoff, self.dtype)
        # A strict threshold is a score that it leaves out: the next one down, or else any number below them all.
        left_out = self.highest_unflagged(cutoff)
        if left_out is None:
            left_out = 0.0 if cutoff == math.inf else cutoff - max(1.0, abs(cutoff))
        if self.direction.unknown is not None:
            left_out = self.direction.unknown.top_of_step(left_out)
        return self.direction.as_written(left_out, self.dtype)

    def is_reachable(self, cutoff: Numbers) -> Numbers:
        """Whether a threshold can give this cutoff: no strict one flags minus infinity."""
        return np.not_equal(cutoff, -np.inf) | (not self.direction.strict)

    @cached_property
    def finite_range(self) -> tuple[float, float] | None:
        """The lowest and highest oriented score that is finite."""
        if self._bare is not None:
            return self._bare.finite_range
        ends = []
        for ranked in self.classes:
            finite = ranked.score[ranked.position(-np.inf, "right") : ranked.position(np.inf)]
            if len(finite):
                ends += [float(finite[0]), float(finite[-1])]
        return (min(ends), max(ends)) if ends else None

    @cached_property
    def holds_probabilities(self) -> bool:
        if self._bare is not None:
            return self._bare.holds_probabilities
        for ranked in self.classes:
            ends = self.direction.oriented(np.concatenate([ranked.score[:1], ranked.score[-1:]]))
            if ((ends < 0) | (ends > 1)).any():
                return False
        return True

    @cached_property
    def holds_decisions(self) -> bool:
        """Whether the scores are 0 and 1, and nothing else."""
        return self.holds_probabilities and self.finite_range == (0, 1) and self.bare.highest_unflagged(1) == 0

    def highest_unflagged(self, cutoff: float) -> float | None:
        scores = []
        for ranked in self.classes:
            position = ranked.position(cutoff)
            if position > 0:
                scores.append(float(ranked.score[position - 1]))
        return max(scores, default=None)

    def lowest_flagged(self, cutoff: float) -> float:
        """The strictest cutoff when nothing is flagged."""
        return self._lowest_score_from(cutoff, "left")

    def stricter(self, cutoff: float) -> float:
        """The cutoff that stops flagging the lowest flagged score."""
        return self._lowest_score_from(self.lowest_flagged(cutoff), "right")

    def looser(self, cutoff: float) -> float:
        """The cutoff that also flags the next score down, if there is one."""
        score = self.highest_unflagged(cutoff)
        if score is None or not self.is_reachable(score):
            return cutoff
        return score

    def loosest_where(self, holds: Callable[[Counts], bool]) -> float:
        """The lowest score at which `holds` is true. It must stay true at every stricter cutoff."""

        def holds_at(score: float) -> bool:
            return self.is_reachable(score) and holds(self.counts(score))

        return self._lowest_score_at(lambda ranked: bisect_left(ranked.score, True, key=holds_at))

    def _lowest_score_from(self, cutoff: float, side: Literal["left", "right"]) -> float:
        return self._lowest_score_at(lambda ranked: ranked.position(cutoff, side))

    def _lowest_score_at(self, position_in: Callable[[RankedScores], int]) -> float:
        scores = []
        for ranked in self.classes:
            position = position_in(ranked)
            if position < len(ranked.score):
                scores.append(float(ranked.score[position]))
        return min(scores, default=self.direction.strictest_cutoff)
