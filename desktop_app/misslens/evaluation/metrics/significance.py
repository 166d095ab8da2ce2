"""Tests of whether a difference could be chance."""

import math
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Mask
from misslens.evaluation.data.tally import Numbers
from misslens.evaluation.metrics.intervals import ALPHA, Z
from misslens.evaluation.metrics.spec import Metric


class Tails(NamedTuple):
    """The chances of at most, and of at least, the observed number."""

    at_most: Floats
    at_least: Floats


def binomial_tails(hits: Numbers, trials: Numbers, rate: Numbers) -> Tails:
    """The counts need not be whole."""
    from scipy.special import betainc

    misses = trials - hits
    at_most = np.where(misses > 0, betainc(np.where(misses > 0, misses, 1), hits + 1, 1 - rate), 1.0)
    at_least = np.where(hits > 0, betainc(np.where(hits > 0, hits, 1), misses + 1, rate), 1.0)
    return Tails(at_most, at_least)


def holm(p_values: Floats) -> Mask:
    """Which tests stay significant once all of them are allowed for, by Holm's method."""
    order = np.argsort(p_values)
    limits = ALPHA / np.arange(len(order), 0, -1)
    significant = np.zeros(len(order), bool)
    significant[order] = np.logical_and.accumulate(p_values[order] <= limits)
    return significant


def mcnemar_mid_p(only_first: float, only_second: float) -> float:
    """Two-sided, from the numbers of cases that only the first, or only the second, detector flags."""
    fewer = min(only_first, only_second)
    trials = only_first + only_second
    # Two lower tails are added, since one minus an upper tail would lose a small p-value to rounding.
    p_value = float(binomial_tails(fewer, trials, 0.5).at_most)
    if fewer:
        p_value += float(binomial_tails(fewer - 1, trials, 0.5).at_most)
    return min(1.0, p_value)


def p_value_from_interval(difference: float, low: float, high: float) -> float:
    """Altman and Bland's, from the end that is towards zero. It is under 0.05 just when zero is outside."""
    if not difference:
        return 1.0
    reach = difference - low if difference > 0 else high - difference
    return math.erfc(Z * abs(difference) / (reach * math.sqrt(2))) if reach > 0 else 0.0


def p_value_of(difference: Metric) -> float | None:
    """None without an interval."""
    if difference.value is None or difference.low is None or difference.high is None:
        return None
    return p_value_from_interval(difference.value, difference.low, difference.high)


def agreeing_p_value(textbook: float | None, difference: Metric) -> float | None:
    """The textbook test's, unless it reads otherwise than the interval. With few cases it finds too much."""
    own = p_value_of(difference)
    if textbook is None or own is None or (textbook < ALPHA) != (own < ALPHA):
        return own
    return textbook


def sure_sign(difference: Metric, level: float = ALPHA) -> int:
    """1 for a rise and −1 for a fall that chance gives less often than `level`. Otherwise 0."""
    p_value = p_value_of(difference)
    if not difference.value or p_value is None or p_value >= level:
        return 0
    return 1 if difference.value > 0 else -1
