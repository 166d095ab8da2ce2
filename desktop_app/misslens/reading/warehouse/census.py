"""How many rows have each label, and so which of them can be fetched whole."""

from dataclasses import dataclass
from functools import cached_property

import ibis
import numpy as np
import pyarrow as pa
from ibis.expr import types as ir

from misslens.core.arrays import Ints
from misslens.evaluation.data.grouping import Grouping
from misslens.reading.columns.labels import Labelling, build_labelling, read_label_groups
from misslens.reading.engine import limits
from misslens.reading.engine.table import Table
from misslens.reading.warehouse.fetched_tables import fetched_table
from misslens.settings.settings import Settings


@dataclass(frozen=True, eq=False)
class Census:
    """The values of the label column, with the number of rows that have each."""

    label: ir.Value
    values: pa.ChunkedArray
    rows: Ints
    first_rows: Table

    @classmethod
    def query(cls, table: ir.Table, label: ir.Value) -> ir.Table:
        """Its answer is cut short, since a column of ids may have been named as the label."""
        labels = table.select(label=label)
        return labels.group_by("label").aggregate(n=labels.count()).limit(2 * limits.LABEL_VALUES)

    @classmethod
    def of(cls, answer: pa.Table, label: ir.Value, first_rows: Table) -> "Census":
        return cls(label, answer.column(0), answer.column(1).to_numpy().astype(np.int64), first_rows)

    @cached_property
    def _grouping(self) -> Grouping:
        cells = pa.table({"label": self.values})
        table = fetched_table(self.first_rows.database, self.first_rows.name, [self.label.get_name()], cells)
        return read_label_groups(table, 0)

    def labelling(self, settings: Settings) -> Labelling:
        """By the rules for a file, and with the same questions."""
        return build_labelling(self.first_rows.name, [self._grouping], settings, stands_for=self.rows)

    def count(self, labelling: Labelling, meaning: int) -> int:
        return int(self.rows[self._means(labelling, meaning)].sum())

    def has_meaning(self, labelling: Labelling, meaning: int) -> ir.BooleanValue:
        """Whether a row is positive, or negative. Never NULL."""
        values = sorted(self.values.filter(self._means(labelling, meaning)).to_pylist())
        if not values:
            return ibis.literal(False)
        return self.label.isin([cell_literal(value, self.label) for value in values]).fill_null(False)

    def _means(self, labelling: Labelling, meaning: int) -> np.ndarray:
        return labelling.apply(self._grouping) == meaning if len(self.rows) else np.zeros(0, bool)


def cell_literal(value: object, column: ir.Value) -> ir.Value:
    """A value that was fetched from this column, so that the engine finds it there again."""
    kind = column.type()
    if kind.is_floating() or kind.is_decimal():
        return ibis.literal(str(value)).cast(kind)
    return ibis.literal(value)
