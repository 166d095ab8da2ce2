"""What became of each incident, in a word or two."""

from collections.abc import Callable

import numpy as np

from misslens.core.arrays import Mask
from misslens.evaluation.backtest.pages import Pages
from misslens.evaluation.incidents.detection import Detection
from misslens.evaluation.policies.deciding import DeciderKind
from misslens.evaluation.scored_evaluation import ScoredEvaluation

_OUTCOME_BY_PART = {
    DeciderKind.NEVER_FLAG: "never-flag rule",
    DeciderKind.HOLD: "held",
    DeciderKind.CAPACITY: "not reached",
}


def heard_in_time(detection: Detection, pages: Pages | None) -> Mask:
    """The incidents that are caught in time, and that no cool-down silences."""
    if pages is None or pages.incidents is None:
        return detection.is_in_time
    return detection.is_in_time & ~pages.incidents.is_lost


def incident_outcomes(evaluation: ScoredEvaluation, detection: Detection) -> Callable[[int], str]:
    """By the incident's index. A miss names the part of the policy that took the last of its timely alerts."""
    trace = evaluation.threshold_analysis.trace
    bare = evaluation.split.bare.incidents
    if trace is None or trace.of_incidents is None or bare is None:
        return detection.outcome
    deciders = trace.of_incidents.deciders
    codes = trace.of_incidents.decider_codes(detection.cutoff)
    reaches_threshold = ~np.isnan(bare.delays(detection.cutoff))

    def outcome(index: int) -> str:
        if detection.is_in_time[index]:
            return detection.outcome(index)
        part = deciders[codes[index]].kind
        if part in _OUTCOME_BY_PART:
            return _OUTCOME_BY_PART[part]
        # Whatever the policy then did with it, the score came too late.
        return "too late" if reaches_threshold[index] else detection.outcome(index)

    return outcome
