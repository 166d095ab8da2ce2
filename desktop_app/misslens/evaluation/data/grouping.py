"""Ways of putting rows into groups: by value, by band, by period, or by two of these at once."""

from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Array, Floats, Ints, Mask, blocks
from misslens.core.errors import InputError
from misslens.core.formatting import format_exact, quoted
from misslens.core.times import DAY, NO_TIME
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.period_calendar import PeriodCalendar
from misslens.settings.conditions import Condition, Not, comparison_text, condition_text

EMPTY_CODE = 0
"""The code of the rows that have no value, in every grouping."""
MEETING_CODE = 1
"""In the grouping by a condition, the code of the rows that meet it. The rest have the next."""
MOST_UNBANDED = 20
"""A numeric column with more distinct values than this is grouped into bands."""
MOST_GROUPS = 100_000

_BAND_COUNT = 10
_BAND_SAMPLE_SIZE = 200_000
_FEWEST_EDGE_DIGITS = 2
_EXACT_DIGITS = 17
"""This many significant digits tell any two floats apart."""


class BandLimits(NamedTuple):
    """The numbers in a band are at least `low` and below `high`. None leaves that side open."""

    low: float | None
    high: float | None


@dataclass(frozen=True, eq=False)
class Grouping:
    """An assignment of every row to one group. A group's code is its position in `values`."""

    name: str
    codes: Ints
    """Each source row's group."""
    values: tuple[str, ...]
    """The name of each group. The first is always the empty value."""
    edges: tuple[float, ...] | None = None
    """For bands: where each band after the first begins."""
    incident_codes: Ints | None = None
    """Each incident's group, where that is known, as it is for a column of the incident log."""
    parents: tuple["Grouping", ...] = ()
    """For a cross: the two groupings that were crossed."""
    pairs: Ints | None = None
    """For a cross: each group's codes in the two parents."""
    condition: Condition | None = None
    """For the two groups of a condition: what the first meets, and the second does not."""

    def codes_of(self, cases: Cases, incident_numbers: Ints | None = None) -> Ints:
        """Each case's group. Cases that are incidents come first, and `incident_numbers` says which they are."""
        if cases.row is None:
            return self.codes
        codes = np.where(cases.row >= 0, self.codes[cases.row], EMPTY_CODE)
        if self.incident_codes is not None and incident_numbers is not None:
            codes[: len(incident_numbers)] = self.incident_codes[incident_numbers]
        return codes

    def band_limits(self, first: int, last: int) -> BandLimits | None:
        """The limits of the bands with codes `first` to `last`, taken together. None for a group that is no band."""
        if self.edges is None or first == EMPTY_CODE:
            return None
        # The band with a given code runs from limits[code - 1] to limits[code].
        limits = (None, *self.edges, None)
        return BandLimits(low=limits[first - 1], high=limits[last])

    def conditions(self, first: int, last: int | None = None) -> tuple[str, ...]:
        """The row filters that keep the group with code `first`, or the bands `first` to `last`."""
        conditions: list[str] = []
        if self.pairs is not None:
            for parent, code in zip(self.parents, self.pairs[first], strict=True):
                conditions.extend(parent.conditions(int(code)))
            return tuple(conditions)

        if self.condition is not None:
            return (condition_text(self.condition if first == MEETING_CODE else Not(self.condition)),)

        limits = self.band_limits(first, first if last is None else last)
        if limits is None:
            return (comparison_text(self.name, "=", self.values[first]),)
        if limits.low is not None:
            conditions.append(comparison_text(self.name, ">=", limits.low))
        if limits.high is not None:
            conditions.append(comparison_text(self.name, "<", limits.high))
        return tuple(conditions)


class PeriodGrouping(NamedTuple):
    """Rows grouped by period, with the dates of the periods."""

    grouping: Grouping
    date_ranges: list[tuple[date, date]]
    """For each period, its first day and the first day of the next."""


def narrow_codes(codes: Array, group_count: int) -> Ints:
    """The codes in the narrowest type that holds them. NumPy sorts 16-bit codes by radix, several times faster."""
    dtype = np.int16 if group_count <= np.iinfo(np.int16).max else np.int32
    narrowed: Ints = codes.astype(dtype, copy=False)
    return narrowed


def check_group_count(name: str, group_count: int) -> None:
    """Raises InputError when there are more groups than a breakdown holds."""
    if group_count > MOST_GROUPS:
        raise InputError(
            f"{quoted(name)} has {group_count:,} distinct values, and a breakdown holds at most {MOST_GROUPS:,}.",
            "Use a coarser column, or narrow the rows first.",
        )


def group_by_condition(name: str, condition: Condition, rows: Mask, incidents: Mask | None) -> Grouping:
    """Two groups: the rows and incidents that meet a condition, and the rest."""

    def codes_of(meets: Mask) -> Ints:
        codes: Ints = (~meets).astype(np.int8) + MEETING_CODE
        return codes

    incident_codes = None if incidents is None else codes_of(incidents)
    return Grouping(name, codes_of(rows), ("", "yes", "no"), incident_codes=incident_codes, condition=condition)


def group_into_bands(name: str, numbers: Floats) -> Grouping:
    """Groups numbers into about ten bands of equal size, cut at round numbers."""
    edges = _band_edges(numbers)
    # A number's code is 1 plus the count of the edges that it reaches.
    codes = np.ones(len(numbers), np.int16)
    for edge in edges:
        codes += numbers >= edge
    codes[np.isnan(numbers)] = EMPTY_CODE
    return Grouping(name, codes, values=("", *_band_names(edges)), edges=tuple(edges))


def _band_edges(numbers: Floats) -> list[float]:
    """The rounded deciles of an evenly spaced sample. There is always at least one edge."""
    step = max(1, len(numbers) // _BAND_SAMPLE_SIZE)
    sample = numbers[::step]
    sample = sample[np.isfinite(sample)]
    if len(sample) == 0:
        return [1.0]
    deciles = np.quantile(sample, np.arange(1, _BAND_COUNT) / _BAND_COUNT, method="higher")
    lowest = sample.min()
    # An edge at or below the lowest number would leave the first band empty.
    edges = [edge for edge in _round_keeping_distinct(deciles) if edge > lowest]
    if not edges:
        return [float(deciles[-1] + 1)]
    return edges


def _round_keeping_distinct(numbers: Floats) -> list[float]:
    """The distinct numbers in ascending order, with the fewest significant digits that keep them apart."""
    distinct_count = len(set(numbers))
    for digits in range(_FEWEST_EDGE_DIGITS, _EXACT_DIGITS + 1):
        rounded = {float(f"{number:.{digits}g}") for number in numbers}
        if len(rounded) == distinct_count:
            break
    return sorted(rounded)


def _band_names(edges: list[float]) -> list[str]:
    edge_texts = [format_exact(edge) for edge in edges]
    inner_names = [f"{low} to < {high}" for low, high in pairwise(edge_texts)]
    return [f"< {edge_texts[0]}", *inner_names, f"≥ {edge_texts[-1]}"]


def cross_groupings(first: Grouping, second: Grouping) -> Grouping:
    """Groups by both at once. Only the pairs of values that occur become groups."""
    name = f"{first.name} × {second.name}"
    second_size = len(second.values)

    def pair_keys(first_codes: Ints, second_codes: Ints) -> Ints:
        return first_codes.astype(np.int64) * second_size + second_codes

    row_keys = pair_keys(first.codes, second.codes)
    # The pair of two empty values is always kept, as the empty value of the cross.
    group_keys = np.union1d([EMPTY_CODE], np.unique(row_keys))
    incident_keys = None
    if first.incident_codes is not None and second.incident_codes is not None:
        incident_keys = pair_keys(first.incident_codes, second.incident_codes)
        group_keys = np.union1d(group_keys, incident_keys)
    check_group_count(name, len(group_keys))

    def codes_of_keys(keys: Ints) -> Ints:
        return narrow_codes(np.searchsorted(group_keys, keys), len(group_keys))

    pairs = np.column_stack(np.divmod(group_keys, second_size))
    names = [
        f"{_name_in_cross(first, first_code)} × {_name_in_cross(second, second_code)}"
        for first_code, second_code in pairs[1:]
    ]
    return Grouping(
        name,
        codes=codes_of_keys(row_keys),
        values=("", *names),
        incident_codes=None if incident_keys is None else codes_of_keys(incident_keys),
        parents=(first, second),
        pairs=pairs,
    )


def _name_in_cross(parent: Grouping, code: int) -> str:
    return parent.values[code] or "(empty)"


def group_by_period(period: str, wall: Ints, onsets: Ints | None) -> PeriodGrouping:
    """Groups rows by the day, week or month of their wall-clock time, and incidents by that of their onset.

    Every period from the first to the last is a group, even one without rows.
    """
    calendar = PeriodCalendar(period)
    days = _days_spanned([wall] if onsets is None else [wall, onsets])
    # Rows far outnumber days, so the calendar is worked out per day and looked up per row.
    period_of_day = calendar.numbers_of_days(np.arange(days.start, days.stop))
    periods = range(int(period_of_day[0]), int(period_of_day[-1]) + 1)
    check_group_count(period, len(periods))
    code_of_day = period_of_day - periods.start + 1
    # The first entry serves the missing times, and the days follow it.
    lookup = narrow_codes(np.append(EMPTY_CODE, code_of_day), len(periods) + 1)

    def codes_of_times(times: Ints) -> Ints:
        codes = np.empty(len(times), lookup.dtype)
        for block in blocks(len(times)):
            codes[block] = lookup[np.where(times[block] == NO_TIME, 0, times[block] // DAY - days.start + 1)]
        return codes

    names = [calendar.name(number) for number in periods]
    grouping = Grouping(
        period,
        codes=codes_of_times(wall),
        values=("", *names),
        incident_codes=None if onsets is None else codes_of_times(onsets),
    )
    date_ranges = [(calendar.first_day(number), calendar.first_day(number + 1)) for number in periods]
    return PeriodGrouping(grouping, date_ranges)


def _days_spanned(time_arrays: list[Ints]) -> range:
    """The days from the earliest time to the latest, counted from 1970. Without any time, it is day 0 alone."""
    extreme_days = []
    for times in time_arrays:
        # NO_TIME is below every time.
        latest = times.max(initial=NO_TIME)
        if latest != NO_TIME:
            earliest = times.min(where=times != NO_TIME, initial=latest)
            extreme_days += [int(earliest // DAY), int(latest // DAY)]
    return range(min(extreme_days, default=0), max(extreme_days, default=0) + 1)
