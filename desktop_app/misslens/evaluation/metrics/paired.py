"""What one way of flagging gains over another on the same cases, and whether that could be chance."""

import math
from enum import Enum
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints, sum_by
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.metrics.interval_arithmetic import reach_of
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.metrics.totals import HEAVY_TAIL_CASES, Total, net_interval

_METHOD = "Fay-Feuer intervals of the gains and of the losses"
_HEAVIEST_TAIL = 2
"""How many times further beyond the largest that one is put, when the amounts vary most."""
_MOST_TYPICAL_AMOUNTS = 4
"""Among very many cases the largest is unlikely to be one of the few that differ, so it counts for no more."""


class Finding(Enum):
    """What the interval of a gain says. The values are those of the JSON."""

    BETTER = "better"
    WORSE = "worse"
    TOO_FEW = "too-few-cases"


class Stakes(NamedTuple):
    """What one more case could gain or lose, whether or not the two differ on such a case here."""

    gain: float
    loss: float


def unseen_amount(total: float, squares: float, largest: float, mean: float, share: float) -> float:
    """A stake, from the amounts that were seen. The more the largest stands out, the likelier is a larger one.

    That matters only as far as the two differ on these cases, which is on this `share` of them.
    """
    typical = squares / total
    relative_variance = typical / mean - 1
    tail = min(max(relative_variance, 1), _HEAVIEST_TAIL)
    beyond_largest = min(1, HEAVY_TAIL_CASES * typical / total) * max(largest - mean, 0)
    unseen = largest + min(1, 2 * share) * tail * beyond_largest
    return min(unseen, tail * _MOST_TYPICAL_AMOUNTS * typical)


@visits_rows
def paired_gain(cases: Cases, differing: Ints, gain: Floats, stakes: Stakes, *, either_way: bool = False) -> Metric:
    """`differing` are positions among the cases, and `gain` what each gains before its weight. A loss is negative.

    With `either_way`, a burst that one side has in one cluster, the other could have in the next.
    """
    weight = cases.weights(differing)
    repeats: Floats = np.ones(len(differing))
    if cases.cluster is not None:
        _, cluster = np.unique(cases.cluster[differing], return_inverse=True)
        gain = sum_by(cluster, gain * weight)
        repeats = np.ones(len(gain))
        most_gained = float(gain.max(initial=0))
        most_lost = -float(gain.min(initial=0))
        if either_way:
            most_gained = max(most_gained, most_lost)
            most_lost = most_gained
        stakes = Stakes(max(stakes.gain, most_gained), max(stakes.loss, most_lost))
    elif cases.is_sample:
        gain = gain * weight
    else:
        repeats = weight
    return summed_gain(gain, repeats, stakes, by_cluster=cases.cluster is not None)


def summed_gain(gain: Floats, repeats: Floats, stakes: Stakes, *, by_cluster: bool = False) -> Metric:
    """Of independent amounts, each of which came so many times."""
    gains = _total(np.maximum(gain, 0), repeats, stakes.gain)
    losses = _total(np.maximum(-gain, 0), repeats, stakes.loss)
    return net_gain(gains, losses, by_cluster=by_cluster)


def net_gain(gains: Total, losses: Total, *, by_cluster: bool = False) -> Metric:
    method = f"{_METHOD}, {'cluster by cluster' if by_cluster else 'case by case'}"
    interval = net_interval(_at_least_typical(gains), _at_least_typical(losses))
    return Metric(gains.value - losses.value, method=method).with_interval(interval)


def _at_least_typical(total: Total) -> Total:
    """One more is no smaller than those that make up the total."""
    if not total.value:
        return total
    return total._replace(one_more=max(float(total.one_more), float(total.squares / total.value)))


def _total(amounts: Floats, repeats: Floats, at_stake: float) -> Total:
    return Total(float(amounts @ repeats), float(amounts**2 @ repeats), at_stake)


def finding_of(gain: Metric) -> Finding | None:
    """None without an interval."""
    if gain.low is None or gain.high is None:
        return None
    if gain.low > 0:
        return Finding.BETTER
    if gain.high < 0:
        return Finding.WORSE
    return Finding.TOO_FEW


def more_cases_needed(gain: Metric, cases: float) -> int | None:
    """About how many more would take the interval off zero, if the gain per case held. None if none would."""
    reach = reach_of(gain)
    if reach is None or not reach.value or finding_of(gain) is not Finding.TOO_FEW:
        return None
    size = abs(reach.value)
    towards_zero = reach.down if reach.value > 0 else reach.up
    # The even part of an interval shrinks with the root of the cases, and its skew with the cases themselves.
    even = 2 * reach.down * reach.up / (reach.down + reach.up)
    skew = towards_zero - even
    root_of_growth = (even + math.sqrt(max(even**2 + 4 * skew * size, 0))) / (2 * size)
    return max(1, math.ceil(cases * (root_of_growth**2 - 1)))
