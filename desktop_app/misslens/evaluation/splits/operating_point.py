"""One split of the data under one policy."""

from dataclasses import dataclass
from functools import cached_property

from misslens.evaluation.incidents.detection import Detection
from misslens.evaluation.policies.bands import Bands, count_bands
from misslens.evaluation.splits.split import Split
from misslens.evaluation.thresholds.cost import CostModel
from misslens.evaluation.thresholds.outcome import Outcome, outcome_at
from misslens.evaluation.thresholds.policy import Policy
from misslens.evaluation.thresholds.sweep import Sweep
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import Threshold


@dataclass(frozen=True, eq=False)
class OperatingPoint:
    """What a threshold does to a split, by row and by incident."""

    split: Split
    threshold: Threshold
    cost_model: CostModel
    settings: Settings

    @property
    def policy(self) -> Policy:
        return Policy(self.split.detector, self.threshold, self.split.parts)

    @property
    def unit(self) -> str:
        """The one in force. A split without incidents counts rows, whatever the settings say."""
        return self.settings.unit if self.split.incidents is not None else "rows"

    @property
    def sweep(self) -> Sweep:
        """In the unit in force."""
        return self.split.sweep(self.unit)

    @cached_property
    def cutoff(self) -> float:
        return self.split.row_sweep.cutoff(self.threshold)

    @cached_property
    def by_row(self) -> Outcome:
        return outcome_at(self.split.row_sweep, self.threshold, self.cost_model, self.settings.beta)

    @cached_property
    def by_incident(self) -> Outcome | None:
        if self.split.incidents is None:
            return None
        return outcome_at(self.split.incidents.sweep, self.threshold, self.cost_model, self.settings.beta)

    @property
    def outcome(self) -> Outcome:
        """In the unit in force."""
        if self.settings.unit == "incidents" and self.by_incident is not None:
            return self.by_incident
        return self.by_row

    @cached_property
    def bands(self) -> Bands | None:
        """By row. None without review bands or a review capacity."""
        if not self.split.parts.has_reviews:
            return None
        return count_bands(self.split.row_sweep, self.split.unreached, self.cutoff)

    @property
    def alerts_a_day(self) -> float | None:
        """In the unit in force, on average over the split's days. None without times."""
        alerts = self.split.alerts_a_day(self.settings.unit, self.cutoff)
        return None if alerts is None else float(alerts)

    @cached_property
    def detection(self) -> Detection | None:
        if self.split.incidents is None or self.by_incident is None:
            return None
        return Detection(
            incidents=self.split.incidents,
            cutoff=self.cutoff,
            alert_share=self.split.alert_share(self.cutoff),
            false_alarms=self.by_incident.counts.fp,
        )
