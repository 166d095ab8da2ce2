"""Holds out the same cases of an earlier file as of today's.

A random split goes by the order of the rows. Two draws would set different samples of the same cases against each
other, and show in one file the result of cases that the other holds out.
"""

from dataclasses import replace

import numpy as np

from misslens.analysis.change.earlier_loading import with_dataset
from misslens.core.arrays import NO_PARTNER, Ints, Mask
from misslens.core.row_work import visits_rows
from misslens.reading.loading import LoadedData


@visits_rows
def split_like(before: LoadedData, now: LoadedData, partners: Ints | None) -> LoadedData:
    """`before` itself, unless a case of both runs was drawn differently."""
    earlier_drawn = _drawn_rows(before)
    drawn = _drawn_rows(now)
    if partners is None or earlier_drawn is None or drawn is None:
        return before
    is_shared = partners != NO_PARTNER
    held_out = earlier_drawn.copy()
    held_out[partners[is_shared]] = drawn[is_shared]
    if np.array_equal(held_out, earlier_drawn):
        return before
    return with_dataset(before, replace(before.prepared.read, held_out=held_out))


def _drawn_rows(run: LoadedData) -> Mask | None:
    held_out = run.prepared.held_out
    return None if held_out is None or run.settings.held_out_share is None else held_out.members.rows
