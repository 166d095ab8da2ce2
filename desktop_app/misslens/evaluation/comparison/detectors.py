"""Another detector against the main one, each at its own threshold."""

from collections.abc import Sequence
from dataclasses import dataclass

from misslens.evaluation.comparison.area_differences import AreaDifference, AreaDifferences
from misslens.evaluation.comparison.judgement import Decision, Judgement, judge
from misslens.evaluation.comparison.matching import Match, match_threshold
from misslens.evaluation.comparison.pair_analysis import PairAnalysis
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.thresholds.cost import CheapestThreshold, CostModel
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import Threshold


@dataclass(frozen=True, eq=False)
class DetectorComparison:
    """Two detectors on the same cases."""

    first: OperatingPoint
    second: OperatingPoint
    match: Match
    """How the second detector's threshold was set."""
    areas: AreaDifferences
    judgement: Judgement | None
    """None until the evaluation is completed, because it visits the rows."""
    first_cheapest: CheapestThreshold
    second_cheapest: CheapestThreshold

    @property
    def roc_auc(self) -> AreaDifference:
        return self.areas.roc_test

    @property
    def decision(self) -> Decision | None:
        return None if self.judgement is None else self.judgement.decision

    def judge(self, among: Sequence["DetectorComparison"]) -> Judgement:
        """`among` are all the comparisons with the main detector, this one included."""
        return judge(self.first, self.second, self.match, self.areas, [each.match for each in among])


def compare_detectors(
    analysis: PairAnalysis,
    threshold: Threshold,
    cost_model: CostModel,
    settings: Settings,
    judgement: Judgement | None,
) -> DetectorComparison:
    """With the main detector at `threshold`."""
    first = OperatingPoint(analysis.pair.first, threshold, cost_model, settings)
    match = match_threshold(analysis, first)
    second = OperatingPoint(analysis.pair.second, match.threshold, cost_model, settings)
    return DetectorComparison(
        first, second, match, analysis.areas, judgement, analysis.first_cheapest, analysis.cheapest
    )
