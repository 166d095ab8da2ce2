"""The intervals of a change that must be counted case by case, afresh at each threshold."""

from collections.abc import Mapping
from typing import NamedTuple

from misslens.core.arrays import Ints
from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.part_effects import PartEffect
from misslens.evaluation.backtest.parts import Part
from misslens.evaluation.change.paired_runs import paired_areas, paired_run_differences
from misslens.evaluation.change.part_costs import PartCosts, part_cost
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.splits.operating_point import OperatingPoint


class PartPair(NamedTuple):
    """One part of the policy, measured on each run."""

    before: PartEffect
    now: PartEffect


class CountedIntervals(NamedTuple):
    """At one pair of thresholds."""

    paired: Mapping[str, Metric]
    """Empty for independent runs."""
    part_costs: Mapping[Part, PartCosts]
    """Empty until costs are stated."""


class CaseByCase:
    """Keeps the latest count of one pair of runs, so that only a new threshold or cost needs another."""

    def __init__(self, partners: Ints | None, parts: tuple[PartPair, ...]) -> None:
        self._partners = partners
        self.parts = parts
        self._areas: dict[str, Metric] | None = None
        """They are the same at every threshold."""
        self._latest: dict[object, CountedIntervals] = {}

    def known(self, before: OperatingPoint, now: OperatingPoint) -> CountedIntervals | None:
        return self._latest.get(key_of(before, now))

    @visits_rows
    def find(self, before: OperatingPoint, now: OperatingPoint) -> CountedIntervals:
        known = self.known(before, now)
        if known is not None:
            return known
        paired = {}
        if self._partners is not None:
            if self._areas is None:
                self._areas = paired_areas(before, now, self._partners)
            paired = paired_run_differences(before, now, self._partners) | self._areas
        priced = self.parts if now.settings.costs_are_stated else ()
        costs = {pair.now.part: PartCosts(part_cost(pair.before, before), part_cost(pair.now, now)) for pair in priced}
        counted = CountedIntervals(paired, costs)
        self._latest = {key_of(before, now): counted}
        return counted


def key_of(before: OperatingPoint, now: OperatingPoint) -> object:
    """All that a count of one pair of runs depends on."""
    return before.threshold, now.threshold, now.cost_model
