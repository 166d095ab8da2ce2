"""Array types, comparisons that allow for precision, and the operations on segments of an array that NumPy lacks.

A segment is the range `start:stop` of an array. Many segments are given at once, as an array of starts and an array
of stops.
"""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

NO_PARTNER = -1
"""In an array that has, for each row of one table, its row in another."""
HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
"""Scatters integers. It is odd, so that multiplying by it loses no bits."""

ROUNDING = 1e-12
"""Sums this close, relative to their size, are equal: 3 × 0.1 ties with 0.3, and ten weights of 0.1 fit into 1."""

_BLOCK = 2**17
"""So many floats take a megabyte."""
_FEW_SEGMENTS = 100
"""Up to this many segments, searching each in turn is quicker than bisecting all of them together."""


def blocks(length: int) -> Iterator[slice]:
    """Work that is done block by block stays in the processor's cache, and needs no long temporary arrays."""
    return (slice(start, start + _BLOCK) for start in range(0, length, _BLOCK))


def positions_up_to(length: int) -> Ints:
    """As `np.arange`, in half the memory where that leaves room to add two of them."""
    return np.arange(length, dtype=np.int32 if length < 2**30 else np.int64)


def count_codes(codes: Ints, groups: int | None = None, stands_for: Ints | None = None) -> Ints:
    """As `np.bincount`, which would first copy all the codes into wide integers. Each may stand for many."""
    if groups is None:
        groups = int(codes.max(initial=0)) + 1
    if stands_for is not None:
        return np.bincount(codes, stands_for, groups).astype(np.int64)
    if groups > _BLOCK:
        return np.bincount(codes, minlength=groups)
    counts = np.zeros(groups, np.int64)
    for block in blocks(len(codes)):
        counts += np.bincount(codes[block], minlength=groups)
    return counts


def sum_by(codes: Ints, values: Array | None, groups: int = 0) -> Floats:
    """The total of each code's values, or else its count. NumPy alone would give integers where there are none."""
    return np.bincount(codes, values, groups).astype(float, copy=False)


def first_at_least(values: Array, start: Ints, stop: Ints, target: Any) -> Ints:
    """In each ascending segment, the first position whose value reaches `target`, or `stop` if none does.

    `target` is one value for all the segments, or an array with one value for each.
    """
    if len(start) <= _FEW_SEGMENTS and np.ndim(target) == 0:
        return _search_each_segment(values, start, stop, target)
    return _bisect_all_segments(values, start, stop, target)


def _search_each_segment(values: Array, start: Ints, stop: Ints, target: Any) -> Ints:
    positions = [low + values[low:high].searchsorted(target) for low, high in zip(start, stop, strict=True)]
    return np.array(positions, np.int64)


def _bisect_all_segments(values: Array, start: Ints, stop: Ints, target: Any) -> Ints:
    low = start.astype(np.int64)
    high = stop.astype(np.int64)
    last_position = len(values) - 1
    searching = low < high
    while searching.any():
        middle = (low + high) >> 1
        # The middle of a segment whose search has ended can lie past the last value.
        reached = values[np.minimum(middle, last_position)] >= target
        high = np.where(searching & reached, middle, high)
        low = np.where(searching & ~reached, middle + 1, low)
        searching = low < high
    return low


def expand_segments(start: Ints, stop: Ints) -> tuple[Ints, Ints]:
    """Lists the segments end to end. Returns each element's segment number, and its position in the array."""
    lengths = stop - start
    segment_numbers = np.repeat(np.arange(len(start)), lengths)
    start_in_list = np.cumsum(lengths) - lengths
    shift = start - start_in_list
    positions = np.arange(len(segment_numbers)) + shift[segment_numbers]
    return segment_numbers, positions


def run_starts(*columns: Array) -> Ints:
    """The first position, and each one at which the value of any column changes."""
    is_start = np.zeros(len(columns[0]), bool)
    is_start[:1] = True
    for column in columns:
        is_start[1:] |= column[1:] != column[:-1]
    return np.flatnonzero(is_start)


def sums_from(values: Array) -> Floats:
    """Element i is the sum of `values[i:]`. The result is one longer than `values`, and ends in 0."""
    sums = np.zeros(len(values) + 1)
    np.cumsum(values[::-1], out=sums[:-1][::-1])
    return sums


def totals_before(values: Floats, bounds: Ints) -> Floats:
    """For each segment between two `bounds`: the sum of the values before each position, and then that of them all."""
    totals = np.zeros(len(values) + len(bounds) - 1)
    for segment, (start, stop) in enumerate(pairwise(bounds.tolist())):
        np.cumsum(values[start:stop], out=totals[start + segment + 1 : stop + segment + 1])
    return totals


def totals_from(values: Array, bounds: Ints) -> Array:
    """For each segment between two `bounds`: the sum of the values from each position on, and then 0.

    Unsigned integers give such integers too, where that takes half the memory of floats.
    """
    are_small_counts = values.dtype.kind == "u" and values.sum(dtype=np.uint64) < 2**32
    totals = np.zeros(len(values) + len(bounds) - 1, np.uint32 if are_small_counts else float)
    for segment, (start, stop) in enumerate(pairwise(bounds.tolist())):
        backwards = totals[start + segment : stop + segment][::-1]
        backwards[:] = values[start:stop][::-1]
        backwards.cumsum(out=backwards, dtype=totals.dtype)
    return totals


def reaches(scores: Floats, cutoff: float) -> Mask:
    """Whether each score is at least the cutoff, in the scores' own precision. NaN reaches none."""
    is_reached: Mask = scores >= scores.dtype.type(cutoff)
    return is_reached


def safe_divide(numerator: Any, denominator: Any) -> Floats:
    """Divides scalars or arrays, giving NaN where the denominator is 0."""
    if isinstance(numerator, float) and isinstance(denominator, float):
        # A frame of a drag divides a hundred single numbers, and arrays take ten times as long.
        return np.asarray(numerator / denominator if denominator else np.nan)
    numerator = np.asarray(numerator, float)
    denominator = np.asarray(denominator, float)
    quotient = np.full(np.broadcast(numerator, denominator).shape, np.nan)
    np.divide(numerator, denominator, out=quotient, where=denominator != 0)
    return quotient


def take_optional(values: Array | None, selection: Any) -> Array | None:
    """`values[selection]`, for an array that may be absent."""
    if values is None:
        return None
    selected: Array = values[selection]
    return selected


def int_if_whole(value: float) -> float:
    """An int when the value is whole, so that counts print and serialise as counts."""
    if float(value).is_integer():
        return int(value)
    return float(value)


def difference_of(first: float, second: float) -> float:
    """The second less the first. Sums that differ only by their rounding are equal."""
    if math.isclose(first, second, rel_tol=ROUNDING):
        return 0
    return int_if_whole(second - first)
