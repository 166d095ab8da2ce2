"""Guesses the roles that several classes leave open: the predicted class, the class to study, and its score."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from misslens.core.errors import InputError
from misslens.core.text import label_key
from misslens.reading.columns import roles
from misslens.reading.columns.class_predictions import read_class_predictions, read_predicted_groups
from misslens.reading.columns.class_probabilities import LEAST_CLASSES, ProbabilityColumns, probability_columns_for
from misslens.reading.columns.column_profile import ColumnProfile
from misslens.reading.columns.labels import Labelling, LabelQuestion, build_labelling, read_label_groups
from misslens.reading.columns.predicted_labels import holds_predictions_of
from misslens.reading.engine.table import Table
from misslens.settings.settings import Settings


class ClassRoles(NamedTuple):
    """Settings with what the classes settle filled in, and which of that is a guess."""

    settings: Settings
    guessed: dict[str, str]


def settle_class_roles(table: Table, settings: Settings, taken: Sequence[str | None]) -> ClassRoles:
    """Guesses only where there would be a question otherwise. `settings` name the label."""
    unchanged = ClassRoles(settings, {})
    if not settings.label or settings.query:
        return unchanged
    has_score = settings.score or settings.predicted
    score_candidates = [] if has_score else roles.score_candidates(table, taken)
    needs_score = not has_score and len(score_candidates) != 1
    score = settings.score if has_score or needs_score else table.names[score_candidates[0]]
    first_labels = ColumnProfile(table, table.find_column(settings.label)).values
    # A file that is sorted by its label shows few classes at first, but predictions of more.
    scores = [ColumnProfile(table, column) for column in score_candidates]
    is_predicted = settings.predicted or any(map(_may_hold_classes, scores))
    if len(first_labels) < LEAST_CLASSES and not is_predicted and not needs_score:
        # A file of two classes is still read in one pass.
        return unchanged
    labelling, is_settled = _read_labelling(table, settings.label, settings)
    classes = labelling.classes
    if len(classes) < LEAST_CLASSES or (is_settled and not needs_score):
        return unchanged

    probabilities = probability_columns_for(table, classes, settings.score)
    guessed: dict[str, str] = {}
    if not settings.predicted and not settings.confidence_of:
        guessed |= _guess_predicted(table, classes, probabilities, settings, taken)
    predicted = settings.predicted or settings.confidence_of or guessed.get("predicted")
    if predicted is None and probabilities is None:
        return unchanged
    predictable = _predictable_classes(table, classes, predicted, probabilities)
    if not is_settled and not settings.positive:
        as_guessed = settings.changed(predicted=predicted, score=score)
        guessed |= _guess_positive(table, labelling, predictable, probabilities, as_guessed)
    changes: dict[str, Any] = dict(guessed)
    positives = settings.changed(**guessed).positive
    # A value that the model never gives may be no class, but such as "pending". That is for the analyst to say.
    if not is_settled and positives and len(predictable) == len(classes):
        changes["rest_negative"] = True
    if needs_score:
        score = _guess_score(table, positives, predicted, probabilities, score_candidates)
        if score:
            changes["score"] = guessed["score"] = score
    return ClassRoles(settings.changed(**changes), guessed)


def _may_hold_classes(column: ColumnProfile) -> bool:
    return holds_predictions_of(column, column.values) and not roles.holds_probabilities(column)


def _read_labelling(table: Table, label: str, settings: Settings) -> tuple[Labelling, bool]:
    """And whether every value has its meaning."""
    grouping = read_label_groups(table, table.find_column(label))
    try:
        return build_labelling(table.name, [grouping], settings), True
    except LabelQuestion as question:
        return Labelling(question.values), False


def _guess_predicted(
    table: Table,
    classes: Sequence[str],
    probabilities: ProbabilityColumns | None,
    settings: Settings,
    taken: Sequence[str | None],
) -> dict[str, str]:
    keys = set(map(label_key, classes))
    columns = roles.available_columns(table, [name for name in taken if name != settings.score])
    names = [column.name for column in columns if holds_predictions_of(column, keys)]
    if settings.score in names:
        names = [name for name in names if name == settings.score]
    elif settings.score and (probabilities is None or not probabilities.class_of(settings.score)):
        return {}
    return {"predicted": names[0]} if len(names) == 1 else {}


def _guess_positive(
    table: Table,
    labelling: Labelling,
    predictable: Sequence[str],
    probabilities: ProbabilityColumns | None,
    settings: Settings,
) -> dict[str, str]:
    """The class whose probability is the score, or else the one with the most misses."""
    stated = set(map(label_key, settings.negative))
    open_classes = [name for name in predictable if label_key(name) not in stated]
    score = settings.score
    if probabilities is not None:
        if probabilities.class_of(score) in open_classes:
            return {"positive": probabilities.class_of(score) or ""}
        score = score or next(iter(probabilities.by_class.values()))
    if settings.score and settings.score != settings.predicted and not settings.confidence_of:
        # The score is about some class, and nothing says which.
        return {}
    try:
        predictions = read_class_predictions(table, labelling, settings.changed(score=score))
    except InputError:
        return {}
    if predictions is None or not open_classes:
        return {}
    is_miss = (predictions.true != predictions.predicted) & (predictions.true >= 0) & (predictions.predicted >= 0)
    misses = np.bincount(predictions.true[is_miss], minlength=len(predictions.names))
    misses_by_class = dict(zip(predictions.names, misses.tolist(), strict=True))
    return {"positive": max(open_classes, key=misses_by_class.__getitem__)}


def _predictable_classes(
    table: Table, classes: Sequence[str], predicted: str | None, probabilities: ProbabilityColumns | None
) -> list[str]:
    predictable = [] if probabilities is None else list(probabilities.by_class)
    if predicted:
        predictable += read_predicted_groups(table, table.find_column(predicted)).values
    keys = set(map(label_key, predictable))
    return [name for name in classes if label_key(name) in keys]


def _guess_score(
    table: Table,
    positives: Sequence[str],
    predicted: str | None,
    probabilities: ProbabilityColumns | None,
    candidates: Sequence[int],
) -> str | None:
    """The positive class's probability, or else the predicted class, unless that would pass over another score."""
    if probabilities is not None and len(positives) == 1 and probabilities.column_of(positives[0]):
        return probabilities.column_of(positives[0])
    own_columns = {predicted, *(probabilities.by_class.values() if probabilities else ())}
    return predicted if own_columns.issuperset(table.names[column] for column in candidates) else None
