"""What a split knows of a few chosen cases, gathered so that later questions about them visit no other row."""

from dataclasses import dataclass

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask, reaches
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.evaluation.data.dataset import POSITIVE
from misslens.evaluation.incidents.cases import IncidentCases
from misslens.evaluation.splits.split import Split
from misslens.evaluation.thresholds.cost import CostModel


@dataclass(frozen=True, eq=False)
class CaseFacts:
    """Arrays with one entry for each of the chosen cases."""

    score: Floats
    """Effective, as in `Cases`."""
    label: Ints
    weight: Floats
    miss_amount: Floats
    """What the cost of a miss is multiplied by for this case. NaN where it has no price as a miss."""
    false_alarm_amount: Floats
    """Likewise for a false alarm."""
    counted: Mask
    """Whether it is in the confusion matrix as imported."""
    countable: Mask
    """Whether it would be, if it had a label."""
    automatic_score: Floats | None = None
    """As in `Cases`."""

    def is_reviewed(self, cutoff: float) -> Mask:
        """Which of them cost only a review when they are flagged. None does without review bands."""
        if self.automatic_score is None:
            return np.zeros(len(self.score), bool)
        return ~reaches(self.automatic_score, cutoff)

    def false_alarm_amount_at(self, cutoff: float) -> Floats:
        """What each adds to a tally's amount if it is a false alarm."""
        return np.where(self.is_reviewed(cutoff), 0.0, self.false_alarm_amount)

    def cost_as_error(self, cell: str, cutoff: float, cost_model: CostModel) -> Floats:
        """What each costs if it is a miss ("fn"), or a false alarm ("fp")."""
        if cell == "fn":
            return cost_model.miss * self.miss_amount
        review_cost = cost_model.review * self.weight
        return np.where(self.is_reviewed(cutoff), review_cost, cost_model.false_alarm * self.false_alarm_amount)

    def is_error(self, cutoff: float) -> Mask:
        """Which of them are counted as misses or as false alarms."""
        flagged = reaches(self.score, cutoff)
        is_error: Mask = self.counted & (flagged != (self.label == POSITIVE))
        return is_error


def gather_case_facts(split: Split, unit: str, cases: CaseRefs) -> CaseFacts:
    """A case that the unit does not count, such as an incident among rows, is neither counted nor countable."""
    row_facts = _facts_by_row(split, cases)
    incidents = split.incidents_counted(unit)
    if incidents is None:
        return row_facts
    return _facts_by_incident(split, incidents, cases, row_facts)


def _facts_by_row(split: Split, cases: CaseRefs) -> CaseFacts:
    dataset = split.dataset
    rows = cases.rows(for_incidents=0)
    is_row = ~cases.is_incident
    score = split.effective.score[rows]
    weight = np.ones(len(rows)) if dataset.weight is None else dataset.weight[rows]
    can_be_judged = split.counts_unscored | ~np.isnan(dataset.score[rows])
    is_automatic = split.effective.is_automatic
    return CaseFacts(
        score=score,
        label=dataset.label[rows],
        weight=weight,
        miss_amount=weight if dataset.cost_fn is None else weight * dataset.cost_fn[rows],
        false_alarm_amount=weight if dataset.cost_fp is None else weight * dataset.cost_fp[rows],
        counted=is_row & split.evaluated[rows],
        countable=is_row & split.included[rows] & can_be_judged,
        automatic_score=None if is_automatic is None else np.where(is_automatic[rows], score, score.dtype.type(np.nan)),
    )


def _facts_by_incident(split: Split, incidents: IncidentCases, cases: CaseRefs, row_facts: CaseFacts) -> CaseFacts:
    """The split's incidents are the positives, and its quiet rows the negatives."""
    rows = cases.rows(for_incidents=0)
    places = np.full(len(cases), -1)
    places[cases.is_incident] = incidents.places[cases.incident_numbers]
    is_split_incident = places >= 0
    incident_places = places[is_split_incident]
    is_quiet_row = ~cases.is_incident & incidents.is_quiet_row[rows]

    score = row_facts.score.copy()
    score[is_split_incident] = incidents.cases.score[incident_places]
    weight = np.where(is_split_incident | (incidents.cases.weight is None), 1.0, row_facts.weight)

    # An incident that proves to be none has no price as a false alarm, nor a quiet row as a miss.
    miss_amount = weight
    if incidents.cases.cost_fn is not None:
        miss_amount = np.full(len(cases), np.nan)
        miss_amount[is_split_incident] = incidents.cases.cost_fn[incident_places]
    false_alarm_amount = weight
    if split.dataset.cost_fp is not None:
        false_alarm_amount = np.where(is_split_incident, np.nan, weight * split.dataset.cost_fp[rows])

    automatic_score = None
    if incidents.quiet_automatic_score is not None and incidents.cases.automatic_score is not None:
        automatic_score = incidents.quiet_automatic_score[rows]
        automatic_score[is_split_incident] = incidents.cases.automatic_score[incident_places]

    counted = is_split_incident | is_quiet_row
    return CaseFacts(
        score=score,
        label=is_split_incident.astype(np.int8),
        weight=weight,
        miss_amount=miss_amount,
        false_alarm_amount=false_alarm_amount,
        counted=counted,
        countable=counted,
        automatic_score=automatic_score,
    )
