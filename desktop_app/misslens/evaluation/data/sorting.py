"""Putting some cases in order: group after group, and by score within each."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from misslens.core.arrays import (
    Array,
    Floats,
    Ints,
    Mask,
    blocks,
    count_codes,
    expand_segments,
    first_at_least,
    positions_up_to,
    run_starts,
)
from misslens.core.parallel import both, for_each_block, take

_BITS_OF_AN_INTEGER = 63
_ALL_BUT_THE_SIGN = 2**_BITS_OF_AN_INTEGER - 1


@dataclass(frozen=True, eq=False)
class GroupCodes:
    """Each case's group, as a number below `groups`."""

    codes: Ints
    groups: int


def select_by_group(values: Array, members: Mask, grouped_by: GroupCodes | None) -> tuple[Array, Ints]:
    """The members' values group after group, and where each group begins and ends among them."""
    if grouped_by is None:
        selected = values[members]
        return selected, np.array([0, len(selected)])
    groups = grouped_by.groups
    bounds = np.append(0, np.cumsum(count_codes(grouped_by.codes[members], groups)))
    selected = np.empty(bounds[-1], values.dtype)
    next_free = bounds[:-1].copy()
    for block in blocks(len(values)):
        # NumPy sorts codes of one or two bytes by radix.
        codes = grouped_by.codes[block][members[block]].astype(np.min_scalar_type(groups))
        sizes = np.bincount(codes, minlength=groups)
        places = np.repeat(next_free - (np.cumsum(sizes) - sizes), sizes)
        places += np.arange(len(codes))
        selected[places] = values[block][members[block]][np.argsort(codes, kind="stable")]
        next_free += sizes
    return selected, bounds


def sort_in_place(values: Array, bounds: Ints) -> None:
    """Sorts each group. The values have no NaN."""
    half = int(bounds.searchsorted(len(values) // 2))
    later_rows = len(values) - int(bounds[half])
    both(partial(_sort_each, values, bounds[: half + 1]), partial(_sort_each, values, bounds[half:]), rows=later_rows)


def _sort_each(values: Array, bounds: Ints) -> None:
    for start, stop in pairwise(bounds.tolist()):
        values[start:stop].sort()


def sort_cases(scores: Floats, cases: Ints, bounds: Ints) -> Floats:
    """Puts each group of `cases`, which are positions in `scores`, in order of score. Returns their scores.

    To sort integers that hold a score's leading bits and then its case is several times quicker than `argsort`.
    """
    case_mask = (1 << len(scores).bit_length()) - 1
    packed = np.empty(len(cases), np.int64)

    def pack(block: slice) -> None:
        leading = _as_ordered_integers(scores.take(cases[block])) & ~case_mask
        packed[block] = leading | cases[block]

    for_each_block(pack, len(cases))
    sort_in_place(packed, bounds)
    np.bitwise_and(packed, case_mask, out=cases, casting="unsafe")
    ranked: Floats = take(scores, cases)

    # Scores that share their leading bits are still in the order of their cases.
    places = _runs_out_of_order(ranked, packed, case_mask, bounds)
    order = places[np.lexsort((ranked[places], bounds.searchsorted(places, "right")))]
    cases[places] = cases[order]
    ranked[places] = ranked[order]
    return ranked


def _as_ordered_integers(scores: Floats) -> Ints:
    """The bits of a float rise with its size, so those of a negative one are turned over."""
    bits = scores.astype(np.float64, copy=False).view(np.int64)
    ordered: Ints = bits ^ ((bits >> _BITS_OF_AN_INTEGER) & _ALL_BUT_THE_SIGN)
    return ordered


def _runs_out_of_order(ranked: Floats, packed: Ints, case_mask: int, bounds: Ints) -> Ints:
    """The places of the scores that their leading bits alone did not put in order."""
    drops = np.flatnonzero(ranked[1:] < ranked[:-1]) + 1
    groups = bounds.searchsorted(drops, "right") - 1
    is_inside = drops > bounds[groups]
    drops = drops[is_inside]
    groups = groups[is_inside]
    leading = packed[drops] & ~case_mask
    firsts = run_starts(leading, groups)
    start = first_at_least(packed, bounds[groups[firsts]], drops[firsts], leading[firsts])
    stop = first_at_least(packed, drops[firsts], bounds[groups[firsts] + 1], leading[firsts] + case_mask + 1)
    return expand_segments(start, stop)[1]


def sort_keys(keys: Ints) -> tuple[Ints, Ints]:
    """The stable order of keys that are not negative, and the keys in that order. An array of int64 is used up."""
    position_bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + position_bits > _BITS_OF_AN_INTEGER:
        order: Ints = np.argsort(keys, kind="stable")
        return order, keys[order]
    # To sort each key with its position in one integer is several times quicker than a stable sort.
    packed = keys.astype(np.int64, copy=False)
    order = positions_up_to(len(keys))
    packed <<= position_bits
    packed |= order
    packed.sort()
    np.bitwise_and(packed, (1 << position_bits) - 1, out=order, casting="unsafe")
    packed >>= position_bits
    return order, packed
