"""Which figure decides among detectors."""

from collections.abc import Iterable
from enum import StrEnum

from misslens.evaluation.comparison.matching import Match
from misslens.settings.settings import Settings


class RankedBy(StrEnum):
    """The figure that orders the detectors."""

    COST = "cost"
    CAUGHT = "caught"
    FALSE_ALARMS = "false_alarms"
    F1 = "f1"
    YOUDEN_J = "youden_j"
    NDCG = "ndcg_at_top"

    @property
    def figure(self) -> str:
        """Its name among the differences of two detectors."""
        return {RankedBy.CAUGHT: "tp", RankedBy.FALSE_ALARMS: "fp"}.get(self, self.value)

    @property
    def less_is_better(self) -> bool:
        return self in (RankedBy.COST, RankedBy.FALSE_ALARMS)


def figure_to_rank_by(settings: Settings, matches: Iterable[Match]) -> RankedBy:
    """Cost, once it is stated and is not what is held equal. Otherwise the figure that the thresholds leave free."""
    if settings.costs_are_stated and settings.compare_at != "cost":
        return RankedBy.COST
    if settings.compare_at is not None:
        return RankedBy.FALSE_ALARMS if settings.compare_at == "recall" else RankedBy.CAUGHT
    if settings.compare_threshold or settings.choose in ("f1", "cost"):
        return RankedBy.F1
    if settings.choose == "youden":
        return RankedBy.YOUDEN_J
    if settings.min_recall is not None:
        return RankedBy.FALSE_ALARMS
    return RankedBy.F1 if any(match.is_uneven for match in matches) else RankedBy.CAUGHT
