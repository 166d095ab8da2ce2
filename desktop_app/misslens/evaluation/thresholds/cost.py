"""What errors cost, and the exact cheapest threshold."""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import ROUNDING, Floats, int_if_whole, safe_divide
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.counts import Counts
from misslens.evaluation.data.ranking.ranked import RankedCases
from misslens.evaluation.data.tally import Numbers, Tally
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.thresholds.sweep import Sweep
from misslens.settings.policy_parts import PolicyParts
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import FLAG_NOTHING, Threshold


@dataclass(frozen=True)
class Cost:
    """What the errors of one matrix cost."""

    false_alarms: float
    misses: float
    reviews: float | None = None
    """None without review bands."""
    expected: Metric | None = field(default=None, compare=False, repr=False)
    """The total with its interval. None where nothing says how it varies, and for a group."""

    @property
    def total(self) -> float:
        return int_if_whole(self.false_alarms + self.misses + (self.reviews or 0))


class Costs(NamedTuple):
    """What the errors cost at each of several cutoffs, or in each of several groups."""

    false_alarms: Numbers
    misses: Numbers
    reviews: Numbers = None

    @property
    def total(self) -> Numbers:
        errors = self.false_alarms + self.misses
        return errors if self.reviews is None else errors + self.reviews

    def cost(self, index: int | None = None) -> Cost:
        """That of the only matrix, or of the one at this index."""
        parts = [int_if_whole(part if index is None else part[index]) for part in self if part is not None]
        return Cost(parts[0], parts[1], reviews=None if self.reviews is None else parts[2])


@dataclass(frozen=True)
class CostModel:
    """The cost settings, parsed: what turns a tally into money."""

    false_alarm: float = 1
    miss: float = 1
    """With per-case costs the tally carries the amounts, and these two multipliers are 1."""
    per_case: bool = False
    misses_differ: bool = False
    """Whether each miss has its own cost."""
    capacity: float | None = None
    """How many false alarms can be handled before each costs `overload_factor` times as much."""
    daily: bool = False
    """Whether the capacity is for each day."""
    overload_factor: float = 1
    stated: bool = False
    has_bands: bool = False
    """Whether the proposed policy has review bands, so that four counts do not say what it costs."""
    reviews_all: bool = False
    """Whether those bands leave no alert automatic, so that four counts say it after all."""
    review: float = 0
    """What each reviewed alert costs, under a policy with review bands."""

    @classmethod
    def from_settings(cls, settings: Settings) -> "CostModel":
        capacity, _, period = (settings.capacity or "").partition("/")
        per_case = bool(settings.cost_fp_column or settings.cost_fn_column)
        flat_prices = (settings.cost_fp, settings.cost_fn, settings.cost_review)
        return cls(
            false_alarm=1 if settings.cost_fp is None else settings.cost_fp,
            miss=1 if settings.cost_fn is None else settings.cost_fn,
            per_case=per_case,
            misses_differ=bool(settings.cost_fn_column),
            capacity=float(capacity) if capacity else None,
            daily=bool(period),
            overload_factor=settings.overload_factor,
            stated=per_case or any(price is not None for price in flat_prices),
            has_bands=settings.auto_threshold is not None or settings.cost_review is not None,
            reviews_all=PolicyParts.from_settings(settings).auto_threshold is FLAG_NOTHING,
            review=settings.cost_review or 0,
        )

    def costs(self, tally: Tally, *, overload: bool = True) -> Costs:
        """For a tally of arrays. Without `overload`, the costs of groups add up."""
        false_alarm_amount = tally.false_alarm_amount
        if overload and self.capacity is not None:
            surcharge = (self.overload_factor - 1) * self._amount_beyond(self.capacity, tally)
            false_alarm_amount = false_alarm_amount + surcharge
        reviews = None if tally.reviewed is None else self.review * tally.reviewed
        return Costs(self.false_alarm * false_alarm_amount, self.miss * tally.miss_amount, reviews)

    def cost(self, tally: Tally, *, overload: bool = True) -> Cost:
        """For the tally of one matrix."""
        return self.costs(tally, overload=overload).cost()

    def errors_and_cost(self, ranked: RankedCases, cell: str, cutoff: float) -> tuple[Numbers, Numbers]:
        """The misses ("fn") or the false alarms ("fp"), and what they cost with their reviews, before any overload."""
        tally = ranked.tally(cutoff)
        if cell == "fn":
            return tally.fn, self.miss * tally.miss_amount
        cost = self.false_alarm * tally.false_alarm_amount
        if ranked.automatic is not None:
            cost = cost + self.review * np.maximum(tally.fp - ranked.automatic.tally(cutoff).fp, 0)
        return tally.fp, cost

    def typed_cost(self, counts: Counts, *, overload: bool = True) -> Cost | None:
        """None when the cost depends on which cases the counts stand for."""
        if self.per_case or self.daily or (self.has_bands and not self.reviews_all):
            return None
        tally = Tally(None, *counts.cells, false_alarm_amount=counts.fp, miss_amount=counts.fn)
        if self.reviews_all:
            tally = replace(tally, false_alarm_amount=0, reviewed=counts.alerts)
        return self.cost(tally, overload=overload)

    def _amount_beyond(self, capacity: float, tally: Tally) -> Numbers:
        if self.daily:
            return tally.overload
        # Nothing says which false alarms come last, so each one past capacity is charged at their mean.
        mean_amount = np.nan_to_num(safe_divide(tally.false_alarm_amount, tally.fp))
        return np.maximum(tally.fp - capacity, 0) * mean_amount


@dataclass(frozen=True)
class CheapestThreshold:
    """The threshold of least cost."""

    cutoff: float
    threshold: Threshold
    total: float
    ratio_range: tuple[float, float] | None
    """The costs of a miss, in false alarms, over which it stays the cheapest. Only flat costs have one."""


def first_of_least(values: Floats) -> int:
    """The index of the first value that ties with the least."""
    least = values.min()
    return int(np.argmax(values <= least + abs(least) * ROUNDING))


@visits_rows
def cheapest_threshold(sweep: Sweep, cost_model: CostModel) -> CheapestThreshold:
    totals = cost_model.costs(sweep.candidates).total
    cheapest = first_of_least(totals)
    cutoff = float(sweep.candidates.cutoff[cheapest])
    has_flat_costs = not cost_model.per_case and cost_model.capacity is None and sweep.automatic is None
    return CheapestThreshold(
        cutoff=cutoff,
        threshold=sweep.threshold(cutoff),
        total=int_if_whole(totals[cheapest]),
        ratio_range=_ratio_range(sweep.candidates, cheapest) if has_flat_costs else None,
    )


def _ratio_range(candidates: Tally, cheapest: int) -> tuple[float, float]:
    """Between the ratio at which a stricter candidate breaks even and that at which a looser one does."""
    break_even = safe_divide(candidates.fp - candidates.fp[cheapest], candidates.tp - candidates.tp[cheapest])
    low = float(np.nanmax(break_even[:cheapest], initial=0.0))
    high = float(np.nanmin(break_even[cheapest + 1 :], initial=math.inf))
    # Adding zero turns −0 into 0.
    return low + 0.0, high
