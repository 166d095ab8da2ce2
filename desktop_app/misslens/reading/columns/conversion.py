"""What the quick scan needs to know of each kind of column."""

from collections.abc import Callable
from typing import Any, NamedTuple

from misslens.core.arrays import Array
from misslens.reading.engine.column_cache import Key


class Conversion(NamedTuple):
    """A way to read a column with one SQL expression, which marks any cell that needs the usual reader."""

    column: int
    sql: str
    succeeded: Callable[[Array], bool]
    """Whether the expression's result has no such mark."""
    cache_key: Key
    to_cached: Callable[[Array], Any]
    """Makes of the result what the usual reader would leave in the table's cache."""
