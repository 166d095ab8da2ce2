"""One split of the data, validation or held-out: every row accounted for, and its cases by row and by incident."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask, reaches, take_optional
from misslens.core.row_work import visits_rows
from misslens.core.times import DAY
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.dataset import POSITIVE, UNKNOWN, Dataset, RowCounts
from misslens.evaluation.data.detector import Detector, Direction
from misslens.evaluation.data.ranking.ranked import RankedScores
from misslens.evaluation.data.tally import Numbers
from misslens.evaluation.incidents.cases import IncidentCases, build_incident_cases
from misslens.evaluation.incidents.spans import IncidentSpans
from misslens.evaluation.incidents.timing import IncidentTiming
from misslens.evaluation.policies.bands import Unreached, rank_unreached
from misslens.evaluation.policies.effective import EffectiveScores, own_scores
from misslens.evaluation.splits.clusters import RowClusters, find_clusters
from misslens.evaluation.splits.days import count_days
from misslens.evaluation.thresholds.cost import CostModel
from misslens.evaluation.thresholds.sweep import Sweep
from misslens.settings.policy_parts import PolicyParts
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
    """The validation rows or the held-out rows, under one policy but for its threshold. Masks are by source row."""

    dataset: Dataset
    members: SplitMembers
    effective: EffectiveScores
    """What decides whether a row is flagged. The dataset has the detector's own scores."""
    included: Mask
    """The split's rows that pass the filters."""
    evaluated: Mask
    """Those of them that are counted."""
    row_counts: RowCounts
    row_sweep: Sweep
    incidents: IncidentCases | None
    unlabelled: RankedScores
    """The scores of the rows without a label."""
    unlabelled_count: int
    """How many such rows have a score, even if the policy never flags them."""
    scored_weight: float
    """That of the rows with a score, labelled or not, and of any without one that the policy can flag."""
    positives_left_out: float
    """Labelled positive, but not counted for lack of a score."""
    counts_unscored: bool
    """Whether a labelled row with no score counts as not flagged."""
    days: float | None
    """The calendar days that its rows stand for. None without times."""
    clusters: RowClusters | None = None
    """None when each row stands alone."""
    unreached: Unreached | None = None
    """None without a review capacity."""
    without_policy: "Split | None" = None
    """None if this is under a bare threshold, or under another detector than the main one."""
    skipped_by_main: RankedScores | None = None
    """Under another detector, its scores of the `positives_left_out`, if there are any."""
    counted_negatives: RankedScores | None = None
    """Those that an engine only counted. None if every case is at hand."""

    @property
    def bare(self) -> "Split":
        """The same cases under a bare threshold."""
        return self.without_policy or self

    @property
    def cluster_count(self) -> int:
        """Among the evaluated rows."""
        return self.row_sweep.cluster_count or 0

    @property
    def parts(self) -> PolicyParts:
        return self.effective.parts

    @property
    def detector(self) -> Detector:
        return self.dataset.detector

    @property
    def direction(self) -> Direction:
        return self.effective.direction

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
        own = [] if self.without_policy is None else self.without_policy.rankings
        return [*labelled, self.unlabelled, *own]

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

    def flagged_weight(self, cutoff: Numbers) -> Numbers:
        """That of the rows that are flagged, labelled or not."""
        return _weight_from((*self.row_sweep.classes, self.unlabelled), cutoff)

    def alert_share(self, cutoff: float) -> float | None:
        """The share of the scored rows, labelled or not, that are flagged."""
        return float(self.flagged_weight(cutoff) / self.scored_weight) if self.scored_weight else None

    def alerts_a_day(self, unit: str, cutoff: Numbers) -> Numbers:
        """On average; None without times. A row without a label raises its alert all the same."""
        if self.days is None:
            return None
        if self.incidents_counted(unit) is None:
            return self.flagged_weight(cutoff) / self.days
        return _weight_from(self.sweep(unit).classes, cutoff) / self.days

    def count_unflagged_unlabelled(self, cutoff: float) -> int:
        return self.unlabelled_count - self.count_unlabelled_from(int(self.unlabelled.position(cutoff)))

    def count_unlabelled_from(self, position: int) -> int:
        """Of a position among their scores. A counted row stands for many."""
        if self.dataset.hides_cases:
            return round(float(self.unlabelled.weight_from(position)))
        return len(self.unlabelled.score) - position

    def unlisted_false_alarms(self, cutoff: float) -> int:
        """How many were only counted, and so are not among the cases."""
        return 0 if self.counted_negatives is None else round(float(_weight_from([self.counted_negatives], cutoff)))

    @visits_rows
    def unflagged_unlabelled_rows(self, cutoff: float) -> Ints:
        """The rows that an audit samples from."""
        score = self.effective.score
        unflagged = ~reaches(score, cutoff) & ~np.isnan(self.dataset.score)
        return np.flatnonzero(self.included & (self.dataset.label == UNKNOWN) & unflagged)


@visits_rows
def build_split(dataset: Dataset, settings: Settings, members: SplitMembers) -> Split:
    """Under a bare threshold on the dataset's main detector."""
    included = dataset.kept if members.rows is None else dataset.kept & members.rows
    scored = ~np.isnan(dataset.score)
    labelled = included & (dataset.label != UNKNOWN)
    counts_unscored = settings.unscored == "unflagged" or dataset.query is not None
    evaluated = labelled if counts_unscored else labelled & scored
    row_counts = _count_rows(dataset, members.rows, included, labelled, evaluated)
    if members.incidents is not None and members.may_be_quiet is None:
        members = replace(members, may_be_quiet=scored)

    effective = own_scores(dataset.detectors[0], dataset.counted)
    clusters = find_clusters(dataset, None if members.incidents is None else members.incidents.spans)
    is_sample = dataset.looks_sampled or _is_sample(take_optional(dataset.weight, evaluated), settings)
    all_rows = _all_rows(dataset, effective, clusters, is_sample=is_sample)
    build_sweep = partial(_build_sweep, dataset, settings, effective)
    row_sweep = build_sweep(all_rows.subset(evaluated))
    is_unlabelled = included & ~labelled & scored
    unlabelled = RankedScores(all_rows, is_unlabelled)
    positives_left_out = 0.0
    if row_counts.unscored:
        positives_left_out = all_rows.total_weight(labelled & ~evaluated & all_rows.positive)
    return Split(
        dataset=dataset,
        members=members,
        effective=effective,
        included=included,
        evaluated=evaluated,
        row_counts=row_counts,
        row_sweep=row_sweep,
        incidents=_build_incidents(members, all_rows, included, scored, settings, build_sweep),
        unlabelled=unlabelled,
        unlabelled_count=round(unlabelled.total) if dataset.hides_cases else len(unlabelled.score),
        scored_weight=sum(ranked.weight_from(0) for ranked in (*row_sweep.classes, unlabelled)),
        positives_left_out=positives_left_out,
        counts_unscored=counts_unscored,
        days=count_days(dataset, included),
        clusters=clusters,
        counted_negatives=_rank_counted(dataset, all_rows, evaluated),
    )


@visits_rows
def split_under(bare: Split, effective: EffectiveScores, settings: Settings) -> Split:
    """The same cases, flagged by other scores. One that another detector did not score is not flagged."""
    dataset = bare.dataset
    scored = ~np.isnan(dataset.score)
    has_same_detector = effective.inputs.scores.detector == bare.detector
    if not has_same_detector:
        dataset = dataset.scored_by(effective.inputs.scores)
    bare_sweeps = bare.sweeps if has_same_detector else {}

    all_rows = _all_rows(dataset, effective, bare.clusters, is_sample=bare.row_sweep.cases.is_sample)
    skipped_by_main = None
    if bare.positives_left_out and not has_same_detector:
        skipped_by_main = RankedScores(all_rows, bare.included & ~bare.evaluated & all_rows.positive)
    build_sweep = partial(_build_sweep, dataset, settings, effective)
    build_incident_sweep = partial(build_sweep, bare=bare_sweeps.get("incidents"))
    return replace(
        bare,
        dataset=dataset,
        effective=effective,
        row_sweep=build_sweep(all_rows.subset(bare.evaluated), bare=bare_sweeps.get("rows")),
        incidents=_build_incidents(bare.members, all_rows, bare.included, scored, settings, build_incident_sweep),
        unlabelled=RankedScores(all_rows, bare.included & (dataset.label == UNKNOWN) & scored),
        unreached=rank_unreached(dataset, effective, all_rows, bare.evaluated),
        scored_weight=bare.scored_weight + all_rows.total_weight(bare.evaluated & ~scored & ~np.isnan(effective.score)),
        without_policy=bare if has_same_detector else None,
        skipped_by_main=skipped_by_main,
        counted_negatives=_rank_counted(dataset, all_rows, bare.evaluated),
    )


def _rank_counted(dataset: Dataset, all_rows: Cases, evaluated: Mask) -> RankedScores | None:
    return RankedScores(all_rows, evaluated & ~dataset.whole_among(evaluated)) if dataset.hides_cases else None


def _weight_from(rankings: Iterable[RankedScores], cutoff: Numbers) -> Numbers:
    return sum(ranked.weight_from(ranked.position(cutoff)) for ranked in rankings)


def _all_rows(dataset: Dataset, effective: EffectiveScores, clusters: RowClusters | None, *, is_sample: bool) -> Cases:
    return Cases(
        score=effective.score,
        positive=dataset.label == POSITIVE,
        weight=dataset.weight,
        cost_fp=dataset.cost_fp,
        cost_fn=dataset.cost_fn,
        automatic_score=effective.automatic_score,
        cluster=None if clusters is None else clusters.numbers,
        is_sample=is_sample,
    )


def _build_incidents(
    members: SplitMembers,
    all_rows: Cases,
    included: Mask,
    scored: Mask,
    settings: Settings,
    build_sweep: Callable[[Cases], Sweep],
) -> IncidentCases | None:
    if members.incidents is None or members.may_be_quiet is None:
        return None
    return build_incident_cases(
        members.incidents.spans,
        all_rows,
        included_rows=included,
        scored_rows=scored,
        included_incidents=members.incidents.included,
        may_be_quiet=members.may_be_quiet,
        timing=IncidentTiming.from_settings(settings),
        build_sweep=build_sweep,
    )


def _count_rows(dataset: Dataset, members: Mask | None, included: Mask, labelled: Mask, evaluated: Mask) -> RowCounts:
    read_count = dataset.count_rows(np.ones(len(dataset), bool) if members is None else members)
    included_count = dataset.count_rows(included)
    labelled_count = dataset.count_rows(labelled)
    evaluated_count = dataset.count_rows(evaluated)
    return RowCounts(
        read=read_count,
        evaluated=evaluated_count,
        unlabelled=included_count - labelled_count,
        unscored=labelled_count - evaluated_count,
        filtered=read_count - included_count,
    )


def _is_sample(weight: Floats | None, settings: Settings) -> bool:
    """Fractions cannot be counts of cases."""
    if weight is None:
        return False
    return settings.weight_kind == "sampling" or bool((weight != np.floor(weight)).any())


def _build_sweep(
    dataset: Dataset, settings: Settings, effective: EffectiveScores, cases: Cases, bare: Sweep | None = None
) -> Sweep:
    cost_model = CostModel.from_settings(settings)
    if cost_model.daily and cost_model.capacity is not None and dataset.times is not None:
        wall = dataset.times.wall if cases.row is None else dataset.times.wall[cases.row]
        cases = cases.with_daily_capacity(wall // DAY, cost_model.capacity)
    return Sweep(cases, effective.direction, bare)
