"""Dividing the cases in two: one half suggests rules, and the other judges them."""

from dataclasses import dataclass

import numpy as np

from misslens.core.arrays import Ints, Mask
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.splits.clusters import RowClusters

_OWN_STREAM = 1
"""Keeps the halves independent of the held-out share, which is drawn from the same seed."""


@dataclass(frozen=True, eq=False)
class Halves:
    """Arrays have one element for each case."""

    is_judging: Mask
    cluster: Ints | None
    """Cases that may err together share a number, and a half. None when each stands alone."""
    column: str | None = None
    """The one that names the clusters. No value of it is in both halves, so a rule on it cannot be judged."""


@visits_rows
def divide_in_halves(cases: Cases, clusters: RowClusters | None, seed: int) -> Halves:
    """The halves do not depend on the policy. Each has half of the clusters that have a positive."""
    import pandas as pd

    generator = np.random.default_rng([seed, _OWN_STREAM])
    if clusters is None:
        return Halves(_draw_half(cases.positive, generator), None)
    # An incident without rows is beyond any rule, so it does not matter where it goes.
    rows = np.maximum(cases.rows(np.arange(len(cases))), 0)
    cluster = pd.factorize(clusters.numbers[rows])[0]
    has_positive = np.bincount(cluster, cases.positive) > 0
    return Halves(_draw_half(has_positive, generator)[cluster], cluster, clusters.column)


def _draw_half(is_positive: Mask, generator: np.random.Generator) -> Mask:
    is_drawn = np.zeros(len(is_positive), bool)
    for in_class in (is_positive, ~is_positive):
        count = np.count_nonzero(in_class)
        drawn = np.zeros(count, bool)
        drawn[: count // 2] = True
        generator.shuffle(drawn)
        is_drawn[in_class] = drawn
    return is_drawn
