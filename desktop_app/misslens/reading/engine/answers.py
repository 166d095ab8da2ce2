"""What the filters, rules and slices make of each row of a reduced table, whose counted rows lack the cells to tell."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from misslens.core.arrays import Mask
from misslens.evaluation.data.grouping import Grouping
from misslens.settings.conditions import Comparison, Condition, ConditionError

TableType = TypeVar("TableType")
"""It is `Table`, whose module imports this one."""


class MetCondition(NamedTuple):
    """A condition as the whole table has it understood, and the rows that meet it."""

    condition: Condition
    rows: Mask


@dataclass(frozen=True, eq=False)
class EngineAnswers(Generic[TableType]):
    """It holds what the settings asked for, and nothing else."""

    matching: Mask | None
    """The rows that pass the row filters. None without any."""
    filter_mistake: ConditionError | None
    """A value in them that no row has."""
    rules: Mapping[str, MetCondition]
    """By the text of the rule's condition."""
    spellings: Mapping[Comparison, TableType]
    """For a rule's comparison that goes by how cells are spelled: a table of one column with those spellings."""
    groupings: Mapping[str, Grouping]
    """By the column or condition to slice by."""
