"""A parsed condition in SQL. Each branch here answers to one in `reading/columns/conditions/comparisons.py`."""

import re
from dataclasses import replace

import numpy as np

from misslens.analysis.sql.columns import SqlColumn
from misslens.analysis.sql.syntax import Predicate, Sql, compared, compared_with_number, constant, joined
from misslens.analysis.sql.times import clock_of, compared_with_span
from misslens.core.arrays import Floats, Mask
from misslens.core.formatting import quoted
from misslens.core.parsing import parse_number
from misslens.core.text import looks_like_number
from misslens.core.times import NO_TIME
from misslens.reading.columns.categories import estimate_distinct_values
from misslens.reading.columns.cells import first_row
from misslens.reading.columns.conditions.comparisons import MOST_VALUES_LISTED, OPERATORS, ComparedTable
from misslens.reading.columns.conditions.text_features import folded, whole_word_bounds
from misslens.reading.columns.conditions.time_features import TimeSpan, parse_time_span, parse_weekday
from misslens.settings.conditions.tree import AllOf, Comparison, Condition, Not

_SPECIAL_IN_LIKE = re.compile(r"[%_!]")
_SPECIAL_IN_PATTERN = re.compile(r"[\\^$.|?*+()\[\]{}]")
_ESCAPED_WHITESPACE = {"\\\t": r"\t", "\\\r": r"\r", "\\\n": r"\n"}


def condition_sql(condition: Condition, source: ComparedTable, notes: list[str], *, negated: bool = False) -> Sql:
    """`not` is moved inwards to each comparison, where it can take in the NULLs as MissLens does."""
    if isinstance(condition, Not):
        return condition_sql(condition.part, source, notes, negated=not negated)
    if not isinstance(condition, Comparison):
        operator = "AND" if isinstance(condition, AllOf) != negated else "OR"
        return joined(operator, [condition_sql(part, source, notes, negated=negated) for part in condition.parts])
    answers = source.table.answers
    if answers is not None and condition in answers.spellings:
        # The rows that were fetched may lack the spelling that is meant.
        source = replace(source, table=answers.spellings[condition])
    if condition.sign == "!=":
        return condition_sql(replace(condition, sign="="), source, notes, negated=not negated)
    column = SqlColumn(source, source.column_of(condition), notes)
    return _predicate(column, condition).sql(negated=negated)


def _predicate(column: SqlColumn, comparison: Comparison) -> Predicate:
    if comparison.function:
        return _function_predicate(column, comparison)
    if comparison.sign == "~":
        return _containing(column, comparison.value)
    if comparison.sign == "has":
        return _having(column, comparison.value.strip())
    span = parse_time_span(comparison.value)
    if span is not None and column.source.holds_times(column.index):
        return compared_with_span(column, comparison.sign, span)
    if comparison.sign == "=":
        return _equal_to(column, comparison)
    return column.compared(comparison.sign, parse_number(comparison.value), column.read_numbers())


def _function_predicate(column: SqlColumn, comparison: Comparison) -> Predicate:
    sign = comparison.sign
    if comparison.function == "length":
        bound = parse_number(comparison.value)
        predicate = compared_with_number(f"LENGTH(TRIM({column.as_text()}))", sign, bound)
        return predicate._replace(value=column.name, holds_for_null=OPERATORS[sign](0, bound))
    if comparison.function == "hour":
        predicate = compared_with_number(f"EXTRACT(HOUR FROM {clock_of(column)})", sign, parse_number(comparison.value))
        return predicate._replace(value=column.name)
    weekday = parse_weekday(comparison.value)
    assert weekday is not None, "the rule has been checked"
    column.notes.append("ISODOW runs from 1 for Monday to 7, as in DuckDB and PostgreSQL.")
    predicate = compared_with_number(f"EXTRACT(ISODOW FROM {clock_of(column)})", sign, weekday + 1)
    return predicate._replace(value=column.name)


def _equal_to(column: SqlColumn, comparison: Comparison) -> Predicate:
    rows = column.source.rows_meeting(comparison)
    numbers = column.numbers()
    if numbers is not None:
        return _equal_to_number(column, comparison.value, rows, numbers)
    if column.source.holds_times(column.index) and rows.any():
        wall = int(column.source.times(column.index).wall[first_row(rows)])
        if wall == NO_TIME:
            return constant(clock_of(column), holds=False, holds_for_null=True)
        return compared_with_span(column, "=", TimeSpan(wall, wall + 1))
    if rows.any() and estimate_distinct_values(column.table, column.index) <= MOST_VALUES_LISTED:
        return column.holding_values_of(rows)
    value = comparison.value.strip()
    column.note_exact_spelling()
    predicate = compared(f"TRIM({column.as_text()})", "=", column.literal(value))
    return predicate._replace(value=column.name, holds_for_null=not value)


def _equal_to_number(column: SqlColumn, value: str, rows: Mask, numbers: Floats) -> Predicate:
    """`rows` are those that meet it in the file."""
    column.note_how_read(numbers)
    bound = float(numbers[first_row(rows)]) if rows.any() else np.nan
    same_number = np.isnan(numbers) if np.isnan(bound) else numbers == bound
    if np.isnan(bound) and looks_like_number(value):
        # It is a number that no row has, or one that stands for no value.
        try:
            return compared_with_number(column.name, "=", column.in_precision(parse_number(value), numbers))
        except ValueError:
            pass
    if rows.any() and not np.array_equal(rows, same_number):
        column.notes.append(
            f"In {column.title}, MissLens matched only the cells written as {quoted(value)}. Here, every other "
            "spelling of the same value matches too."
        )
    if np.isnan(bound):
        return constant(column.name, holds=False, holds_for_null=bool(rows.any()) or not value)
    return compared_with_number(column.name, "=", bound)


def _containing(column: SqlColumn, wanted: str) -> Predicate:
    text, wanted = _in_lower_case(column, wanted)
    pattern = column.literal("%" + _SPECIAL_IN_LIKE.sub(r"!\g<0>", wanted) + "%")
    # Without this clause, some engines take a backslash for the escape.
    if _SPECIAL_IN_LIKE.search(wanted) or "\\" in wanted:
        pattern += " ESCAPE '!'"
    return Predicate(column.name, Sql(f"{text} LIKE {pattern}"), Sql(f"{text} NOT LIKE {pattern}"))


def _having(column: SqlColumn, wanted: str) -> Predicate:
    before, after = whole_word_bounds(column.table, column.index, wanted)
    text, wanted = _in_lower_case(column, wanted)
    pattern = before + _SPECIAL_IN_PATTERN.sub(r"\\\g<0>", wanted) + after
    for escaped, spelled in _ESCAPED_WHITESPACE.items():
        pattern = pattern.replace(escaped, spelled)
    column.notes.append("REGEXP_MATCHES is DuckDB's name for finding an RE2 pattern anywhere in a text.")
    matches = f"REGEXP_MATCHES({text}, {column.literal(pattern)})"
    return Predicate(column.name, Sql(matches), Sql(f"NOT {matches}"))


def _in_lower_case(column: SqlColumn, wanted: str) -> tuple[str, str]:
    """SQL for the column, and the text to look for in it."""
    text = f"LOWER({column.as_text()})"
    if wanted.isascii():
        return text, wanted.lower()
    column.notes.append(f"In {column.title}, LOWER must handle all of Unicode, and accents must be composed (NFC).")
    lowered = folded(wanted)
    return (f"REPLACE({text}, 'ς', 'σ')" if "σ" in lowered else text), lowered
