"""What is known of each compared detector before the main one's threshold is."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from misslens.core.arrays import Floats
from misslens.core.errors import InputError
from misslens.core.row_work import visits_rows
from misslens.evaluation.comparison.area_differences import AreaDifferences, compare_areas
from misslens.evaluation.comparison.pairing import DetectorPair
from misslens.evaluation.comparison.stated_values import values_by_detector
from misslens.evaluation.splits.split import Split
from misslens.evaluation.thresholds.cost import CheapestThreshold, CostModel, cheapest_threshold
from misslens.evaluation.thresholds.rules import threshold_rule_in
from misslens.settings.parsers import parse_threshold
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import Threshold


@dataclass(frozen=True, eq=False)
class PairAnalysis:
    """A pair of detectors in one unit. From `given_threshold` on, all is of the second."""

    pair: DetectorPair
    areas: AreaDifferences
    first_cheapest: CheapestThreshold
    given_threshold: Threshold | None
    threshold_by_rule: Threshold | None
    """None when there is no rule, or it cannot meet it."""
    cheapest: CheapestThreshold
    least_cost_from: Floats
    """For each candidate, the least cost of it and the looser ones. It never falls, so it can be searched."""


@visits_rows
def analyse_pairs(
    pairs: tuple[DetectorPair, ...], settings: Settings, earlier: tuple[PairAnalysis, ...]
) -> tuple[PairAnalysis, ...]:
    """`earlier` is empty, or of the same pairs in the same unit."""
    if not pairs:
        return ()
    given = values_by_detector(settings, "compare_threshold", [pair.second.detector for pair in pairs])
    cost_model = CostModel.from_settings(settings)
    first = pairs[0].first.sweep(settings.unit)
    first_cheapest = cheapest_threshold(first, cost_model)
    if earlier:
        area_differences = [analysis.areas for analysis in earlier]
    else:
        area_differences = compare_areas(first, [pair.second.sweep(settings.unit) for pair in pairs])
    analyses = []
    for pair, areas in zip(pairs, area_differences, strict=True):
        second = pair.second.sweep(settings.unit)
        given_text = given.get(pair.second.detector.name)
        costs = cost_model.costs(second.candidates).total
        least_cost_from = np.minimum.accumulate(costs[::-1])[::-1]
        analysis = PairAnalysis(
            pair=pair,
            areas=areas,
            first_cheapest=first_cheapest,
            given_threshold=None if given_text is None else parse_threshold(given_text),
            threshold_by_rule=_threshold_by_rule(pair.second, settings),
            cheapest=cheapest_threshold(second, cost_model),
            least_cost_from=np.ascontiguousarray(least_cost_from, dtype=np.float64),
        )
        analyses.append(analysis)
    return tuple(analyses)


def _threshold_by_rule(split: Split, settings: Settings) -> Threshold | None:
    rule = threshold_rule_in(settings, partial(split.alerts_a_day, settings.unit))
    if rule is not None:
        with suppress(InputError):
            return rule.choose(split.sweep(settings.unit))
    return None
