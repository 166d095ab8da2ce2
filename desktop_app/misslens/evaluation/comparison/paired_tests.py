"""Two detectors' decisions on the same cases: where they differ, and the intervals of what follows from that."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Mask
from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.policy_change import PolicyChange
from misslens.evaluation.comparison.chance import times, within
from misslens.evaluation.comparison.metric_differences import metric_differences
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.detector import NO_CUTOFF
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.evaluation.metrics.paired import Stakes, paired_gain
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.thresholds.expected_cost import why_rough
from misslens.evaluation.thresholds.sweep import Sweep


@dataclass(frozen=True)
class DiscordantCounts:
    """The cases of one class that only one detector flags, and the p-value of their imbalance."""

    only_first: float
    only_second: float
    p: float | None


class DiscordantCases(NamedTuple):
    """Which cases only one detector flags."""

    only_first: Mask
    only_second: Mask


def sweep_of(point: OperatingPoint) -> Sweep:
    return point.split.sweep(point.settings.unit)


@visits_rows
def find_discordant_cases(first: OperatingPoint, second: OperatingPoint) -> DiscordantCases:
    first_flags = sweep_of(first).cases.flagged(first.cutoff)
    second_flags = sweep_of(second).cases.flagged(second.cutoff)
    return DiscordantCases(only_first=first_flags & ~second_flags, only_second=second_flags & ~first_flags)


@visits_rows
def paired_differences(first: OperatingPoint, second: OperatingPoint) -> dict[str, Metric]:
    """The second's figure less the first's, at these thresholds: "tp", "fp", "cost" and the matrix's metrics."""
    gains = PolicyChange(first, second, is_pinned=True).count_gains(first.settings.unit)
    sweep = sweep_of(first)
    first_flags = sweep.cases.flagged(first.cutoff)
    second_flags = sweep_of(second).cases.flagged(second.cutoff)
    specs = {name: spec for name, spec in metric_specs(first.settings.beta).items() if not spec.needs_scores}
    differences = metric_differences(sweep, first_flags, second_flags, specs)
    differences |= with_rates("tp", gains.caught, first)
    false_alarms = _widened_for_bursts(times(gains.spared, -1), sweep.cases, first_flags, second_flags)
    differences |= with_rates("fp", false_alarms, first)
    differences["cost"] = times(gains.saving, -1)
    if sweep.cases.cost_fn is not None:
        differences["value_recall"] = _money_caught(sweep, first_flags, second_flags)
    return differences


def with_rates(figure: str, difference: Metric, first: OperatingPoint) -> dict[str, Metric]:
    """A difference, and the rates that are the same thing over a total, so that their intervals agree."""
    counts = first.outcome.counts
    totals = {}
    if figure == "tp":
        totals = {"recall": counts.positives}
    elif figure == "fp":
        totals = {"false_positive_rate": counts.negatives, "specificity": -counts.negatives}
    rates = {name: within(times(difference, 1 / total), 1) for name, total in totals.items() if total}
    return {figure: difference, **rates}


def _widened_for_bursts(difference: Metric, cases: Cases, first_flags: Mask, second_flags: Mask) -> Metric:
    """A burst of false alarms that one detector has in one cluster, the other could have in the next."""
    if cases.cluster is None or difference.low is None or difference.high is None:
        return difference
    differing = np.flatnonzero(~cases.positive & (first_flags != second_flags))
    gain = np.where(second_flags[differing], 1.0, -1.0)
    bursts = np.bincount(cases.cluster[differing], gain * cases.weights(differing))
    largest = float(np.abs(bursts).max(initial=0))
    wider = paired_gain(cases, differing, gain, Stakes(largest, largest))
    assert wider.low is not None and wider.high is not None
    return replace(difference, low=min(difference.low, wider.low), high=max(difference.high, wider.high))


def _money_caught(sweep: Sweep, first_flags: Mask, second_flags: Mask) -> Metric:
    cases = sweep.cases
    assert cases.cost_fn is not None
    at_stake = float(sweep.tally(NO_CUTOFF).miss_amount)
    if not at_stake:
        return Metric()
    differing = np.flatnonzero(cases.positive & (first_flags != second_flags))
    gain = np.where(second_flags[differing], 1, -1) * cases.cost_fn[differing]
    largest = sweep.positives.amount_squares(0).largest
    money = paired_gain(cases, differing, gain, Stakes(largest, largest))
    return within(times(replace(money, caveat=why_rough(sweep)), 1 / at_stake), 1)
