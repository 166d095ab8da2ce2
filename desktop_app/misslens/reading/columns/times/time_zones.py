"""Applying time zones: from the times that cells state to instants, and to the wall clock that results are shown on."""

from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Ints, Mask
from misslens.core.errors import InputError, Question
from misslens.core.progress import report_progress
from misslens.core.times import NO_TIME
from misslens.evaluation.data.dataset import Times
from misslens.reading.columns.cells import DescribeFirst
from misslens.reading.columns.times.raw_times import RawTimes
from misslens.settings.settings import Settings
from misslens.settings.spec import option_name

_UTC = "UTC"
_ROWS_PER_CHUNK = 2**20


class SourceZone(NamedTuple):
    """The zone in which a file's times without an offset were written."""

    name: str | None
    """None if the analyst has not said."""
    setting: str
    """The setting that names this zone."""


def zone_question(cause: str, setting: str) -> Question:
    """Asks for the zone that `setting` names."""
    return Question(cause, f"Name their zone with {option_name(setting)}.", [("They are in UTC", {setting: _UTC})])


def apply_time_zones(raw_times: RawTimes, zone: SourceZone, settings: Settings, describe_first: DescribeFirst) -> Times:
    """Local times of no known zone are taken as written. Otherwise the wall clock is that of `settings.timezone`."""
    microseconds = raw_times.microseconds
    has_time = microseconds != NO_TIME
    is_local = has_time & ~raw_times.is_instant

    if zone.name is None and is_local.any():
        has_offset = has_time & raw_times.is_instant
        if has_offset.any():
            cause = f"{describe_first(is_local)}, without an offset, but {describe_first(has_offset)}, with one."
            raise zone_question(f"{cause} In which zone are the times without?", zone.setting)
        return Times(instant=microseconds, wall=microseconds, zone=None)

    wall_zone = settings.timezone or _UTC
    if zone.name in (None, _UTC) and wall_zone == _UTC:
        return Times(instant=microseconds, wall=microseconds, zone=_UTC)

    instants = microseconds
    if is_local.any():
        instants = _to_instants(microseconds, is_local, zone, settings, describe_first)
    wall_times = _convert(instants, from_zone=_UTC, to_zone=wall_zone)
    return Times(instant=instants, wall=wall_times, zone=wall_zone)


def _to_instants(
    microseconds: Ints, is_local: Mask, zone: SourceZone, settings: Settings, describe_first: DescribeFirst
) -> Ints:
    """Converts the local times to UTC, minding the hours that a change of the clocks skips or repeats."""
    local_times = np.where(is_local, microseconds, NO_TIME)
    zone_name = zone.name or _UTC
    if_summer = _convert(local_times, from_zone=zone_name, to_zone=_UTC, prefer_summer_time=True)
    if_winter = _convert(local_times, from_zone=zone_name, to_zone=_UTC, prefer_summer_time=False)
    earlier = np.minimum(if_summer, if_winter)
    later = np.maximum(if_summer, if_winter)

    is_skipped = is_local & (earlier == NO_TIME)
    if is_skipped.any():
        raise InputError(
            f"{describe_first(is_skipped)}, an hour that clocks in {zone.name} skipped.",
            f"Check {option_name(zone.setting)}.",
        )
    is_repeated = earlier != later
    if is_repeated.any() and settings.repeated_hour is None:
        raise Question(
            f"{describe_first(is_repeated)}, an hour that clocks in {zone.name} showed twice.",
            "Give --repeated-hour first or --repeated-hour second.",
            [("The first time", {"repeated_hour": "first"}), ("The second time", {"repeated_hour": "second"})],
        )
    chosen = later if settings.repeated_hour == "second" else earlier
    return np.where(is_local, chosen, microseconds)


def _convert(wall_times: Ints, *, from_zone: str, to_zone: str, prefer_summer_time: bool = False) -> Ints:
    """What clocks in one zone showed while those in another showed `wall_times`; NO_TIME for a skipped hour.

    `prefer_summer_time` decides an hour that was shown twice. The work is done in chunks so that it can be cancelled.
    """
    import pandas as pd

    converted = np.empty_like(wall_times)
    for start in range(0, len(wall_times), _ROWS_PER_CHUNK):
        report_progress(start / len(wall_times))
        rows = slice(start, start + _ROWS_PER_CHUNK)
        naive = pd.DatetimeIndex(wall_times[rows].view("datetime64[us]"))
        is_summer_time = np.full(len(naive), prefer_summer_time)
        zoned = naive.tz_localize(from_zone, ambiguous=is_summer_time, nonexistent="NaT")
        converted[rows] = zoned.tz_convert(to_zone).tz_localize(None).to_numpy().view(np.int64)
    return converted
