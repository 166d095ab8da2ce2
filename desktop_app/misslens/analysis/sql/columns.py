"""A file's columns as a warehouse would hold them: with types, and with NULL for a missing value."""

import math
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from misslens.analysis.sql.syntax import Predicate, among, compared_with_number, number_literal, quoted_name
from misslens.core.arrays import Floats, Mask
from misslens.core.errors import InputError
from misslens.core.formatting import format_exact, quoted
from misslens.core.text import label_key
from misslens.evaluation.comparison.names import split_file_column
from misslens.reading.columns.categories import looks_numeric
from misslens.reading.columns.cells import filled_sample
from misslens.reading.columns.conditions.comparisons import ComparedTable
from misslens.reading.columns.numbers import read_numbers
from misslens.reading.engine.database import sql_literal
from misslens.reading.engine.table import Table
from misslens.reading.joining.joins import SCORES_FILE_SUFFIX

_TRUTH_VALUES = {"true": "TRUE", "false": "FALSE"}
_PLAIN_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?|[+-]?inf(inity)?", re.IGNORECASE)
_MOST_CELLS_QUOTED = 2


@dataclass(frozen=True, eq=False)
class SqlColumn:
    """Writes tests of one column, and notes what whoever runs them must know."""

    source: ComparedTable
    index: int
    notes: list[str]
    """Shared by all the columns of one expression."""

    @property
    def table(self) -> Table:
        return self.source.table

    @property
    def title(self) -> str:
        return quoted(self.table.names[self.index])

    @property
    def name(self) -> str:
        is_derived = self.index in self.table.derived_columns
        if is_derived and split_file_column(self.table.names[self.index]):
            self.notes.append(f"{self.title} is a column of another file. Join it to the data under that name.")
        elif is_derived:
            self.notes.append(f"{self.title} is no column of the file: MissLens made it from a list or a file's name.")
        return quoted_name(self.table.name_in_file(self.index).removesuffix(SCORES_FILE_SUFFIX))

    @property
    def holds_truth_values(self) -> bool:
        cells = {cell.lower() for cell in filled_sample(self.table, self.index)}
        return self.table.types[self.index] == "BOOLEAN" or (bool(cells) and cells <= _TRUTH_VALUES.keys())

    @property
    def looks_numeric(self) -> bool:
        return looks_numeric(self.table, self.index, self.source.settings.missing)

    def numbers(self) -> Floats | None:
        """None unless the whole column holds quantities."""
        if not self.looks_numeric:
            return None
        with suppress(InputError):
            return self.read_numbers()
        return None

    def read_numbers(self) -> Floats:
        return read_numbers(self.table, self.index, self.source.settings.decimal, self.source.settings.missing)

    def literal(self, text: str) -> str:
        if "\\" in text:
            self.notes.append("Where a backslash escapes in a string, as in Snowflake, BigQuery and MySQL, double it.")
        return sql_literal(text)

    def as_text(self) -> str:
        if not (self.holds_truth_values or self.numbers() is not None or self.source.holds_times(self.index)):
            return self.name
        self.notes.append(f"{self.title} was searched as the file spells it; a cast may spell it otherwise.")
        return f"CAST({self.name} AS VARCHAR)"

    def as_number(self, numbers: Floats) -> str:
        """`numbers` are what its cells were read as."""
        if self.holds_truth_values:
            return f"CAST({self.name} AS INTEGER)"
        self.note_how_read(numbers)
        value = self.name
        if any(re.fullmatch(r"0\d+", cell) for cell in filled_sample(self.table, self.index)):
            # Codes such as 007 are kept as text.
            value = f"CAST(NULLIF(TRIM({value}), '') AS DOUBLE PRECISION)"
        for word in self.source.settings.missing:
            with suppress(ValueError):
                code = float(numbers.dtype.type(label_key(word)))
                if math.isfinite(code):
                    value = f"NULLIF({value}, {number_literal(code)})"
        return value

    def compared(self, sign: str, bound: float, numbers: Floats) -> Predicate:
        return compared_with_number(self.as_number(numbers), sign, self.in_precision(bound, numbers))

    def in_precision(self, bound: float, numbers: Floats) -> float:
        """MissLens compares in the column's precision, where engines differ."""
        with np.errstate(over="ignore"):
            stored = float(numbers.dtype.type(bound))
        if stored != bound:
            self.notes.append(f"{self.title} has 32 bits, in which {format_exact(bound)} is {format_exact(stored)}.")
        return stored

    def note_how_read(self, numbers: Floats) -> None:
        """By examples from the first rows, if they hold more than plain numbers."""
        readings: dict[str, str] = {}
        for cell, number in zip(self.table.column_sample(self.index), numbers, strict=False):
            cell = cell.strip()
            if not cell or (_PLAIN_NUMBER.fullmatch(cell) and _is_read_plainly(cell, number)):
                continue
            reading = "missing (NULL)" if np.isnan(number) else format_exact(float(number))
            readings.setdefault(reading, f"{quoted(cell)} as {reading}")
            if len(readings) == _MOST_CELLS_QUOTED:
                break
        if readings:
            self.notes.append(f"In {self.title}, MissLens read {' and '.join(readings.values())}. Convert it likewise.")

    def holding_values_of(self, rows: Mask) -> Predicate:
        """That a cell is spelled as in one of these rows. It is for a column with few values."""
        text = f"coalesce({self.table.text_sql(self.index)}, '')"
        query = f"SELECT {text}, min(rowid) FROM {self.table.hold([self.index])} GROUP BY 1 ORDER BY 1"
        first_rows = {cell.strip(" "): row for cell, row in self.table.database.rows(query) if rows[row]}
        if self.holds_truth_values:
            return self._among_truth_values(first_rows)
        numbers = self.numbers()
        if numbers is not None:
            values = np.unique(numbers[list(first_rows.values())])
            predicate = among(self.as_number(numbers), [number_literal(value) for value in values[np.isfinite(values)]])
            return predicate._replace(holds_for_null=bool(np.isnan(values).any()))
        self.note_exact_spelling()
        predicate = among(f"TRIM({self.name})", [self.literal(cell) for cell in first_rows])
        return predicate._replace(value=self.name, holds_for_null="" in first_rows)

    def note_exact_spelling(self) -> None:
        """Which spellings MissLens takes depends on the whole file, so no test of one row can follow it."""
        self.notes.append(
            "Text must be spelled as it is here, but for outer spaces. "
            "In a file without that spelling, MissLens would take another case or spacing."
        )

    def _among_truth_values(self, cells: Collection[str]) -> Predicate:
        words = {cell.lower() for cell in cells}
        predicate = among(self.name, [literal for word, literal in _TRUTH_VALUES.items() if word in words])
        return predicate._replace(holds_for_null=not words <= _TRUTH_VALUES.keys())

    def other(self, name: str) -> "SqlColumn":
        """Another column of the same expression."""
        return replace(self, index=self.table.find_column(name))


def _is_read_plainly(cell: str, number: np.floating) -> bool:
    """A number that stands for no value counts too, since the expression deals with it."""
    with np.errstate(over="ignore"):
        return bool(np.isnan(number) or number.dtype.type(cell) == number)
