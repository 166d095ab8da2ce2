"""The cases that were drawn for an audit, and what their reviews show."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from misslens.core.arrays import int_if_whole
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.data.dataset import NEGATIVE, POSITIVE
from misslens.evaluation.labels.audit import Audit, hidden_misses, tally_bands
from misslens.evaluation.labels.case_review import DROPPED, CaseReview
from misslens.evaluation.labels.hidden_amount import AuditAmounts, hidden_amount
from misslens.evaluation.thresholds.cost import CostModel
from misslens.evaluation.thresholds.sweep import Sweep
from misslens.settings.threshold_value import Threshold

_IS_HIDDEN_MISS = {POSITIVE: True, NEGATIVE: False, DROPPED: False}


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


class AnsweredSample:
    """A sample with the reviews made so far, and the bounds that they put on the hidden misses."""

    def __init__(self, sample: AuditSample, reviews: Mapping[CaseRef, CaseReview]) -> None:
        answers = [(band, _is_hidden_miss(case, reviews)) for case, band in sample.cases]
        self._sample = sample
        self._bands = tally_bands(sample.populations, answers)
        # Worked out now, because the first use imports SciPy, which would freeze the window.
        self._hidden_misses = hidden_misses(self._bands)
        self._hidden_amount: tuple[float, float] = self._hidden_misses
        if sample.amounts is not None:
            self._hidden_amount = hidden_amount(self._bands, answers, sample.amounts)

    def audit(self, labelled_rows: Sweep, cost_model: CostModel) -> Audit:
        sample = self._sample
        tally = labelled_rows.tally(labelled_rows.cutoff(sample.threshold))
        known_cost = cost_model.cost(tally).total
        least, most = (int_if_whole(known_cost + cost_model.miss * amount) for amount in self._hidden_amount)
        return Audit(
            threshold=sample.threshold,
            seed=sample.seed,
            bands=self._bands,
            hidden=self._hidden_misses,
            counts=tally.counts(),
            cost=(least, most),
            guessed_amounts=0 if sample.amounts is None else sample.amounts.guessed,
        )


def _is_hidden_miss(case: CaseRef | None, reviews: Mapping[CaseRef, CaseReview]) -> bool | None:
    """None while no review says."""
    if case is None or case not in reviews:
        return None
    return _IS_HIDDEN_MISS.get(reviews[case].asserted_label)
