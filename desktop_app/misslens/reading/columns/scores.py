"""A detector's scores: numbers, yes/no decisions, or the confidence in whichever class won."""

from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints
from misslens.core.errors import InputError
from misslens.core.formatting import quoted, quoted_list
from misslens.core.text import DATABASE_NULL, NO, YES, label_key, looks_like_number
from misslens.evaluation.data.dataset import NEGATIVE, POSITIVE, UNKNOWN
from misslens.evaluation.data.detector import Detector
from misslens.reading.columns.categories import estimate_distinct_values
from misslens.reading.columns.class_numbers import as_decisions
from misslens.reading.columns.column_profile import ColumnProfile
from misslens.reading.columns.error_cells import check_no_error_cells
from misslens.reading.columns.formatted_numbers import NotANumber
from misslens.reading.columns.labels import Labelling, read_label_groups
from misslens.reading.columns.numbers import read_numbers
from misslens.reading.columns.stray_words import read_numbers_among_words, stray_word_question, with_assigned_words
from misslens.reading.engine.table import Table
from misslens.settings.settings import Settings

_MOST_DECISION_WORDS = 20


class _Decisions(NamedTuple):
    """A column that names a class in each row."""

    label: Ints
    """NEGATIVE where the value names no class."""
    unknown_values: list[str]


def read_scores(table: Table, detector: Detector, labelling: Labelling, settings: Settings) -> Floats:
    """One score for each row of the table that holds the detector's columns, NaN where there is none."""
    column = table.find_column(detector.score or "", "score")
    if detector.confidence_of is None:
        return _read_plain_score(table, column, detector, labelling, settings)
    score = read_score_column(table, column, labelling, settings)
    winner_column = table.find_column(detector.confidence_of, "confidence_of")
    winner = read_named_classes(table, winner_column, labelling, settings)
    out_of_range = (score < 0) | (score > 1)
    if out_of_range.any():
        row = int(np.argmax(out_of_range))
        cell = quoted(table.cell(column, row))
        raise InputError(f"{table.describe_cell(column, row)}, holds {cell}, not a confidence from 0 to 1.")
    return _confidence_in_positive(score, winner)


def read_yes_or_no(table: Table, column: int, labelling: Labelling, settings: Settings) -> Floats:
    """A prediction of one of two classes, as 1 and 0."""
    label = read_named_classes(table, column, labelling, settings)
    return np.where(label == UNKNOWN, np.nan, label.astype(float))


def read_named_classes(table: Table, column: int, labelling: Labelling, settings: Settings) -> Ints:
    named = _read_decisions(table, column, labelling, settings)
    # Numbers that name no class are a score, which must not pass for "the rest".
    holds_scores = any(looks_like_number(text) and "." in label_key(text) for text in named.unknown_values)
    if named.unknown_values and (holds_scores or not settings.rest_negative):
        raise InputError(
            f"Column {quoted(table.names[column])} of {table.name} holds {quoted_list(named.unknown_values)}, "
            "which names no class.",
            "Assign it with --positive or --negative, or give --rest-negative.",
        )
    return named.label


def _read_plain_score(
    table: Table, column: int, detector: Detector, labelling: Labelling, settings: Settings
) -> Floats:
    try:
        numbers = read_numbers(table, column, settings.decimal, settings.missing)
    except NotANumber:
        return _read_with_words(table, column, labelling, settings, lower_is_positive=detector.lower_is_positive)
    if detector.lower_is_positive:
        return numbers
    decisions = as_decisions(ColumnProfile(table, column), numbers, labelling, settings)
    return numbers if decisions is None else decisions


def read_score_column(table: Table, column: int, labelling: Labelling, settings: Settings) -> Floats:
    """The column's numbers as they stand, or its decisions as 1 and 0."""
    try:
        return read_numbers(table, column, settings.decimal, settings.missing)
    except NotANumber:
        return _read_with_words(table, column, labelling, settings, lower_is_positive=False)


def _read_with_words(
    table: Table, column: int, labelling: Labelling, settings: Settings, *, lower_is_positive: bool
) -> Floats:
    if not _holds_decisions(table, column, labelling, settings):
        numbers = read_numbers_among_words(table, column, labelling, settings)
        decisions = (
            None if lower_is_positive else as_decisions(ColumnProfile(table, column), numbers, labelling, settings)
        )
        score = numbers if decisions is None else decisions
        return with_assigned_words(table, column, score, settings, lower_is_positive=lower_is_positive)
    named = _read_decisions(table, column, labelling, settings)
    if named.unknown_values:
        raise stray_word_question(table, column, named.unknown_values, labelling, settings)
    return np.where(named.label == UNKNOWN, np.nan, named.label.astype(float))


def _holds_decisions(table: Table, column: int, labelling: Labelling, settings: Settings) -> bool:
    """Whether the column has few values, and any numbers among them are a yes and a no."""
    if estimate_distinct_values(table, column) > _MOST_DECISION_WORDS:
        return False
    numbers = {label_key(text) for text in read_label_groups(table, column).values if looks_like_number(text)}
    return len(numbers) <= 2 and all(_class_named_by(number, labelling, settings) is not None for number in numbers)


def _confidence_in_positive(confidence: Floats, winner: Ints) -> Floats:
    # Rounding to the column's precision makes 1 − 0.9 the same number as a typed 0.1.
    decimals = 7 if confidence.dtype == np.float32 else 15
    complement = np.round(1 - confidence.astype(float), decimals).astype(confidence.dtype)
    score: Floats = np.where(winner == POSITIVE, confidence, complement)
    score[winner == UNKNOWN] = np.nan
    return score


def _read_decisions(table: Table, column: int, labelling: Labelling, settings: Settings) -> _Decisions:
    grouping = read_label_groups(table, column)
    check_no_error_cells(table, column, grouping, settings)
    labels = []
    unknown_values = []
    for text in grouping.values:
        label = _class_named_by(text, labelling, settings)
        if label is None:
            unknown_values.append(text)
        labels.append(NEGATIVE if label is None else label)
    return _Decisions(np.array(labels, np.int8)[grouping.codes], unknown_values)


def _class_named_by(text: str, labelling: Labelling, settings: Settings) -> int | None:
    """As a label would be read, or else as the settings assign it, or else as a yes or a no."""
    label = labelling.meaning(text)
    if label is not None:
        return label
    key = label_key(text)
    if key in map(label_key, (*settings.missing, *settings.unknown, DATABASE_NULL)):
        return UNKNOWN
    if key in map(label_key, settings.negative):
        return NEGATIVE
    if key in map(label_key, settings.positive) or key in YES:
        return POSITIVE
    if key in NO:
        return NEGATIVE
    return None
