"""Allowing for errors that come in bursts, as they do in a series over time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask, take_optional
from misslens.core.times import DAY, HOUR, MINUTE, NO_TIME
from misslens.evaluation.slices.distributions import effective_size
from misslens.evaluation.splits.split import Split

_FEWEST_PERIODS = 7


@dataclass(frozen=True, eq=False)
class Clusters:
    """Some cases, in clusters whose members may err together."""

    numbers: Ints
    """Of each case's cluster."""
    is_error: Mask
    weight: Floats | None

    def among(self, members: Mask) -> "Clusters":
        return Clusters(self.numbers[members], self.is_error[members], take_optional(self.weight, members))

    @cached_property
    def _errors(self) -> Floats:
        errors = self.is_error if self.weight is None else self.is_error * self.weight
        return np.bincount(self.numbers, errors).astype(float)

    @cached_property
    def design_effect(self) -> float:
        """How many of these cases say as much as one independent case does."""
        cases = np.bincount(self.numbers, self.weight)
        if not 0 < self._errors.sum() < cases.sum():
            return 1.0
        rate = self._errors.sum() / cases.sum()
        variance_if_independent = cases.sum() * rate * (1 - rate)
        return max(1.0, float(np.sum((self._errors - rate * cases) ** 2) / variance_if_independent))

    @property
    def burst_count(self) -> float:
        """Over how many clusters the errors are spread, if each had as many."""
        return effective_size(self._errors)


def number_series_clusters(split: Split, rows: Ints) -> Ints:
    """The rows of one incident share a number, and so do the other rows of one entity in one period."""
    dataset = split.dataset
    keys: Ints = np.arange(len(rows))
    if dataset.times is not None:
        times = dataset.times.wall[rows]
        keys = number_periods(times, _period_for(times))
        if dataset.entity is not None:
            keys = keys * len(dataset.entity.values) + dataset.entity.codes[rows]
    if split.incidents is not None:
        incident = split.incidents.spans.incident_of_row[rows]
        keys = np.where(incident >= 0, -1 - incident, keys)
    return _number_keys(keys)


def number_periods(times: Ints, period: int) -> Ints:
    """The times of one period share a number. Each missing time has its own."""
    numbers = _number_keys(times // period)
    undated = np.flatnonzero(times == NO_TIME)
    numbers[undated] = numbers.max(initial=0) + 1 + np.arange(len(undated))
    return numbers


def _number_keys(keys: Ints) -> Ints:
    import pandas as pd

    numbers: Ints = pd.factorize(keys)[0]
    return numbers


def _period_for(times: Ints) -> int:
    """A day, unless the series is too short to have enough of them."""
    dated = times[times != NO_TIME]
    span = np.ptp(dated) if len(dated) else 0
    return next((period for period in (DAY, HOUR) if span >= _FEWEST_PERIODS * period), MINUTE)
