"""The parts of a result, as plain frozen records that can be compared and pickled."""

from dataclasses import dataclass, field, make_dataclass, replace
from typing import TYPE_CHECKING, Any

from misslens.analysis.gate.results import CheckedRequirement
from misslens.evaluation.backtest.evidence import Evidence, judge_saving
from misslens.evaluation.change.outcome_differences import OutcomeDifferences
from misslens.evaluation.change.run_change import RunChange
from misslens.evaluation.comparison.judgement import INTERVAL_FIGURES
from misslens.evaluation.comparison.ranking import RankedDetector
from misslens.evaluation.data.counts import Counts
from misslens.evaluation.metrics.areas import RocArea
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.thresholds.outcome import Outcome
from misslens.reports.writers.json.detectors import decision_json
from misslens.reports.writers.json.values import round_sum
from misslens.settings.threshold_value import FLAG_NOTHING, Threshold

if TYPE_CHECKING:

    class Metrics:
        """What a type checker can know of the dataclass below."""

        roc_auc: RocArea

        def __init__(self, **metrics: Metric) -> None: ...

        def __getattr__(self, name: str) -> Metric: ...

else:
    Metrics = make_dataclass(
        "Metrics",
        [(name, Metric) for name in metric_specs()],
        frozen=True,
        # Pickle finds a class again by its module.
        namespace={"__module__": __name__, "__doc__": "Every metric of a result, each as an attribute."},
    )


@dataclass(frozen=True)
class Figures:
    """A confusion matrix, its metrics and its cost."""

    counts: Counts
    metrics: Metrics = field(repr=False)
    cost: float | None
    expected_cost: Metric | None = field(repr=False)
    """The cost with its interval."""


@dataclass(frozen=True)
class Incidents(Figures):
    """The figures when each incident counts once, and how soon the incidents are detected."""

    total: int
    detected: int
    in_time: int
    late: int
    never: int
    median_delay_s: float | None
    """Among those that are detected."""
    p90_delay_s: float | None
    false_alarms_per_day: float | None


@dataclass(frozen=True)
class HeldOut(Figures):
    """The figures on the held-out rows."""

    incidents: Incidents | None
    change: Metrics = field(repr=False)
    """Each metric less that of the validation rows, with its interval, in the unit in force."""


@dataclass(frozen=True)
class Detector(Figures):
    """One of several detectors, at its own threshold."""

    threshold: float | None
    rank: int
    incidents: Incidents | None
    finding: str | None = None
    """Against the main detector: "better", "worse" or "too-few-cases"."""
    more_cases_needed: int | None = None
    """About how many would settle it."""
    intervals: dict[str, Metric] = field(default_factory=dict, repr=False, hash=False)
    """Of its figures less the main one's, in the unit in force."""


@dataclass(frozen=True)
class Change:
    """The earlier run under the same settings, and what became of the cases that are in both runs."""

    before: Figures
    shared_cases: float | None
    """None, like the next three, if an engine only counted some rows."""
    newly_missed: float | None
    newly_caught: float | None
    dropped: float | None
    """Caught before, and now unscored or gone."""
    held_out_test: bool
    """Whether the policy was fixed before these cases were seen."""
    metrics: Metrics = field(repr=False)
    """Now less before, with intervals, in the unit in force. So are the costs."""
    cost: Metric
    cost_per_thousand: Metric


@dataclass(frozen=True)
class Saving:
    """The current policy's cost less the proposed one's, with its 95% interval."""

    value: float | None
    low: float | None
    high: float | None
    caveat: str | None
    """Why the interval is rough."""
    basis: str
    """One of "held-out", "cross-validated" and "same-rows"."""
    finding: str | None
    """One of "better", "worse" and "too-few-cases". None when the two policies cannot differ."""
    more_cases_needed: int | None


@dataclass(frozen=True)
class Requirement:
    """A requirement as it was written, and how it came out."""

    requirement: str
    value: float | None
    met: bool
    reason: str | None
    """Why it has no value."""


def figures_of(outcome: Outcome) -> Figures:
    return Figures(
        counts=Counts(*map(round_sum, outcome.counts.cells)),
        metrics=Metrics(**{name: _with_plain_fraction(metric) for name, metric in outcome.metrics.items()}),
        cost=round_sum(outcome.cost.total) if outcome.cost else None,
        expected_cost=_expected_cost(outcome),
    )


def incidents_of(point: OperatingPoint) -> Incidents | None:
    detection = point.detection
    if detection is None or point.by_incident is None:
        return None
    return Incidents(
        **_fields_of(point.by_incident),
        total=len(detection.incidents),
        detected=detection.detected,
        in_time=detection.in_time,
        late=detection.late,
        never=detection.never,
        median_delay_s=detection.delay(0.5),
        p90_delay_s=detection.delay(0.9),
        false_alarms_per_day=detection.false_alarms_per_day,
    )


def held_out_of(point: OperatingPoint, validation: OperatingPoint) -> HeldOut:
    change = Metrics(**OutcomeDifferences(validation.outcome, point.outcome).metrics)
    return HeldOut(**_fields_of(point.by_row), incidents=incidents_of(point), change=change)


def detector_of(row: RankedDetector) -> Detector:
    point = row.point
    threshold = number_or_none(point.threshold)
    differences = {} if row.judgement is None else row.judgement.differences
    return Detector(
        **_fields_of(point.by_row),
        threshold=threshold,
        rank=row.rank,
        incidents=incidents_of(point),
        **decision_json(row.decision),
        intervals={name: differences[name] for name in INTERVAL_FIGURES if name in differences},
    )


def change_of(change: RunChange) -> Change:
    differences = change.counted_differences

    def if_paired(count: float) -> float | None:
        return round_sum(count) if change.earlier.has_every_row else None

    return Change(
        before=figures_of(change.before.by_row),
        shared_cases=if_paired(change.shared_cases),
        newly_missed=if_paired(change.newly_missed),
        newly_caught=if_paired(change.newly_caught),
        dropped=if_paired(change.dropped),
        held_out_test=change.is_held_out_test,
        metrics=Metrics(**differences.metrics),
        cost=differences["cost"],
        cost_per_thousand=differences["cost_per_thousand"],
    )


def saving_of(evidence: Evidence, saving: Metric) -> Saving:
    finding, more_cases = judge_saving(saving, evidence.size)
    value, low, high = (None if end is None else round_sum(end) for end in (saving.value, saving.low, saving.high))
    return Saving(
        value=value,
        low=low,
        high=high,
        caveat=saving.caveat,
        basis=evidence.basis.value,
        finding=None if finding is None else finding.value,
        more_cases_needed=more_cases,
    )


def requirement_of(checked: CheckedRequirement) -> Requirement:
    return Requirement(checked.text, checked.value, checked.met, checked.reason)


def number_or_none(threshold: Threshold) -> float | None:
    return None if threshold is FLAG_NOTHING else threshold


def _fields_of(outcome: Outcome) -> dict[str, Any]:
    return vars(figures_of(outcome))


def _expected_cost(outcome: Outcome) -> Metric | None:
    if outcome.cost is None or outcome.cost.expected is None:
        return None
    return replace(outcome.cost.expected, value=round_sum(outcome.cost.total))


def _with_plain_fraction(metric: Metric) -> Metric:
    """Inside, a fraction is a named tuple, whose type is no part of the API."""
    if metric.fraction is None:
        return metric
    numerator, denominator = metric.fraction
    return replace(metric, fraction=(numerator, denominator))
