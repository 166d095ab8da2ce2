"""Two detectors' decisions on the same cases: where they differ, and the intervals of what follows from that."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Mask
from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.at_stake import ChangedFlags, Moves, Scope, stakes_of_cases
from misslens.evaluation.backtest.policy_change import PolicyChange
from misslens.evaluation.comparison.metric_differences import metric_differences
from misslens.evaluation.data.detector import NO_CUTOFF
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.evaluation.metrics.interval_arithmetic import times, within
from misslens.evaluation.metrics.paired import paired_gain
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.thresholds.cost import CostModel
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


@visits_rows
def find_discordant_cases(first: OperatingPoint, second: OperatingPoint) -> DiscordantCases:
    first_flags = first.sweep.cases.flagged(first.cutoff)
    second_flags = second.sweep.cases.flagged(second.cutoff)
    return DiscordantCases(only_first=first_flags & ~second_flags, only_second=second_flags & ~first_flags)


@visits_rows
def paired_differences(first: OperatingPoint, second: OperatingPoint) -> dict[str, Metric]:
    """The second's figure less the first's, at these thresholds: "tp", "fp", "cost" and the matrix's metrics."""
    gains = PolicyChange(first, second, is_pinned=True).count_gains(first.settings.unit)
    sweep = first.sweep
    first_flags = sweep.cases.flagged(first.cutoff)
    second_flags = second.sweep.cases.flagged(second.cutoff)
    specs = {name: spec for name, spec in metric_specs(first.settings.beta).items() if not spec.needs_scores}
    differences = metric_differences(sweep, first_flags, second_flags, specs)
    differences |= with_rates("tp", gains.caught, first)
    differences |= with_rates("fp", times(gains.spared, -1), first)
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


def _money_caught(sweep: Sweep, first_flags: Mask, second_flags: Mask) -> Metric:
    cases = sweep.cases
    assert cases.cost_fn is not None
    at_stake = float(sweep.tally(NO_CUTOFF).miss_amount)
    if not at_stake:
        return Metric()
    changed = ChangedFlags(np.flatnonzero(second_flags & ~first_flags), np.flatnonzero(first_flags & ~second_flags))
    scope = Scope(sweep, CostModel(false_alarm=0, miss=1), Moves(adds=True, drops=True))
    differing = np.flatnonzero(cases.positive & (first_flags != second_flags))
    gain = np.where(second_flags[differing], 1, -1) * cases.cost_fn[differing]
    money = paired_gain(cases, differing, gain, stakes_of_cases(scope, cases, changed, has_bands=False).saving)
    return within(times(replace(money, caveat=why_rough(sweep)), 1 / at_stake), 1)
