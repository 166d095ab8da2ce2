"""Choosing a threshold by rule. Among equals, the one with the fewest alerts wins."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import ROUNDING, Floats, safe_divide
from misslens.core.errors import InputError
from misslens.core.formatting import format_amount, format_count, format_exact, format_percent
from misslens.core.parsing import parse_number
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.tally import Tally
from misslens.evaluation.thresholds.cost import CostModel, first_of_least
from misslens.evaluation.thresholds.sweep import Sweep
from misslens.settings.parsers import daily_amount, is_daily
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import FLAG_NOTHING, Threshold

DEFAULT_FOR_PROBABILITIES = 0.5

AlertsADay = Callable[[Floats], Floats | None]
"""At each of some cutoffs; None without times."""


class Choices(NamedTuple):
    """What a rule chooses among."""

    candidates: Tally
    """Strictest first."""
    positives: float
    negatives: float
    threshold_of: Callable[[float], Threshold]

    @classmethod
    def of(cls, sweep: Sweep) -> "Choices":
        return cls(sweep.candidates, sweep.positives.total, sweep.negatives.total, sweep.threshold)


class OutOfReachError(InputError):
    """No candidate meets the rule."""

    def __init__(self, cause: str, remedy: str = "", *, nearest: int = 0) -> None:
        super().__init__(cause, remedy)
        self.nearest = nearest
        """The index of the candidate that comes nearest."""


@dataclass(frozen=True)
class ThresholdRule:
    """A way to choose the threshold from the data."""

    description: str
    pick_candidate: Callable[[Choices], int]
    """Gives an index among the candidates, or refuses when none meets the rule."""
    goes_by_counts: bool = True
    """False for the least cost."""

    @visits_rows
    def choose(self, sweep: Sweep) -> Threshold:
        return sweep.threshold(float(sweep.candidates.cutoff[self.pick(Choices.of(sweep))]))

    def pick(self, choices: Choices) -> int:
        if not self.goes_by_counts:
            return self.pick_candidate(choices)
        if not choices.positives:
            raise OutOfReachError("There are no positives, so recall, precision and F1 cannot choose a threshold.")
        caught = choices.candidates.tp
        # Under review bands, some candidates only make an incident automatic, and catch no more than the last.
        return int(caught.searchsorted(caught[self.pick_candidate(choices)]))


def least_cost_rule(cost_model: CostModel) -> ThresholdRule:
    return ThresholdRule("least cost", partial(_least_cost, cost_model), goes_by_counts=False)


def threshold_rule_in(settings: Settings, alerts_a_day: AlertsADay | None = None) -> ThresholdRule | None:
    """The rule that the settings state. They state one at most. To choose by the day, it needs `alerts_a_day`."""
    if settings.choose == "cost":
        return least_cost_rule(CostModel.from_settings(settings))
    if settings.choose == "f1":
        return ThresholdRule("best F1", _best_f1)
    if settings.choose == "youden":
        return ThresholdRule("best Youden's J", _best_youden_j)
    if settings.min_recall is not None:
        description = f"the strictest threshold with recall of at least {format_percent(settings.min_recall)}"
        return ThresholdRule(description, partial(_recall_floor, settings.min_recall))
    if settings.min_precision is not None:
        description = f"the highest recall with precision of at least {format_percent(settings.min_precision)}"
        return ThresholdRule(description, partial(_precision_floor, settings.min_precision))
    if settings.min_specificity is not None:
        description = f"the highest recall with specificity of at least {format_percent(settings.min_specificity)}"
        return ThresholdRule(description, partial(_specificity_floor, settings.min_specificity))
    if settings.max_alerts is not None:
        return _budget_rule(settings.max_alerts, alerts_a_day)
    return None


def _budget_rule(budget: float | str, alerts_a_day: AlertsADay | None) -> ThresholdRule:
    if not isinstance(budget, str):
        description = f"the highest recall within {format_amount(budget)} alerts"
        return ThresholdRule(description, partial(_alert_budget, budget))
    if is_daily(budget):
        most_alerts = daily_amount(budget)
        description = f"the highest recall within {format_count(most_alerts, 'alert')} a day, on average"
        return ThresholdRule(description, partial(_daily_alert_budget, most_alerts, alerts_a_day))
    description = f"the highest recall that flags at most {budget} of the cases"
    return ThresholdRule(description, partial(_alert_rate_budget, parse_number(budget)))


def _least_cost(cost_model: CostModel, choices: Choices) -> int:
    return first_of_least(cost_model.costs(choices.candidates).total)


def _best_f1(choices: Choices) -> int:
    candidates = choices.candidates
    f1 = 2 * candidates.tp / (candidates.tp + candidates.fp + choices.positives)
    return first_of_least(-f1)


def _best_youden_j(choices: Choices) -> int:
    _refuse_without_negatives(choices)
    recall = choices.candidates.tp / choices.positives
    specificity = choices.candidates.tn / choices.negatives
    return first_of_least(-(recall + specificity))


def _recall_floor(floor: float, choices: Choices) -> int:
    recall = choices.candidates.tp / choices.positives
    meeting = np.flatnonzero(recall >= floor * (1 - ROUNDING))
    if not len(meeting):
        raise OutOfReachError(
            f"Recall of {format_percent(floor)} is out of reach: the best is {format_percent(recall[-1])}, "
            "because some positives cannot be flagged at any threshold.",
            "Lower --min-recall.",
            nearest=len(recall) - 1,
        )
    return int(meeting[0])


def _precision_floor(floor: float, choices: Choices) -> int:
    candidates = choices.candidates
    precision = np.nan_to_num(safe_divide(candidates.tp, candidates.tp + candidates.fp), nan=-1)
    meeting = np.flatnonzero(precision >= floor * (1 - ROUNDING))
    if len(meeting):
        return int(meeting[-1])
    most_precise = int(np.argmax(precision))
    threshold = choices.threshold_of(float(candidates.cutoff[most_precise]))
    if precision[most_precise] <= 0:
        offer = "no positive can be flagged at any threshold"
    else:
        place = "by the rules alone" if threshold is FLAG_NOTHING else f"at {format_exact(threshold)}"
        offer = f"the best is {format_percent(precision[most_precise])}, {place}"
    raise OutOfReachError(
        f"Precision of {format_percent(floor)} is out of reach: {offer}.",
        "Lower --min-precision.",
        nearest=most_precise,
    )


def _specificity_floor(floor: float, choices: Choices) -> int:
    _refuse_without_negatives(choices)
    specificity = choices.candidates.tn / (choices.candidates.tn + choices.candidates.fp)
    meeting = np.flatnonzero(specificity >= floor * (1 - ROUNDING))
    if not len(meeting):
        raise OutOfReachError(
            f"Specificity of {format_percent(floor)} is out of reach: "
            f"the rules alone leave {format_percent(specificity[0])}.",
            "Lower --min-specificity, or narrow --also-flag.",
        )
    return int(meeting[-1])


def _alert_budget(most_alerts: float, choices: Choices) -> int:
    return _loosest_within(most_alerts, choices.candidates.tp + choices.candidates.fp, "alerts")


def _alert_rate_budget(share: float, choices: Choices) -> int:
    return _alert_budget(share * (choices.positives + choices.negatives), choices)


def _daily_alert_budget(most_alerts: float, alerts_a_day: AlertsADay | None, choices: Choices) -> int:
    alerts = None if alerts_a_day is None else alerts_a_day(choices.candidates.cutoff)
    if alerts is None:
        raise InputError("An alert budget per day needs times, and no row has one.", "Check --time.")
    return _loosest_within(most_alerts, alerts, "alerts a day")


def _loosest_within(most_alerts: float, alerts: Floats, noun: str) -> int:
    meeting = np.flatnonzero(alerts <= most_alerts * (1 + ROUNDING))
    if not len(meeting):
        raise OutOfReachError(
            f"The alert budget is out of reach: the rules alone raise {format_amount(alerts[0])} {noun}.",
            "Raise --max-alerts, or narrow --also-flag.",
        )
    return int(meeting[-1])


def _refuse_without_negatives(choices: Choices) -> None:
    if not choices.negatives:
        raise OutOfReachError("There are no negatives, so specificity cannot choose a threshold.")


def default_threshold(sweep: Sweep) -> Threshold:
    """A half for probabilities. For other scores, the threshold that flags about as many cases as are positive."""
    if sweep.holds_probabilities:
        return DEFAULT_FOR_PROBABILITIES
    positives = sweep.positives.total
    just_under = sweep.loosest_where(lambda counts: counts.alerts <= positives)
    just_over = sweep.looser(just_under)
    nearer = min(just_under, just_over, key=lambda cutoff: abs(sweep.counts(cutoff).alerts - positives))
    return sweep.threshold(nearer)


def cutoff_for_count(sweep: Sweep, cell: str, wanted: float) -> float:
    """Gives at most `wanted` of an error, or at least `wanted` of a right call, at the least price in the other class.

    When no threshold gives that, the nearest does.
    """
    if cell == "fp":
        return sweep.loosest_where(lambda counts: counts.fp <= wanted * (1 + ROUNDING))
    if cell == "tn":
        attainable = min(wanted, sweep.negatives.total)
        return sweep.loosest_where(lambda counts: counts.tn >= attainable * (1 - ROUNDING))
    candidates = sweep.candidates
    if cell == "tp":
        index = bisect_left(candidates.tp, wanted * (1 - ROUNDING))
    else:
        index = bisect_left(candidates.fn, True, key=lambda misses: misses <= wanted * (1 + ROUNDING))
    return float(candidates.cutoff[min(index, len(candidates.cutoff) - 1)])
