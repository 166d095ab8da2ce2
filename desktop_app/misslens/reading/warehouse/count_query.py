"""The query that groups and counts every row of a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import ibis
from ibis.expr import types as ir

from misslens.reading.warehouse.asked import Key
from misslens.reading.warehouse.engine_numbers import only_where, squared

FILTERED = 0
COUNTED = 1
WHOLE = 2
"""What becomes of a row. Whole rows are counted too, to see that the table has not changed since they were fetched."""
_DIGEST_RANGE = 1_000_000_007


@dataclass(frozen=True, eq=False)
class CountQuery:
    """What the rows are grouped by, apart from the score, and what is added up in each group."""

    table: ir.Table
    kept: ir.BooleanValue
    is_whole: ir.BooleanValue
    score_column: str
    score: ir.FloatingValue
    keys: tuple[Key, ...]
    """The label's is the first."""
    amounts: Mapping[str, ir.FloatingValue]
    """For "fp" and "fn", the numbers of any cost column. NULL where a row has no usable one."""
    spread: tuple[str, ...]
    """Those of them of which a group's mean says too little."""

    @cached_property
    def is_counted(self) -> ir.BooleanValue:
        return self.kept & ~self.is_whole

    @cached_property
    def cell_columns(self) -> dict[str, str]:
        """Those in which a counted row gets a cell, each with the column of the answer that has it."""
        names = dict.fromkeys([*(key.column for key in self.keys if key.column), self.score_column])
        return {name: self._key_with_text_of(name) or f"least_cell{place}" for place, name in enumerate(names)}

    def _key_with_text_of(self, column: str) -> str | None:
        """A text that is grouped by is its own least. To work that out, Spark would sort all the rows."""
        if not self.table[column].type().is_string():
            return None
        keys = {f"key{place}": key for place, key in enumerate(self.keys) if key.column == column}
        filtered_rows_need_it = any(key.of_filtered for key in keys.values())
        for name, key in keys.items():
            if key.value.type().is_string() and key.of_filtered == filtered_rows_need_it:
                return name
        return None

    def by(self, score_keys: Sequence[ir.Value]) -> ir.Table:
        """`GroupCounts` reads its answer."""
        groups = {"fate": ibis.cases((~self.kept, FILTERED), (self.is_whole, WHOLE), else_=COUNTED)}
        for place, key in enumerate(self.keys):
            groups[f"key{place}"] = key.value if key.of_filtered else only_where(self.is_counted, key.value)
        for place, score_key in enumerate(score_keys):
            groups[f"step{place}"] = only_where(self.is_counted, score_key)
        cells = {f"cell{place}": self.table[name] for place, name in enumerate(self.cell_columns)}
        amounts = {f"amount_{cell}": amount for cell, amount in self.amounts.items()}
        rows = self.table.select(**groups, **cells, **amounts, score=self.score)

        share = only_where(rows.score.between(0, 1), rows.score)
        totals = {"n": rows.count(), "lowest": rows.score.min(), "highest": rows.score.max()}
        totals |= {"score_sum": share.sum(), "score_squares": squared(share).sum()}
        for place, name in enumerate(cells):
            if f"least_{name}" in self.cell_columns.values():
                totals[f"least_{name}"] = _least(rows[name])
            totals[f"digest{place}"] = _hashed(rows.score, rows[name]).sum(where=rows.fate == WHOLE).cast("int64")
        for name in amounts:
            totals |= {f"{name}_sum": rows[name].sum(), f"{name}_squares": squared(rows[name]).sum()}
            totals |= {f"{name}_least": rows[name].min(), f"{name}_most": rows[name].max()}
        counts = rows.group_by(list(groups)).aggregate(**totals)
        return counts.select([name for name in counts.columns if not name.startswith("step")])


def _hashed(*cells: ir.Value) -> ir.IntegerValue:
    """Small enough to be added up without overflow."""
    text = ibis.literal(" ").join([cell.cast("string").fill_null("") for cell in cells])
    return text.hash().cast("int64") % _DIGEST_RANGE


def _least(cells: ir.Column) -> ir.Scalar:
    """PostgreSQL has no minimum of booleans."""
    if cells.type().is_boolean():
        return cells.cases((True, 1), (False, 0)).min() == 1
    return cells.min()
