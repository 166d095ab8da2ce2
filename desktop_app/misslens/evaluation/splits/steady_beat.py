"""Telling a series, whose rows come at a steady beat, from cases that come at random."""

import numpy as np

from misslens.core.times import NO_TIME
from misslens.evaluation.data.dataset import Dataset

BEAT_TOLERANCE = 0.1
"""The share of the beat by which a step may be off, as timers are."""
_ROWS_EXAMINED = 20_000
_FEWEST_STEPS = 10
_LEAST_SHARE_ON_BEAT = 0.5
_MOST_SHARE_AT_ONCE = 0.1


def steady_beat(dataset: Dataset) -> float | None:
    """The time between most of an entity's first rows. None if it varies, or many rows share a time."""
    if dataset.times is None or dataset.hides_cases:
        return None
    times = dataset.times.instant[:_ROWS_EXAMINED]
    entities = np.zeros(len(times), int) if dataset.entity is None else dataset.entity.codes[:_ROWS_EXAMINED]
    rows = np.flatnonzero(times != NO_TIME)
    rows = rows[np.lexsort((times[rows], entities[rows]))]
    is_same_entity = entities[rows[1:]] == entities[rows[:-1]]
    steps = np.diff(times[rows])[is_same_entity]
    if len(steps) < _FEWEST_STEPS or np.mean(steps == 0) > _MOST_SHARE_AT_ONCE:
        return None
    beat = float(np.median(steps))
    is_on_beat = np.abs(steps - beat) <= BEAT_TOLERANCE * beat
    return beat if is_on_beat.mean() >= _LEAST_SHARE_ON_BEAT else None
