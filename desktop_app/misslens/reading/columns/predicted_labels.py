"""Recognises a label with several classes by the columns that predict them."""

import re
from collections.abc import Sequence

from misslens.core.text import label_key
from misslens.reading.columns.class_probabilities import LEAST_CLASSES, find_probability_columns
from misslens.reading.columns.column_profile import ColumnProfile, profile_columns
from misslens.reading.columns.role_names import DECISION_WORDS, PREDICTION_WORDS, SCORE_WORDS, TRAIT_WORDS
from misslens.reading.engine.table import Table

_OUTPUT_NAME = re.compile(r"prob|score|logit|softmax|^p[\W_\d]|\[\d+\]$", re.IGNORECASE)
_FRACTION = re.compile(r"-?\d+\.\d+")
_LEAST_GAIN_ON_CHANCE = 0.2


def columns_with_predictions(table: Table, columns: Sequence[ColumnProfile]) -> list[ColumnProfile]:
    """Those whose several classes another column predicts, or a set of probabilities does."""
    predictions = [column for column in profile_columns(table) if column.name_has(PREDICTION_WORDS)]
    outputs = sum(1 for name in table.names if _OUTPUT_NAME.search(name))
    if not predictions and outputs < LEAST_CLASSES:
        return []
    predicted = []
    for column in columns:
        if column.name_has(DECISION_WORDS, SCORE_WORDS, TRAIT_WORDS) or not _holds_several_classes(column):
            continue
        has_prediction = any(_mostly_agree(column, other) for other in predictions)
        if has_prediction or (outputs >= LEAST_CLASSES and find_probability_columns(table, column.values)):
            predicted.append(column)
    return predicted


def _holds_several_classes(column: ColumnProfile) -> bool:
    has_repeats = len(column.values) < len(column.cells)
    return len(column.values) >= LEAST_CLASSES and has_repeats and not any(map(_FRACTION.fullmatch, column.values))


def holds_predictions_of(column: ColumnProfile, class_keys: set[str]) -> bool:
    """Whether it is named as a model's answer, and mostly holds several of these classes."""
    if not column.name_has(PREDICTION_WORDS) or column.name_has(SCORE_WORDS):
        return False
    shared = column.values & class_keys
    return len(shared) >= LEAST_CLASSES and len(shared) > len(column.values) / 2


def _mostly_agree(column: ColumnProfile, prediction: ColumnProfile) -> bool:
    """Whether the prediction is nearer to being right than a guess is. A feature can hold the same few numbers."""
    if not holds_predictions_of(prediction, column.values):
        return False
    pairs = list(zip(map(label_key, column.cells), map(label_key, prediction.cells), strict=True))
    agreement = sum(true == predicted != "" for true, predicted in pairs) / len(pairs)
    chance = 1 / len(column.values)
    return agreement > chance + _LEAST_GAIN_ON_CHANCE * (1 - chance)
