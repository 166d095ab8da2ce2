"""A search in Review: text that reads as a condition is one, and anything else is text to look for."""

from collections.abc import Iterator, Sequence

from misslens.core.arrays import Mask
from misslens.core.row_work import visits_rows
from misslens.reading.columns.conditions.text_features import contains_sql
from misslens.reading.loading import LoadedData
from misslens.settings.conditions import any_of, comparison_text, condition_text
from misslens.settings.conditions.mistakes import ConditionError, UnknownColumn
from misslens.settings.conditions.parser import compares_a_column, parse_condition
from misslens.settings.conditions.tree import TEXT_SIGNS, Comparison, Condition, Not

CELL_SEPARATOR = "\x1f"
"""Joins cells for a search, so that no typed text matches across two of them."""


def is_condition(search: str, names: Sequence[str]) -> bool:
    """Whether the search is meant as a condition, even one with a mistake. `names` are the columns'."""
    return compares_a_column(search, names)


def check_is_no_misspelt_condition(search: str, names: Sequence[str]) -> None:
    """For text that is nowhere in the data: raises if it is shaped like a condition, but on an unknown column."""
    try:
        parse_condition(search, names)
    except UnknownColumn as mistake:
        is_a_sentence = "has" in search.lower().split() and mistake.nearest is None
        if not is_a_sentence:
            raise
    except ConditionError as mistake:
        if mistake.nearest is not None:
            raise


def marks_of(searches: str | Sequence[str], names: Sequence[str]) -> list[str]:
    """The texts to highlight in a case: plain words, and what conditions look for with ~ or has."""
    marks = []
    for search in [searches] if isinstance(searches, str) else searches:
        if not is_condition(search, names):
            marks.append(search.strip())
            continue
        try:
            marks.extend(_sought_texts(parse_condition(search, names), is_negated=False))
        except ConditionError:
            continue
    return list(dict.fromkeys(filter(None, marks)))


def _sought_texts(condition: Condition, *, is_negated: bool) -> Iterator[str]:
    if isinstance(condition, Not):
        yield from _sought_texts(condition.part, is_negated=not is_negated)
    elif not isinstance(condition, Comparison):
        for part in condition.parts:
            yield from _sought_texts(part, is_negated=is_negated)
    elif condition.sign in TEXT_SIGNS and not is_negated:
        yield condition.value


@visits_rows
def search_as_condition(search: str, loaded: LoadedData) -> str | None:
    """The condition that finds the same rows: column~words for each column that holds the words anywhere.

    None if none does, as when the words are only in notes.
    """
    words = search.strip()
    if not words:
        return None
    if is_condition(words, loaded.columns):
        return condition_text(loaded.condition_reader().parse(words))
    names = [*_columns_containing(loaded, words), *_log_columns_containing(loaded, words)]
    return any_of(comparison_text(name, "~", words) for name in names) or None


def _columns_containing(loaded: LoadedData, words: str) -> list[str]:
    table = loaded.table
    tests = ", ".join(f"bool_or({contains_sql(table.text_sql(column), words)})" for column in table.all_columns)
    (found,) = table.database.rows(f"SELECT {tests} FROM {table.hold(table.all_columns)}")
    names = [name for name, holds_words in zip(table.names, found, strict=True) if holds_words]
    return [name for name in names if table.names.count(name) == 1]


def _log_columns_containing(loaded: LoadedData, words: str) -> list[str]:
    log = loaded.dataset.log
    if log is None:
        return []
    return [name for name, texts in log.columns.items() if words.lower() in CELL_SEPARATOR.join(texts).lower()]


@visits_rows
def rows_with_text(loaded: LoadedData, words: str) -> Mask:
    """The source rows that hold these words in any cell, in any case."""
    table = loaded.table
    cells = ", ".join(table.text_sql(column) for column in table.all_columns)
    whole_row = f"concat_ws(chr({ord(CELL_SEPARATOR)}), {cells})"
    return table.select([contains_sql(whole_row, words)], table.all_columns)[0]
