"""Which of the things that move a cost have changed by more than chance would move them.

Several are looked at, so each must pass a strict test. Only once the cost or the errors per case have clearly changed,
so that there is something to explain, is the 95% interval enough.
"""

import math
from collections.abc import Callable
from functools import cached_property
from statistics import NormalDist

from misslens.evaluation.change.outcome_differences import PER_THOUSAND, OutcomeDifferences, per_case
from misslens.evaluation.metrics.interval_arithmetic import independent_difference, times
from misslens.evaluation.metrics.intervals import ALPHA
from misslens.evaluation.metrics.significance import sure_sign
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.metrics.totals import Total, total_interval
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.thresholds.cost_parts import stake_of
from misslens.evaluation.thresholds.outcome import Outcome

# Two draws of one population may get a finding of any kind in 5% of runs, so each kind has only a part of that.
CLEAR_LEVEL = 0.025
"""For the change as a whole."""
_STRICT_LEVEL = 0.003
"""For each reason."""
_LEVEL_OF_CAUSES = 0.01
"""For all the causes together."""
_STRICT_Z = NormalDist().inv_cdf(1 - _STRICT_LEVEL / 2)


def differ_in_prevalence(first: Outcome, second: Outcome) -> bool:
    """Strictly, since a warning that is looked for in every result must be rare."""
    return bool(sure_sign(OutcomeDifferences(first, second)["prevalence"], _STRICT_LEVEL))


class SureChanges:
    """Each sign is that of a sure change's effect on the cost, or 0 where chance could explain it."""

    def __init__(
        self, before: OperatingPoint, now: OperatingPoint, differences: OutcomeDifferences, shared: float
    ) -> None:
        self._before = before
        self._now = now
        self._differences = differences
        self._shared = shared
        self._by_cost = now.settings.costs_are_stated
        name = "cost" if self._by_cost else "errors"
        self.total = differences[name]
        self.per_thousand = differences[name + PER_THOUSAND]
        # Large amounts can hide in the cost what is plain in the number of errors.
        rates = [self.per_thousand]
        if self._by_cost:
            rates.append(differences["errors_per_thousand"])
        self.is_clear = any(sure_sign(rate, CLEAR_LEVEL / len(rates)) for rate in rates)
        """Whether there is a change to explain, besides that of the volume."""
        self._level = ALPHA if self.is_clear else _STRICT_LEVEL

    def of_metric(self, name: str) -> int:
        """The sign of the metric's own change."""
        return sure_sign(self._differences[name], self._level)

    @cached_property
    def volume(self) -> int:
        growth = self._now.outcome.counts.total - self._before.outcome.counts.total
        if not growth:
            return 0
        cases = self._now.outcome.counts.total + self._before.outcome.counts.total
        unshared = max(abs(growth), cases - 2 * self._shared) / cases
        variance = unshared * (_variance_of_size(self._before) + _variance_of_size(self._now))
        if abs(growth) <= _STRICT_Z * math.sqrt(variance):
            return 0
        return 1 if growth > 0 else -1

    @cached_property
    def positives(self) -> int:
        """Of their share."""
        return self.of_metric("prevalence")

    @cached_property
    def amounts(self) -> set[int]:
        """Of the mean amount of a positive, and of a negative."""
        signs = set()
        if self._by_cost and self._now.settings.cost_fn_column:
            signs.add(self._sign_of(_amount_of_a_positive))
        if self._by_cost and self._now.settings.cost_fp_column:
            signs.add(self._sign_of(_amount_of_a_negative))
        return signs

    @cached_property
    def to_catch(self) -> set[int]:
        """Of the share of positives and of the amounts, each alone and both together."""
        signs = {self.positives, *self.amounts}
        if self._by_cost and self._now.settings.cost_fn_column:
            signs.add(self._sign_of(_at_stake_per_case))
        return signs

    def of_detector(self, cell: str) -> set[int]:
        """Of the rates behind its misses ("fn"), or behind its false alarms ("fp")."""
        if cell == "fn":
            names = ["recall", "value_recall"] if self._by_cost else ["recall"]
            return {-self.of_metric(name) for name in names}
        if self._now.settings.is_ranking:
            # How many negatives a search lists is its own choice.
            return {-self.of_metric("precision")}
        return {self.of_metric("false_positive_rate")}

    def level_among(self, candidates: int) -> float:
        """For each of so many causes."""
        return (ALPHA if self.is_clear else _LEVEL_OF_CAUSES) / candidates

    def _sign_of(self, measure: Callable[[OperatingPoint], Metric]) -> int:
        return sure_sign(independent_difference(measure(self._now), measure(self._before)), self._level)


def _variance_of_size(point: OperatingPoint) -> float:
    """Were clusters to arrive at random. At most this, since a cluster may have both classes."""
    sweep = point.sweep
    spread = sweep.spread(point.cutoff)
    if sweep.cases.cluster is None:
        return float(spread.positives.whole + spread.negatives.whole)
    return (math.sqrt(spread.positives.whole) + math.sqrt(spread.negatives.whole)) ** 2


def _at_stake_per_case(point: OperatingPoint) -> Metric:
    """What all the positives would cost as misses."""
    stake = stake_of(point.sweep)
    return per_case(_measured(Total(stake.total, stake.squares, stake.largest)), point.outcome)


def _amount_of_a_positive(point: OperatingPoint) -> Metric:
    sweep = point.sweep
    stake = stake_of(sweep)
    positives = sweep.positives.total
    if not stake.total:
        return Metric()
    variance = stake.squares
    if sweep.positives.are_counts:
        # Among independent cases, chance in their number does not move their mean.
        variance -= stake.total**2 / positives
    return times(_measured(Total(stake.total, max(variance, 0), stake.squares / stake.total)), 1 / positives)


def _amount_of_a_negative(point: OperatingPoint) -> Metric:
    sweep = point.sweep.bare
    all_flagged = sweep.tally(-math.inf)
    squares = sweep.amount_spread(-math.inf).negatives
    total = _measured(Total(all_flagged.false_alarm_amount, squares.flagged, squares.largest))
    return times(total, 1 / all_flagged.fp) if all_flagged.fp else Metric()


def _measured(total: Total) -> Metric:
    return Metric(float(total.value)).with_interval(total_interval(total))
