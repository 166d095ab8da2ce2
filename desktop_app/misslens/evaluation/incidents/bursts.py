"""Alerts that follow one another closely on one entity, which a person on call meets as one disturbance."""

from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.dataset import Dataset


class Bursts(NamedTuple):
    """An entry for each burst, by entity and then in time order."""

    first_row: Ints
    last_row: Ints
    size: Floats
    """The sum of its alerts' weights."""
    peak: Floats
    """Its highest oriented score, or NaN if none of its rows has one."""


@visits_rows
def find_bursts(dataset: Dataset, rows: Ints, weights: Floats, scores: Floats, *, longest_pause: int) -> Bursts:
    """`weights` and the oriented `scores` follow `rows`, which must have times. The pause is in microseconds."""
    assert dataset.times is not None and len(rows) > 0
    times = dataset.times.instant[rows]
    entities = np.zeros(len(rows), np.int8) if dataset.entity is None else dataset.entity.codes[rows]
    order = np.lexsort((times, entities))
    entities = entities[order]
    is_break = (np.diff(times[order]) > longest_pause) | (entities[1:] != entities[:-1])
    starts = np.append(0, np.flatnonzero(is_break) + 1)
    stops = np.append(starts[1:], len(rows))
    return Bursts(
        first_row=rows[order[starts]],
        last_row=rows[order[stops - 1]],
        size=np.add.reduceat(weights[order].astype(float), starts),
        peak=np.fmax.reduceat(scores[order], starts),
    )
