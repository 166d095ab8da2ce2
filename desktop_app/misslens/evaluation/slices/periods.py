"""Drift: which periods differ beyond noise, and why precision moved."""

import importlib
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask, count_codes, safe_divide
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.dataset import UNKNOWN, Dataset, Times
from misslens.evaluation.data.grouping import group_by_period
from misslens.evaluation.metrics.significance import binomial_tails, holm
from misslens.evaluation.slices.breakdown import Breakdown, GroupResults
from misslens.evaluation.slices.effective_counts import EffectiveCounts
from misslens.evaluation.slices.standing import FALSE_AMONG_ALERTS, MISSED, Contrast, contrast_counts
from misslens.evaluation.splits.split import Split

_TESTED = {"prevalence": Contrast(("tp", "fn"), ("fp", "tn")), "precision": FALSE_AMONG_ALERTS, "recall": MISSED}
TESTED_METRICS = tuple(_TESTED)


@dataclass(frozen=True, eq=False)
class PeriodBreakdown:
    """What is known of each period before any threshold. Arrays follow `breakdown.names`."""

    breakdown: Breakdown
    spans: tuple[tuple[date, date] | None, ...]
    """The first day of each period and of the next; None for the rows without a time."""
    unlabelled: Floats
    """The share of the period's rows that have no label yet."""
    without_labels: tuple[str, ...]
    """Periods that have rows, none of them labelled."""

    @property
    def period(self) -> str:
        return self.breakdown.grouping.name

    def name_at(self, place: float) -> str:
        """Of the period whose code is nearest; empty beyond the first and last."""
        names = self.breakdown.grouping.values
        code = round(place)
        return names[code] if 0 < code < len(names) else ""


@visits_rows
def break_down_by_period(split: Split, unit: str, period: str, times: Times) -> PeriodBreakdown:
    # The tests of the periods need SciPy at every threshold, and importing it then would freeze the window.
    importlib.import_module("scipy.special")
    dataset = split.dataset
    incidents = split.incidents_counted(unit)
    onsets = None if incidents is None else incidents.spans.onset_wall
    grouping, spans = group_by_period(period, times.wall, onsets)
    breakdown = Breakdown(split.sweep(unit).cases, grouping, split.incident_numbers(unit))

    periods = len(grouping.values)
    rows = _count_rows(dataset, grouping.codes, split.included, periods)
    unlabelled = _count_rows(dataset, grouping.codes, split.included & (dataset.label == UNKNOWN), periods)
    all_unlabelled = np.flatnonzero((rows > 0) & (rows == unlabelled))
    return PeriodBreakdown(
        breakdown=breakdown,
        spans=tuple(spans[code - 1] if code else None for code in breakdown.present),
        unlabelled=np.nan_to_num(safe_divide(unlabelled, rows))[breakdown.present],
        without_labels=tuple(grouping.values[code] for code in all_unlabelled if code),
    )


def _count_rows(dataset: Dataset, codes: Ints, rows: Mask, periods: int) -> Ints:
    stands_for = None if dataset.counted is None else dataset.counted.stands_for[rows]
    return count_codes(codes[rows], periods, stands_for)


class PrecisionChange(NamedTuple):
    """Each period's change in precision from the one before, split by its source. NaN where undefined."""

    from_prevalence: Floats
    from_detector: Floats


@dataclass(frozen=True, eq=False)
class PeriodResults:
    """The periods at one threshold."""

    calendar: PeriodBreakdown
    groups: GroupResults

    @cached_property
    def unusual(self) -> dict[str, Mask]:
        """By metric: binomial tests of the effective counts, Holm-corrected over all periods and metrics."""
        p_values = [_p_values(contrast_counts(self.groups, contrast)) for contrast in _TESTED.values()]
        significant = np.split(holm(np.concatenate(p_values)), len(TESTED_METRICS))
        return dict(zip(TESTED_METRICS, significant, strict=True))

    @cached_property
    def precision_change(self) -> PrecisionChange:
        """Each part is the mean over both orders of changing the two, so the parts add up."""
        prevalence = self.groups.values("prevalence")
        recall = self.groups.values("recall")
        false_positive_rate = self.groups.values("false_positive_rate")

        def precision(*, population: slice, detector: slice) -> Floats:
            caught = prevalence[population] * recall[detector]
            false_alarms = (1 - prevalence[population]) * false_positive_rate[detector]
            return safe_divide(caught, caught + false_alarms)

        before = slice(None, -1)
        after = slice(1, None)
        old = precision(population=before, detector=before)
        new = precision(population=after, detector=after)
        with_new_prevalence = precision(population=after, detector=before)
        with_new_detector = precision(population=before, detector=after)
        from_prevalence = (with_new_prevalence - old + new - with_new_detector) / 2
        follows_undated_rows = np.array([span is None for span in self.calendar.spans[before]], bool)
        from_prevalence[follows_undated_rows] = np.nan
        from_detector = new - old - from_prevalence
        return PrecisionChange(np.append(np.nan, from_prevalence), np.append(np.nan, from_detector))


def _p_values(counts: EffectiveCounts) -> Floats:
    """Two-sided, of each period's rate against the rate of all periods."""
    overall_rate = np.nan_to_num(safe_divide(counts.all_hits, counts.all_hits + counts.all_others))
    tails = binomial_tails(counts.hits, counts.hits + counts.others, overall_rate)
    p_values: Floats = np.minimum(1.0, 2 * np.minimum(tails.at_most, tails.at_least))
    return p_values
