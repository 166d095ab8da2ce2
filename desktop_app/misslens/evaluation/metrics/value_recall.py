"""The share of the positives' cost that is caught. When every miss costs the same, it is recall."""

import numpy as np

from misslens.evaluation.data.cell_spread import CellSpread
from misslens.evaluation.data.counts import Counts, PricedCounts
from misslens.evaluation.data.ranked import Numbers
from misslens.evaluation.metrics.rates import RECALL, Bounds
from misslens.evaluation.metrics.spec import POSITIVES, CountFormula, Margin

UNEQUAL_AMOUNTS = "no interval: a few large amounts can decide it"


def _share_caught(counts: Counts) -> Numbers:
    if isinstance(counts, PricedCounts):
        return counts.caught_amount / _amount_at_stake(counts)
    return counts.tp / counts.positives


def _amount_at_stake(counts: Counts) -> Numbers:
    if isinstance(counts, PricedCounts):
        return counts.caught_amount + counts.miss_amount
    return counts.positives


def _bounds_at_equal_costs(counts: Counts, spread: CellSpread) -> Bounds:
    caught = _share_caught(counts) * counts.positives if isinstance(counts, PricedCounts) else counts.tp
    return RECALL.bounds(Counts(caught, counts.fp, counts.positives - caught, counts.tn), spread)


# A margin is also the number of cases that a value rests on, so each of these is the positives or else 0.
AMOUNTS_ARE_KNOWN = Margin(lambda counts: counts.positives * ~np.isnan(_amount_at_stake(counts)), "needs cases")
_COST_ANYTHING = Margin(lambda counts: counts.positives * (_amount_at_stake(counts) > 0), "the positives cost nothing")

VALUE_RECALL = CountFormula(
    value=_share_caught,
    bounds=_bounds_at_equal_costs,
    margins=[POSITIVES, AMOUNTS_ARE_KNOWN, _COST_ANYTHING],
    why_no_interval=lambda counts: UNEQUAL_AMOUNTS if isinstance(counts, PricedCounts) else None,
)
