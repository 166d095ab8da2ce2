"""How one search run differs from another, on each query and over all of them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import ROUNDING, Floats, Ints
from misslens.evaluation.retrieval import QueryResults
from misslens.evaluation.search.query_pairs import QueryPairs


class SearchMeasure(NamedTuple):
    """A figure that each query has."""

    name: str
    """Its key in the JSON."""
    title: str
    of_queries: Callable[[QueryResults], Floats]
    follows_depth: bool

    def title_at(self, top: int | None) -> str:
        return f"{self.title}@{top}" if self.follows_depth and top is not None else self.title


NDCG = SearchMeasure("ndcg_at_top", "nDCG", lambda results: results.ndcg, follows_depth=True)
SEARCH_MEASURES = (
    NDCG,
    SearchMeasure("reciprocal_rank", "Reciprocal rank", lambda results: results.queries.reciprocal_rank, False),
    SearchMeasure("average_precision", "Average precision", lambda results: results.queries.average_precision, False),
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

    @property
    def same(self) -> int:
        return len(self.by_query) - self.better - self.worse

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
class RunDifference:
    """Two runs at one depth. Arrays follow `pairs.names`."""

    first_name: str
    second_name: str
    first: QueryResults
    second: QueryResults
    pairs: QueryPairs
    lost: Ints
    """How many relevant documents only the first run flags."""
    gained: Ints

    @property
    def top(self) -> int | None:
        return self.first.top

    def of(self, measure: SearchMeasure) -> MeasureDifference:
        return self._by_measure[measure.name]

    @cached_property
    def _by_measure(self) -> dict[str, MeasureDifference]:
        differences = {}
        for measure in SEARCH_MEASURES:
            first = self.pairs.first.spread(measure.of_queries(self.first))
            second = self.pairs.second.spread(measure.of_queries(self.second))
            differences[measure.name] = MeasureDifference(first, second)
        return differences
