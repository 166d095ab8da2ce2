"""Two runs that share cases, as one set of independent draws.

A *draw* is a cluster, or else a case, with all that both runs have of it. What only one run has stands alone.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import NO_PARTNER, Floats, Ints, Mask, sum_by
from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.case_costs import case_costs
from misslens.evaluation.backtest.part_effects import CasesAtCutoff
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.counts import PricedCounts
from misslens.evaluation.data.tally import Numbers
from misslens.evaluation.thresholds.cost import CostModel

_STATES = 8
"""Positive or not, flagged or not, and reviewed or not."""


class DrawTotals(NamedTuple):
    """What one run has of each draw, as arrays. The rightly ignored are left out."""

    counts: PricedCounts
    cost: Floats


@dataclass(frozen=True, eq=False)
class Draws:
    """Those with a positive or an alert in either run."""

    before: DrawTotals
    now: DrawTotals
    repeats: Floats
    """How many independent draws have those very totals."""


class _Numbers(NamedTuple):
    """The draw of each case of the two runs."""

    before: Ints
    now: Ints
    size: int


@visits_rows
def line_up_draws(before: CasesAtCutoff, now: CasesAtCutoff, partners: Ints, model: CostModel) -> Draws:
    """`partners` has, for each of today's cases, its place among the earlier run's."""
    are_counts = before.cases.are_counts and now.cases.are_counts
    numbers = _number_draws(before.cases, now.cases, partners, are_counts=are_counts)
    runs = ((before, numbers.before), (now, numbers.now))
    matters = np.zeros(numbers.size, bool)
    for at, draw in runs:
        matters[draw[at.cases.positive | at.flagged]] = True
    if are_counts:
        row_of_draw, repeats = _merge_alike(runs, matters)
    else:
        row_of_draw = np.cumsum(matters) - 1
        repeats = np.ones(np.count_nonzero(matters))
    return Draws(
        before=_totals(before, row_of_draw, numbers.before, repeats, model),
        now=_totals(now, row_of_draw, numbers.now, repeats, model),
        repeats=repeats,
    )


def _number_draws(before: Cases, now: Cases, partners: Ints, *, are_counts: bool) -> _Numbers:
    earlier_clusters = _cluster_numbers(before)
    clusters = _cluster_numbers(now)
    shared = np.flatnonzero(partners != NO_PARTNER)
    if are_counts:
        # Nothing says which of a row's repeats are the ones that both runs have.
        shared = shared[now.weights(shared) == before.weights(partners[shared])]
    first_unshared = int(clusters.max()) + 1
    draw_of_earlier_cluster = first_unshared + np.arange(earlier_clusters.max() + 1)
    draw_of_earlier_cluster[earlier_clusters[partners[shared]]] = clusters[shared]
    return _Numbers(draw_of_earlier_cluster[earlier_clusters], clusters, first_unshared + len(draw_of_earlier_cluster))


def _cluster_numbers(cases: Cases) -> Ints:
    """Without clusters, each case is its own."""
    return np.arange(len(cases)) if cases.cluster is None else cases.cluster.astype(np.int64)


def _merge_alike(runs: tuple[tuple[CasesAtCutoff, Ints], ...], matters: Mask) -> tuple[Ints, Floats]:
    """Cases that fare alike in both runs, and have no cost of their own, share a row. Returns the rows and repeats."""
    kind = np.zeros(len(matters), np.uint8)
    weight = np.zeros(len(matters))
    has_own_cost = np.zeros(len(matters), bool)
    for at, draw in runs:
        cases = at.cases
        kind *= _STATES
        kind[draw] += np.uint8(4) * cases.positive + np.uint8(2) * at.flagged + at.unreviewed
        weight[draw] = 1 if cases.weight is None else cases.weight
        has_own_cost[draw] |= np.where(cases.positive, cases.cost_fn is not None, cases.cost_fp is not None)
    stands_alone = has_own_cost & matters
    row_of_draw = np.where(stands_alone, _STATES**2 - 1 + np.cumsum(stands_alone), kind)
    return row_of_draw, sum_by(row_of_draw[matters], weight[matters], _STATES**2)


def _totals(at: CasesAtCutoff, row_of_draw: Ints, draw: Ints, repeats: Floats, model: CostModel) -> DrawTotals:
    matters = at.cases.positive | at.flagged
    at = CasesAtCutoff(at.cases.subset(matters), at.cutoff)
    cases = at.cases
    rows = row_of_draw[draw[matters]]
    weight = 1 if cases.weight is None else cases.weight

    def total(values: Floats | Mask) -> Numbers:
        return np.bincount(rows, weight * values, len(repeats)) / np.maximum(repeats, 1)

    is_caught = cases.positive & at.flagged
    is_missed = ~at.flagged
    amount = 1 if cases.cost_fn is None else cases.cost_fn
    cells = (total(is_caught), total(~cases.positive), total(is_missed), 0)
    amounts = (total(np.where(is_caught, amount, 0)), total(np.where(is_missed, amount, 0)))
    return DrawTotals(PricedCounts(*cells, *amounts), total(case_costs(at, np.arange(len(cases)), model)))
