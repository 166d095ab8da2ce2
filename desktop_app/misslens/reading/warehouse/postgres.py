"""Runs the reduction's queries on PostgreSQL. Ibis only writes them: its own fetching rounds some values."""

import io
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cached_property

import ibis
import pyarrow as pa
from ibis.expr import datatypes as dt
from ibis.expr import types as ir
from pyarrow import compute, csv

from misslens.core.addresses import DatabaseTable, Login
from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.reading.warehouse.postgres_session import Session, borrowed_session, own_session

_BLOCK_BYTES = 1 << 26
"""No row may be longer."""
_COLUMNS = """
    SELECT a.attname, coalesce(base.typname, t.typname), coalesce(base.typcategory, t.typcategory)
    FROM pg_catalog.pg_attribute a
    JOIN pg_catalog.pg_class c ON c.oid = a.attrelid
    JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
    JOIN pg_catalog.pg_type t ON t.oid = a.atttypid
    LEFT JOIN pg_catalog.pg_type base ON base.oid = t.typbasetype
    WHERE n.nspname = %s AND c.relname = %s AND a.attnum > 0 AND NOT a.attisdropped
        AND pg_catalog.has_column_privilege(c.oid, a.attnum, 'SELECT')
    ORDER BY a.attnum
"""
_TYPES = {
    "bool": dt.boolean,
    "int2": dt.int16,
    "int4": dt.int32,
    "int8": dt.int64,
    "float4": dt.float32,
    "float8": dt.float64,
    "numeric": dt.decimal,
    "text": dt.string,
    "varchar": dt.string,
    "date": dt.date,
    "timestamp": dt.Timestamp(scale=6),
    "timestamptz": dt.Timestamp("UTC", scale=6),
}
"""A column of any other type is read as its text."""
_ARRAY_OR_RECORD = ("A", "C")
_NO_SUCH_COLUMN = "?" * 100
"""Without one more column, Ibis writes SELECT *, which takes in those that are closed to the user, or added later."""


class PostgresEngine(ABC):
    """One table, and the session in which a reading asks about it."""

    name = "PostgreSQL"

    def __init__(self) -> None:
        self._session: ContextVar[Session | None] = ContextVar("session", default=None)

    @abstractmethod
    def _new_session(self) -> AbstractContextManager[Session]: ...

    @contextmanager
    def reading(self) -> Iterator[Session]:
        session = self._session.get()
        if session is not None:
            yield session
            return
        with self._new_session() as session:
            token = self._session.set(session)
            try:
                yield session
            finally:
                self._session.reset(token)

    def fetch(self, query: ir.Table) -> pa.Table:
        schema = query.schema()
        # Arrow wants a first line, even before no rows.
        places = [str(place) for place in range(len(schema))]
        content = io.BytesIO()
        content.write(",".join(places).encode() + b"\n")
        with self.reading() as session:
            session.write_csv(str(ibis.to_sql(query, dialect="postgres", pretty=False)), content.write)
        texts = _read_texts(pa.py_buffer(content.getbuffer()), places)
        columns = [_typed(column, dtype) for column, dtype in zip(texts.columns, schema.types, strict=True)]
        return pa.table(columns, names=list(schema.names))


class AddressedEngine(PostgresEngine):
    """Each reading has a connection of its own, so none lies idle and a lost one is soon forgotten."""

    def __init__(self, place: DatabaseTable, login: Login) -> None:
        super().__init__()
        self._place = place
        self._login = login

    def _new_session(self) -> AbstractContextManager[Session]:
        return own_session(self._login)

    @cached_property
    def table(self) -> ir.Table:
        place = self._place
        with self.reading() as session:
            columns = session.rows(_COLUMNS, [place.schema, place.name])
        if not columns:
            raise InputError(
                f"The database no longer has a table {quoted(place.short_name)} that this user may read.",
                "Ask its owner, or name another table.",
            )
        types = {name: _TYPES.get(type_name, dt.unknown) for name, type_name, _category in columns}
        stored = ibis.table(types | {_NO_SUCH_COLUMN: dt.unknown}, name=place.name, database=place.schema)
        return stored.select([_readable(stored[name], category).name(name) for name, _type, category in columns])


class BoundEngine(PostgresEngine):
    """For a caller's Ibis table, which comes with its connection."""

    def __init__(self, table: ir.Table) -> None:
        super().__init__()
        self.table = table
        self._one_at_a_time = threading.Lock()

    @contextmanager
    def _new_session(self) -> Iterator[Session]:
        with self._one_at_a_time, borrowed_session(ibis.get_backend(self.table).con) as session:
            yield session


@ibis.udf.scalar.builtin(name="to_json", signature=((dt.unknown,), dt.unknown))  # type: ignore[untyped-decorator]
def _to_json(value: object) -> None:
    """So that a list reads as it would in a file."""


def _readable(column: ir.Column, category: str) -> ir.Column:
    if not column.type().is_unknown():
        return column
    if category in _ARRAY_OR_RECORD:
        column = _to_json(column)
    return column.cast(dt.string)


def _read_texts(content: pa.Buffer, names: list[str]) -> pa.Table:
    """PostgreSQL writes nothing for NULL, and two quotation marks for an empty text."""
    return csv.read_csv(
        content,
        csv.ReadOptions(block_size=_BLOCK_BYTES),
        csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
        csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        ),
    )


def _typed(texts: pa.ChunkedArray, dtype: dt.DataType) -> pa.ChunkedArray:
    """Arrow has no room for every numeric, nor for the time `infinity`. Such a column stays text, which is exact."""
    if dtype.is_boolean():
        return compute.equal(texts, "t")
    if dtype.is_floating() or dtype.is_integer():
        return texts.cast(dtype.to_pyarrow())
    if dtype.is_date() or dtype.is_timestamp():
        try:
            return texts.cast(dtype.to_pyarrow())
        except pa.ArrowInvalid:
            return texts
    return texts
