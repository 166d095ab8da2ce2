"""The counts and metrics of every group at any threshold, by one binary search across all groups at once."""

from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask, count_codes, safe_divide
from misslens.core.recent import RecentAnswers
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.cell_spread import CellSpread
from misslens.evaluation.data.counts import Counts
from misslens.evaluation.data.grouping import Grouping
from misslens.evaluation.data.ranking.ranked import RankedCases
from misslens.evaluation.data.ranking.reranked import RerankedCases, cases_to_rank_again
from misslens.evaluation.data.sorting import GroupCodes
from misslens.evaluation.data.spread import Spread
from misslens.evaluation.data.tally import Tally
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.evaluation.metrics.intervals import Interval
from misslens.evaluation.metrics.measured import Metrics
from misslens.evaluation.metrics.rates import Bounds
from misslens.evaluation.metrics.spec import Better, CountFormula, Metric
from misslens.evaluation.thresholds.cost import Cost, CostModel, Costs

FEW_CASES = 30
"""A metric that rests on fewer cases than this is marked as small."""


class Breakdown:
    """Cases ranked within each group of a grouping. Groups without cases are left out."""

    @visits_rows
    def __init__(self, cases: Cases, grouping: Grouping, incident_numbers: Ints | None = None) -> None:
        group_codes = GroupCodes(grouping.codes_of(cases, incident_numbers), len(grouping.values))
        self.grouping = grouping
        self.is_sample = cases.is_sample
        sizes = count_codes(group_codes.codes, group_codes.groups)
        self.present = np.flatnonzero(sizes)
        """The codes of the groups that have cases."""
        self.sizes = sizes[self.present]
        """How many cases each has, whatever their weights."""
        self.names = tuple(grouping.values[code] for code in self.present)
        self._sorted = RankedCases(cases, group_codes)
        self._sorted_by = cases.score
        self._cluster = cases.cluster
        self._ranked: RankedCases | RerankedCases = self._sorted

    @visits_rows
    def rescored(self, rows: Cases) -> "Breakdown":
        """Of the same rows under another policy. A rule changes few scores, so few are sorted again."""
        rows = replace(rows, cluster=self._cluster)
        again = cases_to_rank_again(self._sorted_by, rows)
        if again is None:
            return Breakdown(rows, self.grouping)
        group_codes = GroupCodes(self.grouping.codes_of(rows, None), len(self.grouping.values))
        rescored = copy(self)
        rescored._ranked = RerankedCases(self._sorted, self._sorted_by, rows, again, group_codes)
        return rescored

    def tally(self, cutoff: float) -> Tally:
        return self._ranked.tally(cutoff).select(self.present)

    def spread(self, cutoff: float) -> Spread:
        return self._ranked.spread(cutoff).select(self.present)

    def cell_spread(self, cutoff: float) -> CellSpread:
        return self._ranked.cell_spread(cutoff).select(self.present)


class _Ranking(NamedTuple):
    """The groups from worst to best by one metric, and how many observed cases each value rests on."""

    order: Ints
    support: Floats


@dataclass(frozen=True, eq=False)
class GroupResults:
    """A breakdown at one threshold. Arrays follow `breakdown.names`, and a metric is named as in the catalog."""

    breakdown: Breakdown
    cutoff: float
    cost_model: CostModel
    beta: float
    recent_answers: RecentAnswers = field(default_factory=RecentAnswers, init=False, repr=False)
    """A heading, a table and its footnote ask for the same things."""
    _bounds: dict[str, Bounds] = field(default_factory=dict, init=False, repr=False)
    _rankings: dict[str, _Ranking] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.breakdown.names)

    @cached_property
    def tally(self) -> Tally:
        return self.breakdown.tally(self.cutoff)

    @cached_property
    def spread(self) -> Spread:
        return self.breakdown.spread(self.cutoff)

    @cached_property
    def cell_spread(self) -> CellSpread:
        return self.breakdown.cell_spread(self.cutoff)

    @cached_property
    def costs(self) -> Costs:
        """Before overload, so that they add up."""
        return self.cost_model.costs(self.tally, overload=False)

    def cost(self, index: int) -> Cost:
        return self.costs.cost(index)

    def values(self, metric: str) -> Floats:
        """NaN where undefined."""
        return self.recent_answers.to(metric, lambda: self._formula(metric).values(self.tally.all_counts))

    def interval(self, metric: str) -> Interval:
        """NaN where undefined."""
        return self.bounds(metric).interval

    def bounds(self, metric: str) -> Bounds:
        if metric not in self._bounds:
            self._bounds[metric] = self._formula(metric).intervals(self.tally.all_counts, self.cell_spread)
        return self._bounds[metric]

    def measured(self, metric: str, index: int) -> Metric:
        """One group's interval, from those of all the groups. It is quicker than `metrics`, for a drag."""
        bounds = self.bounds(metric)
        low, high = (end[index] for end in bounds.interval)
        if np.isnan(low):
            return Metric()
        caveat = bounds.caveat if bounds.is_rough[index] else None
        return Metric(low=float(low), high=float(high), method=bounds.method, caveat=caveat)

    def metrics(self, index: int) -> Metrics:
        """Of one group."""
        counts = self.tally.all_counts.mapped(lambda figure: figure[index])
        return Metrics(counts, self.beta, self.cell_spread.select(index))

    def support(self, metric: str) -> Floats:
        """How many cases each value rests on."""
        support: Floats = self._formula(metric).support(self.tally.all_counts)
        return support

    def is_small(self, metric: str = "recall") -> Mask:
        return self.support(metric) < FEW_CASES

    def rests_on_one_case(self, metric: str) -> Mask:
        return self._ranking(metric).support <= 1

    def worst_first(self, metric: str = "recall") -> Ints:
        """By the evidence that a group is worse than the whole. Those that are no worse follow by their values.

        Values that rest on one case follow all others, and undefined ones come last. Larger groups lead among equals.
        """
        return self._ranking(metric).order

    def _ranking(self, metric: str) -> _Ranking:
        if metric not in self._rankings:
            values = self.values(metric)
            sign = -1 if metric_specs()[metric].better is Better.LOWER else 1
            evidence_of_worse = np.maximum(sign * self._evidence_of_lower(metric, values), 0)
            support = self._formula(metric).support(self._observed_counts)
            order = np.lexsort((-support, sign * values, -evidence_of_worse, support <= 1, np.isnan(values)))
            self._rankings[metric] = _Ranking(order, support)
        return self._rankings[metric]

    def _evidence_of_lower(self, metric: str, values: Floats) -> Floats:
        """How far each value lies below the overall one, in units of its interval's reach towards it."""
        formula = self._formula(metric)
        overall = formula.values(self.tally.all_counts.mapped(np.sum))
        low, high = self.interval(metric)
        with np.errstate(all="ignore"):
            reach = np.where(values < overall, high - values, values - low)
            evidence: Floats = np.nan_to_num((overall - values) / reach)
        return evidence

    @cached_property
    def _observed_counts(self) -> Counts:
        """Weights that are no counts are scaled to each group's number of cases, so that one heavy case stays one."""
        counts = self.tally.all_counts
        if not self.breakdown.is_sample:
            return counts
        mean_weight = counts.total / self.breakdown.sizes
        return counts.mapped(lambda figure: np.nan_to_num(safe_divide(figure, mean_weight)))

    def _formula(self, metric: str) -> CountFormula:
        return metric_specs(self.beta)[metric].count_formula
