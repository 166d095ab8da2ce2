"""What reviews add up to: the causes of errors, and the counts after label corrections."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

import numpy as np

from misslens.core.arrays import Ints, Mask, reaches
from misslens.evaluation.data.case_ref import CaseRef, CaseRefs
from misslens.evaluation.data.dataset import POSITIVE, UNKNOWN
from misslens.evaluation.labels.agreement import Agreement, measure_agreement
from misslens.evaluation.labels.audit import Audit
from misslens.evaluation.labels.audit_sample import AnsweredSample, AuditSample
from misslens.evaluation.labels.case_facts import gather_case_facts
from misslens.evaluation.labels.case_review import DROPPED, SILENT, CaseReview
from misslens.evaluation.labels.cause_rules import CauseMatches, CauseRule
from misslens.evaluation.labels.causes import CaseCauses, ExplainedCases, Explanation
from misslens.evaluation.labels.corrections import NewLabel
from misslens.evaluation.labels.misfits import Misfits
from misslens.evaluation.labels.recount import Recount
from misslens.evaluation.splits.split import Split
from misslens.evaluation.thresholds.cost import CostModel

_LABEL_WRONG = "(label wrong)"
_OUT_OF_SCOPE = "(out of scope)"
VERDICT_REASONS = (_LABEL_WRONG, _OUT_OF_SCOPE)
"""What stands in place of a cause when a verdict says that the case is no error."""


class ReviewedCases:
    """The reviewed cases of one unit as arrays, so that following the threshold costs no more than they do.

    Every array has one entry for each of `cases`.
    """

    def __init__(
        self,
        split: Split,
        unit: str,
        reviews: Mapping[CaseRef, CaseReview],
        misfits: Misfits,
        sample: AuditSample | None,
        rules: Sequence[CauseRule] = (),
        matches: CauseMatches | None = None,
        imported: Split | None = None,
    ) -> None:
        """If `split` has taken the corrections, `imported` is without them. Only the causes then go by `split`."""
        self.split = imported or split
        self._sweep = self.split.sweep(unit)
        self.reviews = dict(reviews)
        self.misfits = misfits
        self.unmatched = misfits.unmatched.total()
        """How many reviewed cases are not in today's data."""
        self.sample = sample
        self.cases = CaseRefs.of(reviews)
        self.disputed = sum(review.disputed for review in reviews.values())

        self._facts = gather_case_facts(self.split, unit, self.cases)
        self._facts_in_force = self._facts if self.split is split else gather_case_facts(split, unit, self.cases)
        self._asserted_labels = np.array([review.asserted_label for review in reviews.values()], np.int8)

        explanations = [
            _explain(review.causes, review.declined, review.asserted_label, label)
            for review, label in zip(reviews.values(), self._facts_in_force.label.tolist(), strict=True)
        ]
        reviewed = ExplainedCases(self.cases, self._facts_in_force, explanations)
        self.case_causes = CaseCauses(split, unit, reviewed, rules, matches or CauseMatches())
        self._answered = None if sample is None else AnsweredSample(sample, reviews)

    @cached_property
    def causes(self) -> Counter[str]:
        """How many cases have each cause by review."""
        return Counter(cause for review in self.reviews.values() for cause in review.causes)

    @cached_property
    def new_labels(self) -> dict[CaseRef, NewLabel]:
        """Of the cases whose label the reviews change, whether they are counted or not."""
        return {case: review.new_label for case, review in self.reviews.items() if review.new_label is not None}

    @cached_property
    def corrections(self) -> Mask:
        """The counted cases whose review changes their label or puts them out of scope."""
        is_changed = np.array([review.new_label is not None for review in self.reviews.values()], bool)
        corrections: Mask = self._facts.counted & is_changed
        return corrections

    def missed(self, cutoff: float) -> Mask:
        facts = self._facts_in_force
        missed: Mask = facts.counted & (facts.label == POSITIVE) & ~reaches(facts.score, cutoff)
        return missed

    def only_errors(self, cutoff: float) -> bool:
        """Whether labels were corrected though nothing but errors was reviewed, which can only flatter the result."""
        return bool(self.corrections.any() and self._facts.is_error(cutoff)[self._facts.counted].all())

    @cached_property
    def recount(self) -> Recount:
        """Under the labels that the reviews assert."""
        return self.recount_under(self._asserted_labels)

    def recount_under(self, labels: Ints) -> Recount:
        return Recount(self._sweep, self._facts, labels)

    @cached_property
    def by_reviewer(self) -> dict[str, Ints]:
        """The label that each reviewer asserted for every reviewed case."""
        labels_by_reviewer: dict[str, Ints] = {}
        for index, review in enumerate(self.reviews.values()):
            for reviewer, label in review.opinions:
                if reviewer not in labels_by_reviewer:
                    labels_by_reviewer[reviewer] = np.full(len(self.cases), SILENT, np.int8)
                labels_by_reviewer[reviewer][index] = label
        return dict(sorted(labels_by_reviewer.items()))

    @cached_property
    def ratings(self) -> Ints:
        """A row for each reviewer, with UNKNOWN where they asserted neither class."""
        labels = np.array(list(self.by_reviewer.values()), np.int8)
        return np.maximum(labels, UNKNOWN)

    @cached_property
    def agreement(self) -> Agreement | None:
        if len(self.by_reviewer) < 2:
            return None
        return measure_agreement(tuple(self.by_reviewer), self.ratings)

    def audit(self, cost_model: CostModel) -> Audit | None:
        return None if self._answered is None else self._answered.audit(self.split.row_sweep, cost_model)


@lru_cache(maxsize=1024)
def _explain(causes: tuple[str, ...], declined: tuple[str, ...], asserted_label: int, label: int) -> Explanation:
    """A review's causes, or else its verdict that the case is no error. Many reviews say the same."""
    if causes:
        return Explanation(causes, declined)
    if asserted_label == DROPPED:
        return Explanation((_OUT_OF_SCOPE,), declined)
    is_flipped = label != UNKNOWN and asserted_label == 1 - label
    return Explanation((_LABEL_WRONG,) if is_flipped else (), declined)
