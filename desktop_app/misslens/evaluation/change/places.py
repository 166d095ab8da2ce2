"""Searches the columns for where a change lies: the conditions under which positives or errors grew or shrank.

A trait is found only if its count changed beyond chance, allowing for every trait tried, and changed otherwise than
the rest did. So a change that is spread evenly has no place, and neither has noise.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask, int_if_whole
from misslens.core.progress import report_progress
from misslens.core.row_work import visits_rows
from misslens.evaluation.change.case_by_case import key_of
from misslens.evaluation.change.count_tests import CountPair, Volumes, rate_p_value, share_p_value
from misslens.evaluation.change.place_traits import ColumnValues, Traits, traits_of
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.ranking.ranked import RankedCases
from misslens.evaluation.labels.cause_rules import ERROR_CELLS, counted_cases
from misslens.evaluation.metrics.intervals import ALPHA
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.settings.conditions.writing import all_of

_MOST_PLACES_A_SIDE = 2
_KINDS_OF_COUNT = 3
"""Positives, misses and false alarms."""
_LEVEL_OF_THE_SEARCH = 0.025
"""The verdict's reasons and causes have the rest of 5%."""
_LEVEL_BESIDE_A_STEADY_REST = 0.01


class ColumnReader(Protocol):
    """Reads what describes some cases of the earlier run, followed by some of the present one."""

    def read(self, before: CaseRefs, now: CaseRefs) -> Iterator[ColumnValues]: ...

    def guess_clusters(self, before: CaseRefs, now: CaseRefs) -> Ints | None:
        """For where none are in force. Cases that may err together share a number. None when each stands alone."""


class PlaceFigures(NamedTuple):
    """What one run has under a condition."""

    errors: float
    cost: float
    positives: float | None
    """None for a place of false alarms."""


@dataclass(frozen=True)
class Place:
    """A condition under which the misses ("fn") or the false alarms ("fp") changed."""

    condition: str
    cell: str
    before: PlaceFigures
    now: PlaceFigures
    is_sure_of_errors: bool
    """False where only the positives changed beyond chance, and the misses merely went the same way."""

    def size(self, *, by_cost: bool) -> float:
        return self.now.cost - self.before.cost if by_cost else self.now.errors - self.before.errors


class _Search(NamedTuple):
    """The places that were found, and what they depend on."""

    key: object
    places: tuple[Place, ...]


class PlaceFinder:
    """Keeps the latest search of one pair of runs, so that only a new threshold or cost needs another."""

    def __init__(self, columns: ColumnReader) -> None:
        self._columns = columns
        self._latest: _Search | None = None
        self.has_searched = False
        """False where no column describes the cases, or they are not independent."""

    def known(self, before: OperatingPoint, now: OperatingPoint) -> tuple[Place, ...] | None:
        latest = self._latest
        return latest.places if latest is not None and latest.key == key_of(before, now) else None

    @visits_rows
    def find(self, before: OperatingPoint, now: OperatingPoint) -> tuple[Place, ...]:
        known = self.known(before, now)
        if known is not None:
            return known
        places: list[Place] = []
        for cell in _searchable_cells(before, now):
            side = _Side(cell, before, now, self._columns)
            places += side.find_places()
            self.has_searched |= bool(side.trait_count)
        largest_first = tuple(sorted(places, key=lambda place: -abs(place.size(by_cost=now.settings.costs_are_stated))))
        self._latest = _Search(key_of(before, now), largest_first)
        return largest_first


def _searchable_cells(before: OperatingPoint, now: OperatingPoint) -> tuple[str, ...]:
    """The rows of one incident, series or query err together, and would pass for a pattern."""
    if not before.outcome.counts.total or not now.outcome.counts.total:
        return ()
    # It takes every row to see which columns both runs share, and which group the rows.
    if before.split.dataset.hides_cases or now.split.dataset.hides_cases:
        return ()
    settings = now.settings
    if now.split.incidents_counted(settings.unit) is not None:
        return ("fn",)
    if settings.has_incidents or settings.entity or settings.is_ranking:
        return ()
    return ERROR_CELLS


def _weights_of(cases: Cases) -> Floats:
    return np.ones(len(cases)) if cases.weight is None else cases.weight


def _clusters_in_force(before: Cases, now: Cases) -> Ints | None:
    if before.cluster is None and now.cluster is None:
        return None
    return np.concatenate([_renumbered_clusters(before), len(before) + _renumbered_clusters(now)])


def _renumbered_clusters(cases: Cases) -> Ints:
    """Without gaps, since every test of the search sums by cluster."""
    return np.arange(len(cases)) if cases.cluster is None else np.unique(cases.cluster, return_inverse=True)[1]


class _Found(NamedTuple):
    """A trait whose count changed."""

    p_value: float
    condition: str
    members: Mask
    counted: Mask
    """The kind of case whose count it was."""
    has_grown: bool


class _Side:
    """The positives of both runs, or their false alarms, in one sequence with the earlier run's first."""

    def __init__(self, cell: str, before: OperatingPoint, now: OperatingPoint, reader: ColumnReader) -> None:
        self._cell = cell
        self._points = (before, now)
        self._cases: list[Cases] = []
        references = []
        for point in self._points:
            unit = point.settings.unit
            cases = point.split.sweep(unit).cases
            is_member = cases.positive if cell == "fn" else cases.in_cell("fp", point.cutoff)
            self._cases.append(cases.subset(is_member))
            references.append(counted_cases(point.split, unit).select(is_member))

        self._is_now = np.repeat([False, True], list(map(len, self._cases)))
        self._weight = np.concatenate(list(map(_weights_of, self._cases)))
        is_sample = any(cases.is_sample for cases in self._cases)
        self._squares = self._weight**2 if is_sample else self._weight
        self._volumes = Volumes.of(before.outcome, now.outcome)

        self._counted = [np.ones(len(self._weight), bool)]
        if cell == "fn":
            pairs = zip(self._cases, self._points, strict=True)
            self._counted.append(np.concatenate([~cases.flagged(point.cutoff) for cases, point in pairs]))
        are_single_cases = is_sample or bool((self._weight == 1).all())
        columns = reader.read(*references) if len(self._weight) else ()
        self._traits = [traits_of(column, are_single_cases=are_single_cases) for column in columns]
        self.trait_count = sum(len(traits.conditions) for traits in self._traits)
        self._clusters = _clusters_in_force(*self._cases)
        if self._clusters is None and self._traits:
            self._clusters = reader.guess_clusters(*references)
        self._level = _LEVEL_OF_THE_SEARCH / (_KINDS_OF_COUNT * max(self.trait_count, 1))

    def find_places(self) -> list[Place]:
        places = []
        remaining = np.ones(len(self._weight), bool)
        for _ in range(_MOST_PLACES_A_SIDE):
            candidates = [self._strongest(counted, remaining, is_narrowing=False) for counted in self._counted]
            found = min(filter(None, candidates), key=lambda candidate: candidate.p_value, default=None)
            if found is None:
                break
            found = self._narrowed(found, remaining)
            place = self._place(found)
            # More positives need not mean more misses.
            size = place.size(by_cost=False)
            if size and (size > 0) == found.has_grown and self._has_changed(found.counted, found.members):
                places.append(place)
            remaining &= ~found.members
        return places

    def _has_changed(self, counted: Mask, members: Mask) -> bool:
        """A later place is found among the cases that the first leaves, but is shown with all of its own."""
        counts = CountPair(*(float(values[members].sum()) for values in self._values(counted)))
        return bool(rate_p_value(counts, self._volumes) < self._level)

    def _values(self, is_counted: Mask) -> list[Floats]:
        """What each case adds to the fields of a `CountPair`."""
        return [
            self._weight * (is_counted & ~self._is_now),
            self._weight * (is_counted & self._is_now),
            self._squares * is_counted if self._clusters is None else self._cluster_squares(is_counted, self._clusters),
        ]

    def _cluster_squares(self, is_counted: Mask, clusters: Ints) -> Floats:
        """Over a cluster they add up to its weight squared, as if it were one case."""
        weight = self._weight * is_counted
        squares: Floats = weight * np.bincount(clusters, weight)[clusters]
        return squares

    def _narrowed(self, found: _Found, among: Mask) -> _Found:
        """With a second condition, if the change lies in only a part of the first."""
        within = self._strongest(found.counted, among & found.members, is_narrowing=True)
        if within is None or within.has_grown != found.has_grown or within.p_value > found.p_value:
            return found
        condition = all_of([found.condition, within.condition])
        return found._replace(condition=condition, members=found.members & within.members)

    def _strongest(self, counted: Mask, among: Mask, *, is_narrowing: bool) -> _Found | None:
        values = self._values(counted & among)
        whole = CountPair(*(float(weights.sum()) for weights in values))
        best = None
        for traits in self._traits:
            report_progress()
            found = self._strongest_of(traits, values, whole, counted, is_narrowing=is_narrowing)
            if found is not None and (best is None or found.p_value < best.p_value):
                best = found
        return best

    def _strongest_of(
        self, traits: Traits, values: list[Floats], whole: CountPair, counted: Mask, *, is_narrowing: bool
    ) -> _Found | None:
        group = CountPair(*map(traits.sums, values))
        rest = whole.less(group)
        of_rate = rate_p_value(group, self._volumes)
        of_share = share_p_value(group, rest)
        stands_out = of_share < self._level
        if not is_narrowing:
            # A small rest would seem steady whatever it did.
            is_rest_steady = (rest.before >= group.before) & (rate_p_value(rest, self._volumes) > ALPHA)
            stands_out |= is_rest_steady & (of_share < _LEVEL_BESIDE_A_STEADY_REST)
        has_grown = group.now > self._volumes.share_now * (group.before + group.now)
        # A group that grew less than the rest is not where the growth lies.
        leads = has_grown == (group.now * rest.before > group.before * rest.now)
        found = np.flatnonzero((of_rate < self._level) & stands_out & leads)
        if not len(found):
            return None
        # Where the rates are past all doubt, the shares still tell the traits apart.
        index = int(found[np.lexsort((of_share[found], of_rate[found]))[0]])
        members = traits.members(index)
        return _Found(float(of_rate[index]), traits.conditions[index], members, counted, bool(has_grown[index]))

    def _place(self, found: _Found) -> Place:
        figures = []
        for cases, point, of_run in zip(self._cases, self._points, (~self._is_now, self._is_now), strict=True):
            members = found.members[of_run]
            errors, cost = point.cost_model.errors_and_cost(
                RankedCases(cases.subset(members)), self._cell, point.cutoff
            )
            positives = int_if_whole(cases.total_weight(members)) if self._cell == "fn" else None
            figures.append(PlaceFigures(int_if_whole(errors), int_if_whole(cost), positives))
        before, now = figures
        is_error = self._counted[-1]
        return Place(found.condition, self._cell, before, now, self._has_changed(is_error, found.members))
