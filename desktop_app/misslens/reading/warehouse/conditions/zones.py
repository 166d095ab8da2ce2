"""A time zone as a few offsets, worked out here, so that no engine's own table of zones has a say."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import ibis
import numpy as np
from ibis.expr import types as ir

from misslens.core.arrays import Ints
from misslens.core.times import DAY, SECOND
from misslens.reading.columns.times.raw_times import RawTimes
from misslens.reading.columns.times.time_zones import SourceZone, apply_time_zones
from misslens.settings.settings import Settings

_MARGIN = 2 * DAY
"""More than any offset, so that it does not matter whether a span is of instants or of local times."""
_FIRST_DAY = np.datetime64("0001-01-03", "us").astype(np.int64)
_LAST_DAY = np.datetime64("9999-12-29", "us").astype(np.int64)


class ClockChange(NamedTuple):
    """An instant at which the clocks were moved, and how far they were ahead of UTC on each side of it."""

    instant: int
    before: int
    after: int

    @property
    def odd_times(self) -> range:
        """The local times that it skipped or repeated."""
        return range(self.instant + min(self.before, self.after), self.instant + max(self.before, self.after))


class ZoneOffsets(NamedTuple):
    """The offsets of one zone over the times that a column has."""

    first: int
    changes: Sequence[ClockChange]

    @classmethod
    def covering(cls, spans: Iterable[tuple[int, int]], settings: Settings) -> "ZoneOffsets":
        """Each span has a first and a last time. Between two spans, the changes are not all found."""
        days_of_spans = [np.arange(first // DAY * DAY - _MARGIN, last + _MARGIN, DAY) for first, last in spans]
        days = np.unique(np.concatenate([[0], *days_of_spans]).clip(_FIRST_DAY, _LAST_DAY))
        offsets = _offsets_at(days, settings)
        changed = np.flatnonzero(np.diff(offsets))
        # All the changes are narrowed down at once, to the second.
        early = days[changed]
        late = days[changed + 1]
        while (late - early > SECOND).any():
            middle = (early + late) // 2 // SECOND * SECOND
            is_before = _offsets_at(middle, settings) == offsets[changed]
            early = np.where(is_before, middle, early)
            late = np.where(is_before, late, middle)
        changes = map(ClockChange, late.tolist(), offsets[changed].tolist(), offsets[changed + 1].tolist())
        return cls(int(offsets[0]), list(changes))

    def wall_of(self, instant: ir.IntegerValue) -> ir.IntegerValue:
        return instant + self._offset(instant, [change.instant for change in self.changes])

    def instant_of(self, wall: ir.IntegerValue, *, takes_second: bool) -> ir.IntegerValue:
        """`takes_second` decides an hour that was shown twice."""
        starts = [change.odd_times.start if takes_second else change.odd_times.stop for change in self.changes]
        return wall - self._offset(wall, starts)

    def _offset(self, time: ir.IntegerValue, starts: Sequence[int]) -> ir.IntegerValue:
        """`starts` has the time from which each change is in force."""
        first = ibis.literal(self.first, "int64")
        branches = [(time >= start, change.after) for start, change in zip(starts, self.changes, strict=True)]
        return ibis.cases(*reversed(branches), else_=first) if branches else first


def _offsets_at(instants: Ints, settings: Settings) -> Ints:
    raw_times = RawTimes.all_alike(instants, are_instants=True)
    times = apply_time_zones(raw_times, SourceZone(settings.timezone, "timezone"), settings, describe_first=str)
    return times.wall - instants
