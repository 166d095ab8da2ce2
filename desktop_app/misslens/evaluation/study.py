"""Everything that does not depend on the threshold. Once a study exists, no evaluation visits the rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from misslens.evaluation.arrays import ratio
from misslens.evaluation.basis import Basis
from misslens.evaluation.breakdown import Breakdown
from misslens.evaluation.choice import default_threshold, level_by_rule
from misslens.evaluation.cost import Cheapest, CostModel, cheapest
from misslens.evaluation.dataset import UNKNOWN
from misslens.evaluation.grouping import Grouping, by_period, crossed
from misslens.evaluation.part import Part
from misslens.evaluation.parts import Parts
from misslens.evaluation.periods import Calendared
from misslens.evaluation.refusal import Refusal
from misslens.evaluation.settings import Settings


@dataclass(frozen=True, eq=False)
class Study:
    parts: Parts
    unit: str
    model: CostModel
    best_by_unit: dict[str, Cheapest]
    proposed: float | None
    """The threshold of the rule in force, or the default."""
    rival_proposed: tuple[float | None] | None
    """The second detector's threshold by the same rule, if there is one and it can be met."""
    breakdowns: dict[str, Breakdown]
    calendar: Calendared | None

    @property
    def part(self) -> Part:
        return self.parts.validation

    @property
    def basis(self) -> Basis:
        return self.part.basis(self.unit)

    @property
    def best(self) -> Cheapest:
        return self.best_by_unit[self.unit]


def study_of(
    parts: Parts, settings: Settings, grouping: Callable[[str], Grouping], earlier: Study | None = None
) -> Study:
    """Breakdowns of an `earlier` study of the same cases are kept."""
    part, unit, model = parts.validation, settings.unit, CostModel.of(settings)
    sweep = part.basis(unit).sweep
    if earlier is not None and (earlier.parts is not parts or earlier.unit != unit):
        earlier = None

    breakdowns = {}
    for columns in [*((name,) for name in settings.slice), *([settings.cross] if settings.cross else [])]:
        name = " × ".join(columns)
        if earlier and name in earlier.breakdowns:
            breakdowns[name] = earlier.breakdowns[name]
        else:
            parents = [_for_unit(grouping(column), part, unit) for column in columns]
            groups = parents[0] if len(parents) == 1 else crossed(*parents)
            breakdowns[name] = Breakdown(sweep.cases, groups, part.incident_numbers(unit))

    calendar = earlier.calendar if earlier else None
    if calendar is None or calendar.breakdown.grouping.name != settings.period:
        calendar = _calendar(part, unit, settings.period) if settings.period else None

    if settings.has_rule:
        proposed = sweep.threshold(level_by_rule(sweep, settings, model))
    else:
        proposed = float(settings.top) if settings.top else default_threshold(part.rows.sweep)
    best = {
        name: cheapest(part.basis(name).sweep, model) for name in ("rows", "incidents")[: 1 + bool(part.by_incident)]
    }
    if parts.rivalry is not None:
        _ = parts.rivalry.pairs[unit].roc_auc  # It visits every case, so it is worked out with the study.
    return Study(parts, unit, model, best, proposed, _rival_proposed(parts, settings, model), breakdowns, calendar)


def _for_unit(grouping: Grouping, part: Part, unit: str) -> Grouping:
    return part.incidents.episodes.grouped(grouping) if unit == "incidents" and part.incidents is not None else grouping


def _rival_proposed(parts: Parts, settings: Settings, model: CostModel) -> tuple[float | None] | None:
    if parts.rivalry is None or not settings.has_rule:
        return None
    sweep = parts.rivalry.pairs[settings.unit].second
    try:
        return (sweep.threshold(level_by_rule(sweep, settings, model)),)
    except Refusal:
        return None


def _calendar(part: Part, unit: str, period: str) -> Calendared:
    dataset, numbers = part.dataset, part.incident_numbers(unit)
    assert dataset.times is not None
    onsets = None if numbers is None or part.incidents is None else part.incidents.episodes.onset_wall
    grouping, spans = by_period(period, dataset.times.wall, onsets)
    breakdown = Breakdown(part.basis(unit).sweep.cases, grouping, numbers)
    rows, unlabelled = (
        np.bincount(grouping.codes[mask], minlength=len(grouping.values))
        for mask in (part.keep, part.keep & (dataset.label == UNKNOWN))
    )
    return Calendared(
        breakdown,
        tuple(spans[code - 1] if code else None for code in breakdown.present),
        np.nan_to_num(ratio(unlabelled, rows))[breakdown.present],
        tuple(grouping.values[code] for code in np.flatnonzero((rows > 0) & (rows == unlabelled)) if code),
    )
