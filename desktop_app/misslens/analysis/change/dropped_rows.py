"""Finds the earlier run's positives that have lost their score, or gone from what is otherwise the same data.

They are in neither run's list of newly missed cases, so a detector that crashed on them would seem no worse.
"""

import numpy as np

from misslens.analysis.change.same_rows import own_row_count
from misslens.core.arrays import NO_PARTNER, Ints, Mask
from misslens.core.row_work import visits_rows
from misslens.core.times import NO_TIME
from misslens.evaluation.change.dropped_cases import DroppedCases
from misslens.evaluation.change.shared_cases import SharedCases
from misslens.evaluation.data.dataset import POSITIVE
from misslens.evaluation.labels.cause_rules import counted_cases
from misslens.reading.loading import LoadedData
from misslens.review.identity.keys import first_ids

_MOST_IDS = 10_000
"""They are read at once, since the earlier file may be closed by the time a report asks."""


@visits_rows
def find_dropped(before: LoadedData, now: LoadedData, partners: Ints | None, shared: SharedCases) -> DroppedCases:
    unit = now.settings.unit
    cases = before.validation.sweep(unit).cases
    places = np.empty(0, np.int64)
    if partners is not None:
        is_lost = _cases_of(_lost_rows(before, now, partners), before, unit)
        places = np.flatnonzero(is_lost & cases.positive & ~np.isnan(cases.score))
        places = np.setdiff1d(places, shared.earlier_places)
    if cases.weight is not None:
        places = places[cases.weight[places] > 0]
    places = places[np.argsort(-cases.score[places], kind="stable")]
    weight = cases.weights(places)
    dropped = counted_cases(before.validation, unit).select(places)
    ascending_scores = cases.score[places[::-1]]
    return DroppedCases(ascending_scores, np.append(0, np.cumsum(weight)), first_ids(before, dropped, _MOST_IDS))


def _lost_rows(before: LoadedData, now: LoadedData, partners: Ints) -> Mask:
    """By the earlier run's row. One that is held out now, or no longer positive, is not lost."""
    is_shared = partners != NO_PARTNER
    own_rows = is_shared[: own_row_count(now)]
    is_same_data = 2 * np.count_nonzero(own_rows) > len(own_rows)
    is_lost = np.full(len(before.dataset), is_same_data)

    lacks_score = np.isnan(now.dataset.score) & (now.dataset.label == POSITIVE)
    if now.validation.members.rows is not None:
        lacks_score &= now.validation.members.rows
    is_lost[partners[is_shared]] = lacks_score[is_shared]
    return is_lost & ~_aged_out(before, now)


def _aged_out(before: LoadedData, now: LoadedData) -> Mask:
    """The rows that a window of time has moved past, as in a daily export of the last thirty days."""
    none = np.zeros(len(before.dataset), bool)
    if before.dataset.times is None or now.dataset.times is None:
        return none
    earlier_times = before.dataset.times.instant
    times = now.dataset.times.instant
    times = times[times != NO_TIME]
    if not len(times) or times.max() <= earlier_times.max():
        return none
    aged_out: Mask = (earlier_times != NO_TIME) & (earlier_times < times.min())
    return aged_out


def _cases_of(is_lost: Mask, run: LoadedData, unit: str) -> Mask:
    """An incident is lost with the last of its rows."""
    cases = run.validation.sweep(unit).cases
    are_lost: Mask = is_lost[cases.rows(np.arange(len(cases)))]
    incidents = run.validation.incidents_counted(unit)
    if incidents is not None:
        rows_left = incidents.spans.body.count(~is_lost & run.validation.evaluated, len(incidents.spans))
        are_lost[: len(incidents)] = rows_left[incidents.numbers] == 0
    return are_lost
