"""Trying a few holds and cool-downs at the threshold in force, with the rest of the policy as it is."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints, int_if_whole
from misslens.core.progress import report_progress
from misslens.core.row_work import visits_rows
from misslens.core.times import DAY, HOUR, MINUTE, SECOND
from misslens.evaluation.backtest.cooldown import paging_rows, series_of_alerts
from misslens.evaluation.backtest.pages import PageCount, count_paging_rows, flagged_rows
from misslens.evaluation.backtest.parts import scores_under
from misslens.evaluation.data.dataset import POSITIVE, Dataset
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.splits.split import Split

_ROUND_LENGTHS = (
    *(count * SECOND for count in (1, 2, 5, 10, 15, 30)),
    *(count * MINUTE for count in (1, 2, 5, 10, 15, 30)),
    *(count * HOUR for count in (1, 2, 4, 6, 12)),
    *(count * DAY for count in (1, 2, 3, 7, 14, 30, 60, 90, 180, 365, 730)),
)
_STEPS_HELD = (1, 3)
_STEPS_OF_COOLDOWN = (12, 48)
"""With a row every five minutes, holds of 5 and 15 minutes are tried, and cool-downs of 1 and 4 hours."""


class AlertRuleTrial(NamedTuple):
    """What one hold and one cool-down give. Both are in microseconds, with 0 for none."""

    hold: int
    cooldown: int
    pages: PageCount
    caught: float
    """The incidents caught in time or, without incidents, the positive rows that are flagged."""


class AlertRuleChoices:
    """The holds and cool-downs that suit a split's cadence, with the effective scores under each hold.

    It serves every threshold, hold and cool-down of policies with the same `key`.
    """

    @visits_rows
    def __init__(self, split: Split) -> None:
        step = _usual_step(split.dataset)
        self._holds = _round_lengths(step, _STEPS_HELD)
        self._cooldowns = _round_lengths(min(step, _longest_step(split.dataset)), _STEPS_OF_COOLDOWN)
        self._score_by_hold = {hold: _score_under_hold(split, hold) for hold in (0, *self._holds)}

    @staticmethod
    def key(split: Split) -> object:
        return split.bare, replace(split.parts, hold=0, cooldown=0)

    def pairs(self, split: Split) -> list[tuple[int, int]]:
        """Each hold with each cool-down, among them none and the split's own."""
        holds = _with_length_in_force(self._holds, split.parts.hold)
        cooldowns = _with_length_in_force(self._cooldowns, split.parts.cooldown)
        return [(hold, cooldown) for hold in holds for cooldown in cooldowns]

    @visits_rows
    def try_at(self, point: OperatingPoint) -> tuple[AlertRuleTrial, ...]:
        """In the order of `pairs`."""
        split = point.split
        trials: list[AlertRuleTrial] = []
        for hold in _with_length_in_force(self._holds, split.parts.hold):
            report_progress()
            score = split.effective.score if hold == split.parts.hold else self._score_by_hold[hold]
            trials += self._try_cooldowns(point, hold, flagged_rows(split.dataset, score, point.cutoff))
        return tuple(trials)

    def _try_cooldowns(self, point: OperatingPoint, hold: int, alerts: Ints) -> list[AlertRuleTrial]:
        split = point.split
        own_alerts = alerts[split.included[alerts]]
        every_alert = count_paging_rows(point, own_alerts, alert_delays=None, has_cooldown=False)
        if every_alert.incidents is None:
            alert_delays = None
            caught = _weigh_positives(split, own_alerts)
        else:
            alert_delays = every_alert.incidents.delays
            caught = every_alert.incidents.caught

        trials = [AlertRuleTrial(hold, 0, every_alert, caught)]
        series = series_of_alerts(split.dataset, alerts)
        for cooldown in _with_length_in_force(self._cooldowns, split.parts.cooldown)[1:]:
            rows = paging_rows(series, cooldown)
            pages = count_paging_rows(point, rows[split.included[rows]], alert_delays, has_cooldown=True)
            trials.append(AlertRuleTrial(hold, cooldown, pages, caught))
        return trials


def _score_under_hold(split: Split, hold: int) -> Floats:
    if hold == split.parts.hold:
        return split.effective.score
    return scores_under(split, replace(split.parts, hold=hold)).score


def _weigh_positives(split: Split, rows: Ints) -> float:
    dataset = split.dataset
    positives = rows[split.evaluated[rows] & (dataset.label[rows] == POSITIVE)]
    return len(positives) if dataset.weight is None else int_if_whole(dataset.weight[positives].sum())


def _usual_step(dataset: Dataset) -> int:
    """The median time from one of an entity's rows to its next."""
    series = dataset.series
    steps = np.diff(series.instant, prepend=series.instant[:1])
    steps[series.starts] = 0
    steps = steps[steps > 0]
    return int(np.median(steps)) if len(steps) else MINUTE


def _longest_step(dataset: Dataset) -> int:
    """A customer who pays once a week must not be offered a cool-down that outlasts the data."""
    instant = dataset.series.instant
    span = int(np.ptp(instant)) if len(instant) else 0
    return max(span // (2 * max(_STEPS_OF_COOLDOWN)), SECOND)


def _round_lengths(step: int, step_counts: tuple[int, int]) -> list[int]:
    """Two different lengths, each the round one that is nearest to so many steps."""
    fewer, more = step_counts
    shorter = _nearest(_ROUND_LENGTHS[:-1], fewer * step)
    longer = _nearest(_ROUND_LENGTHS[_ROUND_LENGTHS.index(shorter) + 1 :], more * step)
    return [shorter, longer]


def _nearest(lengths: tuple[int, ...], wanted: int) -> int:
    return min(lengths, key=lambda length: abs(math.log(length / wanted)))


def _with_length_in_force(lengths: list[int], in_force: int) -> list[int]:
    """None comes first. The length in force takes the place of the nearest, so that the table keeps its shape."""
    if not in_force:
        return [0, *lengths]
    replaced = _nearest(tuple(lengths), in_force)
    return [0, *(in_force if length == replaced else length for length in lengths)]
