"""The cases behind the figures of a part's effect."""

from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Mask
from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.part_effects import CasesAtCutoff, SwitchedCases
from misslens.evaluation.data.grouping import Grouping
from misslens.evaluation.splits.operating_point import OperatingPoint

CHANGED_CODE = 1
_CELLS_BEHIND = {"tp": ("tp", "fn"), "fp": ("fp", "tn"), "cost": ("tp", "fn", "fp", "tn")}


class ChangedCases(NamedTuple):
    """The cases that a part decides at one threshold."""

    grouping: Grouping
    """They are its group CHANGED_CODE."""
    counts: dict[str, int]
    """How many lie in each cell of the matrix under the policy in force. An empty cell is left out."""


@visits_rows
def changed_cases(
    point: OperatingPoint, switched: SwitchedCases, figure: str, *, name: str, value: str
) -> ChangedCases:
    """Those behind one field of `Change`, in the unit in force. The name and the value are those of their group."""
    in_force = CasesAtCutoff.of(point)
    other = switched.at(point)
    cases = in_force.cases
    changed = in_force.flagged != other.flagged
    if figure == "cost":
        is_reviewed_once = in_force.unreviewed != other.unreviewed
        # A review that is free changes only what a false alarm costs.
        changed |= is_reviewed_once if point.cost_model.review else is_reviewed_once & ~cases.positive
    counts = {cell: int((changed & cases.in_cell(cell, point.cutoff)).sum()) for cell in _CELLS_BEHIND[figure]}
    grouping = _as_grouping(point, changed, name, value)
    return ChangedCases(grouping, {cell: count for cell, count in counts.items() if count})


def _as_grouping(point: OperatingPoint, changed: Mask, name: str, value: str) -> Grouping:
    split = point.split
    incidents = split.incidents_counted(point.settings.unit)
    positions = np.flatnonzero(changed)
    incident_codes = None
    if incidents is not None:
        incident_codes = np.zeros(len(incidents.spans), np.int8)
        incident_codes[incidents.numbers[changed[: len(incidents)]]] = CHANGED_CODE
        positions = positions[positions >= len(incidents)]
    codes = np.zeros(len(split.dataset), np.int8)
    codes[split.sweep(point.settings.unit).cases.rows(positions)] = CHANGED_CODE
    return Grouping(name, codes, ("", value), incident_codes=incident_codes)
