"""Pairing the rows of two files by a key that may repeat."""

from typing import NamedTuple

import numpy as np

from misslens.core.arrays import NO_PARTNER, Ints, run_starts
from misslens.core.progress import report_progress


class RowPairing(NamedTuple):
    """Which row of a second file goes with each row of the first."""

    partner_rows: Ints
    """NO_PARTNER for a row that has none."""
    paired_by_order: int
    """How many rows had several possible partners, so that only their order among the repeats chose one."""


def occurrence_numbers(keys: Ints) -> Ints:
    """Numbers the repeats of each key: 0 for its first row, 1 for its second, and so on."""
    order, ordered = _in_order(keys)
    occurrences = np.empty(len(keys), np.int64)
    occurrences[order] = _places_in_runs(ordered)
    return occurrences


def pair_rows(keys: Ints, other_keys: Ints) -> RowPairing:
    """Pairs the first row that has a key with the other file's first row that has it, the second with its second."""
    # Sorted keys are looked up many times faster than keys in the file's order.
    order, ordered = _in_order(keys)
    report_progress()
    other_order, other_ordered = _in_order(other_keys)
    run_start = other_ordered.searchsorted(ordered, "left")
    run_end = other_ordered.searchsorted(ordered, "right")
    places = run_start + _places_in_runs(ordered)

    has_partner = places < run_end
    partner_rows = np.full(len(keys), NO_PARTNER)
    partner_rows[order[has_partner]] = other_order[places[has_partner]]
    had_several_partners = has_partner & (run_end - run_start > 1)
    return RowPairing(partner_rows, paired_by_order=int(np.count_nonzero(had_several_partners)))


def _in_order(keys: Ints) -> tuple[Ints, Ints]:
    """The rows and their keys, by key and then by row. A stable sort is slower, and only repeats need it."""
    order = np.argsort(keys)
    ordered = keys[order]
    if (ordered[1:] == ordered[:-1]).any():
        order = np.argsort(keys, kind="stable")
    return order, ordered


def _places_in_runs(ordered: Ints) -> Ints:
    starts = run_starts(ordered)
    return np.arange(len(ordered)) - np.repeat(starts, np.diff(starts, append=len(ordered)))
