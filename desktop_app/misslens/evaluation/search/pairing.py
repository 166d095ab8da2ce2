"""Two search runs lined up, query with query and document with document. Nothing here depends on a threshold."""

from copy import copy
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import NO_PARTNER, Floats, Ints, reaches
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.dataset import POSITIVE
from misslens.evaluation.retrieval import Queries
from misslens.evaluation.splits.split import Split

_NOT_RUN = -1


class SearchRun(NamedTuple):
    """One run, as it is alone."""

    name: str
    split: Split
    queries: Queries


class PairedRun:
    """One run's side of a pair. Its results follow the pair's queries."""

    @visits_rows
    def __init__(self, run: SearchRun, names: tuple[str, ...], other_scores: Floats) -> None:
        """`other_scores` has the other run's oriented score for each row of this one's data."""
        self.name = run.name
        self.queries = run.queries
        place_by_name = {name: place for place, name in enumerate(run.queries.breakdown.names)}
        self._places = np.array([place_by_name.get(name, _NOT_RUN) for name in names], np.int64)
        self.not_run = int(np.count_nonzero(self._places == _NOT_RUN))
        """How many of the pair's queries it has no results for."""

        score = run.split.effective.score
        found = np.flatnonzero(run.split.evaluated & (run.split.dataset.label == POSITIVE) & ~np.isnan(score))
        found = found[np.argsort(-score[found])]
        self._negated_scores = -score[found]
        self._other_scores = other_scores[found]
        self._codes = run.queries.run.query.codes[found]

    def was_run(self, index: int) -> bool:
        return bool(self._places[index] != _NOT_RUN)

    def spread(self, own_values: Floats) -> Floats:
        """A query that the run lacks gets 0, as with trec_eval -c: leaving out hard queries must not pay."""
        return np.append(np.nan_to_num(own_values), 0.0)[self._places]

    def count_exclusive(self, cutoff: float, other_cutoff: float) -> Ints:
        """The relevant documents that this run flags and the other does not. It looks only at the flagged."""
        flagged = 0
        if not np.isnan(cutoff):
            flagged = int(np.searchsorted(self._negated_scores, -self._negated_scores.dtype.type(cutoff), "right"))
        is_exclusive = ~reaches(self._other_scores[:flagged], other_cutoff)
        by_code = np.bincount(self._codes[:flagged][is_exclusive], minlength=len(self.queries.run.query.values))
        return np.append(by_code[self.queries.breakdown.present], 0)[self._places]


@dataclass(frozen=True, eq=False)
class SearchPairing:
    """Two runs over the queries that one has results for, and the other has at least the judgements of."""

    names: tuple[str, ...]
    first: PairedRun
    second: PairedRun
    cluster: Ints | None
    """Of each query, from 0 up. None when each stands alone."""

    def named(self, first_name: str, second_name: str) -> "SearchPairing":
        first = copy(self.first)
        first.name = first_name
        second = copy(self.second)
        second.name = second_name
        return SearchPairing(self.names, first, second, self.cluster)


@visits_rows
def pair_search_runs(first: SearchRun, second: SearchRun, partner_rows: Ints | None = None) -> SearchPairing:
    """If each has data of its own, `partner_rows` has the first's row for each row of the second's, if any."""
    known_to_both = _known_queries(first.queries) & _known_queries(second.queries)
    either_ran = dict.fromkeys((*first.queries.breakdown.names, *second.queries.breakdown.names))
    names = tuple(name for name in either_ran if name in known_to_both)

    first_scores = first.split.effective.score
    second_scores = second.split.effective.score
    if partner_rows is not None:
        is_shared = partner_rows != NO_PARTNER
        by_first_row = np.full(len(first_scores), np.nan, second_scores.dtype)
        by_first_row[partner_rows[is_shared]] = second_scores[is_shared]
        first_scores = np.where(is_shared, first_scores[partner_rows], first_scores.dtype.type(np.nan))
        second_scores = by_first_row
    runs = (PairedRun(first, names, second_scores), PairedRun(second, names, first_scores))
    return SearchPairing(names, *runs, _clusters_of_queries(first, names))


def _clusters_of_queries(run: SearchRun, names: tuple[str, ...]) -> Ints | None:
    """A query goes with the others only if all its rows are in one cluster, as those of one user are."""
    clusters = run.split.clusters
    query = run.queries.run.query
    if clusters is None or clusters.column == query.name:
        return None
    codes = query.codes[run.split.evaluated]
    numbers = clusters.numbers[run.split.evaluated]
    alone = -1 - np.arange(len(query.values))
    by_code = alone.copy()
    by_code[codes] = numbers
    divided = codes[by_code[codes] != numbers]
    by_code[divided] = alone[divided]
    code_by_name = {name: code for code, name in enumerate(query.values)}
    distinct, cluster = np.unique(by_code[[code_by_name[name] for name in names]], return_inverse=True)
    return cluster if len(distinct) < len(names) else None


def _known_queries(queries: Queries) -> set[str]:
    values = queries.run.query.values
    return {*queries.breakdown.names, *(values[code] for code in np.flatnonzero(queries.run.was_skipped))}
