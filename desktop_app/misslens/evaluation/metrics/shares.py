"""The interval of a share, hits / (hits + others), when cases come in clusters or stand for others.

Every metric of the matrix is such a share, or is made of two. All of this takes single numbers or arrays alike.
"""

from typing import NamedTuple

import numpy as np

from misslens.core.arrays import safe_divide
from misslens.evaluation.data.ranked import Numbers
from misslens.evaluation.metrics.intervals import Interval, Z
from misslens.evaluation.metrics.quantiles import beta_low, student_t

# These three were set by simulation: smaller values cover under 94% where a few clusters hold most of the errors.
_CLUSTERS_TO_TRUST = 6
"""A side with so many clusters is half believed about how large the next could be."""
_MOST_TYPICAL_CLUSTERS = 3
"""One more cluster adds no more than so many of the share's typical ones."""
_CLUSTERS_TO_DOUBLE = 4
"""A class with so few clusters may have another that is twice their size."""


class Side(NamedTuple):
    """The hits of a share, or the others."""

    total: Numbers
    squares: Numbers
    """The sum over the clusters of their squared totals."""
    one_case: Numbers = 1.0
    """What one more case would weigh."""
    whole_cluster: Numbers = np.inf
    """What a cluster would add, if all its cases that could fall on this side did."""


def share_interval(hits: Side, others: Side, products: Numbers = 0.0, *, is_clustered: bool = False) -> Interval:
    """`products` is the sum over the clusters of their hits times their others. For counts, it is Clopper-Pearson's."""
    low = _lowest_share(hits, others, products, is_clustered=is_clustered)
    high = 1 - _lowest_share(others, hits, products, is_clustered=is_clustered)
    return Interval(low, high)


@np.errstate(all="ignore")
def chance_of_less(floor: float, hits: Side, others: Side, products: Numbers = 0.0, *, is_clustered: bool) -> Numbers:
    """The one-sided p-value that goes with the interval's lower end."""
    from scipy.special import betainc

    shapes = _adverse_beta(hits, others, products, is_clustered=is_clustered)
    return np.where(hits.total > 0, betainc(*shapes, floor), 1.0)


@np.errstate(all="ignore")
def _lowest_share(hits: Side, others: Side, products: Numbers, *, is_clustered: bool) -> Numbers:
    low = beta_low(*_adverse_beta(hits, others, products, is_clustered=is_clustered))
    return np.where(hits.total > 0, np.minimum(low, np.divide(hits.total, hits.total + others.total)), 0.0)


def _adverse_beta(hits: Side, others: Side, products: Numbers, *, is_clustered: bool) -> tuple[Numbers, Numbers]:
    """The shapes of the beta with the share's mean and variance, had there been one more cluster of others."""
    one_more = others.one_case
    shrinking = 1.0
    if is_clustered:
        observed = hits.total + others.total
        typical = safe_divide(hits.squares + others.squares + 2 * products, observed)
        one_more = _one_more_cluster(others, typical)
        shrinking = (Z / student_t(observed / typical)) ** 2
    total = hits.total + others.total + one_more
    share = hits.total / total
    rest = (others.total + one_more) / total
    squares = rest**2 * hits.squares + share**2 * (others.squares + one_more**2) - 2 * share * rest * products
    trials = np.divide(shrinking * share * rest * total**2, squares)
    return share * trials, rest * trials


def _one_more_cluster(side: Side, typical: Numbers) -> Numbers:
    """Like the side's own clusters where it has many, and nearer a whole cluster where it has few."""
    most = np.minimum(side.whole_cluster, _MOST_TYPICAL_CLUSTERS * typical)
    own = np.where(side.total > 0, safe_divide(side.squares, side.total), most)
    doubt = _CLUSTERS_TO_TRUST / (_CLUSTERS_TO_TRUST + side.total / own)
    size = own * np.maximum(most / own, 1) ** doubt
    return np.maximum(size, side.one_case)


def large_cluster(total: Numbers, squares: Numbers) -> Numbers:
    """Of one class, for `Side.whole_cluster`. It has no limit where the class is empty."""
    typical = safe_divide(squares, total)
    clusters = safe_divide(total, typical)
    return np.where(total > 0, typical * (1 + _CLUSTERS_TO_DOUBLE / clusters), np.inf)
