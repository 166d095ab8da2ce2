"""A column in its engine. Where it has few values, the file reader judges those, and the engine looks them up."""

from dataclasses import dataclass
from functools import cached_property

import ibis
import numpy as np
import pyarrow as pa
from ibis.expr import datatypes as dt
from ibis.expr import types as ir

from misslens.core.arrays import Mask
from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.core.text import MISSING, MISSING_MARKS, PADDING
from misslens.reading.columns.conditions.comparisons import MOST_VALUES_LISTED, ComparedTable
from misslens.reading.engine.database import Lease
from misslens.reading.engine.table import Table
from misslens.reading.engine.table_part import TEXT, TablePart
from misslens.reading.warehouse.asked import Asked
from misslens.reading.warehouse.conditions.dialects import Dialect, cast, dialect_of, text_literal, without_collation

FETCH_EVERY_ROW = "raise --keep-negatives until every row is fetched"
ONLY_COLUMN = 0
"""The index of the column in a table of cells."""


class ReadOtherwise(InputError):
    """The engine cannot read a column as the file reader does."""


class _Cells(Table):
    """Some cells of one column. What the file reader guesses from first rows, it guesses from the real ones."""

    def __init__(self, first_rows: Table, column: int, stored: Lease) -> None:
        self.sample = [(cell,) for cell in first_rows.column_sample(column)]
        part = TablePart((first_rows.names[column],), (first_rows.types[column],), stored.name, leases=(stored,))
        super().__init__(first_rows.database, first_rows.name, [part])
        self.names_in_file = first_rows.names_in_file

    def describe_row(self, row: int) -> str:
        return f"A row of {self.name}"


@dataclass(frozen=True, eq=False)
class EngineColumn:
    """One column of the table in the engine."""

    asked: Asked
    index: int

    @property
    def name(self) -> str:
        return self.asked.first_rows.names[self.index]

    @property
    def dialect(self) -> Dialect:
        return dialect_of(self.asked.engine_name)

    @property
    def local_type(self) -> str:
        """Its SQL type once it is fetched."""
        return self.asked.first_rows.types[self.index]

    @property
    def value(self) -> ir.Column:
        if self.index in self.asked.first_rows.derived_columns:
            raise self.refusal("is an item of a list", "Give the item a column of its own")
        return self.asked.table[self.asked.table.columns[self.index]]

    @property
    def text(self) -> ir.StringValue:
        """As the engine spells it. No two values have the same."""
        text = cast(self.value, dt.string)
        if self.value.type().is_string():
            return without_collation(text, self.asked.engine_name)
        if not self.holds_instants:
            return text
        # Spark spells an instant on its session's clock, which shows one hour twice.
        return cast(self.dialect.microseconds(self.value), dt.string).fill_null(text)

    @property
    def grouped(self) -> ir.Value:
        """What to group by, so that the rows of a group have the very same cell."""
        return self.text if self.value.type().is_string() else self.value

    @property
    def holds_instants(self) -> bool:
        kind = self.value.type()
        return bool(kind.is_timestamp() and kind.timezone)

    @property
    def is_spelled_alike(self) -> bool:
        """Whether the engine spells each cell as the file reader would."""
        kind = self.value.type()
        is_whole_number = kind.is_integer() or (kind.is_decimal() and kind.scale == 0)
        return bool(is_whole_number or (self.local_type == TEXT and not self.holds_instants))

    @property
    def trimmed(self) -> ir.StringValue:
        """Without padding, and empty for NULL."""
        return self.dialect.trimmed(self.text, PADDING).fill_null("")

    @property
    def is_word_for_missing(self) -> ir.BooleanValue:
        words = {word.strip(PADDING).lower() for word in (*MISSING, *MISSING_MARKS, *self.asked.settings.missing)}
        return self.trimmed.lower().isin([text_literal(word) for word in sorted(words)])

    def refusal(self, reason: str, remedy: str) -> ReadOtherwise:
        return ReadOtherwise(
            f"Column {quoted(self.name)} of {self.asked.first_rows.name} {reason}, so {self.asked.engine_name} cannot "
            "read it as MissLens would.",
            f"{remedy} in a view, or {FETCH_EVERY_ROW}.",
        )

    @cached_property
    def listing(self) -> pa.Table | None:
        """Each distinct `cell`, with the engine's `text` for it and its `row_count`. None if there are too many."""
        groups = self.asked.table.group_by(cell=self.value, text=self.text).aggregate(row_count=ibis._.count())
        listing = self.asked.fetch(groups.limit(MOST_VALUES_LISTED + 1)).rename_columns(["cell", "text", "row_count"])
        return None if listing.num_rows > MOST_VALUES_LISTED else listing.sort_by("text")

    @cached_property
    def first_cells(self) -> ComparedTable:
        return self._as_table(self._first_cells_sql)

    @cached_property
    def values(self) -> ComparedTable:
        """One row for each entry of the listing or, without one, the first rows."""
        if self.listing is not None:
            return self._as_table("SELECT cell FROM listing", listing=self.listing)
        values = self._as_table(self._first_cells_sql)
        _note_many_values(values.table)
        return values

    @cached_property
    def spellings(self) -> Table:
        """The first rows, and then `values`."""
        first_rows = self.asked.first_rows
        return self.beside_values(first_rows, len(first_rows.sample)).table

    def beside_values(self, table: Table, row_count: int) -> ComparedTable:
        """The column's cells in some first rows of a table, and then `values`, which decide what a value matches."""
        cells = self._as_table(_cells_sql(table, self.index, row_count), _cells_sql(self.values.table, ONLY_COLUMN))
        if self.listing is None:
            _note_many_values(cells.table)
        return cells

    def alone(self, table: Table, row_count: int) -> ComparedTable:
        """The column's cells in some first rows of a table, and then those of the engine's first rows."""
        return self._as_table(_cells_sql(table, self.index, row_count), self._first_cells_sql)

    def among(self, chosen: Mask) -> ir.BooleanValue:
        """Whether a row has one of these entries of the listing. Never NULL."""
        assert self.listing is not None, "the values are listed"
        if np.count_nonzero(chosen) > len(chosen) / 2:
            return ~self.among(~chosen)
        texts = self.listing["text"].filter(chosen).to_pylist()
        literals = [text_literal(text) for text in texts if text is not None]
        is_listed = self.text.isin(literals).fill_null(False)
        return is_listed | self.value.isnull() if None in texts else is_listed

    @property
    def _first_cells_sql(self) -> str:
        return _cells_sql(self.asked.first_rows, self.index, len(self.asked.first_rows.sample))

    def _as_table(self, *queries: str, **frames: pa.Table) -> ComparedTable:
        first_rows = self.asked.first_rows
        stored = first_rows.database.lease()
        inserts = "".join(f"; INSERT INTO {stored.name} {query}" for query in queries)
        first_rows.database.run(f"CREATE TABLE {stored.name} (c{ONLY_COLUMN} {self.local_type}){inserts}", **frames)
        return ComparedTable(_Cells(first_rows, self.index, stored), self.asked.settings)


def _cells_sql(table: Table, column: int, row_count: int | None = None) -> str:
    limit = "" if row_count is None else f" LIMIT {row_count}"
    return f"SELECT c{column} FROM {table.hold([column])}{limit}"


def _note_many_values(table: Table) -> None:
    """So that the file reader looks for a value only as written, as it would in the whole table."""
    table.cached(("distinct", ONLY_COLUMN), lambda: MOST_VALUES_LISTED + 1)
