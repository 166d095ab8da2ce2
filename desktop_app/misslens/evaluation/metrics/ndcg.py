"""Normalised discounted cumulative gain, as in trec_eval: a document's grade over log2(1 + its rank)."""

import math

import numpy as np

from misslens.core.arrays import Floats, Ints, first_at_least, safe_divide
from misslens.core.row_work import visits_rows


class DiscountedGains:
    """Each query's discounted gain down to any rank, by binary search."""

    @visits_rows
    def __init__(self, codes: Ints, ranks: Floats, gains: Floats, query_count: int) -> None:
        """One element for each document, by query and then by rank."""
        bounds = np.searchsorted(codes, np.arange(query_count + 1))
        self._starts = bounds[:-1]
        self._stops = bounds[1:]
        self._ranks = ranks
        self._sums = np.append(0.0, _running_sums(gains / np.log2(ranks + 1), codes))

    def down_to(self, depth: float) -> Floats:
        ends = first_at_least(self._ranks, self._starts, self._stops, depth + 1)
        return np.where(ends > self._starts, self._sums[ends], 0.0)


def ndcg(found: DiscountedGains, ideal: DiscountedGains, top: int | None) -> Floats:
    """By query code; of the whole ranking if there is no `top`. It is 0 for a query with nothing to gain."""
    depth = math.inf if top is None else top
    return np.nan_to_num(safe_divide(found.down_to(depth), ideal.down_to(depth)))


def _running_sums(values: Floats, codes: Ints) -> Floats:
    """Within each run of equal codes, by doubling.

    One sum over all the queries would carry its rounding from each to the next, and equal rankings would then differ.
    """
    sums = values.copy()
    step = 1
    while (is_same_query := codes[step:] == codes[:-step]).any():
        sums[step:] += np.where(is_same_query, sums[:-step], 0.0)
        step *= 2
    return sums
