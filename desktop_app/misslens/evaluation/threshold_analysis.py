"""All that follows from prepared data and not from the threshold. After it, no evaluation visits the rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

from misslens.core.parallel import both
from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.blocked_money import BlockedMoney, blocked_money_of
from misslens.evaluation.backtest.trace import PolicyTrace, trace_policy
from misslens.evaluation.comparison.pair_analysis import PairAnalysis, analyse_pairs
from misslens.evaluation.data.grouping import Grouping, cross_groupings
from misslens.evaluation.prepared_data import PreparedData
from misslens.evaluation.slices.breakdown import Breakdown
from misslens.evaluation.slices.periods import PeriodBreakdown, break_down_by_period
from misslens.evaluation.slices.within_subjects import break_down
from misslens.evaluation.splits.split import Split
from misslens.evaluation.thresholds.cheapest_range import CheapestRange, cheapest_range
from misslens.evaluation.thresholds.cost import CheapestThreshold, CostModel, cheapest_threshold
from misslens.evaluation.thresholds.curve import Curve, build_curve
from misslens.evaluation.thresholds.guarantee import Guarantee, find_guarantee
from misslens.evaluation.thresholds.rules import ThresholdRule, default_threshold, threshold_rule_in
from misslens.evaluation.thresholds.sweep import Sweep
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import Threshold


@dataclass(frozen=True, eq=False)
class ThresholdAnalysis:
    """Prepared data under one unit, one cost model, one rule and some breakdowns."""

    prepared: PreparedData
    unit: str
    cost_model: CostModel
    cheapest_by_unit: dict[str, CheapestThreshold]
    rule: ThresholdRule | None
    proposed: Threshold
    """The threshold of the rule in force, or the default."""
    guarantee: Guarantee | None
    pairs: tuple[PairAnalysis, ...]
    breakdowns: dict[str, Breakdown]
    """By column, or by "first × second" for two."""
    periods: PeriodBreakdown | None
    blocked_money: dict[Split, BlockedMoney]
    """For the splits under the proposed and the current policy. It is empty when the rows have no amounts."""
    trace: PolicyTrace | None = None
    """None when the threshold alone decides every case."""

    @property
    def split(self) -> Split:
        return self.prepared.validation

    @property
    def sweep(self) -> Sweep:
        return self.split.sweep(self.unit)

    @property
    def cheapest(self) -> CheapestThreshold:
        return self.cheapest_by_unit[self.unit]

    @cached_property
    def cheapest_range_by_unit(self) -> dict[str, CheapestRange]:
        """Empty until costs are stated."""
        if not self.cost_model.stated and self.cost_model.capacity is None:
            return {}
        return {
            unit: cheapest_range(self.split.sweep(unit), self.cost_model, cheapest.cutoff)
            for unit, cheapest in self.cheapest_by_unit.items()
        }

    @cached_property
    def curve(self) -> Curve:
        return build_curve(self.sweep)

    def without_rule(self, settings: Settings) -> "ThresholdAnalysis":
        """Instant, so that a threshold chosen by rule can be dragged away without a pause."""
        return replace(
            self,
            rule=None,
            proposed=_threshold_without_rule(self.split, settings),
            guarantee=None,
            pairs=tuple(replace(pair, threshold_by_rule=None) for pair in self.pairs),
        )


@visits_rows
def analyse_thresholds(
    prepared: PreparedData,
    settings: Settings,
    grouping_of: Callable[[str], Grouping],
    earlier: ThresholdAnalysis | None = None,
) -> ThresholdAnalysis:
    """`grouping_of` reads a column to slice by. What an `earlier` analysis has of the same cases is kept."""
    split = prepared.validation
    unit = settings.unit
    sweep = split.sweep(unit)
    cost_model = CostModel.from_settings(settings)
    rule = _rule_for(split, settings)
    blocked_money = _rank_blocked_money(prepared, settings, earlier.blocked_money if earlier else {})
    if earlier is not None and (earlier.split.bare is not split.bare or earlier.unit != unit):
        earlier = None
    breakdowns, periods = both(
        partial(_build_breakdowns, split, settings, grouping_of, earlier),
        partial(_build_periods, split, settings, earlier),
        rows=len(sweep.cases),
    )
    # Only the groups outlast a change of policy.
    if earlier is not None and earlier.split is not split:
        earlier = None

    pairs = analyse_pairs(prepared.pairs, settings, earlier.pairs if earlier else ())
    return ThresholdAnalysis(
        prepared=prepared,
        unit=unit,
        cost_model=cost_model,
        breakdowns=breakdowns,
        periods=periods,
        cheapest_by_unit={unit: cheapest_threshold(sweep, cost_model) for unit, sweep in split.sweeps.items()},
        rule=rule,
        proposed=rule.choose(sweep) if rule else _threshold_without_rule(split, settings),
        guarantee=find_guarantee(sweep, settings),
        pairs=pairs,
        trace=earlier.trace if earlier else trace_policy(split, unit),
        blocked_money=blocked_money,
    )


def _rule_for(split: Split, settings: Settings) -> ThresholdRule | None:
    return threshold_rule_in(settings, partial(split.alerts_a_day, settings.unit))


def _rank_blocked_money(
    prepared: PreparedData, settings: Settings, earlier: dict[Split, BlockedMoney]
) -> dict[Split, BlockedMoney]:
    splits = dict.fromkeys(filter(None, (*prepared.splits, *prepared.current)))
    ranked = {split: earlier.get(split) or blocked_money_of(split, settings) for split in splits}
    return {split: money for split, money in ranked.items() if money is not None}


def _threshold_without_rule(split: Split, settings: Settings) -> Threshold:
    if settings.top:
        return float(settings.top)
    return default_threshold(split.bare.row_sweep)


def _build_breakdowns(
    split: Split, settings: Settings, grouping_of: Callable[[str], Grouping], earlier: ThresholdAnalysis | None
) -> dict[str, Breakdown]:
    column_sets: list[tuple[str, ...]] = [(column,) for column in settings.slice]
    if settings.cross:
        column_sets.append(settings.cross)
    breakdowns = {}
    for columns in column_sets:
        name = " × ".join(columns)
        if earlier is not None and name in earlier.breakdowns:
            breakdowns[name] = _under_policy(earlier.breakdowns[name], earlier, split)
        else:
            breakdowns[name] = build_breakdown(split, settings.unit, [grouping_of(column) for column in columns])
    return breakdowns


def _under_policy(breakdown: Breakdown, earlier: ThresholdAnalysis, split: Split) -> Breakdown:
    """Another policy ranks the cases otherwise, but leaves the groups as they are."""
    sweep = split.sweep(earlier.unit)
    if sweep is earlier.sweep:
        return breakdown
    if split.incidents_counted(earlier.unit) is None:
        return breakdown.rescored(sweep.cases)
    return break_down(split, earlier.unit, breakdown.grouping)


def build_breakdown(split: Split, unit: str, groupings: list[Grouping]) -> Breakdown:
    """By one grouping, or by two at once."""
    incidents = split.incidents_counted(unit)
    if incidents is not None:
        groupings = [incidents.spans.with_incident_codes(grouping) for grouping in groupings]
    grouping = groupings[0] if len(groupings) == 1 else cross_groupings(*groupings)
    return break_down(split, unit, grouping)


def _build_periods(split: Split, settings: Settings, earlier: ThresholdAnalysis | None) -> PeriodBreakdown | None:
    if settings.period is None:
        return None
    if earlier is not None and earlier.periods is not None and earlier.periods.period == settings.period:
        breakdown = _under_policy(earlier.periods.breakdown, earlier, split)
        if breakdown is earlier.periods.breakdown:
            return earlier.periods
        # Another row may now stand for a quiet window that spans two periods.
        if breakdown.names == earlier.periods.breakdown.names:
            return replace(earlier.periods, breakdown=breakdown)
    assert split.dataset.times is not None
    return break_down_by_period(split, settings.unit, settings.period, split.dataset.times)
