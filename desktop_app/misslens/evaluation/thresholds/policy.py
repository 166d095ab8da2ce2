"""A policy: everything that decides which cases are flagged."""

from dataclasses import dataclass

from misslens.evaluation.data.detector import Detector
from misslens.settings.policy_parts import NO_PARTS, PolicyParts
from misslens.settings.threshold_value import Threshold


@dataclass(frozen=True)
class Policy:
    """A detector, its threshold and any other parts. It is what is proposed, pinned as current, locked and compared.

    The same number is another policy on another score, in another direction, or as a rank.
    """

    detector: Detector
    threshold: Threshold
    parts: PolicyParts = NO_PARTS
