"""An Ibis table that comes with its own connection, as the data of an analysis."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

import ibis
import pyarrow as pa
from ibis.expr import types as ir

from misslens.core.errors import Cancelled, InputError
from misslens.reading.warehouse.engine import Engine
from misslens.reading.warehouse.source import WarehouseSource
from misslens.reading.warehouse.waiting import awaited


@dataclass(frozen=True, eq=False)
class IbisEngine:
    """Runs each query as the table's own backend does."""

    name: str
    table: ir.Table
    cancel: Callable[[], object] | None = None
    """Stops the running query, from another thread. Not every connection can be used from two."""

    def reading(self) -> AbstractContextManager[object]:
        return nullcontext()

    def fetch(self, query: ir.Table) -> pa.Table:
        try:
            return query.to_pyarrow() if self.cancel is None else awaited(query.to_pyarrow, self.cancel)
        except (MemoryError, Cancelled):
            raise
        except Exception as error:
            reason = str(error).partition("\n")[0]
            raise InputError(f"{self.name} could not read the table ({reason}).") from error


def engine_of(table: ir.Table) -> Engine:
    try:
        backend = ibis.get_backend(table)
    except ibis.common.exceptions.IbisError:
        raise InputError("The Ibis table has no connection.", "Take it from one, with connection.table(…).") from None
    if backend.name == "pyspark":
        from misslens.reading.warehouse.spark import SparkEngine, frame_of

        return SparkEngine(frame_of(table))
    if backend.name == "postgres":
        from misslens.reading.warehouse.postgres import BoundEngine

        return BoundEngine(table)
    if backend.name == "duckdb":
        return IbisEngine("DuckDB", table, backend.con.interrupt)
    return IbisEngine(backend.name, table)


def ibis_source(table: ir.Table) -> WarehouseSource:
    is_stored = isinstance(table.op(), ibis.expr.operations.DatabaseTable)
    return WarehouseSource(engine_of(table), table.op().name if is_stored else "Ibis table")
