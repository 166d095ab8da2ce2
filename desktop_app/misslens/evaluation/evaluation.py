"""The one evaluation that the window, JSON, CSV and PDF all draw.

It is one of three kinds: of a typed matrix, of data that has only labels, or a `ScoredEvaluation`.
Its sections are worked out on first use, and none of them visits the rows.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from misslens.evaluation.data.counts import Counts
from misslens.evaluation.labels.reviewed_cases import ReviewedCases
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.evaluation.metrics.spec import MetricSpec
from misslens.evaluation.policies.bands import Band, BandCounts, count_bands
from misslens.evaluation.prepared_data import PreparedData
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.splits.split import Split
from misslens.evaluation.threshold_analysis import ThresholdAnalysis
from misslens.evaluation.thresholds.cost import Cost, CostModel
from misslens.evaluation.thresholds.fewest_digits import with_fewest_digits
from misslens.evaluation.thresholds.outcome import Outcome, outcome_of_counts
from misslens.evaluation.thresholds.policy import Policy
from misslens.evaluation.thresholds.projection import Projection, project_to_prevalence
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import FLAG_NOTHING, Threshold


@dataclass(frozen=True, eq=False)
class Evaluation(ABC):
    """What every kind of evaluation has: an outcome, and what follows from the outcome alone."""

    settings: Settings

    @property
    @abstractmethod
    def outcome(self) -> Outcome:
        """The result, in the unit in force."""

    @property
    @abstractmethod
    def baseline(self) -> Outcome:
        """The result of flagging nothing."""

    @property
    @abstractmethod
    def cost_before_overload(self) -> Cost | None:
        """The cost that grows in proportion to the errors."""

    @property
    def reviewed_alerts(self) -> BandCounts:
        """With review bands, the alerts that are reviewed, in the unit in force."""
        return BandCounts()

    @cached_property
    def cost_model(self) -> CostModel:
        return CostModel.from_settings(self.settings)

    @property
    def metric_specs(self) -> Mapping[str, MetricSpec]:
        return metric_specs(self.settings.beta)

    @cached_property
    def projection(self) -> Projection | None:
        if self.settings.prevalence is None:
            return None
        counts = self.outcome.counts
        return project_to_prevalence(self.settings.prevalence, counts, self.cost_before_overload, self.reviewed_alerts)

    @property
    def hides_cases(self) -> bool:
        """As `Dataset.hides_cases`."""
        return False

    def _typed_outcome(self, counts: Counts) -> Outcome:
        return outcome_of_counts(counts, self.cost_model, self.settings.beta)


@dataclass(frozen=True, eq=False)
class TypedEvaluation(Evaluation):
    """Of four counts that were typed in, with no file."""

    @cached_property
    def outcome(self) -> Outcome:
        cells = self.settings.counts or (0, 0, 0, 0)
        return self._typed_outcome(Counts.of(*cells))

    @cached_property
    def baseline(self) -> Outcome:
        counts = self.outcome.counts
        return self._typed_outcome(Counts.of(0, 0, counts.positives, counts.negatives))

    @property
    def cost_before_overload(self) -> Cost | None:
        return self.cost_model.typed_cost(self.outcome.counts, overload=False)


@dataclass(frozen=True, eq=False)
class DataEvaluation(Evaluation):
    """Of rows, which can be reviewed. Unless it is a `ScoredEvaluation`, they have only labels and none is counted."""

    threshold_analysis: ThresholdAnalysis
    reviewed: ReviewedCases | None = None
    """None without a project."""

    @property
    def prepared(self) -> PreparedData:
        return self.threshold_analysis.prepared

    @property
    def split(self) -> Split:
        """The validation split."""
        return self.prepared.validation

    @property
    def hides_cases(self) -> bool:
        return self.split.dataset.hides_cases

    @property
    def threshold(self) -> Threshold:
        if self.settings.threshold is None:
            return self.threshold_analysis.proposed
        return self.settings.threshold

    @property
    def threshold_is_chosen(self) -> bool:
        """False for a default."""
        return self.settings.threshold is not None or self.settings.has_threshold_rule or self.settings.top is not None

    @property
    def is_at_least_cost(self) -> bool:
        """Whether the threshold flags the same cases as the cheapest one."""
        sweep = self.threshold_analysis.sweep
        cheapest = self.threshold_analysis.cheapest.cutoff
        return sweep.highest_unflagged(self.cutoff) == sweep.highest_unflagged(cheapest)

    def shortest(self, threshold: Threshold) -> Threshold:
        """The number with the fewest digits that flags the same cases, in every unit and in the held-out data."""
        rankings = self.split.rankings
        if self.prepared.held_out is not None:
            rankings += self.prepared.held_out.rankings
        direction = self.split.direction
        recent = self.prepared.shortest_thresholds
        return recent.to(threshold, lambda: with_fewest_digits(threshold, direction, rankings))

    @cached_property
    def validation(self) -> OperatingPoint:
        return self._operating_point(self.split, self.threshold)

    @property
    def policy(self) -> Policy:
        return self.validation.policy

    @property
    def cutoff(self) -> float:
        return self.validation.cutoff

    @property
    def outcome(self) -> Outcome:
        return self.validation.outcome

    @cached_property
    def baseline(self) -> Outcome:
        return self._operating_point(self.split.bare, FLAG_NOTHING).outcome

    @property
    def cost_before_overload(self) -> Cost:
        return self.cost_model.cost(self.threshold_analysis.sweep.tally(self.cutoff), overload=False)

    @property
    def reviewed_alerts(self) -> BandCounts:
        sweep = self.threshold_analysis.sweep
        return BandCounts() if sweep.automatic is None else count_bands(sweep, None, self.cutoff)[Band.REVIEWED]

    def _operating_point(self, split: Split, threshold: Threshold) -> OperatingPoint:
        return OperatingPoint(split, threshold, self.cost_model, self.settings)
