"""Checks a guessed score against the data, and asks when it may be a feature beside the model's real output."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np

from misslens.core.arrays import Floats
from misslens.core.errors import Question
from misslens.core.formatting import quoted, quoted_list
from misslens.core.row_work import visits_rows
from misslens.reading.columns import relations, roles
from misslens.reading.columns.column_profile import ColumnProfile, all_classes
from misslens.reading.columns.role_names import PREDICTION_WORDS, PROBABILITY_WORDS, SCORE_WORDS
from misslens.reading.engine.table import Table
from misslens.settings.settings import Settings

_CLASS_PROBABILITY_NAMES = r"p[01]?|softmax\d*|sigmoid|output\d*"
_DETECTOR_WORDS = r"model|anomaly|outlier|y|decision"
"""A score with one of these in its name is no feature."""
_CLASS_SUFFIX = re.compile(r"(\[\d+\]|[._][^._]+|\d+)$")
_MOST_COLUMNS_PAIRED = 30
_ROUNDING_OF_A_SUM = 0.02


def check_guessed_score(table: Table, name: str, taken: Iterable[str | None]) -> None:
    """Raises a Question if another column has a better claim to be the detector's output."""
    score = ColumnProfile(table, table.find_column(name))
    if score.name_has(PROBABILITY_WORDS) or len(score.cells) < relations.LEAST_ROWS:
        return
    others = roles.possible_scores(table, [*taken, name])
    rivals = _rivals_by_prediction(score, others)
    if not _is_named_as_output(score):
        rivals += _class_probabilities(score, others)
    if rivals:
        raise _question(score, rivals)


@visits_rows
def check_guessed_score_on_all_rows(table: Table, scores: Floats, settings: Settings) -> None:
    """Holds the score against a prediction whose second class comes only after the first rows."""
    score = ColumnProfile(table, table.find_column(settings.score or ""))
    if score.name_has(PROBABILITY_WORDS) or score.name_is("score") or _is_named_as_output(score):
        return
    if settings.confidence_of or len(scores) == len(score.cells) or len(score.values) <= 2:
        return
    for column in roles.available_columns(table, [settings.label, settings.score, *settings.compare]):
        if column.name_has(PREDICTION_WORDS) and len(column.values) == 1:
            classes = all_classes(column)
            if classes.max() == 1 and not relations.thresholds_reproduce(classes, scores):
                raise _question(score, [column])


def probability_behind_decision(table: Table, candidates: list[int], settings: Settings) -> str | None:
    """Of a list of two probabilities, the second, if a 0/1 prediction is 1 just where that is over a half."""
    is_one_positive = set(settings.positive) <= {"1"} and not settings.lower_is_positive
    is_list_of_two = len(candidates) == 2 and table.derived_columns.issuperset(candidates)
    if not is_one_positive or not is_list_of_two or settings.confidence_of:
        return None
    first, second = (ColumnProfile(table, index) for index in candidates)
    if not second.name.endswith("[1]") or not _sum_to_one([first, second]):
        return None
    is_clear = np.abs(second.numbers - 0.5) > 0
    is_alert = second.numbers[is_clear] > 0.5
    for column in roles.available_columns(table, [settings.label, *settings.compare]):
        if column.name_has(PREDICTION_WORDS) and np.array_equal(column.numbers[is_clear], is_alert):
            return second.name
    return None


def _question(score: ColumnProfile, rivals: Sequence[ColumnProfile]) -> Question:
    table = score.table
    name = score.name
    names = [table.names[column] for column in sorted({rival.index for rival in rivals})]
    return Question(
        f"Which column of {table.name} is the score? It could be {quoted(name)}, but the detector's output seems to "
        f"be among {quoted_list(names)}.",
        "Name it with --score.",
        [(choice, {"score": choice}) for choice in (*names, name)],
    )


def _is_named_as_output(score: ColumnProfile) -> bool:
    if score.name_is("score"):
        return roles.holds_probabilities(score)
    return score.name_has(PREDICTION_WORDS) or (score.name_has(SCORE_WORDS) and score.name_has(_DETECTOR_WORDS))


def _rivals_by_prediction(score: ColumnProfile, others: Sequence[ColumnProfile]) -> list[ColumnProfile]:
    """A predicted class that does not follow from the score, and the columns from which it does follow."""
    predictions = [column for column in others if column.name_has(PREDICTION_WORDS) and len(column.values) == 2]
    if not predictions or np.isnan(score.numbers).all() or len(score.values) <= 2:
        return []
    if any(relations.thresholds_reproduce(prediction.classes, score.numbers) for prediction in predictions):
        return []
    sources = []
    for column in filter(roles.holds_graded_numbers, others):
        is_source = (relations.thresholds_reproduce(prediction.classes, column.numbers) for prediction in predictions)
        if len(column.values) > 2 and any(is_source):
            sources.append(column)
    if sources:
        return sources
    is_confidence = relations.could_be_winning_confidence(score.numbers, class_count=2)
    if is_confidence or score.name_is("score") or _is_named_as_output(score):
        return []
    return predictions


def _class_probabilities(score: ColumnProfile, others: Sequence[ColumnProfile]) -> list[ColumnProfile]:
    """The columns that hold a model's probabilities, unless one of them is the score on another scale."""
    probabilities = [column for column in others if roles.holds_probabilities(column) and len(column.values) > 1]
    outputs = [column for column in probabilities if _is_named_as_probability(column)]
    for group in _possible_distributions(probabilities):
        if _sum_to_one(group):
            outputs += group
    if any(relations.rank_alike(score.numbers, column.numbers) for column in outputs):
        return []
    return outputs


def _is_named_as_probability(column: ColumnProfile) -> bool:
    if column.index in column.table.derived_columns and column.name_has(PROBABILITY_WORDS):
        return True
    return column.name_is(_CLASS_PROBABILITY_NAMES) or column.name_has(PREDICTION_WORDS)


def _possible_distributions(columns: Sequence[ColumnProfile]) -> list[Sequence[ColumnProfile]]:
    """Every two columns, and those whose names differ only in a class, as in out[0], out[1] and out[2]."""
    by_stem = defaultdict[str, list[ColumnProfile]](list)
    for column in columns:
        by_stem[_CLASS_SUFFIX.sub("", column.name)].append(column)
    return [*by_stem.values(), *combinations(columns[:_MOST_COLUMNS_PAIRED], 2)]


def _sum_to_one(columns: Sequence[ColumnProfile]) -> bool:
    sums = np.sum([column.numbers for column in columns], axis=0)
    sums = sums[~np.isnan(sums)]
    return len(sums) >= relations.LEAST_ROWS and bool((np.abs(sums - 1) <= _ROUNDING_OF_A_SUM).all())
