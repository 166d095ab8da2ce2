"""What the planning of a reduction has to go by, and the keys that it asks the engine to group by."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import ibis
import pyarrow as pa
from ibis.expr import types as ir

from misslens.core.errors import InputError
from misslens.reading.engine.table import Table
from misslens.settings.settings import Settings


class EngineFailure(InputError):
    """The engine gave no answer, for which no setting is to blame."""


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

    def has_row(self, test: ir.BooleanValue) -> bool:
        """The engine can stop at the first that it finds."""
        return bool(self.fetch(self.table.filter(test).select(found=ibis.literal(1)).limit(1)).num_rows)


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
