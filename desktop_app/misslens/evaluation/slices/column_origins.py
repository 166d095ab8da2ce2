"""Telling from a column's values whether it came from the label or from a detector, and so describes no case."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask

_FEWEST_IN_A_CLASS = 10
_MOST_GROUPS = 30
_FEWEST_IN_A_GROUP = 5
_MOST_OVERLAP = 0.02
"""Classes whose values have no more than this share in common are told apart by the column."""
_MOST_STRAYS = 0.02
"""For each case of one class that has a value, this many of the other class may have one: labels have mistakes."""
_CHANCE = 1e-6
_LEAST_MARKED_POSITIVES = 0.2
_LEAST_FILLED_NEGATIVES = 0.5
_RESTATING_CORRELATION = 0.995
_PEAK_SHARE = 0.01
_HIGH_SHARE = 0.05
_LEAST_PEAK_LIFT = 4
_FEWEST_SHARED_PEAKS = 6
_LEAST_INPUT_CORRELATION = 0.15
_STANDARD_ERRORS = 4


@dataclass(frozen=True, eq=False)
class SampledColumn:
    """A column's values in a sample of the cases."""

    values: Floats
    """Numbers, or a code for each category. NaN where the cell is empty."""
    is_ordered: bool

    @cached_property
    def is_filled(self) -> Mask:
        return ~np.isnan(self.values)

    @cached_property
    def groups(self) -> Ints:
        """Numbers the different values from 0. The empty cells are one group."""
        return np.unique(self.values, return_inverse=True, equal_nan=True)[1]

    @property
    def group_count(self) -> int:
        return int(self.groups.max(initial=-1)) + 1

    @property
    def has_few_groups(self) -> bool:
        return self.group_count <= min(_MOST_GROUPS, len(self.values) // _FEWEST_IN_A_GROUP)

    @cached_property
    def ranks(self) -> Floats:
        """From 0 to 1. Ties share the middle of their ranks, and an empty cell has the middle of all."""
        _, distinct_index, tie_counts = np.unique(self.values[self.is_filled], return_inverse=True, return_counts=True)
        ranks = np.full(len(self.values), 0.5)
        ranks[self.is_filled] = (np.cumsum(tie_counts) - tie_counts / 2)[distinct_index] / len(distinct_index)
        return ranks

    def is_among_highest(self, share: float) -> Mask:
        """A detector that mostly says 0 has its highest values in whatever lies above that."""
        is_above_least = self.values > np.nanmin(self.values, initial=np.inf)
        is_high: Mask = is_above_least & (self.ranks >= 1 - share)
        return is_high

    def lies_within(self, low: float, high: float) -> bool:
        return self.is_ordered and not ((self.values < low) | (self.values > high)).any()


@dataclass(frozen=True, eq=False)
class LabelEvidence:
    """The labels of a sample, against which columns are tested."""

    positive: Mask
    negatives_per_sampled: float
    """How many more negatives than positives each sampled case stands for."""

    def reason_against(self, column: SampledColumn) -> str | None:
        """Why the column exists only because of the label, if it does."""
        positive = self.positive
        if min(np.count_nonzero(positive), np.count_nonzero(~positive)) < _FEWEST_IN_A_CLASS:
            return None
        filled = column.is_filled
        if self._is_confined(filled, positive, self.negatives_per_sampled):
            return "it is filled only for positives"
        is_usually_filled = filled[~positive].mean() >= _LEAST_FILLED_NEGATIVES
        if is_usually_filled and self._is_confined(filled, ~positive, 1 / self.negatives_per_sampled):
            return "it is filled only for negatives"
        if self._tells_classes_apart(column):
            return "it restates the label"
        is_marked = column.groups != np.bincount(column.groups[~positive]).argmax()
        is_often_marked = is_marked[positive].mean() >= _LEAST_MARKED_POSITIVES
        if is_often_marked and self._is_confined(is_marked, positive, self.negatives_per_sampled):
            return "it varies only among positives"
        return None

    def _is_confined(self, marked: Mask, in_class: Mask, others_per_sampled: float) -> bool:
        """Whether next to none of the marked cases lie outside the class, and chance cannot account for that."""
        inside = np.count_nonzero(marked & in_class)
        outside = np.count_nonzero(marked & ~in_class)
        if outside * others_per_sampled > _MOST_STRAYS * inside:
            return False
        if marked[~in_class].mean() > _MOST_STRAYS * marked[in_class].mean():
            return False
        all_fall_inside = in_class.mean() ** inside
        all_others_escape = (1 - marked.mean()) ** np.count_nonzero(~in_class)
        return bool(min(all_fall_inside, all_others_escape) < _CHANCE)

    def _tells_classes_apart(self, column: SampledColumn) -> bool:
        if column.has_few_groups:
            shares = [
                np.bincount(column.groups[in_class], minlength=column.group_count) / np.count_nonzero(in_class)
                for in_class in (self.positive, ~self.positive)
            ]
            return bool(np.minimum(*shares).sum() <= _MOST_OVERLAP)
        if not column.is_ordered:
            return False
        of_positives = column.ranks[self.positive]
        of_negatives = column.ranks[~self.positive]
        return bool(of_positives.min() > of_negatives.max() or of_positives.max() < of_negatives.min())


def restates(column: SampledColumn, score: SampledColumn) -> bool:
    """Whether the column is the score on another scale, or a decision that cuts the score into ranges."""
    if len(score.values) < 2 * _FEWEST_IN_A_CLASS:
        return False
    if column.is_ordered and abs(_correlation(column.ranks, score.ranks)) >= _RESTATING_CORRELATION:
        return True
    if not column.has_few_groups:
        return False
    known = score.is_filled & column.is_filled
    ranges = []
    for group in np.unique(column.groups[known]):
        scores = score.values[known & (column.groups == group)]
        ranges.append((scores.min(), scores.max()))
    if len(ranges) < 2:
        return False
    lows, highs = np.array(sorted(ranges)).T
    # Cases that all get the one lowest score, while others vary, are a blind spot and no decision.
    is_blind_spot = len(ranges) == 2 and lows[0] == highs[0] and lows[1] < highs[1]
    return bool((highs[:-1] < lows[1:]).all()) and not is_blind_spot


@dataclass(frozen=True, eq=False)
class ScoreEvidence:
    """The scores and labels of a sample, against which columns are tested."""

    score: SampledColumn
    """Oriented, so that higher is more suspicious."""
    positive: Mask

    def association(self, column: SampledColumn) -> float:
        """How closely the column follows the score, from 0 to 1."""
        return self._beyond_chance(abs(_correlation(self._as_numbers(column), self.score.ranks)))

    def association_within_classes(self, column: SampledColumn) -> float:
        """The same, leaving aside that both follow the label."""
        return self._beyond_chance(abs(_correlation(self._centred(column), self._centred_score)))

    def peaks_with(self, column: SampledColumn) -> bool:
        """Whether either is high where the other is highest. Detectors of anomalies agree only there."""
        return _is_high_at_peaks(column, self.score) or _is_high_at_peaks(self.score, column)

    def is_input(self, column: SampledColumn, others: Sequence[SampledColumn]) -> bool:
        """Whether the score looks to be made from this column and the others.

        Whatever moves the score moves a second detector too. One input, though, is not moved by the other inputs.
        """
        usable = [self._centred(other) for other in others if other.is_ordered or other.has_few_groups]
        if not usable:
            return False
        design = np.column_stack(usable)
        coefficients = np.linalg.lstsq(design.T @ design, design.T @ self._centred_score, rcond=None)[0]
        from_others = design @ coefficients
        others_with_score = _correlation(from_others, self._centred_score)
        fitted_by_chance = np.sqrt(len(usable) / len(design))
        if self._beyond_chance(others_with_score - fitted_by_chance) < _LEAST_INPUT_CORRELATION:
            return False
        centred = self._centred(column)
        column_with_score = _correlation(centred, self._centred_score)
        if abs(column_with_score) < 2 * _LEAST_INPUT_CORRELATION:
            return False
        expected_of_a_detector = column_with_score * others_with_score
        return _correlation(centred, from_others) / expected_of_a_detector < 0.5

    @cached_property
    def _centred_score(self) -> Floats:
        return self._centred(self.score)

    def _centred(self, column: SampledColumn) -> Floats:
        numbers = self._as_numbers(column)
        return numbers - _group_means(numbers, self.positive.astype(int))

    def _as_numbers(self, column: SampledColumn) -> Floats:
        """A number stands as its rank, and a category as the mean rank of its scores."""
        if column.is_ordered:
            return column.ranks
        if column.has_few_groups:
            return _group_means(self.score.ranks, column.groups)
        return np.zeros(len(column.values))

    def _beyond_chance(self, correlation: float) -> float:
        """The correlation, or 0 if a sample of this size could show it by chance."""
        return correlation if correlation * np.sqrt(len(self.positive)) >= _STANDARD_ERRORS else 0.0


def _is_high_at_peaks(column: SampledColumn, peaking: SampledColumn) -> bool:
    is_peak = peaking.is_among_highest(_PEAK_SHARE)
    is_high = column.is_among_highest(_HIGH_SHARE)
    expected = np.count_nonzero(is_peak) * is_high.mean()
    return bool(np.count_nonzero(is_peak & is_high) >= max(_FEWEST_SHARED_PEAKS, _LEAST_PEAK_LIFT * expected))


def _group_means(values: Floats, groups: Ints) -> Floats:
    """For each value, the mean of its group."""
    means: Floats = np.bincount(groups, weights=values)[groups] / np.bincount(groups)[groups]
    return means


def _correlation(first: Floats, second: Floats) -> float:
    """0 if either is constant."""
    if len(first) == 0 or min(first.std(), second.std()) < np.finfo(np.float32).eps:
        return 0.0
    return float(np.corrcoef(first, second)[0, 1])
