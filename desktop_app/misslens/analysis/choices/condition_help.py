"""What helps someone who is typing a condition: completions, and how many rows meet it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from misslens.core.errors import InputError
from misslens.core.formatting import format_count
from misslens.core.row_work import visits_rows
from misslens.core.text import clean_text
from misslens.evaluation.data.grouping import MOST_UNBANDED
from misslens.reading.cases.row_filters import RowFilters
from misslens.reading.columns.categories import estimate_distinct_values, looks_numeric, read_categories
from misslens.reading.columns.conditions.comparisons import MOST_VALUES_LISTED, ComparedTable
from misslens.reading.columns.conditions.filters import ConditionReader
from misslens.reading.columns.conditions.text_features import split_tags, tag_separator
from misslens.reading.engine.table import Table
from misslens.reading.inputs import Inputs
from misslens.reading.loading import LoadedData
from misslens.settings.conditions.parser import JOINING_WORD, SIGN, parse_condition
from misslens.settings.conditions.tree import EQUALITY_SIGNS, FUNCTIONS, WEEKDAYS, Comparison
from misslens.settings.conditions.writing import name_text, value_text
from misslens.settings.settings import Settings

_MOST_OFFERED = 50
_LONGEST_OFFERED = 80
_CLAUSES_TRIED = 3
_BEFORE_A_NAME = re.compile(r"(?:\s|\(|not(?=[\s(]))*", re.IGNORECASE)
_OPEN_FUNCTION = re.compile(rf"({'|'.join(FUNCTIONS)})\s*\(\s*", re.IGNORECASE)
_QUOTES = "\"'“„”‘’"


class Checked(NamedTuple):
    """What a condition gives."""

    count_text: str
    """Such as "61 rows"."""
    mistake: InputError | None = None


class ConditionScope(NamedTuple):
    """The data that a condition is about. Both functions visit the rows."""

    reader: Callable[[], ConditionReader]
    check: Callable[[str], Checked]
    """Raises a mistake that leaves nothing to count."""


class Completions(NamedTuple):
    """Texts, each of which could replace what was typed from `start` up to the cursor."""

    start: int
    texts: list[str]


def scope_of(loaded: LoadedData) -> ConditionScope:
    """For a condition on the rows in use, which are neither filtered out nor held out."""
    return ConditionScope(loaded.condition_reader, partial(_check_in_use, loaded))


def scope_of_rule(loaded: LoadedData) -> ConditionScope:
    """As `scope_of`, for a condition that may not read the label and must fit any held-out file."""

    def check(text: str) -> Checked:
        for reader in filter(None, loaded.policy_readers):
            if reader is loaded.policy_readers.main and loaded.dataset.hides_cases:
                reader.check(text)
            else:
                reader.rows_meeting(text)
        return _check_in_use(loaded, text)

    return ConditionScope(loaded.condition_reader, check)


def scope_of_filter(inputs: Inputs, table: Table, settings: Settings) -> ConditionScope:
    """For the row filter, which is about all the rows of a table that need not be readable as cases yet."""

    def log() -> Table | None:
        return inputs.side_file(settings.incidents, settings) if settings.incidents else None

    def check(text: str) -> Checked:
        if table.is_first_rows or table.counted is not None:
            return _check_form(ConditionReader(table, settings), text)
        kept = RowFilters(table, log(), settings.changed(where=(text,))).apply()
        masks = {"row": kept.rows, "incident": kept.incidents}
        counts = [format_count(int(mask.sum()), noun) for noun, mask in masks.items() if mask is not None]
        return Checked(", ".join(counts), kept.mistake)

    return ConditionScope(lambda: ConditionReader(table, settings, log()), check)


def _check_form(reader: ConditionReader, text: str) -> Checked:
    reader.rows_meeting(reader.parse(text), None)
    return Checked("")


def _check_in_use(loaded: LoadedData, text: str) -> Checked:
    if loaded.dataset.hides_cases:
        # The rows at hand give no count, and cannot show that no row has some value.
        return _check_form(loaded.condition_reader(), text)
    rows = loaded.rows_meeting(text)
    reader = loaded.condition_reader()
    absent_name = next(reader.mistakes(reader.parse(text), is_met=True), None)
    return Checked(format_count(int(np.count_nonzero(rows & loaded.validation.included)), "row"), absent_name)


@visits_rows
def completions(reader: ConditionReader, typed: str) -> Completions:
    """How the text before the cursor could go on: with a column, or with one of a column's values."""
    starts = [0, *(word.end() for word in JOINING_WORD.finditer(typed))]
    # An "and" may be part of a name or a value, which then began in an earlier clause.
    for start in reversed(starts[-_CLAUSES_TRIED:]):
        skipped = _BEFORE_A_NAME.match(typed, start)
        assert skipped is not None
        if start > 0 and skipped.end() == start:
            continue
        offered = _values_after_sign(reader, typed, skipped.end()) or _names_at(reader.names, typed, skipped.end())
        if offered.texts:
            return offered
    return Completions(len(typed), [])


def _names_at(names: Sequence[str], typed: str, start: int) -> Completions:
    call = _OPEN_FUNCTION.match(typed, start)
    if call:
        return Completions(call.end(), [f"{name_text(name)})" for name in _fitting(names, typed[call.end() :])])
    begun = typed[start:]
    texts = [name_text(name) for name in _fitting(names, begun)]
    texts += [f"{function}(" for function in FUNCTIONS if begun and function.startswith(begun.lower())]
    return Completions(start, [] if texts == [begun] else texts)


def _values_after_sign(reader: ConditionReader, typed: str, start: int) -> Completions | None:
    for sign in SIGN.finditer(typed, start):
        try:
            comparison = parse_condition(f"{typed[start : sign.end()]} 0", reader.names)
            if not isinstance(comparison, Comparison):
                return None
            values = _values_for(reader.table_of(comparison.column), comparison)
        except InputError:
            continue
        begun = typed[sign.end() :].lstrip()
        is_complete = begun in values or (sign[0].isalpha() and sign.end() == len(typed))
        texts = [] if is_complete else [value_text(value) for value in _fitting(values, begun)]
        return Completions(len(typed) - len(begun), texts)
    return None


def _values_for(compared: ComparedTable, comparison: Comparison) -> Sequence[str]:
    if comparison.function:
        return WEEKDAYS if comparison.function == "weekday" else ()
    table = compared.table
    column = compared.column_of(comparison)
    if comparison.sign in EQUALITY_SIGNS:
        return table.cached(("values by frequency", column), partial(_values_by_frequency, compared, column))
    separator = tag_separator(table, column) if comparison.sign == "has" else None
    if separator is None:
        return ()
    uses = Counter(tag for cell in table.column_sample(column) for tag in split_tags(cell, separator))
    return [tag for tag, _ in uses.most_common()]


def _values_by_frequency(compared: ComparedTable, column: int) -> list[str]:
    """None of quantities and times. Of a column with very many values, those in the first rows."""
    table = compared.table
    distinct_count = estimate_distinct_values(table, column)
    if distinct_count > MOST_UNBANDED and (looks_numeric(table, column) or compared.holds_times(column)):
        return []
    if distinct_count > MOST_VALUES_LISTED:
        values = list(dict.fromkeys(map(clean_text, table.column_sample(column))))
    else:
        grouping = read_categories(table, column)
        row_counts = np.bincount(grouping.codes, minlength=len(grouping.values))
        values = [grouping.values[code] for code in np.argsort(-row_counts, kind="stable")]
    return [value for value in values if 0 < len(value) <= _LONGEST_OFFERED and "\n" not in value]


def _fitting(texts: Iterable[str], begun: str) -> list[str]:
    """Those that begin with what was typed, and then those that contain it."""
    wanted = _loosely(begun.lstrip(_QUOTES))
    containing = [text for text in dict.fromkeys(texts) if wanted in _loosely(text)]
    containing.sort(key=lambda text: (_loosely(text) != wanted, not _loosely(text).startswith(wanted)))
    return containing[:_MOST_OFFERED]


def _loosely(text: str) -> str:
    """So that gift_card is completed to "gift card"."""
    return text.casefold().replace("_", " ")
