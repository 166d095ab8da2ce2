"""The best evidence that there is for a proposal, and what it shows."""

from enum import Enum
from typing import NamedTuple

from misslens.evaluation.backtest.gains import Gains
from misslens.evaluation.backtest.policy_change import PolicyChange
from misslens.evaluation.metrics.paired import Finding, finding_of, more_cases_needed
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.thresholds.outcome import Outcome


class Basis(Enum):
    """Which cases a proposal is judged on, the best first. The values are those of the API."""

    HELD_OUT = "held-out"
    CROSS_VALIDATED = "cross-validated"
    SAME_ROWS = "same-rows"


class Evidence(NamedTuple):
    """What a proposal gains over the policy that it is set against."""

    basis: Basis
    change: PolicyChange
    """On the split that is judged."""
    gains: Gains | None
    """In the unit in force. None while they are being counted."""

    @property
    def unit(self) -> str:
        return self.change.proposed.unit

    @property
    def size(self) -> float:
        return size_of(self.change.proposed.outcome, self.unit)


def size_of(outcome: Outcome, unit: str) -> float:
    """What more data would be counted in: cases, or incidents."""
    return outcome.counts.positives if unit == "incidents" else outcome.counts.total


class Assessment(NamedTuple):
    """Whether a proposal is better."""

    finding: Finding | None
    """None when it gains on one count and loses on the other, or when the two cannot differ."""
    more_cases: int | None = None
    """Those that would settle it, if they are too few."""


def judge_saving(saving: Metric, cases: float) -> Assessment:
    if saving.low == saving.high:
        return Assessment(None)
    return Assessment(finding_of(saving), more_cases_needed(saving, cases))


def judge_counts(gains: Gains, cases: float) -> Assessment:
    """Without costs, it is better only if one count improves beyond chance and the other is no worse."""
    counts = [count for count in (gains.caught, gains.spared) if count.low != count.high]
    if not counts:
        return Assessment(None)
    if all(finding_of(count) is Finding.TOO_FEW for count in counts):
        needed = filter(None, (more_cases_needed(count, cases) for count in counts))
        return Assessment(Finding.TOO_FEW, min(needed, default=None))
    signs = {count.value > 0 for count in counts if count.value}
    if len(signs) > 1:
        return Assessment(None)
    return Assessment(Finding.BETTER if signs.pop() else Finding.WORSE)
