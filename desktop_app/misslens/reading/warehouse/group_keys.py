"""What the engine must group the counted rows by, so that the filters, rules, slices and periods come out exactly."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import ibis
import pyarrow as pa
from ibis.expr import types as ir

from misslens.reading.engine.table import Table
from misslens.settings.settings import Settings


@dataclass(frozen=True, eq=False)
class Asked:
    """A table in its engine, and the settings under which it is to be read."""

    table: ir.Table
    """Its columns are those of `first_rows`, in order and name, without the derived ones."""
    first_rows: Table
    settings: Settings
    """With the roles settled."""
    engine_name: str
    fetch: Callable[[ir.Table], pa.Table]
    """A query that was run lately is not run again."""


@dataclass(frozen=True, eq=False)
class Key:
    """One thing in which the rows of a group are alike."""

    name: Hashable
    """Under which `CountedPart.keys` has its values."""
    value: ir.Value
    column: str | None = None
    """Where a counted row gets a cell: the value if that is this column, and else the least of its group's cells."""
    of_filtered: bool = False
    """Whether the rows that the filters leave out are grouped by it too. Otherwise it is NULL for them."""


@dataclass(frozen=True, eq=False)
class GroupKeys:
    """All that the settings read of a counted row, beside its label, score, weight and cost."""

    kept: ir.BooleanValue
    """Whether a row passes the filters and lies within the time boundaries. Never NULL."""
    keys: tuple[Key, ...]


def group_keys(asked: Asked) -> GroupKeys:
    return GroupKeys(ibis.literal(True), ())
