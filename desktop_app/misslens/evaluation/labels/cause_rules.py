"""The cases that meet the conditions of causes, sorted once so that they can be counted at any threshold."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Ints, Mask
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.ranking.ranked import RankedCases
from misslens.evaluation.data.sorting import GroupCodes
from misslens.evaluation.splits.split import Split

ERROR_CELLS = ("fn", "fp")
"""The sides that a cause can explain: misses and false alarms."""


class Criterion(NamedTuple):
    """A condition, and the side on which it picks out errors."""

    cell: str
    condition: str


class CauseRule(NamedTuple):
    """Gives a cause to every error that meets a criterion, unless a review says otherwise."""

    cause: str
    criterion: Criterion


class CaseGroups(NamedTuple):
    """The counted cases, grouped by which criteria they meet. Group 0 meets none, and is not ranked."""

    of_row: Ints
    of_incident: Ints
    ranked: RankedCases


@dataclass(frozen=True, eq=False)
class CauseMatches:
    """Which cases meet some criteria. It knows no cause's name, so renaming, merging and deleting leave it valid."""

    meeting_groups: Mapping[Criterion, Mask] = field(default_factory=dict)
    """For each criterion, whether each group meets it."""
    faults: Mapping[Criterion, str] = field(default_factory=dict)
    """The criteria that cannot be tried on this data, each with the reason. No case meets them."""
    group_count: int = 1
    groups: CaseGroups | None = None
    """None when no case meets any criterion."""
    current: "CauseMatches | None" = None
    """The matches under the current policy. None if they are these."""

    @visits_rows
    def under_policy(self, split: Split) -> "CauseMatches":
        """The same matches, ranked under another policy. Only for when rows are the unit."""
        if self.groups is None:
            return replace(self, current=None)
        cases = split.row_sweep.cases
        codes = self.groups.of_row if cases.row is None else self.groups.of_row[cases.row]
        groups = self.groups._replace(ranked=_rank_matched(cases, codes, self.group_count))
        return replace(self, groups=groups, current=None)

    @property
    def under_current(self) -> "CauseMatches":
        return self.current or self

    @property
    def criteria(self) -> list[Criterion]:
        return [*self.meeting_groups, *self.faults]

    def groups_of(self, cases: CaseRefs) -> Ints:
        if self.groups is None:
            return np.zeros(len(cases), np.uint8)
        groups: Ints = self.groups.of_row[cases.rows(for_incidents=0)]
        is_incident = cases.is_incident
        if len(self.groups.of_incident):
            groups[is_incident] = self.groups.of_incident[cases.incident_numbers]
        else:
            groups[is_incident] = 0
        return groups

    def causes_by_group(self, rules: Sequence[CauseRule], causes: Sequence[str]) -> Mask:
        """A row for each group and a column for each of `causes`: whether the rules give that group that cause."""
        has_cause = np.zeros((self.group_count, len(causes)), bool)
        for cause, criterion in rules:
            if criterion in self.meeting_groups:
                has_cause[:, causes.index(cause)] |= self.meeting_groups[criterion]
        return has_cause


def counted_cases(split: Split, unit: str) -> CaseRefs:
    """The cases of the unit's sweep, in its order."""
    cases = split.sweep(unit).cases
    rows = cases.rows(np.arange(len(cases)))
    incident_numbers = split.incident_numbers(unit)
    if incident_numbers is None:
        return CaseRefs.of_rows(rows)
    quiet_rows = CaseRefs.of_rows(rows[len(incident_numbers) :])
    return CaseRefs.concatenate(CaseRefs.of_incidents(incident_numbers), quiet_rows)


@visits_rows
def match_criteria(
    split: Split, unit: str, meetings: Iterable[tuple[Criterion, Mask]], faults: Mapping[Criterion, str]
) -> CauseMatches:
    """Each mask of `meetings` says which of `counted_cases` meet a criterion's condition, whatever their class."""
    cases = split.sweep(unit).cases
    codes = np.zeros(len(cases), np.int32)
    group_sizes = np.array([len(cases)])
    meeting_groups: dict[Criterion, Mask] = {}
    for criterion, meets_condition in meetings:
        meets = meets_condition & (cases.positive == (criterion.cell == "fn"))
        old_codes = codes[meets]
        division = _divide_groups(group_sizes, np.bincount(old_codes, minlength=len(group_sizes)))
        codes[meets] = division.destinations[old_codes]
        group_sizes = division.sizes
        meeting_groups = {earlier: met[division.parents] for earlier, met in meeting_groups.items()}
        meeting_groups[criterion] = division.meeting

    group_count = len(group_sizes)
    if group_count == 1:
        return CauseMatches(meeting_groups, faults)
    small_codes = codes.astype(np.min_scalar_type(group_count))
    return CauseMatches(meeting_groups, faults, group_count, _rank_groups(split, unit, small_codes, group_count))


class _Division(NamedTuple):
    """The groups after one more criterion has divided those of which only some cases meet it."""

    destinations: Ints
    """For each old group, the group of its cases that meet the criterion."""
    parents: Ints
    """For each group, the old group that it came from."""
    sizes: Ints
    meeting: Mask


def _divide_groups(sizes: Ints, meeting_counts: Ints) -> _Division:
    is_divided = (meeting_counts > 0) & (meeting_counts < sizes)
    # Group 0 must go on meaning no criterion, even if that leaves it empty.
    is_divided[0] = meeting_counts[0] > 0
    old_groups = np.arange(len(sizes))
    divided_groups = old_groups[is_divided]
    destinations = old_groups.copy()
    destinations[is_divided] = len(sizes) + np.arange(len(divided_groups))
    return _Division(
        destinations=destinations,
        parents=np.concatenate([old_groups, divided_groups]),
        sizes=np.concatenate([sizes - meeting_counts * is_divided, meeting_counts[is_divided]]),
        meeting=np.concatenate([(meeting_counts > 0) & ~is_divided, np.ones(len(divided_groups), bool)]),
    )


def _rank_groups(split: Split, unit: str, codes: Ints, group_count: int) -> CaseGroups:
    is_matched = codes > 0
    matched_codes = codes[is_matched]
    matched = counted_cases(split, unit).select(is_matched)
    is_incident = matched.is_incident

    of_row = np.zeros(len(split.dataset), codes.dtype)
    of_row[matched.rows(for_incidents=0)[~is_incident]] = matched_codes[~is_incident]
    of_incident = np.zeros(0 if split.incidents is None else len(split.incidents.places), codes.dtype)
    of_incident[matched.incident_numbers] = matched_codes[is_incident]

    return CaseGroups(of_row, of_incident, _rank_matched(split.sweep(unit).cases, codes, group_count))


def _rank_matched(cases: Cases, codes: Ints, group_count: int) -> RankedCases:
    is_matched = codes > 0
    return RankedCases(cases.subset(is_matched), GroupCodes(codes[is_matched], group_count))
