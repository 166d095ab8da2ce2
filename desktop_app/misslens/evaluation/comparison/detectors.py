"""Another detector against the main one, each at its own threshold."""

from dataclasses import dataclass

from misslens.core.row_work import visits_rows
from misslens.evaluation.comparison.matching import Match, match_threshold
from misslens.evaluation.comparison.pair_analysis import PairAnalysis
from misslens.evaluation.comparison.paired_tests import (
    AreaDifference,
    DiscordantByClass,
    DiscordantCases,
    count_discordant,
    find_discordant_cases,
)
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.thresholds.cost import CheapestThreshold, CostModel
from misslens.evaluation.thresholds.sweep import Sweep
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import Threshold


@dataclass(frozen=True, eq=False)
class DetectorComparison:
    """Two detectors on the same cases."""

    first: OperatingPoint
    second: OperatingPoint
    match: Match
    """How the second detector's threshold was set."""
    roc_auc: AreaDifference
    discordant: DiscordantByClass | None
    """None until the evaluation is completed, because counting these visits the rows."""
    first_cheapest: CheapestThreshold
    second_cheapest: CheapestThreshold

    @property
    def first_sweep(self) -> Sweep:
        return self.first.split.sweep(self.first.settings.unit)

    @property
    def second_sweep(self) -> Sweep:
        return self.second.split.sweep(self.second.settings.unit)

    @visits_rows
    def discordant_cases(self) -> DiscordantCases:
        """Among the cases of `first_sweep`."""
        first_flags = self.first_sweep.cases.flagged(self.first.cutoff)
        second_flags = self.second_sweep.cases.flagged(self.second.cutoff)
        return find_discordant_cases(first_flags, second_flags)

    def count_discordant(self) -> DiscordantByClass:
        with_tests = self.first_sweep.why_no_intervals is None
        return count_discordant(self.first_sweep.cases, self.discordant_cases(), with_tests=with_tests)


def compare_detectors(
    analysis: PairAnalysis,
    threshold: Threshold,
    cost_model: CostModel,
    settings: Settings,
    discordant: DiscordantByClass | None,
) -> DetectorComparison:
    """With the main detector at `threshold`."""
    first = OperatingPoint(analysis.pair.first, threshold, cost_model, settings)
    match = match_threshold(analysis, first)
    second = OperatingPoint(analysis.pair.second, match.threshold, cost_model, settings)
    return DetectorComparison(
        first, second, match, analysis.roc_auc, discordant, analysis.first_cheapest, analysis.cheapest
    )
