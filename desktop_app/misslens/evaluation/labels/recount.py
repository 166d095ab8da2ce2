"""A sweep's counts and cost once a few of its cases take other labels. No other case is visited."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask, reaches
from misslens.evaluation.data.cell_spread import CellSpread
from misslens.evaluation.data.counts import Counts, PricedCounts
from misslens.evaluation.data.dataset import NEGATIVE, POSITIVE, UNKNOWN
from misslens.evaluation.data.spread import Squares
from misslens.evaluation.data.tally import Tally
from misslens.evaluation.labels.case_facts import CaseFacts
from misslens.evaluation.labels.case_review import SILENT
from misslens.evaluation.thresholds.cost import Cost, CostModel
from misslens.evaluation.thresholds.expected_cost import cost_after_corrections
from misslens.evaluation.thresholds.sweep import Sweep


class _Cells(NamedTuple):
    """An amount for each cell of the confusion matrix. Unlike a count, it can be negative."""

    tp: float
    fp: float
    fn: float
    tn: float


class Recount:
    """The cases of `facts` under `labels`, which are coded as a review asserts them. `sweep` has the old labels."""

    def __init__(self, sweep: Sweep, facts: CaseFacts, labels: Ints) -> None:
        self._sweep = sweep
        self._facts = facts
        counts_differently = (labels != facts.label) | ~facts.counted
        self._moved = np.flatnonzero(facts.countable & (labels != SILENT) & counts_differently)
        """The cases that go to another cell, or into or out of the matrix."""
        self._old_labels = np.where(facts.counted, facts.label, UNKNOWN)[self._moved]
        self._new_labels = labels[self._moved]
        self._found = self._moved[self._new_labels == POSITIVE]
        self._repeats = np.ones(len(labels)) if sweep.cases.is_sample else np.maximum(facts.weight, 1)
        """A frequency weight is so many cases, and a sampling weight is one."""

    def counts(self, cutoff: float) -> Counts:
        cells = np.add(self._sweep.counts(cutoff).cells, self._gains(self._facts.weight, cutoff))
        return Counts.of(*np.maximum(cells, 0))

    def priced_counts(self, cutoff: float) -> Counts:
        """With the positives' own costs if they have any."""
        counts = self.counts(cutoff)
        tally = self._sweep.tally(cutoff)
        if tally.caught_amount is None:
            return counts
        gains = self._gains(self._facts.miss_amount, cutoff)
        # A class that has lost all its cases keeps no rounding error as an amount.
        amounts = np.maximum([tally.caught_amount + gains.tp, tally.miss_amount + gains.fn], 0)
        return PricedCounts(*counts.cells, *np.where([counts.tp, counts.fn], amounts, 0))

    def spread(self, cutoff: float) -> CellSpread:
        spread = self._sweep.cell_spread(cutoff).recounted(self._sweep.counts(cutoff), self.counts(cutoff))
        if spread.case_weights is not None:
            spread = replace(spread, case_weights=self._case_weights(spread.case_weights))
        if spread.amounts is not None:
            spread = replace(spread, amounts=self._amount_squares(spread.amounts, cutoff))
        return spread

    def _case_weights(self, before: Floats) -> Floats:
        """A positive that was found among thinly sampled cases shows that the next could weigh as much."""
        tp, fp, fn, tn = before
        heaviest = self._facts.weight[self._found].max(initial=0)
        return np.array([max(tp, min(fp, heaviest)), fp, max(fn, heaviest), tn])

    def _amount_squares(self, before: Squares, cutoff: float) -> Squares:
        """Each corrected case stands alone."""
        gains = self._gains(self._facts.miss_amount**2 / self._repeats, cutoff)
        flagged = max(before.flagged + gains.tp, 0)
        unflagged = max(before.unflagged + gains.fn, 0)
        whole = flagged + unflagged + 2 * before.products
        return Squares(flagged, unflagged, whole, largest=max(before.largest, self._dearest_found))

    @property
    def _dearest_found(self) -> float:
        """A case with no price as a miss is passed over."""
        amounts = self._facts.miss_amount[self._found] / self._repeats[self._found]
        return float(np.fmax.reduce(amounts, initial=0))

    def cost(self, cutoff: float, cost_model: CostModel) -> Cost | None:
        """None with a daily capacity, or when a corrected case has no cost of its own."""
        before = self._sweep.tally(cutoff)
        false_alarm_gain = self._gains(self._facts.false_alarm_amount_at(cutoff), cutoff).fp
        false_alarm_amount = before.false_alarm_amount + false_alarm_gain
        miss_amount = before.miss_amount + self._gains(self._facts.miss_amount, cutoff).fn
        if cost_model.daily or np.isnan(false_alarm_amount + miss_amount):
            return None
        after = Tally(
            cutoff,
            *self.counts(cutoff).cells,
            false_alarm_amount=max(0, false_alarm_amount),
            miss_amount=max(0, miss_amount),
            reviewed=self._reviewed_alerts(before),
        )
        cost = cost_model.cost(after)
        squares = self._added_squares(cutoff, cost_model)
        return cost_after_corrections(self._sweep, before, cost_model, cost, squares, self._dearest_found)

    def _reviewed_alerts(self, before: Tally) -> float | None:
        """A correction changes their number only by bringing an alert into the matrix, or taking one out."""
        if before.reviewed is None:
            return None
        gains = self._gains(self._facts.weight * self._facts.is_reviewed(before.cutoff), before.cutoff)
        return float(max(0, before.reviewed + gains.tp + gains.fp))

    def _added_squares(self, cutoff: float, cost_model: CostModel) -> float:
        """What the corrections add to the sum of the errors' squared costs."""
        as_miss = self._facts.cost_as_error("fn", cutoff, cost_model) ** 2 / self._repeats
        as_false_alarm = self._facts.cost_as_error("fp", cutoff, cost_model) ** 2 / self._repeats
        return float(self._gains(as_miss, cutoff).fn + self._gains(as_false_alarm, cutoff).fp)

    def _gains(self, amounts: Floats, cutoff: float) -> _Cells:
        """What each cell gains of these amounts when the cases take their new labels."""
        flagged = reaches(self._facts.score[self._moved], cutoff)
        before = _sum_by_cell(amounts[self._moved], flagged, self._old_labels)
        after = _sum_by_cell(amounts[self._moved], flagged, self._new_labels)
        return _Cells(*(after - before))


def _sum_by_cell(amounts: Floats, flagged: Mask, labels: Ints) -> Floats:
    """In the order of `_Cells`."""
    positive = labels == POSITIVE
    negative = labels == NEGATIVE
    cells = (flagged & positive, flagged & negative, ~flagged & positive, ~flagged & negative)
    return np.array([amounts[in_cell].sum() for in_cell in cells])
