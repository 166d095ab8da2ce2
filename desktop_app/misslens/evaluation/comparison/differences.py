"""Where detectors differ: by slice, by cause, and in the cases that one alone catches."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask, int_if_whole, reaches
from misslens.core.progress import report_progress
from misslens.core.row_work import visits_rows
from misslens.evaluation.comparison.ranking import RankedDetector, Ranking
from misslens.evaluation.data.grouping import Grouping
from misslens.evaluation.labels.cause_rules import counted_cases
from misslens.evaluation.labels.causes import CaseCauses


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
    has_cases = np.zeros(size, bool)
    for row in ranking.in_order:
        report_progress()
        cases = row.sweep.cases
        codes = grouping.codes_of(cases, row.point.split.incident_numbers(unit))
        flagged = cases.flagged(row.point.cutoff)
        places = np.ravel_multi_index((cases.positive, flagged, codes), (2, 2, size))
        cells[row.name] = _sum_by(places, cases.weight, 4 * size).reshape(2, 2, size)
        has_cases[codes] = True
        costly = np.flatnonzero(cases.positive | flagged)
        costs[row.name] = _sum_by(codes[costly], _cost_of_each(row, costly), size)
    present = np.flatnonzero(has_cases)

    def cell(*, is_positive: int, is_flagged: int) -> dict[str, Floats]:
        return {name: table[is_positive, is_flagged, present] for name, table in cells.items()}

    return SliceDifferences(
        main=ranking.main.name,
        names=tuple(grouping.values[code] for code in present),
        misses=cell(is_positive=1, is_flagged=0),
        false_alarms=cell(is_positive=0, is_flagged=1),
        costs={name: cost[present] for name, cost in costs.items()},
        grouping=grouping,
        codes=present,
        caught=cell(is_positive=1, is_flagged=1),
        rightly_ignored=cell(is_positive=0, is_flagged=0),
    )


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
    return GroupDifferences(ranking.main.name, tuple(having), misses, false_alarms, costs)


def _cost_of_each(row: RankedDetector, places: Ints) -> Floats:
    """What these cases cost under this detector: as a miss, as a false alarm, or as an alert that is reviewed."""
    cases = row.sweep.cases
    model = row.point.cost_model
    positive = cases.positive[places]
    flagged = reaches(cases.score[places], row.point.cutoff)
    automatic = reaches(cases.unreviewed_score[places], row.point.cutoff)
    miss_cost = model.miss * (1 if cases.cost_fn is None else cases.cost_fn[places])
    false_alarm_cost = model.false_alarm * (1 if cases.cost_fp is None else cases.cost_fp[places])
    outcomes = [positive & ~flagged, ~positive & automatic, flagged & ~automatic]
    cost = np.select(outcomes, [miss_cost, false_alarm_cost, model.review])
    weighted: Floats = cost * cases.weights(places)
    return weighted


def _sum_by(codes: Ints, values: Floats | None, size: int) -> Floats:
    return np.bincount(codes, values, size).astype(float, copy=False)
