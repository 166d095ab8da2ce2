"""How one search run differs from another, on each query and over all of them."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import ROUNDING, Floats, Ints
from misslens.evaluation.comparison.judgement import Decision
from misslens.evaluation.comparison.ranked_by import RankedBy
from misslens.evaluation.comparison.scatter import Scatter, t_interval
from misslens.evaluation.metrics.interval_arithmetic import among_several, within
from misslens.evaluation.metrics.paired import Finding, finding_of
from misslens.evaluation.metrics.significance import agreeing_p_value
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.metrics.totals import kish_count
from misslens.evaluation.retrieval import QueryResults, query_results
from misslens.evaluation.search.pairing import SearchPairing
from misslens.evaluation.splits.operating_point import OperatingPoint

_MOST_QUERIES = 2**24
_METHOD = "Student's t over the queries, with one more on which the runs differ"


class SearchMeasure(NamedTuple):
    """A figure that each query has."""

    name: str
    """Its key in the JSON."""
    title: str
    of_queries: Callable[[QueryResults], Floats]
    follows_depth: bool = False
    """Whether it is of the top K only."""

    def title_at(self, top: int | None) -> str:
        return f"{self.title}@{top}" if self.follows_depth and top is not None else self.title


NDCG = SearchMeasure("ndcg_at_top", "nDCG", lambda results: results.ndcg, follows_depth=True)
SEARCH_MEASURES = (
    NDCG,
    SearchMeasure("reciprocal_rank", "Reciprocal rank", lambda results: results.queries.reciprocal_rank),
    SearchMeasure("average_precision", "Average precision", lambda results: results.queries.average_precision),
    SearchMeasure("precision_at_top", "Precision", lambda results: results.precision, follows_depth=True),
    SearchMeasure("recall_at_top", "Recall", lambda results: results.groups.values("recall"), follows_depth=True),
)


@dataclass(frozen=True, eq=False)
class MeasureDifference:
    """One measure of two runs, query by query. A difference is the second run's figure less the first's."""

    first: Floats
    second: Floats
    cluster: Ints | None = None
    """Of each query, from 0 up. None when each stands alone."""
    others: int = 1
    """How many runs are set against the first."""

    @cached_property
    def by_query(self) -> Floats:
        difference = self.second - self.first
        return np.where(np.abs(difference) <= ROUNDING, 0.0, difference)

    @property
    def mean(self) -> float:
        mean = float(self.by_query.mean())
        return 0.0 if abs(mean) <= ROUNDING else mean

    @property
    def better(self) -> int:
        return int(np.count_nonzero(self.by_query > 0))

    @property
    def worse(self) -> int:
        return int(np.count_nonzero(self.by_query < 0))

    @cached_property
    def interval(self) -> Metric:
        """Of the mean. Runs often differ on a few queries only, and then their spread alone is too small."""
        return self._interval_with(len(self.by_query))

    @cached_property
    def more_queries(self) -> int | None:
        """About how many would take the interval off zero, if they were like these. None if none would."""
        if not self.mean or finding_of(self.interval) is not Finding.TOO_FEW:
            return None

        def settles(more: int) -> bool:
            return finding_of(self._interval_with(len(self.by_query) + more)) is not Finding.TOO_FEW

        return bisect_left(range(_MOST_QUERIES), True, key=settles)

    def _interval_with(self, queries: int) -> Metric:
        """As it would be from so many queries like these."""
        copies = queries / len(self.by_query)
        of_mean = Scatter(
            squares=copies * self._scatter.squares / queries**2,
            cubes=copies * self._scatter.cubes / queries**3,
            one_more=self._scatter.one_more / queries,
        )
        interval = t_interval(self.mean, of_mean, copies * self._clusters, _METHOD)
        return within(among_several(interval, self.others, "runs"), 1)

    @cached_property
    def _sizes(self) -> Ints:
        """How many queries each cluster has."""
        return np.ones(len(self.by_query), int) if self.cluster is None else np.bincount(self.cluster)

    @cached_property
    def _clusters(self) -> float:
        return kish_count(len(self.by_query), float(self._sizes @ self._sizes))

    @cached_property
    def _scatter(self) -> Scatter:
        """Of the clusters' totals."""
        deviations = self.by_query - self.mean
        totals = deviations if self.cluster is None else np.bincount(self.cluster, deviations)
        squares = float(totals @ totals) * self._clusters / max(self._clusters - 1, 1)
        one_more = max(np.abs(totals).max(), self._sizes.max() * np.ptp([self.first, self.second]) / 2)
        return Scatter(squares, float(np.sum(totals**3)), float(one_more))

    @cached_property
    def p(self) -> float | None:
        """Of the two-sided paired t-test, where that agrees with the interval. None for one query."""
        return agreeing_p_value(self._t_test() if self.cluster is None else None, self.interval)

    def _t_test(self) -> float | None:
        from scipy.special import stdtr

        count = len(self.by_query)
        deviation = float(self.by_query.std(ddof=1)) if count > 1 else 0
        if deviation <= ROUNDING:
            return None
        return float(2 * stdtr(count - 1, -abs(self.mean) * math.sqrt(count) / deviation))

    def worst_first(self) -> Ints:
        return np.argsort(self.by_query, kind="stable")

    def largest_first(self) -> Ints:
        """Of two differences of one size, the loss leads."""
        return np.lexsort((self.by_query, -np.abs(self.by_query)))


@dataclass(frozen=True, eq=False)
class SearchDifference:
    """Two runs, each at its threshold. Arrays follow `pairing.names`."""

    pairing: SearchPairing
    first_point: OperatingPoint
    second_point: OperatingPoint
    others: int = 1
    """How many runs are set against the first."""
    _by_measure: dict[str, MeasureDifference] = field(default_factory=dict, init=False, repr=False)

    @property
    def first_name(self) -> str:
        return self.pairing.first.name

    @property
    def second_name(self) -> str:
        return self.pairing.second.name

    @cached_property
    def first(self) -> QueryResults:
        return query_results(self.pairing.first.queries, self.first_point)

    @cached_property
    def second(self) -> QueryResults:
        """The measures of two runs compare only at one depth, which is the first's."""
        point = self.second_point
        if self.top is not None:
            point = replace(point, threshold=self.first_point.threshold)
        return query_results(self.pairing.second.queries, point)

    @property
    def top(self) -> int | None:
        return self.first.top

    @cached_property
    def lost(self) -> Ints:
        """How many relevant documents only the first run flags."""
        return self.pairing.first.count_exclusive(self.first_point.cutoff, self.second_point.cutoff)

    @cached_property
    def gained(self) -> Ints:
        return self.pairing.second.count_exclusive(self.second_point.cutoff, self.first_point.cutoff)

    def of(self, measure: SearchMeasure) -> MeasureDifference:
        if measure.name not in self._by_measure:
            first = self.pairing.first.spread(measure.of_queries(self.first))
            second = self.pairing.second.spread(measure.of_queries(self.second))
            self._by_measure[measure.name] = MeasureDifference(first, second, self.pairing.cluster, self.others)
        return self._by_measure[measure.name]

    def decision(self, measure: SearchMeasure) -> Decision:
        """More is better in every measure, as in nDCG."""
        values = self.of(measure)
        return Decision(RankedBy.NDCG, values.interval, len(self.pairing.names), values.more_queries)
