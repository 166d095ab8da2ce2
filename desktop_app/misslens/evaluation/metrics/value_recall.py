"""The share of the positives' cost that is caught. When every miss costs the same, it is recall."""

import numpy as np

from misslens.evaluation.data.cell_spread import CellSpread
from misslens.evaluation.data.counts import Counts, PricedCounts
from misslens.evaluation.data.tally import Numbers
from misslens.evaluation.metrics.rates import RECALL, Bounds
from misslens.evaluation.metrics.shares import Side, share_interval
from misslens.evaluation.metrics.spec import POSITIVES, CountFormula, Margin


def _share_caught(counts: Counts) -> Numbers:
    if isinstance(counts, PricedCounts):
        return counts.caught_amount / _amount_at_stake(counts)
    return counts.tp / counts.positives


def _amount_at_stake(counts: Counts) -> Numbers:
    if isinstance(counts, PricedCounts):
        return counts.caught_amount + counts.miss_amount
    return counts.positives


def _bounds(counts: Counts, spread: CellSpread) -> Bounds:
    """Each end allows for one more positive on the other side, as costly as the costliest cluster."""
    amounts = spread.amounts
    if amounts is None or not isinstance(counts, PricedCounts):
        return RECALL.bounds(counts, spread)
    one_more = amounts.largest
    if spread.case_weights is not None:
        mean_amount = _amount_at_stake(counts) / counts.positives
        one_more = np.maximum(one_more, mean_amount * Counts(*spread.case_weights).fn)
    caught = Side(counts.caught_amount, amounts.flagged, one_more)
    missed = Side(counts.miss_amount, amounts.unflagged, one_more)
    interval = share_interval(caught, missed, amounts.products, is_clustered=spread.is_clustered)
    method = "beta interval, allowing for the unequal amounts"
    return Bounds(interval, f"{method}, by cluster" if spread.is_clustered else method)


# A margin is also the number of cases that a value rests on, so each of these is the positives or else 0.
AMOUNTS_ARE_KNOWN = Margin(lambda counts: counts.positives * ~np.isnan(_amount_at_stake(counts)), "needs cases")
_COST_ANYTHING = Margin(lambda counts: counts.positives * (_amount_at_stake(counts) > 0), "the positives cost nothing")

VALUE_RECALL = CountFormula(
    value=_share_caught,
    bounds=_bounds,
    margins=[POSITIVES, AMOUNTS_ARE_KNOWN, _COST_ANYTHING],
)
