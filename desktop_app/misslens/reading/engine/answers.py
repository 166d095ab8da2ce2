"""What the filters, rules and slices make of each row of a reduced table, whose counted rows lack the cells to tell."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from misslens.core.arrays import Mask
from misslens.evaluation.data.grouping import Grouping
from misslens.settings.conditions import Condition, ConditionError


class MetCondition(NamedTuple):
    """A condition as the whole table has it understood, and the rows that meet it."""

    condition: Condition
    rows: Mask


@dataclass(frozen=True, eq=False)
class EngineAnswers:
    """It holds what the settings asked for, and nothing else."""

    matching: Mask | None
    """The rows that pass the row filters. None without any."""
    filter_mistake: ConditionError | None
    """A value in them that no row has."""
    rules: Mapping[str, MetCondition]
    """By the text of the rule's condition."""
    groupings: Mapping[str, Grouping]
    """By the column or condition to slice by."""
