"""Review bands: which alerts are acted on automatically, which are reviewed, and which nobody reaches."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import ROUNDING, Floats, Mask, difference_of, int_if_whole, reaches
from misslens.core.row_work import visits_rows
from misslens.core.times import DAY
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.dataset import Dataset
from misslens.evaluation.data.ranking.ranked import RankedCases
from misslens.evaluation.data.tally import Tally
from misslens.evaluation.policies.effective import EffectiveScores, rows_for_review
from misslens.settings.policy_parts import PolicyParts


class Band(StrEnum):
    """What becomes of an alert. The value is its key in the JSON."""

    AUTOMATIC = "automatic"
    REVIEWED = "reviewed"
    UNREACHED = "unreached"


class BandCounts(NamedTuple):
    """The cases in one band."""

    positives: float = 0
    negatives: float = 0

    @property
    def total(self) -> float:
        return self.positives + self.negatives


Bands = dict[Band, BandCounts]


@dataclass(frozen=True, eq=False)
class Unreached:
    """The rows that a review capacity leaves out whenever they are alerts, ranked by their score before it."""

    ranked: RankedCases
    too_heavy: Floats
    """Ascending: the score of each day's first such row, if a case would still have fitted but its weight did not."""

    def days_left_unfilled(self, cutoff: float) -> int:
        return len(self.too_heavy) - int(np.searchsorted(self.too_heavy, self.too_heavy.dtype.type(cutoff)))


def possible_bands(parts: PolicyParts) -> list[Band]:
    """Those that can hold an alert under these parts."""
    is_possible = {
        Band.AUTOMATIC: parts.acts_without_review,
        Band.REVIEWED: parts.has_reviews,
        Band.UNREACHED: parts.review_capacity is not None,
    }
    return [band for band in Band if is_possible[band]]


@visits_rows
def rank_unreached(dataset: Dataset, effective: EffectiveScores, all_rows: Cases, evaluated: Mask) -> Unreached | None:
    """None without a review capacity."""
    capacity = effective.parts.review_capacity
    if capacity is None:
        return None
    is_unreached = np.isnan(effective.score) & ~np.isnan(effective.before_capacity)
    counted = is_unreached & evaluated
    weight = None if all_rows.weight is None else all_rows.weight[counted]
    cases = Cases(effective.before_capacity[counted], all_rows.positive[counted], weight)
    return Unreached(RankedCases(cases), _scores_too_heavy(dataset, effective, is_unreached, capacity))


def _scores_too_heavy(dataset: Dataset, effective: EffectiveScores, is_unreached: Mask, capacity: float) -> Floats:
    score = effective.before_capacity
    if dataset.weight is None or dataset.times is None or not is_unreached.any():
        return score[:0]
    for_review = rows_for_review(dataset, score, effective.is_automatic)
    day = dataset.times.wall[for_review] // DAY
    day -= day.min()
    is_left = is_unreached[for_review]
    reviewed_by_day = np.bincount(day, np.where(is_left, 0, dataset.weight[for_review]))
    highest_left = np.full(len(reviewed_by_day), np.nan, score.dtype)
    np.fmax.at(highest_left, day[is_left], score[for_review][is_left])
    has_room = reviewed_by_day + 1 <= capacity * (1 + ROUNDING)
    return np.sort(highest_left[has_room & ~np.isnan(highest_left)])


def count_bands(ranked: RankedCases, unreached: Unreached | None, cutoff: float) -> Bands:
    """By binary search alone."""
    flagged = _alerts_in(ranked.tally(cutoff))
    automatic = BandCounts() if ranked.automatic is None else _alerts_in(ranked.automatic.tally(cutoff))
    return {
        Band.AUTOMATIC: automatic,
        Band.REVIEWED: BandCounts(*map(_remainder, flagged, automatic)),
        Band.UNREACHED: BandCounts() if unreached is None else _alerts_in(unreached.ranked.tally(cutoff)),
    }


def _alerts_in(tally: Tally) -> BandCounts:
    return BandCounts(int_if_whole(tally.tp), int_if_whole(tally.fp))


def _remainder(whole: float, part: float) -> float:
    return max(0, difference_of(part, whole))


@visits_rows
def rows_in_band(effective: EffectiveScores, band: Band, cutoff: float) -> Mask:
    """By source row, whatever its label or split."""
    is_alert = reaches(effective.before_capacity, cutoff)
    is_reached = ~np.isnan(effective.score)
    if band is Band.UNREACHED:
        return is_alert & ~is_reached
    is_automatic = np.zeros_like(is_alert) if effective.is_automatic is None else effective.is_automatic
    return is_alert & is_reached & (is_automatic if band is Band.AUTOMATIC else ~is_automatic)
