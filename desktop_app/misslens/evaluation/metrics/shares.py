"""The interval of a share, hits / (hits + others), when cases come in clusters or stand for others.

Every metric of the matrix is such a share, or is made of two. All of this takes single numbers or arrays alike.
"""

from typing import NamedTuple

import numpy as np

from misslens.evaluation.data.ranked import Numbers
from misslens.evaluation.metrics.intervals import Interval, Z
from misslens.evaluation.metrics.quantiles import beta_low, student_t

PRIOR_CLUSTERS = 3.0


class Side(NamedTuple):
    """The hits of a share, or the others."""

    total: Numbers
    squares: Numbers
    """The sum over the clusters of their squared totals."""
    one_case: Numbers = 1.0
    """What one more case would weigh."""


def share_interval(hits: Side, others: Side, products: Numbers = 0.0, *, is_clustered: bool = False) -> Interval:
    """`products` is the sum over the clusters of their hits times their others. For counts, it is Clopper-Pearson's."""
    with np.errstate(all="ignore"):
        low = lowest_share(hits, others, products, is_clustered=is_clustered)
        high = 1 - lowest_share(others, hits, products, is_clustered=is_clustered)
    return Interval(low, high)


def lowest_share(hits: Side, others: Side, products: Numbers, *, is_clustered: bool) -> Numbers:
    one_more = others.one_case
    shrinking = 1.0
    if is_clustered:
        total = hits.total + others.total
        typical = (hits.squares + others.squares + 2 * products) / total
        one_more = _one_more_cluster(others, typical)
        shrinking = (Z / student_t(total / typical)) ** 2
    total = hits.total + others.total + one_more
    share = hits.total / total
    rest = 1 - share
    squares = rest**2 * hits.squares + share**2 * (others.squares + one_more**2) - 2 * share * rest * products
    trials = share * rest * total**2 / squares * shrinking
    low = beta_low(share * trials, rest * trials)
    return np.where(hits.total > 0, np.minimum(low, share), 0.0)


def _one_more_cluster(side: Side, typical: Numbers) -> Numbers:
    own = np.where(side.total > 0, side.squares / side.total, typical)
    clusters = side.total / own
    size = own * np.maximum(typical / own, 1) ** (PRIOR_CLUSTERS / (PRIOR_CLUSTERS + clusters))
    return np.maximum(size, side.one_case)
