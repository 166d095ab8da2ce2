"""Putting some cases in order: group after group, and by score within each."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask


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


def cluster_keys(cluster: Ints, members: Ints, grouped_by: GroupCodes | None) -> Ints:
    """A cluster that spans several groups is one in each."""
    if grouped_by is None:
        return cluster[members]
    keys: Ints = cluster[members].astype(np.int64) * grouped_by.groups + grouped_by.codes[members]
    return keys
