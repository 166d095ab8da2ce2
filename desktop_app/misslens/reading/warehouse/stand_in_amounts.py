"""A few amounts that stand in for a group's many. Costs and their intervals rest only on what these keep."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints, safe_divide


class GroupAmounts(NamedTuple):
    """What the engine says of one cost column, for each group. NaN where its rows have no amount."""

    total: Floats
    squares: Floats
    least: Floats
    most: Floats


class StandIns(NamedTuple):
    """The rows that stand for the groups, with one element for each."""

    group: Ints
    stands_for: Ints
    amounts: dict[str, Floats]


class _Levels(NamedTuple):
    """In each group so many rows have the largest amount, one has a middling one, and all the others a low one."""

    largest_count: Ints
    largest: Floats
    middling: Floats
    low: Floats


def stand_ins(size: Ints, amounts: Mapping[str, GroupAmounts]) -> StandIns:
    """Each group keeps its size, and in each column its total, its sum of squares and its largest amount."""
    levels = {cell: _levels(size, of_cell) for cell, of_cell in amounts.items()}
    borders = [np.minimum(one.largest_count + further, size) for one in levels.values() for further in (0, 1)]
    ends = np.sort(np.column_stack([*borders, size]))
    lengths = np.diff(ends, prepend=0)
    group, piece = np.nonzero(lengths)
    by_cell = {}
    for cell, one in levels.items():
        past_largest = np.clip(ends[group, piece] - one.largest_count[group], 0, 2)
        by_cell[cell] = np.choose(past_largest, [one.largest[group], one.middling[group], one.low[group]])
    return StandIns(group, lengths[group, piece], by_cell)


def _levels(size: Ints, amounts: GroupAmounts) -> _Levels:
    """With as many at the largest as the variance allows, the others lie between the group's least and largest."""
    mean = amounts.total / size
    variance = np.maximum(amounts.squares / size - mean**2, 0)
    share = np.nan_to_num(safe_divide(variance, variance + (amounts.most - mean) ** 2))
    varies = amounts.least < amounts.most
    count = np.where(varies, np.clip((share * size).astype(np.int64), 1, size - 1), size)

    rest = size - count
    rest_mean = safe_divide(amounts.total - count * amounts.most, rest)
    rest_variance = np.maximum(safe_divide(amounts.squares - count * amounts.most**2, rest) - rest_mean**2, 0)
    shortfall = np.sqrt(np.nan_to_num(safe_divide(rest_variance, rest - 1)))
    low = np.clip(rest_mean - shortfall, amounts.least, amounts.most)
    middling = np.clip(rest * rest_mean - (rest - 1) * low, amounts.least, amounts.most)
    return _Levels(count, amounts.most, middling, low)
