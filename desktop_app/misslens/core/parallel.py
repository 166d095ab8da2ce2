"""Work on arrays, shared among the processor's cores. NumPy releases the GIL while it sorts, gathers and adds."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import TypeVar

import numpy as np

from misslens.core.arrays import Array, Ints, blocks

First = TypeVar("First")
Second = TypeVar("Second")

FEWEST_ROWS = 200_000
"""Less work than this gains nothing from a thread."""


def both(first: Callable[[], First], second: Callable[[], Second], *, rows: int) -> tuple[First, Second]:
    """Calls two functions that visit so many `rows`, at once if those are many. Only the first may query a database.

    An error of the first comes before one of the second, and neither is left running.
    """
    if rows < FEWEST_ROWS:
        return first(), second()
    with ThreadPoolExecutor(max_workers=1) as pool:
        # The context carries the job's progress, so that the thread can be cancelled.
        pending = pool.submit(copy_context().run, second)
        return first(), pending.result()


def for_each_block(work: Callable[[slice], None], length: int) -> None:
    """Does the work on each of the `blocks` of an array, in no set order."""

    def work_through(some_blocks: list[slice]) -> None:
        for block in some_blocks:
            work(block)

    all_blocks = list(blocks(length))
    half = len(all_blocks) // 2
    both(partial(work_through, all_blocks[:half]), partial(work_through, all_blocks[half:]), rows=length)


def take(values: Array, positions: Ints) -> Array:
    """`values[positions]`, for positions that are scattered, so that most of the time goes in waiting for memory."""
    taken = np.empty(len(positions), values.dtype)

    def take_block(block: slice) -> None:
        taken[block] = values.take(positions[block])

    for_each_block(take_block, len(positions))
    return taken


def put(target: Array, positions: Ints, values: Array) -> None:
    """`target[positions] = values`, for scattered positions that all differ."""

    def put_block(block: slice) -> None:
        target[positions[block].astype(np.intp)] = values[block]

    for_each_block(put_block, len(positions))
