"""An outcome: a matrix, its metrics and its cost."""

from dataclasses import dataclass
from functools import partial

from misslens.evaluation.data.cell_spread import INDEPENDENT, CellSpread
from misslens.evaluation.data.counts import Counts, PricedCounts
from misslens.evaluation.metrics.measured import Metrics
from misslens.evaluation.thresholds.cost import Cost, CostModel
from misslens.evaluation.thresholds.expected_cost import cost_at, cost_of_counts
from misslens.evaluation.thresholds.sweep import Sweep
from misslens.settings.threshold_value import Threshold


@dataclass(frozen=True)
class Outcome:
    """The three things that every result has."""

    counts: Counts
    metrics: Metrics
    cost: Cost | None
    """None for counts alone, when costs depend on the cases."""

    @property
    def cost_per_thousand(self) -> float | None:
        if self.cost is None or not self.counts.total:
            return None
        return 1000 * self.cost.total / self.counts.total


def outcome_at(sweep: Sweep, threshold: Threshold, cost_model: CostModel, beta: float) -> Outcome:
    """The baseline and the current policy stay as they are during a drag, and are measured once."""
    question = (sweep.cutoff(threshold), cost_model, beta)
    return sweep.recent_answers.to(question, partial(_measure_outcome, sweep, *question))


def _measure_outcome(sweep: Sweep, cutoff: float, cost_model: CostModel, beta: float) -> Outcome:
    tally = sweep.tally(cutoff)
    counts = tally.counts()
    metrics = Metrics(tally.priced(counts), beta, sweep.cell_spread(tally.cutoff), sweep.ranking_metrics)
    return Outcome(counts, metrics, cost_at(sweep, tally, cost_model))


def estimates_at(sweep: Sweep, threshold: Threshold, cost_model: CostModel, beta: float) -> Outcome:
    """For a table that shows no intervals: its cost has none, and those of its metrics allow for no clusters."""
    tally = sweep.tally(sweep.cutoff(threshold))
    counts = tally.counts()
    return Outcome(counts, Metrics(tally.priced(counts), beta), cost_model.cost(tally))


def outcome_of_counts(counts: Counts, cost_model: CostModel, beta: float, spread: CellSpread = INDEPENDENT) -> Outcome:
    measured = PricedCounts(*counts.cells) if cost_model.misses_differ else counts
    cost = cost_of_counts(counts, cost_model, are_independent=spread.products is None)
    return Outcome(counts, Metrics(measured, beta, spread), cost)
