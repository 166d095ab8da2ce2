"""Guessing which column plays which role, from names and contents.

A role has tiers of evidence, strongest first, each a test of one column. The candidates for the role are the eligible
columns that pass the first tier that any of them passes. One candidate is a guess, and several are a question. To
recognise more columns, add a word to `role_names`, or a test to the role's tiers. `label_doubts` and `score_doubts`
then check a guess against the data.
"""

from collections.abc import Iterable

from misslens.core.text import looks_like_date
from misslens.reading.columns.candidates import Evidence, best_candidates
from misslens.reading.columns.column_profile import ColumnProfile, profile_columns
from misslens.reading.columns.id_columns import is_id_like
from misslens.reading.columns.predicted_labels import columns_with_predictions
from misslens.reading.columns.role_names import (
    DECISION_WORDS,
    JUDGE_WORDS,
    LABEL_WORDS,
    PREDICTION_WORDS,
    PROVENANCE_WORDS,
    SCORE_WORDS,
    TIME_WORDS,
    TRAIT_WORDS,
    WEAK_LABEL_WORDS,
    WEAK_SCORE_WORDS,
    WEIGHT_WORDS,
)
from misslens.reading.engine.table import Table

# Each pattern matches a whole name, with its words run together.
_LABEL_NAMES = f"{LABEL_WORDS}|ytrue|groundtruth|truelabel"
_SAMPLE_WEIGHT_NAMES = r"(sample|case|sampling)weights?"

_MOST_LABEL_VALUES = 12
_MOST_WEAK_LABEL_VALUES = 3
_CELLS_CHECKED_FOR_DATES = 50
_MOST_COLUMNS_IN_NARROW_TABLE = 5


def available_columns(table: Table, taken: Iterable[str | None]) -> list[ColumnProfile]:
    """The columns that are not ids, and whose names are not `taken` by another role."""
    taken_indexes = {table.find_column(name) for name in taken if name and table.has_column(name)}
    untaken = [column for column in profile_columns(table) if column.index not in taken_indexes]
    return [column for column in untaken if not is_id_like(table, column.index)]


def available_items(table: Table, taken: Iterable[str | None]) -> list[ColumnProfile]:
    """The items of lists, as columns, whose names are not `taken` by another role."""
    taken_indexes = {table.find_column(name) for name in taken if name and table.has_column(name)}
    indexes = sorted(table.derived_columns - taken_indexes)
    return [ColumnProfile(table, index) for index in indexes if index != table.file_column]


# The label


def label_candidates(table: Table, taken: Iterable[str | None] = (), *, by_name_only: bool = False) -> list[int]:
    available = available_columns(table, taken)
    predicted = columns_with_predictions(table, available)
    tiers: list[Evidence] = [_is_named_label, _has_label_word]
    if not by_name_only:
        tiers += [_has_few_values_and_hints_at_label, predicted.__contains__, _has_two_values]
    eligible = [column for column in available if could_be_label(column) or column in predicted]
    candidates = best_candidates(eligible, tiers)
    if by_name_only or not all(ColumnProfile(table, index).name_has(JUDGE_WORDS) for index in candidates):
        return candidates
    # A judge gives the truth in one file, and is the detector in another.
    others = [column for column in eligible if not column.name_has(JUDGE_WORDS)]
    return sorted(candidates + best_candidates(others, tiers))


def could_be_label(column: ColumnProfile) -> bool:
    """A detector's own output is never the label, and nor is a trait that merely has two values."""
    if column.name_has(DECISION_WORDS, SCORE_WORDS, TRAIT_WORDS):
        return False
    return len(column.values) <= _MOST_LABEL_VALUES


def _is_named_label(column: ColumnProfile) -> bool:
    return column.name_is(_LABEL_NAMES)


def _has_label_word(column: ColumnProfile) -> bool:
    return column.name_has(LABEL_WORDS) and not column.name_ends_with(PROVENANCE_WORDS)


def _has_few_values_and_hints_at_label(column: ColumnProfile) -> bool:
    if not 0 < len(column.values) <= _MOST_WEAK_LABEL_VALUES:
        return False
    return column.name_has(WEAK_LABEL_WORDS) or column.holds_only_yes_or_no


def _has_two_values(column: ColumnProfile) -> bool:
    return len(column.values) == 2


# The score


def score_candidates(table: Table, taken: Iterable[str | None]) -> list[int]:
    """A yes/no decision serves only when nothing is named as a score or looks like a probability."""
    tiers = [
        _is_named_score,
        _has_score_word_and_numbers,
        _has_score_word_and_lists,
        _has_weak_score_word_and_numbers,
        _has_score_word_and_no_values,
        _varying(holds_probabilities),
        _holds_decisions,
        _holds_predicted_class_names,
        _varying(holds_graded_numbers),
    ]
    eligible = possible_scores(table, taken)
    written = [column for column in eligible if column.index not in table.derived_columns]
    if any(map(_is_named_and_holds_probabilities, written)):
        eligible = written
    best = best_candidates(eligible, tiers)
    candidates = [column for column in eligible if column.index in best]
    if any(len(column.values) == 1 or _has_score_word_and_lists(column) for column in candidates):
        others = [column for column in eligible if column.index not in best]
        next_best = best_candidates(others, tiers[:-1])
        if len(best) + len(next_best) == 1:
            return best
        candidates = [column for column in candidates if not (column.is_constant or _has_score_word_and_lists(column))]
        if not candidates:
            # A broken detector gives one score to every row, and another column must not quietly stand in for it.
            return sorted(best + next_best)
    if len(candidates) > 1 and not any(column.name_has(SCORE_WORDS, WEAK_SCORE_WORDS) for column in candidates):
        # Shares that nothing names as a score may all be features, so a decision is offered beside them.
        decisions = [column for column in eligible if _holds_decisions(column) and column not in candidates]
        candidates = decisions + candidates
    return [column.index for column in candidates]


def possible_scores(table: Table, taken: Iterable[str | None]) -> list[ColumnProfile]:
    """An item of a list is among them only if it is named as a score or holds probabilities."""
    taken = list(taken)
    items = available_items(table, taken)
    likely_items = [item for item in items if item.name_has(SCORE_WORDS) or holds_probabilities(item)]
    return [column for column in (*available_columns(table, taken), *likely_items) if _could_be_score(column)]


def _is_named_and_holds_probabilities(column: ColumnProfile) -> bool:
    return column.name_has(SCORE_WORDS, WEAK_SCORE_WORDS) and holds_probabilities(column)


def _varying(has_evidence: Evidence) -> Evidence:
    return lambda column: has_evidence(column) and not column.is_constant


def _could_be_score(column: ColumnProfile) -> bool:
    """real_time_score and score_at_signup could be scores; time, score_time and score_count could not."""
    if column.holds_dotted_codes:
        return False
    if not column.name_has(TIME_WORDS, WEIGHT_WORDS):
        return True
    return column.name_has(SCORE_WORDS) and not column.name_ends_with(TIME_WORDS, WEIGHT_WORDS)


def _is_named_score(column: ColumnProfile) -> bool:
    return column.name_is("score")


def _has_score_word_and_numbers(column: ColumnProfile) -> bool:
    """Mostly numbers will do: a stray word in the score column must be reported, and not lead to another column."""
    return column.name_has(SCORE_WORDS) and column.holds_mostly_numbers


def _has_score_word_and_lists(column: ColumnProfile) -> bool:
    """Lists that could not be taken apart must be reported too."""
    return column.name_has(SCORE_WORDS) and any(value.startswith(("[", "{")) for value in column.values)


def _has_weak_score_word_and_numbers(column: ColumnProfile) -> bool:
    return column.name_has(WEAK_SCORE_WORDS) and column.holds_mostly_numbers and not column.holds_only_yes_or_no


def _has_score_word_and_no_values(column: ColumnProfile) -> bool:
    return column.name_has(SCORE_WORDS) and not column.values


def holds_probabilities(column: ColumnProfile) -> bool:
    return holds_graded_numbers(column) and column.holds_only_probabilities


def _holds_decisions(column: ColumnProfile) -> bool:
    return column.name_has(DECISION_WORDS) and len(column.values) <= 2


def _holds_predicted_class_names(column: ColumnProfile) -> bool:
    has_few_values = len(column.values) <= _MOST_LABEL_VALUES
    return column.name_has(PREDICTION_WORDS) and has_few_values and not column.holds_mostly_numbers


def holds_graded_numbers(column: ColumnProfile) -> bool:
    return column.holds_only_numbers and not column.holds_only_yes_or_no


# The time


def time_candidates(table: Table) -> list[int]:
    return best_candidates(profile_columns(table), [_holds_dates, _has_time_word])


def is_time_like(table: Table, column: int) -> bool:
    """Whether the column's first cells are written as dates."""
    return _holds_dates(ColumnProfile(table, column))


def _holds_dates(column: ColumnProfile) -> bool:
    filled = [cell for cell in column.cells[:_CELLS_CHECKED_FOR_DATES] if cell.strip()]
    return bool(filled) and all(looks_like_date(cell) for cell in filled)


def _has_time_word(column: ColumnProfile) -> bool:
    return column.name_has(TIME_WORDS)


# The weight


def guess_weight(table: Table) -> str | None:
    """The name of the only column that looks like a weight."""
    candidates = [column for column in profile_columns(table) if _is_named_weight(column) and column.holds_only_numbers]
    if len(candidates) != 1:
        return None
    return candidates[0].name


def _is_named_weight(column: ColumnProfile) -> bool:
    if column.name_is(_SAMPLE_WEIGHT_NAMES):
        return True
    # In a wide table, "weight" or "count" is more likely something measured.
    is_narrow_table = len(column.table.written_columns) <= _MOST_COLUMNS_IN_NARROW_TABLE
    return is_narrow_table and column.name_is(WEIGHT_WORDS)
