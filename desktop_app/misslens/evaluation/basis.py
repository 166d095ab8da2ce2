"""One set of cases, ready to be judged at any threshold."""

from dataclasses import dataclass, replace
from functools import cached_property

from misslens.evaluation.cost import Cost, CostModel
from misslens.evaluation.counts import Counts
from misslens.evaluation.curve import Curve, curve_of
from misslens.evaluation.metrics import Metric, Metrics, metrics_of
from misslens.evaluation.ranking import Calibration, average_precision, calibration, roc_auc
from misslens.evaluation.sweep import Sweep


@dataclass(frozen=True)
class Outcome:
    counts: Counts
    metrics: Metrics
    cost: Cost | None
    """None for a typed matrix when costs depend on the cases."""

    @property
    def cost_per_thousand(self) -> float | None:
        return 1000 * self.cost.total / self.counts.total if self.cost and self.counts.total else None


def typed_outcome(counts: Counts, model: CostModel, beta: float) -> Outcome:
    return Outcome(counts, metrics_of(counts, beta), model.typed_cost(counts))


class Basis:
    def __init__(self, sweep: Sweep) -> None:
        self.sweep = sweep
        # Every outcome shows these, and they visit the positives: the first move of the threshold must not pay.
        self.areas: tuple[Metric, Metric] = average_precision(sweep), roc_auc(sweep)

    @cached_property
    def curve(self) -> Curve:
        return curve_of(self.sweep)

    @cached_property
    def calibration(self) -> Calibration | None:
        return calibration(self.sweep)

    def outcome(self, threshold: float | None, model: CostModel, beta: float) -> Outcome:
        tally = self.sweep.tally(self.sweep.level(threshold))
        counts = tally.counts()
        metrics = metrics_of(counts, beta, self.sweep.no_intervals)
        metrics = replace(metrics, average_precision=self.areas[0], roc_auc=self.areas[1])
        return Outcome(counts, metrics, model.cost(tally))
