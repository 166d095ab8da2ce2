"""Tests of two detectors on the same cases. The cases of the two sweeps correspond one to one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Mask, take_optional
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.ranked import RankedScores
from misslens.evaluation.metrics.significance import mcnemar_mid_p
from misslens.evaluation.thresholds.sweep import Sweep


@dataclass(frozen=True)
class AreaDifference:
    """The first detector's ROC area less the second's, and its p-value."""

    difference: float | None
    p: float | None


@dataclass(frozen=True)
class DiscordantCounts:
    """The cases of one class that only one detector flags, and the p-value of their imbalance."""

    only_first: float
    only_second: float
    p: float | None


@dataclass(frozen=True)
class DiscordantByClass:
    """Where two detectors' decisions differ."""

    positives: DiscordantCounts
    negatives: DiscordantCounts


class DiscordantCases(NamedTuple):
    """Which cases only one detector flags."""

    only_first: Mask
    only_second: Mask


class _MeanGap(NamedTuple):
    """The mean difference between two detectors' placements of one class, and the variance of that mean."""

    mean: float
    variance: float


@visits_rows
def compare_roc_areas(first: Sweep, others: Sequence[Sweep]) -> list[AreaDifference]:
    """DeLong's paired test of each of the others against the first."""
    if not first.positives.total or not first.negatives.total:
        return [AreaDifference(None, None)] * len(others)
    of_positives = _placement_gaps(first, others, of_positives=True)
    of_negatives = _placement_gaps(first, others, of_positives=False)
    can_test = first.why_no_intervals is None
    return [_area_difference(*gaps, can_test=can_test) for gaps in zip(of_positives, of_negatives, strict=True)]


def _area_difference(of_positives: _MeanGap, of_negatives: _MeanGap, *, can_test: bool) -> AreaDifference:
    difference = of_positives.mean
    variance = of_positives.variance + of_negatives.variance
    if variance == 0 and difference == 0:
        return AreaDifference(difference, p=1.0)
    # The variance is NaN when a class has one case.
    if not can_test or not variance > 0:
        return AreaDifference(difference, p=None)
    return AreaDifference(difference, p=math.erfc(abs(difference) / math.sqrt(2 * variance)))


def _placement_gaps(first: Sweep, others: Sequence[Sweep], *, of_positives: bool) -> list[_MeanGap]:
    members = first.cases.positive == of_positives
    weight = take_optional(first.cases.weight, members)
    size = first.cases.total_weight(members)

    def placements(sweep: Sweep) -> Floats:
        other_class = sweep.negatives if of_positives else sweep.positives
        return _placements(sweep.cases.score[members], other_class)

    first_placements = placements(first)
    mean_gaps = []
    for other in others:
        gaps = first_placements - placements(other)
        mean = float(np.average(gaps, weights=weight))
        spread = float(np.average((gaps - mean) ** 2, weights=weight))
        mean_gaps.append(_MeanGap(mean, spread / (size - 1) if size > 1 else math.nan))
    return mean_gaps


def _placements(scores: Floats, other_class: RankedScores) -> Floats:
    """For each score, the share of the other class below it, with ties as half."""
    # Searching for ascending scores is many times quicker.
    order = np.argsort(scores)
    below = other_class.weight_below(other_class.position(scores[order], "left"))
    below_or_tied = other_class.weight_below(other_class.position(scores[order], "right"))
    outranked = np.empty(len(scores))
    outranked[order] = (below + below_or_tied) / 2
    outranked[np.isnan(scores)] = other_class.unscored_weight / 2
    return outranked / other_class.total


def find_discordant_cases(first_flags: Mask, second_flags: Mask) -> DiscordantCases:
    return DiscordantCases(only_first=first_flags & ~second_flags, only_second=second_flags & ~first_flags)


def count_discordant(cases: Cases, discordant: DiscordantCases, *, with_tests: bool) -> DiscordantByClass:
    """With McNemar's test on each class."""

    def count(members: Mask) -> DiscordantCounts:
        only_first = cases.total_weight(discordant.only_first & members)
        only_second = cases.total_weight(discordant.only_second & members)
        p_value = mcnemar_mid_p(only_first, only_second) if with_tests else None
        return DiscordantCounts(only_first, only_second, p_value)

    return DiscordantByClass(positives=count(cases.positive), negatives=count(~cases.positive))
