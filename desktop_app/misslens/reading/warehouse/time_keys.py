"""The time boundaries as a test of each row, and the keys by which a counted row's time can stand for its group's."""

from typing import NamedTuple

import ibis
import numpy as np
from ibis.expr import types as ir

from misslens.core.parsing import parse_duration
from misslens.core.times import NO_TIME
from misslens.evaluation.data.dataset import Times
from misslens.reading.columns.times.time_column import read_boundary
from misslens.reading.warehouse.asked import Key
from misslens.reading.warehouse.conditions.clocks import Clock
from misslens.reading.warehouse.conditions.columns import ONLY_COLUMN, EngineColumn
from misslens.reading.warehouse.conditions.comparisons import ComparedColumn

_EARLIEST = NO_TIME + 1
_NEVER = np.iinfo(np.int64).max


class TimeKeys(NamedTuple):
    """The rows of a group lie on one side of each boundary."""

    in_bounds: ir.BooleanValue | None
    """None without boundaries."""
    keys: list[Key]
    clock: Clock | None = None
    """For grouping by a period. None if the keys tell each time apart."""


def time_keys(compared: ComparedColumn) -> TimeKeys:
    if compared.clock is None and compared.column.listing is not None:
        return _by_cell(compared.column)
    return _by_clock(compared.column, compared.check_has_clock())


def _by_clock(column: EngineColumn, clock: Clock) -> TimeKeys:
    asked = column.asked
    no_times = Times(np.empty(0, np.int64), np.empty(0, np.int64), clock.zone)
    keys = []
    held_out_from = read_boundary(asked.first_rows.database, "held_out_from", asked.settings, no_times)
    if held_out_from is not None:
        keys.append(Key("held out", clock.instant >= held_out_from, of_filtered=True))

    latest = NO_TIME
    if asked.settings.mature_after:
        found = asked.fetch(asked.table.aggregate(latest=clock.instant.max()))[0][0]
        latest = found.as_py() if found.is_valid else NO_TIME
        # The wait is counted back from the latest time, so some counted row must show it.
        keys.append(Key("latest", clock.instant >= max(latest, _EARLIEST), of_filtered=True))
    bounds = _bounds(column, no_times, latest)
    if bounds is None:
        return TimeKeys(None, keys, clock)
    in_bounds = ibis.and_(clock.instant >= bounds.start, clock.instant < bounds.stop).fill_null(False)
    return TimeKeys(in_bounds, keys, clock)


def _by_cell(column: EngineColumn) -> TimeKeys:
    """For times such as 31/12/2024, which only the file reader can read."""
    times = column.values.times(ONLY_COLUMN)
    keys = [Key("time", column.value, column=column.name, of_filtered=True)]
    bounds = _bounds(column, times, int(times.instant.max()))
    if bounds is None:
        return TimeKeys(None, keys)
    return TimeKeys(column.among((times.instant >= bounds.start) & (times.instant < bounds.stop)), keys)


def _bounds(column: EngineColumn, times: Times, latest: int) -> range | None:
    """The instants that --from, --until and --mature-after keep. None if they keep even a row without a time."""
    settings = column.asked.settings
    database = column.asked.first_rows.database
    since = read_boundary(database, "from_", settings, times)
    until = read_boundary(database, "until", settings, times)
    wait = parse_duration(settings.mature_after or "0")
    if wait:
        until = min(max(latest - wait, NO_TIME) + 1, _NEVER if until is None else until)
    if since is None and until is None:
        return None
    return range(_EARLIEST if since is None else since, _NEVER if until is None else until)
