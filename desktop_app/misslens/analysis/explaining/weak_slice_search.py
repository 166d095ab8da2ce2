"""The search for one kind of error: misses among the positives, or false alarms among the negatives."""

from itertools import chain

import numpy as np

from misslens.analysis.explaining.column_kinds import ColumnKind
from misslens.analysis.explaining.error_bursts import ErrorBursts
from misslens.analysis.explaining.weak_slice_traits import SampledTraits
from misslens.core.arrays import Ints, Mask, int_if_whole
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.evaluation.data.ranking.ranked import RankedCases
from misslens.evaluation.metrics.intervals import ALPHA, wilson
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.slices.candidate_columns import FEWEST_CASES
from misslens.evaluation.slices.error_sample import ErrorCounts, sample_errors
from misslens.evaluation.slices.weak_slice_candidates import Candidate, TraitTable
from misslens.evaluation.slices.weak_slice_results import WeakSlice
from misslens.evaluation.slices.weak_slices import ChosenSlice, choose_weak_slices
from misslens.reading.loading import LoadedData
from misslens.settings.conditions import ConditionError
from misslens.settings.policy_parts import RuleKind

_MOST_FINDINGS = 5
_LEAST_NARROWING = 3
_LEAST_RATE_RATIO = 1.05
"""Missing 99% against 98% is no pattern, however sure."""


class ErrorSearch:
    """Chooses slices in a sample of one class, and then counts them in all of it."""

    def __init__(self, loaded: LoadedData, evaluation: ScoredEvaluation, cell: str) -> None:
        self._loaded = loaded
        self._evaluation = evaluation
        self._cell = cell
        self._cases = evaluation.sweep.cases
        self._in_class = self._cases.positive if cell == "fn" else ~self._cases.positive
        self._is_error = self._cases.in_cell(cell, evaluation.cutoff)
        self._incident_numbers = evaluation.split.incident_numbers(evaluation.settings.unit) if cell == "fn" else None
        """Set if the cases searched are incidents."""
        self._sample = sample_errors(self._cases, cell, evaluation.cutoff, self._cases_of_rules())
        self._bursts = ErrorBursts(loaded, evaluation, cell)
        self.slices_tried = 0

    def _cases_of_rules(self) -> Mask | None:
        """Those of the rules that make such errors. A search among them would only find the rules again."""
        kind = RuleKind.NEVER_FLAG if self._cell == "fn" else RuleKind.ALSO_FLAG
        inputs = self._evaluation.split.effective.inputs
        if not inputs.parts.conditions(kind):
            return None
        rows = self._cases.rows(np.arange(len(self._cases)))
        has_row: Mask = rows >= 0
        return has_row & inputs.rows_of(kind)[rows]

    @property
    def is_possible(self) -> bool:
        return bool(FEWEST_CASES <= self._sample.total.errors < self._sample.total.cases)

    def find(self, kinds: dict[str, ColumnKind]) -> list[WeakSlice]:
        """The findings in these columns, the most surely weak first."""
        if not self.is_possible:
            return []
        sample = self._sample
        traits = SampledTraits(self._loaded, self._refer_to(sample.positions))
        table = TraitTable(sample, (aspect for name in kinds for aspect in traits.aspects_of(name, kinds[name])))
        self.slices_tried = table.slices_tried
        combinations = filter(self._is_peculiar_to_errors, table.combinations())
        chosen = choose_weak_slices(sample, chain(combinations, table.candidates()))
        findings = [finding for finding in map(self._count, chosen) if finding is not None]
        # The first has the most evidence. It stays, however many narrow ones are stronger.
        others = sorted(findings[1:], key=_least_rate, reverse=True)
        return sorted(findings[:1] + others[: _MOST_FINDINGS - 1], key=_least_rate, reverse=True)

    def _refer_to(self, positions: Ints) -> CaseRefs:
        if self._incident_numbers is not None:
            return CaseRefs.of_incidents(self._incident_numbers[positions])
        return CaseRefs.of_rows(self._cases.rows(positions))

    def _is_peculiar_to_errors(self, combination: Candidate) -> bool:
        """Whether two values that come together among the errors seldom do in the other class.

        The two then name the pattern better than either can alone, or with some bound that happens to fit. If they
        always come together, as a city and its country do, one is enough.
        """
        rows = self._cases.rows(np.flatnonzero(~self._in_class))
        rows = rows[rows >= 0]
        try:
            first, second = (self._loaded.whole_rows_meeting(trait.text)[rows] for trait in combination.traits)
        except ConditionError:
            return False
        with_both = np.count_nonzero(first & second)
        return bool(_LEAST_NARROWING * with_both < min(np.count_nonzero(first), np.count_nonzero(second)))

    def _count(self, chosen: ChosenSlice) -> WeakSlice | None:
        """Counts what the slice's condition selects among all the cases. None if it is not weak there."""
        where = tuple(trait.text for trait in chosen.traits)
        members = self._in_class.copy()
        try:
            members[self._in_class] = self._loaded.cases_meeting(self._refer_to(np.flatnonzero(members)), *where)
        except ConditionError:
            # A cell such as "<15" lies on neither side of some bounds.
            return None
        weigh = self._cases.total_weight
        errors = members & self._is_error
        inside = ErrorCounts(weigh(errors), weigh(members))
        total = ErrorCounts(weigh(self._is_error), weigh(self._in_class))
        outside = total.without(inside)

        p = max(chosen.p, self._bursts.p_value(members[self._in_class], chosen.traits) / chosen.share)
        if p > ALPHA or inside.rate < _LEAST_RATE_RATIO * outside.rate:
            return None
        return WeakSlice(
            cell=self._cell,
            where=where,
            errors=int_if_whole(inside.errors),
            cases=int_if_whole(inside.cases),
            rate_elsewhere=outside.rate,
            cost=self._cost_of(errors),
            p=p,
        )

    def _cost_of(self, errors: Mask) -> float:
        ranked = RankedCases(self._cases.subset(errors))
        _, cost = self._evaluation.cost_model.errors_and_cost(ranked, self._cell, self._evaluation.cutoff)
        return float(cost)


def _least_rate(finding: WeakSlice) -> float:
    """The lower end of the interval of its error rate, so that 5 of 5 does not outrank 61 of 65."""
    return float(wilson(finding.errors, finding.cases).low)
