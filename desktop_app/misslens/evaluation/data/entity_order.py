"""Rows in the order in which each entity produced them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Ints, Mask, run_starts
from misslens.core.errors import InputError
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.grouping import Grouping

_LONGEST_CLOCK = 2.0**62


class RowsByEntity(NamedTuple):
    """All the rows, sorted by entity and then by time."""

    order: Ints
    bounds: Ints
    """The rows of the entity with a given code are `order[bounds[code] : bounds[code + 1]]`."""


def rows_in_time_order(clock: Ints) -> Ints:
    """The rows from earliest to latest, with ties in file order."""
    is_sorted = (clock[1:] >= clock[:-1]).all()
    if is_sorted:
        return np.arange(len(clock))
    return np.argsort(clock, kind="stable")


def sort_by_entity(clock: Ints, entities: Grouping | None) -> RowsByEntity:
    by_time = rows_in_time_order(clock)
    if entities is None:
        return RowsByEntity(by_time, bounds=np.array([0, len(by_time)]))
    row_counts = np.bincount(entities.codes, minlength=len(entities.values))
    order = by_time[np.argsort(entities.codes[by_time], kind="stable")]
    return RowsByEntity(order, bounds=np.append(0, np.cumsum(row_counts)))


@dataclass(frozen=True, eq=False)
class Series:
    """Some rows, entity after entity, each entity's in time order with ties in file order."""

    rows: Ints
    instant: Ints
    """The time of each of `rows`."""
    starts: Ints
    """Where each entity begins among them."""

    def clock(self, longest_gap: int) -> Ints:
        """Ascends across all the entities, so that one search serves them all.

        Two rows of one entity are at least `longest_gap` apart on it exactly when they are so in time.
        """
        gaps = np.empty_like(self.instant)
        np.subtract(self.instant[1:], self.instant[:-1], out=gaps[1:])
        np.minimum(gaps, longest_gap, out=gaps)
        gaps[self.starts] = 0
        if gaps.sum(dtype=float) > _LONGEST_CLOCK:
            raise InputError("That length of time is too long for so many entities.", "Shorten it.")
        clock: Ints = np.cumsum(gaps, out=gaps)
        return clock


@visits_rows
def series_of(members: Mask, instant: Ints, entities: Grouping | None) -> Series:
    """All three arguments are by source row."""
    rows = sort_by_entity(instant, entities).order
    if not members.all():
        rows = rows[members[rows]]
    entity_codes = np.zeros(len(rows), np.int8) if entities is None else entities.codes[rows]
    return Series(rows, instant[rows], starts=run_starts(entity_codes))
