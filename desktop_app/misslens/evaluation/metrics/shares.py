"""The interval of a share, hits / (hits + others), when cases come in clusters or stand for others.

Every metric of the matrix is such a share, or is made of two. All of this takes single numbers or arrays alike.
"""

from typing import NamedTuple

import numpy as np

from misslens.core.arrays import safe_divide
from misslens.evaluation.data.tally import Numbers
from misslens.evaluation.metrics.intervals import Interval
from misslens.evaluation.metrics.quantiles import beta_low, t_widening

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

    odds = _adverse_odds(hits, others, products, is_clustered=is_clustered)
    point = floor / (floor + (1 - floor) * odds.scale)
    return np.where(hits.total > 0, betainc(odds.first_shape, odds.second_shape, point), 1.0)


@np.errstate(all="ignore")
def _lowest_share(hits: Side, others: Side, products: Numbers, *, is_clustered: bool) -> Numbers:
    odds = _adverse_odds(hits, others, products, is_clustered=is_clustered)
    point = beta_low(odds.first_shape, odds.second_shape)
    low = odds.scale * point / (odds.scale * point + 1 - point)
    return np.where(hits.total > 0, np.minimum(low, np.divide(hits.total, hits.total + others.total)), 0.0)


class _Odds(NamedTuple):
    """A ratio of two gamma variables: `scale` times the odds of a beta variable."""

    first_shape: Numbers
    second_shape: Numbers
    scale: Numbers


def _adverse_odds(hits: Side, others: Side, products: Numbers, *, is_clustered: bool) -> _Odds:
    """Of the hits against the others, had there been one more cluster of others."""
    one_more = others.one_case
    shrinking = 1.0
    if is_clustered:
        observed = hits.total + others.total
        typical = safe_divide(hits.squares + others.squares + 2 * products, observed)
        one_more = _one_more_cluster(others, typical)
        shrinking = 1 / t_widening(observed / typical)
    rest = others.total + one_more
    variance_of_hits = np.divide(hits.squares, hits.total**2)
    variance_of_rest = np.divide(others.squares + one_more**2, rest**2)
    # Clusters that add to both sides move the odds less than either total.
    apart = variance_of_hits + variance_of_rest
    steadying = shrinking * apart / (apart - 2 * np.divide(products, hits.total * rest))
    scale = hits.total * variance_of_hits / (rest * variance_of_rest)
    return _Odds(steadying / variance_of_hits, steadying / variance_of_rest, scale)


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
