"""Whether a detector is better than the main one, or chance could explain the difference."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from misslens.core.arrays import Mask
from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.evidence import size_of
from misslens.evaluation.comparison.area_differences import AreaDifferences
from misslens.evaluation.comparison.matching import Match
from misslens.evaluation.comparison.paired_tests import (
    DiscordantCounts,
    find_discordant_cases,
    paired_differences,
    with_rates,
)
from misslens.evaluation.comparison.ranked_by import RankedBy, figure_to_rank_by
from misslens.evaluation.comparison.threshold_slack import is_placed_by_labels, with_slack
from misslens.evaluation.metrics.interval_arithmetic import among_several, times
from misslens.evaluation.metrics.intervals import ALPHA
from misslens.evaluation.metrics.paired import Finding, finding_of, more_cases_needed
from misslens.evaluation.metrics.significance import agreeing_p_value, mcnemar_mid_p, p_value_of
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.splits.operating_point import OperatingPoint

INTERVAL_FIGURES = ("tp", "fp", "cost", "recall", "precision", "f1", "youden_j", "roc_auc", "average_precision")
"""The differences that scripts are given."""


class Decision(NamedTuple):
    """What the deciding figure says of a detector, against the main one."""

    by: RankedBy
    difference: Metric
    """Its figure less the main one's."""
    cases: float
    """How many it rests on. They are incidents where those are the unit, and queries in a search."""
    more_cases: int | None = None
    """About how many more would settle it, if the difference held."""

    @property
    def gain(self) -> Metric:
        return times(self.difference, -1) if self.by.less_is_better else self.difference

    @property
    def finding(self) -> Finding | None:
        return finding_of(self.gain)


@dataclass(frozen=True)
class Judgement:
    """All that is counted case by case, of one detector against the main one."""

    positives: DiscordantCounts
    negatives: DiscordantCounts
    differences: dict[str, Metric]
    """Its figure less the main one's: "tp", "fp", "cost", and each metric that both have."""
    decision: Decision | None
    """None when it cannot be brought to the same terms, or lacks the figure."""
    may_be_placement: bool
    """Whether the gaps in the counts may come only from where the two thresholds fell."""

    @property
    def flags_alike(self) -> bool:
        return not any(counts.only_first or counts.only_second for counts in (self.positives, self.negatives))


@visits_rows
def judge(
    first: OperatingPoint, second: OperatingPoint, match: Match, areas: AreaDifferences, matches: Sequence[Match]
) -> Judgement:
    """`matches` are those of all the detectors that are set against the main one."""
    differences = paired_differences(first, second) | areas.intervals
    by = _deciding_figure(first, match, matches)
    decision = None
    if by is not None and by.figure in differences:
        difference = differences[by.figure]
        if match.is_met and not match.is_given:
            difference = with_slack(by.figure, differences, first, second)
        difference = among_several(difference, len(matches), "detectors")
        size = size_of(first.outcome, first.unit)
        decision = Decision(by, difference, size, more_cases_needed(difference, size))
        differences |= with_rates(by.figure, difference, first)

    # Thresholds that fell apart by chance give gaps in both counts, which count only if the detectors differ at all.
    least_p = 0.0
    if not match.is_given and (is_placed_by_labels(first) or match.caveat):
        p_values = (areas.roc_test.p, None if decision is None else p_value_of(decision.difference))
        least_p = min((p_value for p_value in p_values if p_value is not None), default=1.0)
    may_be_placement = least_p >= ALPHA
    cases = first.sweep.cases
    discordant = find_discordant_cases(first, second)

    def count(members: Mask, difference: Metric) -> DiscordantCounts:
        only_first = cases.total_weight(discordant.only_first & members)
        only_second = cases.total_weight(discordant.only_second & members)
        p_value = agreeing_p_value(mcnemar_mid_p(only_first, only_second) if cases.are_counts else None, difference)
        if p_value is not None and may_be_placement:
            p_value = max(p_value, least_p)
        return DiscordantCounts(only_first, only_second, p_value)

    positives = count(cases.positive, differences["tp"])
    negatives = count(~cases.positive, differences["fp"])
    return Judgement(positives, negatives, differences, decision, may_be_placement)


def _deciding_figure(first: OperatingPoint, match: Match, matches: Sequence[Match]) -> RankedBy | None:
    if match.is_met:
        return figure_to_rank_by(first.settings, matches)
    if first.settings.compare_at == "cost" and first.settings.costs_are_stated:
        return RankedBy.COST
    return None
