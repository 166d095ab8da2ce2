"""What a result becomes when events are rarer or commoner."""

from dataclasses import dataclass

from misslens.evaluation.data.counts import Counts
from misslens.evaluation.thresholds.cost import Cost


@dataclass(frozen=True)
class Projection:
    """The same recall and false-positive rate at another prevalence. Alerts and cost are per 1,000 cases."""

    prevalence: float
    precision: float | None = None
    alerts_per_finding: float | None = None
    alerts: float | None = None
    cost: float | None = None


def project_to_prevalence(
    prevalence: float, counts: Counts, cost: Cost | None, reviewed: tuple[float, float]
) -> Projection:
    """`cost` is that of `counts` before any overload, and includes the `reviewed` positives and negatives."""
    if not counts.positives or not counts.negatives:
        return Projection(prevalence)
    scale_of_positives = 1000 * prevalence / counts.positives
    scale_of_negatives = 1000 * (1 - prevalence) / counts.negatives
    caught = counts.tp * scale_of_positives
    alerts = caught + counts.fp * scale_of_negatives
    projected_cost = None
    if cost is not None:
        projected_cost = cost.misses * scale_of_positives + cost.false_alarms * scale_of_negatives
        if cost.reviews and sum(reviewed):
            reviewed_positives, reviewed_negatives = reviewed
            reviews = reviewed_positives * scale_of_positives + reviewed_negatives * scale_of_negatives
            projected_cost += cost.reviews * reviews / sum(reviewed)
    return Projection(
        prevalence=prevalence,
        precision=caught / alerts if alerts else None,
        alerts_per_finding=alerts / caught if caught else None,
        alerts=alerts,
        cost=projected_cost,
    )
