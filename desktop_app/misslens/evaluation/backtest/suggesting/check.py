"""Testing a rule on the cases that did not suggest it."""

import math
from collections.abc import Iterable

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask
from misslens.evaluation.backtest.suggesting.stakes import Stakes
from misslens.evaluation.slices.distributions import effective_size
from misslens.evaluation.slices.related_errors import FEWEST_BURSTS

FALSE_SUGGESTION_RATE = 0.05
"""The chance of any suggestion on noise, shared equally among all the rules that are tested."""
_LEAST_ODDS_RATIO = 1.5


def holds(stakes: Stakes, meets: Mask, clusterings: Iterable[Ints], level: float) -> bool:
    """Whether the rule finds more errors than cases of like score have, and gains more than the threshold would.

    The first is tested at this level, on unweighted cases: neither amounts nor weights can then make noise pass.
    `meets` and each of `clusterings` have an element for each of the stakes.
    """
    cases = np.count_nonzero(meets)
    is_put_right = meets & stakes.is_error
    errors = np.count_nonzero(is_put_right)
    if errors < FEWEST_BURSTS:
        return False
    expected = float(stakes.expected[meets].sum())
    if errors * (cases - expected) <= _LEAST_ODDS_RATIO * expected * (cases - errors):
        return False
    gains = stakes.excess_gain[meets]
    if gains.sum() <= math.sqrt(np.sum(gains**2)) / 2:
        return False
    design_effect = 1.0
    for clusters in clusterings:
        if effective_size(np.bincount(clusters[is_put_right]).astype(float)) < FEWEST_BURSTS:
            return False
        design_effect = max(design_effect, _design_effect(stakes, meets, clusters))
    return _binomial_tail(errors / design_effect, cases / design_effect, expected / cases) <= level


def _design_effect(stakes: Stakes, meets: Mask, clusters: Ints) -> float:
    """How many times the excess of errors varies more by cluster than it would if each case stood alone."""
    share_meeting = np.bincount(stakes.band, meets) / np.maximum(np.bincount(stakes.band), 1)
    excess: Floats = (meets - share_meeting[stakes.band]) * (stakes.is_error - stakes.expected)
    variance_alone = np.sum(excess**2)
    return float(np.sum(np.bincount(clusters, excess) ** 2) / variance_alone) if variance_alone else math.inf


def _binomial_tail(errors: float, cases: float, rate: float) -> float:
    """One rate for all the bands spreads the errors more widely than their own rates do, which is the safe side."""
    from scipy.special import betainc

    return float(betainc(errors, cases - errors + 1, rate)) if errors else 1.0
