"""Putting some cases in order: group after group, and by score within each."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask

_MOST_BYTES_BY_RADIX = 2
"""NumPy sorts integers up to this size by radix, which is stable and quick."""
_BITS_OF_AN_INTEGER = 63


@dataclass(frozen=True, eq=False)
class GroupCodes:
    """Each case's group, as a number below `groups`."""

    codes: Ints
    groups: int


def select_by_group(members: Mask, grouped_by: GroupCodes | None) -> tuple[Ints | Mask, Ints]:
    """An index that picks the members group after group, and where each group begins and ends among them."""
    if grouped_by is None:
        return members, np.array([0, np.count_nonzero(members)])
    groups = grouped_by.groups
    if 2 * np.count_nonzero(members) < len(members):
        selection = np.flatnonzero(members)
        order, bounds = _order_by_code(grouped_by.codes[selection], groups)
        return selection[order], bounds
    # To sort the others to the end is quicker, and takes less memory, than to pick out so many members first.
    codes = grouped_by.codes.astype(np.min_scalar_type(groups))
    codes[~members] = groups
    order, bounds = _order_by_code(codes, groups)
    return order[: bounds[-1]], bounds


def _order_by_code(codes: Ints, groups: int) -> tuple[Ints, Ints]:
    """A stable order, and where in it each code from 0 to `groups` begins."""
    code_type = np.min_scalar_type(groups)
    codes = codes.astype(code_type, copy=False)
    order = np.argsort(codes, kind="stable")
    return order, codes.searchsorted(np.arange(groups + 1, dtype=code_type), sorter=order)


def sort_in_place(scores: Floats, bounds: Ints) -> None:
    for start, stop in pairwise(bounds.tolist()):
        scores[start:stop].sort()


def sort_with_selection(scores: Floats, selection: Ints | Mask, bounds: Ints) -> Ints:
    """Sorts each group's scores in place, and returns the selection in the same order."""
    indexes: Ints = np.flatnonzero(selection) if selection.dtype == bool else np.asarray(selection, np.int64)
    for start, stop in pairwise(bounds.tolist()):
        indexes[start:stop] = indexes[start:stop][np.argsort(scores[start:stop])]
        # Sorting again is quicker than gathering by that order.
        scores[start:stop].sort()
    return indexes


def sort_keys(keys: Ints, members: Ints) -> tuple[Ints, Ints]:
    """The stable order of the members' keys, which are not negative, and those keys in that order."""
    highest = int(keys.max(initial=0))
    of_members = keys.astype(np.min_scalar_type(highest), copy=False)[members]
    position_bits = len(members).bit_length()
    if of_members.itemsize <= _MOST_BYTES_BY_RADIX or highest.bit_length() + position_bits > _BITS_OF_AN_INTEGER:
        order = np.argsort(of_members, kind="stable")
        return order, of_members[order]
    # To sort each key with its position in one integer is several times quicker than a stable sort.
    packed = of_members.astype(np.int64)
    packed <<= position_bits
    packed |= np.arange(len(members))
    packed.sort()
    order = packed & ((1 << position_bits) - 1)
    packed >>= position_bits
    return order, packed
