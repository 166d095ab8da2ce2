"""Tests of a column of times, in SQL."""

import re

from misslens.analysis.sql.columns import SqlColumn
from misslens.analysis.sql.syntax import Predicate, compared, joined
from misslens.core.formatting import format_time, quoted
from misslens.core.times import DAY, NO_TIME
from misslens.reading.columns.cells import filled_sample
from misslens.reading.columns.conditions.time_features import TimeSpan

_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?")
_ENDS_WITH_OFFSET = re.compile(r".*\d:\d\d(\.\d+)? ?(Z|UTC|GMT|[+-]\d\d(:?\d\d)?)")


def clock_of(column: SqlColumn, *, in_utc: bool = False) -> str:
    """The time on the clock that conditions go by or, `in_utc`, as an instant."""
    times = column.source.times(column.index)
    cells = filled_sample(column.table, column.index)
    _note_how_read(column)
    if times.zone is None:
        return column.name
    holds_instants = column.looks_numeric or any(map(_ENDS_WITH_OFFSET.fullmatch, cells))
    kind = "a TIMESTAMP WITH TIME ZONE" if holds_instants else f"the time in {times.zone}"
    column.notes.append(f"{column.title} is taken to be {kind}.")
    if holds_instants == in_utc:
        return column.name
    column.notes.append("AT TIME ZONE is as in DuckDB and PostgreSQL.")
    return f"({column.name} AT TIME ZONE {column.literal(times.zone)})"


def _note_how_read(column: SqlColumn) -> None:
    times = column.source.times(column.index)
    for cell, wall in zip(column.table.column_sample(column.index), times.wall, strict=False):
        is_missing = wall == NO_TIME
        if cell.strip() and (is_missing or not _ISO_TIME.fullmatch(cell.strip())):
            reading = "missing (NULL)" if is_missing else f"{format_time(int(wall))} {times.zone or ''}".strip()
            column.notes.append(f"In {column.title}, MissLens read {quoted(cell)} as {reading}. Convert it likewise.")
            return


def compared_with_span(column: SqlColumn, sign: str, span: TimeSpan) -> Predicate:
    """A date stands for its whole day, so <= includes that day and > begins with the next."""
    clock = clock_of(column, in_utc=span.has_offset)
    cells = filled_sample(column.table, column.index)
    holds_dates = clock == column.name and not column.looks_numeric and not any(":" in cell for cell in cells)

    def test(sign: str, time: int) -> Predicate:
        if holds_dates:
            # An engine would cut a time of day down to its date.
            time += -time % DAY
        text = f"{format_time(time)}+00:00" if span.has_offset else format_time(time).removesuffix(" 00:00:00")
        return compared(clock, sign, f"'{text}'")

    if span.end == span.start + 1 and not holds_dates and span.start % DAY:
        return test(sign, span.start)
    if sign in (">=", ">"):
        return test(">=", span.start if sign == ">=" else span.end)
    if sign in ("<", "<="):
        return test("<", span.start if sign == "<" else span.end)
    ends = [test(">=", span.start), test("<", span.end)]
    return Predicate(clock, joined("AND", (end.holds for end in ends)), joined("OR", (end.fails for end in ends)))
