"""The alerts for review on each day, and the exact result at every review capacity, at one threshold."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import ROUNDING, Floats, Ints, Mask, int_if_whole, reaches, run_starts, sum_by
from misslens.core.progress import report_progress
from misslens.core.row_work import visits_rows
from misslens.core.times import DAY, NO_TIME
from misslens.evaluation.data.detector import Direction
from misslens.evaluation.data.tally import Numbers, Tally
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.splits.split import Split, split_under
from misslens.evaluation.thresholds.cost import Costs, first_of_least
from misslens.evaluation.thresholds.sweep import Sweep
from misslens.settings.settings import Settings

_EVERY_CAPACITY_UP_TO = 300
_SPREAD_CAPACITIES = 200
_ROUND_STEPS = (1, 2, 5, 10)


class MoreCapacity(NamedTuple):
    """What so many more reviews a day would change, over all the split's days."""

    reviews_a_day: float
    caught: float
    false_alarms: float
    saving: float | None


@dataclass(frozen=True, eq=False)
class ReviewLoad:
    """The load is of all the rows that share the capacity. The result is of one split, in the unit in force."""

    days: Ints
    """The split's calendar days, counted from 1970."""
    load: Floats
    """Each day's alerts for review, before any capacity."""
    capacity: float | None
    capacities: Floats
    """Ascending, from 0 to one that reaches every alert. The capacity in force is among them.

    It is empty where an engine counted rows, since their order in a day's queue is not known.
    """
    tally: Tally
    """At each of `capacities`."""
    costs: Costs | None
    """Likewise. None until costs are stated, and where they cannot be exact."""

    @property
    def peak(self) -> float:
        return int_if_whole(self.load.max())

    @property
    def mean(self) -> float:
        return int_if_whole(self.load.mean())

    @property
    def days_over(self) -> int:
        """The days with more alerts for review than the capacity."""
        if self.capacity is None:
            return 0
        return int(np.count_nonzero(self.load > self.capacity * (1 + ROUNDING)))

    @property
    def in_force(self) -> int:
        """An index of `capacities`. Without a capacity, that of the one which reaches every alert."""
        return len(self.capacities) - 1 if self.capacity is None else self._index_of(self.capacity)

    @property
    def cheapest(self) -> int | None:
        """The index of the smallest capacity with the least cost."""
        return None if self.costs is None else first_of_least(self.costs.total)

    @property
    def more_capacity(self) -> MoreCapacity | None:
        """For a round step up. None when every alert is reached."""
        if self.capacity is None or not self.days_over:
            return None
        return self.change_to(self._index_of(self.capacity + _step_up(self.capacity, self.peak)))

    def change_to(self, index: int) -> MoreCapacity:
        """From the capacity in force to the one at this index."""

        def change(values: Numbers) -> float:
            return int_if_whole(values[index] - values[self.in_force])

        saving = None if self.costs is None else 0 - change(self.costs.total)
        return MoreCapacity(change(self.capacities), change(self.tally.tp), change(self.tally.fp), saving)

    def _index_of(self, capacity: float) -> int:
        return int(np.searchsorted(self.capacities, capacity))


def has_review_load(split: Split) -> bool:
    return split.parts.has_reviews and split.days is not None


@visits_rows
def measure_review_load(point: OperatingPoint) -> ReviewLoad | None:
    """None without review bands or a capacity, and unless every alert for review has a time."""
    split = point.split
    dataset = split.dataset
    if not has_review_load(split) or dataset.times is None or dataset.hides_days:
        return None
    effective = split.effective
    score = effective.before_capacity
    is_alert = dataset.kept & reaches(score, point.cutoff)
    for_review = np.flatnonzero(is_alert if effective.is_automatic is None else is_alert & ~effective.is_automatic)
    if (dataset.times.instant[for_review] == NO_TIME).any():
        return None
    day = dataset.times.wall[for_review] // DAY
    weight = np.ones(len(for_review)) if dataset.weight is None else dataset.weight[for_review]

    days = _days_of(split.included & (dataset.times.instant != NO_TIME), dataset.times.wall)
    load = _sum_by_day(days, day, weight)
    if dataset.hides_cases:
        return ReviewLoad(days, load, None, np.zeros(0), split.row_sweep.tally(np.zeros(0)), None)

    # An automatic alert needs no capacity at all.
    capacity_needed = np.where(is_alert, 0.0, np.nan)
    capacity_needed[for_review] = _places_in_queue(score[for_review], day, weight)
    report_progress()
    sweep = _sweep_by_capacity(split, capacity_needed, point.settings)

    capacity = split.parts.review_capacity
    has_costs = point.settings.costs_are_stated and not _price_depends_on_capacity(point.settings)
    capacities = _capacities(capacity, float(load.max()))
    if has_costs:
        capacities = np.union1d(capacities, _cheapest_whole_capacity(sweep, point))
    tally = sweep.tally(_cutoff_of(capacities))
    return ReviewLoad(days, load, capacity, capacities, tally, point.cost_model.costs(tally) if has_costs else None)


def _places_in_queue(score: Floats, day: Ints, weight: Floats) -> Floats:
    """The weight of each alert and all that come before it on its day: highest score first, ties in file order."""
    order = np.lexsort((-score, day))
    places = np.empty(len(order))
    for start, stop in pairwise([*run_starts(day[order]), len(order)]):
        queue = order[start:stop]
        places[queue] = np.cumsum(weight[queue])
    return places


def _sweep_by_capacity(split: Split, capacity_needed: Floats, settings: Settings) -> Sweep:
    """An alert is flagged when the capacity reaches what it needs, so minus the capacity acts as a cutoff."""
    score = -capacity_needed
    inputs = replace(split.effective.inputs, parts=replace(split.parts, review_capacity=None))
    by_capacity = replace(split.effective, inputs=inputs, direction=Direction(), score=score, before_capacity=score)
    return split_under(split.bare, by_capacity, settings).sweep(settings.unit)


def _cutoff_of(capacities: Floats) -> Floats:
    return -capacities * (1 + ROUNDING)


def _days_of(rows: Mask, wall: Ints) -> Ints:
    day = wall[rows] // DAY
    first_day = day.min()
    days: Ints = np.flatnonzero(np.bincount(day - first_day)) + first_day
    return days


def _sum_by_day(days: Ints, day: Ints, weight: Floats) -> Floats:
    """Rows on other days than `days` are left out."""
    place = np.minimum(np.searchsorted(days, day), len(days) - 1)
    is_listed = days[place] == day
    return sum_by(place[is_listed], weight[is_listed], len(days))


def _price_depends_on_capacity(settings: Settings) -> bool:
    """A quiet window has the price of its highest flagged row, which can be another row at another capacity."""
    return settings.unit == "incidents" and bool(settings.quiet_window and settings.cost_fp_column)


def _capacities(in_force: float | None, peak: float) -> Floats:
    """Every whole number while they are few, and beyond that a spread of them."""
    enough = math.ceil(peak * (1 - ROUNDING))
    capacities: list[Numbers] = [np.arange(min(enough, _EVERY_CAPACITY_UP_TO) + 1)]
    if enough > _EVERY_CAPACITY_UP_TO:
        capacities.append(np.round(np.geomspace(_EVERY_CAPACITY_UP_TO, float(enough), _SPREAD_CAPACITIES)))
    if in_force is not None:
        capacities.append([in_force, in_force + _step_up(in_force, peak)])
    return np.unique(np.concatenate(capacities).astype(float))


def _step_up(capacity: float, peak: float) -> float:
    """A round number, about half of the capacity or more, unless fewer would reach every alert."""
    half = max(capacity / 2, 1)
    power_of_ten = 10.0 ** math.floor(math.log10(half))
    round_step = next(step * power_of_ten for step in _ROUND_STEPS if step * power_of_ten >= half)
    return min(round_step, max(math.ceil(peak * (1 - ROUNDING) - capacity), 0))


def _cheapest_whole_capacity(sweep: Sweep, point: OperatingPoint) -> Floats:
    """A cost falls only where one more positive is reached."""
    needed = -sweep.candidates.cutoff[~np.isnan(sweep.candidates.cutoff)]
    capacities = np.union1d([0.0], np.ceil(needed * (1 - ROUNDING)) + 0.0)
    cheapest = first_of_least(point.cost_model.costs(sweep.tally(_cutoff_of(capacities))).total)
    return capacities[cheapest : cheapest + 1]
