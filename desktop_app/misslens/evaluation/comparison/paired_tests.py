"""Two detectors' decisions on the same cases: where they differ, and the intervals of what follows from that."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask, difference_of, reaches
from misslens.core.row_work import visits_rows
from misslens.evaluation.comparison.chance import moved_to, times, within
from misslens.evaluation.comparison.metric_differences import metric_differences
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.evaluation.metrics.paired import Stakes, paired_gain
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.splits.operating_point import OperatingPoint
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
    sweep = sweep_of(first)
    cases = sweep.cases
    first_flags = cases.flagged(first.cutoff)
    second_flags = sweep_of(second).cases.flagged(second.cutoff)
    differing = np.flatnonzero(first_flags != second_flags)
    more_flags = np.where(second_flags[differing], 1.0, -1.0)
    is_positive = cases.positive[differing]

    def of_class(members: Mask, amounts: Floats | float, at_stake: float) -> Metric:
        return paired_gain(cases, differing[members], (more_flags * amounts)[members], Stakes(at_stake, at_stake))

    differences = {
        "tp": of_class(is_positive, 1, max(sweep.positives.weight_squares(0).largest, 1)),
        "fp": of_class(~is_positive, 1, _heaviest_negative(cases)),
        "cost": _cost_difference(first, second, differing),
    }
    specs = {name: spec for name, spec in metric_specs(first.settings.beta).items() if not spec.needs_scores}
    differences |= metric_differences(sweep, first_flags, second_flags, specs)
    # These are a count over a total that the two share, so their intervals must say the same as the count's.
    for name, count, total in (
        ("recall", "tp", sweep.positives.total),
        ("value_recall", "tp", sweep.positives.total),
        ("specificity", "fp", -sweep.negatives.total),
        ("false_positive_rate", "fp", sweep.negatives.total),
    ):
        if total:
            differences[name] = within(times(differences[count], 1 / total), 1)
    if cases.cost_fn is not None:
        differences.pop("value_recall", None)
        if at_stake := sweep.tally(np.nan).miss_amount:
            money = of_class(is_positive, cases.cost_fn[differing], sweep.positives.amount_squares(0).largest)
            differences["value_recall"] = within(times(money, 1 / at_stake), 1)
    return differences


def _heaviest_negative(cases: Cases) -> float:
    if not cases.is_sample or cases.weight is None:
        return 1
    return float(cases.weight.max(where=~cases.positive, initial=0))


def _cost_difference(first: OperatingPoint, second: OperatingPoint, differing: Ints) -> Metric:
    sweep = sweep_of(first)
    cases = sweep.cases
    if cases.automatic_score is not None:
        first_automatic, second_automatic = (
            reaches(sweep_of(point).cases.unreviewed_score, point.cutoff) for point in (first, second)
        )
        differing = np.union1d(differing, np.flatnonzero(first_automatic != second_automatic))
    totals = [point.cost_model.cost(sweep_of(point).tally(point.cutoff)).total for point in (first, second)]
    model = first.cost_model
    if model.capacity is not None:
        # No one case bears an overload, so each false alarm is taken at its dearest.
        model = replace(model, false_alarm=model.false_alarm * max(model.overload_factor, 1))
        first, second = (replace(point, cost_model=model) for point in (first, second))
    false_alarm = model.false_alarm * _heaviest_negative(cases)
    if cases.cost_fp is not None:
        false_alarm *= float(cases.cost_fp.mean(where=~cases.positive)) if sweep.negatives.total else 0
    at_stake = max(model.miss * sweep.positives.amount_squares(0).largest, false_alarm, model.review)
    more_cost = cost_of_each(second, differing) - cost_of_each(first, differing)
    difference = paired_gain(cases, differing, more_cost, Stakes(at_stake, at_stake))
    return moved_to(difference, difference_of(*totals))


def cost_of_each(point: OperatingPoint, places: Ints) -> Floats:
    """What these cases cost before their weight: as a miss, as a false alarm, or as an alert that is reviewed."""
    cases = sweep_of(point).cases
    model = point.cost_model
    positive = cases.positive[places]
    flagged = reaches(cases.score[places], point.cutoff)
    automatic = reaches(cases.unreviewed_score[places], point.cutoff)
    miss_cost = model.miss * (1 if cases.cost_fn is None else cases.cost_fn[places])
    false_alarm_cost = model.false_alarm * (1 if cases.cost_fp is None else cases.cost_fp[places])
    outcomes = [positive & ~flagged, ~positive & automatic, flagged & ~automatic]
    return np.select(outcomes, [miss_cost, false_alarm_cost, model.review]).astype(float)
