"""Row filters: COL=VALUE, COL!=VALUE, and comparisons of numbers."""

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from misslens.evaluation.arrays import Mask
from misslens.evaluation.numerals import listed, quoted, read_number
from misslens.evaluation.refusal import Refusal
from misslens.reading.categories import distinct_values, looks_numeric, read_categories
from misslens.reading.database import literal
from misslens.reading.numbers import read_numbers
from misslens.reading.table import Table
from misslens.reading.words import label_key, name_key, tidy

_COMPARE = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


@dataclass(frozen=True)
class Condition:
    column: str
    sign: str
    value: str


def parse_condition(text: str, names: Sequence[str]) -> Condition:
    """A column's name may itself hold one of the signs."""
    splits = [
        Condition(text[: found.start()].strip(), found[0], text[found.end() :].strip())
        for found in re.finditer("!=|>=|<=|=|>|<", text)
    ]
    if not splits:
        raise Refusal(f"The row filter {quoted(text)} is not of the form COLUMN=VALUE.", "Correct --where.")
    known = set(map(name_key, names))
    return next((split for split in splits if name_key(split.column) in known), splits[0])


def rows_with(table: Table, column: int, value: str, decimal: str | None) -> Mask:
    """The rows that hold the value as written or, if none does, in another case or spelling."""
    if distinct_values(table, column) > 50_000:
        if not value and looks_numeric(table, column):
            return np.isnan(read_numbers(table, column, decimal))
        return table.select([f"{table.trimmed(column)} = {literal(value.strip())}"], [column])[0]
    groups = read_categories(table, column)
    if not value and len(groups.values) > 21 and looks_numeric(table, column):
        return np.array([not label_key(text) for text in groups.values])[groups.codes]
    wanted = [text == tidy(value) for text in groups.values]
    if not any(wanted):
        key = label_key(value) or name_key(value)
        wanted = [(label_key(text) or name_key(text)) == key for text in groups.values]
    return np.array(wanted)[groups.codes]


def matching_rows(table: Table, conditions: Sequence[Condition], decimal: str | None) -> Mask:
    """A row must meet every condition, except that several values for one column mean any of them."""
    masks: dict[object, Mask] = {}
    for condition in conditions:
        column = table.find(condition.column, "where")
        if condition.sign == "=":
            masks[column] = masks.get(column, False) | rows_with(table, column, condition.value, decimal)
        elif condition.sign == "!=":
            masks[condition] = ~rows_with(table, column, condition.value, decimal)
        else:
            try:
                bound = read_number(condition.value)
            except ValueError:
                raise Refusal(
                    f"{quoted(condition.value)} is not a number to compare with.", "Correct --where."
                ) from None
            numbers = read_numbers(table, column, decimal)
            with np.errstate(over="ignore"):
                masks[condition] = _COMPARE[condition.sign](numbers, bound)
    matching: Mask = np.logical_and.reduce(list(masks.values()))
    return matching


def refuse_absent(table: Table, column: int, values: Sequence[str], way_out: str) -> Refusal:
    seen = [value for value in dict.fromkeys(map(tidy, table.sample_of(column))) if value]
    return Refusal(
        f"No row of {table.name} has {listed(values)} in column {quoted(table.names[column])}, "
        f"which holds values such as {listed(seen, 8)}.",
        way_out,
    )
