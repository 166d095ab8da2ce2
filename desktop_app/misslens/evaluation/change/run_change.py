"""What changed since an earlier run, at the threshold in force. It takes only binary searches."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from misslens.core.arrays import difference_of
from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.pages import Pages, known_pages
from misslens.evaluation.backtest.part_effects import Change
from misslens.evaluation.backtest.parts import Part
from misslens.evaluation.change.case_by_case import CountedIntervals
from misslens.evaluation.change.cost_split import ChangeSplit, CountedRun, split_cost, split_errors
from misslens.evaluation.change.count_tests import CountPair, Volumes, rate_p_value
from misslens.evaluation.change.earlier_run import EarlierRun
from misslens.evaluation.change.group_changes import CauseChange, SliceChange, cause_changes
from misslens.evaluation.change.outcome_differences import OutcomeDifferences, volume_variance
from misslens.evaluation.change.part_costs import PartCosts
from misslens.evaluation.change.places import Place
from misslens.evaluation.change.shared_cases import Cutoffs, Turnover
from misslens.evaluation.change.sure_changes import SureChanges
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.evaluation.labels.cause_rules import ERROR_CELLS, CauseRule
from misslens.evaluation.labels.causes import CaseCauses
from misslens.evaluation.search.differences import SearchDifference
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.threshold_analysis import ThresholdAnalysis


class PartChange(NamedTuple):
    """What having one part of the policy does in each run, all else kept."""

    part: Part
    before: Change
    now: Change
    costs: PartCosts | None
    """With their intervals. None until they are counted, or costs are stated."""


class ChangeFindings(NamedTuple):
    """What a change needs of the rows. None stands for what is yet to be counted."""

    causes_before: CaseCauses | None
    places: tuple[Place, ...] | None
    intervals: CountedIntervals | None


@dataclass(frozen=True, eq=False)
class RunChange:
    """The present run against an earlier one, in the unit in force. A difference is now less before."""

    earlier: EarlierRun
    now: OperatingPoint
    causes_now: CaseCauses | None = None
    """None without a project."""
    replayed_pages: tuple[Pages, ...] = ()
    counted: ChangeFindings | None = None
    """Once `count` has found them. What the earlier run keeps is replaced as the analyst works on."""

    @cached_property
    def before(self) -> OperatingPoint:
        """Under the same settings: a rule, or the default, chooses its threshold on its own cases."""
        settings = self.now.settings
        analysis = self.earlier.analysis
        if settings.threshold is not None:
            threshold = settings.threshold
        elif settings.has_threshold_rule:
            threshold = analysis.proposed
        else:
            threshold = analysis.without_rule(settings).proposed
        return OperatingPoint(analysis.split, threshold, self.now.cost_model, settings)

    @property
    def by_cost(self) -> bool:
        """Whether changes are measured in cost. Until costs are stated, they are in errors."""
        return self.now.settings.costs_are_stated

    @property
    def sizes(self) -> tuple[float, float]:
        """The cost, or else the errors, before and now."""
        return self._size_of(self.before), self._size_of(self.now)

    def _size_of(self, point: OperatingPoint) -> float:
        outcome = point.outcome
        return outcome.cost.total if self.by_cost and outcome.cost is not None else outcome.counts.errors

    @property
    def size(self) -> float:
        return difference_of(*self.sizes)

    @property
    def pages(self) -> tuple[Pages | None, Pages | None]:
        """Before and now. None while they lack their replay."""
        return known_pages(self.before, self.replayed_pages), known_pages(self.now, self.replayed_pages)

    @cached_property
    def differences(self) -> OutcomeDifferences | None:
        """With their intervals. None until those of runs that share cases are counted."""
        if self.earlier.shared.partners is None:
            return OutcomeDifferences(self.before.outcome, self.now.outcome)
        counted = self._findings.intervals
        return None if counted is None else OutcomeDifferences(self.before.outcome, self.now.outcome, counted.paired)

    @property
    def counted_differences(self) -> OutcomeDifferences:
        """For a report, which is made once everything is counted."""
        assert self.differences is not None
        return self.differences

    # Why

    @cached_property
    def sure(self) -> SureChanges | None:
        if self.differences is None:
            return None
        return SureChanges(self.before, self.now, self.differences, self.shared_cases)

    def is_beyond_chance(self, cause: CauseChange) -> bool:
        """Of one with a condition: whether its errors have outgrown the volume, or lagged it, as its cost has."""
        causes_before = self._findings.causes_before
        if self.sure is None or causes_before is None or self.causes_now is None:
            return False
        before = cause.before.errors
        now = cause.now.errors
        if (now > before * self.volume_ratio) != (cause.size(by_cost=self.by_cost) > 0):
            return False
        squares = before * causes_before.errors_per_draw(cause.cause, cause.cell, self.before.cutoff)
        squares += now * self.causes_now.errors_per_draw(cause.cause, cause.cell, self.now.cutoff)
        variance = volume_variance(self.before.outcome) + volume_variance(self.now.outcome)
        volumes = Volumes(self.volume_ratio / (1 + self.volume_ratio), variance)
        p_value = rate_p_value(CountPair(before, now, squares), volumes)
        return bool(p_value < self.sure.level_among(sum(other.has_condition for other in self.causes)))

    @property
    def volume_ratio(self) -> float:
        before, now = self.runs
        return now.size / before.size if before.size and now.size else 1

    @property
    def runs(self) -> tuple[CountedRun, CountedRun]:
        share_before, share_now = self.earlier.shares_counted
        return (
            CountedRun(self.before, share_before, _count_queries(self.earlier.analysis)),
            CountedRun(self.now, share_now, _count_queries(self.earlier.analysis_now)),
        )

    @property
    def is_from_labels(self) -> bool:
        """Whether the detector flags the very same cases, of which some have another label."""
        shared = self.earlier.shared
        return shared.differ_only_in_labels and bool(shared.relabelled) and self.cutoffs.before == self.cutoffs.now

    @property
    def volume_is_from_gaps(self) -> bool:
        """Whether most of the change in the cases counted comes from rows that lack a label or a score."""
        before = self.before.split.row_counts
        now = self.now.split.row_counts
        growth = now.evaluated / before.evaluated
        growth_of_share = growth * (before.read - before.filtered) / (now.read - now.filtered)
        return growth != 1 and math.log(growth_of_share) / math.log(growth) > 1 / 2

    @cached_property
    def cost_split(self) -> ChangeSplit:
        return split_cost(*self.runs)

    @cached_property
    def error_split(self) -> ChangeSplit:
        return split_errors(*self.runs)

    @property
    def split(self) -> ChangeSplit:
        """Of `size`."""
        return self.cost_split if self.by_cost else self.error_split

    @cached_property
    def slices(self) -> dict[str, SliceChange]:
        return {name: SliceChange(pair, self.before, self.now) for name, pair in self.earlier.slices.items()}

    @cached_property
    def _findings(self) -> ChangeFindings:
        if self.counted is not None:
            return self.counted
        causes_before = None if self.causes_now is None else self.earlier.causes.known(self.causes_now.rules)
        places = self.earlier.places.known(self.before, self.now)
        return ChangeFindings(causes_before, places, self.earlier.case_by_case.known(self.before, self.now))

    @property
    def lacks_counts(self) -> bool:
        """Whether `count` has anything to add."""
        lacks_causes = self.causes_now is not None and self._findings.causes_before is None
        return lacks_causes or self.places is None or self._findings.intervals is None

    @visits_rows
    def count(self) -> ChangeFindings:
        """The earlier run keeps the latest findings too, for a `RunChange` that needs the same."""
        if not self.lacks_counts:
            return self._findings
        causes_before = None if self.causes_now is None else self.earlier.causes.find(self.causes_now.rules)
        places = self.earlier.places.find(self.before, self.now)
        return ChangeFindings(causes_before, places, self.earlier.case_by_case.find(self.before, self.now))

    @property
    def places(self) -> tuple[Place, ...] | None:
        """Where a search of the columns finds the change, the largest first. None until it is counted."""
        return self._findings.places

    @property
    def unanswered_rules(self) -> list[CauseRule]:
        """Those whose condition does not fit one of the runs, as when it has lost a column."""
        before = self._findings.causes_before
        now = self.causes_now
        return [] if before is None or now is None else [*before.faults, *now.faults]

    @property
    def lists_every_false_alarm(self) -> bool:
        """One that an engine only counted has no cause."""
        return not any(point.split.unlisted_false_alarms(point.cutoff) for point in (self.before, self.now))

    @cached_property
    def causes(self) -> list[CauseChange]:
        """The misses and then the false alarms, each with the largest change first. Empty until they are counted."""
        before = self._findings.causes_before
        now = self.causes_now
        if before is None or now is None:
            return []
        changes = []
        for cell in ERROR_CELLS if self.lists_every_false_alarm else ("fn",):
            tagged = [rule.cause for rule in now.rules if rule.criterion.cell == cell]
            of_cell = cause_changes(
                before.share_out(cell, self.before.cutoff, self.now.cost_model),
                now.share_out(cell, self.now.cutoff, self.now.cost_model),
                with_condition=tagged,
            )
            unanswered = {rule.cause for rule in self.unanswered_rules if rule.criterion.cell == cell}
            if unanswered:
                # Its errors would seem to have moved between that cause and the unexplained.
                of_cell = [change for change in of_cell if change.cause and change.cause not in unanswered]
            changes += sorted(of_cell, key=lambda change: (not change.cause, -abs(change.size(by_cost=self.by_cost))))
        return changes

    @cached_property
    def parts(self) -> list[PartChange]:
        """In the order in which they apply."""
        unit = self.now.settings.unit
        counted = self._findings.intervals
        changes = []
        for before, now in self.earlier.case_by_case.parts:
            costs = None if counted is None else counted.part_costs.get(now.part)
            changes.append(PartChange(now.part, before.change(self.before, unit), now.change(self.now, unit), costs))
        return changes

    # The cases of both runs

    @property
    def cutoffs(self) -> Cutoffs:
        return Cutoffs(self.before.cutoff, self.now.cutoff)

    @property
    def shared_cases(self) -> float:
        return self.earlier.shared.count

    @cached_property
    def _turnover(self) -> Turnover:
        return self.earlier.shared.turnover(self.cutoffs)

    @property
    def newly_missed(self) -> float:
        return self._turnover.newly_missed

    @property
    def newly_caught(self) -> float:
        return self._turnover.newly_caught

    @property
    def dropped(self) -> float:
        """Caught in the earlier run, and not counted now: without a score, or gone from the same data."""
        return self.earlier.dropped.weight_caught(self.before.cutoff)

    @property
    def dropped_ids(self) -> tuple[str, ...]:
        """Of the most suspicious."""
        return self.earlier.dropped.ids_caught(self.before.cutoff)

    @visits_rows
    def turned_cases(self, *, to_missed: bool) -> CaseRefs:
        """The newly missed, or else the newly caught."""
        return self.earlier.shared.turned(self.cutoffs, to_missed=to_missed)

    @cached_property
    def search(self) -> SearchDifference | None:
        pairing = self.earlier.search
        return None if pairing is None else SearchDifference(pairing, self.before, self.now)

    # Whether this run tests the policy

    @property
    def has_new_cases(self) -> bool:
        overlap = self.earlier.overlap
        return overlap.is_known and not overlap.repeats_cases

    @property
    def policy_has_changed(self) -> bool | None:
        """Since the present run was added. None outside a project's runs, where that is not known."""
        was_added_under = self.earlier.was_added_under
        return None if was_added_under is None else not was_added_under(self.now.settings)

    @property
    def is_held_out_test(self) -> bool:
        return self.has_new_cases and self.policy_has_changed is False


def _count_queries(analysis: ThresholdAnalysis) -> int | None:
    queries = analysis.prepared.queries
    return None if queries is None else len(queries.breakdown.names)
