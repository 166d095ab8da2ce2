"""The operating points of an evaluation: the proposed and the current policy, on the validation and held-out rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.blocked_money import Blocked
from misslens.evaluation.backtest.cross_validation import CrossValidation, cross_validate
from misslens.evaluation.backtest.evidence import Basis, Evidence
from misslens.evaluation.backtest.gains import Gains
from misslens.evaluation.backtest.page_change import PageChange
from misslens.evaluation.backtest.pages import Pages, count_pages, has_pages, known_pages
from misslens.evaluation.backtest.policy_change import PolicyChange
from misslens.evaluation.evaluation import DataEvaluation
from misslens.evaluation.splits.locks import Locks
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.splits.split import Split
from misslens.evaluation.thresholds.policy import Policy
from misslens.evaluation.thresholds.rules import ThresholdRule, least_cost_rule


@dataclass(frozen=True, eq=False)
class PolicyEvaluation(DataEvaluation):
    """The part of a `ScoredEvaluation` that says which points may be shown, with their pages and blocked money."""

    locks: Locks | None = None
    """None without a project, where held-out results are simply shown."""
    replayed_pages: tuple[Pages, ...] = ()
    """What `with_pages` has counted. Ask `pages_of` for them."""
    counted_gains: Mapping[tuple[object, ...], Gains] = field(default_factory=dict)
    """What `with_gains` has counted, by change and unit. Ask `gains_of` for them."""
    cross_validations: tuple[CrossValidation | None, ...] = ()
    """Empty until `with_gains` has tried one. Ask `cross_validation` for it."""

    @cached_property
    def current(self) -> OperatingPoint | None:
        """Under the pinned policy."""
        change = self.against_current
        return change.current if change is not None and change.is_pinned else None

    @cached_property
    def against_current(self) -> PolicyChange | None:
        """With nothing pinned, a policy that has other parts is set against its own threshold without them."""
        return self._against_current(self.prepared.current.validation, self.validation)

    @cached_property
    def held_out_against_current(self) -> PolicyChange | None:
        """The same on the held-out data, whenever both policies may be shown there."""
        held_out = self.prepared.current.held_out
        if self.held_out is None or held_out is None or self.current_awaits_lock:
            return None
        return self._against_current(held_out, self.held_out)

    @property
    def current_to_lock(self) -> Policy | None:
        """The pinned policy, if it has a held-out result."""
        if self.current is None or self.prepared.current.held_out is None:
            return None
        return self.current.policy

    @property
    def current_awaits_lock(self) -> bool:
        """Whether it was pinned after the lock. Any policy could otherwise be tried, uncounted, as the current one."""
        if self.locks is None or self.held_out is None or self.current_to_lock is None:
            return False
        return not self.locks.have_shown(self.current_to_lock)

    @property
    def held_out_current(self) -> OperatingPoint | None:
        change = self.held_out_against_current
        return change.current if change is not None and change.is_pinned else None

    def _against_current(self, split: Split, proposed: OperatingPoint) -> PolicyChange | None:
        if self.settings.current is not None:
            return PolicyChange(self._operating_point(split, self.settings.current), proposed, is_pinned=True)
        if self.split.parts.is_bare:
            return None
        return PolicyChange(self._operating_point(split, self.threshold), proposed, is_pinned=False)

    @cached_property
    def held_out(self) -> OperatingPoint | None:
        """In a project, it is None until the policy is locked."""
        if self.prepared.held_out is None:
            return None
        if self.locks is not None and self.locks.locked != self.policy:
            return None
        return self._operating_point(self.prepared.held_out, self.threshold)

    @property
    def is_held_out_test(self) -> bool:
        """Whether the policy was fixed before the validation rows were seen."""
        return False

    @cached_property
    def tuning_rule(self) -> ThresholdRule | None:
        """The rule that chose the threshold on these rows. To go to the least cost by hand is to apply that rule."""
        if self.is_held_out_test:
            return None
        if self.settings.has_threshold_rule:
            return self.threshold_analysis.rule
        if self.settings.costs_are_stated and self.threshold_is_chosen and self.is_at_least_cost:
            return least_cost_rule(self.cost_model)
        return None

    @property
    def cross_validation(self) -> CrossValidation | None:
        """Of `tuning_rule`. None without one, while it is uncounted, or when the cases are too few to divide."""
        return self.cross_validations[0] if self.cross_validations else None

    @property
    def lacks_cross_validation(self) -> bool:
        return self.tuning_rule is not None and not self.cross_validations

    def gains_of(self, change: PolicyChange, unit: str) -> Gains | None:
        """On either split. None while they are uncounted."""
        return self.counted_gains.get(change.key(unit)) or change.gains_by_search(unit)

    @cached_property
    def evidence(self) -> Evidence | None:
        """The held-out rows where they show, else the cross-validation of a tuned threshold, else the same rows."""
        change = self.against_current
        if change is None:
            return None
        unit = self.settings.unit
        held_out = self.held_out_against_current
        if held_out is not None:
            return Evidence(Basis.HELD_OUT, held_out, self.gains_of(held_out, unit))
        if self.cross_validation is not None:
            return Evidence(Basis.CROSS_VALIDATED, change, self.cross_validation.gains[self.cross_validation.unit])
        if self.lacks_cross_validation:
            return Evidence(Basis.CROSS_VALIDATED, change, None)
        return Evidence(Basis.SAME_ROWS, change, self.gains_of(change, unit))

    @cached_property
    def _changes_lacking_gains(self) -> list[tuple[PolicyChange, str]]:
        lacking = []
        for change in filter(None, (self.against_current, self.held_out_against_current)):
            for unit in change.proposed.split.sweeps:
                if change.key(unit) not in self.counted_gains and not change.follows_by_search(unit):
                    lacking.append((change, unit))
        return lacking

    @property
    def lacks_gains(self) -> bool:
        return self.lacks_cross_validation or bool(self._changes_lacking_gains)

    @visits_rows
    def with_gains(self) -> Self:
        """Adds the gains that binary searches do not give, and any cross-validation."""
        if not self.lacks_gains:
            return self
        counted = {change.key(unit): change.count_gains(unit) for change, unit in self._changes_lacking_gains}
        validations = self.cross_validations
        if self.tuning_rule is not None and not validations:
            validations = (cross_validate(self.tuning_rule, self.validation, self.against_current),)
        return replace(self, counted_gains={**self.counted_gains, **counted}, cross_validations=validations)

    def with_gains_of(self, previous: "PolicyEvaluation") -> Self:
        """Takes them over if neither policy has moved, as when a review is saved."""
        if previous._basis_of_gains != self._basis_of_gains:
            return self
        return replace(self, counted_gains=previous.counted_gains, cross_validations=previous.cross_validations)

    @property
    def _basis_of_gains(self) -> tuple[object, ...]:
        is_tuned = self.tuning_rule is not None
        return self.threshold_analysis, self.threshold, self.settings.current, self.settings.beta, is_tuned

    def pages_of(self, point: OperatingPoint) -> Pages | None:
        """Of the validation, held-out or current point. None unless `has_pages`, or while they lack their replay."""
        return known_pages(point, self.replayed_pages)

    def page_change(self, change: PolicyChange) -> PageChange | None:
        return PageChange.of(self.pages_of(change.current), self.pages_of(change.proposed))

    @cached_property
    def pages(self) -> Pages | None:
        return self.pages_of(self.validation)

    @property
    def _points(self) -> list[OperatingPoint]:
        """Those of the proposed policy, and those that they are set against."""
        proposed = filter(None, (self.validation, self.held_out))
        changes = filter(None, (self.against_current, self.held_out_against_current))
        return [*proposed, *(change.current for change in changes)]

    @property
    def _points_with_pages(self) -> list[OperatingPoint]:
        # A current policy without a cool-down is set against the pages of a proposed one, and the other way round.
        return self._points if any(has_pages(point.split) for point in self._points) else []

    @property
    def points_lacking_pages(self) -> list[OperatingPoint]:
        return [point for point in self._points_with_pages if self.pages_of(point) is None]

    @visits_rows
    def with_pages(self) -> Self:
        replayed = tuple(map(count_pages, self.points_lacking_pages))
        return replace(self, replayed_pages=self.replayed_pages + replayed) if replayed else self

    def with_pages_of(self, previous: "PolicyEvaluation") -> Self:
        """Takes over the pages of each point that has not moved."""
        kept = tuple(pages for pages in previous.replayed_pages if any(map(pages.are_of, self._points_with_pages)))
        return replace(self, replayed_pages=kept) if kept else self

    def blocked_money(self, point: OperatingPoint) -> Blocked | None:
        """Of a proposed or a current point. None without amounts, or until the evaluation is `counted`."""
        money = self.threshold_analysis.blocked_money.get(point.split)
        return None if money is None else money.at(point.cutoff)

    @property
    def _points_lacking_blocked_money(self) -> list[OperatingPoint]:
        with_amounts = [point for point in self._points if point.split in self.threshold_analysis.blocked_money]
        return [point for point in with_amounts if self.blocked_money(point) is None]
