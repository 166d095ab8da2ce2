"""Weights and per-case costs: numbers that every counted row must have, and that cannot be negative."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Mask
from misslens.core.errors import InputError
from misslens.core.formatting import quoted, quoted_list
from misslens.core.parsing import parse_number
from misslens.core.text import value_key
from misslens.reading.columns.categories import read_categories
from misslens.reading.columns.cells import first_row
from misslens.reading.columns.numbers import read_exact_numbers
from misslens.reading.engine.table import Table
from misslens.settings.settings import Settings
from misslens.settings.spec import option_name

TOO_LARGE = 1e100


class _Requirement(NamedTuple):
    """Which rows must have a usable number, and what a message calls the number and such a row."""

    rows: Mask
    number_noun: str
    row_noun: str


def read_weights(table: Table, settings: Settings, needed: Mask) -> Floats | None:
    """Reads the weight column, if there is one. `needed` marks the rows that must have a weight."""
    if settings.weight is None:
        return None
    column = table.find_column(settings.weight, "weight")
    weights = read_exact_numbers(table, column, settings, "a weight")
    requirement = _Requirement(needed, number_noun="weight", row_noun="counted row")
    return _check_amounts(table, column, weights, requirement, otherwise=0.0)


def read_costs(table: Table, settings: Settings, cell: str, needed: Mask) -> Floats | None:
    """Reads the cost column of the matrix cell "fp" or "fn", if there is one.

    The column holds amounts, or levels that the settings price. `needed` marks the rows that must have a cost.
    Any other row without one gets NaN.
    """
    column_setting = f"cost_{cell}_column"
    level_setting = f"cost_{cell}_level"
    column_name = getattr(settings, column_setting)
    if column_name is None:
        return None
    column = table.find_column(column_name, column_setting)

    priced_levels = getattr(settings, level_setting)
    if priced_levels:
        costs = _read_level_costs(table, column, priced_levels, needed, option_name(level_setting))
    else:
        costs = read_exact_numbers(table, column, settings, "an amount")
    row_noun = "positive" if cell == "fn" else "negative"
    requirement = _Requirement(needed, number_noun="amount", row_noun=row_noun)
    return _check_amounts(table, column, costs, requirement, otherwise=np.nan)


def _check_amounts(table: Table, column: int, values: Floats, requirement: _Requirement, otherwise: float) -> Floats:
    """Raises if a row that needs a number has no usable one. Any other row without one gets `otherwise`."""
    values = values.astype(float, copy=False)
    is_usable = (values >= 0) & (values < TOO_LARGE)
    is_faulty = requirement.rows & ~is_usable
    if is_faulty.any():
        row = first_row(is_faulty)
        noun = requirement.number_noun
        fault = _describe_fault(values[row])
        raise InputError(
            f"{table.describe_cell(column, row)}: the {noun} {fault} ({quoted(table.cell(column, row))}). "
            f"Every {requirement.row_noun} needs a finite {noun} of 0 or more; "
            f"{table.count_rows(is_faulty):,} lack one."
        )
    if is_usable.all():
        return values
    return np.where(is_usable, values, otherwise)


def _describe_fault(value: float) -> str:
    if np.isnan(value):
        return "is missing"
    if value < 0:
        return "is negative"
    return "is too large"


def _read_level_costs(table: Table, column: int, priced_levels: Sequence[str], needed: Mask, option: str) -> Floats:
    """Gives each row the price of its level, or NaN if the level has none."""
    price_by_level = _parse_prices(priced_levels, option)
    levels = read_categories(table, column)
    price_by_code = np.array([price_by_level.get(value_key(level), np.nan) for level in levels.values])

    needs_price = np.bincount(levels.codes[needed], minlength=len(price_by_code)) > 0
    unpriced = [levels.values[code] for code in np.flatnonzero(needs_price & np.isnan(price_by_code))]
    if unpriced:
        raise InputError(
            f"No cost is given for {quoted_list(unpriced)} in column {quoted(levels.name)} of {table.name}.",
            f"Add {option} LEVEL=N for each.",
        )
    costs: Floats = price_by_code[levels.codes]
    return costs


def _parse_prices(priced_levels: Sequence[str], option: str) -> dict[str, float]:
    """Turns texts such as high=10 into a price for the key of each level."""
    price_by_level = {}
    for text in priced_levels:
        level, equals_sign, price_text = text.rpartition("=")
        price = _parse_price(price_text)
        if not equals_sign or price is None:
            raise InputError(
                f"The cost {quoted(text)} is not LEVEL=N, with N a number of 0 or more.", f"Correct {option}."
            )
        price_by_level[value_key(level)] = price
    return price_by_level


def _parse_price(text: str) -> float | None:
    try:
        price = parse_number(text)
    except ValueError:
        return None
    return price if 0 <= price < TOO_LARGE else None
