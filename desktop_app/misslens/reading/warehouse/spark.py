"""Runs the reduction's queries in the analyst's Spark session.

Ibis only writes them. Its own connection would change the session's time zone, and round long ids on fetching.
"""

import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

import ibis
import pyarrow as pa
from ibis.backends.pyspark.datatypes import PySparkType
from ibis.expr import datatypes as dt
from ibis.expr import types as ir
from pyspark.sql import DataFrame, SparkSession, types

from misslens.core.errors import Cancelled, InputError
from misslens.core.formatting import quoted
from misslens.reading.warehouse.waiting import awaited

_OLDEST_VERSION = 4


class _JobTags(NamedTuple):
    """How to mark the jobs that this thread starts, and how to stop the marked ones."""

    add: Callable[[str], object]
    cancel: Callable[[str], object]


class SparkEngine:
    """A DataFrame, which is a temporary view while it is read."""

    name = "Spark"

    def __init__(self, frame: DataFrame) -> None:
        _check_is_readable(frame)
        self._frame = frame
        self._session: SparkSession = frame.sparkSession
        self._tags = _job_tags(self._session)
        self._view = f"misslens_{uuid.uuid4().hex}"
        self.table = ibis.table(_schema_of(frame), name=self._view)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Spark has no snapshot. The reduction notices by its totals if the table changes."""
        with _plain_errors():
            self._frame.createOrReplaceTempView(self._view)
        try:
            yield
        finally:
            # A session that has ended has no view left, and the query's own error says more.
            with suppress(Exception):
                self._session.sql(f"DROP VIEW {self._view}")

    def fetch(self, query: ir.Table) -> pa.Table:
        sql = ibis.pyspark.compile(query)

        def run() -> pa.Table:
            # A tag belongs to its thread, so it marks none of the analyst's own jobs.
            self._tags.add(self._view)
            return self._session.sql(sql).toArrow()

        with _plain_errors():
            return awaited(run, lambda: self._tags.cancel(self._view))


def frame_of(table: ir.Table) -> DataFrame:
    """Of an Ibis table whose connection is to Spark."""
    connection = ibis.get_backend(table)
    with _plain_errors():
        return connection.raw_sql(connection.compile(table))


def _job_tags(session: SparkSession) -> _JobTags:
    """Spark Connect has no context. Where there is one, the session's own tags do not reach a fetch into Arrow."""
    if hasattr(session, "sparkContext"):
        return _JobTags(session.sparkContext.addJobTag, session.sparkContext.cancelJobsWithTag)
    return _JobTags(session.addTag, session.interruptTag)


def _check_is_readable(frame: DataFrame) -> None:
    with _plain_errors():
        version = frame.sparkSession.version
        is_stream = frame.isStreaming
    if int(version.partition(".")[0]) < _OLDEST_VERSION:
        raise InputError(
            f"MissLens reads from Spark {_OLDEST_VERSION} or later, and this is {version}.",
            "Write the DataFrame as Parquet, and open that.",
        )
    if is_stream:
        raise InputError("A streaming DataFrame has no end, so it cannot be counted.", "Read what it has written.")


def _schema_of(frame: DataFrame) -> dict[str, dt.DataType]:
    schema: dict[str, dt.DataType] = {}
    for field in frame.schema:
        if field.name.casefold() in map(str.casefold, schema):
            raise InputError(f"The DataFrame has several columns named {quoted(field.name)}.", "Rename all but one.")
        schema[field.name] = _ibis_type(field.dataType)
    return schema


def _ibis_type(spark_type: types.DataType) -> dt.DataType:
    """Ibis forgets that a timestamp is an instant. What is `unknown` is read as text."""
    if isinstance(spark_type, types.TimestampType):
        return dt.Timestamp(timezone="UTC")
    if isinstance(spark_type, types.StructType):
        return dt.Struct({field.name: _ibis_type(field.dataType) for field in spark_type})
    if isinstance(spark_type, types.ArrayType):
        return dt.Array(_ibis_type(spark_type.elementType))
    if isinstance(spark_type, types.AtomicType) and not isinstance(spark_type, types.VariantType):
        with suppress(NotImplementedError, ibis.common.exceptions.IbisError):
            return PySparkType.to_ibis(spark_type)
    return dt.unknown


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (MemoryError, Cancelled):
        raise
    except Exception as error:
        reason = str(error).strip().partition("\n")[0]
        raise InputError(f"Spark could not read the DataFrame ({reason}).") from error
