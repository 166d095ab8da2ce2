"""How one search run differs from another, on each query and over all of them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import ROUNDING, Floats, Ints
from misslens.evaluation.retrieval import QueryResults, query_results
from misslens.evaluation.search.pairing import SearchPairing
from misslens.evaluation.splits.operating_point import OperatingPoint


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
    def p(self) -> float | None:
        """Of the two-sided paired t-test. None for one query, or when all differ alike: there is no spread to go by."""
        from scipy.special import stdtr

        count = len(self.by_query)
        if count < 2:
            return None
        if not self.by_query.any():
            return 1.0
        deviation = float(self.by_query.std(ddof=1))
        if deviation <= ROUNDING:
            return None
        return float(2 * stdtr(count - 1, -abs(self.mean) * math.sqrt(count) / deviation))

    def largest_first(self) -> Ints:
        """Of two differences of one size, the loss leads."""
        return np.lexsort((self.by_query, -np.abs(self.by_query)))


@dataclass(frozen=True, eq=False)
class SearchDifference:
    """Two runs, each at its threshold. Arrays follow `pairing.names`."""

    pairing: SearchPairing
    first_point: OperatingPoint
    second_point: OperatingPoint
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
            self._by_measure[measure.name] = MeasureDifference(first, second)
        return self._by_measure[measure.name]
