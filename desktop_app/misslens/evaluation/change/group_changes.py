"""The errors and their cost in both runs, for each group of a slice and for each cause."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints, sum_by
from misslens.core.row_work import visits_rows
from misslens.evaluation.labels.causes import CauseShare, ErrorsByCause
from misslens.evaluation.slices.breakdown import Breakdown
from misslens.evaluation.splits.operating_point import OperatingPoint

_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")


class SlicePair:
    """The groups of one slice in both runs, lined up. Today's come first, and then those that have gone."""

    @visits_rows
    def __init__(self, before: Breakdown, now: Breakdown) -> None:
        self.before = before
        self.now = now
        self.names, self.earlier_places = line_up_names(before.names, now.names)


def line_up_names(before: Sequence[str], now: Sequence[str]) -> tuple[tuple[str, ...], Ints]:
    """Today's names followed by those that have gone, and the place among them of each earlier name."""
    names = list(now)
    place_by_name = {name: place for place, name in enumerate(names)}
    earlier_names = set(before)
    respelt = {_as_number(name): place for name, place in place_by_name.items() if name not in earlier_names}
    places = []
    for name in before:
        if name in place_by_name:
            places.append(place_by_name[name])
        elif _as_number(name) in respelt:
            places.append(respelt.pop(_as_number(name)))
        else:
            places.append(len(names))
            names.append(name)
    return tuple(names), np.array(places, np.int64)


def _as_number(name: str) -> Decimal | str:
    """One file writes 1 where another writes 1.0."""
    return Decimal(name) if _PLAIN_NUMBER.fullmatch(name) else name


class GroupFigures(NamedTuple):
    """One run's figures, as arrays with an element for each group of a `SlicePair`. An absent group has zeros."""

    tp: Floats
    fp: Floats
    fn: Floats
    tn: Floats
    cost: Floats
    """Before any overload, so that the groups add up."""

    @property
    def positives(self) -> Floats:
        return self.tp + self.fn

    @property
    def errors(self) -> Floats:
        return self.fp + self.fn


@dataclass(frozen=True, eq=False)
class SliceChange:
    """A slice in both runs, each at its threshold."""

    pair: SlicePair
    before_point: OperatingPoint
    now_point: OperatingPoint

    @property
    def names(self) -> tuple[str, ...]:
        return self.pair.names

    @cached_property
    def before(self) -> GroupFigures:
        return self._figures(self.pair.before, self.before_point, self.pair.earlier_places)

    @cached_property
    def now(self) -> GroupFigures:
        return self._figures(self.pair.now, self.now_point, np.arange(len(self.pair.now.names)))

    @cached_property
    def sizes(self) -> Floats:
        """Each group's change in cost or, until costs are stated, in errors."""
        if self.now_point.settings.costs_are_stated:
            return self.now.cost - self.before.cost
        return self.now.errors - self.before.errors

    @cached_property
    def largest_first(self) -> Ints:
        return np.argsort(-np.abs(self.sizes), kind="stable")

    def code_of(self, index: int) -> int | None:
        """The group's code in today's grouping. None for one that has gone."""
        present = self.pair.now.present
        return int(present[index]) if index < len(present) else None

    def _figures(self, breakdown: Breakdown, point: OperatingPoint, places: Ints) -> GroupFigures:
        def lined_up(values: Floats) -> Floats:
            return sum_by(places, values, len(self.names))

        tally = breakdown.tally(point.cutoff)
        cost = point.cost_model.costs(tally, overload=False).total
        return GroupFigures(*map(lined_up, (tally.tp, tally.fp, tally.fn, tally.tn, cost)))


class CauseChange(NamedTuple):
    """The misses ("fn") or the false alarms ("fp") that have one cause, in both runs."""

    cause: str
    """Empty for the errors that nothing explains."""
    cell: str
    before: CauseShare
    now: CauseShare
    has_condition: bool
    """If not, only reviews give it, so that its counts also say how much of each run was reviewed."""

    def size(self, *, by_cost: bool) -> float:
        return self.now.cost - self.before.cost if by_cost else self.now.errors - self.before.errors


def cause_changes(before: ErrorsByCause, now: ErrorsByCause, with_condition: Sequence[str]) -> list[CauseChange]:
    """Of one cell. There are none if no error of either run has a cause; otherwise the unexplained come last."""
    if not before.shares and not now.shares:
        return []
    earlier_shares = {share.cause: share for share in before.shares}
    shares = {share.cause: share for share in now.shares}
    changes = []
    for cause in shares | earlier_shares:
        none = CauseShare(cause, 0, 0)
        earlier_share = earlier_shares.get(cause, none)
        share = shares.get(cause, none)
        changes.append(CauseChange(cause, now.cell, earlier_share, share, has_condition=cause in with_condition))
    return [*changes, CauseChange("", now.cell, before.unexplained, now.unexplained, has_condition=False)]
