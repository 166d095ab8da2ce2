"""The causes of misses and false alarms, by review and by rule, and how the errors and their cost fall among them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask, int_if_whole, sum_by
from misslens.core.formatting import quoted
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.evaluation.data.dataset import NEGATIVE, POSITIVE
from misslens.evaluation.data.tally import Numbers
from misslens.evaluation.labels.case_facts import CaseFacts, gather_case_facts
from misslens.evaluation.labels.cause_rules import CauseMatches, CauseRule
from misslens.evaluation.splits.split import Split
from misslens.evaluation.thresholds.cost import CostModel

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
        return cls(cell, int_if_whole(errors), shares=(), unexplained=CauseShare("", int_if_whole(errors), _tidy(cost)))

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


class ExplainedCases(NamedTuple):
    """The reviewed cases, with the facts and the explanation of each."""

    cases: CaseRefs
    facts: CaseFacts
    explanations: Sequence[Explanation]


class _Tags(NamedTuple):
    """An entry for each cause of each holder. A holder is a set of cases that have the same causes in the same way."""

    holder: Ints
    cause: Ints
    by_rule: Mask


class CaseCauses:
    """The causes of one unit's cases. At a new threshold, its work grows with the reviews and not with the rows.

    The first holders are the groups of `CauseMatches`, less their reviewed cases. The reviewed cases make up the rest.
    """

    def __init__(
        self, split: Split, unit: str, reviewed: ExplainedCases, rules: Sequence[CauseRule], matches: CauseMatches
    ) -> None:
        self.rules = tuple(rules)
        self.faults = {rule: matches.faults[rule.criterion] for rule in rules if rule.criterion in matches.faults}
        """The rules that tag nothing because their condition does not fit the data, each with the reason."""
        self._split = split
        self._unit = unit
        self._reviewed = reviewed
        self._matches = matches
        self._under_current: CaseCauses | None = None
        self._rule_causes = list(dict.fromkeys(rule.cause for rule in rules))
        self._causes_by_group = matches.causes_by_group(rules, self._rule_causes)
        self._names_by_group: dict[int, list[str]] = {}
        self._code_by_cause = {cause: code for code, cause in enumerate(self._rule_causes)}

        self._reviewed_groups = matches.groups_of(reviewed.cases)
        kinds = list(zip(reviewed.explanations, self._reviewed_groups.tolist(), strict=True))
        holder_by_kind = {kind: holder for holder, kind in enumerate(dict.fromkeys(kinds), matches.group_count)}
        self._reviewed_holders = np.array([holder_by_kind[kind] for kind in kinds], np.int64)
        self._holder_count = matches.group_count + len(holder_by_kind)
        self._tags = self._list_tags(holder_by_kind)
        self._causes_by_holder = np.bincount(self._tags.holder, minlength=self._holder_count)

    def under_current(self, split: Split) -> "CaseCauses":
        """The same reviews and rules, which tag the errors of the current policy. `split` is under that policy."""
        if split is self._split:
            return self
        if self._under_current is None:
            reviewed = self._reviewed._replace(facts=gather_case_facts(split, self._unit, self._reviewed.cases))
            self._under_current = CaseCauses(split, self._unit, reviewed, self.rules, self._matches.under_current)
        return self._under_current

    @property
    def faults_text(self) -> str:
        return " ".join(f"The rule of {quoted(rule.cause)} tags nothing. {why}" for rule, why in self.faults.items())

    def _list_tags(self, holder_by_kind: Mapping[tuple[Explanation, int], int]) -> _Tags:
        """A kind of reviewed case is its explanation and its group."""
        groups, group_causes = np.nonzero(self._causes_by_group)
        holders = groups.tolist()
        codes = group_causes.tolist()
        by_rule = [True] * len(holders)
        for ((reasons, declined), group), holder in holder_by_kind.items():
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
    def _explanation_by_code(self) -> dict[int, Explanation]:
        """By the code of each reviewed case, which is much quicker to hash than the case."""
        return dict(zip(self._reviewed.cases.codes.tolist(), self._reviewed.explanations, strict=True))

    def errors_per_draw(self, cause: str, cell: str, cutoff: float) -> float:
        """How many of the errors that meet a cause's conditions come together, as one cluster or one sampled case."""
        if self._matches.groups is None or self._split.sweep(self._unit).cases.are_counts:
            return 1
        meeting = self._causes_by_group[:, self._rule_causes.index(cause)]
        ranked = self._matches.groups.ranked
        errors = getattr(ranked.tally(cutoff), cell)[meeting].sum()
        spread = ranked.spread(cutoff)
        squares = spread.positives.unflagged if cell == "fn" else spread.negatives.flagged
        # At most this, since one cluster may have errors in several groups.
        return float(np.sqrt(squares[meeting]).sum() ** 2 / errors) if errors else 1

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
            reasons, declined = self._explanation_by_code.get(cases[place].code, _NO_EXPLANATION)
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
        """A tag by rule is in force only on an error."""
        holds_by_rule = self._holders_of(wanted & self._tags.by_rule)
        holds_by_review = self._holders_of(wanted & ~self._tags.by_rule)

        have_tag: Mask = holds_by_rule[self._matches.groups_of(cases)]
        places = np.flatnonzero(have_tag)
        matching = cases.select(places)
        have_tag[places] = self._are_errors(matching, cutoff) & ~matching.is_among(self._reviewed.cases)

        holders = self._reviewed_holders
        reviewed_have_tag = holds_by_review[holders] | (holds_by_rule[holders] & self._reviewed.facts.is_error(cutoff))
        have_tag |= cases.is_among(self._reviewed.cases.select(reviewed_have_tag))
        return have_tag

    def _holders_of(self, which_tags: Mask) -> Mask:
        holds = np.zeros(self._holder_count, bool)
        holds[self._tags.holder[which_tags]] = True
        return holds

    @property
    def names(self) -> list[str]:
        """Every cause that a rule or a review gives."""
        return list(self._code_by_cause)

    def as_errors(self, cases: CaseRefs) -> dict[str, Mask]:
        """By cause, which of these cases would have it if they were errors, as they may be of another detector."""
        holders = self._matches.groups_of(cases).astype(np.int64)
        is_reviewed = cases.is_among(self._reviewed.cases)
        holder_by_code = dict(zip(self._reviewed.cases.codes.tolist(), self._reviewed_holders.tolist(), strict=True))
        holders[is_reviewed] = [holder_by_code[code] for code in cases.codes[is_reviewed].tolist()]
        return {name: self._holders_of(self._tags.cause == code)[holders] for name, code in self._code_by_cause.items()}

    # Totals

    def share_out(self, cell: str, cutoff: float, cost_model: CostModel) -> ErrorsByCause:
        """Shares out all the errors of a cell, and their cost."""
        errors, cost = map(int_if_whole, cost_model.errors_and_cost(self._split.sweep(self._unit), cell, cutoff))
        weights, costs = self._errors_by_holder(cell, cutoff, errors, cost_model)
        holders, codes, by_rule = self._tags
        cause_count = len(self._code_by_cause)
        tag_weights = weights[holders]
        errors_by_cause = sum_by(codes, tag_weights, cause_count)
        by_rule_by_cause = sum_by(codes[by_rule], tag_weights[by_rule], cause_count)
        cost_by_cause = sum_by(codes, costs[holders] / self._causes_by_holder[holders], cause_count)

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

    def _errors_by_holder(
        self, cell: str, cutoff: float, errors: float, cost_model: CostModel
    ) -> tuple[Floats, Floats]:
        """The weight and the cost of each holder's errors in this cell."""
        is_miss = cell == "fn"
        facts = self._reviewed.facts
        in_cell = np.flatnonzero(facts.is_error(cutoff) & (facts.label == (POSITIVE if is_miss else NEGATIVE)))
        case_weights = facts.weight[in_cell]
        case_costs = facts.cost_as_error(cell, cutoff, cost_model)[in_cell]
        weights = sum_by(self._reviewed_holders[in_cell], case_weights, self._holder_count)
        costs = sum_by(self._reviewed_holders[in_cell], case_costs, self._holder_count)
        if self._matches.groups is None:
            return weights, costs

        group_count = self._matches.group_count
        case_groups = self._reviewed_groups[in_cell]
        group_weights, group_costs = cost_model.errors_and_cost(self._matches.groups.ranked, cell, cutoff)
        weights[:group_count] = _remainder(group_weights, sum_by(case_groups, case_weights, group_count), errors)
        unreviewed_costs = np.maximum(group_costs - sum_by(case_groups, case_costs, group_count), 0)
        costs[:group_count] = np.where(weights[:group_count] > 0, unreviewed_costs, 0)
        return weights, costs


def _remainder(whole: Numbers, part: Numbers, total: float) -> Floats:
    """Sums taken in another order leave a crumb where nothing remains."""
    remainder = np.subtract(whole, part)
    return np.where(remainder > total * _SIGNIFICANT_SHARE, remainder, 0)


def _tidy(amount: float) -> float:
    """Rounded, so that three thirds are a whole. An amount too small for that stays as it is."""
    return int_if_whole(round(float(amount), _ROUNDING_DIGITS) or float(amount))
