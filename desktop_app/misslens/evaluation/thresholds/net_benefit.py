"""Vickers and Elkin's net benefit, of which a decision curve is made."""

from dataclasses import dataclass

import numpy as np

from misslens.core.arrays import Floats, safe_divide
from misslens.evaluation.data.counts import Counts
from misslens.evaluation.thresholds.sweep import Sweep

_RISKS = np.arange(100) / 100
_RISKS_FOR_RARE_EVENTS = _RISKS / 2
_RARE = 0.2


def net_benefit(counts: Counts, risks: Floats) -> Floats:
    """The caught positives for each case, less the false alarms, each weighed by the odds of the risk worth acting on.

    The counts are one matrix, or arrays with a matrix for each risk.
    """
    odds = risks / (1 - risks)
    cases = counts.tp + counts.fp + counts.fn + counts.tn
    return np.asarray(safe_divide(counts.tp - counts.fp * odds, cases), float)


@dataclass(frozen=True, eq=False)
class NetBenefits:
    """The lines of a decision curve that no threshold moves."""

    risks: Floats
    of_flagging_all: Floats
    of_scores: Floats | None
    """With a bare threshold at each risk. None unless the scores are the cases' probabilities."""


def net_benefits(sweep: Sweep, *, scores_are_risks: bool) -> NetBenefits:
    flagging_all = Counts(sweep.positives.total, sweep.negatives.total, 0, 0)
    risks = _RISKS_FOR_RARE_EVENTS if flagging_all.tp < _RARE * flagging_all.total else _RISKS
    of_scores = None
    is_exact = np.array([sweep.direction.is_exact(risk, sweep.dtype) for risk in risks.tolist()])
    if scores_are_risks and np.count_nonzero(is_exact) > 1:
        risks = risks[is_exact]
        cutoffs = np.array([sweep.bare.cutoff(risk) for risk in risks.tolist()])
        of_scores = net_benefit(sweep.bare.tally(cutoffs).all_counts, risks)
    return NetBenefits(risks, net_benefit(flagging_all, risks), of_scores)
