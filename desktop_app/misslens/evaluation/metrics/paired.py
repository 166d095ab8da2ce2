"""What one way of flagging gains over another on the same cases, and whether that could be chance."""

import math
from enum import Enum
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.metrics.totals import Total, net_interval

_METHOD = "Fay-Feuer intervals of the gains and of the losses, case by case"


class Finding(Enum):
    """What the interval of a gain says. The values are those of the JSON."""

    BETTER = "better"
    WORSE = "worse"
    TOO_FEW = "too-few-cases"


class Stakes(NamedTuple):
    """What one more case could gain or lose, whether or not the two differ on such a case here."""

    gain: float
    loss: float


@visits_rows
def paired_gain(cases: Cases, differing: Ints, gain: Floats, stakes: Stakes) -> Metric:
    """`differing` are positions among the cases, and `gain` what each gains before its weight. A loss is negative."""
    weight = cases.weights(differing)
    repeats: Floats = np.ones(len(differing))
    if cases.cluster is not None:
        _, cluster = np.unique(cases.cluster[differing], return_inverse=True)
        gain = np.bincount(cluster, gain * weight).astype(float)
        repeats = np.ones(len(gain))
    elif cases.is_sample:
        gain = gain * weight
    else:
        repeats = weight
    gains = _total(np.maximum(gain, 0), repeats, stakes.gain)
    losses = _total(np.maximum(-gain, 0), repeats, stakes.loss)
    return Metric(gains.value - losses.value, method=_METHOD).with_interval(net_interval(gains, losses))


def _total(amounts: Floats, repeats: Floats, at_stake: float) -> Total:
    one_more = max(at_stake, float(amounts.max(initial=0)))
    return Total(float(amounts @ repeats), float(amounts**2 @ repeats), one_more)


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
    if not gain.value or gain.low is None or gain.high is None or finding_of(gain) is not Finding.TOO_FEW:
        return None
    reach = gain.value - gain.low if gain.value > 0 else gain.high - gain.value
    return math.ceil(cases * ((reach / gain.value) ** 2 - 1))
