"""Conditions laid against the data: what they mean there, which rows meet them, and what is mistaken in them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from misslens.core.arrays import Mask
from misslens.core.errors import InputError, Question
from misslens.core.formatting import quoted
from misslens.core.progress import report_progress
from misslens.core.text import clean_text, looks_like_number, name_key
from misslens.evaluation.incidents.spans import IncidentSpans
from misslens.reading.columns.categories import estimate_distinct_values, read_categories
from misslens.reading.columns.conditions.comparisons import MOST_VALUES_LISTED, ComparedTable, example_values
from misslens.reading.engine.table import Table
from misslens.settings.conditions.mistakes import ConditionError, UnknownColumn, nearest_text
from misslens.settings.conditions.parser import JOINING_WORD, SIGN, compares_a_column, parse_condition, plain_comparison
from misslens.settings.conditions.tree import (
    EQUALITY_SIGNS,
    ORDER_SIGNS,
    AllOf,
    AnyOf,
    Comparison,
    Condition,
    Not,
    comparisons_in,
    required_parts,
)
from misslens.settings.conditions.writing import comparison_text
from misslens.settings.settings import Settings
from misslens.settings.spec import option_name


def meeting(condition: Condition, compare: Callable[[Comparison], Mask]) -> Mask:
    """Joins what `compare` gives for each comparison, which must be a new array each time."""
    if isinstance(condition, Comparison):
        report_progress()
        return compare(condition)
    if isinstance(condition, Not):
        return ~meeting(condition.part, compare)
    met = meeting(condition.parts[0], compare)
    for part in condition.parts[1:]:
        if isinstance(condition, AllOf):
            met &= meeting(part, compare)
        else:
            met |= meeting(part, compare)
    return met


@contextmanager
def pointing_at_option(setting: str) -> Iterator[None]:
    """Names the option that holds a mistaken condition, and offers to drop one whose column is gone."""
    remedy = f"Correct {option_name(setting)}."
    try:
        yield
    except UnknownColumn as error:
        raise Question(error.cause, remedy, [("Do without it", {setting: None})]) from None
    except ConditionError as error:
        raise InputError(error.cause, remedy) from None


class ConditionReader:
    """Reads conditions about a table and its incident log. A column that both have is the table's."""

    def __init__(self, table: Table, settings: Settings, log: Table | None = None) -> None:
        self.rows = ComparedTable(table, settings)
        self.log = None if log is None else ComparedTable(log, settings, is_log=True)
        self.names = table.names + (() if log is None else log.names)

    def table_of(self, column: str) -> ComparedTable:
        if self.log is None or self.rows.table.has_column(column):
            return self.rows
        return self.log

    def parse(self, text: str) -> Condition:
        """As `parse_condition`, but COLUMN=VALUE means just that if a row has the value, whatever is in the value."""
        plain = plain_comparison(text, self.names)
        if plain is None or plain.sign not in EQUALITY_SIGNS:
            return parse_condition(text, self.names)
        try:
            condition = parse_condition(text, self.names)
        except ConditionError:
            if self.occurs(plain):
                return plain
            raise
        if condition == plain:
            return condition
        self.hold(condition)
        return plain if self.occurs(plain) and not self._is_written_for_a_value(text, condition) else condition

    def _is_written_for_a_value(self, text: str, condition: Condition) -> bool:
        """The quotes that `comparison_text` adds stay quotes, though another row may have the value with them."""
        if not isinstance(condition, Comparison):
            return False
        return text == comparison_text(condition.column, condition.sign, condition.value) and self.occurs(condition)

    def parse_all(self, texts: Sequence[str]) -> AllOf:
        """The condition that all are met, except that several COLUMN=VALUE for one column mean any of them."""
        alternatives: dict[object, list[Condition]] = {}
        for position, text in enumerate(texts):
            condition = self.parse(text)
            subject = self._equated_subject(condition) or position
            alternatives.setdefault(subject, []).append(condition)
        return AllOf(tuple(same[0] if len(same) == 1 else AnyOf(tuple(same)) for same in alternatives.values()))

    def _equated_subject(self, condition: Condition) -> tuple[object, ...] | None:
        if not isinstance(condition, Comparison) or condition.sign != "=":
            return None
        compared = self.table_of(condition.column)
        return compared.is_log, compared.column_of(condition), condition.function

    def hold(self, condition: Condition) -> None:
        """Reads the condition's columns in one pass."""
        own = [comparison for comparison in comparisons_in(condition) if self.table_of(comparison.column) is self.rows]
        self.rows.table.hold(map(self.rows.column_of, own))

    def rows_meeting(self, condition: Condition, spans: IncidentSpans | None) -> Mask:
        """A column of the log describes each incident's rows too, and is empty in the other rows."""

        def compare(comparison: Comparison) -> Mask:
            compared = self.table_of(comparison.column)
            met = compared.rows_meeting(comparison)
            if not compared.is_log:
                return met
            assert spans is not None, "a log has incidents"
            in_rows: Mask = met[spans.incident_of_row]
            in_rows[spans.incident_of_row < 0] = _is_met_when_empty(comparison)
            return in_rows

        self.hold(condition)
        return meeting(condition, compare)

    def incidents_meeting(self, condition: Condition, spans: IncidentSpans) -> Mask:
        """An incident is described by its entry in the log, and by its first row."""

        def compare(comparison: Comparison) -> Mask:
            compared = self.table_of(comparison.column)
            met = compared.rows_meeting(comparison)
            if compared.is_log:
                return met
            in_incidents: Mask = met[spans.first_row]
            has_no_rows = spans.first_row < 0
            in_incidents[has_no_rows] = _is_met_when_empty(comparison)
            if has_no_rows.any() and self.log is not None and self.log.table.has_column(comparison.column):
                in_incidents[has_no_rows] = self.log.rows_meeting(comparison)[has_no_rows]
            return in_incidents

        self.hold(condition)
        return meeting(condition, compare)

    def checked_rows(self, condition: Condition, spans: IncidentSpans | None, *, is_strict: bool = True) -> Mask:
        """As `rows_meeting`, but raises the first of the condition's mistakes.

        Unless it is strict, a name that is like no other may be absent, so long as some rows are left.
        """
        rows = self.rows_meeting(condition, spans)
        self.check(condition, is_met=bool(rows.any()), is_strict=is_strict)
        return rows

    def check(self, condition: Condition, *, is_met: bool, is_strict: bool) -> None:
        for mistake in self.mistakes(condition, is_met=is_met):
            if is_strict or not is_met or mistake.nearest is not None:
                raise mistake

    def check_filter(self, condition: Condition, *, is_met: bool) -> ConditionError | None:
        """A value that no row has is refused if nothing is left. Otherwise it may just be absent from this file."""
        mistake = next(self.mistakes(condition, is_met=is_met), None)
        if mistake is not None and not is_met:
            raise mistake
        return mistake

    def mistakes(self, condition: Condition, *, is_met: bool) -> Iterator[ConditionError]:
        """The names that no row has and, if the condition is never met, whatever else explains that."""
        for comparison in comparisons_in(condition):
            if comparison.function or comparison.sign in ORDER_SIGNS:
                continue
            # It is no slip to ask for amount!=0, note!= or not text~refund where no row happens to have that.
            is_name = comparison.sign in EQUALITY_SIGNS and comparison.value and not looks_like_number(comparison.value)
            explains_no_rows = not is_met and comparison.sign != "!="
            if (is_name or explains_no_rows) and not self.occurs(comparison):
                yield self._absent_value(comparison)
        if not is_met:
            yield from self._contradictions(condition)

    def occurs(self, comparison: Comparison) -> bool:
        if comparison.sign == "!=":
            comparison = replace(comparison, sign="=")
        tables = [compared for compared in (self.rows, self.log) if compared is not None]
        with_column = [compared for compared in tables if compared.table.has_column(comparison.column)]
        return any(compared.rows_meeting(comparison).any() for compared in with_column)

    def values_beside(self, comparison: Comparison) -> ComparedTable:
        """Where to look for the value that was meant."""
        return self.table_of(comparison.column)

    def _absent_value(self, comparison: Comparison) -> ConditionError:
        compared = self.values_beside(comparison)
        table = compared.table
        column = compared.column_of(comparison)
        value = quoted(comparison.value) if comparison.value else "an empty cell"
        problem = f"No row has {value} in {quoted(table.names[column])}."
        if comparison.sign not in EQUALITY_SIGNS:
            return ConditionError(problem, comparison.value_place)
        joining_word = JOINING_WORD.search(comparison.value)
        if joining_word:
            problem += f" Each side of {quoted(joining_word[0])} needs a column and a sign."
            return ConditionError(problem, comparison.value_place)
        nearest = None
        if not looks_like_number(comparison.value):
            nearest = nearest_text(comparison.value, _values_of(table, column))
        detail = "" if nearest else f"In {table.name} it holds values such as {example_values(table, column)}."
        return ConditionError(problem, comparison.value_place, nearest, detail)

    def _contradictions(self, condition: Condition) -> Iterator[ConditionError]:
        """People say "DE and NL" where they mean either."""
        first_by_subject: dict[object, Comparison] = {}
        for part in required_parts(condition):
            subject = self._equated_subject(part)
            if subject is None or not isinstance(part, Comparison):
                continue
            first = first_by_subject.setdefault(subject, part)
            if name_key(first.value) != name_key(part.value):
                problem = f"No row is both {quoted(first.value)} and {quoted(part.value)}. For either, write “or”."
                yield ConditionError(problem, part.value_place)


def _is_met_when_empty(comparison: Comparison) -> bool:
    asks_for_empty = not comparison.value.strip()
    if comparison.sign == "!=":
        return not asks_for_empty
    return comparison.sign == "=" and asks_for_empty


def _values_of(table: Table, column: int) -> Sequence[str]:
    if estimate_distinct_values(table, column) > MOST_VALUES_LISTED:
        return [clean_text(cell) for cell in table.column_sample(column)]
    return read_categories(table, column).values


def slices_by_condition(name: str, table: Table) -> bool:
    """A column with that very name wins."""
    return not table.has_column(name) and bool(SIGN.search(name) or compares_a_column(name, table.names))
