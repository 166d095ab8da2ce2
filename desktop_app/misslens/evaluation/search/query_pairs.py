"""The queries of two search runs, side by side."""

from dataclasses import dataclass

import numpy as np

from misslens.core.arrays import Floats, Ints
from misslens.core.row_work import visits_rows
from misslens.evaluation.retrieval import Queries

_NOT_RUN = -1


@dataclass(frozen=True, eq=False)
class QueryPlaces:
    """Where each query of a pair of runs stands among one run's own."""

    places: Ints

    @property
    def not_run(self) -> int:
        return int(np.count_nonzero(self.places == _NOT_RUN))

    def was_run(self, index: int) -> bool:
        return bool(self.places[index] != _NOT_RUN)

    def spread(self, own_values: Floats) -> Floats:
        """A query that the run lacks gets 0, as with trec_eval -c: leaving out hard queries must not pay."""
        return np.append(np.nan_to_num(own_values), 0.0)[self.places]


@dataclass(frozen=True, eq=False)
class QueryPairs:
    """The judged queries that either of two runs has. The first run's come first."""

    names: tuple[str, ...]
    first: QueryPlaces
    second: QueryPlaces
    codes: Ints
    """Each query's code in the second run's data; -1 if that has no such query."""


@visits_rows
def pair_queries(first: Queries, second: Queries) -> QueryPairs:
    names = tuple(dict.fromkeys((*first.breakdown.names, *second.breakdown.names)))

    def places_among(own_names: tuple[str, ...]) -> Ints:
        place_by_name = {name: place for place, name in enumerate(own_names)}
        return np.array([place_by_name.get(name, _NOT_RUN) for name in names], np.int64)

    return QueryPairs(
        names=names,
        first=QueryPlaces(places_among(first.breakdown.names)),
        second=QueryPlaces(places_among(second.breakdown.names)),
        codes=places_among(second.breakdown.grouping.values),
    )
