"""One split of the data, validation or held-out: every row accounted for, and its cases by row and by incident."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask
from misslens.core.row_work import visits_rows
from misslens.core.times import DAY
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.dataset import POSITIVE, UNKNOWN, Dataset, RowCounts
from misslens.evaluation.data.detector import Detector, Direction
from misslens.evaluation.data.ranked import RankedScores
from misslens.evaluation.incidents.cases import IncidentCases, build_incident_cases
from misslens.evaluation.incidents.spans import IncidentSpans
from misslens.evaluation.incidents.timing import IncidentTiming
from misslens.evaluation.metrics.spec import FRACTIONAL_WEIGHTS, SAMPLING_WEIGHTS
from misslens.evaluation.thresholds.cost import CostModel
from misslens.evaluation.thresholds.sweep import Sweep
from misslens.settings.settings import Settings


@dataclass(frozen=True, eq=False)
class IncidentMembers:
    """All the incidents of a dataset, and which of them a split has."""

    spans: IncidentSpans
    included: Mask


@dataclass(frozen=True, eq=False)
class SplitMembers:
    """Which of a dataset's rows and incidents belong to a split."""

    rows: Mask | None = None
    """None for all of them."""
    incidents: IncidentMembers | None = None
    may_be_quiet: Mask | None = None
    """The rows that can be negatives beside the incidents. None for those that the detector scored."""


@dataclass(frozen=True, eq=False)
class Split:
    """The validation rows or the held-out rows, under one detector. Masks are by source row."""

    dataset: Dataset
    included: Mask
    """The split's rows that pass the filters."""
    evaluated: Mask
    """Those of them that are counted."""
    row_counts: RowCounts
    row_sweep: Sweep
    incidents: IncidentCases | None
    unlabelled: RankedScores
    """The scores of the rows without a label."""
    positives_left_out: float
    """Labelled positive, but not counted for lack of a score."""
    counts_unscored: bool
    """Whether a labelled row with no score counts as not flagged."""

    @property
    def detector(self) -> Detector:
        return self.dataset.detector

    @property
    def direction(self) -> Direction:
        return self.detector.direction

    @property
    def sweeps(self) -> dict[str, Sweep]:
        """By unit, for each unit that the data can be counted in."""
        if self.incidents is None:
            return {"rows": self.row_sweep}
        return {"rows": self.row_sweep, "incidents": self.incidents.sweep}

    @property
    def rankings(self) -> list[RankedScores]:
        """Everything that a threshold divides: each class in each unit, and the rows without a label."""
        labelled = [ranked for sweep in self.sweeps.values() for ranked in sweep.classes]
        return [*labelled, self.unlabelled]

    def sweep(self, unit: str) -> Sweep:
        return self.sweeps.get(unit, self.row_sweep)

    def incidents_counted(self, unit: str) -> IncidentCases | None:
        """The incidents, if they are the unit."""
        return self.incidents if unit == "incidents" else None

    def incident_numbers(self, unit: str) -> Ints | None:
        """Which incidents are the first cases of this unit's sweep."""
        incidents = self.incidents_counted(unit)
        return None if incidents is None else incidents.numbers

    def incident_place(self, number: int) -> int:
        """Where an incident stands among this split's; -1 if it is not among them."""
        return -1 if self.incidents is None else int(self.incidents.places[number])

    def contains(self, case: CaseRef) -> bool:
        """Whether the case is one of this split's incidents, or one of the rows that it counts."""
        if case.is_incident:
            return self.incident_place(case.incident_number) >= 0
        return bool(self.evaluated[case.row])

    def alert_share(self, cutoff: float) -> float | None:
        """The share of the scored rows, labelled or not, that are flagged."""
        every_kind = (*self.row_sweep.classes, self.unlabelled)
        scored = sum(ranked.weight_from(0) for ranked in every_kind)
        flagged = sum(ranked.weight_from(ranked.position(cutoff)) for ranked in every_kind)
        return float(flagged / scored) if scored else None

    def count_unflagged_unlabelled(self, cutoff: float) -> int:
        return int(self.unlabelled.position(cutoff))

    @visits_rows
    def unflagged_unlabelled_rows(self, cutoff: float) -> Ints:
        """The rows that an audit samples from."""
        score = self.direction.oriented(self.dataset.score)
        unflagged = ~(score >= score.dtype.type(cutoff)) & ~np.isnan(score)
        return np.flatnonzero(self.included & (self.dataset.label == UNKNOWN) & unflagged)


@visits_rows
def build_split(dataset: Dataset, settings: Settings, members: SplitMembers) -> Split:
    """For the dataset's main detector."""
    all_rows = Cases(
        score=dataset.detector.direction.oriented(dataset.score),
        positive=dataset.label == POSITIVE,
        weight=dataset.weight,
        cost_fp=dataset.cost_fp,
        cost_fn=dataset.cost_fn,
    )
    included = dataset.kept if members.rows is None else dataset.kept & members.rows
    scored = ~np.isnan(dataset.score)
    labelled = included & (dataset.label != UNKNOWN)
    counts_unscored = settings.unscored == "unflagged" or dataset.query is not None
    evaluated = labelled if counts_unscored else labelled & scored
    row_counts = _count_rows(members.rows, included, labelled, evaluated)

    cases = all_rows.subset(evaluated)
    build_sweep = partial(_build_sweep, dataset, settings, _why_no_intervals(cases.weight, settings))
    incidents = None
    if members.incidents is not None:
        incidents = build_incident_cases(
            members.incidents.spans,
            all_rows,
            included_rows=included,
            included_incidents=members.incidents.included,
            may_be_quiet=scored if members.may_be_quiet is None else members.may_be_quiet,
            timing=IncidentTiming.from_settings(settings),
            build_sweep=build_sweep,
        )
    positives_left_out = 0.0
    if row_counts.unscored:
        positives_left_out = all_rows.total_weight(labelled & ~evaluated & all_rows.positive)
    return Split(
        dataset=dataset,
        included=included,
        evaluated=evaluated,
        row_counts=row_counts,
        row_sweep=build_sweep(cases),
        incidents=incidents,
        unlabelled=RankedScores(all_rows, included & ~labelled & scored),
        positives_left_out=positives_left_out,
        counts_unscored=counts_unscored,
    )


def _count_rows(members: Mask | None, included: Mask, labelled: Mask, evaluated: Mask) -> RowCounts:
    read_count = len(included) if members is None else int(np.count_nonzero(members))
    included_count = int(np.count_nonzero(included))
    labelled_count = int(np.count_nonzero(labelled))
    evaluated_count = int(np.count_nonzero(evaluated))
    return RowCounts(
        read=read_count,
        evaluated=evaluated_count,
        unlabelled=included_count - labelled_count,
        unscored=labelled_count - evaluated_count,
        filtered=read_count - included_count,
    )


def _why_no_intervals(weight: Floats | None, settings: Settings) -> str | None:
    if weight is None:
        return None
    if settings.weight_kind == "sampling":
        return SAMPLING_WEIGHTS
    if (weight != np.floor(weight)).any():
        return FRACTIONAL_WEIGHTS
    return None


def _build_sweep(dataset: Dataset, settings: Settings, why_no_intervals: str | None, cases: Cases) -> Sweep:
    cost_model = CostModel.from_settings(settings)
    if cost_model.daily and cost_model.capacity is not None and dataset.times is not None:
        wall = dataset.times.wall if cases.row is None else dataset.times.wall[cases.row]
        cases = cases.with_daily_capacity(wall // DAY, cost_model.capacity)
    return Sweep(cases, dataset.detector.direction, why_no_intervals)
