"""The detector's part of a change, on the positives and on the negatives, each with the rate behind it."""

from typing import NamedTuple

from misslens.evaluation.change.run_change import RunChange

_RATE_TITLES = {"recall": "recall", "value_recall": "money caught", "false_positive_rate": "false-positive rate"}


class DetectorPart(NamedTuple):
    """What the detector's handling of one class adds to the change."""

    cell: str
    size: float
    rate_title: str
    rate_before: float | None
    rate_now: float | None
    are_shares: bool = True

    @property
    def follows_rate(self) -> bool:
        """Reviews, and false alarms of unequal cost, can move the cost against the rate."""
        if self.rate_before is None or self.rate_now is None:
            return False
        rise = self.rate_now - self.rate_before
        worsening = rise if self.cell == "fp" else -rise
        return worsening * self.size > 0


def detector_parts(change: RunChange) -> tuple[DetectorPart, DetectorPart]:
    """The larger first."""
    split = change.split

    def part(cell: str, size: float, rate: str) -> DetectorPart:
        before, now = (point.outcome.metrics[rate].value for point in (change.before, change.now))
        return DetectorPart(cell, size, _RATE_TITLES[rate], before, now)

    caught = "value_recall" if change.by_cost and change.now.cost_model.misses_differ else "recall"
    misses = part("fn", split.detector - split.false_alarms, caught)
    false_alarms = part("fp", split.false_alarms, "false_positive_rate")
    if all(run.queries for run in change.runs):
        before, now = (run.point.outcome.counts.fp / run.size for run in change.runs)
        false_alarms = DetectorPart("fp", split.false_alarms, "false alarms a query", before, now, are_shares=False)
    return (false_alarms, misses) if abs(false_alarms.size) > abs(misses.size) else (misses, false_alarms)
