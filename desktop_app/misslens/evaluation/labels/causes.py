"""The causes of misses and false alarms, by review and by rule, and how the errors and their cost fall among them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask, int_if_whole
from misslens.core.formatting import quoted
from misslens.evaluation.data.case_ref import CaseRef, CaseRefs
from misslens.evaluation.data.dataset import NEGATIVE, POSITIVE
from misslens.evaluation.data.ranked import Numbers
from misslens.evaluation.labels.case_facts import CaseFacts, gather_case_facts
from misslens.evaluation.labels.cause_rules import CauseRule, RuleMatches
from misslens.evaluation.splits.split import Split

_SIGNIFICANT_SHARE = 1e-12
"""A difference of two sums that is smaller than this share of the total comes from rounding."""
_ROUNDING_DIGITS = 9


@dataclass(frozen=True)
class CauseShare:
    """The errors that have one cause, and its share of what they cost."""

    cause: str
    """Empty for the errors that nothing explains."""
    errors: float
    cost: float
    """A case's cost is shared equally among its causes."""
    by_rule: float = 0
    """How many of the errors have the cause by rule."""


@dataclass(frozen=True)
class ErrorsByCause:
    """All the misses, or all the false alarms, by cause. The costs add up to the total, though the errors may not."""

    cell: str
    errors: float
    shares: tuple[CauseShare, ...]
    """The causes that some error has, costliest first."""
    unexplained: CauseShare
    with_several: float = 0
    """How many errors have more than one cause."""

    @classmethod
    def without_causes(cls, cell: str, errors: float, cost: float) -> "ErrorsByCause":
        return cls(cell, errors, shares=(), unexplained=CauseShare("", errors, cost))

    def ranked(self, *, by_cost: bool) -> list[CauseShare]:
        """The causes, costliest or commonest first, and last the unexplained."""
        shares = self.shares if by_cost else sorted(self.shares, key=lambda share: -share.errors)
        return [*shares, self.unexplained]


class Explanation(NamedTuple):
    """What a review says about why its case is an error."""

    reasons: tuple[str, ...]
    """Any reason overrules the rules."""
    declined: tuple[str, ...]
    """The causes that no rule may give the case."""


_NO_EXPLANATION = Explanation(reasons=(), declined=())


class _Tags(NamedTuple):
    """An entry for each cause of each holder: a reviewed case, or a group of cases that meet the same rules."""

    holder: Ints
    cause: Ints
    by_rule: Mask


class CaseCauses:
    """The causes of one unit's cases. At a new threshold, its work grows with the reviews and not with the rows."""

    def __init__(
        self,
        split: Split,
        unit: str,
        explanations: Mapping[CaseRef, Explanation],
        facts: CaseFacts,
        rules: Sequence[CauseRule],
        matches: RuleMatches,
    ) -> None:
        """`facts` are those of the reviewed cases."""
        self.rules = tuple(rules)
        self.faults = {rule: matches.faults[rule.criterion] for rule in rules if rule.criterion in matches.faults}
        """The rules that tag nothing because their condition does not fit the data, each with the reason."""
        self._split = split
        self._unit = unit
        self._explanations = explanations
        self._facts = facts
        self._matches = matches
        self._reviewed = CaseRefs.of(explanations)
        self._reviewed_groups = matches.groups_of(self._reviewed)
        self._rule_causes = list(dict.fromkeys(rule.cause for rule in rules))
        self._causes_by_group = matches.causes_by_group(rules, self._rule_causes)
        self._names_by_group: dict[int, list[str]] = {0: []}
        self._code_by_cause = {cause: code for code, cause in enumerate(self._rule_causes)}
        self._tags = self._list_tags()

    @property
    def faults_text(self) -> str:
        return " ".join(f"The rule of {quoted(rule.cause)} tags nothing. {why}" for rule, why in self.faults.items())

    def _list_tags(self) -> _Tags:
        """The groups are the first holders, and the reviewed cases follow them."""
        groups, group_causes = np.nonzero(self._causes_by_group)
        holders = groups.tolist()
        codes = group_causes.tolist()
        by_rule = [True] * len(holders)
        reviewed = zip(self._explanations.values(), self._reviewed_groups.tolist(), strict=True)
        for holder, ((reasons, declined), group) in enumerate(reviewed, start=self._matches.group_count):
            for cause in reasons or self._causes_of_group(group, declined):
                holders.append(holder)
                codes.append(self._code_by_cause.setdefault(cause, len(self._code_by_cause)))
                by_rule.append(not reasons)
        return _Tags(np.array(holders, np.int64), np.array(codes, np.int64), np.array(by_rule, bool))

    def _causes_of_group(self, group: int, declined: Sequence[str] = ()) -> tuple[str, ...]:
        if group not in self._names_by_group:
            self._names_by_group[group] = list(compress(self._rule_causes, self._causes_by_group[group]))
        return tuple(cause for cause in self._names_by_group[group] if cause not in declined)

    @cached_property
    def _causes_by_holder(self) -> Ints:
        """How many causes each holder has."""
        return np.bincount(self._tags.holder, minlength=self._matches.group_count + len(self._reviewed))

    # Single cases

    def meet_condition(self, cases: CaseRefs, cause: str) -> Mask:
        """Which of these cases meet a condition of the cause, whatever the threshold and their reviews."""
        if cause not in self._rule_causes:
            return np.zeros(len(cases), bool)
        meet: Mask = self._causes_by_group[self._matches.groups_of(cases), self._rule_causes.index(cause)]
        return meet

    def by_rule(self, cases: CaseRefs, cutoff: float) -> list[tuple[str, ...]]:
        """Each case's causes by rule: none unless it is an error, and none if its review overrules them."""
        groups = self._matches.groups_of(cases)
        causes: list[tuple[str, ...]] = [()] * len(cases)
        if not groups.any():
            return causes
        for place in np.flatnonzero((groups > 0) & self._are_errors(cases, cutoff)).tolist():
            reasons, declined = self._explanations.get(cases[place], _NO_EXPLANATION)
            if not reasons:
                causes[place] = self._causes_of_group(int(groups[place]), declined)
        return causes

    def _are_errors(self, cases: CaseRefs, cutoff: float) -> Mask:
        return gather_case_facts(self._split, self._unit, cases).is_error(cutoff)

    # Queues

    def have_cause(self, cases: CaseRefs, cause: str, cutoff: float) -> Mask:
        """Which of these cases have the cause, by review or by rule. An empty cause asks which have none."""
        if not cause:
            return ~self._have_tag(cases, np.ones(len(self._tags.cause), bool), cutoff)
        return self._have_tag(cases, self._tags.cause == self._code_by_cause.get(cause, -1), cutoff)

    def _have_tag(self, cases: CaseRefs, wanted: Mask, cutoff: float) -> Mask:
        group_count = self._matches.group_count
        is_error = np.concatenate([np.ones(group_count, bool), self._facts.is_error(cutoff)])
        in_force = ~self._tags.by_rule | is_error[self._tags.holder]
        holds_tag = np.zeros(len(is_error), bool)
        holds_tag[self._tags.holder[wanted & in_force]] = True

        have_tag: Mask = holds_tag[self._matches.groups_of(cases)]
        matching = cases.select(have_tag)
        have_tag[np.flatnonzero(have_tag)] = self._are_errors(matching, cutoff) & ~matching.is_among(self._reviewed)
        have_tag |= cases.is_among(self._reviewed.select(holds_tag[group_count:]))
        return have_tag

    # Totals

    def share_out(self, cell: str, cutoff: float, errors: float, cost: float, price: float) -> ErrorsByCause:
        """Shares out all the `errors` of a cell and their `cost`. `price` is what a case's amount is multiplied by."""
        weights, amounts = self._errors_by_holder(cell, cutoff, errors)
        holders, codes, by_rule = self._tags
        cause_count = len(self._code_by_cause)
        errors_by_cause = np.bincount(codes, weights[holders], cause_count)
        by_rule_by_cause = np.bincount(codes, weights[holders] * by_rule, cause_count)
        cost_by_cause = np.bincount(codes, price * amounts[holders] / self._causes_by_holder[holders], cause_count)

        shares = [
            CauseShare(cause, _tidy(errors_by_cause[code]), _tidy(cost_by_cause[code]), _tidy(by_rule_by_cause[code]))
            for cause, code in self._code_by_cause.items()
            if errors_by_cause[code]
        ]
        shares.sort(key=lambda share: (-share.cost, -share.errors, share.cause))

        unexplained_errors = float(_remainder(errors, weights[self._causes_by_holder > 0].sum(), errors))
        unexplained_cost = max(0, cost - cost_by_cause.sum()) if unexplained_errors else 0
        unexplained = CauseShare("", _tidy(unexplained_errors), _tidy(unexplained_cost))
        with_several = _tidy(weights[self._causes_by_holder > 1].sum())
        return ErrorsByCause(cell, errors, tuple(shares), unexplained, with_several)

    def _errors_by_holder(self, cell: str, cutoff: float, errors: float) -> tuple[Floats, Floats]:
        """The weight and the amount of each holder's errors in this cell. A group's leave out its reviewed cases."""
        is_miss = cell == "fn"
        facts = self._facts
        in_cell = facts.is_error(cutoff) & (facts.label == (POSITIVE if is_miss else NEGATIVE))
        case_weights = np.where(in_cell, facts.weight, 0)
        case_amounts = np.where(in_cell, facts.miss_amount if is_miss else facts.false_alarm_amount, 0)

        group_weights: Floats = np.zeros(1)
        group_amounts: Floats = np.zeros(1)
        if self._matches.groups is not None:
            tally = self._matches.groups.ranked.tally(cutoff)
            reviewed_weights = np.bincount(self._reviewed_groups, case_weights, self._matches.group_count)
            reviewed_amounts = np.bincount(self._reviewed_groups, case_amounts, self._matches.group_count)
            group_weights = _remainder(tally.fn if is_miss else tally.fp, reviewed_weights, errors)
            all_amounts = tally.miss_amount if is_miss else tally.false_alarm_amount
            group_amounts = np.where(group_weights > 0, np.maximum(all_amounts - reviewed_amounts, 0), 0)
        return np.concatenate([group_weights, case_weights]), np.concatenate([group_amounts, case_amounts])


def _remainder(whole: Numbers, part: Numbers, total: float) -> Floats:
    """Sums taken in another order leave a crumb where nothing remains."""
    remainder = np.subtract(whole, part)
    return np.where(remainder > total * _SIGNIFICANT_SHARE, remainder, 0)


def _tidy(amount: float) -> float:
    """Rounded, so that three thirds are a whole. An amount too small for that stays as it is."""
    return int_if_whole(round(float(amount), _ROUNDING_DIGITS) or float(amount))
