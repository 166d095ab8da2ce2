"""Where detectors differ: by slice, by cause, and in the cases that one alone catches."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask, int_if_whole, sum_by
from misslens.core.progress import report_progress
from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.case_costs import case_costs
from misslens.evaluation.backtest.part_effects import CasesAtCutoff
from misslens.evaluation.comparison.group_tests import GroupTests, judge_groups
from misslens.evaluation.comparison.ranking import RankedDetector, Ranking
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.grouping import Grouping
from misslens.evaluation.labels.cause_rules import ERROR_CELLS, counted_cases
from misslens.evaluation.labels.causes import CaseCauses
from misslens.evaluation.metrics.intervals import ALPHA


@dataclass(frozen=True, eq=False)
class GroupDifferences:
    """Each detector's errors in each slice, or of each cause. Arrays go by detector name, and follow `names`."""

    main: str
    names: tuple[str, ...]
    """An empty one is for the cases without a value, or without a cause."""
    misses: dict[str, Floats]
    false_alarms: dict[str, Floats]
    costs: dict[str, Floats]
    """Before any overload, so that they add up. A case's cost is shared equally among its causes."""
    p_values: dict[tuple[str, str], Floats]
    """Of the gaps, by detector and cell ("fn" or "fp"). They allow for the number of groups and detectors."""

    def errors(self, cell: str) -> dict[str, Floats]:
        """The misses ("fn") or the false alarms ("fp")."""
        return self.misses if cell == "fn" else self.false_alarms

    def more_caught(self, detector: str) -> Floats:
        """Than the main detector catches."""
        return self.misses[self.main] - self.misses[detector]

    def more_false_alarms(self, detector: str) -> Floats:
        return self.false_alarms[detector] - self.false_alarms[self.main]

    def more_cost(self, detector: str) -> Floats:
        return self.costs[detector] - self.costs[self.main]

    def beyond_chance(self, detector: str, cell: str, tables: int = 1) -> Mask:
        """The groups in which those errors of it differ from the main one's, when so many tables are looked at."""
        return self.p_values.get((detector, cell), np.ones(len(self.names))) * tables < ALPHA

    def largest_first(self, detector: str, *, by_cost: bool) -> Ints:
        """The places of the groups, by how far this detector is from the main one in either direction."""
        keys = [-np.abs(self.more_false_alarms(detector)), -np.abs(self.more_caught(detector))]
        if by_cost:
            keys.append(-np.abs(self.more_cost(detector)))
        return np.lexsort(keys)


@dataclass(frozen=True, eq=False)
class SliceDifferences(GroupDifferences):
    """By the groups of one column. Those without a case are left out."""

    grouping: Grouping
    codes: Ints
    """Of each group in `grouping`."""
    caught: dict[str, Floats]
    rightly_ignored: dict[str, Floats]
    tests: dict[str, tuple[GroupTests, GroupTests]]
    """For each other detector: of the positives, and of the negatives."""


@dataclass(frozen=True, eq=False)
class Differences:
    """All that must be counted afresh at each threshold."""

    caught_alone: dict[str, float]
    """By detector: the positives that it catches and no other does."""
    by_slice: dict[str, SliceDifferences]
    misses_by_cause: GroupDifferences | None
    false_alarms_by_cause: GroupDifferences | None
    """None when no detector's error of that kind has a cause."""

    @property
    def has_causes(self) -> bool:
        return self.misses_by_cause is not None or self.false_alarms_by_cause is not None


@visits_rows
def find_differences(ranking: Ranking, groupings: Mapping[str, Grouping], causes: CaseCauses | None) -> Differences:
    cases = ranking.main.sweep.cases
    return Differences(
        caught_alone={name: int_if_whole(cases.total_weight(alone)) for name, alone in caught_alone(ranking).items()},
        by_slice={name: compare_by_group(ranking, grouping) for name, grouping in groupings.items()},
        misses_by_cause=None if causes is None else _compare_by_cause(ranking, causes, "fn"),
        false_alarms_by_cause=None if causes is None else _compare_by_cause(ranking, causes, "fp"),
    )


@visits_rows
def caught_alone(ranking: Ranking) -> dict[str, Mask]:
    """By detector, among the common cases."""
    caught = {row.name: row.in_cell("tp") for row in ranking.in_order}
    once = np.zeros(len(ranking.main.sweep.cases), bool)
    again = once.copy()
    for flags in caught.values():
        again |= once & flags
        once |= flags
    return {name: flags & ~again for name, flags in caught.items()}


@visits_rows
def compare_by_group(ranking: Ranking, grouping: Grouping) -> SliceDifferences:
    """It sorts nothing, so it serves for a column that is no slice."""
    unit = ranking.main.point.settings.unit
    incidents = ranking.main.point.split.incidents_counted(unit)
    if incidents is not None:
        grouping = incidents.spans.with_incident_codes(grouping)
    size = len(grouping.values)
    cells = {}
    costs = {}
    tests = {}
    p_values = {}
    has_cases = np.zeros(size, bool)
    main_flags = ranking.main.sweep.cases.flagged(ranking.main.point.cutoff)
    for row in ranking.in_order:
        report_progress()
        cases = row.sweep.cases
        codes = grouping.codes_of(cases, row.point.split.incident_numbers(unit))
        flagged = cases.flagged(row.point.cutoff)
        places = np.ravel_multi_index((cases.positive, flagged, codes), (2, 2, size))
        cells[row.name] = sum_by(places, cases.weight, 4 * size).reshape(2, 2, size)
        has_cases[codes] = True
        costly = np.flatnonzero(cases.positive | flagged)
        costs[row.name] = sum_by(codes[costly], _cost_of_each(row, costly), size)
        if not row.is_main:
            differing = np.flatnonzero(flagged != main_flags)
            tests[row.name] = _test_classes(cases, differing, flagged[differing], codes[differing], size)
    present = np.flatnonzero(has_cases)
    for row in ranking.in_order[1:]:
        for error, of_class in zip(ERROR_CELLS, tests[row.name], strict=True):
            p_values[row.name, error] = _allowing_for(
                len(ERROR_CELLS) * len(present), of_class.p[present], ranking, row
            )

    def cell(*, is_positive: int, is_flagged: int) -> dict[str, Floats]:
        return {name: table[is_positive, is_flagged, present] for name, table in cells.items()}

    return SliceDifferences(
        main=ranking.main.name,
        names=tuple(grouping.values[code] for code in present),
        misses=cell(is_positive=1, is_flagged=0),
        false_alarms=cell(is_positive=0, is_flagged=1),
        costs={name: cost[present] for name, cost in costs.items()},
        p_values=p_values,
        grouping=grouping,
        codes=present,
        caught=cell(is_positive=1, is_flagged=1),
        rightly_ignored=cell(is_positive=0, is_flagged=0),
        tests=tests,
    )


def _test_classes(
    cases: Cases, differing: Ints, is_flagged: Mask, codes: Ints, size: int
) -> tuple[GroupTests, GroupTests]:
    more_flags = np.where(is_flagged, 1.0, -1.0)

    def of_class(members: Mask) -> GroupTests:
        return judge_groups(cases, differing[members], more_flags[members], codes[members], size)

    return of_class(cases.positive[differing]), of_class(~cases.positive[differing])


def _allowing_for(tests: int, p_values: Floats, ranking: Ranking, row: RankedDetector) -> Floats:
    """By Bonferroni's rule. A gap that may come from where the thresholds fell shows in every group, and is none."""
    if row.judgement is not None and row.judgement.may_be_placement:
        return np.ones(len(p_values))
    return np.minimum(p_values * tests * (len(ranking.in_order) - 1), 1)


@visits_rows
def causes_of_cases(ranking: Ranking, causes: CaseCauses, places: Ints) -> dict[str, Mask]:
    """Which of some common cases have each cause as an error, whoever made it. Last, under "", those with none."""
    main = ranking.main.point
    having = causes.as_errors(counted_cases(main.split, main.settings.unit).select(places))
    unexplained = np.ones(len(places), bool)
    for has_cause in having.values():
        unexplained &= ~has_cause
    return having | {"": unexplained}


def _compare_by_cause(ranking: Ranking, causes: CaseCauses, cell: str) -> GroupDifferences | None:
    if not causes.names:
        return None
    in_cell = {row.name: row.in_cell(cell) for row in ranking.in_order}
    places = np.flatnonzero(np.logical_or.reduce(list(in_cell.values())))
    having = {cause: has for cause, has in causes_of_cases(ranking, causes, places).items() if has.any() or not cause}
    if len(having) == 1:
        return None
    cause_counts = sum(has.astype(np.int32) for has in having.values())
    errors: dict[str, Floats] = {}
    costs = {}
    for row in ranking.in_order:
        is_error = in_cell[row.name][places]
        weight = np.where(is_error, row.sweep.cases.weights(places), 0)
        cost_shares = np.where(is_error, _cost_of_each(row, places), 0) / cause_counts
        errors[row.name] = np.array([weight[has].sum() for has in having.values()])
        costs[row.name] = np.array([cost_shares[has].sum() for has in having.values()])
    none: dict[str, Floats] = {name: np.zeros(len(having)) for name in errors}
    misses = errors if cell == "fn" else none
    false_alarms = errors if cell == "fp" else none
    p_values = {}
    for row in ranking.in_order[1:]:
        differing = np.flatnonzero(in_cell[row.name] != in_cell[ranking.main.name])
        more_errors = np.where(in_cell[row.name][differing], 1.0, -1.0)
        tested = _test_causes(ranking, causes, tuple(having), differing, more_errors)
        p_values[row.name, cell] = _allowing_for(len(having), tested, ranking, row)
    return GroupDifferences(ranking.main.name, tuple(having), misses, false_alarms, costs, p_values)


def _test_causes(
    ranking: Ranking, causes: CaseCauses, names: tuple[str, ...], differing: Ints, more_errors: Floats
) -> Floats:
    """By their conditions alone. The cases that get reviewed are one detector's errors, which favours any other."""
    main = ranking.main
    refs = counted_cases(main.point.split, main.point.settings.unit).select(differing)
    codes, members = np.nonzero([causes.meet_condition(refs, name) for name in names])
    return judge_groups(main.sweep.cases, differing[members], more_errors[members], codes, len(names)).p


def _cost_of_each(row: RankedDetector, places: Ints) -> Floats:
    return case_costs(CasesAtCutoff.of(row.point), places, row.point.cost_model) * row.sweep.cases.weights(places)
