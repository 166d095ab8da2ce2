"""The warm-up: the time after each entity's first row, in which a detector is still learning what is usual."""

from dataclasses import dataclass

import numpy as np

from misslens.core.arrays import Ints, Mask
from misslens.core.row_work import visits_rows
from misslens.core.times import NO_TIME
from misslens.evaluation.data.grouping import Grouping

_NEVER = np.iinfo(np.int64).max


@dataclass(frozen=True, eq=False)
class WarmUp:
    """When each entity began, whatever the other filters leave of it. Times are in microseconds."""

    first: Ints
    """By the entity's code, or a single time when all rows are one series."""
    length: int

    def covers(self, instant: Ints, entity_codes: Ints | None) -> Mask:
        """Which of these times lie within their entity's warm-up. A time at its very end does not."""
        first = self.first.min() if entity_codes is None else self.first[entity_codes]
        has_begun = (instant != NO_TIME) & (instant >= first)
        covered: Mask = has_begun & (instant - first < min(self.length, _NEVER))
        return covered


@visits_rows
def find_warm_up(instant: Ints, entities: Grouping | None, length: int) -> WarmUp:
    dated = np.where(instant == NO_TIME, _NEVER, instant)
    if entities is None:
        return WarmUp(np.array([dated.min(initial=_NEVER)]), length)
    first = np.full(len(entities.values), _NEVER)
    np.minimum.at(first, entities.codes, dated)
    return WarmUp(first, length)
