"""Judges whether the latest rows still lack labels: by the dates on which labels arrived, or else by a trend."""

from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Ints, Mask
from misslens.core.formatting import format_percent, format_percents
from misslens.core.row_work import visits_rows
from misslens.core.times import DAY, NO_TIME
from misslens.evaluation.data.dataset import NEGATIVE, POSITIVE, UNKNOWN, Dataset
from misslens.evaluation.data.label_delays import MATURE_SHARE, measure_delays
from misslens.evaluation.data.maturity import Maturity, Wait
from misslens.evaluation.data.thinned_rows import ThinnedRows
from misslens.evaluation.labels.falling_off import Fall, find_fall

_FEWEST_DATED_LABELS = 10
_CLASSES = {"positive": POSITIVE, "negative": NEGATIVE}
_LEAST_SHARE_TO_COME = 0.01
_FEWEST_LABELS_TO_COME = 3
"""The last label to arrive always seems to have only just made it."""
_LEAST_SHARE_LEFT = 0.1
_VISIBLE_SHARE_OF_SPAN = 0.75
"""Only the few oldest rows could show a delay longer than this share of the data's span."""
_LEAST_LOSS_OF_LABELS = 0.1
_LEAST_LOSS_OF_POSITIVES = 0.2
_LEAST_LOSS_OF_HARD_POSITIVES = 0.5
"""The rarer a kind of row, the more it moves for other reasons, and the further it must fall."""
_HARD_SHARE = 0.25
_MARGIN = 1.25
"""The last labels trickle in, so they take longer than a straight line says."""


class _Sign(NamedTuple):
    """A fall that suggests late labels, and its description."""

    sentence: str
    fall: Fall


@visits_rows
def maturity_by_arrivals(dataset: Dataset, clock: Ints, arrived: Ints, latest: int) -> Maturity:
    """Rows outside the time boundaries also show how long labels take, so leaving rows out changes no delay."""
    is_dated = (clock != NO_TIME) & (arrived != NO_TIME)
    if dataset.matching is not None:
        is_dated &= dataset.matching
    delays = {}
    for name, label in _CLASSES.items():
        rows = np.flatnonzero(is_dated & (dataset.label == label))
        if len(rows) >= _FEWEST_DATED_LABELS and not _came_in_one_go(clock[rows], arrived[rows]):
            # A label that is dated by its day alone seems to precede a row of that day.
            delays[name] = measure_delays(np.maximum(arrived[rows] - clock[rows], 0), latest - clock[rows])
    if not delays:
        return Maturity()

    slowest = max(delays, key=lambda name: delays[name].within(MATURE_SHARE))
    needed = delays[slowest].within(MATURE_SHARE)
    may_take_longer = bool(needed > _VISIBLE_SHARE_OF_SPAN * (latest - clock[is_dated].min()))
    ages = _ages(dataset, clock, latest)
    if not (ages < needed).any():
        return Maturity(delays, may_take_longer)
    to_come = 1 - delays[slowest].share_arrived(ages).mean()
    is_few = to_come * delays[slowest].labels < _FEWEST_LABELS_TO_COME * (1 - to_come)
    if is_few or to_come < _LEAST_SHARE_TO_COME:
        return Maturity(delays, may_take_longer)
    degree = "At least" if may_take_longer else "About"
    sign = f"{degree} {min(to_come, 0.99):.0%} of the {slowest} labels have yet to arrive."
    return Maturity(delays, may_take_longer, sign, _usable_wait(needed, dataset, ages, latest))


def _came_in_one_go(times: Ints, arrived: Ints) -> bool:
    """Labels that follow their rows are spread at least as widely. Those of one sitting say nothing of delays."""
    return bool(2 * arrived.std() < times.std())


@visits_rows
def maturity_by_trend(dataset: Dataset, clock: Ints, latest: int, *, lists_positives: bool) -> Maturity:
    """`lists_positives`: a row whose label has not arrived counts as negative."""
    if dataset.hides_cases and dataset.times is not None:
        # Counted rows are known only by their day, and the whole rows must not seem to come after them.
        clock = np.where(clock == NO_TIME, clock, clock - dataset.times.wall % DAY)
    sign = _find_sign(dataset, clock, lists_positives=lists_positives)
    if sign is None:
        return Maturity()
    ages = _ages(dataset, clock, latest)
    youngest = int(ages.min())
    needed = youngest + _MARGIN * (latest - sign.fall.start - youngest)
    return Maturity(sign=sign.sentence, wait=_usable_wait(needed, dataset, ages, latest))


@visits_rows
def falls_off_in_file_order(dataset: Dataset, *, lists_positives: bool) -> bool:
    """Whether the times are worth reading. A file can begin with its oldest row or with its latest."""
    if _find_sign(dataset, None, lists_positives=lists_positives):
        return True
    return _find_sign(dataset, -np.arange(len(dataset)), lists_positives=lists_positives) is not None


def _find_sign(dataset: Dataset, clock: Ints | None, *, lists_positives: bool) -> _Sign | None:
    rows = dataset.kept & ~np.isnan(dataset.score)
    if clock is not None:
        rows &= clock != NO_TIME
    labelled = rows & (dataset.label != UNKNOWN)
    with_label = ThinnedRows.of(labelled, dataset.counted)
    without_label = ThinnedRows.of(rows & ~labelled, dataset.counted)
    fall = find_fall(with_label, without_label, clock, _LEAST_LOSS_OF_LABELS)
    if fall is not None:
        before, at_end = (format_percent(1 - share) for share in (fall.share_before, fall.share_at_end))
        return _Sign(f"The share of rows without a label climbs from {before} to {at_end} towards the end.", fall)
    return _find_fall_of_positives(dataset, labelled, clock) if lists_positives else None


def _find_fall_of_positives(dataset: Dataset, labelled: Mask, clock: Ints | None) -> _Sign | None:
    """An alert is labelled at once and a miss only when it does harm, so the hard positives show a fall first."""
    positive = labelled & (dataset.label == POSITIVE)
    if not positive.any():
        return None
    negatives = ThinnedRows.of(labelled & ~positive, dataset.counted)
    suspicion = dataset.score[positive] * (-1 if dataset.detector.lower_is_positive else 1)
    hard = positive.copy()
    hard[positive] = suspicion <= np.quantile(suspicion, _HARD_SHARE, method="lower")

    fall_of_all = find_fall(ThinnedRows.of(positive), negatives, clock, _LEAST_LOSS_OF_POSITIVES)
    fall_of_hard = find_fall(ThinnedRows.of(hard), negatives, clock, _LEAST_LOSS_OF_HARD_POSITIVES)
    if fall_of_all is not None:
        before, at_end = format_percents(fall_of_all.share_before, fall_of_all.share_at_end)
        return _Sign(f"Prevalence falls from {before} to {at_end} towards the end.", fall_of_hard or fall_of_all)
    if fall_of_hard is not None:
        return _Sign("The positives that score least suspicious grow scarce towards the end.", fall_of_hard)
    return None


def _ages(dataset: Dataset, clock: Ints, latest: int) -> Ints:
    """Of some of the rows that count."""
    ages: Ints = latest - clock[ThinnedRows.of(dataset.kept & (clock != NO_TIME), dataset.counted).rows]
    return ages


def _usable_wait(needed: float, dataset: Dataset, ages: Ints, latest: int) -> Wait | None:
    """None if it would leave hardly a row, or none to hold out."""
    wait = Wait.at_least(needed)
    if dataset.held_out_from is not None and latest - wait.microseconds < dataset.held_out_from:
        return None
    return wait if np.mean(ages >= wait.microseconds) >= _LEAST_SHARE_LEFT else None
