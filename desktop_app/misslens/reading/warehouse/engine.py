"""What the reduction asks of the engine that holds a table."""

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    import pyarrow as pa
    from ibis.expr import types as ir


class Engine(Protocol):
    """One table, and the way to run a query on it."""

    @property
    def name(self) -> str:
        """PostgreSQL, Spark or DuckDB."""

    @property
    def table(self) -> "ir.Table":
        """It may be unbound, since no expression is run but by `fetch`."""

    def reading(self) -> AbstractContextManager[object]:
        """Encloses the queries that should see one state of the table."""

    def fetch(self, query: "ir.Table") -> "pa.Table":
        """Runs a query over `table`. It shows progress, can be cancelled, and fails with an InputError."""
