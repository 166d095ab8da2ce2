"""Texts that mean the same in every engine, and the few functions that Ibis has no common name for."""

from collections.abc import Callable
from functools import cache
from itertools import count
from typing import NamedTuple

import ibis
from ibis.expr import datatypes as dt
from ibis.expr import operations as ops
from ibis.expr import types as ir

from misslens.core.errors import InputError
from misslens.core.times import DAY, SECOND

_UNSAFE_IN_A_LITERAL = ("\\", "\0", "${")
"""A server's settings decide what a backslash means, a NUL ends the query, and Spark replaces ${name}."""


def text_literal(text: str) -> ir.StringValue:
    """An unsafe character is sent as one that the text lacks, and the engine puts it back."""
    unsafe = next((piece[0] for piece in _UNSAFE_IN_A_LITERAL if piece in text), None)
    if unsafe is None:
        return ibis.literal(text)
    stand_in = next(character for character in map(chr, count(1)) if character not in text + "\\$")
    literal = text_literal(text.replace(unsafe, stand_in))
    return literal.replace(stand_in, _call("chr", dt.string, ibis.literal(ord(unsafe))))


def cast(value: ir.Value, to: dt.DataType) -> ir.Value:
    """Ibis leaves out a cast that looks needless, as from an enum, which it takes for text."""
    return ops.Cast(value, to).to_expr()


def _call(name: str, result: dt.DataType, *arguments: ir.Value) -> ir.Value:
    return _builtin(name, result, tuple(argument.type() for argument in arguments))(*arguments)


@cache
def _builtin(name: str, result: dt.DataType, types: tuple[dt.DataType, ...]) -> Callable[..., ir.Value]:
    """Two calls are equal expressions only if they come from one declaration."""

    def of_one(first: object) -> None: ...

    def of_two(first: object, second: object) -> None: ...

    declared = of_one if len(types) == 1 else of_two
    function: Callable[..., ir.Value] = ibis.udf.scalar.builtin(declared, name=name, signature=(types, result))
    return function


def _if_finite(time: ir.Value) -> ir.Value:
    return _call("isfinite", dt.boolean, time).ifelse(time, ibis.null())


def _microseconds_in_duckdb(time: ir.Value) -> ir.IntegerValue:
    return _call("epoch_us", dt.int64, _if_finite(time))


def _microseconds_in_postgres(time: ir.Value) -> ir.IntegerValue:
    seconds = _call("date_part", dt.float64, ibis.literal("epoch"), _if_finite(time))
    return (seconds * SECOND).round()


def _microseconds_in_spark(time: ir.Value) -> ir.IntegerValue:
    """A cast to TIMESTAMP would go by the zone of the analyst's session."""
    kind = time.type()
    if kind.is_timestamp() and kind.timezone:
        return _call("unix_micros", dt.int64, time)
    midnight = _call("unix_date", dt.int32, cast(time, dt.date)).cast(dt.int64) * DAY
    if kind.is_date():
        return midnight
    minutes = time.hour().cast(dt.int64) * 60 + time.minute()
    seconds = _call("date_part", dt.Decimal(8, 6), ibis.literal("second"), time)
    return midnight + minutes * 60 * SECOND + (seconds * SECOND).cast(dt.int64)


def without_collation(text: ir.StringValue, engine_name: str) -> ir.StringValue:
    """A column may be declared to take DE and de for one value. A way round through bytes sheds that."""
    if engine_name == "DuckDB":
        return _call("decode", dt.string, _call("encode", dt.binary, text))
    if engine_name == "PostgreSQL":
        return cast(_call("textout", dt.unknown, text), dt.string)
    return cast(cast(text, dt.binary), dt.string) if engine_name == "Spark" else text


class Dialect(NamedTuple):
    """What differs between the engines."""

    microseconds: Callable[[ir.Value], ir.IntegerValue]
    """Of a date or timestamp, since 1970. A time without a zone is taken as written."""
    trim_function: str
    compose_function: str | None
    """It gives accented letters one Unicode form."""
    local_time_function: str | None = None
    """It reads a time without a zone, where a cast would give it one."""
    holds_nul: bool = True
    """Whether a text can have the character NUL."""

    def trimmed(self, text: ir.StringValue, padding: str) -> ir.StringValue:
        padding = padding if self.holds_nul else padding.replace("\0", "")
        return _call(self.trim_function, dt.string, text, text_literal(padding))

    def time_in(self, text: ir.StringValue, *, has_offset: bool) -> ir.TimestampValue:
        """The text is ISO 8601."""
        if has_offset:
            return cast(text, dt.Timestamp("UTC"))
        if self.local_time_function:
            return _call(self.local_time_function, dt.timestamp, text)
        return cast(text, dt.timestamp)

    def composed(self, text: ir.StringValue) -> ir.StringValue | None:
        return _call(self.compose_function, dt.string, text) if self.compose_function else None


_DIALECTS = {
    "DuckDB": Dialect(_microseconds_in_duckdb, "trim", "nfc_normalize"),
    "PostgreSQL": Dialect(_microseconds_in_postgres, "btrim", "normalize", holds_nul=False),
    "Spark": Dialect(_microseconds_in_spark, "btrim", None, "to_timestamp_ntz"),
}


def dialect_of(engine_name: str) -> Dialect:
    if engine_name not in _DIALECTS:
        raise InputError(
            f"MissLens has {', '.join(_DIALECTS)} read times and search texts, but not {engine_name}.",
            "Add a column to the table that holds the result, or raise --keep-negatives until every row is fetched.",
        )
    return _DIALECTS[engine_name]
