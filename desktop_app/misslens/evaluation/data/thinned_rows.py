"""An even share of some rows, for a sign that need not be looked for in all of them."""

from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Ints, Mask
from misslens.evaluation.data.counted_rows import CountedRows

_MOST_ROWS_LOOKED_AT = 100_000


class ThinnedRows(NamedTuple):
    """Evenly spaced rows, each of which stands for `step` of them."""

    rows: Ints
    step: int

    @classmethod
    def of(cls, members: Mask, counted: CountedRows | None = None) -> "ThinnedRows":
        """A row that an engine counted comes as often as the rows that it stands for would."""
        rows = np.flatnonzero(members)
        if counted is None or not len(rows):
            step = 1 + len(rows) // _MOST_ROWS_LOOKED_AT
            return cls(rows[::step], step)
        ends = np.cumsum(counted.stands_for[rows])
        step = 1 + int(ends[-1]) // _MOST_ROWS_LOOKED_AT
        return cls(rows[ends.searchsorted(np.arange(0, ends[-1], step), "right")], step)

    def times(self, clock: Ints | None) -> Ints:
        return self.rows if clock is None else clock[self.rows]
