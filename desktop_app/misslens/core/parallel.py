"""Work on arrays, shared among the processor's cores. NumPy releases the GIL while it sorts, gathers and adds."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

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
