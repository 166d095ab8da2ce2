"""What reviews add up to: the causes of errors, and the counts after label corrections."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask, int_if_whole, reaches
from misslens.evaluation.data.case_ref import CaseRef, CaseRefs
from misslens.evaluation.data.cell_spread import CellSpread
from misslens.evaluation.data.counts import Counts, PricedCounts
from misslens.evaluation.data.dataset import NEGATIVE, POSITIVE, UNKNOWN
from misslens.evaluation.data.ranked import Tally
from misslens.evaluation.data.spread import Squares
from misslens.evaluation.labels.agreement import Agreement, measure_agreement
from misslens.evaluation.labels.audit import Audit, hidden_misses, tally_bands
from misslens.evaluation.labels.case_facts import gather_case_facts
from misslens.evaluation.labels.cause_rules import CauseMatches, CauseRule
from misslens.evaluation.labels.causes import CaseCauses, ExplainedCases, Explanation
from misslens.evaluation.labels.corrections import NewLabel
from misslens.evaluation.labels.hidden_amount import AuditAmounts, hidden_amount
from misslens.evaluation.labels.misfits import Misfits
from misslens.evaluation.splits.split import Split
from misslens.evaluation.thresholds.cost import Cost, CostModel
from misslens.evaluation.thresholds.expected_cost import cost_after_corrections
from misslens.settings.threshold_value import Threshold

VERDICTS = ("confirmed", "label-wrong", "unsure", "out-of-scope")
FINDINGS = ("positive", "negative")
"""The verdicts that give an unlabelled case a label."""

DROPPED = -2
"""In place of an asserted label: the case is out of scope."""
SILENT = -3
"""In place of an asserted label: the review asserts none."""

_LABEL_WRONG = "(label wrong)"
_OUT_OF_SCOPE = "(out of scope)"
VERDICT_REASONS = (_LABEL_WRONG, _OUT_OF_SCOPE)
"""What stands in place of a cause when a verdict says that the case is no error."""
_IS_HIDDEN_MISS = {POSITIVE: True, NEGATIVE: False, DROPPED: False}


def label_asserted_by(verdict: str, label_seen: int) -> int:
    """The label that a verdict asserts, DROPPED for out of scope, or SILENT."""
    if verdict == "positive":
        return POSITIVE
    if verdict == "negative":
        return NEGATIVE
    if verdict == "out-of-scope":
        return DROPPED
    if label_seen == UNKNOWN:
        return SILENT
    if verdict == "confirmed":
        return label_seen
    if verdict == "label-wrong":
        return 1 - label_seen
    return SILENT


class CaseReview(NamedTuple):
    """Where one case's reviews stand."""

    asserted_label: int
    """Coded as by `label_asserted_by`. It is SILENT while reviewers conflict."""
    causes: tuple[str, ...]
    """While reviewers conflict, those of the first who gave any."""
    disputed: bool
    opinions: tuple[tuple[str, int], ...]
    """Each reviewer with the label that they last asserted."""
    right_label: str = ""
    """The class that the reviews name for a wrong label, as the data spells it. Empty while they conflict."""
    declined: tuple[str, ...] = ()
    """The causes that a rule would give the case, and that a reviewer took off it."""
    new_label: NewLabel | None = None
    """None where the data's label stands."""


class AuditedCase(NamedTuple):
    """A case that was drawn for an audit, and the band of scores that it was drawn from."""

    case: CaseRef | None
    """None when it is no longer in the data."""
    band: int


@dataclass(frozen=True)
class AuditSample:
    """A random sample of the unlabelled cases that a threshold leaves unflagged."""

    threshold: Threshold
    seed: int
    populations: tuple[int, ...]
    """How many cases each band had to draw from."""
    cases: tuple[AuditedCase, ...]
    """In the order drawn."""
    amounts: AuditAmounts | None = None
    """None when every miss costs the same."""


class _Cells(NamedTuple):
    """An amount for each cell of the confusion matrix. Unlike a count, it can be negative."""

    tp: float
    fp: float
    fn: float
    tn: float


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

        answers = [(band, self._is_hidden_miss(case)) for case, band in sample.cases] if sample else []
        self._bands = () if sample is None else tally_bands(sample.populations, answers)
        # Worked out now, because the first use imports SciPy, which would freeze the window.
        self._hidden_misses = None if sample is None else hidden_misses(self._bands)
        self._hidden_amount = hidden_amount(self._bands, answers, sample.amounts) if sample and sample.amounts else None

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

    def corrected(self, counts: Counts, cutoff: float, labels: Ints | None = None) -> Counts:
        """The counts under the labels that the reviews assert, or under `labels` in their place."""
        gains = self._cell_gains(self._facts.weight, cutoff, labels)
        corrected_cells = np.array(counts.cells) + np.array(gains)
        return Counts.of(*np.maximum(corrected_cells, 0))

    def corrected_cost(self, tally: Tally, cost_model: CostModel) -> Cost | None:
        """None with a daily capacity, or when a corrected case has no cost of its own."""
        cutoff = tally.cutoff
        false_alarm_gain = self._cell_gains(self._facts.false_alarm_amount_at(cutoff), cutoff).fp
        false_alarm_amount = tally.false_alarm_amount + false_alarm_gain
        miss_amount = tally.miss_amount + self._cell_gains(self._facts.miss_amount, cutoff).fn
        if cost_model.daily or np.isnan(false_alarm_amount + miss_amount):
            return None
        cells = self.corrected(tally.counts(), cutoff).cells
        corrected_tally = Tally(
            cutoff,
            *cells,
            false_alarm_amount=max(0, false_alarm_amount),
            miss_amount=max(0, miss_amount),
            reviewed=self._corrected_reviews(tally),
        )
        squares = self._added_squares(cutoff, cost_model)
        return cost_after_corrections(self._sweep, tally, cost_model, cost_model.cost(corrected_tally), squares)

    def _added_squares(self, cutoff: float, cost_model: CostModel) -> float:
        """What the corrections add to the sum of the errors' squared costs."""
        as_miss = self._facts.cost_as_error("fn", cutoff, cost_model) ** 2 / self._repeats
        as_false_alarm = self._facts.cost_as_error("fp", cutoff, cost_model) ** 2 / self._repeats
        return float(self._cell_gains(as_miss, cutoff).fn + self._cell_gains(as_false_alarm, cutoff).fp)

    @property
    def _repeats(self) -> Floats:
        """A frequency weight is so many cases, and a sampling weight is one."""
        weight = self._facts.weight
        return np.ones(len(weight)) if self._sweep.cases.is_sample else np.maximum(weight, 1)

    def with_corrected_amounts(self, spread: CellSpread, cutoff: float) -> CellSpread:
        """The positives' own costs under the labels that the reviews assert. Each corrected case stands alone."""
        before = spread.amounts
        if before is None:
            return spread
        gains = self._cell_gains(self._facts.miss_amount**2 / self._repeats, cutoff)
        flagged = max(before.flagged + gains.tp, 0)
        unflagged = max(before.unflagged + gains.fn, 0)
        is_found = self.corrections & (self._asserted_labels == POSITIVE)
        largest = (self._facts.miss_amount / self._repeats)[is_found].max(initial=before.largest)
        return replace(spread, amounts=Squares(flagged, unflagged, flagged + unflagged + 2 * before.products, largest))

    def corrected_and_priced(self, tally: Tally) -> Counts:
        """As `Tally.priced`, under the labels that the reviews assert."""
        counts = self.corrected(tally.counts(), tally.cutoff)
        if tally.caught_amount is None:
            return counts
        gains = self._cell_gains(self._facts.miss_amount, tally.cutoff)
        # A class that has lost all its cases keeps no rounding error as an amount.
        amounts = np.maximum([tally.caught_amount + gains.tp, tally.miss_amount + gains.fn], 0)
        return PricedCounts(*counts.cells, *np.where([counts.tp, counts.fn], amounts, 0))

    def _corrected_reviews(self, tally: Tally) -> float | None:
        """A correction changes their number only by bringing an alert into the matrix, or taking one out."""
        if tally.reviewed is None:
            return None
        gains = self._cell_gains(self._facts.weight * self._facts.is_reviewed(tally.cutoff), tally.cutoff)
        return float(max(0, tally.reviewed + gains.tp + gains.fp))

    def _cell_gains(self, amounts: Floats, cutoff: float, labels: Ints | None = None) -> _Cells:
        """What each cell gains of these amounts when the cases take their new labels."""
        if labels is None:
            labels = self._asserted_labels
            moved = self._moved_by_reviews
        else:
            moved = self._moved_by(labels)
        flagged = reaches(self._facts.score[moved], cutoff)
        old_labels = np.where(self._facts.counted[moved], self._facts.label[moved], UNKNOWN)
        before = _sum_by_cell(amounts[moved], flagged, old_labels)
        after = _sum_by_cell(amounts[moved], flagged, labels[moved])
        return _Cells(*(after - before))

    def _moved_by(self, labels: Ints) -> Ints:
        """The indexes of the few cases that these labels move to another cell, or into or out of the matrix."""
        counts_differently = (labels != self._facts.label) | ~self._facts.counted
        return np.flatnonzero(self._facts.countable & (labels != SILENT) & counts_differently)

    @cached_property
    def _moved_by_reviews(self) -> Ints:
        return self._moved_by(self._asserted_labels)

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
        sample = self.sample
        if sample is None or self._hidden_misses is None:
            return None
        sweep = self.split.row_sweep
        tally = sweep.tally(sweep.cutoff(sample.threshold))
        known_cost = cost_model.cost(tally).total
        least, most = (known_cost + cost_model.miss * amount for amount in self._hidden_amount or self._hidden_misses)
        cost_range = (int_if_whole(least), int_if_whole(most))
        guessed = sample.amounts.guessed if sample.amounts else 0
        return Audit(
            sample.threshold, sample.seed, self._bands, self._hidden_misses, tally.counts(), cost_range, guessed
        )

    def _is_hidden_miss(self, case: CaseRef | None) -> bool | None:
        """None while no review says."""
        review = None if case is None else self.reviews.get(case)
        if review is None:
            return None
        return _IS_HIDDEN_MISS.get(review.asserted_label)


@lru_cache(maxsize=1024)
def _explain(causes: tuple[str, ...], declined: tuple[str, ...], asserted_label: int, label: int) -> Explanation:
    """A review's causes, or else its verdict that the case is no error. Many reviews say the same."""
    if causes:
        return Explanation(causes, declined)
    if asserted_label == DROPPED:
        return Explanation((_OUT_OF_SCOPE,), declined)
    is_flipped = label != UNKNOWN and asserted_label == 1 - label
    return Explanation((_LABEL_WRONG,) if is_flipped else (), declined)


def _sum_by_cell(amounts: Floats, flagged: Mask, labels: Ints) -> Floats:
    """In the order of `_Cells`."""
    positive = labels == POSITIVE
    negative = labels == NEGATIVE
    cells = (flagged & positive, flagged & negative, ~flagged & positive, ~flagged & negative)
    return np.array([amounts[in_cell].sum() for in_cell in cells])
