"""In which groups of cases two detectors differ by more than chance."""

from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints, sum_by
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.metrics.significance import p_value_from_interval
from misslens.evaluation.metrics.totals import Total, net_interval

_p_values = np.vectorize(p_value_from_interval, otypes=[float])


class GroupTests(NamedTuple):
    """Of the gap in one class, in each group."""

    p: Floats
    """Each as if it were the only test."""
    squares: float
    """The variance of the gap over all the groups, between equal detectors."""


def judge_groups(cases: Cases, places: Ints, more_flags: Floats, codes: Ints, groups: int) -> GroupTests:
    """`places` are the cases that only one flags, `more_flags` is 1 or −1 for each, and `codes` has their groups."""
    weight = cases.weights(places)
    repeats = weight if cases.are_counts else np.ones(len(places))
    gaps = more_flags if cases.are_counts else more_flags * weight
    if cases.cluster is not None:
        keys, unit = np.unique(cases.cluster[places].astype(np.int64) * groups + codes, return_inverse=True)
        gaps = sum_by(unit, gaps)
        codes = keys % groups
        repeats = np.ones(len(keys))
    one_more = np.ones(groups)
    np.maximum.at(one_more, codes, np.abs(gaps))

    def total(amounts: Floats) -> Total:
        value = sum_by(codes, amounts * repeats, groups)
        squares = sum_by(codes, amounts**2 * repeats, groups)
        return Total(value, squares, one_more)

    more = total(np.maximum(gaps, 0))
    fewer = total(np.maximum(-gaps, 0))
    p_values = _p_values(more.value - fewer.value, *net_interval(more, fewer))
    return GroupTests(p_values, float(gaps**2 @ repeats))
