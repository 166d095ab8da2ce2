"""How many independent cases would say as much as some related or weighted ones do.

A share has two sides, such as the missed and the caught. Each side is counted in lumps of its own size: a miss that
comes with nineteen others, or stands for them, is one lump of twenty. Tests for independent cases then apply.
"""

from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask, safe_divide, sum_by


class Sides(NamedTuple):
    """For each of some groups: the totals of the two sides of a share, and sums over the group's clusters."""

    hits: Floats
    others: Floats
    hit_squares: Floats
    other_squares: Floats
    products: Floats
    """Of each cluster's two totals. Zero is the safe side where they are not known."""

    def pooled(self) -> "Sides":
        return Sides(*(figure.sum(keepdims=True) for figure in self))

    def swapped(self) -> "Sides":
        return Sides(self.others, self.hits, self.other_squares, self.hit_squares, self.products)


class EffectiveCounts(NamedTuple):
    """Each group's two sides, and those of all the groups together, in that group's lumps."""

    hits: Floats
    others: Floats
    all_hits: Floats
    all_others: Floats


def sides_by_cluster(is_hit: Mask, weight: Floats | None, cluster: Ints | None, groups: list[Mask]) -> Sides:
    """Without clusters, each case is one."""
    weight = np.ones(len(is_hit)) if weight is None else weight
    rows = []
    for members in groups:
        hits = (weight * is_hit)[members]
        others = (weight * ~is_hit)[members]
        if cluster is not None:
            hits = sum_by(cluster[members], hits)
            others = sum_by(cluster[members], others)
        rows.append([hits.sum(), others.sum(), hits @ hits, others @ others, hits @ others])
    return Sides(*np.array(rows, float).T)


def effective_counts(sides: Sides, case_weight: float = 1.0) -> EffectiveCounts:
    """`case_weight` is what one case that was seen stands for, on average."""
    hit_lumps = _lumps_of_hits(sides, case_weight)
    other_lumps = _lumps_of_hits(sides.swapped(), case_weight)
    return EffectiveCounts(
        hits=sides.hits / hit_lumps,
        others=sides.others / other_lumps,
        all_hits=sides.hits.sum() / hit_lumps,
        all_others=sides.others.sum() / other_lumps,
    )


def _lumps_of_hits(sides: Sides, case_weight: float) -> Floats:
    """The group's own or, since a few clusters show little of it, that of all the groups if it is larger."""
    pooled = sides.pooled()
    odds = np.nan_to_num(safe_divide(pooled.hits, pooled.others))

    def lump(of: Sides) -> Floats:
        # The products take away what a cluster's size alone explains. With independent cases that leaves 1.
        beyond_size = safe_divide(of.hit_squares - odds * of.products, of.hits)
        one_case = np.minimum(case_weight, safe_divide(of.hit_squares, of.hits))
        return np.maximum(beyond_size, one_case)

    lumps: Floats = np.nan_to_num(np.fmax(lump(sides), lump(pooled)), nan=1.0)
    return lumps


def excess_in_standard_errors(counts: EffectiveCounts) -> Floats:
    """How surely each group has a larger share of hits than the rest; 0 if it has not.

    It is the root of the likelihood ratio statistic, with half a case taken off. That follows Fisher's exact test far
    into the tail, and needs no SciPy.
    """
    size = counts.hits + counts.others
    total = counts.all_hits + counts.all_others
    with np.errstate(all="ignore"):
        expected_hits = size * counts.all_hits / total
        excess = np.maximum(counts.hits - expected_hits - 0.5, 0)
        cells = [
            (expected_hits, excess),
            (size - expected_hits, -excess),
            (counts.all_hits - expected_hits, -excess),
            (counts.all_others - size + expected_hits, excess),
        ]
        statistic = 2 * sum((expected + shift) * np.log1p(shift / expected) for expected, shift in cells)
        standard_errors: Floats = np.nan_to_num(np.sqrt(statistic))
    return standard_errors
