"""From the engine's counts to the counted rows of a table."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from misslens.core.arrays import Array, Floats
from misslens.evaluation.data.counted_rows import CountedRows, DayCounts, ScoreSteps
from misslens.reading.engine.counted_part import CountedPart
from misslens.reading.warehouse.asked import Key
from misslens.reading.warehouse.count_query import COUNTED, WHOLE, CountQuery
from misslens.reading.warehouse.day_counts import read_days
from misslens.reading.warehouse.stand_in_amounts import GroupAmounts, stand_ins


@dataclass(frozen=True, eq=False)
class GroupCounts:
    """The answer to a `CountQuery`, with one row for each group."""

    query: CountQuery
    answer: pa.Table
    digits: int | None
    """Those of the grid. None if each score has groups of its own."""

    @property
    def labels(self) -> list[pa.ChunkedArray]:
        """The label's values, and how many rows have each."""
        by_label = self.answer.group_by("key0").aggregate([("n", "sum")])
        return [by_label["key0"], by_label["n_sum"]]

    @property
    def whole_rows(self) -> int:
        is_whole = _numbers(self.answer["fate"]) == WHOLE
        return int(_numbers(self.answer["n"])[is_whole].sum())

    @property
    def digests(self) -> dict[Hashable, int]:
        """Of the whole rows. Two counts give one digest under one name, unless those cells have been edited."""
        groups = self.answer.filter(pc.field("fate") == WHOLE)
        digests: dict[Hashable, int] = {}
        for place, column in enumerate(self.query.cell_columns):
            name = (self.query.is_whole.op(), self.query.score_column, column)
            digests[name] = sum(groups[f"digest{place}"].to_pylist())
        return digests

    @cached_property
    def rows(self) -> pa.Table:
        """One for each counted row, in a fixed order, with what it `stands_for` and its amounts."""
        groups = self.answer.filter(pc.field("fate") != WHOLE)
        order = ["fate", *(name for name in groups.column_names if name.startswith("key")), "lowest"]
        groups = groups.sort_by([(name, "ascending") for name in order])
        size = _numbers(groups["n"]).astype(np.int64)
        spread = stand_ins(size, {cell: _amounts(groups, cell) for cell in self.query.spread})
        needed = [name for name in groups.column_names if not name.startswith(("amount", "digest"))]
        rows = groups.select(needed).take(spread.group).append_column("stands_for", pa.array(spread.stands_for))
        for cell in self.query.amounts:
            amount = spread.amounts[cell] if cell in spread.amounts else _mean_amount(groups, cell)[spread.group]
            rows = rows.append_column(f"amount_{cell}", pa.array(amount))
        return rows

    def cells(self) -> dict[str, pa.ChunkedArray]:
        """By the name of their column."""
        return {name: self.rows[in_answer] for name, in_answer in self.query.cell_columns.items()}

    def days(self, answer: pa.Table, keys: Sequence[Key]) -> DayCounts | None:
        """From the answer to a `days_query` by these keys. None if the table has changed between the two."""
        places = {key.name: place for place, key in enumerate(self.query.keys)}
        counted = np.flatnonzero(_numbers(self.rows["fate"]) == COUNTED)
        counted_keys = self.rows.select([f"key{places[key.name]}" for key in keys]).take(counted)
        return read_days(answer, counted_keys, self.whole_rows + counted)

    def part(self, engine: str, days: DayCounts | None) -> CountedPart:
        rows = self.rows
        whole = self.whole_rows
        kept = _numbers(rows["fate"]) == COUNTED
        lowest = np.where(kept, _numbers(rows["lowest"]), np.nan)
        highest = np.where(kept, _numbers(rows["highest"]), np.nan)
        size = _numbers(rows["n"])
        of_whole_rows = np.full(whole, np.nan)
        counted_rows = CountedRows(
            engine=engine,
            whole=whole,
            fetched=whole + self.answer.num_rows + (0 if days is None else len(days.alike)),
            stands_for=np.append(np.ones(whole, np.int64), rows["stands_for"].to_numpy()),
            hides_cases=bool(kept.any()),
            steps=None if self.digits is None else ScoreSteps.covering(lowest, highest, self.digits),
            mean_score=np.append(of_whole_rows, _numbers(rows["score_sum"]) / size),
            mean_square=np.append(of_whole_rows, _numbers(rows["score_squares"]) / size),
            days=days,
        )
        amounts = {cell: _numbers(rows[f"amount_{cell}"]) for cell in self.query.amounts}
        return CountedPart(counted_rows, kept, self._keys(), lowest, highest, amounts)

    def _keys(self) -> dict[Hashable, Array]:
        return {key.name: _filled(self.rows[f"key{place}"]) for place, key in enumerate(self.query.keys)}


def _numbers(column: pa.ChunkedArray) -> Floats:
    """With NaN for NULL."""
    numbers: Floats = column.cast(pa.float64(), safe=False).to_numpy()
    return numbers


def _filled(column: pa.ChunkedArray) -> Array:
    """With 0 or False for NULL, where that keeps the type."""
    if pa.types.is_boolean(column.type) or pa.types.is_integer(column.type):
        column = column.fill_null(pa.scalar(0).cast(column.type))
    values: Array = column.to_numpy()
    return values


def _mean_amount(groups: pa.Table, cell: str) -> Floats:
    amounts = _amounts(groups, cell)
    return np.clip(amounts.total / _numbers(groups["n"]), amounts.least, amounts.most)


def _amounts(groups: pa.Table, cell: str) -> GroupAmounts:
    return GroupAmounts(*(_numbers(groups[f"amount_{cell}_{name}"]) for name in ("sum", "squares", "least", "most")))
