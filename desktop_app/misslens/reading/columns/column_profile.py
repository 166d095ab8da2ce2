"""What a column's name and first rows reveal about it. `roles` weighs these facts to guess the column's role."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from misslens.core.arrays import Floats, Ints
from misslens.core.text import YES_OR_NO, label_key, looks_like_number, name_words
from misslens.reading.columns.categories import estimate_distinct_values, is_grouped, looks_numeric, read_categories
from misslens.reading.columns.relations import NO_CLASS, class_codes
from misslens.reading.engine.table import Table

_PROBABILITY = re.compile(r"[01]|0\.\d+")
_DOTTED_CODE = re.compile(r"\d+(\.\d+){2,}")
_DOTTED_THOUSANDS = re.compile(r"[1-9]\d{0,2}(\.\d{3})+")
_OCTET = r"(25[0-5]|2[0-4]\d|1?\d?\d)"
_IP_ADDRESS = re.compile(rf"{_OCTET}(\.{_OCTET}){{3}}")
_MOST_SPELLINGS_OF_ONE_VALUE = 10
_MOST_CLASSES = 30


@dataclass(frozen=True)
class ColumnProfile:
    """One column of a table, as far as its name and the table's first rows show it."""

    table: Table
    index: int

    @property
    def name(self) -> str:
        return self.table.names[self.index]

    @cached_property
    def name_words(self) -> list[str]:
        return name_words(self.name)

    def name_is(self, pattern: str) -> bool:
        """Whether the whole name matches, once it is in lower case and its words are run together."""
        return bool(re.fullmatch(pattern, "".join(self.name_words)))

    def name_has(self, *patterns: str) -> bool:
        """Whether any word of the name matches any of the patterns."""
        any_pattern = "|".join(patterns)
        return any(re.fullmatch(any_pattern, word) for word in self.name_words)

    def name_ends_with(self, *patterns: str) -> bool:
        """Whether the last word of the name matches any of the patterns."""
        if not self.name_words:
            return False
        return bool(re.fullmatch("|".join(patterns), self.name_words[-1]))

    @cached_property
    def cells(self) -> list[str]:
        return self.table.column_sample(self.index)

    @cached_property
    def values(self) -> set[str]:
        """The keys of the different values, without the missing one."""
        keys = {label_key(cell) for cell in set(self.cells)}
        return keys - {""}

    @cached_property
    def is_constant(self) -> bool:
        """Whether the whole column has one value. If the first rows agree, this reads the rest."""
        if len(self.values) != 1:
            return False
        if estimate_distinct_values(self.table, self.index) > _MOST_SPELLINGS_OF_ONE_VALUE:
            return False
        keys = {label_key(text) for text in read_categories(self.table, self.index).values}
        return keys - {""} == self.values

    @property
    def holds_dotted_codes(self) -> bool:
        """Whether it holds the likes of IP addresses and version numbers, which only resemble numbers."""
        codes = [value for value in self.values if _DOTTED_CODE.fullmatch(value)]
        if not codes or len(codes) < len(self.values) / 2:
            return False
        return all(map(_IP_ADDRESS.fullmatch, codes)) or not all(map(_DOTTED_THOUSANDS.fullmatch, codes))

    @cached_property
    def numbers(self) -> Floats:
        """The first rows as plain numbers, with NaN for any other cell."""
        return np.array([_plain_number(cell) for cell in self.cells])

    @cached_property
    def classes(self) -> Ints:
        """A code for the value of each of the first rows, and NO_CLASS where it is missing."""
        return class_codes(self.cells)

    @property
    def holds_only_yes_or_no(self) -> bool:
        return self.values <= YES_OR_NO

    @cached_property
    def holds_only_numbers(self) -> bool:
        return looks_numeric(self.table, self.index)

    @property
    def holds_only_probabilities(self) -> bool:
        return all(_PROBABILITY.fullmatch(value) for value in self.values)

    @property
    def holds_mostly_numbers(self) -> bool:
        """Whether at least half of the filled cells are numbers."""
        filled = [cell for cell in self.cells if label_key(cell)]
        if not filled:
            return False
        numbers = [cell for cell in filled if looks_like_number(cell)]
        return len(numbers) >= len(filled) / 2


def _plain_number(cell: str) -> float:
    try:
        return float(label_key(cell))
    except ValueError:
        return np.nan


def all_classes(column: ColumnProfile) -> Ints:
    """The class of every row. A column that turns out to have too many values has none."""
    table = column.table
    if is_grouped(table, column.index) or estimate_distinct_values(table, column.index) <= 2 * _MOST_CLASSES:
        grouping = read_categories(table, column.index)
        if len(grouping.values) <= _MOST_CLASSES:
            return class_codes(grouping.values).astype(np.int8)[grouping.codes]
    row_count = table.database.scalar(f"SELECT count(*) FROM {table.hold([column.index])}")
    return np.full(row_count, NO_CLASS, np.int8)


def has_only_first_rows(table: Table) -> bool:
    """Whether the table is known to end within its first rows."""
    columns = table.written_columns
    if not table.holds(columns):
        return False
    return bool(table.database.scalar(f"SELECT count(*) FROM {table.hold(columns)}") == len(table.sample))


def profile_columns(table: Table) -> list[ColumnProfile]:
    """Without the derived columns, which would compete for roles with those that the file's author named."""
    return [ColumnProfile(table, index) for index in table.written_columns]
